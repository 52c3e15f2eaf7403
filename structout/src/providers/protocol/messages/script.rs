use serde_json::{Value, json};

use crate::providers::protocol::script::{
    INPUT_TOKENS, OUTPUT_TOKENS, Said, Scene, ScriptedCall, Writer, server_sent,
};

pub(super) static WRITER: Writer = Writer { whole, stream };

fn whole(said: &Said, _: &Scene<'_>) -> Value {
    let text = |text| vec![json!({"type": "text", "text": text})];
    let block = |call: &ScriptedCall| json!({"type": "tool_use", "id": call.id, "name": call.name, "input": call.input()});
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

fn stream(pieces: &[String], whole: Value) -> Vec<u8> {
    let delta = |text| json!({"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}});
    let start = json!({"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}});
    let end = json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": whole["usage"]});
    let events = [start].into_iter().chain(pieces.iter().map(delta));
    server_sent(events.chain([end, json!({"type": "message_stop"})]))
}
