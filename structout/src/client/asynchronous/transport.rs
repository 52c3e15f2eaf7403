use std::time::Duration;
use std::{fmt, io};

use bytes::Bytes;
use futures_util::future::BoxFuture;
use futures_util::stream::BoxStream;

use crate::client::network::{self, Network};

/// A response's body as it arrives. Dropping it must close the connection.
pub type Body = BoxStream<'static, io::Result<Bytes>>;

/// What the async client sends with. [`Reqwest`] is one, and so is
/// [`Script`](crate::testing::Script).
///
/// An implementation returns any status as a response, and must follow no redirect: a key is in a
/// header. It limits the time to connect, and the client limits the rest. An error of the kind
/// [`TimedOut`](io::ErrorKind::TimedOut) is a timeout.
pub trait Transport: Send + Sync + 'static {
    /// Sends one request, and resolves once the response's head has come.
    fn send(
        &self,
        request: http::Request<Vec<u8>>,
    ) -> BoxFuture<'_, io::Result<http::Response<Body>>>;

    /// Waits before a retry.
    fn sleep(&self, duration: Duration) -> BoxFuture<'_, ()> {
        Box::pin(tokio::time::sleep(duration))
    }

    /// Whether a request needs its URL and its credentials. A transport that answers by itself, as from a
    /// recording, says no, and the client then works with neither.
    fn needs_address(&self) -> bool {
        true
    }
}

/// A reqwest client that follows no redirect.
///
/// ```
/// # use structout::{Client, api, client::Reqwest};
/// let builder = reqwest::Client::builder().pool_max_idle_per_host(8);
/// let client = Client::new(api::Anthropic::new("key")).transport(Reqwest::new(builder)?);
/// # Ok::<(), reqwest::Error>(())
/// ```
#[derive(Clone)]
pub struct Reqwest(reqwest::Client);

impl Reqwest {
    /// Builds a client from `builder`, with redirects turned off so that a key cannot follow one to
    /// another server. A finished client would be too late to change.
    ///
    /// # Errors
    ///
    /// Those of [`reqwest::ClientBuilder::build`].
    pub fn new(builder: reqwest::ClientBuilder) -> reqwest::Result<Self> {
        network::build(builder).map(Self)
    }
}

impl fmt::Debug for Reqwest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reqwest").finish_non_exhaustive()
    }
}

impl Transport for Reqwest {
    fn send(
        &self,
        request: http::Request<Vec<u8>>,
    ) -> BoxFuture<'_, io::Result<http::Response<Body>>> {
        Box::pin(network::execute(&self.0, request))
    }
}

impl Transport for Network {
    fn send(
        &self,
        request: http::Request<Vec<u8>>,
    ) -> BoxFuture<'_, io::Result<http::Response<Body>>> {
        Box::pin(self.exchange(request))
    }
}
