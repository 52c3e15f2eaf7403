use std::fmt;

use super::pointer::{LONG_POINTER, Step, pointer_of};

/// Past this many, only a repair of a new kind is listed.
const MOST_LISTED: usize = 100;

/// Something in a model's text that was not the JSON asked for, and was read through.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repair {
    kind: RepairKind,
    pointer: String,
}

/// What a [`Repair`] read through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RepairKind {
    /// A Markdown code fence around the JSON.
    CodeFence,
    /// Other text before or after the JSON.
    Prose,
    /// A block of thinking, such as `<think>…</think>`.
    ThinkBlock,
    /// A comma before a closing bracket.
    TrailingComma,
    /// A list, an object, a number, a boolean or null inside a string, where the type takes no string.
    Stringified,
    /// An object without the `{"result": …}` that the schema puts around it.
    MissingWrapper,
    /// A string or a key in single or curly quotes.
    OtherQuotes,
    /// A key with no quotes.
    UnquotedKey,
    /// A `//`, `/* */` or `#` comment.
    Comment,
    /// A line break or a tab in a string, with no escape.
    RawWhiteSpace,
    /// A variant's name with no quotes, or `True`, `False` or `None`.
    BareWord,
    /// A number such as `.25`, `5.` or `+1`.
    LooseNumber,
}

impl Repair {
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
            RepairKind::OtherQuotes => "read single or curly quotes",
            RepairKind::UnquotedKey => "read a key with no quotes",
            RepairKind::Comment => "skipped a comment",
            RepairKind::RawWhiteSpace => "read a raw line break or tab",
            RepairKind::BareWord => "read a word with no quotes",
            RepairKind::LooseNumber => "read a number that JSON spells otherwise",
        })?;
        if self.pointer.is_empty() { Ok(()) } else { write!(f, " at {}", self.pointer) }
    }
}

/// The repairs of one reading.
#[derive(Default)]
pub struct Repairs(pub Vec<Repair>);

impl Repairs {
    /// Adds a repair of the value that is being read.
    pub fn add(&mut self, kind: RepairKind) {
        self.add_at(kind, String::new);
    }

    pub(super) fn add_at(&mut self, kind: RepairKind, pointer: impl FnOnce() -> String) {
        let is_long = self.0.last().is_some_and(|last| last.pointer.len() > LONG_POINTER);
        if (self.0.len() < MOST_LISTED && !is_long) || self.0.iter().all(|known| known.kind != kind)
        {
            self.0.push(Repair { kind, pointer: pointer() });
        }
    }

    pub fn append(&mut self, others: Self) {
        for Repair { kind, pointer } in others.0 {
            self.add_at(kind, || pointer);
        }
    }

    /// Prefixes `step` to the pointers of the repairs after the first `mark`.
    #[inline]
    pub fn nest(&mut self, mark: usize, step: Step<'_>) {
        if self.0.len() > mark {
            let prefix = pointer_of([step]);
            for Repair { kind, pointer } in self.0.split_off(mark) {
                self.add_at(kind, || [&*prefix, &pointer].concat());
            }
        }
    }
}
