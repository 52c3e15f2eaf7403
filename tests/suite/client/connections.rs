//! What goes over a connection, and every way for one to go wrong.

use std::time::Duration;

use structout::ErrorKind::{Protocol, Timeout, TooLarge, Transport};
use structout::api::{self, Any, Api};
use structout::client::Options;
use structout::{Attachment, Client, blocking};

use super::drivers::{Driver, SILENCE, anthropic, once, runtime, success, unfinished};
use super::server::{Server, Step, response};
use crate::api::{ANSWER, KEY, Wire, request, review};

#[test]
fn what_is_sent_is_what_encode_gives() {
    let request =
        request().user("é\n").attach(Attachment::pdf(vec![7; 200_000])).header("x-team", "a");
    for (driver, wire) in
        Driver::ALL.into_iter().flat_map(|driver| Wire::ALL.map(|wire| (driver, wire)))
    {
        let server = Server::script([Step::Send(response(200, "", wire.finished(ANSWER)))]);
        let url = format!("{}/gateway?team=a", server.url());
        let api: Any = match wire {
            Wire::Anthropic => api::Anthropic::new(KEY).base_url(url).into(),
            Wire::Chat => api::OpenAiChat::new(KEY).base_url(url).into(),
            Wire::Responses => api::OpenAiResponses::new(KEY).base_url(url).into(),
            Wire::Gemini => api::Gemini::new(KEY).base_url(url).into(),
        };
        let encoded = api.encode(&request).unwrap();
        let reply = driver.send(api, once(), &request).unwrap();
        assert_eq!((reply.value, reply.request_id.as_deref()), (review(), Some("req_1")));

        let sent = server.log(|log| log.requests[0].clone());
        assert!(sent.body() == encoded.body(), "{driver:?} {wire:?}");
        assert_eq!(sent.method(), encoded.method());
        assert_eq!(sent.uri().path_and_query(), encoded.uri().path_and_query());
        for (name, value) in encoded.headers() {
            assert!(sent.headers().get_all(name).iter().eq([value]), "{driver:?} {name}");
        }
    }
}

#[test]
fn a_dropped_connection_is_a_transport_error() {
    let cases = [
        ("", None),
        ("HTTP/1.1 200 OK\r\nconte", None),
        ("not HTTP\r\n\r\n", None),
        (&unfinished(), Some("req_1")),
    ];
    for driver in Driver::ALL {
        for (text, request_id) in cases {
            let error =
                driver.ask(&Server::script([Step::Hangup(text.into())]), once()).unwrap_err();
            assert_eq!(
                (error.kind(), error.request_id()),
                (Transport, request_id),
                "{driver:?} {text}"
            );
        }
    }
}

#[test]
fn a_chunked_body_with_no_last_chunk_is_not_a_value() {
    let body = Wire::Anthropic.finished(ANSWER).to_string();
    let text = format!(
        "HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n{:x}\r\n{body}\r\n",
        body.len()
    );
    for driver in Driver::ALL {
        let error = driver.ask(&Server::script([Step::Hangup(text.clone())]), once()).unwrap_err();
        assert_eq!(error.kind(), Transport, "{driver:?}");
    }
}

#[test]
fn a_dropped_connection_is_retried() {
    for driver in Driver::BOTH {
        let server = Server::script([
            Step::Hangup(String::new()),
            Step::Hangup(unfinished()),
            Step::Send(success()),
        ]);
        let reply = driver.ask(&server, Options::new()).unwrap();
        assert_eq!((reply.value, reply.attempts), (review(), 3));
        assert_eq!(server.log(|log| log.requests.len()), 3);
    }
}

#[test]
fn a_stall_or_a_drip_is_a_timeout() {
    for driver in Driver::ALL {
        for step in [SILENCE, Step::Send(unfinished()), Step::Pour(1, Duration::from_millis(10))] {
            let server = Server::script([step]);
            let error =
                driver.ask(&server, once().read_timeout(Duration::from_millis(250))).unwrap_err();
            assert_eq!(error.kind(), Timeout, "{driver:?}: {error}");
            server.wait_until(|log| log.closed == log.opened);
        }
    }
}

#[test]
fn the_longest_timeouts_mean_none() {
    for driver in Driver::ALL {
        let options = once().read_timeout(Duration::MAX).connect_timeout(Duration::MAX);
        assert_eq!(
            driver.ask(&Server::script([Step::Send(success())]), options).unwrap().value,
            review()
        );
    }
}

#[test]
fn a_rate_limit_is_waited_out_and_the_same_bytes_are_sent() {
    for driver in Driver::ALL {
        let limited = Step::Send(response(429, "retry-after-ms: 1\r\n", "{}"));
        let server = Server::script([limited, Step::Send(success())]);
        let reply = driver.ask(&server, Options::new()).unwrap();
        assert_eq!((reply.value, reply.attempts), (review(), 2), "{driver:?}");
        assert!(server.log(|log| log.requests[0].body() == log.requests[1].body()));
    }
}

#[test]
fn an_endless_body_ends_at_the_cap_and_is_not_retried() {
    for driver in Driver::ALL {
        let server = Server::script([Step::Pour(64 << 10, Duration::ZERO)]);
        let error = driver.ask(&server, Options::new()).unwrap_err();
        assert_eq!((error.kind(), error.attempts()), (TooLarge, 1), "{driver:?}");
        server.wait_until(|log| log.closed == 1);
    }
}

#[test]
fn a_body_may_be_as_large_as_the_cap() {
    let size = Wire::Anthropic.finished(ANSWER).to_string().len();
    let server = Server::script([Step::Send(success())]);
    for driver in Driver::ALL {
        assert_eq!(driver.ask(&server, once().max_response_bytes(size)).unwrap().value, review());
        assert_eq!(
            driver.ask(&server, once().max_response_bytes(size - 1)).unwrap_err().kind(),
            TooLarge
        );
    }
}

#[test]
fn a_redirect_is_never_followed() {
    let elsewhere = Server::script([Step::Send(success())]);
    let location = format!("location: {}/v1/messages\r\n", elsewhere.url());
    for driver in Driver::ALL {
        for status in [301, 302, 303, 307, 308] {
            let server = Server::script([Step::Send(response(status, &location, ""))]);
            let error = driver.ask(&server, Options::new()).unwrap_err();
            assert_eq!((error.kind(), error.attempts()), (Protocol, 1), "{driver:?} {status}");
            assert_eq!(error.status().unwrap(), status);
        }
    }
    assert_eq!(elsewhere.log(|log| log.opened), 0);
}

#[tokio::test]
async fn the_blocking_client_works_inside_a_runtime() {
    let server = Server::script([Step::Send(success())]);
    assert_eq!(Driver::Blocking.ask(&server, once()).unwrap().value, review());
}

#[test]
fn a_connection_is_used_again() {
    let (server, runtime) = (Server::script([Step::Send(success())]), runtime());
    let clients = (blocking::Client::new(anthropic(&server)), Client::new(anthropic(&server)));
    for _ in 0..20 {
        clients.0.send(&request()).unwrap();
        runtime.block_on(clients.1.send(&request())).unwrap();
    }
    assert!(server.log(|log| log.opened) < 20);
}

#[test]
fn dropping_a_future_closes_its_connection() {
    for step in [SILENCE, Step::Send(unfinished())] {
        let (server, runtime) = (Server::script([step]), runtime());
        let client = Client::new(anthropic(&server));
        // The first handle outlives the call, so it is not the pool's end that closes anything.
        let clone = client.clone();
        let call = runtime.spawn(async move { clone.send(&request()).await });
        server.wait_until(|log| log.requests.len() == 1);
        assert_eq!(server.log(|log| log.closed), 0);
        call.abort();
        server.wait_until(|log| log.closed == 1);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_connection_has_a_keep_alive_timer() {
    for driver in Driver::BOTH {
        let server = Server::new(|_, request| {
            let host = request.headers()["host"].to_str().unwrap();
            let port = host.parse::<std::net::SocketAddr>().unwrap().port();
            // These columns are the remote address and the running timer, where 2 is keep-alive.
            let is_kept_alive = |line: &str| {
                let columns: Vec<_> = line.split_whitespace().collect();
                columns[2].ends_with(&format!(":{port:04X}")) && columns[5].starts_with("02:")
            };
            // Another timer shows until the request's bytes are acknowledged.
            let is_found = (0..100).any(|_| {
                std::thread::sleep(Duration::from_millis(20));
                std::fs::read_to_string("/proc/net/tcp").unwrap().lines().any(is_kept_alive)
            });
            Step::Hangup(if is_found { success() } else { String::new() })
        });
        assert!(driver.ask(&server, once()).is_ok(), "{driver:?}");
    }
}
