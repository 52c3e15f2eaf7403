//! A client that blocks the calling thread. Needs the feature `blocking`.

mod transport;

use std::sync::Arc;
use std::time::{Instant, SystemTime};
use std::{fmt, io};

use serde::de::DeserializeOwned;

pub use self::transport::{Body, Timeouts, Transport};
use super::Options;
use super::call::{Call, Clock, Exchange, Next};
use super::incoming::{Incoming, broken};
use crate::api::Api;
use crate::{Error, Reply, Request, Targets};

/// Sends requests to one API, with retries. Clones are cheap, and share their connections.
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
    api: Arc<A>,
    options: Options,
    transport: Arc<dyn Transport>,
}

impl<A: Api> Client<A> {
    /// A client for `api` with the default [`Options`], on ureq. Nothing is sent yet.
    pub fn new(api: A) -> Self {
        Self::with_options(api, Options::new())
    }

    /// A client for `api` with other limits.
    pub fn with_options(api: A, options: Options) -> Self {
        Self { api: Arc::new(api), options, transport: Arc::new(transport::default_agent()) }
    }

    /// Sends with an HTTP client of your own, or a [`Script`](crate::testing::Script).
    #[must_use]
    pub fn transport(self, transport: impl Transport) -> Self {
        Self { transport: Arc::new(transport), ..self }
    }

    /// Sends `request` and waits for its validated value, retrying and asking again where that can help.
    ///
    /// # Errors
    ///
    /// That of the last attempt, with the usage of them all: one from [`Api::encode`] or
    /// [`Api::decode`], or a failure of the connection, a timeout or a response that is too large.
    pub fn send<T>(&self, request: &Request<T>) -> Result<Reply<T>, Error>
    where
        T: Targets<A::Provider> + DeserializeOwned,
    {
        let mut call = Call::new(&*self.api, &self.options, request);
        loop {
            let (outgoing, started) = (call.begin()?, Instant::now());
            let exchange = self.exchange(outgoing);
            match call.end(exchange, Clock { now: SystemTime::now(), elapsed: started.elapsed() }) {
                Next::Done(outcome) => return outcome,
                Next::Again(wait) if wait.is_zero() => {}
                Next::Again(wait) => self.transport.sleep(wait),
            }
        }
    }

    fn exchange(&self, outgoing: http::Request<Vec<u8>>) -> Exchange {
        let timeouts = Timeouts {
            connect: Timeouts::limit(self.options.connect_timeout),
            whole: Timeouts::limit(self.options.read_timeout),
        };
        let (head, mut body) =
            self.transport.send(outgoing, timeouts).map_err(broken)?.into_parts();
        let mut incoming = Incoming::new(head, &self.options);
        let mut buffer = [0; 8192];
        loop {
            match body.read(&mut buffer) {
                Ok(0) => return Ok(incoming.finish()),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                read => incoming.push(read.map(|length| &buffer[..length]))?,
            }
        }
    }
}

impl<A: fmt::Debug> fmt::Debug for Client<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client")
            .field("api", &self.api)
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}
