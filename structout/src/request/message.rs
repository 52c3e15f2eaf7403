use std::sync::Arc;

use super::Attachment;
use crate::request::tools::CallRecord;

#[derive(Clone)]
pub(crate) enum Message {
    User(Vec<Part>),
    Assistant(Part),
    Echo(Echo),
    /// For each call in the turn before.
    Results(Vec<CallRecord>),
}

/// A turn of the model's as its API sent it, with thinking, signatures and reasoning items.
#[derive(Clone)]
pub(crate) struct Echo {
    pub(crate) protocol: &'static str,
    /// One or more elements of the API's list of turns, as JSON with commas between them.
    pub(crate) json: Arc<str>,
}

#[derive(Clone)]
pub(crate) struct Part {
    pub(crate) content: Content,
    pub(crate) cache: Option<Cache>,
}

#[derive(Clone)]
pub(crate) enum Content {
    Text(String),
    Attachment(Attachment),
}

/// How long a provider keeps a prompt's prefix. See [`Request::cache`](crate::Request::cache).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

    /// The text, the data or the URL.
    pub(crate) fn as_str(&self) -> &str {
        match &self.content {
            Content::Text(text) => text,
            Content::Attachment(attachment) => attachment.content(),
        }
    }
}

impl Message {
    pub(crate) fn records(&self) -> &[CallRecord] {
        if let Self::Results(records) = self { records } else { &[] }
    }

    pub(crate) fn parts(&self) -> &[Part] {
        match self {
            Self::User(parts) => parts,
            Self::Assistant(part) => std::slice::from_ref(part),
            Self::Echo(_) | Self::Results(_) => &[],
        }
    }
}
