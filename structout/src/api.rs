//! Requests and replies in each provider's format, with no I/O.
//!
//! Each API's `from_env` reads the variables that its official SDK reads, while `new` and `base_url`
//! read none, except for [`Any::new`]. Spaces around a key or a URL are trimmed. A base URL may have a
//! path, a query and a trailing slash. A region or a resource is a name of letters, digits and hyphens.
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

use std::borrow::Cow;

use structout_core::schema::variety::Dialects;

pub(crate) use self::sealed::Sealed;
use crate::call::{Checking, Decode, Failure, Query};
use crate::providers::endpoint::Endpoint;
pub use crate::providers::host::*;
use crate::request::Output;
pub use crate::request::conversation::Ability;
use crate::request::mode::Mode;
use crate::request::tools::OfferedTo;
use crate::{Error, Reply, Request};

mod sealed {
    pub trait Sealed {
        fn endpoint(&self) -> &super::Endpoint;
    }
}

/// One way to reach a model. The trait is sealed: for a host of your own, see [`Host`].
pub trait Api: Sealed + Clone + Send + Sync + 'static {
    /// Whose schema rules the API follows. A type must target it to be used here.
    type Provider: Dialects;

    /// Builds the HTTP request. The same request always gives the same body.
    ///
    /// ```
    /// use structout::Request;
    /// use structout::api::{self, Api};
    /// # #[derive(Debug, serde::Deserialize, structout::StructuredOutput)]
    /// # struct Review { stars: u8 }
    ///
    /// let request = Request::<Review>::new("claude-opus-5").user("Rate this: superb.");
    /// let outgoing = api::Anthropic::new("key").encode(&request)?;
    /// assert_eq!(outgoing.headers()["x-api-key"], "key");
    ///
    /// let body: serde_json::Value = serde_json::from_slice(outgoing.body())?;
    /// assert_eq!(body["output_config"]["format"]["schema"]["required"][0], "stars");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Auth`](crate::ErrorKind::Auth) for a missing or malformed key.
    /// [`BadRequest`](crate::ErrorKind::BadRequest) for a bad base URL, model name, header or
    /// field, and for a conversation that is empty or ends on an assistant turn.
    fn encode<T, K, M>(&self, request: &Request<T, K, M>) -> Result<http::Request<Vec<u8>>, Error>
    where
        K: OfferedTo<Self::Provider>,
        M: Mode<T, Self::Provider>,
    {
        query(self, request).encode(false)
    }

    /// Builds the HTTP request for a streamed response, which a
    /// [`Decoder`](crate::stream::Decoder) reads.
    ///
    /// ```
    /// use structout::api::{Anthropic, Api};
    ///
    /// let request = structout::Request::text("claude-opus-5").user("Hello.");
    /// let outgoing = Anthropic::new("key").encode_stream(&request)?;
    /// let body: serde_json::Value = serde_json::from_slice(outgoing.body())?;
    /// assert_eq!(body["stream"], true);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`encode`](Self::encode).
    fn encode_stream<T, K, M>(
        &self,
        request: &Request<T, K, M>,
    ) -> Result<http::Request<Vec<u8>>, Error>
    where
        K: OfferedTo<Self::Provider>,
        M: Mode<T, Self::Provider>,
    {
        query(self, request).encode(true)
    }

    /// Reads the response to `request` into a validated value, or with tools into a
    /// [`Turn`](crate::tools::Turn).
    ///
    /// ```
    /// use structout::api::{self, Api};
    /// use structout::{ErrorKind, Request, http};
    /// # #[derive(Debug, serde::Deserialize, structout::StructuredOutput)]
    /// # struct Review { stars: u8 }
    ///
    /// let api = api::OpenAiChat::new("key");
    /// let request = Request::<Review>::new("gpt-5.6-terra").user("Rate this: superb.");
    ///
    /// let body = r#"{"choices":[{"message":{"content":"{\"stars\":5}"},"finish_reason":"stop"}]}"#;
    /// assert_eq!(api.decode(&request, &http::Response::new(body.into()))?.value.stars, 5);
    ///
    /// let limited = http::Response::builder().status(429).body(Vec::new())?;
    /// assert_eq!(api.decode(&request, &limited).unwrap_err().kind(), ErrorKind::RateLimited);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
        K: OfferedTo<Self::Provider>,
        M: Mode<T, Self::Provider>,
    {
        let decode = decoder::<Self, T, K, M>();
        decode.at_once(&query(self, request), response).map_err(Failure::into_error)
    }
}

pub(crate) fn query<'a, A: Api, T, K: OfferedTo<A::Provider>, M: Mode<T, A::Provider>>(
    api: &'a A,
    request: &'a Request<T, K, M>,
) -> Query<'a> {
    Query {
        endpoint: Cow::Borrowed(api.endpoint()),
        conversation: Cow::Borrowed(&request.conversation),
        output: Output::of::<A::Provider, T, K, M>(request),
        given_turns: request.conversation.history.messages.len(),
        position: 0,
        checking: Checking::AtOnce,
        is_batched: false,
        is_repeatable: false,
        is_addressed: true,
    }
}

pub(crate) fn decoder<A: Api, T, K: OfferedTo<A::Provider>, M: Mode<T, A::Provider>>()
-> Decode<K::Outcome<T>> {
    Decode::new::<A::Provider, T, K, M>()
}
