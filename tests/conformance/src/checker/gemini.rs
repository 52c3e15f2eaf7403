//! What Gemini documents for `responseJsonSchema`.
//!
//! Gemini ignores many other keywords. That is a fault too: the rule would be lost in silence.

use super::walk::{children, has_cycle, is_required};
use super::{Fault, Faults, Rule, Subschema, subschemas};
use serde_json::Value;

#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "$anchor", "$defs", "$id", "$ref", "additionalProperties", "anyOf", "description", "enum",
    "format", "items", "maxItems", "maximum", "minItems", "minimum", "oneOf", "prefixItems",
    "properties", "propertyOrdering", "required", "title", "type",
];
const FORMATS: &[&str] = &["date", "date-time", "time"];

/// Why Gemini would refuse `root`, or ignore a part of it.
pub fn gemini(root: &Value) -> Vec<Fault> {
    let mut faults = Faults::common(root);
    for Subschema { schema, pointer, .. } in subschemas(root) {
        faults.require_keywords(schema, KEYWORDS, &pointer);
        faults.require_format(schema, FORMATS, &pointer);
        faults.require_lone_ref(schema, &pointer);
    }
    faults.require(!has_cycle(root, unavoidable_children), Rule::Recursion, "");
    faults.0
}

/// A cycle may end at a property that is not required, or at a list that can be empty.
fn unavoidable_children(schema: &Value) -> Vec<&Value> {
    let is_unavoidable = |path: &str| match path.strip_prefix("properties/") {
        Some(name) => is_required(schema, name),
        None => path != "items" || schema["minItems"].as_u64().unwrap_or(0) > 0,
    };
    children(schema)
        .into_iter()
        .filter(|(path, _)| is_unavoidable(path))
        .map(|(_, child)| child)
        .collect()
}
