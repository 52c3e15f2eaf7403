//! Runs a request's checks on the value that its caller will get.

use std::any::Any;
use std::panic::AssertUnwindSafe;
use std::pin::Pin;
use std::sync::Arc;

#[cfg(feature = "client")]
use structout_core::validate::Fingerprint;
use structout_core::validate::Violations;

use super::context::Context;
use super::slot::Slot;
use crate::Error;
#[cfg(feature = "client")]
use crate::StructuredOutput;
use crate::read::check_error::{CheckError, IntoCheckError, Objection};

type Verdict = Result<(), CheckError>;

/// The verdict of checks that have yet to end.
pub(crate) type Awaited = Pin<Box<dyn Future<Output = Verdict> + Send>>;

/// A value that waits for its async checks.
pub(crate) type Held = Box<dyn Any + Send>;

/// Reads the answer once more, and lends the new value.
pub(crate) type ReadAgain<'a> = &'a mut dyn FnMut(&mut dyn FnMut(Slot<'_>));

type Immediate = Arc<dyn Fn(&mut Slot<'_>) -> Verdict + Send + Sync>;
type Deferred = Arc<dyn Fn(&Held, ReadAgain<'_>) -> Result<Awaited, CheckError> + Send + Sync>;

/// What to do about a type whose values an async check cannot be given.
#[cfg(feature = "client")]
pub(crate) const NEEDS_CLONE: &str = "an async check takes a copy of the answer, and reading this \
    type again can give another value, so derive `Clone` on it";

/// The checks on one request. `AssertUnwindSafe` keeps the user's closures from making `Request`
/// lose its unwind safety.
#[derive(Default)]
pub(crate) struct Checks {
    immediate: AssertUnwindSafe<Vec<Immediate>>,
    awaited: AssertUnwindSafe<Vec<Deferred>>,
    /// This is there if any check is async.
    holder: Option<Holder>,
}

/// Moves a value out of its slot while the checks are awaited, and back.
#[derive(Clone, Copy)]
struct Holder {
    take: fn(&mut Slot<'_>) -> Held,
    #[cfg(any(feature = "blocking", feature = "client"))]
    restore: fn(&mut Slot<'_>, Held),
}

impl Clone for Checks {
    fn clone(&self) -> Self {
        Self {
            immediate: AssertUnwindSafe(self.immediate.clone()),
            awaited: AssertUnwindSafe(self.awaited.clone()),
            holder: self.holder,
        }
    }
}

impl Checks {
    pub(crate) fn add<T: 'static, E: IntoCheckError>(
        &mut self,
        check: impl Fn(&T) -> Result<(), E> + Send + Sync + 'static,
    ) {
        self.immediate.push(Arc::new(move |slot| {
            check(slot.get().as_ref().expect("it has been read")).map_err(E::into_check_error)
        }));
    }

    #[cfg(feature = "client")]
    pub(crate) fn add_async<T: StructuredOutput + Send + 'static, F, E>(
        &mut self,
        check: impl FnOnce(T) -> F + Clone + Send + Sync + 'static,
    ) where
        F: Future<Output = Result<(), E>> + Send + 'static,
        E: IntoCheckError,
    {
        self.holder = Some(Holder {
            take: |slot| Box::new(slot.get::<T>().take().expect("it has been read")),
            restore: |slot, held| *slot.get::<T>() = held.downcast().ok().map(|value| *value),
        });
        self.awaited.push(Arc::new(move |held, read_again| {
            let value = held.downcast_ref().expect("it is the request's output");
            let verdict = check.clone()(copy(value, read_again)?);
            Ok(Box::pin(async { verdict.await.map_err(E::into_check_error) }))
        }));
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.immediate.is_empty() && self.awaited.is_empty()
    }

    #[inline]
    pub(crate) fn has_async(&self) -> bool {
        !self.awaited.is_empty()
    }

    /// Prepares `context` for a value that [`check`](Self::check) is to get. It fails if a check is async.
    pub(super) fn prepare(&self, context: &Context<'_>) -> Result<(), Error> {
        context.defers_faults.set(!self.is_empty());
        if self.has_async() { Err(Error::cannot_await()) } else { Ok(()) }
    }

    /// Returns the `value` that was read from `text`, unless it breaks a rule or fails a check.
    pub(super) fn check<T: crate::StructuredOutput>(
        &self,
        value: T,
        text: &str,
        context: &Context<'_>,
    ) -> Result<T, Error> {
        let mut value = Some(value);
        let objections = Error::faults_of(self.run(&mut Slot::new(&mut value)))?;
        Violations::join(context.findings.take().faults, objections)
            .map_err(|violations| Error::invalid_text(violations, text, Some(T::SHAPE)))?;
        Ok(value.expect("checks only borrow it"))
    }

    /// Runs the checks that are not async.
    pub(crate) fn run(&self, answer: &mut Slot<'_>) -> Verdict {
        self.immediate
            .iter()
            .try_fold(None, |faults, check| gather(faults, check(answer)))
            .and_then(verdict)
    }

    /// Takes the value out of its slot, if any check is async.
    pub(crate) fn hold(&self, answer: &mut Slot<'_>) -> Option<Held> {
        self.holder.map(|holder| (holder.take)(answer))
    }

    #[cfg(any(feature = "blocking", feature = "client"))]
    pub(crate) fn restore(&self, answer: &mut Slot<'_>, held: Held) {
        (self.holder.expect("it has taken the value").restore)(answer, held);
    }

    /// Runs the async checks in turn, and adds their verdict to that of the `immediate` ones.
    pub(crate) fn start(
        &self,
        immediate: Verdict,
        held: &Held,
        read_again: ReadAgain<'_>,
    ) -> Awaited {
        let started = Vec::from_iter(self.awaited.iter().map(|check| check(held, read_again)));
        Box::pin(async {
            let mut faults = gather(None, immediate)?;
            for check in started {
                faults = gather(faults, async { check?.await }.await)?;
            }
            verdict(faults)
        })
    }
}

/// A value that is equal to `value`. A type that is not `Clone` is read again, and compared.
#[cfg(feature = "client")]
fn copy<T: StructuredOutput + 'static>(
    value: &T,
    read_again: ReadAgain<'_>,
) -> Result<T, CheckError> {
    if let Some(copy) = structout_core::output::cloned(value) {
        return Ok(copy);
    }
    let mut copy = None;
    read_again(&mut |mut slot| copy = slot.get().take());
    let is_equal = |copy: &T| Fingerprint::are_equal(value, copy) == Some(true);
    copy.filter(is_equal).ok_or_else(|| CheckError::failed(NEEDS_CLONE))
}

/// Adds one check's faults to those so far, or returns the error of a check that could not be made.
fn gather(faults: Option<Violations>, verdict: Verdict) -> Result<Option<Violations>, CheckError> {
    match verdict {
        Ok(()) => Ok(faults),
        Err(CheckError(Objection::Faults(more))) => Ok(Some(more.after(faults))),
        Err(failure) => Err(failure),
    }
}

fn verdict(faults: Option<Violations>) -> Verdict {
    faults.map_or(Ok(()), |faults| Err(CheckError(Objection::Faults(faults))))
}
