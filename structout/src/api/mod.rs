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

#[doc(hidden)]
pub mod batch;
mod body;
mod calls;
mod completion;
mod failure;
mod host;
pub(crate) mod limit;
mod loose;
mod nesting;
mod pieces;
mod plan;
mod protocol;
pub(crate) mod stream;
pub(crate) mod wire;
mod written_call;

use self::completion::request_id;
pub(crate) use self::host::Endpoint;
pub use self::host::{
    Anthropic, Any, Azure, Compatible, Config, Gemini, Name, OpenAiChat, OpenAiResponses, Vertex,
};
pub(crate) use self::sealed::Sealed;
use crate::request::mode::Mode;
use crate::request::tools::ToolsFor;
use crate::schema::provider::Providers;
use crate::{Error, Reply, Request};

mod sealed {
    pub trait Sealed {
        fn endpoint(&self) -> &super::Endpoint;
    }
}

/// One way to reach a model. The trait is sealed.
pub trait Api: Sealed + Clone + Send + Sync + 'static {
    /// Whose schema rules the API follows. A type must target it to be used here.
    type Provider: Providers;

    /// Builds the HTTP request. The same request always gives the same bytes.
    ///
    /// # Errors
    ///
    /// [`Auth`](crate::ErrorKind::Auth) for a missing or malformed key.
    /// [`BadRequest`](crate::ErrorKind::BadRequest) for a bad base URL, model name, header or
    /// field, and for a conversation that is empty or ends on an assistant turn.
    fn encode<T, K, M>(&self, request: &Request<T, K, M>) -> Result<http::Request<Vec<u8>>, Error>
    where
        K: ToolsFor<Self::Provider>,
        M: Mode<T, Self::Provider>,
    {
        wire::encode(
            self.endpoint(),
            &wire::plan::<T, K, M, Self::Provider>(self.endpoint(), request, false)?,
        )
    }

    /// Builds the HTTP request for a streamed response, which a
    /// [`Decoder`](crate::stream::Decoder) reads.
    ///
    /// # Errors
    ///
    /// Those of [`encode`](Self::encode).
    fn encode_stream<T, K, M>(
        &self,
        request: &Request<T, K, M>,
    ) -> Result<http::Request<Vec<u8>>, Error>
    where
        K: ToolsFor<Self::Provider>,
        M: Mode<T, Self::Provider>,
    {
        wire::encode(
            self.endpoint(),
            &wire::plan::<T, K, M, Self::Provider>(self.endpoint(), request, true)?,
        )
    }

    /// Reads the response to `request` into a validated value, or with tools into a
    /// [`Turn`](crate::tools::Turn).
    ///
    /// # Errors
    ///
    /// Anything but a finished, valid answer. The stop reason is read first, so a refusal or a
    /// cut-off is an error even when its text would parse.
    fn decode<T, K, M>(
        &self,
        request: &Request<T, K, M>,
        response: &http::Response<Vec<u8>>,
    ) -> Result<Reply<K::Outcome<T>>, Error>
    where
        K: ToolsFor<Self::Provider>,
        M: Mode<T, Self::Provider>,
    {
        wire::decode::<T, K, M, Self::Provider>(self.endpoint(), &request.conversation, response)
    }
}
