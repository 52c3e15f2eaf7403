//! How sure a model is of each value, from each source.

mod agreement;
mod decisions;
mod earlier;
mod probabilities;
mod thresholds;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use structout::api::{self, Api};
use structout::blocking::Client;
use structout::testing::Script;
use structout::{ErrorKind, Reply, Request, StructuredOutput};

#[derive(Debug, Deserialize, PartialEq, Serialize, StructuredOutput, structout::Streamable)]
struct Route {
    team: String,
    #[structout(range(max = 5))]
    severity: u8,
}

fn route() -> Request<Route> {
    Request::new("m").user("The site is down.")
}

/// A script's answer whose text is cut into tokens at each `|`. One that ends in `@0.5` has that probability.
fn tokens(text: &str) -> Vec<(String, f64)> {
    let token = |piece: &str| match piece.split_once('@') {
        Some((text, probability)) => (text.to_owned(), probability.parse().unwrap()),
        None => (piece.to_owned(), 1.0),
    };
    text.split('|').map(token).collect()
}

fn saying(texts: &[&str]) -> Script {
    texts.iter().fold(Script::new(), |script, text| script.answer_in_tokens(tokens(text)))
}

fn chat(script: &Script) -> Client<api::OpenAiChat> {
    Client::new(api::OpenAiChat::new("key")).transport(script.clone())
}

fn claude(script: &Script) -> Client<api::Anthropic> {
    Client::new(api::Anthropic::new("key")).transport(script.clone())
}

/// Each pointer with its confidence, to three digits.
fn all<T>(reply: &Reply<T>) -> Value {
    reply.confidences().iter().map(|(pointer, it)| (pointer, (it * 1e3).round() / 1e3)).collect()
}

fn body(script: &Script, index: usize) -> Value {
    script.requests()[index].body().parse().unwrap()
}
