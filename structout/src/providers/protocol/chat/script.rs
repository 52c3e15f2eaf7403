use serde_json::{Value, json};

use crate::providers::protocol::script::{
    INPUT_TOKENS, OUTPUT_TOKENS, Said, Scene, ScriptedCall, Writer, server_sent,
};

pub(super) static WRITER: Writer = Writer { whole, stream };

fn whole(said: &Said, scene: &Scene<'_>) -> Value {
    let entry = |call: &ScriptedCall| json!({"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}});
    let (message, reason) = match said {
        Said::Answer(text) => (json!({"content": text}), "stop"),
        Said::Refusal(text) => (json!({"refusal": text}), "stop"),
        Said::Truncated(text) => (json!({"content": text}), "length"),
        Said::Calls(calls) => {
            (json!({"tool_calls": Value::from_iter(calls.iter().map(entry))}), "tool_calls")
        }
    };
    let logprobs =
        (!scene.tokens.is_empty()).then(|| json!({"content": scene.logprobs("logprob")}));
    json!({
        "choices": [{"message": message, "logprobs": logprobs, "finish_reason": reason}],
        "usage": {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS},
    })
}

fn stream(pieces: &[String], whole: Value) -> Vec<u8> {
    let delta = |text| json!({"choices": [{"delta": {"content": text}}]});
    let logprobs = &whole["choices"][0]["logprobs"];
    let end = json!({"choices": [{"logprobs": logprobs, "finish_reason": "stop"}], "usage": whole["usage"]});
    server_sent(pieces.iter().map(delta).chain([end]))
}
