//! What an error knows of the call that it ended.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use http::StatusCode;
use structout_core::json::Repairs;

use super::{Error, ErrorKind, Printable, quote, secrets};
use crate::Usage;
use crate::read::{Awaited, Findings, Held};
use crate::request::conversation::{Ability, Conversation, History, ModelTurn, Paused};

/// Why there is no answer: the error's kind, the problem and the next step.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Cause(pub ErrorKind, pub &'static str, pub &'static str);

/// What is known of a failure beyond its kind.
pub(crate) enum Finding {
    QuotaSpent,
    /// The schema is too complex for the server, or the server takes none.
    SchemaUnusable,
    /// The server rejected the request and named no part of it.
    Unexplained,
    /// The server spoiled the output, and not the model.
    ServerAtFault,
    Lacks(Ability),
    /// The server cannot read the thinking in an earlier turn.
    ThinkingUnreadable,
    InvalidTurn(ModelTurn),
    PausedTurn(Paused),
    /// The answer's async checks have yet to be awaited. Each `Mutex` is there only to keep the
    /// error `Sync`.
    #[cfg_attr(not(any(feature = "blocking", feature = "client")), expect(dead_code))]
    Unchecked(Mutex<Option<Awaited>>, Arc<Mutex<Option<Pending>>>),
}

/// An answer that has been read, and waits for its async checks.
pub(crate) struct Pending {
    pub(crate) value: Held,
    pub(crate) prose: Option<String>,
    pub(crate) findings: Findings,
    pub(crate) repairs: Repairs,
}

impl From<Cause> for Error {
    fn from(Cause(kind, problem, next_step): Cause) -> Self {
        Self::new(kind, problem, next_step)
    }
}

impl Error {
    /// Takes out the async checks, if this error only says that an answer waits for them.
    #[cfg(any(feature = "blocking", feature = "client"))]
    pub(crate) fn take_checks(&mut self) -> Option<Awaited> {
        match self.0.finding.as_mut()? {
            Finding::Unchecked(checks, _) => checks.get_mut().ok()?.take(),
            _ => None,
        }
    }

    /// Gives this error the kind, the message and the source of `other`. It keeps what it knows of
    /// the response, such as the usage.
    #[cfg(any(feature = "blocking", feature = "client"))]
    pub(crate) fn turned_into(self, other: Self) -> Self {
        let super::Details { kind, problem, next_step, source, .. } = *other.0;
        Self(Box::new(super::Details { kind, problem, next_step, source, ..*self.0 }))
    }

    pub(crate) fn caused_by(mut self, Cause(kind, problem, next_step): Cause) -> Self {
        self.0.kind = Some(kind);
        self.reworded(problem.into(), next_step)
    }

    pub(crate) fn reworded(mut self, problem: String, next_step: &'static str) -> Self {
        (self.0.problem, self.0.next_step) = (problem.into(), next_step);
        self
    }

    /// Takes secrets out of all that a server said.
    pub(crate) fn redacted(mut self, redact: impl Fn(&str) -> String) -> Self {
        let details = &mut *self.0;
        for text in [&mut details.provider_message, &mut details.code].into_iter().flatten() {
            *text = redact(text);
        }
        if let Some(body) = &mut details.response_body {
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
        if let Some(message) = &details.provider_message {
            details.printable = quote::start(message, conversation, details.raw_output.as_deref())
                .map_or(Printable::All, Printable::Before);
        }
        self
    }

    /// Keeps the provider's message from being printed, as the request that it may quote is unknown.
    pub(crate) fn withholding(mut self) -> Self {
        self.0.printable = Printable::Unknown;
        self
    }

    /// Whether the same request could succeed later: after a rate limit, a server's failure, a
    /// timeout or a broken connection, but not once a quota is spent.
    pub fn is_transient(&self) -> bool {
        use ErrorKind::{RateLimited, Server, Timeout, Transport};
        matches!(self.kind(), RateLimited | Server | Timeout | Transport)
            && !matches!(self.0.finding, Some(Finding::QuotaSpent))
    }

    /// How long the provider asked to wait before a retry. `decode` finds this only in the body,
    /// and the clients find it in the headers too.
    pub fn retry_after(&self) -> Option<Duration> {
        self.0.retry_after
    }

    /// How many requests a client sent for the call. It is zero for an error from anywhere else.
    pub fn attempts(&self) -> u32 {
        self.0.attempts
    }

    /// The conversation so far, if the error ended a tool loop.
    pub fn history(&self) -> Option<&History> {
        self.0.history.as_ref()
    }

    /// The HTTP status, if a response came. Refusals and cut-offs come with 200.
    pub fn status(&self) -> Option<StatusCode> {
        self.0.status
    }

    /// The provider's id for the request, which its support asks for.
    pub fn request_id(&self) -> Option<&str> {
        self.0.request_id.as_deref()
    }

    /// The most specific code in the provider's error, such as `insufficient_quota`.
    pub fn code(&self) -> Option<&str> {
        self.0.code.as_deref()
    }

    /// The whole message in the provider's error, with any key that was echoed taken out. It can
    /// quote the prompt.
    pub fn provider_message(&self) -> Option<&str> {
        self.0.provider_message.as_deref()
    }

    /// Why the model stopped, in the provider's own word, such as `max_tokens` or `SAFETY`.
    pub fn stop_reason(&self) -> Option<&str> {
        self.0.stop_reason.as_deref()
    }

    /// More about the stop, as JSON: Anthropic's `stop_details`, OpenAI's `incomplete_details`,
    /// or Gemini's `promptFeedback` or `safetyRatings`.
    pub fn stop_details(&self) -> Option<&str> {
        self.0.stop_details.as_deref()
    }

    /// What the model or the filter said when it refused.
    pub fn refusal(&self) -> Option<&str> {
        self.0.refusal.as_deref()
    }

    /// The JSON Pointer at which a cut-off reply ends, which shows the field that ran away.
    pub fn open_path(&self) -> Option<&str> {
        self.0.open_path.as_deref()
    }

    /// The tokens that the failed call spent over all its attempts, if the provider reported any.
    pub fn usage(&self) -> Option<Usage> {
        self.0.usage
    }

    /// The response's body, with any key that was echoed taken out, for whatever the other
    /// methods do not cover.
    pub fn response_body(&self) -> Option<&[u8]> {
        self.0.response_body.as_deref()
    }
}
