use serde_json::{Value, json};

use super::frames::{CHECKSUM, PRELUDE, STRING, crc32};
use crate::providers::protocol::script::{
    INPUT_TOKENS, OUTPUT_TOKENS, Said, Scene, ScriptedCall, Writer,
};

pub(super) static WRITER: Writer = Writer { whole, stream };

fn whole(said: &Said, _: &Scene<'_>) -> Value {
    let text = |text| vec![json!({"text": text})];
    let block = |call: &ScriptedCall| json!({"toolUse": {"toolUseId": call.id, "name": call.name, "input": call.input()}});
    let (content, reason) = match said {
        Said::Answer(answer) => (text(answer), "end_turn"),
        Said::Refusal(words) => (text(words), "content_filtered"),
        Said::Truncated(start) => (text(start), "max_tokens"),
        Said::Calls(calls) => (calls.iter().map(block).collect(), "tool_use"),
    };
    json!({
        "output": {"message": {"role": "assistant", "content": content}},
        "stopReason": reason,
        "usage": {"inputTokens": INPUT_TOKENS, "outputTokens": OUTPUT_TOKENS},
    })
}

fn stream(pieces: &[String], whole: Value) -> Vec<u8> {
    let delta = |text| json!({"contentBlockIndex": 0, "delta": {"text": text}});
    let deltas = pieces.iter().map(|text| frame("contentBlockDelta", &delta(text)));
    let stop = frame("messageStop", &json!({"stopReason": whole["stopReason"]}));
    let usage = frame("metadata", &json!({"usage": whole["usage"]}));
    deltas.chain([stop, usage]).flatten().collect()
}

fn frame(event: &str, payload: &Value) -> Vec<u8> {
    let header = |name: &str, value: &str| {
        let length = (value.len() as u16).to_be_bytes();
        [&[name.len() as u8], name.as_bytes(), &[STRING], &length, value.as_bytes()].concat()
    };
    let headers = [header(":message-type", "event"), header(":event-type", event)].concat();
    let payload = payload.to_string().into_bytes();
    let lengths = [PRELUDE + headers.len() + payload.len() + CHECKSUM, headers.len()];
    let mut frame = lengths.map(|length| (length as u32).to_be_bytes()).concat();
    frame.extend(crc32(&frame));
    frame.extend(headers.into_iter().chain(payload));
    frame.extend(crc32(&frame));
    frame
}
