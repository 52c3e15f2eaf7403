//! Bedrock's Converse API. Every response here is written, not recorded.

mod access;
mod bodies;
mod conversations;
mod replies;
mod streams;

use serde::Deserialize;
use serde_json::{Value, json};
use structout::api::{Api, Bedrock};
use structout::blocking::Client;
use structout::testing::Script;
use structout::tools::OfferedTo;
use structout::{Request, Streamable, StructuredOutput, Tools, mode, provider};

const CLAUDE: &str = "us.anthropic.claude-opus-4-5-20251101-v1:0";
const NOVA: &str = "us.amazon.nova-2-lite-v1:0";
const LLAMA: &str = "meta.llama3-3-70b-instruct-v1:0";
const ANSWER: &str = r#"{"city":"Köln"}"#;

#[derive(Debug, PartialEq, Deserialize, StructuredOutput, Streamable)]
struct Place {
    city: String,
}

#[derive(Debug, PartialEq, Deserialize, Tools)]
enum Atlas {
    /// Find a river's largest city.
    Find { river: String },
    /// Give the user's country.
    Locate,
}

fn api() -> Bedrock {
    Bedrock::new("eu-west-1", "made-up-key")
}

fn client(script: &Script) -> Client<Bedrock> {
    Client::new(api()).transport(script.clone())
}

fn request() -> Request<Place> {
    Request::new(CLAUDE).user("Where?")
}

fn body<T, K, M>(request: &Request<T, K, M>) -> Value
where
    K: OfferedTo<provider::Anthropic>,
    M: mode::Mode<T, provider::Anthropic>,
{
    serde_json::from_slice(api().encode(request).unwrap().body()).unwrap()
}

fn sent(script: &Script) -> Vec<Value> {
    script.requests().iter().map(|request| serde_json::from_str(request.body()).unwrap()).collect()
}

fn reply(content: Value, reason: &str) -> http::Response<Vec<u8>> {
    let body = json!({
        "output": {"message": {"role": "assistant", "content": content}},
        "stopReason": reason,
        "usage": {"inputTokens": 3, "outputTokens": 5, "cacheReadInputTokens": 70, "cacheWriteInputTokens": 900},
    });
    http::Response::new(body.to_string().into_bytes())
}

fn failure(status: u16, code: &str, message: &str) -> http::Response<Vec<u8>> {
    http::Response::builder()
        .status(status)
        .header("x-amzn-errortype", format!("{code}:http://internal.example/coral/"))
        .header("x-amzn-requestid", "request-1")
        .body(json!({"message": message}).to_string().into_bytes())
        .unwrap()
}

fn call(id: &str, name: &str, input: Value) -> Value {
    json!({"toolUse": {"toolUseId": id, "name": name, "input": input}})
}

fn thinking() -> [Value; 2] {
    [
        json!({"reasoningContent": {"reasoningText": {"text": "Hm, a river.", "signature": "c2lnbmVk"}}}),
        json!({"reasoningContent": {"redactedContent": "AQIDBA=="}}),
    ]
}
