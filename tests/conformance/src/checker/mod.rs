//! Says whether a provider would refuse a schema.
//!
//! It works on JSON alone and shares nothing with the schema writer, so that one mistake cannot
//! hide in both.

mod anthropic;
mod compatible;
mod gemini;
mod openai;
mod pattern;
mod walk;

pub use anthropic::anthropic;
pub use compatible::compatible;
pub use gemini::gemini;
pub use openai::openai;
pub use walk::{Subschema, subschemas};

use serde_json::Value;

/// Plain JSON Schema, which only a model reads.
pub fn standard(root: &Value) -> Vec<Fault> {
    Faults::common(root).0
}

/// A rule that a schema can break.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    RootIsObject,
    Typed,
    RefResolves,
    RefStandsAlone,
    Keyword,
    Closed,
    AllRequired,
    Format,
    Pattern,
    Recursion,
    AnyOfStandsAlone,
    EnumHasOneType,
    MinItems,
    Magnitude,
    Unions,
    UnionsInOneObject,
    Optionals,
    OptionalsInOneObject,
    Depth,
    Properties,
    EnumValues,
    EnumLiteral,
    Characters,
    LargeEnumCharacters,
}

/// A broken rule, and where.
#[derive(Debug)]
pub struct Fault {
    pub rule: Rule,
    pub pointer: String,
}

#[derive(Default)]
struct Faults(Vec<Fault>);

impl Faults {
    fn require(&mut self, holds: bool, rule: Rule, pointer: &str) {
        if !holds {
            self.0.push(Fault { rule, pointer: pointer.to_owned() });
        }
    }

    /// The faults that no provider forgives.
    fn common(root: &Value) -> Self {
        const SAYS_WHAT_IT_IS: [&str; 7] =
            ["type", "$ref", "anyOf", "oneOf", "allOf", "enum", "const"];
        let mut faults = Self::default();
        faults.require(root["type"] == "object", Rule::RootIsObject, "");
        for Subschema { schema, pointer, .. } in subschemas(root) {
            faults.require(walk::has_any(schema, &SAYS_WHAT_IT_IS), Rule::Typed, &pointer);
            if schema.get("$ref").is_some() {
                faults.require(walk::target(root, schema).is_some(), Rule::RefResolves, &pointer);
            }
        }
        faults
    }

    fn require_closed(&mut self, schema: &Value, pointer: &str) {
        let is_closed = schema["additionalProperties"] == false;
        self.require(is_closed || !walk::has_type(schema, "object"), Rule::Closed, pointer);
    }

    fn require_keywords(&mut self, schema: &Value, allowed: &[&str], pointer: &str) {
        for keyword in walk::keywords(schema) {
            self.require(
                allowed.contains(&keyword),
                Rule::Keyword,
                &format!("{pointer}/{keyword}"),
            );
        }
    }

    fn require_format(&mut self, schema: &Value, allowed: &[&str], pointer: &str) {
        if let Some(format) = schema["format"].as_str().filter(|_| walk::has_type(schema, "string"))
        {
            self.require(allowed.contains(&format), Rule::Format, pointer);
        }
    }

    fn require_lone_ref(&mut self, schema: &Value, pointer: &str) {
        let has_siblings = schema.get("$ref").is_some() && walk::keywords(schema).count() > 1;
        self.require(!has_siblings, Rule::RefStandsAlone, pointer);
    }
}
