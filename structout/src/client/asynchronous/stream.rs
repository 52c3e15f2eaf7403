use std::fmt;
use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll};

use futures_util::{Stream as Updates, StreamExt};

use crate::client::progress::{Progress, already_over};
use crate::stream::{Parser, Patch, Update};
use crate::{Error, Reply, Streamable};

type Item<V> = Result<Update<V>, Error>;

/// A reply as it arrives, from [`Client::stream`](crate::Client::stream). Dropping it closes the connection.
///
/// It is a `futures::Stream`. `V` is the `T`, or with tools a [`Turn`](crate::tools::Turn).
/// `S` holds the handler of a tool loop.
#[must_use = "nothing is sent until it is polled"]
pub struct Stream<T: Streamable, V = T, S: ?Sized = dyn Updates<Item = Item<V>> + Send> {
    updates: Pin<Box<S>>,
    progress: Box<Progress<T>>,
    outcome: PhantomData<fn() -> V>,
}

impl<T: Streamable, V, S: Updates<Item = Item<V>> + ?Sized> Stream<T, V, S> {
    pub(super) fn new(updates: Pin<Box<S>>, progress: Progress<T>) -> Self {
        Self { updates, progress: Box::new(progress), outcome: PhantomData }
    }

    /// The next item. It is safe to cancel, as in `select!`.
    pub async fn next(&mut self) -> Option<Result<Update<V>, Error>> {
        StreamExt::next(self).await
    }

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
    pub async fn finish(mut self) -> Result<Reply<V>, Error> {
        loop {
            if let Some(reply) = Self::next(&mut self).await.ok_or_else(already_over)??.into_reply()
            {
                return Ok(reply);
            }
        }
    }
}

impl<T: Streamable, V, S: Updates<Item = Item<V>> + ?Sized> futures_util::Stream
    for Stream<T, V, S>
{
    type Item = Result<Update<V>, Error>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        if self.progress.is_over {
            return Poll::Ready(None);
        }
        self.updates
            .poll_next_unpin(context)
            .map(|update| update.inspect(|update| self.progress.observe(update)))
    }
}

impl<T: Streamable, V, S: Updates<Item = Item<V>> + ?Sized> fmt::Debug for Stream<T, V, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream").field("parser", self.parser()).finish_non_exhaustive()
    }
}
