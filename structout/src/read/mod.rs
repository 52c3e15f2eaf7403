//! Turns a model's JSON into a validated value.
//!
//! Most documents take the fast path, which is serde alone. The guided path follows the type's
//! shape to rewrite a document into what serde reads, and finds each fault with its exact place.
//! It is taken when the fast path fails, and from the start for a type that serde could misread.

mod enums;
mod fast;
mod guide;
pub(crate) mod json;
mod members;
mod scalars;

use serde::de::DeserializeOwned;

use self::guide::{Guide, Pass};
use self::json::Json;
use crate::StructuredOutput;
use crate::rule::Rules;
use crate::schema::{WRAPPER, is_wrapped};
use crate::shape::graph::{Goal, reaches};
use crate::validate::{Rule, Step, Validator, Violations};

pub(crate) fn read<T: StructuredOutput + DeserializeOwned>(text: &str) -> Result<T, Violations> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let wrapped = const { is_wrapped(T::SHAPE) };
    if const { !reaches(T::SHAPE, Goal::NeedsGuide) } {
        let value = if const { is_wrapped(T::SHAPE) } {
            fast::read_wrapped(text)
        } else {
            fast::read(text)
        };
        if let Some(value) = value {
            return validated(value, wrapped);
        }
    }
    let document = Json::parse(text)?;
    let (json, wrapped) = if wrapped { unwrap(&document)? } else { (&document, false) };
    guided(json, wrapped)
}

/// The JSON Pointer at which a cut-off document ends.
pub(crate) fn open_pointer(text: &str) -> String {
    Json::parse(text).err().map(|fault| fault.pointer).unwrap_or_default()
}

/// The output inside its wrapper, and whether there was one. What is not an object needs none.
fn unwrap<'a>(document: &'a Json<'a>) -> Result<(&'a Json<'a>, bool), Violations> {
    match document {
        Json::Object(entries) => match entries.as_slice() {
            [(key, output)] if key.eq_ignore_ascii_case(WRAPPER) => Ok((output, true)),
            _ => Err(Violations::one(
                String::new(),
                Rule::Required,
                format!("must be an object with the one key \"{WRAPPER}\""),
            )),
        },
        bare => Ok((bare, false)),
    }
}

fn guided<T: StructuredOutput + DeserializeOwned>(
    json: &Json<'_>,
    wrapped: bool,
) -> Result<T, Violations> {
    let refusal = match Guide::rewrite(json, T::SHAPE, Pass::Quick) {
        Ok(plain) => match serde_json::from_str(&plain) {
            Ok(value) => return validated(value, wrapped),
            Err(error) => Some((plain, error)),
        },
        Err(_) => None,
    };
    let mut validator =
        Guide::rewrite(json, T::SHAPE, Pass::Thorough).err().unwrap_or_else(Validator::new);
    if let (0, Some((plain, error))) = (validator.mark(), refusal) {
        // No single part is at fault, so all there is to go by is where serde stopped.
        let stop = plain.get(..error.column().saturating_sub(1)).unwrap_or("");
        validator.report_at(
            open_pointer(stop),
            Rule::Type,
            format_args!("is not valid: {}", guide::reason(&error, json)),
        );
    }
    Err(finish(validator, wrapped).expect_err("the thorough pass finds what the quick one does"))
}

#[inline]
fn validated<T: StructuredOutput>(value: T, wrapped: bool) -> Result<T, Violations> {
    let mut validator = Validator::new();
    value.inspect(&Rules::NONE, &mut validator);
    finish(validator, wrapped).map(|()| value)
}

#[inline]
fn finish(mut validator: Validator, wrapped: bool) -> Result<(), Violations> {
    if wrapped {
        validator.nest(0, Step::Key(WRAPPER));
    }
    validator.finish()
}
