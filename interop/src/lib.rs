//! structout's schema and `parse` with HTTP clients that you already use.

pub mod with_async_openai;
pub mod with_reqwest;

/// Whatever went wrong: the client's error, structout's, or an answer that did not finish.
pub type Error = Box<dyn std::error::Error + Send + Sync>;

/// A verdict on a product review.
// The reasons come first so that the model writes them first. Sorted, they would come last.
#[derive(Debug, PartialEq, serde::Deserialize, structout::StructuredOutput)]
pub struct Verdict {
    pub reasons: String,
    #[structout(range(min = 1, max = 5))]
    pub rating: u8,
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/interop.md")]
mod manual {}
