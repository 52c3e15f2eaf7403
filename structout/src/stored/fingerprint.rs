//! The hashes by which a request is recognized. Users and journals store them, so what goes into them
//! must not change.

use std::fmt;

use structout_core::text::{mix, mix_text};

use super::output_hash;
use crate::Request;
use crate::api::{Api, query};
use crate::call::Query;
use crate::mode::{Kind, Mode};
#[cfg(feature = "confidence")]
use crate::request::confidence::Sureness;
use crate::request::conversation::{Field, Fields, Message};
use crate::tools::NoTools;

/// A 64-bit hash that is the same on every machine and in every release. It is not cryptographic.
/// It prints as 16 hexadecimal digits.
///
/// ```
/// use structout::stored::StableHash;
///
/// let hash = |parts: [&str; 2]| parts.into_iter().fold(StableHash::default(), StableHash::text);
/// assert_ne!(hash(["ab", "c"]), hash(["a", "bc"]));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct StableHash(pub u64);

impl StableHash {
    /// This hash with `text` added.
    #[must_use]
    pub fn text(self, text: &str) -> Self {
        Self(mix_text(self.0, text))
    }

    /// This hash with `number` added.
    #[must_use]
    pub fn number(self, number: u64) -> Self {
        Self(mix(self.0, number))
    }
}

impl fmt::Display for StableHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// What a request asks, as four hashes. They leave out how this library words a schema, which a later
/// release may change, and the request's headers, sources and checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Fingerprint {
    /// Of the turns, the values of the choices and any run-time schema.
    pub prompt: StableHash,
    /// Of the answer's type with its docs and rules, and the names of its lists of choices.
    pub output: StableHash,
    /// Of the model's name, how confidence is asked for, and the body's [fields](Request::field), which can
    /// hold a prompt. A token limit among them is left out, as it does not change an answer that fits.
    pub model: StableHash,
    /// Of the host, the model and all settings. A change to these can turn a failure into an answer.
    pub settings: StableHash,
}

impl<T, M> Request<T, NoTools, M> {
    /// The hashes of this request when it is sent to `api`. [`stored`](crate::stored) has an example.
    pub fn fingerprint<A: Api>(&self, api: &A) -> Fingerprint
    where
        M: Mode<T, A::Provider>,
    {
        let query = &query(api, self);
        Fingerprint {
            prompt: prompt(query),
            output: output(query),
            model: model(query),
            settings: settings(query),
        }
    }
}

fn prompt(Query { conversation, output, .. }: &Query<'_>) -> StableHash {
    let history = &conversation.history;
    let mut hash = conversation.texts().fold(StableHash::default(), StableHash::text);
    // The shape of the turns is hashed too, as the same texts in other turns ask something else.
    if !history.system.is_empty() || history.messages.len() > 1 {
        hash = hash.number(history.system.len() as u64);
        for message in history.messages.iter() {
            let is_model = matches!(message, Message::Model(_));
            hash = hash.number(2 * message.parts().len() as u64 + u64::from(is_model));
        }
    }
    for file in history.attachments() {
        hash = hash.text(&file.media_type);
    }
    for list in conversation.choices.lists() {
        hash = hash.number(list.len() as u64);
        for choice in list {
            hash = hash.text(&choice.value).text(&choice.description);
        }
    }
    #[cfg(feature = "dynamic")]
    if let Some(wanted) = &conversation.dynamic_output {
        hash = hash.text(wanted.schema.text()).number(wanted.is_prompted.into());
    }
    // An answer that was written in one notation must not be read in another.
    match output.kind {
        Kind::Strict | Kind::Prompted | Kind::Unknown => hash,
        Kind::Tags => hash.text("tags"),
        Kind::Text => hash.text("text"),
    }
}

fn output(query: &Query<'_>) -> StableHash {
    let of_type = StableHash(query.derived_output().map_or(0, output_hash::of));
    query.conversation.choices.names().fold(of_type, StableHash::text)
}

fn settings(Query { conversation, endpoint, output, .. }: &Query<'_>) -> StableHash {
    let mut hash = StableHash::default().text(&endpoint.issuer()).text(&conversation.model);
    if output.kind == Kind::Prompted {
        hash = hash.text("prompted");
    }
    for setting in [conversation.max_tokens, conversation.effort.map(|effort| effort as u32)] {
        hash = hash.number(setting.map_or(u64::MAX, u64::from));
    }
    if let Some(temperature) = conversation.temperature {
        hash = hash.number(temperature.to_bits());
    }
    with_fields(hash, &conversation.fields)
}

fn model(Query { conversation, .. }: &Query<'_>) -> StableHash {
    let mut fields = conversation.fields.clone();
    fields.remove_token_limit();
    let hash = with_fields(StableHash::default().text(&conversation.model), &fields);
    #[cfg(feature = "confidence")]
    if let Sureness { is_asked: true, readings, threshold } = conversation.sureness {
        let hash = hash.text("confidence").number(readings.unwrap_or(0).into());
        return hash.number(threshold.map_or(u64::MAX, f64::to_bits));
    }
    hash
}

fn with_fields(hash: StableHash, fields: &Fields) -> StableHash {
    fields.iter().fold(hash, |hash, (key, field)| match field {
        Field::Object(inner) => with_fields(hash.text(key), inner),
        _ => hash.text(key).text(fields.json(key).unwrap_or_default()),
    })
}
