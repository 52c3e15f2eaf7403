//! The rules of OpenAI's strict mode.

use super::walk::{count_optional, entries};
use super::{Fault, Faults, Rule, Subschema, pattern, subschemas};
use serde_json::Value;

#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "$defs", "$ref", "$schema", "additionalProperties", "anyOf", "const", "default", "description",
    "enum", "exclusiveMaximum", "exclusiveMinimum", "format", "items", "maxItems", "maxLength",
    "maximum", "minItems", "minLength", "minimum", "multipleOf", "pattern", "prefixItems",
    "properties", "required", "title", "type",
];
const FORMATS: &[&str] =
    &["date", "date-time", "duration", "email", "hostname", "ipv4", "ipv6", "time", "uuid"];

/// Why OpenAI would refuse `root`.
pub fn openai(root: &Value) -> Vec<Fault> {
    let mut faults = Faults::common(root);
    faults.require(root.get("anyOf").is_none(), Rule::RootIsObject, "");
    let (mut properties, mut enum_values, mut characters) = (0, 0, 0);
    for Subschema { schema, pointer, objects } in subschemas(root) {
        let at = pointer.as_str();
        faults.require_keywords(schema, KEYWORDS, at);
        faults.require_format(schema, FORMATS, at);
        faults.require_closed(schema, at);
        faults.require_lone_ref(schema, at);
        faults.require(count_optional(schema) == 0, Rule::AllRequired, at);
        faults.require(objects <= 10 || schema.get("properties").is_none(), Rule::Depth, at);
        faults.require(
            !schema["pattern"].as_str().is_some_and(pattern::has_lookaround),
            Rule::Pattern,
            at,
        );

        let values = schema["enum"].as_array().map_or(&[][..], Vec::as_slice);
        let literals = || values.iter().chain(schema.get("const")).filter_map(Value::as_str);
        let literal_characters = count_characters(literals());
        faults.require(literals().all(|text| !text.contains(['"', '\n'])), Rule::EnumLiteral, at);
        faults.require(
            values.len() <= 250 || literal_characters <= 15_000,
            Rule::LargeEnumCharacters,
            at,
        );

        let names = entries(schema, "properties").chain(entries(schema, "$defs"));
        characters += literal_characters + count_characters(names.map(|(name, _)| name.as_str()));
        properties += entries(schema, "properties").count();
        enum_values += values.len();
    }
    faults.require(properties <= 5_000, Rule::Properties, "");
    faults.require(enum_values <= 1_000, Rule::EnumValues, "");
    faults.require(characters <= 120_000, Rule::Characters, "");
    faults.0
}

fn count_characters<'a>(texts: impl Iterator<Item = &'a str>) -> usize {
    texts.map(|text| text.chars().count()).sum()
}
