//! The default transport: the async client's own, run on a thread beside the caller's.

use std::io::{self, Read};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};

use bytes::{Buf, Bytes};
use futures_util::TryStreamExt;
use tokio::runtime::{Builder, Runtime};

use super::{Body, Timeouts, Transport};
use crate::client::network::{Chunks, Network, within};

impl Transport for Arc<Network> {
    fn send(
        &self,
        request: http::Request<Vec<u8>>,
        timeouts: Timeouts,
    ) -> io::Result<http::Response<Body>> {
        let network = Arc::clone(self);
        let limits = Limits { timeouts, sent: Instant::now() };
        let response = limits.wait(async move { network.exchange(request).await })?;
        Ok(response.map(|chunks| {
            Box::new(Download { chunks: Some(chunks), unread: Bytes::new(), limits }) as Body
        }))
    }
}

struct Limits {
    timeouts: Timeouts,
    sent: Instant,
}

impl Limits {
    /// Runs `work` on the background thread, within the time that is left. The caller waits on a
    /// channel, since Tokio's `block_on` panics inside another runtime.
    fn wait<T: Send + 'static>(
        &self,
        work: impl Future<Output = io::Result<T>> + Send + 'static,
    ) -> io::Result<T> {
        let left = self.timeouts.whole.map(|whole| whole.saturating_sub(self.sent.elapsed()));
        let limit = left.into_iter().chain(self.timeouts.idle).min().unwrap_or(Duration::MAX);
        let (sender, receiver) = mpsc::sync_channel(1);
        runtime()?.spawn(async move { sender.send(within(limit, work).await).is_ok() });
        receiver.recv().map_err(io::Error::other)?
    }
}

/// The runtime that all blocking clients share. It is never dropped, as dropping a runtime inside
/// another one panics.
fn runtime() -> io::Result<&'static Runtime> {
    static RUNTIME: OnceLock<io::Result<Runtime>> = OnceLock::new();
    let start = || {
        Builder::new_multi_thread().worker_threads(1).thread_name("structout").enable_all().build()
    };
    RUNTIME.get_or_init(start).as_ref().map_err(io::Error::other)
}

struct Download {
    /// `None` once a read has failed.
    chunks: Option<Chunks>,
    unread: Bytes,
    limits: Limits,
}

impl Read for Download {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() {
            let mut chunks = self.chunks.take().ok_or(io::ErrorKind::NotConnected)?;
            let (chunk, chunks) =
                self.limits.wait(async move { Ok((chunks.try_next().await?, chunks)) })?;
            self.chunks = Some(chunks);
            let Some(chunk) = chunk else { return Ok(0) };
            self.unread = chunk;
        }
        (&mut self.unread).reader().read(buffer)
    }
}
