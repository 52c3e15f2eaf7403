use std::io::{self, Read};
use std::thread;
use std::time::{Duration, Instant};

/// A response's body as it arrives. Dropping it must close the connection.
pub type Body = Box<dyn Read + Send>;

/// What the blocking client sends with. [`Script`](crate::testing::Script) is one, and you can write
/// one for another HTTP client, such as ureq.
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

    /// Whether a request needs its URL and its credentials. A transport that answers by itself, as from a
    /// recording, says no, and the client then works with neither.
    fn needs_address(&self) -> bool {
        true
    }
}

/// The limits that a [`Transport`] keeps to. `None` is no limit.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Timeouts {
    /// The limit for making the connection.
    pub connect: Option<Duration>,
    /// The limit for the whole exchange, to the last byte of the body.
    pub whole: Option<Duration>,
    /// The limit for each wait for more of the response.
    pub idle: Option<Duration>,
}

impl Timeouts {
    pub(super) fn new(connect: Duration, whole: Duration, idle: Option<Duration>) -> Self {
        // A timeout too long for the clock, such as `Duration::MAX`, means none.
        let limit = |timeout: Duration| {
            Instant::now().checked_add(timeout.saturating_mul(2)).map(|_| timeout)
        };
        Self { connect: limit(connect), whole: limit(whole), idle: idle.and_then(limit) }
    }
}
