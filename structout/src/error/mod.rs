//! The one error type of `parse`, `encode`, `decode` and the client.

#[cfg(feature = "request")]
mod call;
mod display;
mod kind;
#[cfg(feature = "request")]
pub(crate) mod letters;
#[cfg(feature = "request")]
mod quote;
#[cfg(feature = "request")]
pub(crate) mod secrets;
#[cfg(feature = "request")]
mod vocabulary;

use std::borrow::Cow;
use std::time::Duration;

#[cfg(feature = "request")]
pub(crate) use self::call::{Cause, Finding, Pending};
pub use self::kind::ErrorKind;
use crate::read::{CheckError, Objection};
use crate::{Rule, Violations};

/// Why there is no value, with everything that is known about it.
///
/// `Display` is one line that ends with the next step. Neither it nor `Debug` prints the key, the
/// prompt or the raw output, though a violation's pointer can name a JSON key that the model wrote.
/// The provider's message is cut where it begins to quote the request, and is left out of a batch's
/// errors, which have no request to compare it with.
///
/// ```
/// use structout::{ErrorKind, StructuredOutput};
///
/// #[derive(Debug, serde::Deserialize, StructuredOutput)]
/// struct Review {
///     #[structout(range(min = 1, max = 5))]
///     stars: u8,
/// }
///
/// let error = structout::parse::<Review>(r#"{"stars":9}"#).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Invalid);
/// assert_eq!(error.raw_output(), Some(r#"{"stars":9}"#));
/// assert!(error.to_string().contains("/stars"));
/// ```
pub struct Error(pub(crate) Box<Details>);

#[derive(Default)]
pub(crate) struct Details {
    /// This is always set. It is an `Option` only so that `Details` can derive `Default`.
    kind: Option<ErrorKind>,
    pub problem: Cow<'static, str>,
    pub next_step: &'static str,
    #[cfg(feature = "request")]
    pub status: Option<http::StatusCode>,
    pub request_id: Option<String>,
    pub code: Option<String>,
    pub provider_message: Option<String>,
    printable: Printable,
    pub stop_reason: Option<String>,
    pub stop_details: Option<String>,
    pub refusal: Option<String>,
    pub raw_output: Option<String>,
    pub open_path: Option<String>,
    pub violations: Option<Violations>,
    #[cfg(feature = "request")]
    pub usage: Option<crate::Usage>,
    pub response_body: Option<Vec<u8>>,
    pub retry_after: Option<Duration>,
    pub attempts: u32,
    #[cfg(feature = "request")]
    pub finding: Option<Finding>,
    #[cfg(feature = "request")]
    pub history: Option<crate::request::conversation::History>,
    pub source: Option<Box<dyn std::error::Error + Send + Sync>>,
}

/// How much of the provider's message is known not to quote the request.
#[derive(Default)]
enum Printable {
    /// The message has not been compared with the request, which a batch's reader does not have.
    #[default]
    Unknown,
    Before(usize),
    All,
}

impl Error {
    #[cold]
    pub(crate) fn new(
        kind: ErrorKind,
        problem: impl Into<Cow<'static, str>>,
        next_step: &'static str,
    ) -> Self {
        let (kind, problem) = (Some(kind), problem.into());
        Self(Box::new(Details { kind, problem, next_step, ..Details::default() }))
    }

    pub(crate) fn bad_request(
        problem: impl Into<Cow<'static, str>>,
        next_step: &'static str,
    ) -> Self {
        Self::new(ErrorKind::BadRequest, problem, next_step)
    }

    pub(crate) fn invalid(violations: Violations) -> Self {
        let (kind, problem, next_step) = if violations.has(Rule::Nesting) {
            (ErrorKind::TooLarge, "the output nests too deeply", "limit the type with max_depth")
        } else {
            (ErrorKind::Invalid, "the output is invalid", "ask again with these violations")
        };
        let mut error = Self::new(kind, problem, next_step);
        error.0.violations = Some(violations);
        error
    }

    pub(crate) fn invalid_text(violations: Violations, text: &str) -> Self {
        let mut error = Self::invalid(violations);
        error.0.raw_output = Some(text.to_owned());
        error
    }

    pub(crate) fn unusable_choice(problem: String) -> Self {
        Self::bad_request(problem, "set its values with .choices(…)")
    }

    #[cold]
    pub(crate) fn disagreement(problem: String) -> Self {
        let next_step = "derive `Deserialize`, or say what it reads with serde's `rename` or `try_from`, or with `wire` on the type or the field";
        Self::bad_request(problem, next_step)
    }

    #[cold]
    pub(crate) fn cannot_await() -> Self {
        let next_step = "send it with the async client, or use Request::check";
        Self::bad_request(
            "the request has an async check, and nothing here can await it",
            next_step,
        )
    }

    /// Sorts the checks' verdict into the faults that they found in the answer, or the error of a
    /// check that could not be made.
    pub(crate) fn faults_of(verdict: Result<(), CheckError>) -> Result<Option<Violations>, Self> {
        match verdict {
            Ok(()) => Ok(None),
            Err(CheckError(Objection::Faults(faults))) => Ok(Some(faults)),
            Err(CheckError(Objection::Failure(source))) => {
                let problem = "a check of the answer could not be made";
                Err(Self::new(ErrorKind::Check, problem, "see the error's source")
                    .with_source(source))
            }
        }
    }

    pub(crate) fn with_source(
        mut self,
        source: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> Self {
        self.0.source = Some(source.into());
        self
    }

    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind.expect("`new` sets it")
    }

    /// The answer's text as the model wrote it, without thinking or commentary.
    pub fn raw_output(&self) -> Option<&str> {
        self.0.raw_output.as_deref()
    }

    /// Everything that is wrong with an [`Invalid`](ErrorKind::Invalid) output.
    pub fn violations(&self) -> Option<&Violations> {
        self.0.violations.as_ref()
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.0.source.as_deref()?)
    }
}
