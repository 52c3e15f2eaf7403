//! Many requests in one batch: a [`Batch`] builds it, and a [`Reader`] reads its results, both with no
//! I/O. With the feature `batches`, a `Service` runs one over the async client.
//!
//! ```
//! use structout::batch::{Batch, Reader};
//! use structout::{Request, api};
//!
//! #[derive(serde::Deserialize, structout::StructuredOutput)]
//! struct Review {
//!     stars: u8,
//! }
//!
//! let api = api::Anthropic::new("key");
//! let mut batch = Batch::new(&api);
//! batch.push("review-1", &Request::<Review>::new("claude-opus-5").user("Rate this: superb."))?;
//! assert_eq!(batch.encode()?.uri(), "https://api.anthropic.com/v1/messages/batches");
//!
//! // Later, perhaps in another process:
//! let file = br#"{"custom_id":"review-1","result":{"type":"expired"}}"#;
//! for outcome in Reader::<Review>::new(&api).read(&file[..]) {
//!     assert!(outcome?.result.is_err_and(|error| error.is_transient()));
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod apis;
mod builder;
mod line;
mod payload;
mod reader;
#[cfg(feature = "batches")]
mod service;

pub use self::builder::Batch;
pub use self::reader::{Outcome, Outcomes, Reader};
#[cfg(feature = "batches")]
pub use self::service::{
    Call, Counts, CreateError, Draft, Line, Results, Rounds, Search, Service, Status, Step, Upload,
};

/// An API with a batch format: [`Anthropic`](crate::api::Anthropic), [`OpenAiChat`](crate::api::OpenAiChat)
/// or [`OpenAiResponses`](crate::api::OpenAiResponses). The trait is sealed.
///
/// ```compile_fail,E0277
/// structout::batch::Batch::new(&structout::api::Gemini::new("key"));
/// ```
#[diagnostic::on_unimplemented(
    message = "structout has no batch format for `{Self}`",
    note = "use `api::Anthropic`, `api::OpenAiChat` or `api::OpenAiResponses`"
)]
pub trait BatchApi: crate::api::Api {
    #[doc(hidden)]
    const FORMAT: &'static crate::providers::protocol::batch::Format;
}
