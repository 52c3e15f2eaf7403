//! Anthropic's Messages API through plain reqwest.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use structout::{Schema, provider::Anthropic};

use crate::{CLAUDE, Error, Verdict};

// Structs lead down to the schema, because `json!` would sort its properties.
#[derive(Serialize)]
struct Body {
    model: &'static str,
    max_tokens: u32,
    messages: Value,
    output_config: OutputConfig,
}

#[derive(Serialize)]
struct OutputConfig {
    format: Format,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "json_schema")]
struct Format {
    schema: Schema,
}

#[derive(Deserialize)]
struct Message {
    content: Vec<Block>,
    stop_reason: String,
}

#[derive(Deserialize)]
struct Block {
    text: Option<String>,
}

/// Asks the server at `base_url` for a verdict on `review`.
pub async fn judge(
    client: &reqwest::Client,
    base_url: &str,
    key: &str,
    review: &str,
) -> Result<Verdict, Error> {
    let schema = structout::schema::<Verdict, Anthropic>();
    let body = Body {
        model: CLAUDE,
        max_tokens: 1024,
        messages: json!([{ "role": "user", "content": review }]),
        output_config: OutputConfig { format: Format { schema } },
    };
    let request = client
        .post(format!("{base_url}/v1/messages"))
        .header("x-api-key", key)
        .header("anthropic-version", "2023-06-01")
        .json(&body);
    let message: Message = request.send().await?.error_for_status()?.json().await?;

    // `parse` sees only the text, and that of a refusal or a cut-off can still be valid.
    if message.stop_reason != "end_turn" {
        return Err(format!("the model did not finish: {}", message.stop_reason).into());
    }
    let text: String = message.content.into_iter().filter_map(|block| block.text).collect();
    Ok(structout::parse(&text)?)
}
