//! OpenAI's rules, and what llama.cpp was seen to fail on.

use super::{Fault, Faults, Rule, Subschema, openai, subschemas};
use serde_json::Value;

const LARGEST: [(&str, f64); 6] = [
    ("minimum", 9_007_199_254_740_991.0),
    ("maximum", 9_007_199_254_740_991.0),
    ("minLength", 1000.0),
    ("maxLength", 1000.0),
    ("minItems", 1000.0),
    ("maxItems", 1000.0),
];

/// Why a compatible server would refuse `root`.
pub fn compatible(root: &Value) -> Vec<Fault> {
    let mut faults = Faults(openai(root));
    for Subschema { schema, pointer, .. } in subschemas(root) {
        faults.require(schema["$ref"] != "#", Rule::RefResolves, &pointer);
        if let Some(pattern) = schema["pattern"].as_str() {
            let is_anchored = pattern.starts_with('^') && pattern.ends_with('$');
            let has_shorthand = [r"\d", r"\w", r"\s"].iter().any(|class| pattern.contains(class));
            faults.require(is_anchored && !has_shorthand, Rule::Pattern, &pointer);
        }
        for (keyword, largest) in LARGEST {
            let fits = schema[keyword].as_f64().is_none_or(|bound| bound.abs() <= largest);
            faults.require(fits, Rule::Magnitude, &pointer);
        }
    }
    faults.0
}
