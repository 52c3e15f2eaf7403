//! Typed values that fill in as a model writes them, at a cost that is linear in their size.
//!
//! [`Parser`] reads the JSON of an answer, and [`Decoder`] the events of a streamed response. Neither
//! does I/O. The clients' `stream` joins the two.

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
