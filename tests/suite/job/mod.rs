//! Jobs, against servers in memory and on a clock that does not wait.

mod batches;
mod changes;
mod failures;
mod journal;
mod live;
mod markers;
mod pace;
mod service;
mod simulation;
mod stopping;
mod stored;

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::{StreamExt, stream};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use structout::client::{Body, Options, Transport};
use structout::job::{Outcome, Stopped};
use structout::{Client, ErrorKind, Request, StructuredOutput, api};

/// The number that the prompt had.
#[derive(Debug, Deserialize, PartialEq, Serialize, StructuredOutput)]
struct Echo {
    #[structout(range(min = 0))]
    number: i64,
}

type Response = http::Response<String>;
type Handler = dyn FnMut(&http::Request<Vec<u8>>) -> io::Result<Response> + Send;

/// It handles a request as it arrives, and answers after its latency.
#[derive(Clone)]
struct Server(Arc<Mutex<Box<Handler>>>, Duration);

impl Server {
    fn new(
        handler: impl FnMut(&http::Request<Vec<u8>>) -> io::Result<Response> + Send + 'static,
    ) -> Self {
        Self(Arc::new(Mutex::new(Box::new(handler))), Duration::from_millis(20))
    }

    /// A Messages API. `answer` gets each prompt's number, and the log keeps them.
    fn live(mut answer: impl FnMut(i64) -> Response + Send + 'static) -> (Self, Log) {
        let log = Log::default();
        let own = log.clone();
        let server = Self::new(move |request| {
            let number = number_in(&serde_json::from_slice(request.body()).unwrap());
            own.0.lock().unwrap().push(number);
            Ok(answer(number))
        });
        (server, log)
    }

    fn client(&self, options: Options) -> Client<api::Anthropic> {
        Client::with_options(api::Anthropic::new("key"), options).transport(self.clone())
    }
}

impl Transport for Server {
    fn send(
        &self,
        request: http::Request<Vec<u8>>,
    ) -> BoxFuture<'_, io::Result<http::Response<Body>>> {
        let response = self.0.lock().unwrap()(&request);
        Box::pin(async move {
            tokio::time::sleep(self.1).await;
            Ok(response?.map(|body| stream::iter([Ok(body.into())]).boxed()))
        })
    }
}

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<i64>>>);

impl Log {
    /// What has been asked since the last call, in ascending order.
    fn take(&self) -> Vec<i64> {
        let mut asked = std::mem::take(&mut *self.0.lock().unwrap());
        asked.sort();
        asked
    }
}

fn number_in(body: &Value) -> i64 {
    let text = body.to_string();
    text.split_once("Number ").unwrap().1.split_once('.').unwrap().0.parse().unwrap()
}

/// It costs 15 tokens.
fn message(text: &str, stop_reason: &str) -> Value {
    let usage = json!({"input_tokens": 10, "output_tokens": 5});
    json!({"content": [{"type": "text", "text": text}], "stop_reason": stop_reason, "usage": usage})
}

fn echo(number: i64) -> Response {
    Response::new(message(&json!({"number": number}).to_string(), "end_turn").to_string())
}

fn failure(status: u16, message: &str) -> Response {
    let body = json!({"type": "error", "error": {"message": message}}).to_string();
    http::Response::builder().status(status).body(body).unwrap()
}

fn request(number: i64) -> Request<Echo> {
    Request::new("claude-opus-5").user(format!("Number {number}."))
}

fn inputs(count: i64) -> impl Iterator<Item = (i64, Request<Echo>)> {
    (0..count).map(|number| (number, request(number)))
}

/// Checks that an answer belongs to its id.
fn check(outcome: Outcome<i64, Echo>) {
    assert!(outcome.result.is_err() || outcome.result.unwrap().number == outcome.id);
}

fn new_journal(name: &str) -> PathBuf {
    let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.jsonl"));
    _ = std::fs::remove_file(&path);
    path
}

fn records(path: &PathBuf) -> Vec<Value> {
    let text = std::fs::read_to_string(path).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[track_caller]
fn assert_refused(stopped: Stopped, cause: &str) {
    assert!(
        stopped.reason.kind() == ErrorKind::Journal && stopped.to_string().contains(cause),
        "{stopped}"
    );
}
