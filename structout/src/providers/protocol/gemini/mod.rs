//! Gemini's `generateContent`.

#[cfg(feature = "batches")]
pub(crate) mod batch;
#[cfg(any(feature = "blocking", feature = "client"))]
mod script;
mod stream;
mod write;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::Protocol;
use crate::providers::protocol::body::Object;
use crate::providers::protocol::calls::{self, RawCall, quoted, with_members};
use crate::providers::protocol::completion::{self, Cause, Completion, Stop, Text};
use crate::providers::protocol::loose::{Count, First, Loose};
use crate::providers::protocol::model::Profile;
use crate::providers::protocol::plan::Format;
use crate::providers::protocol::plan::Plan;
use crate::providers::protocol::stream::Assembler;
use crate::request::conversation::{Abilities, Ability, File, ModelTurn};
use crate::{Error, ErrorKind, Usage};

pub(crate) struct GenerateContent;

const MOST_TOOLS: usize = 512;
const HIGHEST_TEMPERATURE: f64 = 2.0;

/// The image types that a tool's result can hold.
const RESULT_IMAGES: [&str; 3] = ["image/png", "image/jpeg", "image/webp"];

/// The finish reason of a turn that goes on in the next response.
const CONTINUATION: &str = "CONTINUATION";

impl Protocol for GenerateContent {
    fn name(&self) -> &'static str {
        "generate_content"
    }

    #[cfg(all(feature = "tracing", any(feature = "blocking", feature = "client")))]
    fn operation(&self) -> &'static str {
        "generate_content"
    }

    /// An older model may have made a call with no signature, which a newer one demands.
    fn takes_back(&self, turn: &ModelTurn, json: &str, plan: &Plan<'_>) -> bool {
        !plan.profile.demands_thought_signatures
            || turn.calls.is_empty()
            || json.contains(r#""thoughtSignature""#)
    }

    fn has_probabilities(&self) -> bool {
        true
    }

    fn model_lacks(&self, profile: &Profile) -> Abilities {
        Abilities::only_if(!profile.takes_tools_beside_json, Ability::SchemasWithTools)
    }

    fn check(&self, plan: &Plan<'_>) -> Result<(), Error> {
        plan.check_tool_count(MOST_TOOLS, "offer fewer at a time")?;
        plan.check_effort()?;
        plan.check_temperature(HIGHEST_TEMPERATURE)
    }

    fn takes_in_result(&self, file: &File, profile: &Profile) -> bool {
        profile.takes_files_in_results
            && !file.is_url()
            && (file.is_pdf() || RESULT_IMAGES.contains(&&*file.media_type))
    }

    fn write_body(&self, body: &mut Object<'_>, plan: &Plan<'_>) {
        write::body(self, body, plan);
    }

    fn write_format(&self, config: &mut Object<'_>, format: &Format) {
        config.json("responseMimeType", r#""application/json""#);
        config.json("responseJsonSchema", &format.schema);
    }

    fn assembler(&self) -> Box<dyn Assembler> {
        Box::<stream::GeminiStream>::default()
    }

    #[cfg(any(feature = "blocking", feature = "client"))]
    fn script(&self) -> &'static super::script::Writer {
        &script::WRITER
    }

    fn echo(&self, body: &str, calls: &[RawCall<'_>]) -> Option<String> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Calling<'a> {
            #[serde(borrow)]
            function_call: Option<&'a RawValue>,
        }
        let mut parts = Vec::new();
        let mut places = 0..;
        for part in raw_parts(body)? {
            let Some(json) = Calling::deserialize(part).ok()?.function_call else {
                parts.push(part.get().to_owned());
                continue;
            };
            let Some(call) = calls::at(calls, places.next()?) else { continue };
            let id = quoted(&call.id);
            let arguments = calls::echoed_arguments(&call.arguments);
            let mut members = Vec::from_iter(call.has_own_id.then_some(("id", &*id)));
            members.extend(FunctionCall::deserialize(json).ok()?.args.map(|_| ("args", arguments)));
            let json = with_members(json.get(), &members)?;
            parts.push(with_members(part.get(), &[("functionCall", &json)])?);
        }
        Some(format!(r#"{{"role":"model","parts":[{}]}}"#, parts.join(",")))
    }

    fn sequel(&self, body: &str) -> Option<String> {
        let candidate = raw_candidate(body)?;
        let is_paused = candidate.finish_reason.as_deref() == Some(CONTINUATION);
        candidate.continuation_token.0.filter(|_| is_paused).map(|token| quoted(&token))
    }

    fn join(&self, paused: &str, body: &str) -> Option<String> {
        #[derive(Deserialize)]
        struct Candidates<'a> {
            #[serde(borrow)]
            candidates: First<&'a RawValue>,
        }
        let parts = serde_json::to_string(&[raw_parts(paused)?, raw_parts(body)?].concat()).ok()?;
        let candidate = serde_json::from_str::<Candidates<'_>>(body).ok()?.candidates.0?.get();
        let candidate =
            with_members(candidate, &[("content", &format!(r#"{{"parts":{parts}}}"#))])?;
        with_members(body, &[("candidates", &format!("[{candidate}]"))])
    }

    fn read_body<'a>(&self, body: &'a str) -> serde_json::Result<Completion<'a>> {
        let response: Response<'a, Part<'a>> = serde_json::from_str(body)?;
        let mut completion = Completion {
            usage: response.usage_metadata.0.map(Usage::from),
            model: response.model_version.0,
            response_id: response.response_id.0,
            ..Completion::default()
        };
        if let Some(candidate) = response.candidates.and_then(|first| first.0) {
            read_candidate(candidate, &mut completion)?;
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

/// The first candidate, with its parts as they came.
fn raw_candidate(body: &str) -> Option<Candidate<'_, &RawValue>> {
    serde_json::from_str::<Response<'_, _>>(body).ok()?.candidates?.0
}

fn raw_parts(body: &str) -> Option<Vec<&RawValue>> {
    Some(raw_candidate(body)?.content.and_then(|content| content.parts).unwrap_or_default())
}

fn read_candidate<'a>(
    candidate: Candidate<'a, Part<'a>>,
    completion: &mut Completion<'a>,
) -> serde_json::Result<()> {
    for part in candidate.content.and_then(|content| content.parts).into_iter().flatten() {
        match part.meaning()? {
            Meaning::FunctionCall(call) => completion.push_call(call.id, call.name, call.args),
            Meaning::HostedResult => completion.restart_text(),
            Meaning::Answer(text) => completion.push_text(Some(text)),
            Meaning::Other => completion.end_passage(),
        }
    }
    let known = |reason| stop(reason).unwrap_or(Stop::Early(completion::UNKNOWN));
    completion.stop = candidate.finish_reason.as_deref().map_or(Stop::Failed, known);
    if let Stop::Early(Cause(ErrorKind::Refused, ..)) = completion.stop {
        completion.refusal = candidate.finish_message.0;
    }
    completion.stop_reason = candidate.finish_reason;
    completion.stop_details = candidate.safety_ratings;
    completion.logprobs.extend(candidate.logprobs_result);
    Ok(())
}

pub(super) fn stop(reason: &str) -> Option<Stop> {
    Some(Stop::Early(match reason {
        "STOP" => return Some(Stop::Finished),
        "MAX_TOKENS" => completion::TOKEN_LIMIT,
        CONTINUATION => completion::INTERRUPTED,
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
        | "NO_IMAGE" => completion::DISCARDED,
        "MISSING_THOUGHT_SIGNATURE" => Cause(
            ErrorKind::BadRequest,
            "an earlier turn lacks its thought signature",
            "send the model's turns back unchanged",
        ),
        _ => return None,
    }))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a, P: Deserialize<'de>"))]
struct Response<'a, P> {
    candidates: Option<First<Candidate<'a, P>>>,
    prompt_feedback: Option<&'a RawValue>,
    usage_metadata: Loose<Tokens>,
    model_version: Loose<Text<'a>>,
    response_id: Loose<Text<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Feedback<'a> {
    block_reason: Option<Text<'a>>,
    block_reason_message: Option<Text<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a, P: Deserialize<'de>"))]
struct Candidate<'a, P> {
    content: Option<Content<P>>,
    finish_reason: Option<Text<'a>>,
    finish_message: Loose<Text<'a>>,
    continuation_token: Loose<Text<'a>>,
    safety_ratings: Option<&'a RawValue>,
    logprobs_result: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Content<P> {
    parts: Option<Vec<P>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(crate) struct Part<'a> {
    text: Option<&'a RawValue>,
    thought: Option<bool>,
    function_call: Option<FunctionCall<'a>>,
    code_execution_result: Option<IgnoredAny>,
    tool_response: Option<IgnoredAny>,
}

pub(crate) enum Meaning<'a> {
    FunctionCall(FunctionCall<'a>),
    HostedResult,
    Answer(Text<'a>),
    /// A thought, or anything else that is not text.
    Other,
}

impl<'a> Part<'a> {
    pub(crate) fn meaning(self) -> serde_json::Result<Meaning<'a>> {
        let is_result = self.code_execution_result.or(self.tool_response).is_some();
        Ok(match (self.function_call, self.text) {
            // A call that comes in pieces, as with `streamFunctionCallArguments`, is refused. Its
            // first piece would otherwise run with no arguments.
            (Some(call), _) if call.will_continue.0 == Some(true) => {
                return Err(serde::de::Error::custom("a call comes in pieces"));
            }
            (Some(call), _) => Meaning::FunctionCall(call),
            _ if is_result => Meaning::HostedResult,
            (_, Some(text)) if self.thought != Some(true) => {
                Meaning::Answer(Text::deserialize(text)?)
            }
            _ => Meaning::Other,
        })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(crate) struct FunctionCall<'a> {
    will_continue: Loose<bool>,
    id: Option<&'a RawValue>,
    pub(crate) name: Option<Text<'a>>,
    pub(crate) args: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Tokens {
    prompt_token_count: Count,
    tool_use_prompt_token_count: Count,
    cached_content_token_count: Count,
    candidates_token_count: Count,
    thoughts_token_count: Count,
}

impl From<Tokens> for Usage {
    fn from(tokens: Tokens) -> Self {
        let from_tools = tokens.tool_use_prompt_token_count.or_zero();
        let thoughts = tokens.thoughts_token_count.or_zero();
        // Gemini counts hosted tools' results and thoughts apart from the prompt and the answer.
        Self {
            input_tokens: tokens.prompt_token_count.or_zero().saturating_add(from_tools),
            output_tokens: tokens.candidates_token_count.or_zero().saturating_add(thoughts),
            cache_read_tokens: tokens.cached_content_token_count.or_zero(),
            cache_write_tokens: 0,
            reasoning_tokens: thoughts,
        }
    }
}
