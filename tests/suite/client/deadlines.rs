//! Every call ends, whatever the server does.

use std::io;
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::{StreamExt, stream};
use structout::ErrorKind::{RateLimited, Timeout};
use structout::client::{self, Options};
use structout::testing::Script;
use structout::{Client, api, blocking};
use tokio::time::{Instant, sleep};

use super::drivers::{Driver, Player, SILENCE, anthropic, once};
use super::server::{Server, Step};
use crate::api::{ANSWER, KEY, request};

const PING: &str = "event: ping\ndata: {\"type\":\"ping\"}\n\n";
const HOUR: Duration = Duration::from_secs(3600);

#[test]
fn a_send_that_streams_underneath_ends_at_the_deadline_and_is_not_retried() {
    let head = "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n";
    let pings = [vec![head.to_owned()], vec![PING.to_owned(); 3000]].concat();
    let options = Options::new().deadline(Duration::from_millis(250));
    for driver in Driver::ALL {
        for step in [Step::Drip(pings.clone(), Duration::from_millis(10)), SILENCE] {
            let (server, request) = (Server::script([step]), request().max_tokens(32_000));
            let error = driver.send(anthropic(&server), options.clone(), &request).unwrap_err();
            assert_eq!((error.kind(), error.attempts()), (Timeout, 1), "{driver:?}: {error}");
            server.wait_until(|log| log.closed == log.opened);
        }
    }
}

#[test]
fn a_wait_that_would_pass_the_deadline_ends_the_call() {
    for client in Player::BOTH {
        let limited = http::Response::builder().status(429).header("retry-after", "90");
        let script = Script::new().response(limited.body("").unwrap()).answer(ANSWER);
        let options = Options::new().deadline(Duration::from_secs(60));
        let error =
            client.send(api::Anthropic::new(KEY), options, &script, &request()).unwrap_err();
        assert_eq!((error.kind(), script.sleeps().len()), (RateLimited, 0));
    }
}

/// Sends a ping each second, for ever.
struct Pings;

impl client::Transport for Pings {
    fn send(
        &self,
        _: http::Request<Vec<u8>>,
    ) -> BoxFuture<'_, io::Result<http::Response<client::Body>>> {
        let pings = stream::repeat(()).then(async |()| {
            sleep(Duration::from_secs(1)).await;
            Ok(PING.into())
        });
        Box::pin(async { Ok(http::Response::new(pings.boxed())) })
    }
}

#[tokio::test(start_paused = true)]
async fn the_default_deadline_is_an_hour_or_a_longer_read_timeout() {
    for (options, limit) in [(Options::new(), HOUR), (once().read_timeout(2 * HOUR), 2 * HOUR)] {
        let client = Client::with_options(api::Anthropic::new(KEY), options).transport(Pings);
        let start = Instant::now();
        let error = client.send(&request().max_tokens(32_000)).await.unwrap_err();
        assert_eq!((error.kind(), start.elapsed().as_secs()), (Timeout, limit.as_secs()));
        assert!(error.to_string().ends_with("raise the client's deadline"), "{error}");
    }
}

/// Fails with the minutes that it was given.
struct Minutes;

impl blocking::Transport for Minutes {
    fn send(
        &self,
        _: http::Request<Vec<u8>>,
        timeouts: blocking::Timeouts,
    ) -> io::Result<http::Response<blocking::Body>> {
        let minutes = timeouts.whole.unwrap().as_secs().div_ceil(60);
        Err(io::Error::other(format!("{minutes} minutes")))
    }
}

#[test]
fn a_blocking_transport_is_given_the_default_deadline() {
    let client = blocking::Client::with_options(api::Anthropic::new(KEY), once());
    let error = client.transport(Minutes).send(&request().max_tokens(32_000)).unwrap_err();
    assert!(error.to_string().contains("(60 minutes)"), "{error}");
}
