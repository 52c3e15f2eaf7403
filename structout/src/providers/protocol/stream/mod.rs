//! Streamed responses. Each protocol puts its events together into the body that it would have
//! sent whole, so that one code path decodes both.

mod events;
mod sse;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

pub(crate) use self::events::Events;
pub(crate) use self::sse::Sse;
use super::calls::unquoted;
use crate::error::Cause;
use crate::request::conversation::{CallRecord, Usage};

/// Something that a streamed response has said. Nothing is final before the stream's outcome.
///
/// Events have the model's text as it is, even the fields that a partial hides. Where an Anthropic
/// fallback model takes over, the calls so far are void, and their indices start again.
///
/// ```
/// # #[cfg(feature = "blocking")] {
/// use structout::stream::{Event, Update};
/// use structout::{Request, api, blocking::Client, testing::Script};
///
/// let script = Script::new().answer_in_pieces(["Hel", "lo."]);
/// let client = Client::new(api::Anthropic::new("key")).transport(script);
///
/// let mut shown = String::new();
/// for update in client.stream(&Request::text("claude-opus-5").user("Hi.")) {
///     match update? {
///         Update::Event(Event::Text(text)) => shown.push_str(&text),
///         Update::Event(Event::Restart) => shown.clear(),
///         _ => {}
///     }
/// }
/// assert_eq!(shown, "Hello.");
/// # }
/// # Ok::<(), structout::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// More of the answer. Thinking and commentary are left out.
    Text(String),
    /// Discard the text so far, which was not the answer. The model wrote it before it used a
    /// hosted tool or began its JSON in a new block, or the provider took it back. It also comes
    /// before the answer that follows an invalid one, and in a tool loop before each later turn of
    /// the model's.
    Restart,
    /// A tool call has begun. Run it only once the outcome hands it over.
    #[non_exhaustive]
    ToolCall {
        /// The call's index among those of the turn, from 0.
        index: usize,
        /// The tool's name.
        name: String,
    },
    /// More of a call's arguments, as JSON.
    #[non_exhaustive]
    ToolArguments {
        /// The call's index among those of the turn.
        index: usize,
        /// The next piece of the arguments.
        text: String,
    },
    /// In a tool loop, a call has its result: from the handler, or an error if it was not valid.
    #[non_exhaustive]
    ToolResult {
        /// The call's index among those of the turn.
        index: usize,
        /// The call, with its whole arguments and its result.
        call: CallRecord,
    },
    /// More of a refusal, on the APIs that mark one as it is written.
    Refusal(String),
    /// The tokens of this response so far.
    Usage(Usage),
}

pub(crate) struct Message<'a> {
    /// The event's name, which is empty if it has none.
    pub(crate) name: &'a [u8],
    pub(crate) data: &'a [u8],
}

/// Takes an event, and returns whether more are wanted.
pub(crate) type Each<'a> = &'a mut dyn FnMut(Message<'_>) -> bool;

/// Splits a stream's bytes into events.
pub(crate) trait Framing: Send + Sync {
    fn media_type(&self) -> &'static str;

    /// Gives `each` the events that `bytes` complete. It fails if the stream is damaged.
    fn push(&mut self, bytes: &[u8], each: Each<'_>) -> Result<(), Cause>;

    /// Gives `each` a last event whose end was not marked.
    fn flush(&mut self, _each: Each<'_>) {}

    /// The body, if the server sent one JSON object and no events.
    fn whole_body(&self) -> Option<Vec<u8>> {
        None
    }

    /// An error that came outside any event.
    fn bare_error(&self) -> Option<String> {
        None
    }
}

pub(crate) trait Assembler: Send + Sync {
    /// Takes the data of one event.
    fn take(&mut self, data: &str, events: &mut Events) -> serde_json::Result<Flow>;

    /// Whether events of this name are the protocol's own. Others need not be JSON.
    fn knows(&self, name: &str) -> bool {
        matches!(name, "" | "message")
    }

    /// The body of the whole response.
    fn body(&mut self) -> Vec<u8>;
}

pub(crate) enum Flow {
    Open,
    /// The reply is whole, though its usage may yet be corrected.
    Whole,
    Ended,
    /// The last event has come, but not the reason why the model stopped.
    Cut,
    Damaged(Cause),
    /// The stream has failed, and this is the body of its error.
    Failed(String),
}

/// An object whose members are passed on as they came.
pub(crate) type Members = BTreeMap<String, Box<RawValue>>;

pub(crate) type Lists = BTreeMap<String, Vec<Box<RawValue>>>;

pub(crate) fn raw(value: &(impl Serialize + ?Sized)) -> Box<RawValue> {
    serde_json::value::to_raw_value(value).expect("strings and JSON text always serialize")
}

pub(crate) fn to_body(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("strings and JSON text always serialize")
}

/// Adds the items of each list in `new` to those in `old`, as log probabilities come with their tokens.
pub(crate) fn append_lists(old: &mut Lists, new: &RawValue) {
    for (key, json) in Members::deserialize(new).unwrap_or_default() {
        if let Ok(items) = Vec::deserialize(&*json) {
            old.entry(key).or_default().extend::<Vec<_>>(items);
        }
    }
}

/// Takes the members of `new` that are not null in place of those of `old`.
pub(crate) fn overlay(old: &mut Members, new: Members) {
    old.extend(new.into_iter().filter(|(_, value)| value.get() != "null"));
}

/// Overlays the members of `new` that are not blank, and returns whether they set the stop reason
/// at `key`. A reason such as a cut-off is kept, as a gateway may close every stream with an
/// ordinary one.
pub(crate) fn overlay_ending(
    old: &mut Members,
    mut new: Members,
    key: &str,
    is_whole: bool,
) -> bool {
    new.retain(|_, value| !matches!(value.get(), "\"\"" | "null"));
    if is_whole && old.get(key).is_some_and(|json| super::chat::is_early(&unquoted(json))) {
        new.remove(key);
    }
    let has_reason = new.contains_key(key);
    old.extend(new);
    has_reason
}

/// Reads an API's own object of token counts.
pub(crate) fn usage<Tokens: serde::de::DeserializeOwned + Into<Usage>>(
    json: &RawValue,
) -> Option<Event> {
    let tokens: Tokens = serde_json::from_str(json.get()).ok()?;
    Some(Event::Usage(tokens.into()))
}
