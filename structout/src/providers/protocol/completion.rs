//! A successful response's content, in no provider's format.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::calls::{RawCall, unquoted};
use super::nesting::last_object;
pub(crate) use crate::error::Cause;
use crate::{Error, ErrorKind, Usage};

#[derive(Default)]
pub(crate) struct Completion<'a> {
    pub(crate) stop: Stop,
    pub(crate) stop_reason: Option<Text<'a>>,
    pub(crate) stop_details: Option<&'a RawValue>,
    /// The answer alone: no thinking, no commentary.
    pub(crate) text: Cow<'a, str>,
    /// The model gave a patch, and `text` is its earlier answer with that put in.
    pub(crate) is_mended: bool,
    /// What the model said before the answer.
    pub(crate) commentary: String,
    /// The offsets in `text` of the blocks or messages after the first, but for blank ones.
    pub(crate) later_passages: Vec<usize>,
    pub(crate) has_passage_ended: bool,
    /// What a Chat server gave as thinking, where it gave nothing as the answer.
    pub(crate) lone_thinking: Option<Text<'a>>,
    /// The members of the body that have the answer's log probabilities.
    pub(crate) logprobs: Vec<&'a RawValue>,
    /// The answer's text in pieces, if it was made from a decision API's results.
    #[cfg(feature = "confidence")]
    pub(crate) decided_tokens: Vec<crate::confidence::Token>,
    /// The answer with its probabilities, once it has been found in the text.
    #[cfg(feature = "confidence")]
    pub(crate) weighed: Option<std::sync::Arc<crate::confidence::Weighed>>,
    pub(crate) calls: Vec<RawCall<'a>>,
    pub(crate) refusal: Option<Text<'a>>,
    pub(crate) usage: Option<Usage>,
    pub(crate) model: Option<Text<'a>>,
    /// The id in the body, for APIs that send no request id in a header.
    pub(crate) response_id: Option<Text<'a>>,
}

#[derive(Clone, Copy, Default)]
pub(crate) enum Stop {
    Finished,
    /// The model waits for the results of tools.
    Calls,
    Early(Cause),
    /// The body gives no stop reason. It may hold an error in spite of its status.
    #[default]
    Failed,
}

pub(crate) const REFUSED: Cause =
    Cause(ErrorKind::Refused, "the model or a filter refused", "change the input");
pub(crate) const TOKEN_LIMIT: Cause = Cause(
    ErrorKind::Truncated,
    "the reply was cut off by the token limit",
    "raise max_tokens or ask for less",
);
pub(crate) const CONTEXT_WINDOW: Cause = Cause(
    ErrorKind::Truncated,
    "the reply was cut off by the context window",
    "send less input or ask for less",
);
pub(crate) const DISCARDED: Cause = Cause(
    ErrorKind::Invalid,
    "the provider discarded the model's output",
    "send the request again",
);
pub(crate) const CUT: Cause =
    Cause(ErrorKind::Transport, "the stream ended before the reply did", "send the request again");
pub(crate) const RUNAWAY: Cause = Cause(
    ErrorKind::Truncated,
    "the model ran away into white space, so the stream was ended",
    "send the request again, or check that the type has room for what the prompt asks",
);
pub(crate) const INTERRUPTED: Cause = Cause(
    ErrorKind::Truncated,
    "the provider ended the turn before the answer was whole",
    "send the request again or ask for less",
);
pub(crate) const TOOL_CALL: Cause = Cause(
    ErrorKind::Protocol,
    "the model called a tool that the request does not offer through tools()",
    "read the call from response_body(), or offer no tools",
);
pub(crate) const UNKNOWN: Cause =
    Cause(ErrorKind::Protocol, "the model stopped for an unknown reason", "see response_body()");

impl<'a> Completion<'a> {
    pub(crate) fn push_text(&mut self, text: Option<Text<'a>>) {
        let Some(Text(text)) = text else { return };
        if self.has_passage_ended && !text.trim_start().is_empty() {
            self.later_passages.extend((!self.text.is_empty()).then_some(self.text.len()));
            self.has_passage_ended = false;
        }
        if self.text.is_empty() {
            self.text = text;
        } else {
            self.text.to_mut().push_str(&text);
        }
    }

    /// Notes that the next text starts a new block or message.
    pub(crate) fn end_passage(&mut self) {
        self.has_passage_ended = true;
    }

    /// If the text ends with blocks that are one JSON object, makes that the answer and the text
    /// before it commentary.
    pub(crate) fn keep_last_json(&mut self) {
        if let Some(start) = last_object(&self.text, &self.later_passages) {
            let last = self.text.to_mut().split_off(start);
            self.restart_text();
            self.text = last.into();
        }
    }

    pub(crate) fn push_call(
        &mut self,
        id: Option<&'a RawValue>,
        name: Option<Text<'a>>,
        arguments: Option<&'a RawValue>,
    ) {
        let id = id.map(unquoted).unwrap_or_default();
        self.calls.push(RawCall {
            place: self.calls.len(),
            has_own_id: !id.trim().is_empty(),
            id,
            name: name.map(|name| name.0).unwrap_or_default(),
            arguments: arguments.map(unquoted).unwrap_or_default(),
        });
    }

    pub(crate) fn comment(&mut self, text: &str) {
        if !text.trim_start().is_empty() {
            self.commentary.extend([text, "\n\n"]);
        }
    }

    /// The commentary and the answer as one text.
    pub(crate) fn said(&self) -> String {
        if self.text.is_empty() {
            self.commentary.trim_end().into()
        } else {
            [&self.commentary, &*self.text].concat()
        }
    }

    /// Sets the text so far aside. What a model says before it uses a hosted tool is commentary.
    pub(crate) fn restart_text(&mut self) {
        let text = std::mem::take(&mut self.text);
        self.comment(&text);
        self.later_passages.clear();
    }

    /// Puts all that the completion knows into the error that it led to.
    pub(crate) fn annotate(self, mut error: Error) -> Error {
        if error.kind() == ErrorKind::Truncated {
            error.0.response.open_path = Some(structout_core::json::open_pointer(&self.text));
        }
        let details = &mut error.0;
        if !(matches!(self.stop, Stop::Failed) && self.text.is_empty()) {
            details.raw_output = Some(self.text.into_owned());
        }
        details.response.stop_reason = self.stop_reason.map(Text::into_string);
        details.response.stop_details = self.stop_details.map(|json| json.get().to_owned());
        details.response.refusal = self.refusal.map(Text::into_string);
        details.call.usage = self.usage;
        details.response.request_id =
            details.response.request_id.take().or(self.response_id.map(Text::into_string));
        error
    }
}

pub(crate) fn request_id(headers: &http::HeaderMap) -> Option<String> {
    let id = ["request-id", "x-request-id", "apim-request-id", "x-amzn-requestid"]
        .into_iter()
        .find_map(|name| headers.get(name))?;
    Some(id.to_str().ok()?.to_owned())
}

/// A string that borrows from the body where it can. A bare `Cow` inside an `Option` never does.
#[derive(Deserialize)]
#[serde(transparent)]
pub(crate) struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

impl Text<'_> {
    pub(crate) fn into_string(self) -> String {
        self.0.into_owned()
    }
}

impl From<String> for Text<'_> {
    fn from(text: String) -> Self {
        Self(text.into())
    }
}

impl std::ops::Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}
