//! Finds out why a value is invalid.
//!
//! jsonschema decides validity in linear time. But it lists errors along every route to a value,
//! which under a recursive union is exponential in the value's depth. So a schema with many routes is
//! cut at each `$ref`, and each part is asked about each value once.

use std::borrow::Borrow;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{Draft, Keyword, ValidationError, Validator};
use serde::Deserialize;
use serde_json::{Map, Value};
use structout_core::json::{self, Json};
use structout_core::validate::{Rule, Violations};

use super::messages::in_words;
use super::source::{Engine, Source};

/// Stands for `$ref` in a part, with the index of its target.
const CUT: &str = "$structoutRef";

#[derive(Clone)]
pub(super) struct Finding {
    /// A JSON Pointer into the value that was validated.
    pub(super) pointer: String,
    pub(super) rule: Rule,
    pub(super) message: String,
    clue: Clue,
}

impl Finding {
    pub(super) fn on_the_whole(rule: Rule, message: &str) -> Self {
        Self { pointer: String::new(), rule, message: message.to_owned(), clue: Clue::None }
    }
}

/// What a finding says of whether its alternative of a union was the one meant.
#[derive(Clone, Copy, PartialEq)]
enum Clue {
    OtherType,
    OtherTag,
    /// The finding may be false, as cutting a `$ref` hides which keys its target has evaluated.
    Doubtful,
    None,
}

pub(super) fn of(validator: &Validator, value: &Value) -> Vec<Finding> {
    Search { value, parts: None, found: HashMap::new() }.all(validator.iter_errors(value), "")
}

pub(super) fn in_parts(source: &Source, engine: Engine, value: &Value) -> Vec<Finding> {
    let parts = Arc::new_cyclic(|parts| Parts::new(source, engine, parts));
    let mut all = Search { value, parts: Some(&parts), found: HashMap::new() }.in_part(0, "");
    if all.iter().any(|finding| finding.clue != Clue::Doubtful) {
        all.retain(|finding| finding.clue != Clue::Doubtful);
    }
    all
}

struct Search<'a> {
    value: &'a Value,
    parts: Option<&'a Parts>,
    found: HashMap<(usize, String), Vec<Finding>>,
}

impl Search<'_> {
    /// Turns `errors` into findings, without repeats. `base` is the pointer of the value that they
    /// are about.
    fn all<'e>(
        &mut self,
        errors: impl Iterator<Item = impl Borrow<ValidationError<'e>>>,
        base: &str,
    ) -> Vec<Finding> {
        let mut seen = HashSet::new();
        let is_new = |it: &Finding| seen.insert((it.pointer.clone(), it.message.clone()));
        let found = errors.flat_map(|error| self.one(error.borrow(), base));
        found.filter(is_new).take(Violations::MOST + 1).collect()
    }

    fn one(&mut self, error: &ValidationError<'_>, base: &str) -> Vec<Finding> {
        let mut pointer = format!("{base}{}", error.instance_path().as_str());
        let clue = match error.kind() {
            Kind::Custom { message, .. } => {
                return self.in_part(message.parse().unwrap_or(0), &pointer);
            }
            Kind::AnyOf { context } | Kind::OneOfNotValid { context } => {
                let alternatives = context.iter().map(|errors| self.all(errors.iter(), base));
                match nearest(alternatives, &pointer) {
                    Some(findings) => return findings,
                    None => Clue::OtherType,
                }
            }
            Kind::Required { property } => {
                json::push_step(
                    &mut pointer,
                    json::Step::Key(property.as_str().unwrap_or_default()),
                );
                Clue::None
            }
            Kind::Type { .. } | Kind::FalseSchema => Clue::OtherType,
            Kind::Constant { .. } | Kind::Enum { .. } => Clue::OtherTag,
            Kind::UnevaluatedProperties { .. } | Kind::UnevaluatedItems { .. } => Clue::Doubtful,
            _ => Clue::None,
        };
        let (rule, message) = in_words(error);
        vec![Finding { pointer, rule, message, clue }]
    }

    fn in_part(&mut self, part: usize, pointer: &str) -> Vec<Finding> {
        let key = (part, pointer.to_owned());
        if let Some(known) = self.found.get(&key) {
            return known.clone();
        }
        self.found.insert(key.clone(), Vec::new());
        let validator = self.parts.and_then(|parts| parts.validators.get(&part));
        let Some((validator, value)) = validator.zip(self.value.pointer(pointer)) else {
            return Vec::new();
        };
        let findings = self.all(validator.iter_errors(value), pointer);
        self.found.insert(key, findings.clone());
        findings
    }
}

/// The faults of the alternative that was most likely meant: one of the value's own type, whose
/// tags are right.
fn nearest(alternatives: impl Iterator<Item = Vec<Finding>>, union: &str) -> Option<Vec<Finding>> {
    let is_other_type = |it: &Finding| it.clue == Clue::OtherType && it.pointer == union;
    let is_other_tag = |it: &&Finding| {
        it.clue == Clue::OtherTag && it.pointer.rfind('/').is_none_or(|last| last <= union.len())
    };
    let candidates = alternatives.filter(|all| !all.is_empty() && !all.iter().any(is_other_type));
    candidates.min_by_key(|all| (all.iter().filter(is_other_tag).count(), all.len()))
}

/// A validator for the root and for each target of a `$ref`, by its index in the document.
struct Parts {
    validators: HashMap<usize, Validator>,
    /// Whether each part takes each value. A list or an object is keyed by its address, and a
    /// scalar by its text, as it can be a temporary.
    verdicts: Mutex<HashMap<(usize, String), bool>>,
}

impl Parts {
    fn new(source: &Source, engine: Engine, itself: &Weak<Self>) -> Self {
        let itself = itself.clone();
        let options = source.options(engine).with_keyword(CUT, move |_, target, _| {
            let target = usize::deserialize(target).unwrap_or(0);
            Ok(Box::new(Reference { parts: itself.clone(), target }))
        });
        let mut validators = HashMap::new();
        for index in source.all_targets().chain([0]) {
            if !validators.contains_key(&index) {
                let part = cut(source, source.document.at(index));
                validators.extend(options.build(&part).ok().map(|validator| (index, validator)));
            }
        }
        Self { validators, verdicts: Mutex::default() }
    }

    fn is_valid(&self, part: usize, value: &Value) -> bool {
        let is_scalar = !value.is_array() && !value.is_object();
        let key = (part, if is_scalar { value.to_string() } else { format!("{value:p}") });
        let verdicts = || self.verdicts.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = verdicts().get(&key) {
            return *known;
        }
        // A cycle that comes back to the same part and value finds this, and so ends without a
        // fault.
        verdicts().insert(key.clone(), true);
        let verdict = self.validators.get(&part).is_none_or(|validator| validator.is_valid(value));
        verdicts().insert(key, verdict);
        verdict
    }
}

struct Reference {
    parts: Weak<Parts>,
    target: usize,
}

impl<'i> Keyword<'i> for Reference {
    fn validate(&self, value: &'i Value) -> Result<(), ValidationError<'i>> {
        self.is_valid(value)
            .then_some(())
            .ok_or_else(|| ValidationError::custom(self.target.to_string()))
    }

    fn is_valid(&self, value: &'i Value) -> bool {
        self.parts.upgrade().is_none_or(|parts| parts.is_valid(self.target, value))
    }
}

/// A subschema with [`CUT`] in place of each reference.
fn cut(source: &Source, json: Json<'_>) -> Value {
    match json.value() {
        json::Value::List => json.children().map(|item| cut(source, item)).collect(),
        json::Value::Object => {
            let target = source.target(json);
            let is_kept = |key: &str| {
                let is_reference = matches!(key, "$ref" | "$dynamicRef" | "$recursiveRef");
                key != CUT && (target.is_none() || source.draft > Draft::Draft7 && !is_reference)
            };
            let kept = json.entries().filter(|(key, _)| is_kept(key));
            let mut members: Map<_, _> =
                kept.map(|(key, it)| (key.to_owned(), cut(source, it))).collect();
            source.repairs.apply(json, &mut members);
            members.extend(target.map(|target| (CUT.to_owned(), target.index().into())));
            members.into()
        }
        _ => Value::deserialize(json).unwrap_or_default(),
    }
}
