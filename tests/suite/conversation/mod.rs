//! Histories, pauses, fallbacks and the streamed loop. Every body here is written, not recorded.

mod effort;
mod fallback;
mod files;
mod loops;
mod moving;
mod replies;
mod resuming;
mod steps;
mod stored;

use serde::Deserialize;
use serde_json::Value;
use structout::api::Api;
use structout::testing::Script;
use structout::tools::{History, ToolError};
use structout::{Request, Tools};

use crate::api::{ANSWER, Review};
use crate::client::scripted;

#[derive(Debug, PartialEq, Deserialize, Tools)]
enum Desk {
    /// Find a book.
    Find { title: String },
    /// Send money back.
    Refund {
        #[structout(range(max = 100))]
        euros: u32,
    },
    /// Tell the customer.
    Mail,
}

const FIND: (&str, &str) = ("find", r#"{"title":"Dune"}"#);
const REFUND: (&str, &str) = ("refund", r#"{"euros":9}"#);
const MAIL: (&str, &str) = ("mail", "{}");

fn request() -> Request<Review, Desk> {
    Request::new("m").system("Be brief.").user("Rate it.").tools()
}

fn pause_refunds(tool: Desk) -> Result<&'static str, ToolError> {
    if let Desk::Refund { .. } = tool { Err(ToolError::pause()) } else { Ok("Shelf 3.") }
}

/// A finished conversation with one call.
fn finished(api: impl Into<structout::api::Any>) -> History {
    let script = Script::new().calls([FIND]).answer(ANSWER);
    scripted(api, &script).run(&request(), pause_refunds).unwrap().history().clone()
}

fn through_a_file(history: &History) -> History {
    let loaded = serde_json::from_str(&serde_json::to_string(history).unwrap()).unwrap();
    assert_eq!(*history, loaded);
    loaded
}

fn follow_up(
    history: &History,
) -> Request<String, structout::tools::NoTools, structout::mode::Text> {
    Request::text("m").resume(history).user("Why?")
}

fn body(request: &http::Request<impl AsRef<[u8]>>) -> Value {
    serde_json::from_slice(request.body().as_ref()).unwrap()
}

fn follow_up_body(api: &impl Api, history: &History) -> Value {
    body(&api.encode(&follow_up(history)).unwrap())
}

fn response(body: &Value) -> http::Response<Vec<u8>> {
    let head = http::Response::builder().header("content-type", "application/json");
    head.body(body.to_string().into_bytes()).unwrap()
}
