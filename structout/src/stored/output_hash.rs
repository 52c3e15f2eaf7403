//! A hash of what an output type asks for.
//!
//! Users store it, so what goes into it must not change. It
//! takes the user's own names, docs and rules, and none of the schema's wording, which a later
//! release may change.

use std::cell::RefCell;
use std::collections::HashMap;

use structout_core::rule::{Constraint, Constraints, Layers, Rules};
use structout_core::shape::{Field, Kind, Link, Tagging};
use structout_core::text::{mix, mix_text};

pub(super) fn of(output: Link) -> u64 {
    thread_local!(static KNOWN: RefCell<HashMap<u64, u64>> = RefCell::default());
    let hash = || {
        let mut hasher = Hasher::default();
        hasher.shape(output, false);
        hasher.hash
    };
    KNOWN.with_borrow_mut(|known| *known.entry(output.id).or_insert_with(hash))
}

#[derive(Default)]
struct Hasher {
    hash: u64,
    /// The derived types so far, by their ids, with the order in which they were met.
    seen: HashMap<u64, usize>,
}

impl Hasher {
    fn shape(&mut self, link: Link, is_variant: bool) {
        let shape = link.shape();
        if shape.family != 0 {
            if let Some(&place) = self.seen.get(&link.id) {
                self.texts(["again"]);
                return self.count(place);
            }
            self.seen.insert(link.id, self.seen.len());
            let description = shape.written_description.unwrap_or(shape.description);
            self.texts([shape.schema_name, description]);
        }
        let (kind, inner) = match shape.kind {
            Kind::Null | Kind::Unknown => ("null", None),
            Kind::Bool => ("boolean", None),
            Kind::Integer { .. } => ("integer", None),
            Kind::Float { .. } | Kind::Decimal => ("number", None),
            Kind::Text => ("string", None),
            Kind::Parsed => (shape.name, None),
            Kind::Any => ("any", None),
            Kind::Optional(inner) => ("optional", Some(inner)),
            Kind::List(item) | Kind::Set(item) => ("list", Some(item)),
            Kind::Map(entry) => ("map", Some(entry)),
            Kind::Wire(inner, _) => ("converted", Some(inner)),
            Kind::Newtype(_) => ("newtype", None),
            Kind::Tuple(_) => ("tuple", None),
            Kind::Struct(_) => ("object", None),
            Kind::Enum(..) => ("enum", None),
            Kind::Enclosing { .. } => ("itself", None),
        };
        self.texts([kind]);
        if let Some(inner) = inner {
            self.shape(inner, false);
        }
        match shape.kind {
            Kind::Enum(Tagging::Internal(tag), _) => self.texts([tag]),
            Kind::Enum(Tagging::Adjacent(tag, content), _) => self.texts([tag, content]),
            _ => {}
        }
        self.count(shape.fields().len() + shape.variants().len());
        for field in shape.fields() {
            self.field(field, shape.family != 0 || is_variant);
        }
        for variant in shape.variants() {
            let description = variant.written_description.unwrap_or(variant.description);
            self.texts([if variant.untagged { "" } else { variant.name }, description]);
            self.shape(variant.link(), true);
        }
    }

    fn field(&mut self, field: &Field, is_the_users: bool) {
        self.texts([if field.flatten { "" } else { field.name }]);
        if is_the_users {
            self.texts([field.written_description.unwrap_or(field.description)]);
            for rules in std::iter::successors(field.rules, |rules| rules.inner) {
                self.rules(rules);
            }
        }
        self.shape(field.link, false);
    }

    /// Hashes a field's rules too, since a 4 out of 5 is not the same answer as a 4 out of 10.
    fn rules(&mut self, rules: &'static Rules) {
        self.texts([rules.choice.unwrap_or_default()]);
        for demand in rules.demands {
            self.texts([demand.key(), demand.part().unwrap_or_default()]);
        }
        for constraint in Constraints::new(&Layers::NONE.and(Some(rules)), false).as_slice() {
            let operand = match constraint {
                Constraint::Limit(_, number) | Constraint::MultipleOf(number) => number.to_string(),
                Constraint::Pattern(pattern) => pattern.source.to_owned(),
                Constraint::Format(format) => format.name.to_owned(),
                Constraint::Unique => String::new(),
            };
            self.texts([constraint.keyword().name(), &operand]);
        }
    }

    fn texts<const N: usize>(&mut self, texts: [&str; N]) {
        self.hash = texts.into_iter().fold(self.hash, mix_text);
    }

    fn count(&mut self, count: usize) {
        self.hash = mix(self.hash, count as u64);
    }
}
