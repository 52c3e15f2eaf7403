//! For a program that keeps answers, as a cache or a journal does: a [`Fingerprint`] tells whether a
//! request is the one that was answered, and [`Request::reread`] gives the value again.
//!
//! ```
//! use structout::{Request, api};
//! # #[derive(serde::Deserialize, structout::StructuredOutput)]
//! # struct Review { stars: u8 }
//!
//! let api = api::Anthropic::new("key");
//! let request = Request::<Review>::new("claude-opus-5").user("Rate this: superb.");
//! let kept = (request.fingerprint(&api), r#"{"stars":5}"#);
//!
//! let warmer = request.clone().temperature(0.9).fingerprint(&api);
//! assert!(warmer.prompt == kept.0.prompt && warmer.settings != kept.0.settings);
//! assert_eq!(request.reread(&api, kept.1, |_| true)?.value.stars, 5);
//! # Ok::<(), structout::Error>(())
//! ```

mod fingerprint;
mod output_hash;

pub use self::fingerprint::{Fingerprint, StableHash};
use crate::api::Api;
use crate::mode::Mode;
use crate::read::Context;
use crate::{Error, Quote, Request};

/// A stored answer that has been read again.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reread<T> {
    /// The validated value.
    pub value: T,
    /// Where each of its strings with a `quote` rule stands in its source.
    pub quotes: Vec<Quote>,
}

impl<T, K, M> Request<T, K, M> {
    /// Reads the [`raw_output`](crate::Reply::raw_output) of an earlier reply to this request. Rules
    /// and quotes are checked again, and the request's own checks are not run.
    ///
    /// Hosts get different forms of a run-time schema, so there one text can have several meanings.
    /// `is_meant` then picks the value that it had. It is not called otherwise.
    ///
    /// # Errors
    ///
    /// [`Invalid`](crate::ErrorKind::Invalid) if the type, the choices or a source no longer fit the text.
    pub fn reread<A: Api>(
        &self,
        _api: &A,
        raw_output: &str,
        is_meant: impl Fn(&T) -> bool,
    ) -> Result<Reread<T>, Error>
    where
        M: Mode<T, A::Provider>,
    {
        let conversation = &self.conversation;
        // Reading is lenient, as it may have been when the answer first came.
        let context = || {
            let mut context = conversation.context().lenient();
            context.was_accepted = conversation.was_sent_by_version_1;
            context
        };
        let read = |context: Context<'_>| {
            let value = M::read(raw_output, conversation, &context)?.value;
            Ok(Reread { value, quotes: context.findings.take().quotes })
        };
        read(context()).or_else(|violations| {
            let hosts = structout_core::schema::variety::Variety::ALL.into_iter();
            let hosts = hosts.filter(|_| conversation.untyped().is_some());
            let mut meanings = hosts.filter_map(|host| read(context().answering(host)).ok());
            let meant = meanings.find(|reread| is_meant(&reread.value));
            meant.ok_or_else(|| {
                Error::invalid_text(violations, raw_output, conversation.shape_or(M::READS))
            })
        })
    }

    /// Says that the release with version 1 of the stored formats sent this request, so that its answer
    /// is read as that release meant it. It asked for the strings `(clear)` and `(unchanged)` in an
    /// `Option<Option<T>>`, and took a quote of a part of a word.
    pub fn sent_by_version_1(mut self) -> Self {
        self.conversation.was_sent_by_version_1 = true;
        self
    }
}
