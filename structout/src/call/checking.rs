//! How a request's checks take part in decoding, which cannot await.

use super::{Query, Reader};
use crate::read::{Awaited, Context, Held};
use crate::{Error, Violations};

#[derive(Clone)]
pub(crate) enum Checking {
    /// The caller cannot await, so a request with an async check is refused.
    AtOnce,
    /// The caller awaits the async checks that decoding hands back.
    #[cfg(feature = "client")]
    Awaited,
    /// The checks have run on this very response before, and gave these faults.
    #[cfg(feature = "batches")]
    Recorded(Option<Violations>),
}

/// An answer that obeys its rules and passes its checks, as far as they have run.
#[derive(Default)]
pub(super) struct Accepted {
    pub(super) prose: Option<String>,
    /// The value and the verdict to await, if any check is async. The reader then has no value, and
    /// any broken rules are in the context's findings.
    pub(super) pending: Option<(Held, Awaited)>,
}

impl Query<'_> {
    pub(crate) fn can_await(&self) -> bool {
        !matches!(self.checking, Checking::AtOnce)
    }

    /// Finds what would keep an answer from being checked, before the answer is paid for: an async
    /// check that nothing can await, or a missing source.
    pub(super) fn can_check(&self) -> Result<(), Error> {
        let conversation = &*self.conversation;
        if conversation.checks.has_async() && !self.can_await() {
            return Err(Error::cannot_await());
        }
        let mut shapes = self.output.shapes.into_iter().flatten();
        shapes.try_for_each(|link| crate::read::require_sources(link, &conversation.sources))
    }

    /// Has `reader` read the answer `text`, and runs the checks on its value. The outer error is that
    /// of a check that could not be made.
    pub(super) fn read_checked(
        &self,
        text: &str,
        reader: &mut dyn Reader,
        context: &Context<'_>,
    ) -> Result<Result<Accepted, Violations>, Error> {
        let conversation = &*self.conversation;
        let checks = &conversation.checks;
        context.defers_faults.set(!checks.is_empty());
        let prose = match reader.read_answer(text, conversation, context) {
            Ok(prose) => prose,
            Err(violations) => return Ok(Err(violations)),
        };
        let objections = match &self.checking {
            #[cfg(feature = "batches")]
            Checking::Recorded(faults) => faults.clone(),
            _ if checks.is_empty() => None,
            _ => {
                let verdict = checks.run(&mut reader.answer());
                if let Some(value) = checks.hold(&mut reader.answer()) {
                    let awaited = checks.start(verdict, &value, &mut |take| {
                        _ = reader.read_answer(text, conversation, &context.anew());
                        take(reader.answer());
                    });
                    return Ok(Ok(Accepted { prose, pending: Some((value, awaited)) }));
                }
                Error::faults_of(verdict)?
            }
        };
        let faults = context.findings.borrow_mut().faults.take();
        Ok(Violations::join(faults, objections).map(|()| Accepted { prose, pending: None }))
    }
}
