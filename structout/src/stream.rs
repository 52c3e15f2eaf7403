//! Typed values that fill in as a model writes them, at a cost that is linear in their size.
//!
//! [`Parser`] reads the JSON of an answer, and [`Decoder`] the events of a streamed response. Neither
//! does I/O. The clients' `stream` joins the two.
//!
//! [`Partial`](crate::Partial) says when each part of a value appears. With prompted JSON the partial
//! fills in after a think block or a code fence, but not after other prose. With tags it stays empty,
//! and a run-time schema has only [`changes`](Parser::changes). The events and the outcome come either
//! way.
//!
//! # When a stream fails
//!
//! - A stream that ends before the server says why the model stopped is a
//!   [`Transport`](crate::ErrorKind::Transport) error, never a value. So is one that goes on after its
//!   stop reason and then breaks off, or starts over as another message.
//! - A model that is held to a schema can write white space until its token limit. A stream is ended as
//!   [`Truncated`](crate::ErrorKind::Truncated) after 1,000 such bytes in a row outside a string, in a
//!   JSON answer or in a tool's arguments.
//! - An error that comes in the stream has the kind that it would have had as a response. Like a broken
//!   stream's error, it keeps the text and the usage so far.
//! - A cut-off or a refusal stands even if an ordinary stop reason follows it.
//! - A keep-alive, or an event with an unknown name, is skipped. One of the API's own events that
//!   cannot be read is a [`Protocol`](crate::ErrorKind::Protocol) error, as it may have held part of
//!   the answer.
//!
//! Nothing is read after the API's last event, so an HTTP/1.1 connection may not be kept for the next
//! call.

#[cfg(any(feature = "blocking", feature = "client"))]
pub use crate::call::machine::Update;
#[cfg(feature = "request")]
pub use crate::call::stream_decoder::Decoder;
#[cfg(feature = "request")]
pub use crate::providers::protocol::stream::Event;
pub use crate::read::stream::partial::Whole;
pub use crate::read::stream::{Change, ChangeKind, Parser, Patch};
#[cfg(feature = "request")]
use crate::{Request, Streamable};

#[cfg(feature = "request")]
impl<T: Streamable> Parser<T> {
    /// A parser that knows the [choices](Request::choices), sources and [checks](Request::check) of
    /// `request`, and its schema if that came at run time.
    pub fn for_request<K, M>(request: &Request<T, K, M>) -> Self {
        Self::knowing(request.conversation.given())
    }
}
