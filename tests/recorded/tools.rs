//! Recorded tool calls, and the requests that follow them.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use structout::api::{self, Api};
use structout::tools::{Call, Results, Turn};
use structout::{Error, ErrorKind, Request, StructuredOutput, Tools, mode};

use crate::coverage::Outcome;
use crate::recording::Recording;

/// Every tool that a recording calls. It is written as `{name: arguments}`.
#[derive(Debug, Deserialize, Serialize, Tools)]
#[serde(rename_all = "snake_case")]
enum Recorded {
    /// A tool.
    Add { x: i64, y: i64 },
    /// A tool.
    BestLanguageToLearn {},
    /// A tool.
    ComputeFib { n: u32 },
    /// A tool.
    ContentReturning { query: String },
    /// A tool.
    CreateFile { path: String },
    /// A tool.
    #[serde(rename = "customAdditionImplementation")]
    CustomAddition { a: i64, b: i64 },
    /// A tool.
    DeleteFile { path: String },
    /// A tool.
    FetchData { id: String },
    /// A tool.
    GetBookInfo { isbn: String },
    /// A tool.
    GetFoundedYear { city: String },
    /// A tool.
    GetTime { location: String },
    /// A tool.
    GetUserCountry {},
    /// A tool.
    GetWeather { location: String },
    /// A tool.
    LookupCountry { city: String },
    /// A tool.
    Register(Box<Profile>),
    /// A tool.
    Weather { latitude: String, longitude: String },
}

#[derive(Debug, Deserialize, Serialize, StructuredOutput)]
struct Profile {
    name: String,
    password: String,
    homepage: String,
    score: f64,
    tags: Vec<String>,
    #[structout(reshape)]
    coordinate: (u8, u8),
    #[structout(reshape)]
    address: HashMap<String, String>,
    #[structout(reshape)]
    metadata: HashMap<String, String>,
}

#[test]
fn every_recorded_call_is_decoded_and_its_turn_goes_back_unchanged() {
    for recording in Recording::all(Outcome::ToolCall) {
        let body = recording.body();
        let (name, protocol) = (&recording.name, Protocol::of(&recording));
        let turn = protocol.turn(&body);
        let expected = calls_in(&turn);
        let (calls, mut results) = protocol.decode(&body).unwrap();
        assert_eq!(calls.len(), expected.len(), "{name}: {:?}", told(&results));
        for (call, (id, tool)) in calls.iter().zip(&expected) {
            assert_eq!(json!(call.tool), *tool, "{name}");
            assert!(id.is_null() || *id == call.id, "{name}");
            results.ok(&call.id, "done");
        }
        let sent = protocol.follow_up(results);
        assert_eq!(essence(&sent[..turn.len()]), essence(&turn), "{name}");
        let answered: Vec<_> = expected.into_iter().map(|(id, _)| (id, json!("done"))).collect();
        assert_eq!(results_in(&sent), answered, "{name}");
    }
}

#[test]
fn a_call_that_was_cut_off_is_not_handed_over_even_if_it_is_whole() {
    let cuts = [
        ("anthropic/parallel_strict_tools", "/stop_reason", "max_tokens"),
        ("openai-chat/parallel_strict_tools", "/choices/0/finish_reason", "length"),
        ("gemini/parallel_tools", "/candidates/0/finishReason", "MAX_TOKENS"),
        ("openai-responses/parallel_strict_tools", "/status", "incomplete"),
    ];
    // The stop reasons are written, over recorded calls.
    for (name, pointer, reason) in cuts {
        let recording = Recording::load(name);
        let mut body = recording.body();
        *body.pointer_mut(pointer).unwrap() = reason.into();
        body["incomplete_details"] = json!({"reason": "max_output_tokens"});
        let error = Protocol::of(&recording).decode(&body).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Truncated, "{name}");
    }
    let recording = Recording::load("openai-chat/truncated_tool_call");
    let error = Protocol::of(&recording).decode(&recording.body()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Truncated);
}

#[test]
fn our_follow_up_is_the_recorded_one() {
    let mut seen = 0;
    for recording in [Outcome::Value, Outcome::Prose].into_iter().flat_map(Recording::all) {
        let (name, protocol) = (&recording.name, Protocol::of(&recording));
        let recorded = protocol.after_the_question(&recording.request);
        let outputs = results_in(&recorded);
        if outputs.is_empty() {
            continue;
        }
        let turn = &recorded[..recorded.len() - 1];
        let (calls, mut results) = protocol.decode(&protocol.response(turn)).unwrap();
        assert_eq!(calls.len(), outputs.len(), "{name}: {:?}", told(&results));
        for (call, (_, output)) in calls.iter().zip(&outputs) {
            results.ok(&call.id, output);
        }
        assert_eq!(essence(&protocol.follow_up(results)), essence(&recorded), "{name}");
        seen += 1;
    }
    assert!(seen >= 5, "only {seen} recordings have results");
}

fn told(results: &Results) -> Vec<Option<Result<&str, &str>>> {
    results.records().iter().map(|record| record.result()).collect()
}

#[derive(Clone, Copy)]
pub enum Protocol {
    Messages,
    Chat,
    Responses,
    Gemini,
}

impl Protocol {
    pub fn of(recording: &Recording) -> Self {
        match recording.name.split('/').next().unwrap() {
            "anthropic" => Self::Messages,
            "openai-chat" => Self::Chat,
            "openai-responses" => Self::Responses,
            _ => Self::Gemini,
        }
    }

    pub fn api(self) -> api::Any {
        match self {
            Self::Messages => api::Anthropic::new("key").into(),
            Self::Chat => api::OpenAiChat::new("key").into(),
            Self::Responses => api::OpenAiResponses::new("key").into(),
            Self::Gemini => api::Gemini::new("key").into(),
        }
    }

    fn request() -> Request<String, Recorded, mode::Text> {
        Request::text("model").tools().user("question")
    }

    fn decode(self, body: &Value) -> Result<(Vec<Call<Recorded>>, Results), Error> {
        let response = http::Response::new(body.to_string().into_bytes());
        match self.api().decode(&Self::request(), &response)?.value {
            Turn::Calls(calls, results) => Ok((calls, results)),
            Turn::Answer(text) => panic!("expected calls, but got {text:?}"),
        }
    }

    fn follow_up(self, results: Results) -> Vec<Value> {
        let request = self.api().encode(&Self::request().with_results(results)).unwrap();
        self.after_the_question(&serde_json::from_slice(request.body()).unwrap())
    }

    pub fn after_the_question(self, request: &Value) -> Vec<Value> {
        let key = match self {
            Self::Messages | Self::Chat => "messages",
            Self::Responses => "input",
            Self::Gemini => "contents",
        };
        let entries = request[key].as_array().into_iter().flatten();
        let is_prompt = |entry: &&Value| {
            matches!(entry["role"].as_str(), Some("system" | "developer" | "user"))
        };
        entries.skip_while(is_prompt).cloned().collect()
    }

    /// The model's turn in a response, as entries of a request.
    fn turn(self, body: &Value) -> Vec<Value> {
        match self {
            Self::Messages => vec![json!({"role": "assistant", "content": body["content"]})],
            Self::Chat => vec![body["choices"][0]["message"].clone()],
            Self::Responses => body["output"].as_array().cloned().unwrap_or_default(),
            Self::Gemini => vec![body["candidates"][0]["content"].clone()],
        }
    }

    /// A written envelope for a recorded turn.
    fn response(self, turn: &[Value]) -> Value {
        match self {
            Self::Messages => json!({"stop_reason": "tool_use", "content": turn[0]["content"]}),
            Self::Chat => json!({"choices": [{"finish_reason": "tool_calls", "message": turn[0]}]}),
            Self::Responses => json!({"status": "completed", "output": turn}),
            Self::Gemini => json!({"candidates": [{"finishReason": "STOP", "content": turn[0]}]}),
        }
    }
}

/// The entries, and the blocks in them.
pub fn blocks(entries: &[Value]) -> impl Iterator<Item = &Value> {
    entries.iter().flat_map(|entry| {
        let inner = ["content", "parts", "tool_calls"].map(|key| entry[key].as_array());
        [entry].into_iter().chain(inner.into_iter().flatten().flatten())
    })
}

/// Each call's id, and its `{name: arguments}`.
fn calls_in(entries: &[Value]) -> Vec<(Value, Value)> {
    let calls = blocks(entries).filter_map(|block| {
        let (id, call, arguments) = match block["type"].as_str() {
            Some("tool_use") => (&block["id"], block, "input"),
            Some("function") => (&block["id"], &block["function"], "arguments"),
            Some("function_call") => (&block["call_id"], block, "arguments"),
            _ => (&block["functionCall"]["id"], block.get("functionCall")?, "args"),
        };
        let arguments = match &call[arguments] {
            Value::String(text) => serde_json::from_str(text).unwrap_or_default(),
            object => object.clone(),
        };
        Some((id.clone(), json!({call["name"].as_str()?: arguments})))
    });
    calls.collect()
}

/// Each result's id and output.
fn results_in(entries: &[Value]) -> Vec<(Value, Value)> {
    let results = blocks(entries).filter_map(|block| {
        let (id, output) = match block["type"].as_str().or(block["role"].as_str()) {
            Some("tool_result") => (&block["tool_use_id"], &block["content"]),
            Some("tool") => (&block["tool_call_id"], &block["content"]),
            Some("function_call_output") => (&block["call_id"], &block["output"]),
            _ => {
                let result = block.get("functionResponse")?;
                (&result["id"], result["response"].as_object()?.values().next()?)
            }
        };
        Some((id.clone(), output.clone()))
    });
    results.collect()
}

/// Entries without what a client is free to choose.
fn essence(entries: &[Value]) -> Value {
    fn tidy(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(tidy),
            Value::Object(members) => {
                members.retain(|key, value| {
                    !value.is_null() && !matches!(key.as_str(), "cache_control" | "annotations")
                });
                // Gemini takes any key for a result, and documents `output`.
                if let Some(output) = members.remove("return_value") {
                    members.insert("output".into(), output);
                }
                members.values_mut().for_each(tidy);
            }
            _ => {}
        }
    }
    let mut entries = json!(entries);
    tidy(&mut entries);
    entries
}
