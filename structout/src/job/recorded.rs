//! Reads the answer that a record holds.

use super::record::Record;
use crate::api::{Api, decoder};
use crate::conversation::Conversation;
use crate::exchange::Decode;
use crate::json::{self, Value};
use crate::mode::{Answer, Mode};
use crate::read::{Context, Markers};
use crate::tools::NoTools;
use crate::{Quote, Violations};

/// A value with its quotes.
pub(super) type Answered<T> = (T, Vec<Quote>);

type Read<T> = fn(&str, &Conversation, &Context<'_>) -> Option<Answered<T>>;

/// The functions of a job that depend on the answer's Rust type.
pub(super) struct Typed<T> {
    pub(super) decode: Decode<T>,
    /// Reads the model's text, in the request's mode.
    read: Read<T>,
    read_json: Read<T>,
    pub(super) to_json: fn(&T) -> serde_json::Result<String>,
}

impl<T> Typed<T> {
    pub(super) fn of<A: Api, M: Mode<T, A::Provider>>(
        to_json: fn(&T) -> serde_json::Result<String>,
    ) -> Self {
        Self {
            decode: decoder::<A, T, NoTools, M>(),
            read: |text, conversation, context| {
                answered(M::read(text, conversation, context), context)
            },
            read_json: |text, conversation, context| {
                answered(M::read_json(text, conversation, context), context)
            },
            to_json,
        }
    }

    /// The answer that `record` holds.
    pub(super) fn value(
        &self,
        record: &Record,
        conversation: &Conversation,
    ) -> Option<Answered<T>> {
        let text = record.raw_output.as_ref().or(record.value.as_ref())?;
        let context = || {
            // Reading is lenient, as it may have been when the answer first came.
            let mut context = conversation.context().lenient();
            if record.is_before_version_2() {
                context.markers = Markers::Version1;
                context.was_accepted = true;
            }
            context
        };
        let value = (self.read)(text, conversation, &context());
        // Hosts get different forms of a run-time schema, so one text can have two meanings. The
        // recorded value tells which one it had.
        #[cfg(feature = "dynamic")]
        let value = value.or_else(|| {
            (crate::schema::variety::Variety::ALL.into_iter())
                .filter_map(|host| (self.read)(text, conversation, &context().answering(host)))
                .find(|(value, _)| (self.to_json)(value).ok() == record.value)
        });
        // A string that the model did not write may be a default that is new each time.
        let has_strings = record.raw_output.is_none();
        let value = value.filter(|(value, _)| {
            record.output_hash.is_some() || self.is_as_recorded(value, record, has_strings)
        });
        let is_exact = |(value, _): &Answered<T>| self.is_as_recorded(value, record, true);
        if !record.is_before_version_2() || value.as_ref().is_some_and(is_exact) {
            return value;
        }
        // Today's rules refuse the text, or read it otherwise. The recorded value then stands, unless
        // serializing has changed it, as a mask does.
        let recorded = record.value.as_deref().filter(|json| has_only_strings_of(json, text));
        let recorded = recorded.and_then(|json| (self.read_json)(json, conversation, &context()));
        recorded.filter(is_exact).or(value)
    }

    /// Whether `value` serializes with the keys, and if `has_strings` the strings, that the recorded
    /// one did. Where a record has no hash of its type, this is what shows a field that came or went,
    /// or a variant that did.
    fn is_as_recorded(&self, value: &T, record: &Record, has_strings: bool) -> bool {
        let words = |text: &str| {
            let document = json::parse(text).ok()?;
            let mut words = Vec::from_iter(document.root().all_keys().map(str::to_owned));
            words.extend(document.root().all().filter_map(|part| match part.value() {
                Value::Text(text) if has_strings => Some(text.to_owned()),
                _ => None,
            }));
            // A set or a map can come in another order.
            words.sort_unstable();
            Some(words)
        };
        let recorded = record.value.as_deref().and_then(words);
        (self.to_json)(value).ok().is_none_or(|own| words(&own) == recorded)
    }
}

fn answered<T>(read: Result<Answer<T>, Violations>, context: &Context<'_>) -> Option<Answered<T>> {
    Some((read.ok()?.value, context.findings.take().quotes))
}

/// Whether each word of every string in `json` are in `text`, in any case.
fn has_only_strings_of(json: &str, text: &str) -> bool {
    let Ok(document) = json::parse(json) else { return false };
    let text = text.to_lowercase();
    let is_written = |string: &str| {
        let string = string.to_lowercase();
        let mut words =
            string.split(|letter: char| letter.is_whitespace() || "\"\\".contains(letter));
        words.all(|word| text.contains(word))
    };
    document.root().all_strings().all(is_written)
}
