use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{CallRecord, File};

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Message {
    User(Vec<Part>),
    Model(ModelTurn),
}

/// What a model said, and the results of its calls.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ModelTurn {
    pub(crate) text: Part,
    pub(crate) calls: Vec<CallRecord>,
    pub(crate) original: Option<Original>,
    /// The turn has calls that were waiting in a history of version 1.
    #[serde(skip)]
    pub(crate) is_from_version_1: bool,
    /// The probabilities of an invalid answer, for the one that corrects it.
    #[cfg(feature = "confidence")]
    #[serde(skip)]
    pub(crate) weighed: Option<Arc<crate::confidence::Weighed>>,
}

/// A turn as its API sent it, with thinking, signatures and reasoning items.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Original {
    pub(crate) protocol: Cow<'static, str>,
    pub(crate) host: Cow<'static, str>,
    /// One or more elements of the API's list of turns, as JSON with commas between them.
    #[serde(with = "super::stored::shared")]
    pub(crate) json: Arc<str>,
}

/// A turn that the provider has paused.
#[derive(Clone)]
pub(crate) struct Paused {
    /// The body of a response that holds all of the turn so far.
    pub(crate) body: Arc<str>,
    /// What the next request must hold for the turn to go on: the turn so far, or a token.
    pub(crate) sequel: Original,
    pub(crate) pauses: u32,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Part {
    pub(crate) content: Content,
    pub(crate) cache: Option<Cache>,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Content {
    Text(String),
    Attachment(File),
}

/// How long a provider keeps a prompt's prefix. See [`Request::cache`](crate::Request::cache).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cache {
    /// Five minutes from its last use. OpenAI's shortest lifetime is 30 minutes.
    FiveMinutes,
    /// An hour from its last use, at a higher price for writing it. OpenAI's next lifetime is 12
    /// hours.
    OneHour,
}

impl Part {
    pub(crate) fn text(text: String) -> Self {
        Self { content: Content::Text(text), cache: None }
    }

    pub(crate) fn attachment(file: File) -> Self {
        Self { content: Content::Attachment(file), cache: None }
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.as_str().trim_start().is_empty()
    }

    /// The length of the text, which is zero for an attachment.
    pub(crate) fn text_len(&self) -> usize {
        if let Content::Text(text) = &self.content { text.len() } else { 0 }
    }

    /// The text, the data or the URL.
    pub(crate) fn as_str(&self) -> &str {
        match &self.content {
            Content::Text(text) => text,
            Content::Attachment(attachment) => attachment.content(),
        }
    }
}

impl ModelTurn {
    pub(crate) fn saying(text: String) -> Self {
        Self {
            is_from_version_1: false,
            text: Part::text(text),
            calls: Vec::new(),
            original: None,
            #[cfg(feature = "confidence")]
            weighed: None,
        }
    }
}

impl Message {
    pub(crate) fn calls(&self) -> &[CallRecord] {
        if let Self::Model(turn) = self { &turn.calls } else { &[] }
    }

    pub(crate) fn original(&self) -> Option<&Original> {
        if let Self::Model(turn) = self { turn.original.as_ref() } else { None }
    }

    /// The parts of the turn. A model's blank text is left out if the turn has calls.
    pub(crate) fn parts(&self) -> &[Part] {
        match self {
            Self::User(parts) => parts,
            Self::Model(turn) if turn.text.is_blank() && !turn.calls.is_empty() => &[],
            Self::Model(turn) => std::slice::from_ref(&turn.text),
        }
    }
}
