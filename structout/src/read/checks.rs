//! Runs a request's checks on an answer.
//!
//! Each check reads a value of its own from the answer's text. So the code that runs checks needs no
//! Rust type, and an async check holds no borrow.

use std::panic::AssertUnwindSafe;
use std::pin::Pin;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::de::value::{Error as NotText, StrDeserializer};

use super::context::Context;
use super::untyped::Untyped;
use super::{lenient, tags, value};
use crate::StructuredOutput;
use crate::validate::{CheckError, IntoCheckError, Objection, Rule, Violations};

type Verdict = Result<(), CheckError>;

/// The verdict of checks that have yet to end.
pub(crate) type Awaited = Pin<Box<dyn Future<Output = Verdict> + Send>>;

type Check<R> = Arc<dyn Fn(&Unchecked<'_>) -> Result<R, CheckError> + Send + Sync>;

/// The checks on one request. `AssertUnwindSafe` keeps the user's closures from making `Request`
/// lose its unwind safety.
#[derive(Default)]
pub(crate) struct Checks {
    immediate: AssertUnwindSafe<Vec<Check<()>>>,
    awaited: AssertUnwindSafe<Vec<Check<Awaited>>>,
}

impl Clone for Checks {
    fn clone(&self) -> Self {
        Self {
            immediate: AssertUnwindSafe(self.immediate.clone()),
            awaited: AssertUnwindSafe(self.awaited.clone()),
        }
    }
}

/// An answer as the model wrote it.
pub(crate) struct Unchecked<'a> {
    pub(crate) text: &'a str,
    pub(crate) syntax: Syntax,
    pub(crate) untyped: Option<&'a (dyn Untyped + 'static)>,
    pub(crate) context: &'a Context<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Syntax {
    Json,
    Tags,
    Text,
}

impl Unchecked<'_> {
    /// Reads the value for a check. Its rules are not checked here, so that the model hears of
    /// broken rules and of a check's faults at once.
    fn value<T: StructuredOutput + DeserializeOwned>(&self) -> Result<T, CheckError> {
        let (text, context) = (self.text, &self.context.for_a_check());
        let value = match (self.syntax, self.untyped) {
            (_, Some(output)) => output.read_as(text, context),
            (Syntax::Json, _) if context.is_lenient() => lenient::read(text, context),
            (Syntax::Json, _) => value::read(text, context),
            (Syntax::Tags, _) => tags::read(text, context).map(|tagged| tagged.value),
            (Syntax::Text, _) => T::deserialize(StrDeserializer::<NotText>::new(text))
                .map_err(|_| Violations::one(String::new(), Rule::Type, "must be text")),
        };
        value.map_err(|violations| CheckError(Objection::Faults(violations)))
    }
}

impl Checks {
    pub(crate) fn add<T: StructuredOutput + DeserializeOwned + 'static, E: IntoCheckError>(
        &mut self,
        check: impl Fn(&T) -> Result<(), E> + Send + Sync + 'static,
    ) {
        let check =
            move |answer: &Unchecked<'_>| check(&answer.value()?).map_err(E::into_check_error);
        self.immediate.push(Arc::new(check));
    }

    #[cfg(feature = "client")]
    pub(crate) fn add_async<T: StructuredOutput + DeserializeOwned + 'static, F, E>(
        &mut self,
        check: impl FnOnce(T) -> F + Clone + Send + Sync + 'static,
    ) where
        F: Future<Output = Result<(), E>> + Send + 'static,
        E: IntoCheckError,
    {
        self.awaited.push(Arc::new(move |answer| {
            let verdict = check.clone()(answer.value()?);
            Ok(Box::pin(async { verdict.await.map_err(E::into_check_error) }))
        }));
    }

    #[inline]
    pub(crate) fn has_async(&self) -> bool {
        !self.awaited.is_empty()
    }

    /// Runs the checks that are not async.
    pub(crate) fn run(&self, answer: &Unchecked<'_>) -> Verdict {
        self.immediate
            .iter()
            .try_fold(None, |faults, check| gather(faults, check(answer)))
            .and_then(verdict)
    }

    /// Runs all the checks, the async ones last and in turn.
    pub(crate) fn start(&self, answer: &Unchecked<'_>) -> Awaited {
        let immediate = self.run(answer);
        let started = Vec::from_iter(self.awaited.iter().map(|check| check(answer)));
        Box::pin(async {
            let mut faults = gather(None, immediate)?;
            for check in started {
                faults = gather(faults, async { check?.await }.await)?;
            }
            verdict(faults)
        })
    }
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
