//! Anthropic's rules, which outputs and strict tools share.

use super::walk::{children, count_optional, entries, has_any, has_cycle, target};
use super::{Fault, Faults, Rule, Subschema, pattern, subschemas};
use serde_json::Value;

#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "$defs", "$ref", "$schema", "additionalProperties", "allOf", "anyOf", "const", "default",
    "definitions", "description", "enum", "format", "items", "minItems", "pattern", "properties",
    "required", "title", "type",
];
#[rustfmt::skip]
const FORMATS: &[&str] = &[
    "date", "date-time", "duration", "email", "hostname", "ipv4", "ipv6", "time", "uri", "uuid",
];

/// Why Anthropic would refuse `root`.
pub fn anthropic(root: &Value) -> Vec<Fault> {
    let mut faults = Faults::common(root);
    for Subschema { schema, pointer, .. } in subschemas(root) {
        let at = pointer.as_str();
        faults.require_keywords(schema, KEYWORDS, at);
        faults.require_format(schema, FORMATS, at);
        faults.require_closed(schema, at);
        faults.require(schema["minItems"].as_u64().unwrap_or(0) <= 1, Rule::MinItems, at);
        faults.require(count_unions(schema) < 16, Rule::UnionsInOneObject, at);
        faults.require(count_optional(schema) < 24, Rule::OptionalsInOneObject, at);
        if schema.get("enum").is_some() {
            faults.require(!schema["type"].is_array(), Rule::EnumHasOneType, at);
        }
        if schema.get("anyOf").is_some() {
            faults.require(
                !has_any(schema, &["type", "properties", "$defs"]),
                Rule::AnyOfStandsAlone,
                at,
            );
        }
        if let Some(text) = schema["pattern"].as_str() {
            let is_refused =
                pattern::has_lookaround(text) || pattern::has_backreference_or_word_boundary(text);
            faults.require(!is_refused, Rule::Pattern, at);
        }
    }

    let is_recursive =
        has_cycle(root, |schema| children(schema).into_iter().map(|(_, child)| child).collect());
    faults.require(!is_recursive, Rule::Recursion, "");
    if !is_recursive {
        faults.require(sum_per_use(root, root, count_unions) <= 16, Rule::Unions, "");
        faults.require(sum_per_use(root, root, count_optional) <= 24, Rule::Optionals, "");
    }
    faults.0
}

fn count_unions(object: &Value) -> usize {
    let is_union = |schema: &Value| schema.get("anyOf").is_some() || schema["type"].is_array();
    entries(object, "properties").filter(|(_, schema)| is_union(schema)).count()
}

/// It is not known whether a definition counts once, so it counts wherever it is used.
fn sum_per_use(root: &Value, schema: &Value, count: fn(&Value) -> usize) -> usize {
    let parts = children(schema).into_iter().map(|(_, child)| child).chain(target(root, schema));
    count(schema) + parts.map(|part| sum_per_use(root, part, count)).sum::<usize>()
}
