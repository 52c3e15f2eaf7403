//! Typed data from language models. Derive one trait and get a schema that Anthropic, OpenAI and
//! Gemini accept, written at compile time, and a `validate()` for what a schema cannot enforce.
//!
//! ```no_run
//! # #[cfg(feature = "blocking")] {
//! use structout::{Request, StructuredOutput, api, blocking::Client};
//!
//! #[derive(serde::Deserialize, StructuredOutput)]
//! struct Review {
//!     /// 5 is the best.
//!     #[structout(range(min = 1, max = 5))]
//!     stars: u8,
//! }
//!
//! let client = Client::new(api::Anthropic::from_env()?);
//! let reply = client.send(&Request::<Review>::new("claude-opus-5").user("Rate this: superb."))?;
//! println!("{} stars", reply.value.stars);
//! # }
//! # Ok::<(), structout::Error>(())
//! ```
//!
//! # What most programs need
//!
//! | To | Use |
//! |---|---|
//! | Describe an answer, with its rules | [`derive(StructuredOutput)`](derive@StructuredOutput) |
//! | Say what to ask | [`Request`] |
//! | Say whom to ask | [`api::Anthropic`], [`api::OpenAiResponses`], [`api::Gemini`], or another in [`api`] |
#![cfg_attr(
    feature = "blocking",
    doc = "| Send it, and wait | [`blocking::Client`], with the feature `blocking` |"
)]
#![cfg_attr(
    not(feature = "blocking"),
    doc = "| Send it, and wait | `blocking::Client`, with the feature `blocking` |"
)]
#![cfg_attr(
    feature = "client",
    doc = "| Send it from async code | [`Client`], with the feature `client` |"
)]
#![cfg_attr(
    not(feature = "client"),
    doc = "| Send it from async code | `Client`, with the feature `client` |"
)]
//! | Take the value, or learn why there is none | [`Reply`], [`Error`] and its [`ErrorKind`] |
//! | Use another HTTP client | [`schema()`] and [`parse()`], or [`Api::encode`](api::Api::encode) and [`decode`](api::Api::decode) |
//!
//! # When you need more
//!
//! | To | Use |
//! |---|---|
//! | Let the model call your code | [`derive(Tools)`](derive@Tools) and [`tools`] |
//! | Show a value as it arrives | [`derive(Streamable)`](derive@Streamable) and [`stream`] |
//! | Catch a made-up value | [`Request::check`] and [`Request::source`] |
//! | Learn how sure each value is | [`Request::with_confidence`] |
//! | Ask where no schema is enforced | [`Request::prompted`] and [`Request::tags`] |
//! | Test your code with no key | `testing::Script`, with either client |
//! | Run thousands of requests, or score a prompt | The modules and features `job` and `eval` |
//! | Read a document of any length | The module and feature `extract` |
//! | Use a JSON Schema that comes at run time | `DynamicSchema`, with the feature `dynamic` |
//!
//! The manual is in the repository's `docs` folder, and starts at `tutorial.md`. Its README lists the
//! features. With `default-features = false`, only the derive, [`schema()`] and `validate()` are built.

#![cfg_attr(not(feature = "confidence"), allow(rustdoc::broken_intra_doc_links))]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
#[cfg(feature = "request")]
pub mod api;
#[cfg(feature = "request")]
pub mod batch;
#[cfg(feature = "request")]
mod call;
#[cfg(any(feature = "blocking", feature = "client"))]
pub mod client;
#[cfg(feature = "confidence")]
mod confidence;
#[cfg(feature = "dynamic")]
mod dynamic;
#[cfg(feature = "parse")]
mod error;
#[cfg(feature = "eval")]
pub mod eval;
#[cfg(feature = "extract")]
pub mod extract;
#[cfg(feature = "job")]
pub mod job;
#[cfg(feature = "parse")]
pub mod lenient;
#[cfg(feature = "request")]
mod providers;
#[cfg(feature = "parse")]
mod read;
#[cfg(feature = "request")]
mod request;
#[cfg(feature = "request")]
mod sealed;
#[cfg(feature = "snapshot")]
pub mod snapshot;
#[cfg(feature = "request")]
pub mod stored;
#[cfg(feature = "parse")]
pub mod stream;
#[cfg(feature = "tree")]
pub mod tree;
#[cfg(feature = "request")]
mod write;

/// The crate whose types `encode` and `decode` use.
#[cfg(feature = "request")]
pub use http;
#[doc(inline)]
pub use structout_core::schema::schema;
#[doc(inline)]
pub use structout_core::{
    Rule, Schema, StructuredOutput, Targets, Violation, Violations, assert_output, manual, provider,
};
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
#[cfg(feature = "parse")]
pub use structout_derive::Streamable;
/// ```
/// #[derive(serde::Deserialize, structout::Tools)]
/// enum Desk {
///     /// Find an account by its owner's address.
///     FindAccount { email: String },
/// }
///
/// let request = structout::Request::text("claude-opus-5").tools::<Desk>();
/// ```
#[cfg(feature = "request")]
pub use structout_derive::Tools;

#[cfg(feature = "request")]
pub use crate::call::{Reply, Responder};
#[cfg(feature = "client")]
pub use crate::client::asynchronous::Client;
#[cfg(feature = "blocking")]
#[doc(inline)]
pub use crate::client::blocking;
#[cfg(any(feature = "blocking", feature = "client"))]
#[doc(inline)]
pub use crate::client::testing;
#[cfg(feature = "confidence")]
pub use crate::confidence::Confidence;
#[cfg(feature = "dynamic")]
pub use crate::dynamic::DynamicSchema;
#[cfg(feature = "parse")]
pub use crate::error::{Error, ErrorKind};
#[cfg(feature = "parse")]
pub use crate::read::parse::parse;
#[cfg(feature = "parse")]
pub use crate::read::stream::partial::{Partial, Streamable};
#[cfg(feature = "parse")]
#[doc(inline)]
pub use crate::read::tags;
#[cfg(feature = "request")]
pub use crate::read::{CheckError, Choice, Faults, IntoCheckError, Quote};
#[cfg(feature = "request")]
pub use crate::request::Request;
#[cfg(feature = "request")]
pub use crate::request::conversation::{Attachment, Cache, Effort, Usage};
#[cfg(feature = "excerpt")]
#[doc(inline)]
pub use crate::request::excerpt;
#[cfg(feature = "request")]
pub use crate::request::tools::Tools;
#[cfg(feature = "request")]
pub use crate::request::tools::assert_tools;
#[cfg(feature = "request")]
#[doc(inline)]
pub use crate::request::{mode, tools};
