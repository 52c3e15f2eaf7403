//! The schema of a patch: an object with a property for each place, copied from the answer's schema.

use std::collections::HashMap;

use structout_core::json::{Json, Value};
use structout_core::rule::Keyword;
use structout_core::schema::dialect::Dialect;
use structout_core::schema::totals::{Measure, Totals};

use super::places::{Opened, definition, follow};

/// Returns `None` if `root`, the answer's schema, has no way to one of the places.
pub(super) fn of_patch(places: &[Opened<'_>], answer: Json<'_>, root: Json<'_>) -> Option<String> {
    let mut keys = Vec::new();
    let mut properties = Vec::new();
    let mut definitions = Vec::new();
    for place in places {
        let level = follow(&place.pointer, answer, root).pop();
        let schema = level.filter(|level| level.pointer == place.pointer)?.schema;
        add_definitions(schema, root, &mut definitions);
        let key = quoted(&place.pointer);
        let own = if place.may_be_withdrawn { or_null(schema) } else { schema.to_string() };
        properties.push(format!("{key}:{own}"));
        keys.push(key);
    }
    let mut schema = format!(
        r#"{{"type":"object","properties":{{{}}},"required":[{}],"additionalProperties":false"#,
        properties.join(","),
        keys.join(","),
    );
    if !definitions.is_empty() {
        let members = definitions.iter().map(|(name, own)| format!("{}:{own}", quoted(name)));
        schema += &format!(r#","$defs":{{{}}}"#, Vec::from_iter(members).join(","));
    }
    Some(schema + "}")
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn or_null(schema: Json<'_>) -> String {
    const NULL: &str = r#"{"type":"null"}"#;
    let branches = schema.get("anyOf").map_or(vec![schema], |all| all.children().collect());
    let branches = String::from_iter(branches.iter().map(|branch| format!("{branch},")));
    let description = schema.get("anyOf").and(schema.get("description"));
    let description = description.map(|text| format!(r#""description":{text},"#));
    format!(r#"{{{}"anyOf":[{branches}{NULL}]}}"#, description.unwrap_or_default())
}

fn add_definitions<'s>(schema: Json<'s>, root: Json<'s>, all: &mut Vec<(&'s str, Json<'s>)>) {
    for (name, own) in schema.all().filter_map(|part| definition(part, root)) {
        if all.iter().all(|(known, _)| *known != name) {
            all.push((name, own));
            add_definitions(own, root, all);
        }
    }
}

/// Whether a patch's schema is within the provider's limits. Each of its parts is, but one part of the
/// answer's schema can be there for many items.
pub(super) fn fits(schema: Json<'_>, dialect: &Dialect, most_unions: u64) -> bool {
    let totals = Counter { root: schema, known: HashMap::new() }.totals(schema);
    let is_within = |measure: &Measure| totals.get(*measure) <= dialect.limits.get(*measure);
    totals.get(Measure::Unions) <= most_unions
        && [Measure::Properties, Measure::EnumValues, Measure::Characters, Measure::MaxItems]
            .iter()
            .all(is_within)
}

/// Counts a definition at each use, as the survey of a type does.
struct Counter<'s> {
    root: Json<'s>,
    known: HashMap<&'s str, Totals>,
}

impl<'s> Counter<'s> {
    fn totals(&mut self, schema: Json<'s>) -> Totals {
        if let Some((name, own)) = definition(schema, self.root) {
            if !self.known.contains_key(name) {
                // A type that holds itself counts once.
                self.known.insert(name, Totals::ZERO);
                let totals = self.totals(own);
                self.known.insert(name, totals);
            }
            return self.known[name];
        }
        let mut totals = Totals::ZERO;
        let mut parts = Vec::new();
        for (keyword, operand) in schema.entries() {
            match (keyword, operand.value()) {
                ("properties", _) => {
                    for (key, property) in operand.entries() {
                        totals.count(Measure::Properties, 1);
                        totals.count(Measure::Characters, key.len() as u64);
                        parts.push(property);
                    }
                }
                ("enum", _) => {
                    totals.count(Measure::EnumValues, operand.children().count() as u64);
                    totals.count(
                        Measure::Characters,
                        operand.all_strings().map(str::len).sum::<usize>() as u64,
                    );
                }
                ("anyOf" | "prefixItems", _) => {
                    totals.count(Measure::Unions, u64::from(keyword == "anyOf"));
                    parts.extend(operand.children());
                }
                ("items" | "additionalProperties", Value::Object) => parts.push(operand),
                (_, Value::Number(most)) if keyword == Keyword::MaxItems.name() => {
                    totals.count(Measure::MaxItems, most.parse::<u32>().unwrap_or(u32::MAX).into());
                }
                _ => {}
            }
        }
        for part in parts {
            totals.include(&self.totals(part), 0);
        }
        totals
    }
}
