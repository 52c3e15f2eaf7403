//! Reads the answer that a record holds.

use structout_core::json::{self, Value};

use super::record::Record;
use crate::Quote;
use crate::api::{Api, decoder};
use crate::call::Decode;
use crate::mode::Mode;
use crate::read::{Context, Markers};
use crate::request::conversation::Conversation;
use crate::tools::NoTools;

/// A value with its quotes.
pub(super) type Answered<T> = (T, Vec<Quote>);

/// The functions of a job that depend on the answer's Rust type.
pub(super) struct Typed<T> {
    pub(super) decode: Decode<T>,
    read: fn(&str, &Conversation, &Context<'_>) -> Option<Answered<T>>,
    pub(super) to_json: fn(&T) -> serde_json::Result<String>,
}

impl<T> Typed<T> {
    pub(super) fn of<A: Api, M: Mode<T, A::Provider>>(
        to_json: fn(&T) -> serde_json::Result<String>,
    ) -> Self {
        let read = |text: &str, conversation: &Conversation, context: &Context<'_>| {
            Some((M::read(text, conversation, context).ok()?.value, context.findings.take().quotes))
        };
        Self { decode: decoder::<A, T, NoTools, M>(), read, to_json }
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
            (structout_core::schema::variety::Variety::ALL.into_iter())
                .filter_map(|host| (self.read)(text, conversation, &context().answering(host)))
                .find(|(value, _)| (self.to_json)(value).ok() == record.value)
        });
        value
            .filter(|(value, _)| record.output_hash.is_some() || self.is_as_recorded(value, record))
    }

    /// Whether `value` serializes with the keys and strings that the recorded one did. Where a record
    /// has no hash of its type, this is what shows a field that came or went, or a variant that did.
    fn is_as_recorded(&self, value: &T, record: &Record) -> bool {
        // A string that the model did not write may be a default that is new each time.
        let has_strings = record.raw_output.is_none();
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
