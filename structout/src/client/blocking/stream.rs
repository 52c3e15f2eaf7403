use std::fmt;
use std::iter::FusedIterator;
use std::marker::PhantomData;

use crate::client::progress::{Progress, already_over};
use crate::stream::{Parser, Patch, Update};
use crate::{Error, Reply, Streamable};

/// A reply as it arrives, from [`Client::stream`](super::Client::stream). Dropping it closes the connection.
///
/// `V` is the `T`, or with tools a [`Turn`](crate::tools::Turn). `S` holds the handler of a tool loop.
#[must_use = "nothing is sent until it is iterated"]
pub struct Stream<T: Streamable, V = T, S = Box<dyn FnMut() -> Result<Update<V>, Error> + Send>> {
    pub(super) next: S,
    pub(super) outcome: PhantomData<fn() -> V>,
    pub(super) progress: Progress<T>,
}

impl<T: Streamable, V, S: FnMut() -> Result<Update<V>, Error>> Stream<T, V, S> {
    /// What has arrived so far. It has not been validated.
    pub fn partial(&self) -> &T::Root {
        self.parser().partial()
    }

    /// What has changed in the serialized partial since the last call. See [`Parser::patch`].
    pub fn patch(&mut self) -> Patch {
        self.progress.parser.patch()
    }

    /// The same with no `append`. See [`Parser::standard_patch`].
    pub fn standard_patch(&mut self) -> Patch {
        self.progress.parser.standard_patch()
    }

    /// The stream's parser, which tells what the last update [changed](Parser::changes) and which
    /// list [items](Parser::items) it closed.
    pub fn parser(&self) -> &Parser<T> {
        &self.progress.parser
    }

    /// Reads the rest, and gives the outcome.
    ///
    /// # Errors
    ///
    /// The stream's own, or [`BadRequest`](crate::ErrorKind::BadRequest) if its last item has been taken.
    pub fn finish(mut self) -> Result<Reply<V>, Error> {
        self.find_map(|update| update.map(Update::into_reply).transpose())
            .unwrap_or_else(|| Err(already_over()))
    }
}

impl<T: Streamable, V, S: FnMut() -> Result<Update<V>, Error>> Iterator for Stream<T, V, S> {
    type Item = Result<Update<V>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        (!self.progress.is_over)
            .then(&mut self.next)
            .inspect(|update| self.progress.observe(update))
    }
}

impl<T: Streamable, V, S: FnMut() -> Result<Update<V>, Error>> FusedIterator for Stream<T, V, S> {}

impl<T: Streamable, V, S: FnMut() -> Result<Update<V>, Error>> fmt::Debug for Stream<T, V, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream").field("parser", self.parser()).finish_non_exhaustive()
    }
}
