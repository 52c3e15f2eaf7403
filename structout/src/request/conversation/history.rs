use std::fmt;
use std::sync::Arc;

use super::{Cache, CallRecord, Content, File, Message, ModelTurn, Part};

/// The system text and the turns of a conversation, from [`Reply::history`](crate::Reply::history)
/// or [`Error::history`](crate::Error::history). [`Request::resume`](crate::Request::resume) goes on
/// from it, on any API.
///
/// Save it with serde. It holds every prompt, attachment, answer and tool result, with thinking and
/// signatures, but no key, header, field or URL of the API. Keep it where the user cannot edit it, as a
/// model believes what it says. `Debug` prints only the names of the calls. Clones are cheap.
///
/// ```
/// use structout::{Request, api::{self, Api}, tools::History};
/// # let body = r#"{"content":[{"type":"text","text":"Hello."}],"stop_reason":"end_turn"}"#;
/// # let reply = api::Anthropic::new("key").decode(&Request::text("m").user("Hi."), &http::Response::new(body.into()))?;
///
/// let saved = serde_json::to_string(reply.history())?;
///
/// let history: History = serde_json::from_str(&saved)?;
/// let next = Request::text("gpt-5.6-terra").resume(&history).user("Say it in French.");
/// let outgoing = api::OpenAiResponses::new("key").encode(&next)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
#[doc = include_str!("docs/history.md")]
#[derive(Clone, Default, PartialEq, Eq)]
pub struct History {
    pub(crate) system: Arc<Vec<Part>>,
    pub(crate) messages: Arc<Vec<Message>>,
}

impl History {
    /// Every call so far, in order.
    pub fn calls(&self) -> impl Iterator<Item = &CallRecord> {
        self.messages.iter().flat_map(Message::calls)
    }

    pub(crate) fn messages_mut(&mut self) -> &mut Vec<Message> {
        Arc::make_mut(&mut self.messages)
    }

    pub(crate) fn turns_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut ModelTurn> {
        self.messages_mut().iter_mut().filter_map(|message| match message {
            Message::Model(turn) => Some(turn),
            Message::User(_) => None,
        })
    }

    /// The turn whose calls wait for results. Only turns of the user's can follow it.
    pub(crate) fn waiting(&self) -> Option<&ModelTurn> {
        let last = self.messages.iter().rev().find(|message| matches!(message, Message::Model(_)));
        let Some(Message::Model(turn)) = last else { return None };
        turn.calls.iter().any(CallRecord::is_waiting).then_some(turn)
    }

    /// Drops each turn's original JSON, thinking included, which leaves its text and its calls.
    pub(crate) fn forget_thinking(&mut self) {
        for turn in self.turns_mut() {
            turn.original = None;
        }
    }

    /// The system text and then the turns, in the order in which a model reads them.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Part> {
        self.system.iter().chain(self.messages.iter().flat_map(Message::parts))
    }

    pub(crate) fn attachments(&self) -> impl Iterator<Item = &File> {
        let given = self.parts().filter_map(|part| match &part.content {
            Content::Attachment(file) => Some(file),
            Content::Text(_) => None,
        });
        given.chain(self.calls().flat_map(|call| &call.attachments))
    }

    /// The cache breakpoints, in the order in which a model reads them.
    pub(crate) fn breakpoints(&self) -> impl Iterator<Item = Cache> {
        let in_turns = self.messages.iter().flat_map(|message| {
            let in_parts = message.parts().iter().map(|part| part.cache);
            in_parts.chain(message.calls().iter().map(|call| call.cache))
        });
        self.system.iter().map(|part| part.cache).chain(in_turns).flatten()
    }

    pub(crate) fn clear_breakpoints(&mut self) {
        for part in Arc::make_mut(&mut self.system).iter_mut() {
            part.cache = None;
        }
        for place in self.cache_places() {
            *place = None;
        }
    }

    /// The places in the turns that can take a cache breakpoint. The text of a model's turn cannot
    /// if the turn has calls, or is sent back in its original bytes.
    pub(crate) fn cache_places(&mut self) -> Vec<&mut Option<Cache>> {
        let mut places = Vec::new();
        for message in self.messages_mut() {
            match message {
                Message::User(parts) => places.extend(parts.iter_mut().map(|part| &mut part.cache)),
                Message::Model(ModelTurn { text, calls, original, .. }) => {
                    places.extend(
                        (calls.is_empty() && original.is_none()).then_some(&mut text.cache),
                    );
                    places.extend(calls.iter_mut().map(|call| &mut call.cache));
                }
            }
        }
        places
    }
}

impl fmt::Debug for History {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.calls()).finish()
    }
}
