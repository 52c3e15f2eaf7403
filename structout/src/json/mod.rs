//! JSON as text and as a tree. It knows no shape and no Rust type.
//!
//! The `lexer` is the only grammar. The `loose` forms are ways to go on from its errors.

mod access;
mod deserializer;
mod document;
mod equality;
mod lexer;
mod loose;
mod parser;
mod pointer;
mod repair;
mod serializer;

pub use self::document::Json;
pub(crate) use self::document::{Document, Label, Mark, Value};
pub(crate) use self::lexer::{DEEPEST, Lexer, Problem, Token, is_number, plain_length, unquote};
pub(crate) use self::loose::Comments;
pub(crate) use self::parser::{Fault, open_pointer, parse, parse_inside, parse_loosely};
pub use self::pointer::Step;
pub(crate) use self::pointer::{LONG_POINTER, pointer_of, push_step};
pub(crate) use self::repair::Repairs;
pub use self::repair::{Repair, RepairKind};
