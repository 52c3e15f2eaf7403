//! Ways through a schema.

use serde_json::Value;

/// A schema within a schema.
pub struct Subschema<'a> {
    pub schema: &'a Value,
    pub pointer: String,
    /// How many objects hold it, itself included. A definition starts again from 0.
    pub objects: usize,
}

/// Everything that is written in `root`, itself included. References are not followed.
pub fn subschemas(root: &Value) -> Vec<Subschema<'_>> {
    let own = |schema: &Value| usize::from(schema.get("properties").is_some());
    let mut found = vec![Subschema { schema: root, pointer: String::new(), objects: own(root) }];
    let mut next = 0;
    while let Some(parent) = found.get(next) {
        let (schema, pointer, around) = (parent.schema, parent.pointer.clone(), parent.objects);
        let inside = children(schema).into_iter().map(|child| (child, around));
        for ((path, schema), around) in inside.chain(definitions(schema).map(|child| (child, 0))) {
            let pointer = format!("{pointer}/{path}");
            found.push(Subschema { schema, pointer, objects: around + own(schema) });
        }
        next += 1;
    }
    found
}

/// The schemas that apply to a value or its parts, with their paths.
pub fn children(schema: &Value) -> Vec<(String, &Value)> {
    let mut found: Vec<_> = named(schema, "properties").collect();
    for keyword in ["anyOf", "oneOf", "allOf", "prefixItems"] {
        let members = schema[keyword].as_array().into_iter().flatten();
        found.extend(
            members.enumerate().map(|(index, child)| (format!("{keyword}/{index}"), child)),
        );
    }
    for keyword in ["items", "additionalProperties"] {
        found.extend(
            schema
                .get(keyword)
                .filter(|child| **child != false)
                .map(|child| (keyword.into(), child)),
        );
    }
    found
}

fn definitions(schema: &Value) -> impl Iterator<Item = (String, &Value)> {
    named(schema, "$defs").chain(named(schema, "definitions"))
}

fn named<'a>(schema: &'a Value, keyword: &'a str) -> impl Iterator<Item = (String, &'a Value)> {
    entries(schema, keyword).map(move |(name, child)| (format!("{keyword}/{name}"), child))
}

pub fn entries<'a>(
    schema: &'a Value,
    keyword: &str,
) -> impl Iterator<Item = (&'a String, &'a Value)> + use<'a> {
    schema[keyword].as_object().into_iter().flatten()
}

/// What the schema's `$ref` points at.
pub fn target<'a>(root: &'a Value, schema: &Value) -> Option<&'a Value> {
    root.pointer(schema["$ref"].as_str()?.strip_prefix('#')?)
}

/// Whether a value of `schema` can lead back to a schema that it is inside, by the steps in `next`.
pub fn has_cycle<'a>(root: &'a Value, next: impl Fn(&'a Value) -> Vec<&'a Value>) -> bool {
    subschemas(root).iter().filter_map(|sub| target(root, sub.schema)).any(|start| {
        let (mut seen, mut pending) = (Vec::<&Value>::new(), vec![start]);
        while let Some(schema) = pending.pop() {
            for child in next(schema).into_iter().chain(target(root, schema)) {
                if std::ptr::eq(child, start) {
                    return true;
                }
                if !seen.iter().any(|other| std::ptr::eq(*other, child)) {
                    seen.push(child);
                    pending.push(child);
                }
            }
        }
        false
    })
}

pub fn keywords(schema: &Value) -> impl Iterator<Item = &str> {
    schema.as_object().into_iter().flatten().map(|(keyword, _)| keyword.as_str())
}

pub fn has_any(schema: &Value, keywords: &[&str]) -> bool {
    keywords.iter().any(|keyword| schema.get(keyword).is_some())
}

pub fn has_type(schema: &Value, name: &str) -> bool {
    schema["type"] == name
        || schema["type"].as_array().is_some_and(|types| types.contains(&name.into()))
}

pub fn is_required(object: &Value, name: &str) -> bool {
    object["required"].as_array().is_some_and(|names| names.contains(&name.into()))
}

pub fn count_optional(object: &Value) -> usize {
    entries(object, "properties").filter(|(name, _)| !is_required(object, name)).count()
}
