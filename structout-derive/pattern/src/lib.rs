//! A provider reads a pattern as ECMA-262, and `validate()` runs it on Rust's engine. This crate
//! allows the syntax that the two share, and spells a pattern for each so that it means the same.
//!
//! The parser is our own, as a pattern that a constant gives can be read only by a `const fn`.
//!
//! This crate is a part of `structout`, and promises no stable API of its own.

mod buffer;
mod translator;

use crate::buffer::text;

/// A pattern in each of its spellings.
pub struct Pattern {
    /// The pattern as the user wrote it.
    pub source: String,
    /// The spelling that providers get.
    pub wire: String,
    /// The spelling for Rust's engine, which keeps the meaning that the pattern has in its source.
    pub local: String,
    /// The subset of the syntax that an engine must understand to take the pattern.
    pub syntax: Syntax,
    /// The highest repeat count in the pattern, with nested counts multiplied.
    pub longest_repeat: u32,
}

/// Subsets of regular expressions, each within the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// Anchored at both ends, and made of plain characters and classes that list their members.
    Plain,
    /// Anything without a word boundary.
    Common,
    /// All of ECMA-262 that the derive allows.
    Full,
    /// The pattern has a class such as `\w` in Rust's Unicode meaning, which no provider would give
    /// it.
    Unicode,
}

/// Takes a pattern that is written in ECMA-262. An error says why it is outside the shared subset.
pub fn translate(source: &str) -> Result<Pattern, String> {
    let findings = translator::translate(source, &mut [], &mut []);
    if let Some(fault) = findings.fault {
        return Err(fault.message(source, &mut [0; 256]).to_owned());
    }
    let mut wire = vec![0; findings.wire_len];
    let mut local = vec![0; findings.local_len];
    translator::translate(source, &mut wire, &mut local);
    Ok(Pattern {
        source: source.to_owned(),
        wire: text(&wire).to_owned(),
        local: text(&local).to_owned(),
        syntax: findings.syntax,
        longest_repeat: findings.longest_repeat,
    })
}

/// Panics with the error of [`translate`], if it has one.
#[track_caller]
pub const fn check(source: &str) {
    if let Some(fault) = translator::translate(source, &mut [], &mut []).fault {
        panic!("{}", fault.message(source, &mut [0; 256]));
    }
}

/// The lengths of a pattern's two spellings, for a [`Translation`].
pub const fn measure(source: &str) -> (usize, usize) {
    let findings = translator::translate(source, &mut [], &mut []);
    (findings.wire_len, findings.local_len)
}

/// A [`Pattern`] that a constant can hold.
pub struct Translation<const WIRE: usize, const LOCAL: usize> {
    wire: [u8; WIRE],
    local: [u8; LOCAL],
    /// As [`Pattern::syntax`].
    pub syntax: Syntax,
    /// As [`Pattern::longest_repeat`].
    pub longest_repeat: u32,
}

impl<const WIRE: usize, const LOCAL: usize> Translation<WIRE, LOCAL> {
    /// Translates `source`. A fault is left for [`check`] to report, so that it is reported once.
    pub const fn of(source: &str) -> Self {
        let mut wire = [0; WIRE];
        let mut local = [0; LOCAL];
        let findings = translator::translate(source, &mut wire, &mut local);
        Self { wire, local, syntax: findings.syntax, longest_repeat: findings.longest_repeat }
    }

    /// As [`Pattern::wire`].
    pub const fn wire(&self) -> &str {
        text(&self.wire)
    }

    /// As [`Pattern::local`].
    pub const fn local(&self) -> &str {
        text(&self.local)
    }
}
