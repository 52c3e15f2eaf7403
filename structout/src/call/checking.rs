//! How a request's checks take part in decoding, which cannot await.
//!
//! The response to a request with async checks is decoded twice. The first time reads the answer, and
//! ends in an error that holds it and the checks' future. Whoever can await that decodes the response
//! again, with the faults that it gave and the answer as it was read.

use std::sync::{Arc, Mutex, PoisonError};

use super::Query;
use super::decode::{Reader, Said};
#[cfg(any(feature = "blocking", feature = "client"))]
use super::{Reply, Response};
use crate::error::{Finding, Pending};
#[cfg(any(feature = "blocking", feature = "client"))]
use crate::read::CheckError;
use crate::read::{Context, Slot};
use crate::{Error, Violations};

#[derive(Clone, Default)]
#[cfg_attr(not(feature = "client"), expect(dead_code))]
pub(crate) enum Checking {
    /// The caller cannot await, so a request with an async check is refused.
    #[default]
    AtOnce,
    Awaited,
    /// The checks have run on this very response, and gave these faults. The answer that they ran on
    /// is here too, unless that was in an earlier process.
    Done(Option<Violations>, Option<Arc<Mutex<Option<Pending>>>>),
}

/// The prose around a valid answer, or the faults of an invalid one.
type Checked = Result<Option<String>, Violations>;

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

    /// Has `reader` read the answer `text`, and runs the checks on its value.
    pub(super) fn read_checked(
        &self,
        text: &str,
        reader: Reader<'_>,
        context: &Context<'_>,
    ) -> Result<Checked, Error> {
        let checks = &self.conversation.checks;
        context.defers_faults.set(!checks.is_empty());
        let read = match self.take_pending() {
            Some(pending) => self.restore(pending, reader, context),
            None => reader(Said::Answer(text), context),
        };
        let Ok(prose) = read else { return Ok(read) };
        let objections = match &self.checking {
            Checking::Done(faults, _) => faults.clone(),
            _ if checks.is_empty() => None,
            _ => {
                let mut verdict = Ok(());
                let mut held = None;
                let lend = &mut |mut slot: Slot<'_>| {
                    verdict = checks.run(&mut slot);
                    held = checks.hold(&mut slot);
                };
                _ = reader(Said::Lend(lend), context);
                if let Some(value) = held {
                    let awaited = checks.start(verdict, &value, &mut |take| {
                        _ = reader(Said::Answer(text), &context.anew());
                        _ = reader(Said::Lend(take), context);
                    });
                    let findings = context.findings.take();
                    let pending =
                        Pending { value, prose, findings, repairs: context.take_repairs() };
                    let mut error = Error::cannot_await();
                    error.0.finding = Some(Finding::Unchecked(
                        Mutex::new(Some(awaited)),
                        Arc::new(Mutex::new(Some(pending))),
                    ));
                    return Err(error);
                }
                Error::faults_of(verdict)?
            }
        };
        let faults = context.findings.borrow_mut().faults.take();
        Ok(Violations::join(faults, objections).map(|()| prose))
    }

    fn take_pending(&self) -> Option<Pending> {
        let Checking::Done(_, Some(pending)) = &self.checking else { return None };
        pending.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// Puts back all that reading the answer gave.
    fn restore(&self, pending: Pending, reader: Reader<'_>, context: &Context<'_>) -> Checked {
        let Pending { value, prose, findings, repairs } = pending;
        let mut value = Some(value);
        let lend = &mut |mut slot: Slot<'_>| {
            if let Some(value) = value.take() {
                self.conversation.checks.restore(&mut slot, value);
            }
        };
        reader(Said::Lend(lend), context)?;
        context.findings.replace(findings);
        context.note(repairs);
        Ok(prose)
    }

    /// Decodes `response` again, now that the checks in the error `unchecked` have given their verdict.
    #[cfg(any(feature = "blocking", feature = "client"))]
    pub(crate) fn decode_checked<V>(
        &self,
        response: &Response,
        mut unchecked: Error,
        verdict: Result<(), CheckError>,
        decode: impl FnOnce(&Query<'_>, &Response) -> Result<Reply<V>, Error>,
    ) -> Result<Reply<V>, Error> {
        let pending = match unchecked.0.finding.take() {
            Some(Finding::Unchecked(_, pending)) => Some(pending),
            _ => None,
        };
        let faults = Error::faults_of(verdict).map_err(|failure| unchecked.turned_into(failure))?;
        decode(&Query { checking: Checking::Done(faults, pending), ..self.clone() }, response)
    }
}
