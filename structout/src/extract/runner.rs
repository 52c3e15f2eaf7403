//! Sends one round of requests, as a job with a journal or with none.

use serde::Serialize;

use crate::api::Api;
use crate::job::{Job, Journaled, Outcome};
use crate::mode::Mode;
use crate::tools::NoTools;
use crate::{Error, Request};

/// What a journal knows a request by.
#[derive(Serialize)]
pub(super) struct Id {
    /// A hash of the text, or of the question about it.
    pub(super) document: String,
    /// The byte ranges of the part and of what was shown with it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) part: Option<[[usize; 2]; 2]>,
    /// The request's place in its round.
    #[serde(skip)]
    pub(super) index: usize,
}

/// A job that can give answers of the type `V`.
pub(super) trait Runner<A: Api, V> {
    /// Sends `count` requests, which `input` makes.
    async fn send<M: Mode<V, A::Provider>>(
        &mut self,
        count: usize,
        input: impl Fn(usize) -> (Id, Request<V, NoTools, M>),
        each: impl FnMut(Outcome<Id, V>),
    ) -> Result<(), Error>;
}

impl<A: Api, V> Runner<A, V> for Job<A> {
    async fn send<M: Mode<V, A::Provider>>(
        &mut self,
        count: usize,
        input: impl Fn(usize) -> (Id, Request<V, NoTools, M>),
        each: impl FnMut(Outcome<Id, V>),
    ) -> Result<(), Error> {
        let summary = self.run((0..count).map(input), each).await.map_err(|it| it.reason)?;
        // With no journal, the next round would not know what this one has spent.
        if let Some(limit) = self.total_token_limit() {
            *self = self.clone().max_total_tokens(limit.saturating_sub(summary.usage.total()));
        }
        Ok(())
    }
}

impl<A: Api, V: Serialize> Runner<A, V> for Job<A, Journaled> {
    async fn send<M: Mode<V, A::Provider>>(
        &mut self,
        count: usize,
        input: impl Fn(usize) -> (Id, Request<V, NoTools, M>),
        each: impl FnMut(Outcome<Id, V>),
    ) -> Result<(), Error> {
        self.run(|| (0..count).map(&input), each).await.map(drop).map_err(|it| it.reason)
    }
}
