//! Typed values that fill in as a model writes them, at a cost that is linear in their size.
//!
//! [`Parser`] reads the JSON of an answer, and [`Decoder`] the events of a streamed response. Neither
//! does I/O. The clients' `stream` joins the two.

pub use crate::api::stream::{Decoder, Event};
#[cfg(any(feature = "blocking", feature = "client"))]
pub use crate::client::update::Update;
pub use crate::read::stream::{Change, ChangeKind, Parser};
use crate::{Request, Streamable};

impl<T: Streamable> Parser<T> {
    /// A parser that knows the [choices](Request::choices) of `request`.
    pub fn for_request<K, M>(request: &Request<T, K, M>) -> Self {
        Self::with_choices(request.conversation.choices.clone())
    }
}
