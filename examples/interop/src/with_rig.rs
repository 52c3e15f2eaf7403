//! OpenAI's Chat Completions API through rig.
//!
//! rig holds a schema as a `serde_json::Value`, so the order of its properties rests on
//! serde_json's `preserve_order`. rig-core 0.44 switches that on. From 0.46, you must.

use rig_core::completion::{CompletionRequest, FinishReason, ToolDefinition};
use rig_core::message::{ToolChoice, ToolName};
use rig_core::providers::openai::OpenAI;
use serde::de::DeserializeOwned;
use structout::{Targets, provider::OpenAi};

use crate::{Error, GPT};

/// Asks for a `T` as the answer to `prompt`.
pub async fn ask<T>(client: &OpenAI, prompt: &str) -> Result<T, Error>
where
    T: Targets<OpenAi> + DeserializeOwned,
{
    let schema = structout::schema::<T, OpenAi>();
    let mut request = CompletionRequest::new(prompt);
    request.output_schema = Some(serde_json::from_str(schema.as_str())?);
    let response = client.chat(GPT).call(request).await?;

    // `parse` sees only the text, and that of a cut-off can still be valid.
    if response.finish_reason() != Some(FinishReason::Stop) {
        return Err(format!("the model did not finish: {:?}", response.finish_reason()).into());
    }
    Ok(structout::parse(&response.text())?)
}

/// Has the model call a tool that takes a `T`, and gives the arguments of that call.
pub async fn call<T>(client: &OpenAI, description: &str, prompt: &str) -> Result<T, Error>
where
    T: Targets<OpenAi> + DeserializeOwned,
{
    let schema = structout::schema::<T, OpenAi>();
    let parameters = serde_json::from_str(schema.as_str())?;
    let tool = ToolDefinition::new(ToolName::new(schema.name())?, description, parameters);
    let mut request = CompletionRequest::new(prompt).tool(tool).tool_choice(ToolChoice::Required);
    // Chat takes no tools while the model reasons.
    request.additional_params = Some(serde_json::json!({ "reasoning_effort": "none" }));
    let mut model = client.chat(GPT);
    model.wire = model.wire.with_strict_tools();
    let response = model.call(request).await?;

    if response.finish_reason() != Some(FinishReason::ToolCalls) {
        return Err(format!("the model did not finish: {:?}", response.finish_reason()).into());
    }
    let function = &response.tool_calls().next().ok_or("the response has no call")?.function;
    // rig puts `{}` in place of arguments that it cannot read, and `{}` may be a valid `T`.
    let arguments = match &function.invalid_arguments {
        Some(text) => text.clone(),
        None => serde_json::to_string(&function.arguments)?,
    };
    Ok(structout::parse(&arguments)?)
}
