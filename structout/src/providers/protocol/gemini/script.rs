use serde_json::{Value, json};

use crate::providers::protocol::script::{
    INPUT_TOKENS, OUTPUT_TOKENS, Said, Scene, ScriptedCall, Writer, server_sent,
};

pub(super) static WRITER: Writer = Writer { whole, stream };

fn whole(said: &Said, scene: &Scene<'_>) -> Value {
    let ending = |parts: Vec<Value>, reason| json!({"content": {"role": "model", "parts": parts}, "finishReason": reason});
    let part = |call: &ScriptedCall| json!({"functionCall": {"id": call.id, "name": call.name, "args": call.input()}});
    let mut candidate = match said {
        Said::Answer(text) => ending(vec![json!({"text": text})], "STOP"),
        Said::Refusal(text) => json!({"finishReason": "SAFETY", "finishMessage": text}),
        Said::Truncated(text) => ending(vec![json!({"text": text})], "MAX_TOKENS"),
        Said::Calls(calls) => ending(calls.iter().map(part).collect(), "STOP"),
    };
    if !scene.tokens.is_empty() {
        candidate["logprobsResult"] = json!({"chosenCandidates": scene.logprobs("logProbability")});
    }
    json!({
        "candidates": [candidate],
        "usageMetadata": {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS},
    })
}

fn stream(pieces: &[String], whole: Value) -> Vec<u8> {
    let chunk =
        |text| json!({"candidates": [{"content": {"role": "model", "parts": [{"text": text}]}}]});
    let logprobs = &whole["candidates"][0]["logprobsResult"];
    let end = json!({"candidates": [{"logprobsResult": logprobs, "finishReason": "STOP"}], "usageMetadata": whole["usageMetadata"]});
    server_sent(pieces.iter().map(chunk).chain([end]))
}
