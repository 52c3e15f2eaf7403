//! What an error knows of the call that it ended.

use std::time::Duration;

use http::StatusCode;

use super::{Error, ErrorKind, quote, secrets};
use crate::read::Objection;
use crate::request::conversation::{Conversation, History, Recovery};
use crate::{CheckError, Usage, Violations};

/// What the last response said.
#[derive(Default)]
pub(crate) struct ResponseDetails {
    pub status: Option<StatusCode>,
    pub request_id: Option<String>,
    pub code: Option<String>,
    pub provider_message: Option<String>,
    pub(super) printable: Printable,
    pub stop_reason: Option<String>,
    pub stop_details: Option<String>,
    pub refusal: Option<String>,
    pub open_path: Option<String>,
    /// The same with no key that is data, once the type is known.
    pub logged_open_path: Option<String>,
    pub body: Option<Vec<u8>>,
    pub retry_after: Option<Duration>,
    pub is_quota_spent: bool,
    /// What decoding found that the failure calls for. Only `Request::ask_again` reads it here.
    pub recovery: Option<Recovery>,
}

/// How far the call had come.
#[derive(Default)]
pub(crate) struct CallDetails {
    pub usage: Option<Usage>,
    pub attempts: u32,
    pub fallback_cause: Option<Error>,
    pub history: Option<History>,
}

/// How much of the provider's message is known not to quote the request.
#[derive(Default)]
pub(super) enum Printable {
    /// The message has not been compared with the request, which a batch's reader does not have.
    #[default]
    Unknown,
    Before(usize),
    All,
}

/// Why there is no answer: the error's kind, the problem and the next step.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Cause(pub ErrorKind, pub &'static str, pub &'static str);

impl From<Cause> for Error {
    fn from(Cause(kind, problem, next_step): Cause) -> Self {
        Self::new(kind, problem, next_step)
    }
}

impl Error {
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

    pub(crate) fn caused_by(mut self, Cause(kind, problem, next_step): Cause) -> Self {
        self.0.kind = kind;
        self.reworded(problem, next_step)
    }

    /// Takes secrets out of all that a server said.
    pub(crate) fn redacted(mut self, redact: impl Fn(&str) -> String) -> Self {
        let details = &mut *self.0;
        for text in [&mut details.response.provider_message, &mut details.response.code]
            .into_iter()
            .flatten()
        {
            *text = redact(text);
        }
        if let Some(body) = &mut details.response.body {
            *body = secrets::redact_bytes(body, &redact);
        }
        if let Some(clean) =
            details.source.as_deref().and_then(|it| secrets::redact_source(it, &redact))
        {
            details.problem = redact(&details.problem).into();
            details.source = Some(Box::new(clean));
        }
        self
    }

    /// Lets the provider's message be printed up to where it quotes `conversation`.
    pub(crate) fn hiding(mut self, conversation: &Conversation) -> Self {
        let details = &mut *self.0;
        if let Some(message) = &details.response.provider_message {
            details.response.printable =
                quote::start(message, conversation, details.raw_output.as_deref())
                    .map_or(Printable::All, Printable::Before);
        }
        self
    }

    /// Keeps the provider's message from being printed, as the request that it may quote is unknown.
    pub(crate) fn withholding(mut self) -> Self {
        self.0.response.printable = Printable::Unknown;
        self
    }

    /// Whether the same request could succeed later: after a rate limit, a server's failure, a
    /// timeout or a broken connection, but not once a quota is spent.
    pub fn is_transient(&self) -> bool {
        use ErrorKind::{RateLimited, Server, Timeout, Transport};
        matches!(self.kind(), RateLimited | Server | Timeout | Transport) && !self.is_quota_spent()
    }

    /// Whether the account's quota or credit is used up, so that no request succeeds until someone acts.
    pub fn is_quota_spent(&self) -> bool {
        self.0.response.is_quota_spent
    }

    /// Takes out the [transient](Self::is_transient) error that first made the call ask a fallback.
    ///
    /// If there is one, the request may succeed later at that host, whatever the last fallback said of
    /// it. It has the usage and the attempts of the whole call.
    pub fn take_fallback_cause(&mut self) -> Option<Error> {
        self.0.call.fallback_cause.take()
    }

    /// How long the provider asked to wait before a retry. `decode` finds this only in the body,
    /// and the clients find it in the headers too.
    pub fn retry_after(&self) -> Option<Duration> {
        self.0.response.retry_after
    }

    /// How many requests a client sent for the call. It is zero for an error from anywhere else.
    pub fn attempts(&self) -> u32 {
        self.0.call.attempts
    }

    /// The conversation so far, if the error ended a tool loop.
    pub fn history(&self) -> Option<&History> {
        self.0.call.history.as_ref()
    }

    /// The HTTP status, if a response came. Refusals and cut-offs come with 200.
    pub fn status(&self) -> Option<StatusCode> {
        self.0.response.status
    }

    /// The provider's id for the request, which its support asks for.
    pub fn request_id(&self) -> Option<&str> {
        self.0.response.request_id.as_deref()
    }

    /// The most specific code in the provider's error, such as `insufficient_quota`.
    pub fn code(&self) -> Option<&str> {
        self.0.response.code.as_deref()
    }

    /// The whole message in the provider's error, with any key that was echoed taken out. It can
    /// quote the prompt.
    pub fn provider_message(&self) -> Option<&str> {
        self.0.response.provider_message.as_deref()
    }

    /// Why the model stopped, in the provider's own word, such as `max_tokens` or `SAFETY`.
    pub fn stop_reason(&self) -> Option<&str> {
        self.0.response.stop_reason.as_deref()
    }

    /// More about the stop, as JSON: Anthropic's `stop_details`, OpenAI's `incomplete_details`,
    /// or Gemini's `promptFeedback` or `safetyRatings`.
    pub fn stop_details(&self) -> Option<&str> {
        self.0.response.stop_details.as_deref()
    }

    /// What the model or the filter said when it refused.
    pub fn refusal(&self) -> Option<&str> {
        self.0.response.refusal.as_deref()
    }

    /// The JSON Pointer at which a cut-off reply ends, which shows the field that ran away.
    pub fn open_path(&self) -> Option<&str> {
        self.0.response.open_path.as_deref()
    }

    /// The tokens that the failed call spent over all its attempts, if the provider reported any.
    pub fn usage(&self) -> Option<Usage> {
        self.0.call.usage
    }

    /// The response's body, with any key that was echoed taken out, for whatever the other
    /// methods do not cover.
    pub fn response_body(&self) -> Option<&[u8]> {
        self.0.response.body.as_deref()
    }
}
