use std::fmt;

use crate::api::{Api, decoder, query};
use crate::call::{Decode, Failure, Query, Receiver};
use crate::providers::protocol::stream::Event;
use crate::request::mode::Mode;
use crate::request::tools::{Offer, OfferedTo};
use crate::{Error, Reply, Request};

/// Reads the response to [`Api::encode_stream`] as it arrives, with no I/O.
///
/// ```
/// use structout::api::{self, Api};
/// use structout::stream::{Decoder, Event};
/// # #[derive(serde::Deserialize, structout::StructuredOutput)]
/// # struct Review { stars: u8 }
///
/// let api = api::OpenAiChat::new("key");
/// let request = structout::Request::<Review>::new("gpt-5.6-terra").user("Rate this: superb.");
/// let outgoing = api.encode_stream(&request)?;
/// # let head = http::Response::new(());
///
/// // Send it with any HTTP client, and hand over the response's head and then its bytes.
/// let mut decoder = Decoder::new(&api, &request, &head);
/// let events = decoder.push(br#"data: {"choices":[{"delta":{"content":"{\"stars\":5}"},"finish_reason":"stop"}]}"#);
/// assert!(events.is_empty());
/// assert_eq!(decoder.push(b"\n\ndata: [DONE]\n\n"), [Event::Text(r#"{"stars":5}"#.into())]);
/// assert_eq!(decoder.finish()?.value.stars, 5);
/// # Ok::<(), structout::Error>(())
/// ```
pub struct Decoder<V> {
    receiver: Receiver,
    query: Query<'static>,
    decode: Decode<V>,
}

impl<V> Decoder<V> {
    /// A decoder for the response to `request`. Only the status and the headers of `head` are read.
    pub fn new<A: Api, T, K, M, B>(
        api: &A,
        request: &Request<T, K, M>,
        head: &http::Response<B>,
    ) -> Self
    where
        K: OfferedTo<A::Provider> + Offer<Outcome<T> = V>,
        M: Mode<T, A::Provider>,
    {
        let query = query(api, request).into_owned();
        let receiver = Receiver::new(&query, head.status(), head.headers().clone(), true);
        Self { receiver, query, decode: decoder::<A, T, K, M>() }
    }

    /// Limits the size of the response. The default is 64 MiB.
    #[must_use]
    pub fn max_bytes(mut self, limit: usize) -> Self {
        self.receiver.max_bytes = limit;
        self
    }

    /// Takes the next bytes, which can end anywhere, and returns the events that they complete. Any
    /// error comes from [`finish`](Self::finish).
    pub fn push(&mut self, bytes: &[u8]) -> &[Event] {
        self.receiver.push(bytes);
        &self.receiver.events
    }

    /// Whether the stream has ended, failed or passed its limit, so that there is no need to read on.
    pub fn is_over(&self) -> bool {
        self.receiver.is_over()
    }

    /// Ends the stream, and returns what [`Api::decode`] would give for the whole response.
    ///
    /// # Errors
    ///
    /// Those of [`Api::decode`], an error that came in the stream, and
    /// [`Transport`](crate::ErrorKind::Transport) if it ended early. Each keeps the text and the
    /// usage so far.
    pub fn finish(self) -> Result<Reply<V>, Error> {
        let decode = |response: &_| self.decode.at_once(&self.query, response);
        self.receiver.finish(&self.query, None, decode).map_err(Failure::into_error)
    }
}

impl<V> fmt::Debug for Decoder<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Decoder").field("is_over", &self.is_over()).finish_non_exhaustive()
    }
}
