//! Anthropic's Messages API through its official SDK, the crate `anthropic`.
//!
//! The SDK holds a schema as a `serde_json::Value`, but switches on serde_json's `preserve_order`.

use anthropic::Client;
use anthropic::types::messages::{
    JsonOutputFormat, MessageCreateParams, MessageParam, OutputConfig, StopReason,
};
use serde::de::DeserializeOwned;
use structout::{Targets, provider::Anthropic};

use crate::{CLAUDE, Error};

/// Asks for a `T` as the answer to `prompt`.
pub async fn ask<T>(client: &Client, prompt: &str) -> Result<T, Error>
where
    T: Targets<Anthropic> + DeserializeOwned,
{
    let schema = serde_json::to_value(structout::schema::<T, Anthropic>())?;
    let params = MessageCreateParams::new(CLAUDE, [MessageParam::user(prompt)], 16_000)
        .output_config(OutputConfig::new().format(JsonOutputFormat::new(schema)));
    let message = client.messages().create(params).await?;

    // `parse` sees only the text, and that of a refusal or a cut-off can still be valid.
    if message.stop_reason != Some(StopReason::EndTurn) {
        return Err(format!("the model did not finish: {:?}", message.stop_reason).into());
    }
    Ok(structout::parse(&message.text())?)
}
