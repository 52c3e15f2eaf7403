//! Anthropic's Messages API through genai.
//!
//! genai holds a schema as a `serde_json::Value`, but switches on serde_json's `preserve_order`.

use genai::Client;
use genai::chat::{ChatOptions, ChatRequest, JsonSpec, StopReason};
use serde::de::DeserializeOwned;
use serde_json::Value;
use structout::{Targets, provider::Anthropic};

use crate::{CLAUDE, Error};

/// Asks for a `T` as the answer to `prompt`.
pub async fn ask<T>(client: &Client, prompt: &str) -> Result<T, Error>
where
    T: Targets<Anthropic> + DeserializeOwned,
{
    // genai picks the provider by the model's name, so the dialect must change with the model.
    let schema = structout::schema::<T, Anthropic>();
    let spec = JsonSpec::new(schema.name(), serde_json::from_str::<Value>(schema.as_str())?);
    let options = ChatOptions::default().with_response_format(spec);
    let response = client.exec_chat(CLAUDE, ChatRequest::from_user(prompt), Some(&options)).await?;

    // `parse` sees only the text, and that of a refusal or a cut-off can still be valid.
    if !matches!(response.stop_reason, Some(StopReason::Completed(_))) {
        return Err(format!("the model did not finish: {:?}", response.stop_reason).into());
    }
    Ok(structout::parse(&response.texts().concat())?)
}
