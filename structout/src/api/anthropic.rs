use serde::Deserialize;
use serde_json::value::RawValue;

use super::body::Object;
use super::completion::{self, Cause, Completion, Stop, Text};
use super::endpoint::{Endpoint, KeyHeader, Service, constructors};
use super::wire::Wire;
use super::{Api, failure, message};
use crate::request::Conversation;
use crate::{ErrorKind, Schema, Usage, provider};

/// Anthropic's Messages API.
///
/// `from_env` reads `ANTHROPIC_API_KEY`, or else the bearer token `ANTHROPIC_AUTH_TOKEN`, and
/// `ANTHROPIC_BASE_URL`. A base URL does not end in `/v1`. The token limit defaults to 16,000.
#[derive(Clone, Debug)]
pub struct Anthropic(Endpoint);

static SERVICE: Service = Service {
    default_base_url: "https://api.anthropic.com",
    base_url_variable: "ANTHROPIC_BASE_URL",
    path: "/v1/messages",
    key_variables: &[
        ("ANTHROPIC_API_KEY", KeyHeader::Named("x-api-key")),
        ("ANTHROPIC_AUTH_TOKEN", KeyHeader::Bearer),
    ],
    headers: &[("anthropic-version", "2023-06-01")],
};

/// The API demands a limit.
const DEFAULT_MAX_TOKENS: &str = "16000";

constructors!(Anthropic, SERVICE);

impl Api for Anthropic {
    type Provider = provider::Anthropic;
}

impl Wire for Anthropic {
    fn endpoint(&self) -> &Endpoint {
        &self.0
    }

    fn write_body(&self, body: &mut Object<'_>, conversation: &Conversation, schema: Schema) {
        body.value("model", &conversation.model);
        match conversation.max_tokens {
            Some(limit) => body.value("max_tokens", &limit),
            None => body.default_json("max_tokens", DEFAULT_MAX_TOKENS),
        }
        if let Some(system) = &conversation.system {
            body.value("system", system);
        }
        body.array("messages", |turns| {
            for message in &conversation.messages {
                turns.object(|turn| message::write(turn, message, "text"));
            }
        });
        body.object("output_config", |config| {
            config.object("format", |format| Self::write_format(format, schema));
        });
        body.reserve("output_format");
    }

    fn write_format(format: &mut Object<'_>, schema: Schema) {
        format.json("type", r#""json_schema""#);
        format.json("schema", schema.as_str());
    }

    fn read_body<'a>(&self, body: &'a str) -> serde_json::Result<Completion<'a>> {
        let response: Response<'a> = serde_json::from_str(body)?;
        let mut completion = Completion {
            stop: response.stop_reason.as_deref().map_or(Stop::Failed, stop),
            stop_reason: response.stop_reason,
            stop_details: response.stop_details,
            usage: response.usage.map(Usage::from),
            model: response.model,
            ..Completion::default()
        };
        for block in response.content.into_iter().flatten() {
            match &*block.r#type {
                "text" => completion.push_text(block.text),
                kind if kind.ends_with("_tool_result") => completion.restart_text(),
                _ => {}
            }
        }
        if completion.stop_reason.as_deref() == Some("refusal") {
            completion.refusal = refusal(&completion);
        }
        Ok(completion)
    }
}

fn stop(reason: &str) -> Stop {
    Stop::Early(match reason {
        "end_turn" | "stop_sequence" => return Stop::Finished,
        "refusal" => completion::REFUSED,
        "max_tokens" => completion::TOKEN_LIMIT,
        "model_context_window_exceeded" => Cause(
            ErrorKind::Truncated,
            "the reply was cut off by the context window",
            "send less input or ask for less",
        ),
        "pause_turn" | "compaction" => completion::INTERRUPTED,
        "tool_use" => completion::TOOL_CALL,
        "server_timeout" => failure::TIMEOUT,
        // The provider's fault, and the response must be discarded: nothing to correct.
        "schema_enforcement_failed" => failure::SERVER,
        _ => completion::UNKNOWN,
    })
}

/// The explanation in `stop_details`, or else what the model wrote.
fn refusal<'a>(completion: &Completion<'a>) -> Option<Text<'a>> {
    let details = completion.stop_details.and_then(|json| StopDetails::deserialize(json).ok());
    let written = || (!completion.text.is_empty()).then(|| Text(completion.text.clone()));
    details.and_then(|details| details.explanation).or_else(written)
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Response<'a> {
    model: Option<Text<'a>>,
    content: Option<Vec<Block<'a>>>,
    stop_reason: Option<Text<'a>>,
    stop_details: Option<&'a RawValue>,
    usage: Option<Tokens>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Block<'a> {
    r#type: Text<'a>,
    text: Option<Text<'a>>,
}

#[derive(Deserialize)]
struct StopDetails<'a> {
    #[serde(borrow)]
    explanation: Option<Text<'a>>,
}

#[derive(Deserialize)]
struct Tokens {
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    output_tokens_details: Option<OutputDetails>,
}

#[derive(Deserialize)]
struct OutputDetails {
    thinking_tokens: Option<u64>,
}

impl From<Tokens> for Usage {
    fn from(tokens: Tokens) -> Self {
        let read = tokens.cache_read_input_tokens.unwrap_or(0);
        let written = tokens.cache_creation_input_tokens.unwrap_or(0);
        let thinking = tokens.output_tokens_details.and_then(|details| details.thinking_tokens);
        Self {
            // Anthropic counts cached tokens apart from `input_tokens`.
            input_tokens: tokens
                .input_tokens
                .unwrap_or(0)
                .saturating_add(read)
                .saturating_add(written),
            output_tokens: tokens.output_tokens.unwrap_or(0),
            cache_read_tokens: read,
            cache_write_tokens: written,
            reasoning_tokens: thinking.unwrap_or(0),
        }
    }
}
