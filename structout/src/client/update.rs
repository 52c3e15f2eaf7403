//! What both clients' streams yield, and the partial value that they keep.

use crate::mode::Form;
use crate::stream::{Event, Parser};
use crate::{Error, ErrorKind, Reply, Request, Streamable};

/// An item of a client's stream. The last is [`Done`](Self::Done) or an error.
#[derive(Debug)]
pub enum Update<V> {
    /// Something has arrived, and the stream's partial value is up to date with it.
    Event(Event),
    /// The whole, validated reply.
    Done(Reply<V>),
}

impl<V> Update<V> {
    pub(super) fn into_reply(self) -> Option<Reply<V>> {
        match self {
            Self::Event(_) => None,
            Self::Done(reply) => Some(reply),
        }
    }
}

/// The part of a stream that is the same in both clients.
pub(super) struct Progress<T: Streamable> {
    pub(super) parser: Parser<T>,
    pub(super) is_over: bool,
}

impl<T: Streamable> Progress<T> {
    pub(super) fn new<K, M>(request: &Request<T, K, M>, form: Form) -> Self {
        Self { parser: Parser::for_request(request).reading(form), is_over: false }
    }

    /// Text that is not JSON only stops the partial: the stop reason may yet show it to be a refusal.
    pub(super) fn observe<V>(&mut self, update: &Result<Update<V>, Error>) {
        self.is_over = !matches!(update, Ok(Update::Event(_)));
        match update {
            Ok(Update::Event(Event::Text(text))) => self.parser.feed(text.as_bytes()),
            Ok(Update::Event(Event::Restart)) => self.parser.restart(),
            _ => self.parser.feed(b""),
        }
    }
}

pub(super) fn already_over() -> Error {
    Error::new(
        ErrorKind::BadRequest,
        "the stream has already given its outcome",
        "take it from the last item",
    )
}
