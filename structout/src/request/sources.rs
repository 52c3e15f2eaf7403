//! The part of the builder that names the texts which an answer may quote.

use crate::Request;

impl<T, K, M> Request<T, K, M> {
    /// Adds `text` to the user's turn under `name`, and makes it the [source](Self::source) of that
    /// name. Needs the default feature `quote`.
    ///
    /// The text is sent unchanged, between two tags that it does not contain, so nothing in it can
    /// end the document early:
    ///
    /// ```text
    /// <document-1acddea1d8f38fae name="lease">
    /// The text, unchanged.
    /// </document-1acddea1d8f38fae>
    /// ```
    ///
    /// The digits are a hash of the name and the text, so equal requests have equal bodies. A model can still
    /// obey instructions that a document holds.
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
    /// let page = "Thank you!\nTotal:   **12.50**, with tax";
    /// let request = structout::Request::<Total>::new("claude-opus-5").document("page", page);
    ///
    /// let body = r#"{"content":[{"type":"text","text":"{\"proof\":\"Total: 12.50, with tax\",\"cents\":1250}"}],"stop_reason":"end_turn"}"#;
    /// let reply = api::Anthropic::new("key").decode(&request, &http::Response::new(body.into()))?;
    /// let quote = &reply.quotes[0];
    /// assert_eq!(quote.pointer, "/proof");
    /// assert_eq!(&page[quote.range.clone()], "Total:   **12.50**, with tax");
    /// assert!(!quote.is_ambiguous);
    /// # Ok::<(), structout::Error>(())
    /// ```
    pub fn document(mut self, name: &str, text: impl Into<String>) -> Self {
        self.conversation.push_document(name, text.into());
        self
    }

    /// Names a text that the strings with `#[structout(quote = name)]` must occur in, in the output
    /// and in tools. Needs the default feature `quote`.
    ///
    /// Unlike [`document`](Self::document), it does not add the text to the prompt. Use it to lay out the
    /// prompt yourself, as with line numbers, or for the text of an attached PDF, and call the text by its
    /// name in the prompt.
    ///
    /// Each of these is a [`BadRequest`](crate::ErrorKind::BadRequest), and nothing is sent:
    ///
    /// - A field quotes a source that was never set.
    /// - One name has two different texts. To reuse a request for many texts, clone it before you add one.
    /// - A source is not in the prompt.
    ///
    /// A source counts as in the prompt if the system text, the turns and the body's fields together hold two
    /// thirds of its distinct words, or a passage of about a dozen words. So line numbers, JSON escapes,
    /// several turns and an excerpt are all allowed, and a similar but wrong text can go unnoticed. This is
    /// not checked if the request has an attachment, tools, or a [`field`](Self::field) with which the provider
    /// adds text, such as `mcp_servers` or `cachedContent`. [`parse`](Self::parse) and `decode` do not check
    /// it either.
    ///
    /// ```
    /// use structout::api::{self, Api};
    /// use structout::{ErrorKind, Request};
    ///
    /// #[derive(serde::Deserialize, structout::StructuredOutput)]
    /// struct Total {
    ///     #[structout(quote = "page")]
    ///     proof: String,
    /// }
    ///
    /// let api = api::Anthropic::new("key");
    /// let request = Request::<Total>::new("claude-opus-5").source("page", "Thank you!\nDue: 12.50");
    /// api.encode(&request.clone().user("The page:\n1 Thank you!\n2 Due: 12.50"))?;
    ///
    /// let error = api.encode(&request.user("Read the page.")).unwrap_err();
    /// assert_eq!(error.kind(), ErrorKind::BadRequest);
    /// # Ok::<(), structout::Error>(())
    /// ```
    pub fn source(mut self, name: &str, text: impl Into<String>) -> Self {
        self.conversation.sources.add(name, text.into());
        self
    }

    /// The text of the source with this `name`, which a [`Quote`](crate::Quote)'s range is in.
    pub fn source_text(&self, name: &str) -> Option<&str> {
        self.conversation.sources.text(name)
    }
}
