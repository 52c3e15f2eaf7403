// The README's sample sends a request, so it is tested only with a client.
#![cfg_attr(
    any(feature = "blocking", not(doctest)),
    doc = include_str!(concat!("../", env!("CARGO_PKG_README")))
)]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
pub mod api;
pub mod batch;
#[cfg(any(feature = "blocking", feature = "client"))]
pub mod client;
mod conversation;
#[cfg(feature = "dynamic")]
mod dynamic;
mod endpoint;
mod error;
#[cfg(feature = "eval")]
pub mod eval;
mod exchange;
mod host;
#[cfg(feature = "job")]
pub mod job;
mod json;
pub mod lenient;
pub mod manual;
mod maybe;
mod output;
mod protocol;
mod read;
mod request;
mod schema;
mod shape;
#[cfg(feature = "snapshot")]
pub mod snapshot;
pub mod stream;
mod types;
mod validate;
mod write;

/// The crate whose types `encode` and `decode` use.
pub use http;
/// ```
/// use structout::{Streamable, StructuredOutput, stream::Parser};
///
/// #[derive(StructuredOutput, Streamable)]
/// struct Note { text: String }
///
/// let mut parser = Parser::<Note>::new();
/// parser.push(br#"{"text":"Hel"#)?;
/// assert_eq!(parser.partial().text.as_deref(), Some("Hel"));
/// # Ok::<(), structout::Error>(())
/// ```
pub use structout_derive::Streamable;
/// ```
/// use structout::{StructuredOutput, provider::OpenAi};
///
/// #[derive(serde::Deserialize, StructuredOutput)]
/// struct Review {
///     /// 5 is the best.
///     #[structout(range(min = 1, max = 5))]
///     stars: u8,
/// }
///
/// assert!(structout::schema::<Review, OpenAi>().as_str().contains(r#""maximum":5"#));
/// assert!(Review { stars: 9 }.validate().is_err());
/// ```
pub use structout_derive::StructuredOutput;
/// ```
/// #[derive(serde::Deserialize, structout::Tools)]
/// enum Desk {
///     /// Find an account by its owner's address.
///     FindAccount { email: String },
/// }
///
/// let request = structout::Request::text("claude-opus-5").tools::<Desk>();
/// ```
pub use structout_derive::Tools;

#[cfg(feature = "client")]
pub use crate::client::asynchronous::Client;
#[cfg(feature = "blocking")]
#[doc(inline)]
pub use crate::client::blocking;
#[cfg(any(feature = "blocking", feature = "client"))]
#[doc(inline)]
pub use crate::client::testing;
pub use crate::conversation::{Attachment, Cache, Effort, Usage};
#[cfg(feature = "dynamic")]
pub use crate::dynamic::DynamicSchema;
pub use crate::error::{Error, ErrorKind};
pub use crate::exchange::{Reply, Responder};
pub use crate::output::{StructuredOutput, Targets, assert_output, assert_tools};
pub use crate::read::parse::parse;
pub use crate::read::stream::partial::{Partial, Streamable};
#[doc(inline)]
pub use crate::read::tags;
pub use crate::request::Request;
pub use crate::request::tools::Tools;
#[doc(inline)]
pub use crate::request::{mode, tools};
#[doc(inline)]
pub use crate::schema::provider;
pub use crate::schema::{Schema, schema};
pub use crate::shape::rule::Choice;
pub use crate::validate::{CheckError, Faults, IntoCheckError, Quote, Rule, Violation, Violations};
