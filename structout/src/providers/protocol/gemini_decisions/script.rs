use serde_json::{Value, json};

use crate::providers::protocol::decisions::script::Scripted;
use crate::providers::protocol::script::{
    INPUT_TOKENS, OUTPUT_TOKENS, Said, Scene, Writer, server_sent,
};

pub(super) static WRITER: Writer = Writer { whole, stream: |_, whole| server_sent([whole]) };

fn whole(said: &Said, scene: &Scene<'_>) -> Value {
    let usage = json!({"total_input_tokens": INPUT_TOKENS, "total_output_tokens": OUTPUT_TOKENS});
    match said {
        Said::Answer(text) => {
            let request: Value = serde_json::from_str(scene.request).unwrap_or_default();
            let questions = request["questions"].as_object().into_iter().flatten();
            let scripted = Scripted::new(text, scene.tokens);
            let answers =
                questions.filter_map(|(name, it)| Some((name, answer(name, it, &scripted)?)));
            json!({"answers": Value::from_iter(answers), "usage": usage})
        }
        Said::Refusal(text) => {
            json!({"prompt_feedback": {"block_reason": "safety", "block_reason_message": text}, "usage": usage})
        }
        Said::Truncated(_) | Said::Calls(_) => json!({"answers": {}, "usage": usage}),
    }
}

fn answer(name: &str, question: &Value, scripted: &Scripted) -> Option<Value> {
    Some(match &question["criteria"] {
        Value::Object(choices) => {
            let names = Vec::from_iter(choices.keys().map(String::as_str));
            let (index, probabilities) = scripted.pick(name, &names)?;
            let probabilities = Value::from_iter(names.iter().copied().zip(probabilities));
            json!({"type": "choice", "choice": names[index], "probabilities": probabilities})
        }
        Value::Array(levels) => {
            let names = Vec::from_iter(levels.iter().filter_map(Value::as_str));
            let each = scripted.pick(name, &names)?.1.into_iter().enumerate();
            let probabilities = Value::from_iter(each.map(|(index, it)| (index.to_string(), it)));
            json!({"type": "score", "probabilities": probabilities})
        }
        _ => json!({"type": "noul", "noul": scripted.yes(name)?}),
    })
}
