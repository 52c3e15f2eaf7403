//! A client that blocks the calling thread. Needs the feature `blocking`.

use std::fmt;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;

use crate::api::Api;
use crate::{Error, ErrorKind, Reply, Request, Targets};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// As in the official SDKs. A reply that is not streamed sends nothing until it is whole.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);
const DEFAULT_MAX_RESPONSE_BYTES: u64 = 64 << 20;

/// Sends requests to one API. Clones share their connections.
///
/// It makes one attempt per call, follows no redirect, and obeys the usual proxy variables.
///
/// ```no_run
/// use structout::{Request, api, blocking::Client};
///
/// #[derive(serde::Deserialize, structout::StructuredOutput)]
/// struct Review {
///     stars: u8,
/// }
///
/// let client = Client::new(api::Anthropic::from_env()?);
/// let request = Request::<Review>::new("claude-opus-5").user("Rate this: superb.");
/// println!("{} stars", client.send(&request)?.value.stars);
/// # Ok::<(), structout::Error>(())
/// ```
#[derive(Clone)]
pub struct Client<A> {
    api: A,
    transport: Transport,
}

impl<A: Api> Client<A> {
    /// A client for `api`. Nothing is sent yet.
    pub fn new(api: A) -> Self {
        Self { api, transport: Transport::new() }
    }

    /// Limits a whole call, from connecting to the last byte. The default is ten minutes.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.transport.timeout = timeout;
        self
    }

    /// Limits a response's body. The default is 64 MiB.
    #[must_use]
    pub fn max_response_bytes(mut self, limit: u64) -> Self {
        self.transport.max_response_bytes = limit;
        self
    }

    /// Sends `request` and waits for its validated value.
    ///
    /// # Errors
    ///
    /// Those of [`Api::encode`] and [`Api::decode`], and [`Transport`](ErrorKind::Transport),
    /// [`Timeout`](ErrorKind::Timeout) or [`TooLarge`](ErrorKind::TooLarge) from the exchange.
    pub fn send<T>(&self, request: &Request<T>) -> Result<Reply<T>, Error>
    where
        T: Targets<A::Provider> + DeserializeOwned,
    {
        let outgoing = self.api.encode(request)?;
        let incoming = self.transport.exchange(outgoing).map_err(exchange_error)?;
        self.api.decode(request, &incoming)
    }
}

impl<A: fmt::Debug> fmt::Debug for Client<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client")
            .field("api", &self.api)
            .field("timeout", &self.transport.timeout)
            .field("max_response_bytes", &self.transport.max_response_bytes)
            .finish_non_exhaustive()
    }
}

#[derive(Clone)]
struct Transport {
    agent: ureq::Agent,
    timeout: Duration,
    max_response_bytes: u64,
}

impl Transport {
    fn new() -> Self {
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .user_agent(concat!("structout/", env!("CARGO_PKG_VERSION")))
            .build();
        Self {
            agent: config.into(),
            timeout: DEFAULT_TIMEOUT,
            max_response_bytes: DEFAULT_MAX_RESPONSE_BYTES,
        }
    }

    fn exchange(
        &self,
        request: http::Request<Vec<u8>>,
    ) -> Result<http::Response<Vec<u8>>, ureq::Error> {
        // A timeout too long for the clock, such as `Duration::MAX`, means none.
        let timeout = Instant::now().checked_add(self.timeout).map(|_| self.timeout);
        let request = self.agent.configure_request(request).timeout_global(timeout).build();
        let (head, body) = self.agent.run(request)?.into_parts();
        let body = body.into_with_config().limit(self.max_response_bytes).read_to_vec()?;
        Ok(http::Response::from_parts(head, body))
    }
}

fn exchange_error(cause: ureq::Error) -> Error {
    let mut error = match &cause {
        ureq::Error::Timeout(_) => Error::new(
            ErrorKind::Timeout,
            "no whole response came in time",
            "send it again, or raise the client's timeout",
        ),
        ureq::Error::BodyExceedsLimit(limit) => Error::new(
            ErrorKind::TooLarge,
            format!("the response is over {limit} bytes"),
            "ask for less, or raise max_response_bytes",
        ),
        _ => Error::new(
            ErrorKind::Transport,
            format!("the connection failed ({cause})"),
            "check the base URL and the network",
        ),
    };
    error.0.source = Some(Box::new(cause));
    error
}
