use std::fmt;
use std::hash::{BuildHasher, RandomState};

use http::HeaderMap;

use crate::api::{Api, query};
use crate::batch::payload::Payload;
use crate::call::Checking;
use crate::mode::Mode;
use crate::providers::protocol::batch::Format;
use crate::request::conversation::Conversation;
use crate::tools::NoTools;
use crate::{Error, Request};

/// A batch that is being filled for a [`Service`](super::Service). Its requests have one model and one
/// set of headers, and it holds their bodies in memory.
pub struct Draft<A> {
    api: A,
    pub(super) tag: String,
    pub(super) model: String,
    pub(super) headers: HeaderMap,
    pub(super) payload: Payload,
}

impl<A: Api> Draft<A> {
    pub(super) fn new(api: A, format: &'static Format, like: &Conversation) -> Self {
        Self {
            api,
            tag: format!("s{:016x}", RandomState::new().hash_one(())),
            model: like.model.clone(),
            headers: like.headers.clone(),
            payload: Payload::new(format),
        }
    }

    /// A random name for the batch. Keep it before you create the batch, so that you can
    /// [find](super::Service::find) one whose id never came.
    pub fn tag(&self) -> &str {
        &self.tag
    }

    /// Whether `request` has the batch's model and headers.
    pub fn is_for<T, K, M>(&self, request: &Request<T, K, M>) -> bool {
        request.conversation.model == self.model && request.conversation.headers == self.headers
    }

    /// Whether the batch has as many requests as the provider takes.
    pub fn is_full(&self) -> bool {
        self.payload.is_full()
    }

    /// The size of the requests so far.
    pub fn bytes(&self) -> usize {
        self.payload.size()
    }

    /// Adds `request`, whose result will carry the id `{tag}-{number}`. An error leaves the batch as
    /// it was.
    ///
    /// # Errors
    ///
    /// Those of [`Batch::push`](crate::batch::Batch::push), and
    /// [`BadRequest`](crate::ErrorKind::BadRequest) unless the batch [is for](Self::is_for) it.
    pub fn push<T, M: Mode<T, A::Provider>>(
        &mut self,
        number: u64,
        request: &Request<T, NoTools, M>,
    ) -> Result<(), Error> {
        if !self.is_for(request) {
            let problem = "the request has another model or other headers than the batch";
            return Err(Error::bad_request(problem, "start another draft"));
        }
        let mut query = query(&self.api, request);
        // `Call::receive` awaits the checks, and the headers go on the calls that manage the batch.
        query.checking = Checking::Awaited;
        query.conversation.to_mut().headers.clear();
        self.payload.push(&format!("{}-{number}", self.tag), &query)
    }
}

impl<A> fmt::Debug for Draft<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Draft")
            .field("tag", &self.tag)
            .field("requests", &self.payload.ids.len())
            .finish_non_exhaustive()
    }
}
