//! Seeded documents that fit a schema.

mod number;
mod text;

use fastrand::Rng;
use serde_json::{Map, Value};

/// Past this depth a document takes the shortest way out, so that recursion ends.
const DEEP: usize = 7;

pub struct Generator<'a> {
    root: &'a Value,
    rng: Rng,
    depth: usize,
    /// How far an integer goes on a side with no bound.
    unbounded: i128,
}

impl<'a> Generator<'a> {
    pub fn new(root: &'a Value, seed: u64) -> Self {
        Self { root, rng: Rng::with_seed(seed), depth: 0, unbounded: number::WIDE }
    }

    /// Keeps an integer with no bound to what any type can hold.
    pub fn narrow(self) -> Self {
        Self { unbounded: i8::MAX.into(), ..self }
    }

    pub fn value(&mut self, schema: &Value) -> Value {
        self.described_value(schema, "")
    }

    /// `outer` is the description of the union that `schema` is a branch of.
    fn described_value(&mut self, schema: &Value, outer: &str) -> Value {
        let description = schema["description"].as_str().unwrap_or(outer);
        if let Some(reference) = schema["$ref"].as_str() {
            return self.value(self.root.pointer(&reference[1..]).expect("the reference resolves"));
        }
        if let Some(branches) = schema["anyOf"].as_array() {
            let shortest =
                branches.iter().min_by_key(|branch| branch.to_string().matches("$ref").count());
            let branch = if self.depth > DEEP { shortest } else { self.rng.choice(branches) };
            return self.described_value(branch.expect("a union has a branch"), description);
        }
        if let Some(values) = schema["enum"].as_array() {
            return self.rng.choice(values).expect("an enum has a value").clone();
        }
        self.depth += 1;
        let kind = match &schema["type"] {
            Value::Array(kinds) => self.rng.choice(kinds).expect("there is a type"),
            kind => kind,
        };
        let value = match kind.as_str() {
            Some("null") => Value::Null,
            Some("boolean") => self.rng.bool().into(),
            Some("integer") => number::integer(schema, self.unbounded, &mut self.rng),
            Some("number") => number::float(schema, &mut self.rng),
            Some("string") => text::string(schema, description, &mut self.rng).into(),
            Some("array") => self.array(schema),
            Some("object") => self.object(schema),
            _ => panic!("no type in {schema}"),
        };
        self.depth -= 1;
        value
    }

    fn length(&mut self, schema: &Value, [min, max]: [&str; 2]) -> usize {
        let min = schema[min].as_u64().unwrap_or(0);
        let most = if self.depth > DEEP { min } else { min + 3 };
        self.rng.u64(min..=schema[max].as_u64().unwrap_or(most).min(most)) as usize
    }

    fn array(&mut self, schema: &Value) -> Value {
        if let Some(parts) = schema["prefixItems"].as_array() {
            return parts.iter().map(|part| self.value(part)).collect();
        }
        let Some(item_schema) = schema.get("items") else { return Value::Array(Vec::new()) };
        let has_unique_keys = item_schema["description"] == "No two entries may have the same key.";
        let length = self.length(schema, ["minItems", "maxItems"]);
        let mut items: Vec<Value> = Vec::new();
        for _ in 0..length * 20 {
            let item = self.value(item_schema);
            let is_repeat = (schema["uniqueItems"] == true && items.contains(&item))
                || (has_unique_keys && items.iter().any(|other| other["key"] == item["key"]));
            items.extend((!is_repeat).then_some(item));
            if items.len() == length {
                break;
            }
        }
        items.into()
    }

    fn object(&mut self, schema: &Value) -> Value {
        let mut object = Map::new();
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            let is_required = schema["required"]
                .as_array()
                .is_some_and(|names| names.contains(&name.as_str().into()));
            if is_required || (self.depth <= DEEP && self.rng.bool()) {
                object.insert(name.clone(), self.value(property));
            }
        }
        if schema["additionalProperties"].is_object() {
            // On a map, the sentences about items count its entries.
            for index in 0..self.length(schema, ["minItems", "maxItems"]) {
                object.insert(format!("key {index}"), self.value(&schema["additionalProperties"]));
            }
        }
        object.into()
    }
}
