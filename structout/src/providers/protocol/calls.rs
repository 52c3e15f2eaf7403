//! Cleans up a turn's tool calls, so that each runs once and the next request is accepted.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::completion::Text;
use super::nesting::{is_object, opens_object};
use crate::request::conversation::History;

/// A call as a response has it.
pub(crate) struct RawCall<'a> {
    /// The call's index among those of the response, before repeats are dropped.
    pub(crate) place: usize,
    pub(crate) id: Cow<'a, str>,
    /// Whether the response gave it an id.
    pub(crate) has_own_id: bool,
    pub(crate) name: Cow<'a, str>,
    pub(crate) arguments: Cow<'a, str>,
}

/// The text of a string, or the JSON of any other value. Servers send arguments both ways, and
/// some send an id as a number.
pub(crate) fn unquoted(json: &RawValue) -> Cow<'_, str> {
    Text::deserialize(json).map_or(json.get().into(), |text| text.0)
}

/// What a call's arguments say, however they are spaced and ordered.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Arguments {
    Empty,
    Json(Value),
    Broken(String),
}

impl Arguments {
    pub(crate) fn of(text: &str) -> Self {
        if crate::read::says_nothing(text) {
            return Self::Empty;
        }
        serde_json::from_str(text).map_or_else(|_| Self::Broken(text.to_owned()), Self::Json)
    }
}

/// Mends doubled arguments, drops repeated calls, and gives each call an id that no other call
/// has.
pub(crate) fn settle(calls: &mut Vec<RawCall<'_>>, history: &History) {
    for call in calls.iter_mut() {
        if let Some(once) = said_once(&call.arguments) {
            call.arguments = once.to_owned().into();
        }
        // Some servers encode the object twice.
        if let Ok(inner) = serde_json::from_str::<String>(&call.arguments)
            && is_object(&inner)
        {
            call.arguments = inner.into();
        }
    }
    if calls.len() > 1 {
        drop_repeats(calls);
    }
    give_ids(calls, history);
}

/// Finds the real arguments in `{"a":1}{"a":1}` or `{}{"a":1}`, which some servers send.
fn said_once(arguments: &str) -> Option<&str> {
    let values = serde_json::Deserializer::from_str(arguments).into_iter::<&RawValue>();
    let values: Vec<_> = values.collect::<Result<_, _>>().ok()?;
    let [_, .., last] = values[..] else { return None };
    let meant = Arguments::of(last.get());
    let said = values.iter().map(|json| Arguments::of(json.get()));
    said.skip_while(|said| *said == Arguments::Empty).all(|said| said == meant).then(|| last.get())
}

/// Drops each call that has another's id and name, and either the same arguments or none.
fn drop_repeats(calls: &mut Vec<RawCall<'_>>) {
    let key = |call: &RawCall<'_>| (call.id.to_string(), call.name.to_string());
    let with_arguments: HashSet<_> = calls
        .iter()
        .filter(|call| Arguments::of(&call.arguments) != Arguments::Empty)
        .map(key)
        .collect();
    let mut seen = HashSet::new();
    calls.retain(|call| {
        let arguments = Arguments::of(&call.arguments);
        let is_head = arguments == Arguments::Empty && with_arguments.contains(&key(call));
        !call.has_own_id || (!is_head && seen.insert((key(call), arguments)))
    });
}

/// Gives a new id to each call that has none, or shares one with any call of the conversation. An
/// approval and an idempotency key rest on that.
fn give_ids(calls: &mut [RawCall<'_>], history: &History) {
    let mut taken: HashSet<_> = history.calls().map(|record| record.id().to_owned()).collect();
    let mut seen = taken.clone();
    taken.extend(calls.iter().map(|call| call.id.to_string()));
    let mut number = 0;
    for (place, call) in (history.calls().count()..).zip(calls) {
        if !call.has_own_id || !seen.insert(call.id.to_string()) {
            number = place.max(number);
            while !taken.insert(format!("call_{number}")) {
                number += 1;
            }
            call.id = format!("call_{number}").into();
        }
    }
}

/// The call that had the index `place` in the response, or `None` if it was dropped as a repeat.
pub(crate) fn at<'c, 'a>(calls: &'c [RawCall<'a>], place: usize) -> Option<&'c RawCall<'a>> {
    calls.binary_search_by_key(&place, |call| call.place).ok().map(|index| &calls[index])
}

/// The arguments to repeat in a request, or `{}` if servers would refuse them. They refuse anything
/// but an object, and half of a surrogate pair, which `is_object` lets pass.
pub(crate) fn echoed_arguments(arguments: &str) -> &str {
    if opens_object(arguments) && structout_core::json::parse(arguments).is_ok() {
        arguments
    } else {
        "{}"
    }
}

/// A called name with the characters that Anthropic and OpenAI refuse replaced by `_`. A model can
/// call a name that no tool could have.
pub(crate) fn echoed_name(name: &str) -> String {
    let is_refused = |c: char| !c.is_ascii_alphanumeric() && c != '-';
    if name.is_empty() { "_".to_owned() } else { name.replace(is_refused, "_") }
}

pub(crate) fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

/// Sets `members`, whose values are JSON, in `object`. If none of them changes, its bytes are kept.
pub(crate) fn with_members(object: &str, members: &[(&str, &str)]) -> Option<String> {
    let mut all: BTreeMap<String, &RawValue> = serde_json::from_str(object).ok()?;
    let mut has_changed = false;
    for &(key, json) in members {
        let old = all.insert(key.to_owned(), serde_json::from_str(json).ok()?);
        has_changed |= old.is_none_or(|old| old.get() != json);
    }
    if has_changed { serde_json::to_string(&all).ok() } else { Some(object.to_owned()) }
}
