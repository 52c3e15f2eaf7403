use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{fmt, io};

use bytes::Bytes;
use futures_util::future::BoxFuture;
use futures_util::stream::{self, BoxStream};

use crate::client::USER_AGENT;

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
    /// Takes a builder, since a finished client cannot be kept from sending a key on to where a
    /// redirect points.
    ///
    /// # Errors
    ///
    /// Those of [`reqwest::ClientBuilder::build`].
    pub fn new(builder: reqwest::ClientBuilder) -> reqwest::Result<Self> {
        builder.redirect(reqwest::redirect::Policy::none()).build().map(Self)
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
        Box::pin(async move {
            let mut response =
                self.0.execute(request.try_into().map_err(classify)?).await.map_err(classify)?;
            let (status, headers) = (response.status(), std::mem::take(response.headers_mut()));
            let chunks = stream::try_unfold(response, async |mut response| {
                Ok(response.chunk().await.map_err(classify)?.map(|chunk| (chunk, response)))
            });
            let mut response = http::Response::new(Box::pin(chunks) as Body);
            (*response.status_mut(), *response.headers_mut()) = (status, headers);
            Ok(response)
        })
    }
}

fn classify(error: reqwest::Error) -> io::Error {
    let kind = if error.is_timeout() { io::ErrorKind::TimedOut } else { io::ErrorKind::Other };
    // A gateway's URL can have a secret in its query.
    io::Error::new(kind, error.without_url())
}

/// Built when it is first used, as that loads the root certificates and can fail.
pub(super) struct DefaultTransport {
    connect_timeout: Duration,
    built: OnceLock<Result<Reqwest, Arc<reqwest::Error>>>,
}

impl DefaultTransport {
    pub(super) fn new(connect_timeout: Duration) -> Self {
        Self { connect_timeout, built: OnceLock::new() }
    }
}

impl Transport for DefaultTransport {
    fn send(
        &self,
        request: http::Request<Vec<u8>>,
    ) -> BoxFuture<'_, io::Result<http::Response<Body>>> {
        let build = || {
            Reqwest::new(
                reqwest::Client::builder()
                    .user_agent(USER_AGENT)
                    .connect_timeout(self.connect_timeout),
            )
        };
        match self.built.get_or_init(|| build().map_err(Arc::new)) {
            Ok(transport) => transport.send(request),
            Err(error) => Box::pin(std::future::ready(Err(io::Error::other(Arc::clone(error))))),
        }
    }
}
