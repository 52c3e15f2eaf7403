//! Strict tools: an enum whose variants a model can call.
//!
//! ```
//! use structout::api::{self, Api};
//! use structout::tools::Turn;
//! use structout::{Request, StructuredOutput, Tools};
//!
//! #[derive(serde::Deserialize, Tools)]
//! enum Desk {
//!     /// Find an account by its owner's address.
//!     FindAccount { email: String },
//! }
//!
//! #[derive(serde::Deserialize, StructuredOutput)]
//! struct Summary { plan: String }
//!
//! let api = api::Anthropic::new("key");
//! let mut request = Request::<Summary>::new("claude-opus-5").tools::<Desk>().user("What plan is a@example.com on?");
//! # let body = r#"{"stop_reason":"tool_use","content":[{"type":"tool_use","id":"1","name":"find_account","input":{"email":"a@example.com"}}]}"#;
//! # let response = http::Response::new(body.as_bytes().to_vec());
//! match api.decode(&request, &response)?.value {
//!     Turn::Answer(summary) => println!("{}", summary.plan),
//!     Turn::Calls(calls, mut results) => {
//!         for call in calls {
//!             match call.tool {
//!                 Desk::FindAccount { email } => results.ok(&call.id, format!("{email} is on Pro")),
//!             }
//!         }
//!         request = request.with_results(results);
//!     }
//! }
//! let next = api.encode(&request)?;
//! # Ok::<(), structout::Error>(())
//! ```
//!
//! The clients' `run` does this in a loop.
//!
//! # Unusual replies
//!
//! - A call that a server repeats under one id is handed over once.
//! - A call that comes as text, because the server did not recognize it, is neither run nor taken for
//!   the answer. The error is [`Invalid`](crate::ErrorKind::Invalid), and a client asks again. The same
//!   holds for a reply whose stop reason announces calls that it does not have.
//! - No call is handed over from a reply that was cut off, refused or failed schema enforcement.
//! - Arguments that are not a JSON object go back to the model as `{}`, since servers refuse anything
//!   else.
//! - Gemini's calls in pieces (`streamFunctionCallArguments`) are a
//!   [`Protocol`](crate::ErrorKind::Protocol) error.

mod approval;
mod builder;
mod call_ids;
#[cfg(feature = "dynamic")]
mod dynamic;
mod handler;
mod offer;
mod output;
mod results;
#[cfg(any(feature = "blocking", feature = "client"))]
mod saving;

#[cfg(feature = "dynamic")]
pub use self::dynamic::{DynamicCall, Mixed};
pub use self::handler::ToolError;
pub(crate) use self::offer::listing;
pub use self::offer::{Callable, NoTools, Offer, OfferedTo, Tools};
#[doc(hidden)]
pub use self::offer::{Definition, Parameters};
pub use self::output::{IntoToolOutput, ToolOutput};
pub use self::results::Results;
#[cfg(feature = "dynamic")]
pub use crate::dynamic::{DynamicTool, McpTools, SkippedTool};
pub use crate::request::conversation::{CallRecord, History, ToolChoice};

/// What a model did with its turn in a request with tools.
///
/// ```
/// # #[cfg(feature = "blocking")] {
/// use structout::{Request, api, blocking::Client, testing::Script, tools::Turn};
/// # #[derive(serde::Deserialize, structout::Tools)]
/// # enum Desk { /** Find an account. */ FindAccount { email: String } }
///
/// let call = ("find_account", r#"{"email":"a@example.com"}"#);
/// let script = Script::new().calls([call]).answer("Yes.");
/// let client = Client::new(api::Anthropic::new("key")).transport(script);
///
/// let mut request = Request::text("claude-opus-5").tools::<Desk>().user("Am I on Pro?");
/// let answer = loop {
///     match client.send(&request)?.value {
///         Turn::Answer(answer) => break answer,
///         Turn::Calls(calls, mut results) => {
///             for call in calls {
///                 results.ok(&call.id, "Pro");
///             }
///             request = request.with_results(results);
///         }
///     }
/// };
/// assert_eq!(answer, "Yes.");
/// # }
/// # Ok::<(), structout::Error>(())
/// ```
#[derive(Debug)]
pub enum Turn<T, K> {
    /// The model gave the final, validated answer.
    Answer(T),
    /// The model called tools. Give each call its result, and send them back with
    /// [`Request::with_results`](crate::Request::with_results).
    ///
    /// A call with an unknown name or invalid arguments is not in the list: its error is already
    /// among the results. Nor is one that [needs approval](crate::Request::needs_approval).
    Calls(Vec<Call<K>>, Results),
}

/// A call whose arguments have been parsed and validated.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Call<K> {
    /// The provider's id for the call. If there is none, as on older Gemini models, or another call
    /// of the conversation has the same, it is `call_0`, `call_1` and so on, by its position there.
    pub id: String,
    /// The tool, with its arguments.
    pub tool: K,
}

/// Checks, during `cargo check`, the budgets that an output shares with a set of tools.
///
/// [`Request::tools`](crate::Request::tools) makes the same check, but only in `cargo build`.
///
/// ```
/// # #[derive(structout::StructuredOutput)]
/// # struct Summary { text: String }
/// # #[derive(serde::Deserialize, structout::Tools)]
/// # enum Desk { /** Ask for help. */ Escalate }
/// const _: () = structout::assert_tools::<Summary, Desk>();
/// ```
#[track_caller]
pub const fn assert_tools<T: crate::StructuredOutput + ?Sized, K: Tools>() {
    structout_core::schema::check::tool_budgets(K::SHAPE, Some(T::SHAPE));
}
