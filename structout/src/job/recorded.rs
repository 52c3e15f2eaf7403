//! How a record holds an answer.

use serde_json::Value;

use super::record::Record;
use super::resume::Change;
use crate::api::Api;
use crate::mode::Mode;
use crate::stored::Reread;
use crate::tools::NoTools;
use crate::{Client, Error, ErrorKind, Request};

/// Serializes an answer's value. Only a job with a journal asks that of its type.
pub(super) type ToJson<T> = fn(&T) -> serde_json::Result<String>;

/// The answer to `request` that `record` holds, if the request takes it as it is. The outer error is
/// that of a check that could not be made.
pub(super) async fn answer<A: Api, T, M: Mode<T, A::Provider>>(
    record: &Record,
    client: &Client<A>,
    request: &Request<T, NoTools, M>,
    to_json: ToJson<T>,
    runs_checks: bool,
) -> Result<Result<Reread<T>, Change>, Error> {
    let text = record.raw_output.as_ref().or(record.value.as_ref()).expect("it has an answer");
    let old = record.is_sent_by_version_1().then(|| request.clone().sent_by_version_1());
    let request = old.as_ref().unwrap_or(request);
    let is_meant = |value: &T| to_json(value).ok() == record.value;
    let reread = || request.reread(client.api(), text, is_meant);
    let is_unchanged = |answer: &Reread<T>| {
        let has_same_words =
            || to_json(&answer.value).ok().is_none_or(|it| has_its_words(record, &it));
        record.output_hash.is_some() || has_same_words()
    };
    let Some(mut answer) = reread().ok().filter(is_unchanged) else {
        return Ok(Err(Change::Unreadable));
    };
    if runs_checks {
        let copy = || reread().ok().map(|answer| answer.value);
        answer.value = match client.check(request, answer.value, copy).await {
            Ok(value) => value,
            Err(error) if error.kind() == ErrorKind::Check => return Err(error),
            Err(_) => return Ok(Err(Change::Check)),
        };
    }
    Ok(Ok(answer))
}

/// Whether `json` has the keys and strings of the recorded value. Where a record has no hash of its
/// type, this is what shows a field that came or went, or a variant that did.
fn has_its_words(record: &Record, json: &str) -> bool {
    // A string that the model did not write may be a default that is new each time.
    let has_strings = record.raw_output.is_none();
    let words = |text: &str| {
        let mut words = Vec::new();
        add_words(serde_json::from_str(text).ok()?, has_strings, &mut words);
        // A set or a map can come in another order.
        words.sort_unstable();
        Some(words)
    };
    words(json) == record.value.as_deref().and_then(words)
}

fn add_words(value: Value, has_strings: bool, words: &mut Vec<String>) {
    match value {
        Value::String(text) if has_strings => words.push(text),
        Value::Array(items) => {
            for item in items {
                add_words(item, has_strings, words);
            }
        }
        Value::Object(members) => {
            for (key, member) in members {
                words.push(key);
                add_words(member, has_strings, words);
            }
        }
        _ => {}
    }
}

/// Whether `raw_output` is `json` but for white space outside its strings, so that a record need not
/// hold both.
pub(super) fn is_same_json(json: &str, raw_output: &str) -> bool {
    let is_json = serde_json::from_str::<serde::de::IgnoredAny>(raw_output).is_ok();
    is_json && significant_bytes(json).eq(significant_bytes(raw_output))
}

fn significant_bytes(json: &str) -> impl Iterator<Item = u8> {
    let mut is_in_string = false;
    let mut is_escaped = false;
    json.bytes().filter(move |byte| {
        is_in_string ^= *byte == b'"' && !is_escaped;
        is_escaped = *byte == b'\\' && !is_escaped;
        is_in_string || !byte.is_ascii_whitespace()
    })
}
