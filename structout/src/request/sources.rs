//! The part of the builder that names the texts which an answer may quote.

use crate::Request;

impl<T, K, M> Request<T, K, M> {
    /// Names a text that the strings with `#[structout(quote = name)]` must occur in, in the output
    /// and in tools. It does not add the text to the prompt. Needs the default feature `quote`.
    ///
    /// ```
    /// use structout::api::{self, Api};
    ///
    /// #[derive(serde::Deserialize, structout::StructuredOutput)]
    /// struct Total {
    ///     #[structout(quote = "page")]
    ///     proof: String,
    ///     cents: u32,
    /// }
    ///
    /// let page = "Thank you!\nTotal:   12.50";
    /// let request = structout::Request::<Total>::new("claude-opus-5").user(page).source("page", page);
    ///
    /// let body = r#"{"content":[{"type":"text","text":"{\"proof\":\"Total: 12.50\",\"cents\":1250}"}],"stop_reason":"end_turn"}"#;
    /// let reply = api::Anthropic::new("key").decode(&request, &http::Response::new(body.into()))?;
    /// assert_eq!(reply.quotes[0].pointer, "/proof");
    /// assert_eq!(&page[reply.quotes[0].range.clone()], "Total:   12.50");
    /// # Ok::<(), structout::Error>(())
    /// ```
    pub fn source(mut self, name: &str, text: impl Into<String>) -> Self {
        self.conversation.sources.set(name, text.into());
        self
    }
}
