//! What to ask a model, in no provider's format.

mod attachment;
mod conversation;
mod fields;
mod message;
mod reask;

use std::fmt;
use std::marker::PhantomData;

use http::{HeaderName, HeaderValue};
use serde::Serialize;

pub use self::attachment::Attachment;
pub(crate) use self::attachment::Source;
pub(crate) use self::conversation::Conversation;
pub(crate) use self::fields::{Field, Fields};
pub use self::message::Cache;
pub(crate) use self::message::{Content, Echo, Message, Part};
use crate::Error;

/// A conversation whose answer is a `T`. Any [`Api`](crate::api::Api) that `T` targets encodes it.
///
/// The builder never fails: `encode` reports the first mistake. `Debug` prints no prompt.
///
/// ```
/// # #[derive(serde::Deserialize, structout::StructuredOutput)]
/// # struct Review { stars: u8 }
/// let request = structout::Request::<Review>::new("claude-opus-5")
///     .system("Rate the review.")
///     .user("It broke on the first day.")
///     .max_tokens(500)
///     .field("output_config.effort", "low");
/// ```
#[must_use]
pub struct Request<T> {
    pub(crate) conversation: Conversation,
    output: PhantomData<fn() -> T>,
}

impl<T> Request<T> {
    /// Starts a request to `model`, named as its provider names it.
    pub fn new(model: impl Into<String>) -> Self {
        Self { conversation: Conversation::new(model.into()), output: PhantomData }
    }

    /// Adds to the system text. A second call adds a paragraph.
    pub fn system(mut self, text: impl Into<String>) -> Self {
        self.conversation.push_system(text.into());
        self
    }

    /// Adds text from the user. Calls in a row are parts of one turn.
    pub fn user(mut self, text: impl Into<String>) -> Self {
        self.conversation.push_user(Part::text(text.into()));
        self
    }

    /// Adds an image or a PDF to the user's turn. Models read best with it before the text.
    pub fn attach(mut self, attachment: Attachment) -> Self {
        self.conversation.attach(attachment);
        self
    }

    /// Marks a cache breakpoint after what was added last. Anthropic takes up to four, and then
    /// reads the prompt up to each from its cache. The other APIs cache with no marks.
    pub fn cache(mut self, lifetime: Cache) -> Self {
        self.conversation.mark_cache(lifetime);
        self
    }

    /// Adds an earlier answer from the model. A user turn must follow it.
    pub fn assistant(mut self, text: impl Into<String>) -> Self {
        self.conversation.push(Message::Assistant(Part::text(text.into())));
        self
    }

    /// Limits the tokens that the model writes, thinking included.
    pub fn max_tokens(mut self, limit: u32) -> Self {
        self.conversation.max_tokens = Some(limit);
        self
    }

    /// Sets a field of the provider's request body. Dots in `name` lead into nested objects.
    ///
    /// Objects merge, with ours and with earlier calls, and any other value replaces an earlier
    /// one or a default of ours. `encode` fails if the field would replace the output format or
    /// something that another method has set.
    pub fn field(mut self, name: &str, value: impl Serialize) -> Self {
        match serde_json::value::to_raw_value(&value) {
            Ok(json) => self.conversation.set_field(name, json),
            Err(error) => {
                self.conversation.note_mistake(format!("field `{name}` is not JSON: {error}"));
            }
        }
        self
    }

    /// Sets an HTTP header, in place of any of that name. Its value is treated as a secret.
    pub fn header(
        mut self,
        name: impl TryInto<HeaderName>,
        value: impl TryInto<HeaderValue>,
    ) -> Self {
        self.conversation.set_header(name.try_into().ok(), value.try_into().ok());
        self
    }

    /// The request that asks again after an invalid answer to this one, as the clients do.
    ///
    /// It repeats the model's turn as it came, thinking and signatures included, and adds the
    /// violations. It is `None` where that cannot help: after any other kind of error, and where
    /// the server ignored the schema.
    ///
    /// ```
    /// use structout::{Request, api::{self, Api}};
    /// # #[derive(Debug, serde::Deserialize, structout::StructuredOutput)]
    /// # struct Review { #[structout(range(max = 5))] stars: u8 }
    /// # let body = r#"{"content":[{"type":"text","text":"{\"stars\":9}"}],"stop_reason":"end_turn"}"#;
    /// # let response = http::Response::new(body.as_bytes().to_vec());
    ///
    /// let api = api::Anthropic::new("key");
    /// let request = Request::<Review>::new("claude-opus-5").user("Rate this: superb.");
    /// let error = api.decode(&request, &response).unwrap_err();
    /// let again = api.encode(&request.ask_again(&error).unwrap())?;
    /// assert!(str::from_utf8(again.body()).unwrap().contains("/stars: must be at most 5"));
    /// # Ok::<(), structout::Error>(())
    /// ```
    #[must_use]
    pub fn ask_again(&self, error: &Error) -> Option<Self> {
        Some(Self { conversation: self.conversation.asking_again(error)?, output: PhantomData })
    }
}

impl<T> Clone for Request<T> {
    fn clone(&self) -> Self {
        Self { conversation: self.conversation.clone(), output: PhantomData }
    }
}

impl<T> fmt::Debug for Request<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request")
            .field("output", &std::any::type_name::<T>())
            .field("model", &self.conversation.model)
            .field("turns", &self.conversation.messages.len())
            .field("max_tokens", &self.conversation.max_tokens)
            .finish_non_exhaustive()
    }
}
