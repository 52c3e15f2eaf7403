//! Typed, validated output from language models.

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
mod check;
pub mod manual;
mod output;
pub mod provider;
mod read;
mod rule;
mod schema;
mod shape;
mod text;
mod types;
mod validate;

pub use structout_derive::StructuredOutput;

pub use crate::output::{StructuredOutput, Targets, assert_output};
pub use crate::schema::{Schema, schema};
pub use crate::validate::{Rule, Violation, Violations};
