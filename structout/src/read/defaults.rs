//! Finds out what a model can be told of a default that the user's code computes.

use structout_core::json::{self, Json, Value};
use structout_core::shape::{Field, Kind, Link};
use structout_core::validate::Rule;

use super::context::Context;
use super::guide::{Guide, Pass, Place};
use super::table::null_is_free;
use crate::read::choices::Choices;
use crate::read::filling::{Filling, Told};

/// The longest default that is shown, in bytes. A longer one would crowd out the description.
const LONGEST: usize = 500;

impl<'a> Filling<'a> {
    pub(crate) fn new(choices: Option<&'a Choices>, spare_unions: u64) -> Self {
        Self { choices, tell, spare_unions, describes_list_bounds: false }
    }
}

fn tell(field: &'static Field) -> Told {
    match try_default(field) {
        Told::Unknown if !null_is_free(field, false) => Told::Invalid,
        told => told,
    }
}

/// Whether reading and writing the shape runs none of the user's code, except on a label that the
/// schema has.
fn is_plain(link: Link) -> bool {
    let shape = link.shape();
    match shape.kind {
        Kind::Optional(inner) | Kind::List(inner) | Kind::Set(inner) => is_plain(inner),
        Kind::Enum(tagging, variants) => variants.iter().all(|variant| variant.is_label(tagging)),
        Kind::Bool | Kind::Integer { .. } | Kind::Float { .. } | Kind::Text => true,
        _ => false,
    }
}

/// Works out a field's default as JSON. The model is told it only if writing that JSON would give
/// the same value, and if it holds no text, which may be a secret.
fn try_default(field: &'static Field) -> Told {
    if !is_plain(field.link) || field.converted || field.guarded {
        return Told::Unknown;
    }
    let Some(write) = field.default.and_then(|default| default.write) else { return Told::Unknown };
    let Some(text) = write(None).filter(|text| text.len() <= LONGEST) else { return Told::Unknown };
    let Ok(document) = json::parse(&text) else { return Told::Unknown };
    let json = document.root();
    if json.value() != Value::Null && field.serialized.is_none() {
        return Told::Unknown;
    }
    let is_steady =
        || [None, Some(json)].into_iter().all(|from| write(from).as_ref() == Some(&text));
    let needs_a_request = field.rules.is_some_and(|rules| rules.has_choice() || rules.has_quote());
    if needs_a_request || !is_steady() {
        return Told::Unknown;
    }
    let is_of_labels = field.link.reachable().any(|shape| matches!(shape.kind, Kind::Enum(..)));
    let is_number = |part: Json<'_>| matches!(part.value(), Value::Number(_));
    // A list of numbers may be the bytes of a key.
    let has_text = (!is_of_labels && json.all_strings().any(|text| !text.is_empty()))
        || json.all().skip(1).any(is_number);
    let context = Context::strict(Choices::NONE);
    let mut guide = Guide::new(json, &context, Pass::Thorough);
    guide.field(json, field, &Place::PLAIN);
    match guide.validator.finish() {
        // serde reads this default but the schema lacks it, as with a hidden variant. It is not
        // invalid.
        Err(faults) if faults.iter().all(|it| it.rule() == Rule::Type) => Told::Unknown,
        Err(_) => Told::Invalid,
        Ok(()) if has_text => Told::Unknown,
        Ok(()) if guide.out.root().to_string() == text => Told::Json(text),
        Ok(()) => Told::Unknown,
    }
}
