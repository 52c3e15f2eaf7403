//! Bedrock's recordings. Its streams are binary, so they are kept as base64.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use structout::api::{Api, Bedrock};
use structout::mode::Mode;
use structout::provider::Anthropic;
use structout::stream::Decoder;
use structout::tools::{OfferedTo, Turn};
use structout::{Error, ErrorKind, Reply, Request, StructuredOutput, Targets, Tools};

use crate::recording::{Recording, folder};

#[derive(Debug, PartialEq, Deserialize, Tools)]
enum Called {
    /// A tool.
    BestLanguageToLearn,
    /// A tool.
    DiceRoll,
    /// A tool.
    GetUserCountry,
    /// A tool.
    GetWeather { city: String },
    /// A tool.
    LookupPopulation { city: String },
}

#[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
struct City {
    city: String,
    country: String,
    population: u32,
}

#[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
struct Person {
    name: String,
    age: u8,
}

#[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
struct Resident {
    name: String,
    address: Address,
}

#[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
struct Address {
    street: String,
    city: String,
}

#[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
struct Decision {
    confidence: f64,
    title: String,
}

fn api() -> Bedrock {
    Bedrock::new("us-east-1", "key")
}

fn load(stem: &str) -> Recording {
    Recording::load(&format!("bedrock/{stem}"))
}

/// A stream must give the same events and the same response wherever it is split.
fn decode<T, K: OfferedTo<Anthropic>, M: Mode<T, Anthropic>>(
    recording: &Recording,
    request: &Request<T, K, M>,
) -> Result<Reply<K::Outcome<T>>, Error> {
    let head = http::Response::builder().status(recording.status);
    if !recording.name.ends_with("_stream") {
        return api().decode(request, &head.body(recording.response.clone().into_bytes()).unwrap());
    }
    let head = head.header("content-type", "application/vnd.amazon.eventstream").body(()).unwrap();
    let bytes = BASE64_STANDARD.decode(&recording.response).unwrap();
    let split_at = |at| {
        let mut decoder = Decoder::new(&api(), request, &head);
        let events = [&bytes[..at], &bytes[at..]].map(|half| decoder.push(half).to_vec()).concat();
        assert!(decoder.is_over());
        (events, decoder.finish().unwrap())
    };
    let (events, reply) = split_at(0);
    for (other_events, other) in (1..bytes.len()).map(split_at) {
        assert_eq!((&other_events, other.response().body()), (&events, reply.response().body()));
    }
    Ok(reply)
}

fn value<T: Targets<Anthropic> + DeserializeOwned>(recording: &Recording) -> Reply<T> {
    decode(recording, &Request::<T>::new("model").user("question")).unwrap()
}

fn prose(recording: &Recording) -> Result<Reply<String>, Error> {
    decode(recording, &Request::text("model").user("question"))
}

fn turns<T, K: OfferedTo<Anthropic>, M: Mode<T, Anthropic>>(request: &Request<T, K, M>) -> Value {
    serde_json::from_slice::<Value>(api().encode(request).unwrap().body()).unwrap()["messages"]
        .take()
}

/// The calls, and the turns of the request that gives each of them `output`.
fn calls(recording: &Recording, output: &str) -> (Vec<Called>, Value) {
    let question = recording.request["messages"][0]["content"][0]["text"].as_str().unwrap();
    let request = Request::text("model").tools::<Called>().user(question);
    let Turn::Calls(calls, mut results) = decode(recording, &request).unwrap().value else {
        panic!("{} has no calls", recording.name);
    };
    calls.iter().for_each(|call| results.ok(&call.id, output));
    (calls.into_iter().map(|call| call.tool).collect(), turns(&request.with_results(results)))
}

/// The turns that Bedrock accepted in a recording, without a status, which is optional.
fn accepted(stem: &str) -> Value {
    let mut turns = load(stem).request["messages"].take();
    turns[2]["content"][0]["toolResult"].as_object_mut().unwrap().remove("status");
    turns
}

/// The blocks of an answer, as the next request has them.
fn echoed(reply: &Reply<String>) -> Value {
    turns(&Request::text("model").resume(reply.history()).user("more"))[1]["content"].take()
}

fn check(stem: &str) {
    let recording = &load(stem);
    let paris = City { city: "Paris".into(), country: "France".into(), population: 2_161_000 };
    let failed = |kind| {
        let error = prose(recording).unwrap_err();
        assert_eq!(error.kind(), kind, "{stem}");
        error
    };
    let rejected = |kind| {
        assert_eq!(failed(kind).provider_message(), recording.body()["message"].as_str());
    };
    match stem {
        "error_400_model" => rejected(ErrorKind::BadRequest),
        "error_400_validation" => rejected(ErrorKind::TooLarge),
        "error_403" => rejected(ErrorKind::Auth),
        "guardrail" => {
            let error = failed(ErrorKind::Refused);
            assert_eq!(error.refusal(), Some("Blocked by guardrail."));
            assert!(error.stop_details().unwrap().contains("wordPolicy"));
        }
        "truncated" => {
            assert_eq!(failed(ErrorKind::Truncated).raw_output(), Some("The capital of France is"));
        }
        "structured" => {
            assert_eq!(value::<Person>(recording).value, Person { name: "Bob".into(), age: 30 })
        }
        "structured_defs" => {
            assert_eq!(value::<Resident>(recording).value.address.street, "123 Main St")
        }
        "structured_min_length" => assert_eq!(value::<Decision>(recording).value.confidence, 0.5),
        "tool_result_then_structured" => assert_eq!(value::<City>(recording).value, paris),
        "structured_stream" => {
            let Reply { value, usage, .. } = value::<City>(recording);
            assert_eq!((value, usage.input_tokens, usage.output_tokens), (paris, 210, 18));
        }
        "parallel_tools" => assert_eq!(calls(recording, "4").0, [const { Called::DiceRoll }; 3]),
        "strict_tool" => {
            assert_eq!(calls(recording, "Sun").0, [Called::GetWeather { city: paris.city }])
        }
        "tool_call_stream" => assert_eq!(calls(recording, "Rust").0, [Called::BestLanguageToLearn]),
        "strict_tool_with_output" => assert_eq!(
            calls(recording, "2161000"),
            (
                vec![Called::LookupPopulation { city: paris.city }],
                accepted("tool_result_then_structured")
            )
        ),
        "thinking_tool_call" => assert_eq!(
            calls(recording, "Mexico"),
            (vec![Called::GetUserCountry], accepted("thinking_echo"))
        ),
        "thinking_echo" | "redacted_thinking" => {
            let (reply, blocks) =
                (prose(recording).unwrap(), &recording.body()["output"]["message"]["content"]);
            assert_eq!(reply.value, blocks.as_array().unwrap().last().unwrap()["text"]);
            assert_eq!(&echoed(&reply), blocks);
        }
        "thinking_stream" => {
            let reply = prose(recording).unwrap();
            assert_eq!(reply.value, "Hello! It's nice to meet you. How can I help you today?");
            let blocks = echoed(&reply);
            let thought = &blocks[0]["reasoningContent"]["reasoningText"];
            assert!(
                thought["text"].as_str().unwrap().starts_with("The user has greeted me with a")
            );
            let bytes = BASE64_STANDARD.decode(&recording.response).unwrap();
            let signature = format!(r#""signature":{}"#, thought["signature"]);
            assert!(String::from_utf8_lossy(&bytes).contains(&signature));
            assert_eq!(blocks[1], json!({"text": reply.value}));
        }
        _ => panic!("{stem} needs an outcome here"),
    }
}

#[test]
fn every_recording_gives_its_outcome() {
    let paths = fs::read_dir(folder().join("bedrock")).unwrap().map(|entry| entry.unwrap().path());
    let checked = paths.map(|path| check(path.file_stem().unwrap().to_str().unwrap())).count();
    assert!(checked >= 18, "only {checked} recordings were found");
}
