//! Both clients' streams over loopback, with events that are written, not recorded.

use std::time::Duration;

use serde_json::json;
use structout::ErrorKind::{self, BadRequest, Invalid, Timeout, TooLarge, Transport};
use structout::client::{self, Options};
use structout::stream::{Event, Update};
use structout::tools::Turn;
use structout::{Client, Error, Reply, Request, Streamable, blocking};
use tokio::runtime::Runtime;

use super::events::*;
use crate::api::Wire;
use crate::client::drivers::{Driver, SILENCE, once, runtime};
use crate::client::server::{PATIENCE, Server, Step, response};

/// With no length, so the body lasts as long as the connection.
const HEAD: &str = "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n";
const MOST_UPDATES: usize = 100;

/// Each holds its client, so that it is not the pool's end that closes a connection.
enum Either<T: Streamable, V> {
    Blocking(blocking::Stream<T, V>, blocking::Client<structout::api::Any>),
    Async(client::Stream<T, V>, Runtime, Client<structout::api::Any>),
}

/// Functions that each start a stream, one for each client.
macro_rules! both {
    ($wire:expr, $options:expr, $request:expr) => {
        [false, true].map(|is_async| {
            move |server: &Server| {
                let api = api($wire, &server.url());
                if is_async {
                    let client = Client::with_options(api, $options);
                    Either::Async(client.stream(&$request), runtime(), client)
                } else {
                    let client = blocking::Client::with_options(api, $options);
                    Either::Blocking(client.stream(&$request), client)
                }
            }
        })
    };
}

impl<T: Streamable, V> Either<T, V> {
    fn next(&mut self) -> Option<Result<Update<V>, Error>> {
        match self {
            Self::Blocking(stream, _) => stream.next(),
            Self::Async(stream, runtime, _) => runtime.block_on(stream.next()),
        }
    }

    fn partial(&self) -> &T::Root {
        match self {
            Self::Blocking(stream, _) => stream.partial(),
            Self::Async(stream, ..) => stream.partial(),
        }
    }

    fn finish(self) -> Result<Reply<V>, Error> {
        match self {
            Self::Blocking(stream, _) => stream.finish(),
            Self::Async(stream, runtime, _) => runtime.block_on(stream.finish()),
        }
    }

    /// Reads to the end, and shows `see` each event but those of usage.
    fn drain(&mut self, mut see: impl FnMut(Event, &T::Root)) -> Result<Reply<V>, Error> {
        for _ in 0..MOST_UPDATES {
            match self.next().expect("an outcome comes before the end")? {
                Update::Event(Event::Usage(_)) => {}
                Update::Event(event) => see(event, self.partial()),
                Update::Done(reply) => return Ok(reply),
            }
        }
        panic!("the stream does not end");
    }
}

/// Sends the events as a chunk, and keeps the connection open.
fn open(events: &str) -> Step {
    let head = HEAD.replace("\r\n\r\n", "\r\ntransfer-encoding: chunked\r\n\r\n");
    Step::Send(format!("{head}{:x}\r\n{events}\r\n", events.len()))
}

fn closed(events: &str) -> Step {
    Step::Hangup(format!("{HEAD}{events}"))
}

fn overloaded() -> String {
    event(json!({"type": "error", "error": {"type": "overloaded_error", "message": "Oh."}}))
}

fn asks_for_a_stream(server: &Server) -> bool {
    let sent = server.log(|log| log.requests[0].clone());
    String::from_utf8_lossy(sent.body()).contains(r#""stream":true"#)
        || sent.uri().to_string().ends_with(":streamGenerateContent?alt=sse")
}

#[test]
fn the_partial_fills_in_and_the_reply_comes_last() {
    for wire in Wire::ALL {
        for start in both!(wire, once(), request()) {
            let server = Server::script([closed(&whole(wire))]);
            let (mut stream, mut seen) = (start(&server), Vec::new());
            let reply = stream.drain(|_, note| seen.push(note.text.clone().unwrap())).unwrap();
            assert_eq!(seen, ["caf", TEXT, TEXT], "{wire:?}");
            assert_eq!((&*reply.value.text, reply.usage.output_tokens), (TEXT, 3));
            assert!(asks_for_a_stream(&server) && stream.next().is_none());
            assert_eq!(stream.finish().unwrap_err().kind(), BadRequest);
        }
    }
}

#[test]
fn the_last_event_ends_a_stream_whose_connection_stays_open() {
    for start in both!(Wire::Chat, once().idle_timeout(Duration::MAX), request()) {
        let server = Server::script([open(&whole(Wire::Chat))]);
        let mut stream = start(&server);
        assert_eq!(stream.drain(|_, _| {}).unwrap().value.text, TEXT);
        server.wait_until(|log| log.closed == 1);
    }
}

#[test]
fn a_silence_is_a_timeout_that_keeps_the_text() {
    for start in both!(Wire::Anthropic, once().idle_timeout(Duration::from_millis(750)), request())
    {
        for (step, text) in [(SILENCE, None), (open(&begun(Wire::Anthropic)), Some(PIECES[0]))] {
            let error = start(&Server::script([step])).finish().unwrap_err();
            assert_eq!((error.kind(), error.raw_output()), (Timeout, text));
        }
    }
}

#[test]
fn a_slow_but_live_stream_outlasts_the_read_timeout() {
    let pause = Duration::from_millis(30);
    for start in both!(Wire::Chat, once().read_timeout(pause).idle_timeout(PATIENCE), request()) {
        let pieces = vec![HEAD.into(), begun(Wire::Chat), ": alive\n\n".into(), rest(Wire::Chat)];
        let server = Server::script([Step::Drip(pieces, pause * 2)]);
        assert_eq!(start(&server).finish().unwrap().value.text, TEXT);
    }
}

#[test]
fn the_idle_timeout_starts_again_with_each_piece() {
    for start in both!(Wire::Chat, once().idle_timeout(Duration::from_secs(1)), request()) {
        let pieces = [vec![HEAD.into()], vec![": alive\n\n".into(); 60], vec![whole(Wire::Chat)]];
        let server = Server::script([Step::Drip(pieces.concat(), Duration::from_millis(20))]);
        assert_eq!(start(&server).finish().unwrap().value.text, TEXT);
    }
}

#[test]
fn a_stream_of_pings_ends_at_the_deadline_and_keeps_the_text() {
    let wire = Wire::Anthropic;
    for start in both!(wire, Options::new().deadline(Duration::from_millis(750)), request()) {
        let pings = vec![event(json!({"type": "ping"})); 3000];
        let pieces = [vec![HEAD.to_owned() + &begun(wire)], pings].concat();
        let server = Server::script([Step::Drip(pieces, Duration::from_millis(10))]);
        let error = start(&server).finish().unwrap_err();
        assert_eq!((error.kind(), error.raw_output()), (Timeout, Some(PIECES[0])));
    }
}

#[test]
fn dropping_a_stream_closes_its_connection() {
    for start in both!(Wire::Chat, once(), request()) {
        let server = Server::script([open(&begun(Wire::Chat))]);
        let mut stream = start(&server);
        assert!(matches!(stream.next(), Some(Ok(Update::Event(Event::Text(_))))));
        assert_eq!(server.log(|log| log.closed), 0);
        match stream {
            Either::Blocking(stream, _client) => {
                drop(stream);
                server.wait_until(|log| log.closed == 1);
            }
            Either::Async(stream, _runtime, _client) => {
                drop(stream);
                server.wait_until(|log| log.closed == 1);
            }
        }
    }
}

#[test]
fn a_failure_before_any_output_is_retried() {
    let wire = Wire::Anthropic;
    for start in both!(wire, Options::new(), request()) {
        for (failure, input_tokens) in [
            (Step::Send(response(429, "retry-after-ms: 1\r\n", "{}")), 7),
            (closed(&(opening(wire) + &overloaded())), 14),
            (closed(&opening(wire)), 14),
        ] {
            let mut events = Vec::new();
            let server = Server::script([failure, closed(&whole(wire))]);
            let reply = start(&server).drain(|event, _| events.push(event)).unwrap();
            assert_eq!((reply.attempts, reply.usage.input_tokens), (2, input_tokens));
            assert_eq!(events, PIECES.map(|text| Event::Text(text.into())));
        }
    }
}

#[test]
fn nothing_is_sent_again_after_output() {
    let wire = Wire::Anthropic;
    for start in both!(wire, Options::new().reasks(1), request()) {
        for (tail, kind) in [(String::new(), Transport), (overloaded(), ErrorKind::Server)] {
            let server = Server::script([closed(&(begun(wire) + &tail)), closed(&whole(wire))]);
            let error = start(&server).finish().unwrap_err();
            assert_eq!(
                (error.kind(), error.attempts(), error.raw_output()),
                (kind, 1, Some(PIECES[0]))
            );
            assert_eq!(error.usage().unwrap().input_tokens, 7);
        }
    }
}

#[test]
fn an_invalid_answer_is_taken_back_and_asked_for_again() {
    let wire = Wire::Anthropic;
    let invalid = || closed(&(begun(wire) + &closing(wire, "end_turn")));
    for start in both!(wire, Options::new().reasks(1), request()) {
        let mut events = Vec::new();
        let server = Server::script([invalid(), closed(&whole(wire))]);
        assert_eq!(start(&server).drain(|event, _| events.push(event)).unwrap().attempts, 2);
        let texts = PIECES.map(|text| Event::Text(text.into()));
        assert_eq!(events, [&texts[..1], &[Event::Restart], &texts].concat());

        let error = start(&Server::script([invalid(), invalid()])).finish().unwrap_err();
        assert_eq!((error.kind(), error.attempts()), (Invalid, 2));
    }
}

#[test]
fn an_endless_stream_ends_at_the_cap() {
    for start in both!(Wire::Chat, Options::new().max_response_bytes(1 << 16), request()) {
        let server = Server::script([Step::Pour(1 << 12, Duration::ZERO)]);
        let error = start(&server).finish().unwrap_err();
        assert_eq!((error.kind(), error.attempts()), (TooLarge, 1));
    }
}

#[test]
fn a_server_that_does_not_stream_gives_one_event() {
    let body = Wire::Chat.finished(&PIECES.concat());
    let server =
        Server::script([Step::Send(response(200, "content-type: application/json\r\n", body))]);
    for start in both!(Wire::Chat, once(), request()) {
        let mut seen = Vec::new();
        let reply = start(&server).drain(|_, note| seen.push(note.text.clone().unwrap())).unwrap();
        assert_eq!((seen, &*reply.value.text), (vec![TEXT.to_owned()], TEXT));
    }
}

#[test]
fn send_streams_above_the_token_limit_and_gives_the_same_reply() {
    for (driver, wire) in Driver::ALL.into_iter().zip(Wire::ALL) {
        let send = |limit, steps: &[Step]| {
            let server = Server::script(steps);
            let (api, request) = (api(wire, &server.url()), request().max_tokens(limit));
            let reply = driver.send(api, Options::new(), &request).unwrap();
            (asks_for_a_stream(&server), reply.attempts, reply.value, reply.usage.output_tokens)
        };
        let note = || Note { text: TEXT.into() };
        let plain = Step::Send(response(200, "", wire.finished(&PIECES.concat())));
        assert_eq!(send(21_333, &[plain]), (false, 1, note(), 3));
        assert_eq!(send(21_334, &[closed(&whole(wire))]), (true, 1, note(), 3));
        // Nothing has been shown, so a break after some text is retried.
        let (.., attempts, value, _) = send(21_334, &[closed(&begun(wire)), closed(&whole(wire))]);
        assert_eq!((attempts, value), (2, note()));
    }
}

#[test]
fn plain_text_streams() {
    for start in both!(Wire::Gemini, once(), Request::text("m").user("Hello.")) {
        let (server, mut seen) = (Server::script([closed(&whole(Wire::Gemini))]), Vec::new());
        let reply = start(&server).drain(|_, text| seen.push(json!(text))).unwrap();
        assert_eq!(seen, [1, 2, 3].map(|count| PIECES[..count].concat()));
        assert_eq!(reply.value, PIECES.concat());
    }
}

#[test]
fn a_tool_call_streams_and_leaves_the_partial_alone() {
    for start in both!(Wire::Chat, once(), request().tools::<Tool>()) {
        let (server, mut seen) = (Server::script([closed(&calling())]), Vec::new());
        let reply = start(&server).drain(|event, note| {
            assert_eq!(note.text, None);
            match event {
                Event::ToolCall { index: 0, name: text, .. }
                | Event::ToolArguments { index: 0, text, .. } => seen.push(text),
                other => panic!("{other:?}"),
            }
        });
        assert_eq!(seen, ["file", PIECES[0], PIECES[1], PIECES[2]]);
        let Turn::Calls(calls, _) = reply.unwrap().value else { panic!("expected a call") };
        assert_eq!(calls[0].tool, Tool::File { text: TEXT.into() });
    }
}

#[test]
fn an_async_stream_outlives_its_client_and_moves_to_another_task() {
    let (server, runtime) = (Server::script([closed(&whole(Wire::Chat))]), runtime());
    let stream = Client::new(api(Wire::Chat, &server.url())).stream(&request());
    let reply = runtime.block_on(runtime.spawn(stream.finish())).unwrap();
    assert_eq!(reply.unwrap().value.text, TEXT);
}

#[test]
fn cancelling_next_loses_nothing() {
    let pieces = vec![HEAD.into(), begun(Wire::Chat), rest(Wire::Chat)];
    let server = Server::script([Step::Drip(pieces, Duration::from_millis(20))]);
    let mut stream = Client::new(api(Wire::Chat, &server.url())).stream(&request());
    let reply = runtime().block_on(async {
        for _ in 0..10 {
            let _ = tokio::time::timeout(Duration::from_millis(1), stream.next()).await;
            if stream.partial().text.is_some() {
                break;
            }
        }
        stream.finish().await
    });
    assert_eq!((&*reply.unwrap().value.text, server.log(|log| log.requests.len())), (TEXT, 1));
}
