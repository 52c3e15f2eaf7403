//! A transport that plays back a captured stream, one line at a time.

use std::io::{self, BufRead, Read};
use std::thread;
use std::time::Duration;

use structout::api;
use structout::blocking::{Body, Client, Timeouts, Transport};

pub const REPORT: &str = "Paying with a saved card gives a 500 since today. Account acct_8842.";

/// What SmolLM2-135M-Instruct on llama.cpp 9222 streamed when this example sent it [`REPORT`].
const CAPTURED: &[u8] = include_bytes!("captured.sse");

pub fn client(is_watched: bool) -> Client<api::Any> {
    let pause = Duration::from_millis(if is_watched { 35 } else { 0 });
    Client::new(api::OpenAiChat::new("key").into()).transport(Replay { rest: CAPTURED, pause })
}

#[derive(Clone)]
struct Replay {
    rest: &'static [u8],
    pause: Duration,
}

impl Transport for Replay {
    fn send(&self, _: http::Request<Vec<u8>>, _: Timeouts) -> io::Result<http::Response<Body>> {
        Ok(http::Response::new(Box::new(self.clone())))
    }
}

impl Read for Replay {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        thread::sleep(self.pause);
        let line = { self.rest }.skip_until(b'\n')?;
        self.rest.by_ref().take(line as u64).read(buffer)
    }
}
