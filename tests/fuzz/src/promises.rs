//! What the parser promises for any bytes, split anywhere.

use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use structout::stream::{Change, ChangeKind, Parser};
use structout::{Error, Streamable};

use super::outputs::{Flat, Loose, Plain, Step, Tables, Tagged, Tree, Untagged};

/// Streams bytes in chunks of the given sizes, and says whether they were a good answer.
pub type Check = fn(&[u8], &[usize]) -> bool;

/// One check for each output. A seed starts with its index here, as a digit.
pub const CHECKS: [Check; 9] = [
    check::<Plain>,
    check::<Tagged>,
    check::<Loose>,
    check::<Flat>,
    check::<Tables>,
    check::<Tree>,
    check::<Vec<String>>,
    check::<Untagged>,
    check::<Vec<Step>>,
];

/// Panics if the parser breaks a promise. `sizes` repeats until the bytes are used up.
pub fn check<T>(bytes: &[u8], sizes: &[usize]) -> bool
where
    T: Streamable<Root: Serialize + Debug> + DeserializeOwned + Serialize + PartialEq + Debug,
{
    let parsed = str::from_utf8(bytes).ok().map(structout::parse::<T>);
    let value = parsed.as_ref().and_then(|parsed| parsed.as_ref().ok()).map(json);

    let (mut parser, mut rest, mut pushed) = (Parser::<T>::new(), bytes, Ok(()));
    let mut appended = None;
    let mut patched = Value::Null;
    for size in sizes.iter().cycle() {
        let Some(chunk) = rest.split_off(..rest.len().min(*size)) else { break };
        pushed = parser.push(chunk);
        parser.changes().for_each(|change| follow(change, &mut appended));
        let patch = if size % 3 == 0 { parser.standard_patch() } else { parser.patch() };
        if let Some(value) = &value {
            let partial = json(parser.partial());
            apply(&json(&patch), &mut patched);
            assert_eq!(patched, partial, "the patches lead elsewhere");
            assert!(extends(value, &partial), "{partial} does not lead to {value}");
        }
        if rest.is_empty() {
            break;
        }
    }

    let mut unsplit = Parser::<T>::new();
    assert_eq!(faults(&pushed), faults(&unsplit.push(bytes)), "the split matters");
    assert_eq!(format!("{:?}", parser.partial()), format!("{:?}", unsplit.partial()));
    // Spaces end a number, a character or an escape that is still open.
    agrees_with_serde_json(bytes, pushed.is_err(), unsplit.push(&[b' '; 12]).is_err());
    if let Some(value) = &value {
        let partial = json(unsplit.partial());
        assert!(extends(&partial, value), "{partial} lacks some of {value}");
    }

    match (parser.finish(), parsed) {
        (Ok(finished), Some(Ok(parsed))) => assert_eq!(finished, parsed),
        (finished, Some(parsed)) => assert_eq!(faults(&finished), faults(&parsed)),
        (finished, None) => assert!(finished.is_err(), "it is not UTF-8"),
    }
    value.is_some()
}

/// Applies a JSON Patch strictly, as a browser would.
pub fn apply(patch: &Value, document: &mut Value) {
    for operation in patch.as_array().unwrap() {
        let path = operation["path"].as_str().unwrap();
        let value = operation["value"].clone();
        let (parent, step) = path.rsplit_once('/').unwrap_or_default();
        let key = step.replace("~1", "/").replace("~0", "~");
        match operation["op"].as_str().unwrap() {
            "replace" => *document.pointer_mut(path).unwrap() = value,
            "append" => match document.pointer_mut(path).unwrap() {
                Value::String(text) => text.push_str(value.as_str().unwrap()),
                other => panic!("{other} is no string"),
            },
            op => match (op, document.pointer_mut(parent).unwrap()) {
                ("add", Value::Array(items)) => items.insert(key.parse().unwrap(), value),
                ("add", Value::Object(members)) => drop(members.insert(key, value)),
                ("remove", Value::Object(members)) => drop(members.remove(&key).unwrap()),
                (_, other) => panic!("{operation} does not fit {other}"),
            },
        }
    }
}

/// What is appended between a string's beginning and its end is that string.
fn follow(change: Change<'_>, open: &mut Option<(String, String)>) {
    match (change.kind(), &mut *open) {
        (ChangeKind::Began, _) => *open = Some((change.pointer(), String::new())),
        (ChangeKind::Appended(more), Some((pointer, text))) => {
            assert_eq!(*pointer, change.pointer());
            text.push_str(more);
        }
        (ChangeKind::Completed(json), _) => {
            if let Some((pointer, text)) = open.take()
                && pointer == change.pointer()
                && json.starts_with('"')
            {
                assert_eq!(serde_json::from_str::<String>(json).unwrap(), text);
            }
        }
        _ => panic!("{change:?} has no beginning"),
    }
}

fn agrees_with_serde_json(bytes: &[u8], has_failed: bool, fails_after_spaces: bool) {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    match serde_json::from_slice::<Value>(bytes) {
        Ok(_) => assert!(!has_failed && !fails_after_spaces, "serde_json reads it"),
        // Whether a number is too large depends on its type, so that is left to `finish`.
        Err(error) if error.is_eof() || error.to_string().starts_with("number out of range") => {}
        Err(error) => assert!(fails_after_spaces, "serde_json says: {error}"),
    }
}

fn json(value: &impl Serialize) -> Value {
    serde_json::to_value(value).unwrap()
}

fn faults<T>(outcome: &Result<T, Error>) -> Option<String> {
    let error = outcome.as_ref().err()?;
    Some(format!("{:?}: {:?}", error.kind(), error.violations()))
}

/// Whether `later` keeps all of `earlier`, in which null is a value that has not arrived.
pub fn extends(later: &Value, earlier: &Value) -> bool {
    match (later, earlier) {
        (_, Value::Null) => true,
        (Value::String(later), Value::String(earlier)) => later.starts_with(earlier),
        (Value::Array(later), Value::Array(earlier)) => {
            later.len() >= earlier.len() && later.iter().zip(earlier).all(|(a, b)| extends(a, b))
        }
        (Value::Object(later), Value::Object(earlier)) => earlier
            .iter()
            .all(|(key, value)| extends(later.get(key).unwrap_or(&Value::Null), value)),
        _ => later == earlier,
    }
}
