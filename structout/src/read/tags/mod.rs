//! Reads a value from XML-like tags among prose.
//!
//! `Request::tags` asks a model for them.
//!
#![doc = include_str!("docs/tags.md")]

mod convert;
mod doubts;
mod element;
#[cfg(feature = "request")]
mod instructions;
mod layout;
mod pairs;
mod reader;
mod tokens;
mod tree;

#[cfg(feature = "request")]
pub(crate) use self::instructions::{instructions, spelled};
#[cfg(feature = "request")]
pub(crate) use self::reader::read;
#[cfg(feature = "excerpt")]
pub(crate) use self::reader::with_document;
pub use self::reader::{Tagged, parse, parse_with_prose};
#[cfg(feature = "request")]
pub(crate) use self::tokens::{CDATA, ITEM};
