//! Reads JSON as it arrives: the lexer makes tokens, and the tracker edits of a partial value.

mod changes;
mod keys;
mod lexer;
mod parser;
pub(crate) mod partial;
mod tracker;

pub use self::changes::{Change, ChangeKind};
pub use self::parser::Parser;
