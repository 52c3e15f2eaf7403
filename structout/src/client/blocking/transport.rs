use std::io::{self, Read};
use std::thread;
use std::time::{Duration, Instant};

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

/// The agent's own settings for redirects, statuses and these timeouts are overridden. ureq writes
/// all that it sends and receives to the `log` crate at the `trace` level.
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

/// Converts ureq's error, and gives a timeout the kind `TimedOut`, which ureq does not.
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
