//! What servers do beside the standard. The bodies are written from public reports and the SDKs'
//! types, not recorded.

mod answers;
mod calls;
mod pauses;
mod requests;
mod usage;

use serde::Deserialize;
use serde_json::{Value, json};
use structout::api::{self, Any, Api};
use structout::stream::{Decoder, Event};
use structout::tools::Turn;
use structout::{Error, Reply, Request, StructuredOutput, Tools};

use crate::api::Wire;
use crate::stream::events::{self, event};

const A: &str = r#"{"n":5}"#;
const DRAFT: &str = r#"{"n":4}"#;
const DONE: &str = "data: [DONE]\n\n";

#[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
struct Count {
    n: u32,
}

#[derive(Debug, PartialEq, Deserialize, Tools)]
enum Shop {
    /// List the orders.
    Orders { status: Option<String> },
    /// Ask for help.
    Help,
}

fn request() -> Request<Count> {
    Request::new("m").user("Count.")
}

fn compatible() -> Any {
    api::Compatible::new("http://127.0.0.1/v1", "").into()
}

fn host(wire: Wire) -> Any {
    match wire {
        Wire::Chat => compatible(),
        _ => events::api(wire, "http://127.0.0.1"),
    }
}

fn response(body: &Value) -> http::Response<Vec<u8>> {
    http::Response::new(body.to_string().into_bytes())
}

fn sent(outgoing: Result<http::Request<Vec<u8>>, Error>) -> Value {
    serde_json::from_slice(outgoing.unwrap().body()).unwrap()
}

fn decode(wire: Wire, body: &Value) -> Result<Reply<Count>, Error> {
    host(wire).decode(&request(), &response(body))
}

/// The text that the events leave standing, and the outcome.
fn stream(wire: Wire, body: &str) -> (String, Result<Reply<Count>, Error>) {
    let mut decoder = Decoder::new(&host(wire), &request(), &http::Response::new(()));
    let mut shown = String::new();
    for event in decoder.push(body.as_bytes()) {
        match event {
            Event::Text(text) => shown.push_str(text),
            Event::Restart => shown.clear(),
            _ => {}
        }
    }
    (shown, decoder.finish())
}

fn stream_calls(wire: Wire, body: &str) -> (Vec<Event>, Turn<Count, Shop>) {
    let mut decoder =
        Decoder::new(&host(wire), &request().tools::<Shop>(), &http::Response::new(()));
    let events = decoder.push(body.as_bytes()).to_vec();
    (events, decoder.finish().unwrap_or_else(|error| panic!("{error}\n{body}")).value)
}

fn delta(delta: Value) -> String {
    event(json!({"choices": [{"index": 0, "delta": delta}]}))
}

fn finish(reason: &str) -> String {
    event(json!({"choices": [{"delta": {}, "finish_reason": reason}]}))
}

fn text_block(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn message(text: &str) -> Value {
    json!({"type": "message", "content": [{"type": "output_text", "text": text}]})
}

/// An Anthropic stream of whole blocks.
fn blocks(blocks: &[Value], reason: &str) -> String {
    let start = |(index, block)| {
        event(json!({"type": "content_block_start", "index": index, "content_block": block}))
    };
    blocks.iter().enumerate().map(start).collect::<String>()
        + &events::closing(Wire::Anthropic, reason)
}

fn candidate(parts: Value, reason: &str) -> Value {
    json!({"candidates": [{"content": {"parts": parts}, "finishReason": reason}]})
}
