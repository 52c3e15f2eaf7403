//! Typed, validated output from language models.

#![cfg_attr(docsrs, feature(doc_cfg))]

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
pub mod api;
#[cfg(any(feature = "blocking", feature = "client"))]
pub mod client;
mod error;
pub mod lenient;
pub mod manual;
mod output;
mod read;
mod request;
mod schema;
mod shape;
#[cfg(feature = "snapshot")]
pub mod snapshot;
pub mod stream;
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
pub use crate::read::parse::parse;
pub use crate::read::stream::partial::{Partial, Streamable};
#[doc(inline)]
pub use crate::read::tags;
pub use crate::request::reply::{Reply, Usage};
pub use crate::request::tools::Tools;
pub use crate::request::{Attachment, Cache, Request};
#[doc(inline)]
pub use crate::request::{mode, tools};
#[doc(inline)]
pub use crate::schema::provider;
pub use crate::schema::{Schema, schema};
pub use crate::shape::rule::Choice;
pub use crate::validate::{Rule, Violation, Violations};
