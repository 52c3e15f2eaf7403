//! How a request's checks take part in decoding, which cannot await.
//!
//! An answer with async checks is decoded twice. The first time ends in an error that holds the
//! checks' future. Whoever can await that decodes the response again, with the faults that it gave.

use std::sync::Mutex;

use super::Query;
#[cfg(any(feature = "blocking", feature = "client"))]
use super::{Reply, Response};
use crate::error::Finding;
use crate::read::{Context, Syntax, Unchecked};
use crate::request::mode::Kind;
#[cfg(any(feature = "blocking", feature = "client"))]
use crate::validate::CheckError;
use crate::{Error, Violations};

#[derive(Clone, Default)]
#[cfg_attr(not(feature = "client"), expect(dead_code))]
pub(crate) enum Checking {
    /// The caller cannot await, so a request with an async check is refused.
    #[default]
    AtOnce,
    Awaited,
    /// The checks have run on this very response, and gave these faults.
    Done(Option<Violations>),
}

impl Query<'_> {
    /// Finds what would keep an answer from being checked, before the answer is paid for: an async
    /// check that nothing can await, or a missing source.
    pub(super) fn can_check(&self) -> Result<(), Error> {
        let conversation = &*self.conversation;
        if conversation.checks.has_async() && matches!(self.checking, Checking::AtOnce) {
            return Err(Error::cannot_await());
        }
        let mut shapes = self.output.shapes.into_iter().flatten();
        shapes.try_for_each(|link| crate::read::require_sources(link, &conversation.sources))
    }

    /// The faults that the checks find in the answer `text`.
    pub(super) fn faults(
        &self,
        text: &str,
        mode: Kind,
        context: &Context<'_>,
    ) -> Result<Option<Violations>, Error> {
        let syntax = match mode {
            Kind::Strict | Kind::Prompted => Syntax::Json,
            Kind::Tags => Syntax::Tags,
            Kind::Text => Syntax::Text,
        };
        let (checks, untyped) = (&self.conversation.checks, self.conversation.untyped());
        let answer = &Unchecked { text, syntax, untyped: untyped.as_deref(), context };
        match &self.checking {
            Checking::Done(faults) => Ok(faults.clone()),
            _ if !checks.has_async() => Error::faults_of(checks.run(answer)),
            _ => {
                let mut error = Error::cannot_await();
                error.0.finding = Some(Finding::Unchecked(Mutex::new(checks.start(answer))));
                Err(error)
            }
        }
    }

    /// Decodes `response` again, now that the checks in the error `unchecked` have given their verdict.
    #[cfg(any(feature = "blocking", feature = "client"))]
    pub(crate) fn decode_checked<V>(
        &self,
        response: &Response,
        unchecked: Error,
        verdict: Result<(), CheckError>,
        decode: impl FnOnce(&Query<'_>, &Response) -> Result<Reply<V>, Error>,
    ) -> Result<Reply<V>, Error> {
        let faults = Error::faults_of(verdict).map_err(|failure| unchecked.turned_into(failure))?;
        decode(&Query { checking: Checking::Done(faults), ..self.clone() }, response)
    }
}
