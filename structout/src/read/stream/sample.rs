//! Makes up a document that serde can read as a shape, to see what a type's own code does with it.

use std::ptr;

use crate::json;
use crate::read::table::{Group, Holds, Part, Table};
use crate::shape::{Field, Kind, Link, Probe, Shape};

const TEXT: &str = r#""a sample of 0123456789 that is too long to be left as it is""#;

/// The strings to try, in turn, as a sample of a type that parses its text.
const PARSED: &str = "97 a@example.com https://example.com/a 2025-03-14T09:30:00Z 2025-03-14 \
    09:30:00.5 2025-03-14T09:30:00 2025-03-14T09:30:00+00:00[UTC] PT1H 192.0.2.1 ::1 192.0.2.1:80 \
    01234567-89ab-4def-8123-456789abcdef";

/// Below this depth a list is empty and an `Option` is null.
const DEEPEST_FILLED: usize = 4;
/// This bounds the search through types that hold each other.
const MOST_VALUES: usize = 10_000;

#[derive(Default)]
pub(super) struct Sampler {
    outer: Vec<*const Shape>,
    values: usize,
}

impl Sampler {
    pub(super) fn value(&mut self, link: Link) -> Option<String> {
        let shape = link.shape();
        self.values += 1;
        if self.values > MOST_VALUES || self.outer.contains(&ptr::from_ref(shape)) {
            return None;
        }
        self.outer.push(shape);
        let sample = self.of_kind(link);
        self.outer.pop();
        accepted(sample?, shape.probe)
    }

    fn of_kind(&mut self, link: Link) -> Option<String> {
        let (shape, is_filled) = (link.shape(), self.outer.len() < DEEPEST_FILLED);
        let length = shape.rules.and_then(|rules| rules.min_length?.exact.whole());
        Some(match shape.kind {
            Kind::Null | Kind::Unknown => "null".into(),
            Kind::Bool => "true".into(),
            Kind::Integer { .. } | Kind::Float { .. } => "97".into(),
            Kind::Any if shape.is_any_object() => "{}".into(),
            Kind::Text if length == Some(1) => r#""a""#.into(),
            Kind::Text | Kind::Parsed | Kind::Decimal | Kind::Any => TEXT.into(),
            Kind::Map(_) => "{}".into(),
            Kind::Optional(inner) => {
                is_filled.then(|| self.value(inner)).flatten().unwrap_or("null".into())
            }
            Kind::List(item) | Kind::Set(item) => {
                let count = length.map_or(usize::from(is_filled), |length| length as usize);
                let items = (0..count).map_while(|_| self.value(item));
                format!("[{}]", Vec::from_iter(items).join(","))
            }
            Kind::Tuple(fields) => {
                let items: Option<Vec<_>> = fields.iter().map(|field| self.field(field)).collect();
                format!("[{}]", items?.join(","))
            }
            Kind::Newtype([field]) => self.field(field)?,
            Kind::Wire(inner, _) => self.value(inner)?,
            Kind::Enclosing { link, .. } => self.value(link())?,
            Kind::Struct(_) => format!("{{{}}}", self.members(&Table::of(link).group)?.join(",")),
            Kind::Enum(_, variants) => {
                (0..variants.len()).find_map(|index| self.variant(&Table::of(link).group, index))?
            }
        })
    }

    fn field(&mut self, field: &Field) -> Option<String> {
        accepted(self.value(field.link)?, field.probe)
    }

    pub(super) fn variant(&mut self, group: &Group, index: usize) -> Option<String> {
        match (group.variant(index), &group.variants[index]) {
            (variant, own) if variant.untagged => self.value(own.link),
            (variant, own) if own.is_label => serde_json::to_string(variant.name).ok(),
            _ => Some(format!("{{{}}}", self.members_of_variant(group, index)?.join(","))),
        }
    }

    fn members_of_variant(&mut self, group: &Group, index: usize) -> Option<Vec<String>> {
        let (variant, mut members) = (group.variant(index), self.members(&group.variants[index])?);
        if let Some(tag) = group.key().filter(|_| !variant.untagged) {
            members.insert(0, member(tag.name, &serde_json::to_string(variant.name).ok()?));
        }
        Some(members)
    }

    fn members(&mut self, group: &Group) -> Option<Vec<String>> {
        if !group.variants.is_empty() {
            return (0..group.variants.len())
                .find_map(|index| self.members_of_variant(group, index));
        }
        let mut members = Vec::new();
        for part in &group.parts {
            match part {
                Part::Merged(.., inner) => members.extend(self.members(inner)?),
                Part::Key(key) => members.push(member(
                    key.name,
                    &match key.holds {
                        Holds::Field(_, field) => self.field(field)?,
                        Holds::Tag | Holds::Content(_) => self.value(key.link)?,
                    },
                )),
            }
        }
        Some(members)
    }
}

fn member(key: &str, json: &str) -> String {
    format!("{}:{json}", serde_json::Value::from(key))
}

/// Returns `sample` if the type's probe reads it, or else the first of `PARSED` that it reads.
fn accepted(sample: String, probe: Option<Probe>) -> Option<String> {
    let Some(probe) = probe else { return Some(sample) };
    let others = PARSED.split_whitespace().map(|text| format!("\"{text}\""));
    let is_taken = |text: &String| json::parse(text).is_ok_and(|it| probe(it.root()).is_ok());
    [sample].into_iter().chain(others).find(is_taken)
}
