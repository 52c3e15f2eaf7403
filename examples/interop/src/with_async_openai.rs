//! OpenAI's Chat Completions API through async-openai, with its `byot` feature.

use async_openai::Client;
use async_openai::config::OpenAIConfig;
use async_openai::types::chat::{
    ChatCompletionRequestUserMessage, CreateChatCompletionRequest, CreateChatCompletionRequestArgs,
    CreateChatCompletionResponse, FinishReason,
};
use serde::Serialize;
use structout::{Schema, provider::OpenAi};

use crate::{Error, GPT, Verdict};

/// async-openai's request with another `response_format`, since its own holds the schema as a
/// `serde_json::Value`, which sorts the properties. Leave that one unset.
#[derive(Serialize)]
struct Body {
    #[serde(flatten)]
    request: CreateChatCompletionRequest,
    response_format: ResponseFormat,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "json_schema")]
struct ResponseFormat {
    json_schema: JsonSchema,
}

#[derive(Serialize)]
struct JsonSchema {
    name: &'static str,
    strict: bool,
    schema: Schema,
}

/// Asks for a verdict on `review`.
pub async fn judge(client: &Client<OpenAIConfig>, review: &str) -> Result<Verdict, Error> {
    let request = CreateChatCompletionRequestArgs::default()
        .model(GPT)
        .messages([ChatCompletionRequestUserMessage::from(review).into()])
        .build()?;
    let schema = structout::schema::<Verdict, OpenAi>();
    let json_schema = JsonSchema { name: schema.name(), strict: true, schema };
    let body = Body { request, response_format: ResponseFormat { json_schema } };
    let response: CreateChatCompletionResponse = client.chat().create_byot(body).await?;

    // `parse` sees only the text, and that of a cut-off can still be valid.
    let choice = response.choices.into_iter().next().ok_or("the response has no choice")?;
    if let Some(refusal) = choice.message.refusal {
        return Err(format!("the model refused: {refusal}").into());
    }
    if choice.finish_reason != Some(FinishReason::Stop) {
        return Err(format!("the model did not finish: {:?}", choice.finish_reason).into());
    }
    Ok(structout::parse(&choice.message.content.unwrap_or_default())?)
}
