use serde_json::{Value, json};

use crate::providers::protocol::script::{
    INPUT_TOKENS, OUTPUT_TOKENS, Said, Scene, ScriptedCall, Writer, server_sent,
};

pub(super) static WRITER: Writer = Writer { whole, stream };

fn whole(said: &Said, scene: &Scene<'_>) -> Value {
    let is_cut_off = matches!(said, Said::Truncated(_));
    let status = if is_cut_off { "incomplete" } else { "completed" };
    let message = |part| {
        vec![
            json!({"type": "message", "id": "msg_1", "status": status, "role": "assistant", "content": [part]}),
        ]
    };
    let item = |call: &ScriptedCall| json!({"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments});
    let output = match said {
        Said::Answer(text) | Said::Truncated(text) => message(
            json!({"type": "output_text", "text": text, "annotations": [], "logprobs": scene.logprobs("logprob").as_array().unwrap_or(&Vec::new())}),
        ),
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

fn stream(pieces: &[String], whole: Value) -> Vec<u8> {
    let delta =
        |text| json!({"type": "response.output_text.delta", "output_index": 0, "delta": text});
    server_sent(
        pieces.iter().map(delta).chain([json!({"type": "response.completed", "response": whole})]),
    )
}
