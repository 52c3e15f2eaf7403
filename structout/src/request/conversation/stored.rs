//! The stored form of a history. The names of the fields and variants in it are part of the format,
//! and `tests/stored` has a sample of each version.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use super::{CallRecord, Content, File, History, Message, ModelTurn, Outcome, Part, Source};

/// Version 2 does not say why a call waits. Version 1 also has other markers in a call's arguments.
const VERSION: u32 = 3;
const OTHER_VERSION: &str = "the history has format version";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a history")]
struct Stored<'a> {
    #[serde(deserialize_with = "known_version")]
    version: u32,
    system: Cow<'a, [Part]>,
    turns: Cow<'a, [Message]>,
}

impl Serialize for History {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let system = Cow::from(&**self.system);
        let turns = Cow::from(&**self.messages);
        let has_old_calls = self.waiting().is_some_and(|turn| turn.is_from_version_1);
        Stored { version: if has_old_calls { 1 } else { VERSION }, system, turns }
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for History {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = Stored::deserialize(deserializer).map_err(explained)?;
        let mut messages = stored.turns.into_owned();
        for message in &mut messages {
            if let Message::Model(turn) = message {
                turn.is_from_version_1 =
                    stored.version == 1 && turn.calls.iter().any(CallRecord::is_waiting);
            }
        }
        let system = Arc::new(stored.system.into_owned());
        let history = Self { system, messages: Arc::new(messages) };
        match damage(&history) {
            Some(damage) => Err(Error::custom(format!("the history is damaged: {damage}"))),
            None => Ok(history),
        }
    }
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    let version = u32::deserialize(deserializer)?;
    let next_step = match version {
        1..=VERSION => return Ok(version),
        0 => "no release wrote that",
        _ => "it is newer, so upgrade structout",
    };
    Err(Error::custom(format!(
        "{OTHER_VERSION} {version}, and this reads up to {VERSION}; {next_step}"
    )))
}

/// Rewords serde's error to say that the history may be from a newer release. A store that sorts
/// keys puts `version` last, so such a history can fail before its version is read.
fn explained<E: Error>(error: E) -> E {
    let message = error.to_string();
    if message.contains(OTHER_VERSION) {
        return error;
    }
    // Only what serde expected is kept, as it quotes what it found, which can be a prompt.
    let reason = match message.rsplit_once(", expected ") {
        Some((_, expected)) => format!("expected {expected}"),
        None => message,
    };
    E::custom(format!("the history is damaged, or is from a newer structout: {reason}"))
}

/// Says what is wrong with a history that was loaded. Parts of one are copied into a request's body
/// unescaped, so its JSON must be JSON and its base64 must be base64.
fn damage(history: &History) -> Option<&'static str> {
    let waiting = history.waiting().map_or(&[][..], |turn| &turn.calls);
    let is_waiting = |call: &&CallRecord| call.is_waiting();
    if history.calls().filter(is_waiting).count() > waiting.iter().filter(is_waiting).count() {
        return Some("a call that the model has gone on from has no result");
    }
    if history.system.iter().any(|part| matches!(part.content, Content::Attachment(_))) {
        return Some("the system text is not text");
    }
    let in_turns = history.messages.iter().find_map(|message| match message {
        Message::User(parts) => parts.is_empty().then_some("a turn is empty"),
        Message::Model(turn) => turn_damage(turn),
    });
    in_turns.or_else(|| history.attachments().find_map(file_damage))
}

fn turn_damage(turn: &ModelTurn) -> Option<&'static str> {
    let is_objects = |json: &str| {
        let list = format!("[{json}]");
        let items = serde_json::from_str::<Vec<&RawValue>>(&list).unwrap_or_default();
        !items.is_empty() && items.iter().all(|item| item.get().starts_with('{'))
    };
    let is_broken = |call: &CallRecord| match &call.outcome {
        Outcome::Json(json) => serde_json::from_str::<IgnoredAny>(json).is_err(),
        _ => false,
    };
    let mut ids = HashSet::from([""]);
    Some(if matches!(turn.text.content, Content::Attachment(_)) {
        "a model's text is not text"
    } else if turn.original.as_ref().is_some_and(|original| !is_objects(&original.json)) {
        "a model's turn is not JSON"
    } else if !turn.calls.iter().all(|call| ids.insert(&call.id)) {
        "a call has no id of its own"
    } else if turn.calls.iter().any(is_broken) {
        "a tool's output is not JSON"
    } else {
        return None;
    })
}

fn file_damage(file: &File) -> Option<&'static str> {
    match &file.source {
        Source::Base64(data) if BASE64_STANDARD.decode(&**data).is_err() => {
            Some("an attachment is not base64")
        }
        _ => file.mistake(),
    }
}

/// Serde support for `Arc<str>`. Serde's own needs its feature `rc`, which would be turned on for
/// every crate in a user's build.
pub(super) mod shared {
    use super::{Arc, Deserialize, Deserializer, Serializer};

    pub(crate) fn serialize<S: Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(text)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Arc<str>, D::Error> {
        String::deserialize(from).map(Arc::from)
    }
}
