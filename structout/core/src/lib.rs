//! The part of `structout` that describes types: the derive, the schemas and `validate()`. It knows
//! nothing of requests, HTTP or I/O.
//!
//! Programs depend on `structout`, which has all of this under the same names. A crate that only
//! defines types can depend on this one in its place, and then never waits for an HTTP client that
//! another crate of its workspace has turned on. The derive needs the name `structout`, so add it with
//! `cargo add structout-core --rename structout`.
//!
//! Start at [`derive(StructuredOutput)`](derive@StructuredOutput) and [`schema()`].

#![cfg_attr(docsrs, feature(doc_cfg))]

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
pub mod manual;
mod sealed;

// These modules are public only for `structout`, which is released with this crate. Nothing in them
// is stable, except what is exported again below.
#[doc(hidden)]
pub mod inference;
#[doc(hidden)]
pub mod json;
#[doc(hidden)]
pub mod maybe;
#[doc(hidden)]
pub mod obstacle;
#[doc(hidden)]
pub mod output;
#[doc(hidden)]
pub mod rule;
#[doc(hidden)]
pub mod schema;
#[doc(hidden)]
pub mod shape;
#[doc(hidden)]
pub mod text;
#[doc(hidden)]
pub mod types;
#[doc(hidden)]
pub mod validate;

pub use structout_derive::StructuredOutput;

#[doc(inline)]
pub use crate::output::{StructuredOutput, Targets, assert_output};
#[doc(inline)]
pub use crate::schema::{Schema, provider, schema};
#[doc(inline)]
pub use crate::validate::{Rule, Violation, Violations};
