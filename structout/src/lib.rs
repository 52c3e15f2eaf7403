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
//! The [`guides`] have a tutorial, and a short page for each task.
//!
//! # Features
//!
//! | Feature | Gives |
//! |---|---|
//! | `parse` (default) | Reading text: `parse`, `lenient`, `tags`, `stream::Parser` and `Error` |
//! | `request` (default) | Requests, APIs, tools and batches, with no I/O. It implies `parse` |
//! | `pattern`, `email`, `uri`, `quote` (default) | The checks of those rules. A rule whose check is off does not compile. `quote` implies `request` |
//! | `tree` (default) | An answer as a tree that knows its lists, maps and enums, to compare values. It implies `quote` |
//! | `confidence` (default) | How sure the model was of each value. It implies `tree` |
//! | `blocking`, `client` | The blocking client and the async one, both on reqwest. Each implies `request` |
//! | `decisions` | OpenAI's and Gemini's decision APIs, which answer with probabilities. It implies `confidence` |
//! | `batches` | A provider's batch service, one step at a time. It implies `client` |
//! | `job` | Many calls as one job, with a journal and the providers' batches. It implies `batches` and `confidence` |
//! | `eval` | Scored runs of a request or an agent on your samples, recorded and replayed. It implies `client` and `confidence` |
//! | `excerpt` | Asking for what one part of a document says of a type. It implies `tree` |
//! | `extract` | A document of any length, read in parts whose answers are merged. It implies `excerpt` and `job` |
//! | `bedrock` | Amazon Bedrock's Converse API, and signing with SigV4 |
//! | `dynamic` | Any JSON Schema, and MCP tools, at run time |
//! | `tracing` | A span for each attempt, with no prompt or output |
//! | `snapshot` | Schemas kept in Git |
//! | `uuid`, `url`, `jiff`, `chrono`, `time`, `rust_decimal`, `indexmap` | Those crates' types as fields |
//!
//! With `default-features = false`, only the derive, [`schema()`] and `validate()` are built. Cargo
//! joins the features of a workspace, so a crate that only defines types does better to depend on
//! `structout-core`, which is that part alone and never waits for an HTTP client. The derive needs it
//! renamed to `structout`. Its types work in requests as any others do, but it has no
//! `derive(Streamable)` or `derive(Tools)`.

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
#[cfg(all(doc, not(doctest)))]
pub mod guides;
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
/// Lets a value be shown while the model writes it.
///
/// Derive it beside `StructuredOutput`, on the output and on each type in it that is to fill in too. [`Partial`] says when each
/// part appears, and what the type's attribute `#[structout(show_partial)]` does.
///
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
/// Declares the tools that a model can call, for [`Request::tools`].
///
/// Each variant of an enum becomes a strict tool. Its name is the variant's in snake case, its description is the
/// doc comment, and its parameters are the variant's fields or those of the struct that it wraps.
///
/// Every variant needs a doc comment, and a unit variant has no parameters. serde's renaming applies to
/// a tool's name, and `#[structout(name = "…")]` on the variant sets it. Fields take every attribute of
/// [`StructuredOutput`](derive@StructuredOutput), and the enum takes `providers(…)`.
///
/// These fail to compile:
///
/// - A repeated name, or one that a targeted provider rejects. All take up to 64 letters, digits, `_`
///   and `-`, starting with a letter.
/// - A parameter's name that Anthropic rejects. It takes up to 64 ASCII letters, digits, `_`, `.` and
///   `-`.
/// - More than 20 tools for Anthropic.
/// - More than 16 unions for Anthropic, summed over all tools and the output. The sum with the output
///   shows in `cargo build`, and with [`assert_tools`] in `cargo check` too.
///
/// `#[structout(oversized)]` on the enum lifts the last two.
///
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
