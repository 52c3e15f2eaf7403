use http::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::Api;
use super::body::{Array, Object};
use super::completion::{self, Cause, Completion, Stop, Text};
use super::endpoint::{Endpoint, KeyHeader, Service, constructors};
use super::wire::Wire;
use crate::request::{self, Conversation, Message};
use crate::{Error, ErrorKind, Schema, Usage, provider};

/// Google's Gemini API, `generateContent`.
///
/// `from_env` reads `GOOGLE_API_KEY`, or else `GEMINI_API_KEY`, and `GOOGLE_GEMINI_BASE_URL`.
/// A base URL has no version in it. A model's name may start with `models/`.
#[derive(Clone, Debug)]
pub struct Gemini(Endpoint);

const KEY_HEADER: KeyHeader = KeyHeader::Named("x-goog-api-key");

static SERVICE: Service = Service {
    default_base_url: "https://generativelanguage.googleapis.com",
    base_url_variable: "GOOGLE_GEMINI_BASE_URL",
    path: "/v1beta/models/",
    key_variables: &[("GOOGLE_API_KEY", KEY_HEADER), ("GEMINI_API_KEY", KEY_HEADER)],
    headers: &[],
};

const ESCAPED_IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The other names for an output format, and the snake-case spellings that the server also reads.
const RIVAL_FORMATS: [&str; 6] = [
    "responseSchema",
    "responseFormat",
    "response_schema",
    "response_format",
    "response_json_schema",
    "response_mime_type",
];

constructors!(Gemini, SERVICE);

impl Api for Gemini {
    type Provider = provider::Gemini;
}

impl Wire for Gemini {
    fn endpoint(&self) -> &Endpoint {
        &self.0
    }

    fn uri(&self, model: &str) -> Result<Uri, Error> {
        let bad_name = || {
            let problem = "the model's name is empty or too long for a URL";
            Error::new(ErrorKind::BadRequest, problem, "check the name")
        };
        let model = model.strip_prefix("models/").unwrap_or(model);
        if model.is_empty() {
            return Err(bad_name());
        }
        let models = self.0.uri()?;
        let mut path = String::with_capacity(128);
        path.push_str(models.path());
        path.extend(utf8_percent_encode(model, ESCAPED_IN_PATH));
        path.push_str(":generateContent");
        path.extend(models.query().into_iter().flat_map(|query| ["?", query]));
        let mut parts = models.clone().into_parts();
        parts.path_and_query = Some(path.try_into().map_err(|_| bad_name())?);
        Uri::from_parts(parts).map_err(|_| bad_name())
    }

    fn write_body(&self, body: &mut Object<'_>, conversation: &Conversation, schema: Schema) {
        if let Some(system) = &conversation.system {
            body.object("systemInstruction", |instruction| {
                instruction.array("parts", |parts| write_text(parts, system));
            });
        }
        body.array("contents", |turns| {
            for message in &conversation.messages {
                turns.object(|turn| write_turn(turn, message));
            }
        });
        body.object("generationConfig", |config| {
            if let Some(limit) = conversation.max_tokens {
                config.value("maxOutputTokens", &limit);
            }
            Self::write_format(config, schema);
            RIVAL_FORMATS.into_iter().for_each(|key| config.reserve(key));
        });
        body.reserve("generation_config");
    }

    fn write_format(config: &mut Object<'_>, schema: Schema) {
        config.json("responseMimeType", r#""application/json""#);
        config.json("responseJsonSchema", schema.as_str());
    }

    fn read_body<'a>(&self, body: &'a str) -> serde_json::Result<Completion<'a>> {
        let response: Response<'a> = serde_json::from_str(body)?;
        let mut completion = Completion {
            usage: response.usage_metadata.map(Usage::from),
            model: response.model_version,
            response_id: response.response_id,
            ..Completion::default()
        };
        if let Some(candidate) = response.candidates.into_iter().flatten().next() {
            read_candidate(candidate, &mut completion);
        } else if let Some(json) = response.prompt_feedback {
            let feedback = Feedback::deserialize(json)?;
            if feedback.block_reason.is_some() {
                completion.stop = Stop::Early(completion::REFUSED);
            }
            completion.stop_reason = feedback.block_reason;
            completion.stop_details = Some(json);
            completion.refusal = feedback.block_reason_message;
        }
        Ok(completion)
    }
}

fn write_turn(turn: &mut Object<'_>, message: &Message) {
    match message {
        Message::User(user_parts) => {
            turn.json("role", r#""user""#);
            turn.array("parts", |parts| {
                user_parts.iter().for_each(|request::Part::Text(text)| write_text(parts, text));
            });
        }
        Message::Assistant(text) => {
            turn.json("role", r#""model""#);
            turn.array("parts", |parts| write_text(parts, text));
        }
    }
}

fn write_text(parts: &mut Array<'_>, text: &str) {
    parts.object(|part| part.value("text", text));
}

fn read_candidate<'a>(candidate: Candidate<'a>, completion: &mut Completion<'a>) {
    let mut calls_tools = false;
    for part in candidate.content.and_then(|content| content.parts).into_iter().flatten() {
        calls_tools |= part.function_call.is_some();
        if part.code_execution_result.is_some() {
            completion.restart_text();
        } else if part.thought != Some(true) {
            completion.push_text(part.text);
        }
    }
    completion.stop = match candidate.finish_reason.as_deref() {
        Some("STOP") if calls_tools => Stop::Early(completion::TOOL_CALL),
        reason => reason.map_or(Stop::Failed, stop),
    };
    if let Stop::Early(Cause(ErrorKind::Refused, ..)) = completion.stop {
        completion.refusal = candidate.finish_message;
    }
    completion.stop_reason = candidate.finish_reason;
    completion.stop_details = candidate.safety_ratings;
}

fn stop(reason: &str) -> Stop {
    Stop::Early(match reason {
        "STOP" => return Stop::Finished,
        "MAX_TOKENS" => completion::TOKEN_LIMIT,
        "CONTINUATION" => completion::INTERRUPTED,
        "SAFETY"
        | "RECITATION"
        | "LANGUAGE"
        | "BLOCKLIST"
        | "PROHIBITED_CONTENT"
        | "SPII"
        | "ESCALATION"
        | "MODEL_ARMOR"
        | "PUP_LIMITED_DISABLED"
        | "IMAGE_SAFETY"
        | "IMAGE_PROHIBITED_CONTENT"
        | "IMAGE_RECITATION" => completion::REFUSED,
        "MALFORMED_RESPONSE"
        | "MALFORMED_FUNCTION_CALL"
        | "UNEXPECTED_TOOL_CALL"
        | "TOO_MANY_TOOL_CALLS"
        | "NO_IMAGE" => Cause(
            ErrorKind::Invalid,
            "the provider discarded the model's output",
            "send the request again",
        ),
        "MISSING_THOUGHT_SIGNATURE" => Cause(
            ErrorKind::BadRequest,
            "an earlier turn lacks its thought signature",
            "send the model's turns back unchanged",
        ),
        _ => completion::UNKNOWN,
    })
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Response<'a> {
    candidates: Option<Vec<Candidate<'a>>>,
    prompt_feedback: Option<&'a RawValue>,
    usage_metadata: Option<Tokens>,
    model_version: Option<Text<'a>>,
    response_id: Option<Text<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Feedback<'a> {
    block_reason: Option<Text<'a>>,
    block_reason_message: Option<Text<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Candidate<'a> {
    content: Option<Content<'a>>,
    finish_reason: Option<Text<'a>>,
    finish_message: Option<Text<'a>>,
    safety_ratings: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Content<'a> {
    #[serde(borrow)]
    parts: Option<Vec<Part<'a>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Part<'a> {
    #[serde(borrow)]
    text: Option<Text<'a>>,
    thought: Option<bool>,
    function_call: Option<IgnoredAny>,
    code_execution_result: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Tokens {
    prompt_token_count: Option<u64>,
    tool_use_prompt_token_count: Option<u64>,
    cached_content_token_count: Option<u64>,
    candidates_token_count: Option<u64>,
    thoughts_token_count: Option<u64>,
}

impl From<Tokens> for Usage {
    fn from(tokens: Tokens) -> Self {
        let from_tools = tokens.tool_use_prompt_token_count.unwrap_or(0);
        let thoughts = tokens.thoughts_token_count.unwrap_or(0);
        // Gemini counts hosted tools' results and thoughts apart from the prompt and the answer.
        Self {
            input_tokens: tokens.prompt_token_count.unwrap_or(0).saturating_add(from_tools),
            output_tokens: tokens.candidates_token_count.unwrap_or(0).saturating_add(thoughts),
            cache_read_tokens: tokens.cached_content_token_count.unwrap_or(0),
            cache_write_tokens: 0,
            reasoning_tokens: thoughts,
        }
    }
}
