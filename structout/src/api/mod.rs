//! Requests and replies in each provider's format, with no I/O.
//!
//! ```
//! use structout::api::{self, Api};
//!
//! #[derive(serde::Deserialize, structout::StructuredOutput)]
//! struct Review {
//!     stars: u8,
//! }
//!
//! let api = api::Anthropic::new("key");
//! let request = structout::Request::<Review>::new("claude-opus-5").user("Rate this: superb.");
//! let outgoing = api.encode(&request)?;
//! assert_eq!(outgoing.uri(), "https://api.anthropic.com/v1/messages");
//!
//! // Send `outgoing` with any HTTP client, and hand back what came.
//! let body = r#"{"content":[{"type":"text","text":"{\"stars\":5}"}],"stop_reason":"end_turn"}"#;
//! let incoming = http::Response::new(body.as_bytes().to_vec());
//! assert_eq!(api.decode(&request, &incoming)?.value.stars, 5);
//! # Ok::<(), structout::Error>(())
//! ```

mod anthropic;
mod body;
mod completion;
mod endpoint;
mod failure;
mod gemini;
mod message;
mod openai;
mod wire;

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

pub use self::anthropic::Anthropic;
pub use self::gemini::Gemini;
pub use self::openai::{OpenAiChat, OpenAiResponses};
use crate::provider::Provider;
use crate::{Error, Reply, Request, Targets};

/// One provider's HTTP API. The trait is sealed.
pub trait Api: wire::Wire + Sized {
    /// Whose schema rules the API follows. A type must target it to be used here.
    type Provider: Provider;

    /// Builds the HTTP request. The same request always gives the same bytes.
    ///
    /// # Errors
    ///
    /// [`Auth`](crate::ErrorKind::Auth) for a missing or malformed key.
    /// [`BadRequest`](crate::ErrorKind::BadRequest) for a bad base URL, model name, header or
    /// field, and for a conversation that is empty or ends on an assistant turn.
    fn encode<T: Targets<Self::Provider>>(
        &self,
        request: &Request<T>,
    ) -> Result<http::Request<Vec<u8>>, Error> {
        let schema = const { crate::schema::<T, Self::Provider>() };
        wire::encode(self, &request.conversation, schema)
    }

    /// Reads the response to `request` into a validated value.
    ///
    /// # Errors
    ///
    /// Anything but a finished, valid answer. The stop reason is read first, so a refusal or a
    /// cut-off is an error even when its text would parse.
    fn decode<T: Targets<Self::Provider> + DeserializeOwned>(
        &self,
        request: &Request<T>,
        response: &http::Response<Vec<u8>>,
    ) -> Result<Reply<T>, Error> {
        let completion = wire::finished_completion(self, response)?;
        match crate::read::read(&completion.text) {
            Ok(value) => Ok(completion.into_reply(value, response)),
            Err(violations) => {
                Err(wire::unreadable(completion, violations, &request.conversation, response))
            }
        }
    }

    /// The part of a request body that asks for a `T`, for requests built by hand.
    ///
    /// | API | It is the value of |
    /// |---|---|
    /// | [`Anthropic`] | `output_config.format` |
    /// | [`OpenAiResponses`] | `text.format` |
    /// | [`OpenAiChat`] | `response_format` |
    /// | [`Gemini`] | `generationConfig` |
    ///
    /// Put it in a struct that derives `Serialize`. `serde_json::json!` sorts keys, and the model
    /// writes fields in the schema's order.
    ///
    /// ```
    /// use structout::api::{self, Api};
    /// # #[derive(serde::Deserialize, structout::StructuredOutput)]
    /// # struct Review { stars: u8 }
    ///
    /// let format = api::Anthropic::format::<Review>();
    /// assert!(format.get().starts_with(r#"{"type":"json_schema","schema":{"#));
    /// ```
    fn format<T: Targets<Self::Provider>>() -> Box<RawValue> {
        let schema = const { crate::schema::<T, Self::Provider>() };
        body::fragment(|format| Self::write_format(format, schema))
    }
}
