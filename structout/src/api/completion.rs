//! A successful response's content, in no provider's format.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::read::Context;
use crate::request::mode::{self, Answer};
use crate::request::tools::RawCall;
use crate::{Error, ErrorKind, Reply, Usage};

#[derive(Default)]
pub(crate) struct Completion<'a> {
    pub(super) stop: Stop,
    pub(super) stop_reason: Option<Text<'a>>,
    pub(super) stop_details: Option<&'a RawValue>,
    /// The answer alone: no thinking, no commentary.
    pub(super) text: Cow<'a, str>,
    pub(super) calls: Vec<RawCall<'a>>,
    pub(super) refusal: Option<Text<'a>>,
    pub(super) usage: Option<Usage>,
    pub(super) model: Option<Text<'a>>,
    /// For APIs that send no request id in a header.
    pub(super) response_id: Option<Text<'a>>,
}

#[derive(Clone, Copy, Default)]
pub(super) enum Stop {
    Finished,
    /// The model waits for the results of tools.
    Calls,
    Early(Cause),
    /// The body gives no stop reason. It may hold an error in spite of its status.
    #[default]
    Failed,
}

/// Why there is no answer: the error's kind, the problem and the next step.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Cause(pub ErrorKind, pub &'static str, pub &'static str);

pub(super) const REFUSED: Cause =
    Cause(ErrorKind::Refused, "the model or a filter refused", "change the input");
pub(super) const TOKEN_LIMIT: Cause = Cause(
    ErrorKind::Truncated,
    "the reply was cut off by the token limit",
    "raise max_tokens or ask for less",
);
pub(super) const INTERRUPTED: Cause = Cause(
    ErrorKind::Truncated,
    "the provider ended the turn before the answer was whole",
    "send the request again or ask for less",
);
pub(super) const TOOL_CALL: Cause = Cause(
    ErrorKind::Protocol,
    "the model called a tool that the request does not offer through tools()",
    "read the call from response_body(), or offer no tools",
);
pub(super) const UNKNOWN: Cause =
    Cause(ErrorKind::Protocol, "the model stopped for an unknown reason", "see response_body()");

impl From<Cause> for Error {
    fn from(Cause(kind, problem, next_step): Cause) -> Self {
        Self::new(kind, problem, next_step)
    }
}

impl<'a> Completion<'a> {
    pub(super) fn push_text(&mut self, text: Option<Text<'a>>) {
        match text {
            Some(Text(text)) if self.text.is_empty() => self.text = text,
            Some(Text(text)) => self.text.to_mut().push_str(&text),
            None => {}
        }
    }

    pub(super) fn push_call(
        &mut self,
        id: Option<Text<'a>>,
        name: Option<Text<'a>>,
        arguments: Option<Cow<'a, str>>,
    ) {
        let name = name.map(|name| name.0).unwrap_or_default();
        self.calls.push(RawCall {
            id: id.map(|id| id.0),
            name,
            arguments: arguments.unwrap_or_default(),
        });
    }

    /// Forgets the text so far. What a model says before it uses a hosted tool is commentary.
    pub(super) fn restart_text(&mut self) {
        self.text = Cow::Borrowed("");
    }

    pub(super) fn into_reply<T>(
        self,
        Answer { value, prose }: Answer<T>,
        mode: mode::Kind,
        context: Context<'_>,
        response: &http::Response<Vec<u8>>,
    ) -> Reply<T> {
        Reply {
            value,
            attempts: 1,
            mode,
            repairs: context.into_repairs(),
            prose,
            usage: self.usage.unwrap_or_default(),
            model: self.model.map(Text::into_string),
            request_id: request_id(response.headers())
                .or_else(|| self.response_id.map(Text::into_string)),
        }
    }

    /// Puts all that the completion knows into the error that it led to.
    pub(super) fn annotate(self, mut error: Error) -> Error {
        if error.kind() == ErrorKind::Truncated {
            error.0.open_path = Some(crate::read::open_pointer(&self.text));
        }
        let details = &mut error.0;
        if !(matches!(self.stop, Stop::Failed) && self.text.is_empty()) {
            details.raw_output = Some(self.text.into_owned());
        }
        details.stop_reason = self.stop_reason.map(Text::into_string);
        details.stop_details = self.stop_details.map(|json| json.get().to_owned());
        details.refusal = self.refusal.map(Text::into_string);
        details.usage = self.usage;
        details.request_id = details.request_id.take().or(self.response_id.map(Text::into_string));
        error
    }
}

pub(crate) fn request_id(headers: &http::HeaderMap) -> Option<String> {
    let id = ["request-id", "x-request-id", "apim-request-id"]
        .into_iter()
        .find_map(|name| headers.get(name))?;
    Some(id.to_str().ok()?.to_owned())
}

/// A string that borrows from the body where it can. A bare `Cow` inside an `Option` never does.
#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

impl Text<'_> {
    fn into_string(self) -> String {
        self.0.into_owned()
    }
}

impl std::ops::Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}
