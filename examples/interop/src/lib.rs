//! structout's schema and `parse` with the clients and servers that you already use.

#[cfg(feature = "anthropic")]
pub mod with_anthropic;
#[cfg(feature = "async-openai")]
pub mod with_async_openai;
#[cfg(feature = "genai")]
pub mod with_genai;
pub mod with_reqwest;
#[cfg(feature = "rig")]
pub mod with_rig;
#[cfg(feature = "rmcp")]
pub mod with_rmcp;

/// The model that the examples for Anthropic's API ask.
pub const CLAUDE: &str = "claude-opus-5";
/// The model that the examples for OpenAI's API ask.
pub const GPT: &str = "gpt-5.6-terra";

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

// The manual shows a `Value` sorting, which it does not do beside anthropic, rig or genai.
#[cfg(all(doctest, not(any(feature = "anthropic", feature = "genai", feature = "rig"))))]
#[doc = include_str!("../../../docs/interop.md")]
mod manual {}
