//! Schemas and tools that come at run time. Run with `cargo test --features dynamic --test dynamic`.

mod cycles;
mod extract;
mod faults;
mod fitting;
mod jobs;
mod lookalikes;
mod mending;
mod patterns;
mod requests;
mod scoring;
mod strangers;
mod tool_counts;
mod tools;

use serde_json::{Value, json};
use structout::api::{self, Any, Api};
use structout::blocking::Client;
use structout::provider::Provider;
use structout::testing::Script;
use structout::{DynamicSchema, ErrorKind, Request};

#[track_caller]
fn schema(json: Value) -> DynamicSchema {
    DynamicSchema::new(json.to_string()).unwrap()
}

/// A schema of an object with one required property, `x`.
#[track_caller]
fn holding(property: Value) -> DynamicSchema {
    schema(json!({"type": "object", "properties": {"x": property}, "required": ["x"]}))
}

fn sent<P: Provider>(schema: &DynamicSchema) -> Value {
    serde_json::from_str(&schema.as_sent::<P>()).unwrap()
}

/// Why `written` is refused, as `pointer: message`.
#[track_caller]
fn faults<P: Provider>(schema: &DynamicSchema, written: Value) -> Vec<String> {
    let error = schema.parse::<P>(&written.to_string()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
    error.violations().unwrap().iter().map(|it| format!("{}: {it}", it.pointer())).collect()
}

fn apis() -> [(Any, &'static str); 6] {
    [
        (api::Anthropic::new("key").into(), "claude-opus-5"),
        (api::Anthropic::new("key").into(), "claude-opus-5-6"),
        (api::OpenAiChat::new("key").into(), "gpt-5.6-terra"),
        (api::OpenAiResponses::new("key").into(), "gpt-5.6-terra"),
        (api::Gemini::new("key").into(), "gemini-3.8-flash"),
        (api::Compatible::new("http://127.0.0.1:9/v1", "key").into(), "local"),
    ]
}

/// The APIs whose bodies differ, and Bedrock, which writes Anthropic's schemas in its own way.
fn all_apis() -> impl Iterator<Item = (Any, &'static str)> {
    apis()
        .into_iter()
        .chain([(api::Bedrock::new("us-east-1", "key").into(), "anthropic.claude-opus-5")])
}

fn scripted<A: Api>(api: A, script: &Script) -> Client<A> {
    Client::new(api).transport(script.clone())
}

/// The answer that a request with `value` as its example shows the model.
#[track_caller]
fn example(api: &Any, model: &str, schema: &DynamicSchema, value: &Value) -> String {
    fn texts(json: &Value) -> Vec<&str> {
        match json {
            Value::String(text) => vec![text],
            Value::Array(items) => items.iter().flat_map(texts).collect(),
            Value::Object(members) => members.values().flat_map(texts).collect(),
            _ => vec![],
        }
    }
    let request = Request::dynamic(model, schema).example("First.", value).user("Next.");
    let body = serde_json::from_slice(api.encode(&request).unwrap().body()).unwrap();
    texts(&body).into_iter().find(|text| text.starts_with("{\"")).unwrap().to_owned()
}

/// Each value is written as an example on every API, and is read back from that text.
#[track_caller]
fn assert_round_trips(schema: &DynamicSchema, values: &[Value]) {
    for (api, model) in apis() {
        for value in values {
            let script = Script::new().answer(example(&api, model, schema, value));
            let request = Request::dynamic(model, schema).user("Go.");
            assert_eq!(
                scripted(api.clone(), &script).send(&request).unwrap().value,
                *value,
                "{model}"
            );
        }
    }
}
