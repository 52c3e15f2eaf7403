//! Finds out what a model can be told of a default that the user's code computes.

use super::context::Context;
use super::guide::{Guide, Pass, Place};
use super::table::{Guard, Table, is_json_text, null_is_free};
use crate::json::{self, Value};
use crate::rule::Choices;
use crate::schema::{Filling, Told};
use crate::shape::one_way::is_one_way;
use crate::shape::{Field, Kind, Link};
use crate::validate::Rule;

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

/// Whether a newtype, or one in a list or an option, has a `Serialize` that changes what it holds.
fn is_masked(link: Link) -> bool {
    let shape = link.shape();
    match shape.kind {
        Kind::Optional(inner) | Kind::List(inner) | Kind::Set(inner) => is_masked(inner),
        // Finding a mask runs the type's code on a made-up sample, so conversions are not tested.
        Kind::Newtype([only]) if !shape.is_conversion() && !only.link.shape().is_conversion() => {
            Guard::of(link).masks
        }
        _ => false,
    }
}

/// Works out a field's default as JSON. The model is told it only if writing that JSON would give
/// the same value.
fn try_default(field: &'static Field) -> Told {
    let Some(write) = field.default.and_then(|default| default.write) else { return Told::Unknown };
    let Some(text) = write(None).filter(|text| text.len() <= LONGEST) else { return Told::Unknown };
    let Ok(document) = json::parse(&text) else { return Told::Unknown };
    let json = document.root();
    // The default serializes as null, but the field does not take null as a value, as when its
    // `deserialize_with` reads only what is inside an `Option`. So there is nothing to tell.
    if json.value() == Value::Null && !Table::of(field.link).forms.takes_null {
        return Told::Unknown;
    }
    // A masked value such as `"***"` reads back and serializes as the same mask, so the round trip
    // below would not catch it.
    let is_disguised = || field.serialized.is_none() || is_one_way(field) || is_masked(field.link);
    if json.value() != Value::Null && is_disguised() {
        return Told::Unknown;
    }
    // Objects, reshaped values and JSON text have another form in the schema than serde gives them.
    let is_simple = json.all().all(|part| part.value() != Value::Object)
        && !field.reshape
        && !is_json_text(field.link, false);
    let is_steady =
        || [None, Some(json)].into_iter().all(|from| write(from).as_ref() == Some(&text));
    let needs_a_request = field.rules.is_some_and(|rules| rules.has_choice() || rules.has_quote());
    if !is_simple || needs_a_request || !is_steady() {
        return Told::Unknown;
    }
    let context = Context::strict(Choices::NONE);
    let mut guide = Guide::new(json, &context, Pass::Thorough);
    guide.field(json, field, &Place::PLAIN);
    match guide.validator.finish() {
        // serde reads this default but the schema lacks it, as with a hidden variant. It is not
        // invalid.
        Err(faults) if faults.iter().all(|it| it.rule() == Rule::Type) => Told::Unknown,
        Err(_) => Told::Invalid,
        Ok(()) if guide.out.root().to_string() == text => Told::Json(text),
        Ok(()) => Told::Unknown,
    }
}
