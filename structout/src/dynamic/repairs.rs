//! The changes that the validator needs to read a subschema as the library that wrote it does.

use std::collections::{BTreeSet, HashSet};

use serde_json::{Map, Value};
use structout_core::json::Json;

use super::contradictions;
use super::normalize::{needs_backtracking, normalize};

pub(super) struct Repairs {
    /// The indices of the subschemas that have a pattern.
    patterned: BTreeSet<usize>,
    /// The indices of the `format` keywords that are ignored.
    ignored: HashSet<usize>,
    /// One pattern that needs the backtracking engine puts all of them on it.
    is_backtracking: bool,
}

impl Repairs {
    pub(super) fn new<'a>(subschemas: impl Iterator<Item = Json<'a>>) -> Self {
        let has_pattern =
            |schema: &Json<'_>| schema.get("pattern").or(schema.get("patternProperties")).is_some();
        let patterned = Vec::from_iter(subschemas.filter(has_pattern));
        Self {
            patterned: patterned.iter().map(|schema| schema.index()).collect(),
            ignored: contradictions::find(&patterned),
            is_backtracking: patterned.iter().copied().flat_map(patterns).any(needs_backtracking),
        }
    }

    /// Whether `value` is that of a keyword which is treated as absent.
    pub(super) fn ignores(&self, value: Json<'_>) -> bool {
        self.ignored.contains(&value.index())
    }

    /// Repairs every subschema in `copy`, which holds the same as `root`.
    pub(super) fn apply_all(&self, root: Json<'_>, copy: &mut Value) {
        // The inner ones come first, as a repair can change a key on the way to them.
        let indices = Vec::from_iter(self.patterned.iter().copied());
        for (pointer, schema) in root.locate(&indices).into_iter().rev() {
            if let Some(Value::Object(keywords)) = copy.pointer_mut(&pointer) {
                self.apply(schema, keywords);
            }
        }
    }

    /// Repairs `keywords`, which are a copy of those in `schema`.
    pub(super) fn apply(&self, schema: Json<'_>, keywords: &mut Map<String, Value>) {
        if !self.patterned.contains(&schema.index()) {
            return;
        }
        if schema.get("format").is_some_and(|format| self.ignores(format)) {
            keywords.remove("format");
        }
        if let Some(Value::String(pattern)) = keywords.get_mut("pattern") {
            *pattern = normalize(pattern, self.is_backtracking);
        }
        if let Some(Value::Object(properties)) = keywords.get_mut("patternProperties") {
            for (pattern, _) in schema.get("patternProperties").into_iter().flat_map(Json::entries)
            {
                let normalized = normalize(pattern, self.is_backtracking);
                if !properties.contains_key(&normalized)
                    && let Some(subschema) = properties.remove(pattern)
                {
                    properties.insert(normalized, subschema);
                }
            }
        }
    }
}

fn patterns(schema: Json<'_>) -> impl Iterator<Item = &str> {
    let own = schema.get("pattern").and_then(|pattern| match pattern.value() {
        structout_core::json::Value::Text(text) => Some(text),
        _ => None,
    });
    let keys = schema.get("patternProperties").into_iter().flat_map(Json::entries);
    keys.map(|(pattern, _)| pattern).chain(own)
}
