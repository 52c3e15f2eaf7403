//! A transport for the blocking client that sends with ureq. Copy this file to use one.
//!
//! Turn on one of ureq's TLS features. ureq writes all that it sends and receives, keys included, to
//! the `log` crate at the `trace` level.

use std::io::{self, Read};

use structout::blocking::{Body, Timeouts, Transport};

/// The agent's own settings for redirects, statuses and these timeouts are overridden.
pub struct Ureq(pub ureq::Agent);

impl Transport for Ureq {
    fn send(
        &self,
        request: http::Request<Vec<u8>>,
        timeouts: Timeouts,
    ) -> io::Result<http::Response<Body>> {
        let request = (self.0)
            .configure_request(request)
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_connect(timeouts.connect)
            .timeout_global(timeouts.whole)
            .timeout_per_read(timeouts.idle)
            .timeout_per_write(timeouts.idle)
            .build();
        let response = self.0.run(request).map_err(classify)?;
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
