//! Reads the rules in descriptions, as a model has to.
//!
//! Documents are generated from the result and then validated, so a rule that is in neither a
//! keyword nor a sentence fails its case.

use crate::checker::subschemas;
use serde_json::{Value, json};

const FORMATS: [(&str, &str); 10] = [
    ("an RFC 3339 date-time", "date-time"),
    ("a date as", "date"),
    ("an RFC 3339 time", "time"),
    ("an ISO 8601 duration", "duration"),
    ("an email address", "email"),
    ("a hostname", "hostname"),
    ("an absolute URI", "uri"),
    ("an IPv4 address", "ipv4"),
    ("an IPv6 address", "ipv6"),
    ("a UUID", "uuid"),
];

/// `schema` with a keyword for each rule that it states in words.
pub fn restore_keywords(schema: &Value) -> Value {
    let mut restored = schema.clone();
    for found in subschemas(schema) {
        let description = found.schema["description"].as_str().unwrap_or_default();
        let sentences = description.lines().flat_map(|line| line.split("Must ").skip(1));
        for (keyword, value) in sentences.flat_map(one_for_each_bound).map(|it| keyword(&it)) {
            let mut target =
                restored.pointer_mut(&found.pointer).expect("the copy has the same places");
            // A nullable value is described on its union.
            if target.get("anyOf").is_some() {
                target = &mut target["anyOf"][0];
            }
            if target.get(keyword).is_some_and(|first| *first != value) {
                target["allOf"] = json!([{ keyword: value }]);
            } else {
                target[keyword] = value;
            }
        }
    }
    restored
}

fn one_for_each_bound(sentence: &str) -> Vec<String> {
    match sentence.trim_end().split(' ').collect::<Vec<_>>()[..] {
        ["have", least, "to", most, unit] | ["have", "exactly", least @ most, unit] => {
            vec![format!("have at least {least} {unit}"), format!("have at most {most} {unit}")]
        }
        _ => vec![sentence.to_owned()],
    }
}

fn keyword(sentence: &str) -> (&'static str, Value) {
    if let Some(pattern) = sentence.strip_prefix("match the regular expression ") {
        return ("pattern", pattern.into());
    }
    let sentence = sentence.trim_end().trim_end_matches('.');
    let words: Vec<_> = sentence.split(' ').collect();
    let (keyword, number) = match words[..] {
        ["have", "unique", "items"] => return ("uniqueItems", true.into()),
        ["not", "be", "0"] => return ("not", json!({ "const": 0 })),
        ["be", "at", "least", number] => ("minimum", number),
        ["be", "at", "most", number] => ("maximum", number),
        ["be", "greater", "than", number] => ("exclusiveMinimum", number),
        ["be", "less", "than", number] => ("exclusiveMaximum", number),
        ["be", "a", "multiple", "of", number] => ("multipleOf", number),
        ["have", "at", "least", number, "character" | "characters"] => ("minLength", number),
        ["have", "at", "most", number, "character" | "characters"] => ("maxLength", number),
        ["have", "at", "least", number, "item" | "items"] => ("minItems", number),
        ["have", "at", "most", number, "item" | "items"] => ("maxItems", number),
        _ => {
            let format =
                FORMATS.iter().find(|(words, _)| sentence.starts_with(&format!("be {words}")));
            return (
                "format",
                format.unwrap_or_else(|| panic!("no keyword for: Must {sentence}")).1.into(),
            );
        }
    };
    (keyword, serde_json::from_str(number).expect("a JSON number"))
}
