//! The blocking client, against one-shot servers on loopback.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use structout::api::{self, Api};
use structout::blocking::Client;
use structout::{Error, ErrorKind};

use crate::api::{ANSWER, KEY, Wire, request, review};

/// Takes one request, lets `respond` answer it, and yields the request's text.
fn serve(
    respond: impl FnOnce(&mut TcpStream) + Send + 'static,
) -> (api::Anthropic, JoinHandle<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let api =
        api::Anthropic::new(KEY).base_url(format!("http://{}", listener.local_addr().unwrap()));
    let server = thread::spawn(move || {
        let mut reader = BufReader::new(listener.accept().unwrap().0);
        let mut text = String::new();
        while reader.read_line(&mut text).unwrap() > "\r\n".len() {}
        let length = text.lines().find_map(|line| line.strip_prefix("content-length: "));
        let length = length.unwrap().parse().unwrap();
        reader.by_ref().take(length).read_to_string(&mut text).unwrap();
        respond(reader.get_mut());
        text
    });
    (api, server)
}

fn reply(
    status_and_headers: &str,
    body: impl ToString,
) -> impl FnOnce(&mut TcpStream) + Send + 'static {
    let body = body.to_string();
    let text =
        format!("HTTP/1.1 {status_and_headers}\r\ncontent-length: {}\r\n\r\n{body}", body.len());
    move |stream| stream.write_all(text.as_bytes()).unwrap()
}

fn error_from(respond: impl FnOnce(&mut TcpStream) + Send + 'static) -> Error {
    Client::new(serve(respond).0).send(&request()).unwrap_err()
}

#[test]
fn it_sends_what_encode_gives_and_returns_the_value() {
    let (api, server) =
        serve(reply("200 OK\r\nrequest-id: req_9", Wire::Anthropic.finished(ANSWER)));
    let body = String::from_utf8(api.encode(&request()).unwrap().into_body()).unwrap();
    let client = Client::new(api).timeout(Duration::MAX);

    let reply = client.send(&request()).unwrap();
    assert_eq!((reply.value, reply.request_id.as_deref()), (review(), Some("req_9")));
    let sent = server.join().unwrap();
    assert!(sent.starts_with("POST /v1/messages HTTP/1.1\r\n") && sent.ends_with(&body), "{sent}");
    assert!(sent.contains(&format!("x-api-key: {KEY}\r\n")));
    assert!(!format!("{client:?}").contains(KEY));
}

#[test]
fn an_error_status_keeps_its_body() {
    let error = error_from(reply("429 Too Many Requests", r#"{"error":{"message":"Slow down."}}"#));
    assert_eq!(
        (error.kind(), error.provider_message()),
        (ErrorKind::RateLimited, Some("Slow down."))
    );
}

#[test]
fn a_redirect_is_not_followed() {
    let target = TcpListener::bind("127.0.0.1:0").unwrap();
    target.set_nonblocking(true).unwrap();
    for status in [302, 307] {
        let head = format!("{status} Moved\r\nlocation: http://{}/", target.local_addr().unwrap());
        let error = error_from(reply(&head, ""));
        assert_eq!((error.kind(), error.status().unwrap().as_u16()), (ErrorKind::Protocol, status));
    }
    assert_eq!(target.accept().unwrap_err().kind(), io::ErrorKind::WouldBlock);
}

#[test]
fn a_dropped_connection_is_a_transport_error() {
    for sent in ["", "HTTP/1.1 200 OK\r\ncontent-length: 99\r\n\r\n{"] {
        let error = error_from(|stream| stream.write_all(sent.as_bytes()).unwrap());
        assert_eq!(error.kind(), ErrorKind::Transport, "{error}");
        assert!(std::error::Error::source(&error).is_some());
    }
}

#[test]
fn a_silent_server_is_a_timeout() {
    // The listener queues the connection and never answers.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let api =
        api::Anthropic::new(KEY).base_url(format!("http://{}", listener.local_addr().unwrap()));
    let error = Client::new(api).timeout(Duration::from_millis(20)).send(&request()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Timeout);
}

#[test]
fn an_endless_body_stops_at_the_cap() {
    let (api, _server) = serve(|stream| {
        stream.write_all(b"HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n").unwrap();
        while stream.write_all(&[b' '; 4096]).is_ok() {}
    });
    let error = Client::new(api).max_response_bytes(10_000).send(&request()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::TooLarge);
}
