//! Typed values that fill in as a model writes them, at a cost that is linear in their size.
//!
//! [`Parser`] reads the JSON of an answer, and [`Decoder`] the events of a streamed response. Neither
//! does I/O. The clients' `stream` joins the two.

mod changes;
mod keys;
mod lexer;
mod parser;
pub(crate) mod partial;
mod tracker;

pub use self::changes::{Change, ChangeKind};
pub use self::parser::Parser;
pub use crate::api::stream::{Decoder, Event};
#[cfg(any(feature = "blocking", feature = "client"))]
pub use crate::client::update::Update;
