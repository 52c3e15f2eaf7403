//! The response that each API would send for what a model said.

use serde_json::{Value, json};

pub(super) enum Said {
    Answer(String),
    Refusal(String),
    Truncated(String),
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
    http::Response::new(body.to_string().into_bytes())
}

fn messages(said: &Said) -> Value {
    let (text, reason) = match said {
        Said::Answer(text) => (text, "end_turn"),
        Said::Refusal(text) => (text, "refusal"),
        Said::Truncated(text) => (text, "max_tokens"),
    };
    json!({
        "content": [{"type": "text", "text": text}],
        "stop_reason": reason,
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    })
}

fn chat(said: &Said) -> Value {
    let (message, reason) = match said {
        Said::Answer(text) => (json!({"content": text}), "stop"),
        Said::Refusal(text) => (json!({"refusal": text}), "stop"),
        Said::Truncated(text) => (json!({"content": text}), "length"),
    };
    json!({
        "choices": [{"message": message, "finish_reason": reason}],
        "usage": {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS},
    })
}

fn responses(said: &Said) -> Value {
    let part = match said {
        Said::Answer(text) | Said::Truncated(text) => {
            json!({"type": "output_text", "text": text, "annotations": []})
        }
        Said::Refusal(text) => json!({"type": "refusal", "refusal": text}),
    };
    let is_cut_off = matches!(said, Said::Truncated(_));
    let status = if is_cut_off { "incomplete" } else { "completed" };
    json!({
        "status": status,
        "incomplete_details": is_cut_off.then(|| json!({"reason": "max_output_tokens"})),
        "output": [{"type": "message", "id": "msg_1", "status": status, "role": "assistant", "content": [part]}],
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    })
}

fn gemini(said: &Said) -> Value {
    let content = |text| json!({"role": "model", "parts": [{"text": text}]});
    let candidate = match said {
        Said::Answer(text) => json!({"content": content(text), "finishReason": "STOP"}),
        Said::Refusal(text) => json!({"finishReason": "SAFETY", "finishMessage": text}),
        Said::Truncated(text) => json!({"content": content(text), "finishReason": "MAX_TOKENS"}),
    };
    json!({
        "candidates": [candidate],
        "usageMetadata": {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS},
    })
}
