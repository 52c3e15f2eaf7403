use serde_json::{Value, json};

use crate::providers::protocol::decisions::script::Scripted;
use crate::providers::protocol::script::{
    INPUT_TOKENS, OUTPUT_TOKENS, Said, Scene, Writer, server_sent,
};

pub(super) static WRITER: Writer = Writer { whole, stream: |_, whole| server_sent([whole]) };

fn whole(said: &Said, scene: &Scene<'_>) -> Value {
    let request: Value = serde_json::from_str(scene.request).unwrap_or_default();
    let questions = request["questions"].as_array().into_iter().flatten();
    let answers = match said {
        Said::Answer(text) => {
            let scripted = Scripted::new(text, scene.tokens);
            questions.filter_map(|question| answer(question, &scripted)).collect()
        }
        Said::Refusal(_) => {
            questions.map(|it| json!({"type": "refusal", "name": it["name"]})).collect()
        }
        Said::Truncated(_) | Said::Calls(_) => Vec::new(),
    };
    json!({"answers": answers, "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}})
}

fn answer(question: &Value, scripted: &Scripted) -> Option<Value> {
    let name = question["name"].as_str()?;
    let (list, key) = match question["type"].as_str()? {
        "choice" => ("choices", "value"),
        "score" => ("levels", "label"),
        kind => {
            return Some(json!({"type": kind, "name": name, "probability": scripted.yes(name)?}));
        }
    };
    let names = Vec::from_iter(question[list].as_array()?.iter().filter_map(|it| it[key].as_str()));
    let (index, probabilities) = scripted.pick(name, &names)?;
    let each =
        names.iter().zip(probabilities).map(|(name, it)| json!({key: name, "probability": it}));
    let probabilities = Value::from_iter(each);
    Some(
        json!({"type": question["type"], "name": name, "choice": names[index], "probabilities": probabilities}),
    )
}
