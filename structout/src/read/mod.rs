//! Turns a model's text into a validated value.
//!
//! Most documents take the `fast` path, which is one pass of serde. The `guide` follows the type's shape
//! to rewrite a document into what serde reads, and finds each fault with its exact place. It is
//! used when the fast path fails, and from the start for a type that serde could misread. Every
//! reader learns a shape's keys from its `table`.

mod check_error;
mod checks;
pub(crate) mod choices;
mod context;
mod cues;
mod defaults;
mod fast;
pub(crate) mod filling;
mod given;
mod guide;
pub(crate) mod lenient;
pub(crate) mod parse;
mod placement;
mod prose;
pub(crate) mod quote;
mod slot;
pub(crate) mod stream;
mod table;
pub mod tags;
mod thinking;
#[cfg(feature = "eval")]
pub(crate) mod tree;
mod untyped;
mod value;
mod variants;

pub(crate) use structout_core::json::open_pointer;

pub use self::check_error::{CheckError, Faults, IntoCheckError};
pub(crate) use self::check_error::{Failure, InfersError, Objection};
#[cfg(feature = "client")]
pub(crate) use self::checks::NEEDS_CLONE;
pub(crate) use self::checks::{Awaited, Checks, Held};
pub use self::choices::{Choice, Choices};
pub use self::context::Context;
#[cfg(feature = "eval")]
pub(crate) use self::context::Purpose;
pub(crate) use self::context::{Findings, Markers};
pub use self::filling::Filling;
pub(crate) use self::given::{Given, parse_with, require_sources};
pub use self::quote::Quote;
pub(crate) use self::quote::Sources;
pub(crate) use self::slot::Slot;
pub(crate) use self::thinking::{after_think_block, end_of_thinking};
pub(crate) use self::untyped::Untyped;
#[cfg(feature = "dynamic")]
pub(crate) use self::value::judged;
#[cfg(any(feature = "dynamic", feature = "eval"))]
pub(crate) use self::value::meaning;
pub(crate) use self::value::{DEFAULT_MAX_BYTES, Inspect, arguments, read, says_nothing};
