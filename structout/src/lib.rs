//! Typed, validated output from language models.

#![cfg_attr(docsrs, feature(doc_cfg))]

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
pub mod api;
mod check;
#[cfg(any(feature = "blocking", feature = "client"))]
pub mod client;
mod error;
pub mod lenient;
pub mod manual;
pub mod mode;
mod output;
mod parse;
pub mod provider;
mod read;
mod reply;
mod request;
mod rule;
mod schema;
mod shape;
#[cfg(feature = "snapshot")]
pub mod snapshot;
pub mod stream;
pub mod tags;
mod text;
pub mod tools;
mod types;
mod validate;

pub use structout_derive::{Streamable, StructuredOutput, Tools};

#[doc(inline)]
pub use crate::api::batch;
#[cfg(feature = "client")]
pub use crate::client::asynchronous::Client;
#[cfg(feature = "blocking")]
#[doc(inline)]
pub use crate::client::blocking;
#[cfg(any(feature = "blocking", feature = "client"))]
#[doc(inline)]
pub use crate::client::testing;
pub use crate::error::{Error, ErrorKind};
pub use crate::output::{StructuredOutput, Targets, assert_output, assert_tools};
pub use crate::parse::parse;
pub use crate::reply::{Reply, Usage};
pub use crate::request::{Attachment, Cache, Request};
pub use crate::rule::Choice;
pub use crate::schema::{Schema, schema};
pub use crate::stream::partial::{Partial, Streamable};
pub use crate::tools::Tools;
pub use crate::validate::{Rule, Violation, Violations};
