//! Turns a model's JSON into a validated value.
//!
//! Most documents take the fast path, which is serde alone. The guided path follows the type's
//! shape to rewrite a document into what serde reads, and finds each fault with its exact place.
//! It is taken when the fast path fails, and from the start for a type that serde could misread.

mod context;
mod enums;
mod fast;
mod guide;
pub(crate) mod json;
pub(crate) mod layout;
pub(crate) mod lenient;
mod members;
pub(crate) mod parse;
mod scalars;
pub(crate) mod stream;
pub mod tags;

use serde::de::DeserializeOwned;

pub use self::context::Context;
pub(crate) use self::enums::{named, named_or_other, variant_of};
use self::guide::{Guide, Pass};
use self::json::Json;
use crate::StructuredOutput;
use crate::schema::{WRAPPER, is_wrapped};
use crate::shape::graph::{Goal, reaches};
use crate::shape::rule::{Layers, Rules};
use crate::shape::{Kind, Link};
use crate::validate::{Rule, Step, Validator, Violations};

/// The most that is taken of one response, unless the user says otherwise.
pub(crate) const DEFAULT_MAX_BYTES: usize = 64 << 20;

pub(crate) fn read<T: StructuredOutput + DeserializeOwned>(
    text: &str,
    context: &Context<'_>,
) -> Result<T, Violations> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    if let Some(outcome) = read_fast(text) {
        return outcome;
    }
    let document = Json::parse(text)?;
    let (json, wrapped) =
        if const { is_wrapped(T::SHAPE) } { unwrap(&document)? } else { (&document, false) };
    read_guided(json, wrapped, context)
}

/// `None` where the guided path must decide.
#[inline]
fn read_fast<T: StructuredOutput + DeserializeOwned>(text: &str) -> Option<Result<T, Violations>> {
    if const { reaches(T::SHAPE, Goal::NeedsGuide) } {
        return None;
    }
    let value: T =
        if const { is_wrapped(T::SHAPE) } { fast::read_wrapped(text) } else { fast::read(text) }?;
    let mut validator = Validator::new();
    value.inspect(&Rules::NONE, &mut validator);
    Some(finish(validator, const { is_wrapped(T::SHAPE) }).map(|()| value))
}

/// `wrapped` says that `json` was taken out of its wrapper, which pointers then start with.
pub(crate) fn read_guided<T: StructuredOutput + DeserializeOwned>(
    json: &Json<'_>,
    wrapped: bool,
    context: &Context<'_>,
) -> Result<T, Violations> {
    let mark = context.repairs_so_far();
    let value = guided(json, &Subject::whole(T::SHAPE), context, |plain| plain, T::inspect);
    if wrapped {
        context.nest_repairs(mark, Step::Key(WRAPPER));
    }
    value.map_err(|validator| refusal(validator, wrapped))
}

/// Takes the fast path for a type with tags too, given that the text is known to use none of
/// serde's liberties. `None` leaves it to [`read`].
pub(crate) fn regular<T: StructuredOutput + DeserializeOwned>(text: &str) -> Option<T> {
    if const { reaches(T::SHAPE, Goal::AlwaysNeedsGuide) || !reaches(T::SHAPE, Goal::NeedsGuide) } {
        return None;
    }
    let value: T =
        if const { is_wrapped(T::SHAPE) } { fast::read_wrapped(text) } else { fast::read(text) }?;
    value.validate().is_ok().then_some(value)
}

/// Reads a tool's arguments as the variant at `index` of the enum `tools`.
pub(crate) fn arguments<K: DeserializeOwned>(
    text: &str,
    tools: Link,
    index: usize,
    context: &Context<'_>,
    inspect: Inspect<K>,
) -> Result<K, Violations> {
    let Kind::Enum(tagging, variants) = tools.shape().kind else {
        unreachable!("tools are an enum")
    };
    let variant = &variants[index];
    // A call with no arguments can come with no text.
    let json = Json::parse(if text.trim().is_empty() { "{}" } else { text })?;
    guided(
        &json,
        &Subject::whole(variant.parameters()),
        context,
        |plain| enums::tag(tagging, variant, &plain),
        inspect,
    )
    .map_err(|validator| refusal(validator, false))
}

/// Reads the value at `pointer` in a larger document, with the rules that reach it there.
pub(crate) fn part<T: StructuredOutput + DeserializeOwned>(
    text: &str,
    rules: Layers,
    pointer: &str,
    context: &Context<'_>,
) -> Result<T, Violations> {
    guided(
        &Json::parse(text)?,
        &Subject { link: T::SHAPE, rules },
        context,
        |plain| plain,
        T::inspect,
    )
    .map_err(|validator| refusal(validator, false).under(pointer))
}

/// What is read: a shape, and any rules from outside it.
struct Subject {
    link: Link,
    rules: Layers,
}

impl Subject {
    fn whole(link: Link) -> Self {
        Self { link, rules: Layers::NONE }
    }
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

type Inspect<T> = fn(&T, &Rules, &mut Validator);

/// `surround` makes the whole of what serde reads from the rewritten `json`.
fn guided<T: DeserializeOwned>(
    json: &Json<'_>,
    subject: &Subject,
    context: &Context<'_>,
    surround: impl FnOnce(String) -> String,
    inspect: Inspect<T>,
) -> Result<T, Validator> {
    let Ok(plain) = Guide::rewrite(json, subject, context, Pass::Quick).map(surround) else {
        return Err(diagnose(json, subject, context));
    };
    match serde_json::from_str(&plain) {
        Ok(value) => {
            let mut validator = Validator::new();
            subject
                .rules
                .iter()
                .chain(subject.rules.is_empty().then_some(&Rules::NONE))
                .for_each(|rules| inspect(&value, rules, &mut validator));
            if validator.mark() == 0 { Ok(value) } else { Err(validator) }
        }
        Err(error) => {
            let mut validator = diagnose(json, subject, context);
            if validator.mark() == 0 {
                // No single part is at fault, so all there is to go by is where serde stopped.
                let stop = plain.get(..error.column().saturating_sub(1)).unwrap_or("");
                validator.report_at(
                    open_pointer(stop),
                    Rule::Type,
                    format_args!("is not valid: {}", guide::reason(&error, json)),
                );
            }
            Err(validator)
        }
    }
}

fn diagnose(json: &Json<'_>, subject: &Subject, context: &Context<'_>) -> Validator {
    Guide::rewrite(json, subject, context, Pass::Thorough).err().unwrap_or_else(Validator::new)
}

fn refusal(validator: Validator, wrapped: bool) -> Violations {
    finish(validator, wrapped).expect_err("the thorough pass finds what the quick one does")
}

#[inline]
fn finish(mut validator: Validator, wrapped: bool) -> Result<(), Violations> {
    if wrapped {
        validator.nest(0, Step::Key(WRAPPER));
    }
    validator.finish()
}
