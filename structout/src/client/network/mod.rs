//! The HTTP client that both clients send with by default, so that they treat proxies,
//! certificates and connections alike.

mod proxy;

use std::collections::HashMap;
use std::io;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use futures_util::stream::{self, BoxStream};
use http::Uri;
use http::uri::{Authority, Scheme};

use self::proxy::Proxy;
pub(super) use self::proxy::ProxyFailure;
use crate::call::machine::Via;

const USER_AGENT: &str = concat!("structout/", env!("CARGO_PKG_VERSION"));
/// A reply that is not streamed is silent for minutes, and routers forget a silent connection.
const KEEP_ALIVE: Duration = Duration::from_secs(15);

pub(super) type Chunks = BoxStream<'static, io::Result<Bytes>>;
type Origin = (Option<Scheme>, Option<Authority>);

pub(super) struct Network {
    connect_timeout: Duration,
    /// The route to each server. A route is made on first use, since making one loads the root
    /// certificates and can fail.
    routes: Mutex<HashMap<Origin, Route>>,
}

/// The HTTP client for one server, and the proxy that it goes through.
#[derive(Clone)]
struct Route {
    client: reqwest::Client,
    proxy: Option<Proxy>,
}

impl Network {
    pub(super) fn new(connect_timeout: Duration) -> Self {
        Self { connect_timeout, routes: Mutex::default() }
    }

    /// Sends `request`. A proxy can answer plain HTTP itself, so such a response gets a [`Via`]
    /// among its extensions, by which an error can name the proxy.
    pub(super) async fn exchange(
        &self,
        request: http::Request<Vec<u8>>,
    ) -> io::Result<http::Response<Chunks>> {
        let Route { client, proxy } = self.route(request.uri())?;
        let is_tunneled = is_secure(request.uri());
        match (execute(&client, request).await, proxy) {
            (Ok(mut response), Some(proxy)) if !is_tunneled => {
                response.extensions_mut().insert(Via(proxy.to_string()));
                Ok(response)
            }
            (Err(cause), Some(proxy)) => {
                Err(io::Error::new(cause.kind(), ProxyFailure::Through(proxy, cause)))
            }
            (outcome, _) => outcome,
        }
    }

    fn route(&self, target: &Uri) -> io::Result<Route> {
        let origin = (target.scheme().cloned(), target.authority().cloned());
        let mut routes = self.routes.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(route) = routes.get(&origin) {
            return Ok(route.clone());
        }
        let proxy = Proxy::from_env(target).map_err(io::Error::other)?;
        let mut builder = reqwest::Client::builder()
            .user_agent(USER_AGENT)
            .connect_timeout(self.connect_timeout)
            .tcp_keepalive(KEEP_ALIVE);
        if proxy.is_none() {
            builder = builder.no_proxy();
        }
        if !is_secure(target) && !proxy.as_ref().is_some_and(|proxy| is_secure(proxy.uri())) {
            // Plain HTTP loads no root certificates, so that a local model can be reached from a
            // machine that has none.
            builder = builder.tls_certs_only([]);
        }
        let route = Route { client: build(builder).map_err(classify)?, proxy };
        routes.insert(origin, route.clone());
        Ok(route)
    }
}

fn is_secure(uri: &Uri) -> bool {
    uri.scheme() == Some(&Scheme::HTTPS)
}

/// Builds a client that follows no redirect, which could send the key's header to another server.
pub(super) fn build(builder: reqwest::ClientBuilder) -> reqwest::Result<reqwest::Client> {
    builder.redirect(reqwest::redirect::Policy::none()).build()
}

pub(super) async fn execute(
    client: &reqwest::Client,
    request: http::Request<Vec<u8>>,
) -> io::Result<http::Response<Chunks>> {
    let mut response =
        client.execute(request.try_into().map_err(classify)?).await.map_err(classify)?;
    let status = response.status();
    let headers = std::mem::take(response.headers_mut());
    let chunks = stream::try_unfold(response, async |mut response| {
        Ok(response.chunk().await.map_err(classify)?.map(|chunk| (chunk, response)))
    });
    let mut response = http::Response::new(Box::pin(chunks) as Chunks);
    *response.status_mut() = status;
    *response.headers_mut() = headers;
    Ok(response)
}

pub(crate) async fn within<T>(
    limit: Duration,
    work: impl Future<Output = io::Result<T>>,
) -> io::Result<T> {
    tokio::time::timeout(limit, work).await?
}

fn classify(error: reqwest::Error) -> io::Error {
    let kind = if error.is_timeout() { io::ErrorKind::TimedOut } else { io::ErrorKind::Other };
    // The URL is left out of the error, as a gateway's can have a secret in its query.
    io::Error::new(kind, error.without_url())
}
