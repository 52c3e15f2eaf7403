//! Reads JSON as it arrives: the tracker turns the lexer's tokens into edits of a partial value.

mod changes;
mod ending;
mod guard;
mod keys;
mod parser;
pub(crate) mod partial;
mod patch;
mod tracker;
mod visibility;

pub use self::changes::{Change, ChangeKind};
pub use self::parser::Parser;
pub use self::patch::Patch;
