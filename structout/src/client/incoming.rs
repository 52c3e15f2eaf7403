//! Gathers a response as it arrives, with no I/O.

use std::error::Error as _;
use std::io;

use http::response::Parts;

use super::Options;
use crate::{Error, ErrorKind, api};

pub(super) struct Incoming {
    head: Parts,
    body: Vec<u8>,
    limit: usize,
}

impl Incoming {
    pub(super) fn new(head: Parts, options: &Options) -> Self {
        Self { head, body: Vec::new(), limit: options.max_response_bytes }
    }

    pub(super) fn push(&mut self, chunk: io::Result<&[u8]>) -> Result<(), Error> {
        let chunk = chunk.map_err(|cause| self.annotate(broken(cause)))?;
        if chunk.len() > self.limit - self.body.len() {
            let problem = format!("the response is over {} bytes", self.limit);
            return Err(self.annotate(Error::new(
                ErrorKind::TooLarge,
                problem,
                "ask for less, or raise max_response_bytes",
            )));
        }
        self.body.extend_from_slice(chunk);
        Ok(())
    }

    pub(super) fn finish(self) -> http::Response<Vec<u8>> {
        http::Response::from_parts(self.head, self.body)
    }

    fn annotate(&self, mut error: Error) -> Error {
        error.0.status = Some(self.head.status);
        error.0.request_id = api::request_id(&self.head.headers);
        error
    }
}

/// The error for a transport's failure.
pub(super) fn broken(cause: io::Error) -> Error {
    let error = if cause.kind() == io::ErrorKind::TimedOut {
        Error::new(
            ErrorKind::Timeout,
            "no whole response came in time",
            "send it again, or raise the client's timeouts",
        )
    } else {
        // The outer errors say only that a request failed.
        let root = std::iter::successors(cause.source(), |error| (*error).source())
            .last()
            .unwrap_or(&cause);
        Error::new(
            ErrorKind::Transport,
            format!("the connection failed ({root})"),
            "check the base URL and the network",
        )
    };
    error.with_source(cause)
}
