//! The schema as it was given, which has the last word on a value.

use std::panic::{AssertUnwindSafe, resume_unwind};
use std::thread;

use serde_json::Value;

use super::findings::{self, Finding};
use super::source::Source;
use crate::Error;
use crate::validate::Rule;

/// The bytes of stack that one level of subschemas can take, and how many such levels any thread
/// has room for.
const FRAME: usize = 16 << 10;
const FRAMES_TO_SPARE: usize = 64;

pub(super) struct Original {
    pub(super) text: Box<str>,
    /// This is unwind safe, as validating changes nothing that a later call could see.
    validator: AssertUnwindSafe<jsonschema::Validator>,
    /// For a recursive schema, the most subschemas that one level of a value can pass through.
    cycle: Option<usize>,
    is_repetitive: bool,
}

impl Original {
    pub(super) fn new(text: &str, source: &Source, schema: &Value) -> Result<Self, Error> {
        let validator = AssertUnwindSafe(source.validator(schema)?);
        Ok(Self {
            text: text.into(),
            validator,
            cycle: source.is_recursive.then_some(source.levels),
            is_repetitive: source.is_repetitive,
        })
    }

    /// The faults of `value`. There are none exactly when it is valid.
    pub(super) fn findings(&self, value: &Value) -> Vec<Finding> {
        let frames = self.cycle.map_or(0, |levels| levels * depth(value));
        if frames <= FRAMES_TO_SPARE {
            return self.search(value);
        }
        // The validator recurses for each level of the value, which could overflow this thread's
        // stack.
        thread::scope(|scope| {
            let roomy = thread::Builder::new().stack_size(frames * FRAME);
            match roomy.spawn_scoped(scope, || self.search(value)) {
                Ok(search) => search.join().unwrap_or_else(|panic| resume_unwind(panic)),
                Err(_) => vec![Finding::on_the_whole(Rule::Nesting, "must not nest so deeply")],
            }
        })
    }

    fn search(&self, value: &Value) -> Vec<Finding> {
        if self.validator.is_valid(value) {
            return Vec::new();
        }
        let found = match self.is_repetitive.then(|| Source::read(&self.text)) {
            Some(Ok((source, _))) => findings::in_parts(&source, value),
            _ => findings::of(&self.validator, value),
        };
        // The verdict stands even if no single fault could be named.
        if found.is_empty() {
            vec![Finding::on_the_whole(Rule::Type, "must follow the schema")]
        } else {
            found
        }
    }
}

fn depth(value: &Value) -> usize {
    let deepest = match value {
        Value::Array(items) => items.iter().map(depth).max(),
        Value::Object(members) => members.values().map(depth).max(),
        _ => None,
    };
    1 + deepest.unwrap_or(0)
}
