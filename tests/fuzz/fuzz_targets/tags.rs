//! The first byte picks an output, the second a place to cut, and the rest is the text.
//! A value that it gives is written again as tidy tags, and read back whole and cut off.

#![no_main]

use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use structout::{StructuredOutput, tags};
use structout_fuzz::outputs::{Flat, Loose, Plain, Tables, Tagged, Tree, Untagged};

/// serde does not write maps and tuples as the tags have them, and empty tags are ambiguous in
/// an untagged enum, so some outputs are not written again.
const CHECKS: [fn(&str, u8); 8] = [
    round_trip::<Plain>,
    read::<Tagged>,
    read::<Loose>,
    round_trip::<Flat>,
    read::<Tables>,
    round_trip::<Tree>,
    round_trip::<Vec<String>>,
    read::<Untagged>,
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [output, cut, text @ ..] = input else { return };
    CHECKS[usize::from(*output) % CHECKS.len()](&String::from_utf8_lossy(text), *cut);
});

fn read<T: StructuredOutput + DeserializeOwned>(text: &str, _: u8) {
    if let Err(error) = tags::parse::<T>(text) {
        assert!(error.violations().is_some_and(|found| found.iter().count() > 0), "{error}");
    }
}

fn round_trip<T>(text: &str, cut: u8)
where
    T: StructuredOutput + DeserializeOwned + Serialize + PartialEq + Debug,
{
    let Ok(value) = tags::parse::<T>(text) else { return };
    // In a list, so that one tag is around it all, and every strict prefix ends inside a tag.
    let values = vec![value];
    let tidy = element("result", &serde_json::to_value(&values).unwrap());
    // CRLF is read as LF, and the list adds a level to the deepest that can be read.
    if tidy.contains('\r') || tidy.matches("<item>").count() > 30 {
        return;
    }
    assert_eq!(tags::parse::<Vec<T>>(&tidy).expect(&tidy), values, "{tidy}");
    let prefix = &tidy[..tidy.floor_char_boundary(tidy.len() * usize::from(cut) / 256)];
    let read = tags::parse::<Vec<T>>(prefix);
    assert!(read.is_err(), "{prefix} is cut off, but gave {read:?}");
}

fn element(name: &str, value: &Value) -> String {
    let content = match value {
        Value::Null => String::new(),
        Value::Bool(_) | Value::Number(_) => value.to_string(),
        Value::String(text) => format!("<![CDATA[{}]]>", text.replace("]]>", "]]]]><![CDATA[>")),
        Value::Array(items) => items.iter().map(|item| element("item", item)).collect(),
        Value::Object(fields) => fields.iter().map(|(key, value)| element(key, value)).collect(),
    };
    format!("<{name}>{content}</{name}>")
}
