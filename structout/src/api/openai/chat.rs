use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Tokens;
use crate::api::body::Object;
use crate::api::completion::{self, Completion, Stop, Text};
use crate::api::endpoint::{Endpoint, Service, constructors};
use crate::api::wire::Wire;
use crate::api::{Api, failure, message};
use crate::request::Conversation;
use crate::{Schema, Usage, provider};

/// OpenAI's Chat Completions API, which most compatible servers speak too.
///
/// `from_env` reads `OPENAI_API_KEY` and `OPENAI_BASE_URL`. A base URL ends in `/v1`.
#[derive(Clone, Debug)]
pub struct OpenAiChat(Endpoint);

static SERVICE: Service = super::service("/chat/completions");

constructors!(OpenAiChat, SERVICE);

impl Api for OpenAiChat {
    type Provider = provider::OpenAi;
}

impl Wire for OpenAiChat {
    fn endpoint(&self) -> &Endpoint {
        &self.0
    }

    fn write_body(&self, body: &mut Object<'_>, conversation: &Conversation, schema: Schema) {
        body.value("model", &conversation.model);
        body.array("messages", |turns| {
            if let Some(system) = &conversation.system {
                turns.object(|turn| {
                    turn.json("role", r#""system""#);
                    turn.value("content", system);
                });
            }
            for message in &conversation.messages {
                turns.object(|turn| message::write(turn, message, "text"));
            }
        });
        if let Some(limit) = conversation.max_tokens {
            body.value("max_completion_tokens", &limit);
        }
        body.object("response_format", |format| Self::write_format(format, schema));
    }

    fn write_format(format: &mut Object<'_>, schema: Schema) {
        format.json("type", r#""json_schema""#);
        format.object("json_schema", |inner| super::write_strict_schema(inner, schema));
    }

    fn read_body<'a>(&self, body: &'a str) -> serde_json::Result<Completion<'a>> {
        let response: Response<'a> = serde_json::from_str(body)?;
        let mut completion = Completion {
            usage: response.usage.map(Usage::from),
            model: response.model,
            ..Completion::default()
        };
        let Some(choice) = response.choices.into_iter().next() else {
            return Ok(completion);
        };
        let message = choice.message.unwrap_or_default();
        completion.push_text(message.content);
        completion.refusal = message.refusal.filter(|refusal| !refusal.is_empty());
        let calls_tools = message.tool_calls.is_some_and(|calls| !calls.is_empty());
        completion.stop = match choice.finish_reason.as_deref() {
            _ if response.error.is_some() => Stop::Failed,
            // A refusal and a forced tool call both finish with `stop`.
            _ if completion.refusal.is_some() => Stop::Early(completion::REFUSED),
            Some("stop") if calls_tools => Stop::Early(completion::TOOL_CALL),
            reason => reason.map_or(Stop::Failed, stop),
        };
        completion.stop_reason = choice.finish_reason;
        Ok(completion)
    }
}

fn stop(reason: &str) -> Stop {
    Stop::Early(match reason {
        "stop" => return Stop::Finished,
        "length" => completion::TOKEN_LIMIT,
        "content_filter" => completion::REFUSED,
        "tool_calls" | "function_call" => completion::TOOL_CALL,
        "error" => failure::SERVER,
        _ => completion::UNKNOWN,
    })
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Response<'a> {
    model: Option<Text<'a>>,
    choices: Vec<Choice<'a>>,
    usage: Option<Tokens>,
    error: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Choice<'a> {
    message: Option<Message<'a>>,
    finish_reason: Option<Text<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Message<'a> {
    content: Option<Text<'a>>,
    refusal: Option<Text<'a>>,
    tool_calls: Option<Vec<IgnoredAny>>,
}
