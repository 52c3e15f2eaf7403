//! What a schema says that no shape can: its descriptions, and keywords that go to the model as text.

use std::collections::{BTreeMap, HashSet};

use structout_core::json::{Json, Value};

use super::cases::{Case, Place, Sort};
use super::formats::hint;
use super::source::Source;

/// Whether a keyword can rule out a value of this sort. `type`, `enum`, `const` and the keywords
/// that combine schemas are not counted, as a case has worked them out.
pub(super) fn is_about(keyword: &str, sort: Sort) -> bool {
    match keyword {
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => {
            matches!(sort, Sort::Number | Sort::Integer)
        }
        "minLength" | "maxLength" | "pattern" | "format" | "contentEncoding"
        | "contentMediaType" => sort == Sort::Text,
        "items" | "prefixItems" | "additionalItems" | "unevaluatedItems" | "minItems"
        | "maxItems" | "uniqueItems" | "contains" | "minContains" | "maxContains" => {
            sort == Sort::List
        }
        "properties"
        | "required"
        | "additionalProperties"
        | "patternProperties"
        | "propertyNames"
        | "unevaluatedProperties"
        | "minProperties"
        | "maxProperties"
        | "dependencies"
        | "dependentRequired"
        | "dependentSchemas" => sort == Sort::Object,
        _ => matches!(keyword, "not" | "if" | "then" | "else" | "$dynamicRef" | "$recursiveRef"),
    }
}

/// The keywords of a case that its shape has yet to take care of.
pub(super) struct Keywords<'a>(Vec<(&'a str, Json<'a>)>);

impl<'a> Keywords<'a> {
    pub(super) fn of(source: &Source, case: &Case<'a>) -> Self {
        let mut all = Vec::new();
        for part in &case.parts {
            all.extend(part.entries().filter(|&(key, value)| {
                let is_idle = match (key, value.value()) {
                    (
                        "uniqueItems" | "exclusiveMinimum" | "exclusiveMaximum",
                        Value::Bool(false),
                    ) => true,
                    ("minLength" | "minItems" | "minProperties", Value::Number("0")) => true,
                    ("additionalProperties", Value::Bool(true)) => true,
                    (_, Value::Object | Value::List) => {
                        value.size() == 1 && key != "not" && key != "if"
                    }
                    _ => source.repairs.ignores(value),
                };
                let is_foreign = key == "$ref" && source.target(*part).is_none();
                is_foreign
                    || is_about(key, case.sort) && source.draft.is_known_keyword(key) && !is_idle
            }));
        }
        let name = |union: &Json<'a>| match union.key().value() {
            Value::Text(name) => Some((name, *union)),
            _ => None,
        };
        all.extend(case.unions.iter().filter_map(name));
        Self(all)
    }

    /// Offers each keyword to `take`, and keeps those that it leaves.
    pub(super) fn take(&mut self, mut take: impl FnMut(&'a str, Json<'a>) -> bool) {
        self.0.retain(|(key, value)| !take(key, *value));
    }

    /// What the model must know to write the formats among these keywords.
    pub(super) fn hints(&self) -> Vec<&'static str> {
        let own = |(key, value): &(&str, Json<'_>)| match (*key, value.value()) {
            ("format", Value::Text(name)) => hint(name),
            _ => None,
        };
        self.0.iter().filter_map(own).collect()
    }

    pub(super) fn discard(&mut self, names: &[&str]) {
        self.take(|key, _| names.contains(&key));
    }

    /// Puts `enum` and `const` back, for values that a shape cannot list.
    pub(super) fn restore_values(&mut self, case: &Case<'a>) {
        let entries = case.parts.iter().flat_map(|part| part.entries());
        self.0.extend(entries.filter(|(key, _)| matches!(*key, "enum" | "const")));
    }
}

/// Writes parts of a schema out for the model, and remembers which.
pub(super) struct Quotes<'a> {
    source: &'a Source,
    /// The index of each keyword or subschema that was quoted.
    pub(super) quoted: Vec<usize>,
}

impl<'a> Quotes<'a> {
    pub(super) fn new(source: &'a Source) -> Self {
        Self { source, quoted: Vec::new() }
    }

    pub(super) fn keywords(&mut self, Keywords(left): Keywords<'_>) -> String {
        self.quoted.extend(left.iter().map(|(_, value)| value.index()));
        let line = |(key, value)| format!("Must obey the JSON Schema keyword \"{key}\": {value}");
        Vec::from_iter(left.into_iter().map(line)).join("\n")
    }

    /// Quotes the whole schema of a value that is written as JSON text.
    pub(super) fn place(&mut self, place: &Place<'_>) -> String {
        self.quoted.extend(place.iter().flatten().map(|schema| schema.index()));
        let combined = |keyword, mut parts: Vec<String>| match parts.len() {
            0 => "{}".to_owned(),
            1 => parts.remove(0),
            _ => format!("{{\"{keyword}\":[{}]}}", parts.join(",")),
        };
        let all = |schemas: &Vec<Json<'_>>| {
            combined("allOf", schemas.iter().map(Json::to_string).collect())
        };
        format!(
            "Must follow this JSON Schema: {}",
            combined("anyOf", place.iter().map(all).collect())
        )
    }

    /// What each `$ref` in the quotes stands for, and each `$ref` in those, a line for each.
    pub(super) fn references(&self) -> impl Iterator<Item = String> {
        let mut left = Vec::from_iter(self.quoted.iter().map(|at| self.source.document.at(*at)));
        let mut seen = HashSet::new();
        let mut named = BTreeMap::new();
        while let Some(quote) = left.pop() {
            if !seen.insert(quote.index()) {
                continue;
            }
            for schema in quote.all() {
                if let (Some(target), Some(name)) = (self.source.target(schema), reference(schema))
                {
                    named.insert((target.index(), name.to_string()), target);
                    left.push(target);
                }
            }
        }
        named.into_iter().map(|((_, name), target)| format!("The $ref {name} stands for: {target}"))
    }
}

fn reference(schema: Json<'_>) -> Option<Json<'_>> {
    ["$ref", "$dynamicRef", "$recursiveRef"].into_iter().find_map(|keyword| schema.get(keyword))
}

/// The named object that a case consists of. Its description goes with its shape, so that it is
/// written once and not at each reference.
pub(super) fn definition<'a>(source: &Source, case: &Case<'a>) -> Option<Json<'a>> {
    match *case.parts {
        [only] if case.sort == Sort::Object && source.is_target(only) => Some(only),
        _ => None,
    }
}

/// A subschema's description, or else its title.
pub(super) fn about(schema: Json<'_>) -> Option<&str> {
    match schema.get("description").or(schema.get("title"))?.value() {
        Value::Text(text) => Some(text.trim()).filter(|text| !text.is_empty()),
        _ => None,
    }
}

/// The descriptions of `notes`, from the outside in, and the outermost default. It leaves out what
/// the shapes of `cases` say themselves.
pub(super) fn description(source: &Source, notes: &[Json<'_>], cases: &[Case<'_>]) -> String {
    let definitions = cases.iter().filter_map(|case| definition(source, case));
    let mut seen: HashSet<_> = definitions.filter_map(about).collect();
    let lines = notes.iter().filter_map(|note| about(*note)).filter(|text| seen.insert(*text));
    let default =
        notes.iter().find_map(|note| note.get("default")).filter(|it| it.value() != Value::Null);
    let default = default.map(|value| format!("Default: {value}."));
    Vec::from_iter(lines.chain(default.as_deref())).join("\n")
}
