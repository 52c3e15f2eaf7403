//! What to ask a model, in no provider's format.

mod conversation;
mod fields;

use std::fmt;
use std::marker::PhantomData;

use http::{HeaderName, HeaderValue};
use serde::Serialize;

pub(crate) use self::conversation::{Conversation, Message, Part};
pub(crate) use self::fields::{Field, Fields};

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
        self.conversation.push_user(Part::Text(text.into()));
        self
    }

    /// Adds an earlier answer from the model. A user turn must follow it.
    pub fn assistant(mut self, text: impl Into<String>) -> Self {
        self.conversation.messages.push(Message::Assistant(text.into()));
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
