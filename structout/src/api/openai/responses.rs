use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::Tokens;
use crate::api::body::Object;
use crate::api::completion::{self, Cause, Completion, Stop, Text};
use crate::api::endpoint::{Endpoint, Service, constructors};
use crate::api::wire::Wire;
use crate::api::{Api, failure, message};
use crate::request::Conversation;
use crate::{ErrorKind, Schema, Usage, provider};

/// OpenAI's Responses API.
///
/// `from_env` reads `OPENAI_API_KEY` and `OPENAI_BASE_URL`. A base URL ends in `/v1`.
/// Requests say `store: false` unless that field is set.
#[derive(Clone, Debug)]
pub struct OpenAiResponses(Endpoint);

static SERVICE: Service = super::service("/responses");

constructors!(OpenAiResponses, SERVICE);

impl Api for OpenAiResponses {
    type Provider = provider::OpenAi;
}

impl Wire for OpenAiResponses {
    fn endpoint(&self) -> &Endpoint {
        &self.0
    }

    fn write_body(&self, body: &mut Object<'_>, conversation: &Conversation, schema: Schema) {
        body.value("model", &conversation.model);
        if let Some(system) = &conversation.system {
            body.value("instructions", system);
        }
        body.array("input", |items| {
            for message in &conversation.messages {
                items.object(|item| {
                    // Optional for OpenAI, but llama.cpp demands it.
                    item.json("type", r#""message""#);
                    message::write(item, message, "input_text");
                });
            }
        });
        if let Some(limit) = conversation.max_tokens {
            body.value("max_output_tokens", &limit);
        }
        body.default_json("store", "false");
        body.object("text", |text| {
            text.object("format", |format| Self::write_format(format, schema));
        });
    }

    fn write_format(format: &mut Object<'_>, schema: Schema) {
        format.json("type", r#""json_schema""#);
        super::write_strict_schema(format, schema);
    }

    fn read_body<'a>(&self, body: &'a str) -> serde_json::Result<Completion<'a>> {
        let response: Response<'a> = serde_json::from_str(body)?;
        let mut completion = Completion {
            stop_details: response.incomplete_details,
            usage: response.usage.map(Usage::from),
            model: response.model,
            ..Completion::default()
        };
        let (mut calls_tools, mut refused) = (false, false);
        for item in response.output.into_iter().flatten() {
            match &*item.r#type {
                "message" => refused |= read_message(item, &mut completion),
                "function_call" | "custom_tool_call" => calls_tools = true,
                kind if kind.ends_with("_call") => completion.restart_text(),
                _ => {}
            }
        }
        let details = response.incomplete_details.map(Incomplete::deserialize).transpose()?;
        let reason = details.and_then(|details| details.reason);
        completion.stop = match response.status.as_deref() {
            _ if response.error.is_some() => Stop::Failed,
            // A refusal and a tool call both have the status `completed`.
            _ if refused => Stop::Early(completion::REFUSED),
            Some("completed") if calls_tools => Stop::Early(completion::TOOL_CALL),
            status => status.map_or(Stop::Failed, |status| stop(status, reason.as_deref())),
        };
        completion.stop_reason = reason.or(response.status);
        Ok(completion)
    }
}

/// Adds a message's share of the answer, and tells whether it refuses.
fn read_message<'a>(message: Item<'a>, completion: &mut Completion<'a>) -> bool {
    let is_answer = message.phase.as_deref() != Some("commentary");
    let mut refuses = false;
    for part in message.content.into_iter().flatten() {
        match &*part.r#type {
            "output_text" if is_answer => completion.push_text(part.text),
            "refusal" => (refuses, completion.refusal) = (true, part.refusal),
            _ => {}
        }
    }
    refuses
}

fn stop(status: &str, reason: Option<&str>) -> Stop {
    Stop::Early(match (status, reason) {
        ("completed", _) => return Stop::Finished,
        ("incomplete", Some("max_output_tokens")) => completion::TOKEN_LIMIT,
        ("incomplete", Some("content_filter")) => completion::REFUSED,
        ("incomplete" | "cancelled", _) => completion::INTERRUPTED,
        ("failed", _) => failure::SERVER,
        ("queued" | "in_progress", _) => Cause(
            ErrorKind::Protocol,
            "the response is still being written",
            "fetch it when it is done, or leave out `background`",
        ),
        _ => completion::UNKNOWN,
    })
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Response<'a> {
    model: Option<Text<'a>>,
    status: Option<Text<'a>>,
    incomplete_details: Option<&'a RawValue>,
    output: Option<Vec<Item<'a>>>,
    usage: Option<Tokens>,
    error: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Incomplete<'a> {
    #[serde(borrow)]
    reason: Option<Text<'a>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Item<'a> {
    r#type: Text<'a>,
    phase: Option<Text<'a>>,
    content: Option<Vec<Part<'a>>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Part<'a> {
    r#type: Text<'a>,
    text: Option<Text<'a>>,
    refusal: Option<Text<'a>>,
}
