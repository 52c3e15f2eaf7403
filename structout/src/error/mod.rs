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

use structout_core::shape::Link;

#[cfg(feature = "request")]
pub(crate) use self::call::Cause;
pub use self::kind::ErrorKind;
use crate::{Rule, Violations};

/// Why there is no value, with everything that is known about it.
///
/// `Display` is one line that ends with the next step. An error keeps the status, the request's id, the
/// stop reason and the usage whenever the response had them. Where a gateway such as OpenRouter passes
/// on the error of the host behind it, the kind, the code and the message are that host's.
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
///
/// # What an error prints
///
/// Neither `Display` nor `Debug` prints the key, the prompt or the raw output. They have `*` for a JSON key that
/// the type does not declare, such as a map's. [`violations`](Self::violations) has those.
///
/// Both print up to 600 characters of the provider's message, but cut it where it repeats the request:
/// 16 letters in a row, or all of a text or a choice's value of 8 bytes or more, however it is escaped.
/// The stock words of errors, such as "maximum context length", are no such repeat by themselves. A
/// batch's errors print none of that message, as they have no request to compare it with.
///
/// `provider_message()` and `response_body()` are whole, so they can hold the prompt. An echoed key is
/// taken out of them, whether it was given as the key, in a header or in the base URL's path or query.
/// One stock word, such as `production`, in the path or in a header whose name suggests no credential,
/// is taken out only where the server repeats that path or names that header.
pub struct Error(pub(crate) Box<Details>);

pub(crate) struct Details {
    kind: ErrorKind,
    problem: Cow<'static, str>,
    next_step: &'static str,
    pub raw_output: Option<String>,
    pub violations: Option<Violations>,
    pub source: Option<Box<dyn std::error::Error + Send + Sync>>,
    #[cfg(feature = "request")]
    pub response: call::ResponseDetails,
    #[cfg(feature = "request")]
    pub call: call::CallDetails,
}

impl Error {
    /// An error of your own, for code that builds on the clients and reports as they do. It prints as
    /// `problem; next_step`, so neither should hold a key, a prompt or an output.
    ///
    /// ```
    /// use structout::{Error, ErrorKind};
    ///
    /// let error = Error::new(ErrorKind::TooLarge, "the file has 900 pages", "split it");
    /// assert_eq!(error.to_string(), "the file has 900 pages; split it");
    ///
    /// let (problem, next_step) = (format!("in report.pdf, {}", error.problem()), error.next_step());
    /// assert!(error.reworded(problem, next_step).to_string().starts_with("in report.pdf"));
    /// ```
    #[cold]
    pub fn new(
        kind: ErrorKind,
        problem: impl Into<Cow<'static, str>>,
        next_step: &'static str,
    ) -> Self {
        Self(Box::new(Details {
            kind,
            problem: problem.into(),
            next_step,
            raw_output: None,
            violations: None,
            source: None,
            #[cfg(feature = "request")]
            response: call::ResponseDetails::default(),
            #[cfg(feature = "request")]
            call: call::CallDetails::default(),
        }))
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
        Self::new(kind, problem, next_step).with_violations(violations)
    }

    /// Says which type the output is of, so that none of its keys that are data is printed.
    pub(crate) fn of_type(mut self, output: Option<Link>) -> Self {
        if let Some(output) = output {
            self.0.violations = self.0.violations.take().map(|it| it.of_type(output));
            #[cfg(feature = "request")]
            if let Some(path) = self.open_path() {
                self.0.response.logged_open_path =
                    Some(structout_core::validate::logged_pointer(output, path));
            }
        }
        self
    }

    pub(crate) fn invalid_text(violations: Violations, text: &str, output: Option<Link>) -> Self {
        let mut error = Self::invalid(violations).of_type(output);
        error.0.raw_output = Some(text.to_owned());
        error
    }

    #[cfg(any(feature = "request", feature = "snapshot"))]
    pub(crate) fn unusable_choice(problem: String) -> Self {
        Self::bad_request(problem, "set its values with .choices(…)")
    }

    #[cold]
    pub(crate) fn disagreement(problem: String) -> Self {
        let next_step = "derive `Deserialize`, or say what it reads with serde's `rename` or `try_from`, or with `wire` on the type or the field";
        Self::bad_request(problem, next_step)
    }

    /// Sets what [`source`](std::error::Error::source) returns.
    #[must_use]
    pub fn with_source(
        mut self,
        source: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> Self {
        self.0.source = Some(source.into());
        self
    }

    /// Sets what [`violations`](Self::violations) returns.
    #[must_use]
    pub fn with_violations(mut self, violations: Violations) -> Self {
        self.0.violations = Some(violations);
        self
    }

    /// Replaces the [`problem`](Self::problem) and the [`next_step`](Self::next_step), and keeps all else.
    #[must_use]
    pub fn reworded(
        mut self,
        problem: impl Into<Cow<'static, str>>,
        next_step: &'static str,
    ) -> Self {
        self.0.problem = problem.into();
        self.0.next_step = next_step;
        self
    }

    /// What went wrong, which the error's text starts with.
    pub fn problem(&self) -> &str {
        &self.0.problem
    }

    /// What to do about it, which the error's text ends with.
    pub fn next_step(&self) -> &'static str {
        self.0.next_step
    }

    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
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
