//! Turns a model's text into a validated value.
//!
//! Most documents take the `fast` path, which is one pass of serde. The `guide` follows the type's shape
//! to rewrite a document into what serde reads, and finds each fault with its exact place. It is
//! used when the fast path fails, and from the start for a type that serde could misread. Every
//! reader learns a shape's keys from its `table`.

#[cfg(feature = "request")]
mod check_error;
#[cfg(feature = "request")]
mod checks;
mod choices;
mod context;
mod cues;
#[cfg(any(feature = "request", feature = "snapshot"))]
mod defaults;
mod fast;
#[cfg(any(feature = "request", feature = "snapshot"))]
mod filling;
mod given;
mod guide;
pub(crate) mod lenient;
#[cfg(feature = "tree")]
pub(crate) mod pairing;
pub(crate) mod parse;
mod placement;
mod prose;
mod quote;
#[cfg(feature = "request")]
mod shown;
#[cfg(feature = "request")]
mod slot;
pub(crate) mod stream;
mod table;
pub mod tags;
mod thinking;
#[cfg(feature = "tree")]
pub(crate) mod tree;
mod untyped;
mod value;
mod variants;

#[cfg(feature = "client")]
pub(crate) use self::checks::NEEDS_CLONE;
pub use self::context::Context;
#[cfg(feature = "confidence")]
pub(crate) use self::context::Findings;
#[cfg(feature = "tree")]
pub(crate) use self::context::Purpose;
#[cfg(any(feature = "request", feature = "snapshot"))]
pub use self::filling::Filling;
#[cfg(feature = "dynamic")]
pub(crate) use self::value::judged;
#[cfg(any(feature = "confidence", feature = "dynamic", feature = "excerpt"))]
pub(crate) use self::value::meaning;
#[cfg(feature = "request")]
pub use self::{
    check_error::{CheckError, Faults, IntoCheckError},
    choices::{Choice, Choices},
    quote::Quote,
};
#[cfg(feature = "request")]
pub(crate) use self::{
    check_error::{Failure, InfersError, Objection},
    checks::{Awaited, Checks, Held},
    context::Markers,
    given::{Given, parse_with, require_sources},
    quote::Sources,
    shown::Shown,
    slot::Slot,
    thinking::{after_think_block, end_of_thinking},
    untyped::Untyped,
    value::{DEFAULT_MAX_BYTES, Inspect, arguments, faults_in, read, says_nothing, with_document},
};
#[cfg(feature = "excerpt")]
pub(crate) use self::{
    quote::Claim,
    value::{examined, faults_in_value},
};
