//! The schema as it was given, which has the last word on a value.

use std::panic::AssertUnwindSafe;
use std::sync::OnceLock;

use jsonschema::Validator;
use serde_json::Value;
use structout_core::validate::Rule;

use super::findings::{self, Finding};
use super::source::{DEEPEST_CYCLE, Engine, Source};
use super::stack::with_stack;
use crate::Error;

/// The bytes of stack that one level of subschemas can take, and how many such levels any thread
/// has room for.
const FRAME: usize = 16 << 10;
const FRAMES_TO_SPARE: usize = 64;

/// How often one match may backtrack at most. The limit is halved, up to `HALVINGS` times, until
/// all the strings of a value together are within the two totals below.
const BACKTRACK_LIMIT: usize = 1 << 20;
const HALVINGS: usize = 10;
const MOST_BACKTRACKS: usize = 1 << 23;
/// Each backtrack can scan its string again, so long strings get fewer.
const MOST_BYTES_SCANNED: usize = 1 << 30;

pub(super) struct Original {
    pub(super) text: Box<str>,
    /// These are unwind safe, as validating changes nothing that a later call could see.
    validators: AssertUnwindSafe<Validators>,
    /// For a recursive schema, the most subschemas that one level of a value can pass through.
    cycle: Option<usize>,
    is_repetitive: bool,
}

enum Validators {
    Linear(Validator),
    /// One for each limit on backtracking, which is built when a value first needs it.
    Backtracking(Box<[OnceLock<Validator>; HALVINGS + 1]>),
}

impl Original {
    pub(super) fn new(text: &str, source: &Source, schema: &Value) -> Result<Self, Error> {
        let validators = match source.validator(schema, Engine::Linear) {
            Ok(validator) => Validators::Linear(validator),
            Err(_) => {
                let first = source.validator(schema, Engine::Backtracking(BACKTRACK_LIMIT))?;
                let mut all: Box<[OnceLock<Validator>; HALVINGS + 1]> = Box::default();
                all[0] = first.into();
                Validators::Backtracking(all)
            }
        };
        Ok(Self {
            text: text.into(),
            validators: AssertUnwindSafe(validators),
            cycle: source.is_recursive.then_some(source.levels),
            is_repetitive: source.is_repetitive,
        })
    }

    /// The faults of `value`. There are none only if it is valid.
    pub(super) fn findings(&self, value: &Value) -> Vec<Finding> {
        let frames = self.cycle.map_or(0, |levels| levels * depth(value));
        if frames <= FRAMES_TO_SPARE {
            return self.search(value);
        }
        // The validator recurses for each level of the value, which could overflow this thread's
        // stack.
        with_stack(frames * FRAME, || self.search(value)).unwrap_or_else(|| {
            vec![Finding::on_the_whole(Rule::Nesting, "must not nest so deeply")]
        })
    }

    fn search(&self, value: &Value) -> Vec<Finding> {
        let (validator, engine) = self.validator(value);
        // If a match reaches its limit, jsonschema takes the value only if it would be valid
        // whichever way that match ended. So `not` and `oneOf` cannot turn the limit into a pass.
        if validator.is_valid(value) {
            return Vec::new();
        }
        let found = match self.is_repetitive {
            true => findings::in_parts(&self.read_again().0, engine, value),
            false => findings::of(validator, value),
        };
        // The verdict stands even if no single fault could be named.
        if found.is_empty() {
            vec![Finding::on_the_whole(Rule::Type, "must follow the schema")]
        } else {
            found
        }
    }

    fn validator(&self, value: &Value) -> (&Validator, Engine) {
        let all = match &*self.validators {
            Validators::Linear(validator) => return (validator, Engine::Linear),
            Validators::Backtracking(all) => all,
        };
        let mut strings = Strings::default();
        strings.add_all(value);
        let halvings = (0..HALVINGS).find(|halvings| strings.allow(BACKTRACK_LIMIT >> halvings));
        let halvings = halvings.unwrap_or(HALVINGS);
        let engine = Engine::Backtracking(BACKTRACK_LIMIT >> halvings);
        let build = || {
            let (source, schema) = self.read_again();
            source.validator(&schema, engine).expect("it has been built with another limit")
        };
        (all[halvings].get_or_init(build), engine)
    }

    fn read_again(&self) -> (Source, Value) {
        Source::read(&self.text, DEEPEST_CYCLE).expect("it has been read before")
    }
}

/// The strings and keys of a value, any of which a pattern may run on.
#[derive(Default)]
struct Strings {
    count: usize,
    bytes: usize,
}

impl Strings {
    fn add_all(&mut self, value: &Value) {
        match value {
            Value::String(text) => self.add(text),
            Value::Array(items) => {
                for item in items {
                    self.add_all(item);
                }
            }
            Value::Object(members) => {
                for (key, member) in members {
                    self.add(key);
                    self.add_all(member);
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, text: &str) {
        self.count += 1;
        self.bytes += text.len();
    }

    fn allow(&self, backtracks: usize) -> bool {
        self.count <= MOST_BACKTRACKS / backtracks && self.bytes <= MOST_BYTES_SCANNED / backtracks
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
