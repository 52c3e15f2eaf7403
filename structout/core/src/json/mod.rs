//! JSON as text and as a tree. It knows no shape and no Rust type.
//!
//! The `lexer` is the only grammar, and the `cursor` takes its strings and numbers from there. The
//! `loose` forms are ways to go on from its errors.

mod access;
mod cursor;
mod deserializer;
mod document;
mod equality;
mod lexer;
mod loose;
mod parser;
mod pointer;
mod repair;
mod serializer;

pub use self::access::Children;
pub use self::cursor::{Content, Cursor};
pub use self::document::{Document, Json, Label, Mark, Value};
pub use self::lexer::{DEEPEST, Lexer, Problem, Token, is_number, plain_length, unquote};
pub use self::loose::Comments;
pub use self::parser::{Fault, open_pointer, parse, parse_inside, parse_loosely};
pub use self::pointer::{LONG_POINTER, Step, pointer_of, push_step, unescape_step};
pub use self::repair::{Repair, RepairKind, Repairs};
