use std::fmt;

use crate::validate::{Step, push_step};

/// Something in a model's text that was not the JSON asked for, and was read through.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repair {
    pub(crate) kind: RepairKind,
    pub(crate) pointer: String,
}

/// What a [`Repair`] read through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RepairKind {
    /// A Markdown code fence around the JSON.
    CodeFence,
    /// Other text before or after the JSON.
    Prose,
    /// A `<think>` or `<thinking>` block.
    ThinkBlock,
    /// A comma before a closing bracket.
    TrailingComma,
    /// A list, an object, a number, a boolean or null inside a string, where the type takes no string.
    Stringified,
    /// An object without the `{"result": …}` that the schema puts around it.
    MissingWrapper,
}

impl Repair {
    pub(crate) fn new(kind: RepairKind) -> Self {
        Self { kind, pointer: String::new() }
    }

    /// What was read through.
    pub fn kind(&self) -> RepairKind {
        self.kind
    }

    /// The JSON Pointer of the value. It is empty for the whole document.
    pub fn pointer(&self) -> &str {
        &self.pointer
    }
}

impl fmt::Display for Repair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.kind {
            RepairKind::CodeFence => "skipped a code fence",
            RepairKind::Prose => "skipped prose",
            RepairKind::ThinkBlock => "skipped a think block",
            RepairKind::TrailingComma => "skipped a trailing comma",
            RepairKind::Stringified => "read JSON from a string",
            RepairKind::MissingWrapper => "took an object without its wrapper",
        })?;
        if self.pointer.is_empty() { Ok(()) } else { write!(f, " at {}", self.pointer) }
    }
}

/// Moves repairs under one step of a pointer.
pub(crate) fn nest(repairs: &mut [Repair], step: Step<'_>) {
    if !repairs.is_empty() {
        let mut prefix = String::new();
        push_step(&mut prefix, step);
        repairs.iter_mut().for_each(|repair| repair.pointer.insert_str(0, &prefix));
    }
}
