use std::io::{self, Read};
use std::thread;
use std::time::{Duration, Instant};

use crate::client::{Options, USER_AGENT};

/// A response's body as it arrives. Dropping it must close the connection.
pub type Body = Box<dyn Read + Send>;

/// What the blocking client sends with. [`ureq::Agent`] is one, and so is
/// [`Script`](crate::testing::Script).
///
/// An implementation returns any status as a response, and must follow no redirect: a key is in a
/// header. An error of the kind [`TimedOut`](io::ErrorKind::TimedOut) is a timeout.
pub trait Transport: Send + Sync + 'static {
    /// Sends one request, and returns once the response's head has come.
    fn send(
        &self,
        request: http::Request<Vec<u8>>,
        timeouts: Timeouts,
    ) -> io::Result<http::Response<Body>>;

    /// Waits before a retry.
    fn sleep(&self, duration: Duration) {
        thread::sleep(duration);
    }
}

/// The limits that a [`Transport`] keeps to. `None` is no limit.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Timeouts {
    /// For making the connection.
    pub connect: Option<Duration>,
    /// For the whole exchange, to the last byte of the body.
    pub whole: Option<Duration>,
    /// For each wait for more of the response.
    pub idle: Option<Duration>,
}

impl Timeouts {
    pub(super) fn new(options: &Options, is_streamed: bool) -> Self {
        // A timeout too long for the clock, such as `Duration::MAX`, means none.
        let limit = |timeout: Duration| {
            Instant::now().checked_add(timeout.saturating_mul(2)).map(|_| timeout)
        };
        Self {
            connect: limit(options.connect_timeout),
            whole: limit(options.read_timeout).filter(|_| !is_streamed),
            idle: limit(options.idle_limit()).filter(|_| is_streamed),
        }
    }
}

/// The agent's own settings for redirects, statuses and these timeouts are overridden.
impl Transport for ureq::Agent {
    fn send(
        &self,
        request: http::Request<Vec<u8>>,
        timeouts: Timeouts,
    ) -> io::Result<http::Response<Body>> {
        let request = self
            .configure_request(request)
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_connect(timeouts.connect)
            .timeout_global(timeouts.whole)
            .timeout_per_read(timeouts.idle)
            .timeout_per_write(timeouts.idle)
            .build();
        let response = self.run(request).map_err(classify)?;
        Ok(response.map(|body| Box::new(Classified(body.into_reader())) as Body))
    }
}

pub(super) fn default_agent() -> ureq::Agent {
    const IDLE_CONNECTIONS: usize = 100;
    let config = ureq::Agent::config_builder().user_agent(USER_AGENT);
    config
        .max_idle_connections(IDLE_CONNECTIONS)
        .max_idle_connections_per_host(IDLE_CONNECTIONS)
        .build()
        .into()
}

/// ureq's timeouts are not of the kind that `io` has for them.
fn classify(error: ureq::Error) -> io::Error {
    match error {
        ureq::Error::Timeout(_) => io::Error::new(io::ErrorKind::TimedOut, error),
        other => other.into_io(),
    }
}

struct Classified<R>(R);

impl<R: Read> Read for Classified<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| classify(error.into()))
    }
}
