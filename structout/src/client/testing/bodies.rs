//! The response that each API would send for what a model said.

use serde_json::{Value, json};

pub(super) enum Said {
    Answer(String),
    Refusal(String),
    Truncated(String),
    Calls(Vec<Call>),
}

pub(super) struct Call {
    pub(super) id: String,
    pub(super) name: String,
    pub(super) arguments: String,
}

impl Call {
    /// The arguments for an API that sends them as JSON. Text that is not JSON goes as a string.
    fn input(&self) -> Value {
        serde_json::from_str(&self.arguments).unwrap_or_else(|_| self.arguments.as_str().into())
    }
}

const INPUT_TOKENS: u64 = 10;
const OUTPUT_TOKENS: u64 = 5;

pub(super) fn error(status: u16, message: &str) -> http::Response<Vec<u8>> {
    let body = json!({"error": {"message": message}}).to_string().into_bytes();
    http::Response::builder().status(status).body(body).expect("a status from 100 to 999")
}

/// The end of a request's path tells which API it is for.
pub(super) fn reply(path: &str, said: &Said) -> http::Response<Vec<u8>> {
    let body = match path.rsplit(['/', ':']).next() {
        Some("completions") => chat(said),
        Some("responses") => responses(said),
        Some(method) if method.ends_with("Content") => gemini(said),
        _ => messages(said),
    };
    let response = http::Response::builder().header("content-type", "application/json");
    response.body(body.to_string().into_bytes()).expect("a valid header")
}

fn messages(said: &Said) -> Value {
    let text = |text| vec![json!({"type": "text", "text": text})];
    let block = |call: &Call| json!({"type": "tool_use", "id": call.id, "name": call.name, "input": call.input()});
    let (content, reason) = match said {
        Said::Answer(answer) => (text(answer), "end_turn"),
        Said::Refusal(words) => (text(words), "refusal"),
        Said::Truncated(start) => (text(start), "max_tokens"),
        Said::Calls(calls) => (calls.iter().map(block).collect(), "tool_use"),
    };
    json!({
        "content": content,
        "stop_reason": reason,
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    })
}

fn chat(said: &Said) -> Value {
    let entry = |call: &Call| json!({"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}});
    let (message, reason) = match said {
        Said::Answer(text) => (json!({"content": text}), "stop"),
        Said::Refusal(text) => (json!({"refusal": text}), "stop"),
        Said::Truncated(text) => (json!({"content": text}), "length"),
        Said::Calls(calls) => {
            (json!({"tool_calls": Value::from_iter(calls.iter().map(entry))}), "tool_calls")
        }
    };
    json!({
        "choices": [{"message": message, "finish_reason": reason}],
        "usage": {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS},
    })
}

fn responses(said: &Said) -> Value {
    let is_cut_off = matches!(said, Said::Truncated(_));
    let status = if is_cut_off { "incomplete" } else { "completed" };
    let message = |part| {
        vec![
            json!({"type": "message", "id": "msg_1", "status": status, "role": "assistant", "content": [part]}),
        ]
    };
    let item = |call: &Call| json!({"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments});
    let output = match said {
        Said::Answer(text) | Said::Truncated(text) => {
            message(json!({"type": "output_text", "text": text, "annotations": []}))
        }
        Said::Refusal(text) => message(json!({"type": "refusal", "refusal": text})),
        Said::Calls(calls) => calls.iter().map(item).collect(),
    };
    json!({
        "status": status,
        "incomplete_details": is_cut_off.then(|| json!({"reason": "max_output_tokens"})),
        "output": output,
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    })
}

fn gemini(said: &Said) -> Value {
    let ending = |parts: Vec<Value>, reason| json!({"content": {"role": "model", "parts": parts}, "finishReason": reason});
    let part = |call: &Call| json!({"functionCall": {"id": call.id, "name": call.name, "args": call.input()}});
    let candidate = match said {
        Said::Answer(text) => ending(vec![json!({"text": text})], "STOP"),
        Said::Refusal(text) => json!({"finishReason": "SAFETY", "finishMessage": text}),
        Said::Truncated(text) => ending(vec![json!({"text": text})], "MAX_TOKENS"),
        Said::Calls(calls) => ending(calls.iter().map(part).collect(), "STOP"),
    };
    json!({
        "candidates": [candidate],
        "usageMetadata": {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS},
    })
}
