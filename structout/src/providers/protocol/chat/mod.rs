//! OpenAI's Chat Completions API.

mod pieces;
#[cfg(any(feature = "blocking", feature = "client"))]
mod script;
mod stream;
mod stream_calls;
mod stream_content;
mod stream_reasoning;
mod write;

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use self::pieces::{Piece, Pieces};
use super::openai::{self, Tokens};
use super::{Protocol, gemini, messages};
use crate::providers::protocol::body::Object;
use crate::providers::protocol::calls::{self, RawCall, quoted, with_members};
use crate::providers::protocol::completion::{self, Completion, Stop, Text};
use crate::providers::protocol::failure;
use crate::providers::protocol::loose::{First, Loose, Words, is_error};
use crate::providers::protocol::model::{ChatTools, Profile};
use crate::providers::protocol::nesting::is_object;
use crate::providers::protocol::openai::EffortSetting;
use crate::providers::protocol::plan::Format;
use crate::providers::protocol::plan::Plan;
use crate::providers::protocol::stream::Assembler;
use crate::request::conversation::{Abilities, Ability, File, ModelTurn};
use crate::{Error, Usage};

pub(crate) struct Chat {
    /// Whether the server is not OpenAI's. Such a server may know only `max_tokens`, and may give
    /// no finish reason.
    pub(crate) compatible: bool,
}

/// The members of a message that a request repeats, beside its calls. Compatible servers keep
/// thinking under the last three.
const ECHOED: [&str; 4] = ["content", "reasoning", "reasoning_content", "reasoning_details"];

const MOST_TOOLS: usize = 128;

impl Chat {
    fn effort<'a>(&self, plan: &'a Plan<'_>) -> EffortSetting<'a> {
        let effort = EffortSetting::new(plan, &["reasoning_effort"]);
        let excludes_reasoning = match plan.profile.chat_tools {
            _ if !plan.can(Ability::ToolsWhileReasoning) => true,
            // A gateway may pass the request on to Responses, which has no such rule.
            _ if self.compatible => false,
            ChatTools::Always => false,
            ChatTools::WithoutEffort => effort.is_asked(),
            ChatTools::WithoutReasoning => true,
        };
        effort.off_for_tools(excludes_reasoning && !plan.tools.is_empty())
    }
}

impl Protocol for Chat {
    fn name(&self) -> &'static str {
        "chat"
    }

    fn has_probabilities(&self) -> bool {
        true
    }

    fn model_lacks(&self, profile: &Profile) -> Abilities {
        openai::model_lacks(profile)
    }

    /// A gateway can send each turn to another server, so even this host's own turn may lack the
    /// short ids or the `reasoning_content` that it now demands.
    fn takes_back(&self, turn: &ModelTurn, json: &str, plan: &Plan<'_>) -> bool {
        let is_short = |id: &str| id.len() == 9 && id.bytes().all(|it| it.is_ascii_alphanumeric());
        (plan.can(Ability::AnyCallIds) || turn.calls.iter().all(|call| is_short(call.id())))
            && (plan.can(Ability::CallsWithoutThinking)
                || json.contains(r#","reasoning_content":"#))
    }

    fn takes_in_result(&self, _: &File, _: &Profile) -> bool {
        false
    }

    fn check(&self, plan: &Plan<'_>) -> Result<(), Error> {
        if plan.history.attachments().any(|file| file.is_pdf() && file.is_url()) {
            return Err(Error::bad_request(
                "the Chat API does not fetch a PDF's URL",
                "attach its bytes",
            ));
        }
        // Other servers have limits of their own, and a gateway translates an effort.
        if !self.compatible {
            plan.check_tool_count(MOST_TOOLS, "offer fewer at a time, or use the Responses API")?;
            plan.check_effort()?;
        }
        plan.check_temperature(openai::HIGHEST_TEMPERATURE)?;
        self.effort(plan).check()
    }

    fn write_body(&self, body: &mut Object<'_>, plan: &Plan<'_>) {
        write::body(self, body, plan);
    }

    fn write_format(&self, object: &mut Object<'_>, format: &Format) {
        object.json("type", r#""json_schema""#);
        object.object("json_schema", |inner| openai::write_strict_schema(inner, format));
    }

    fn assembler(&self) -> Box<dyn Assembler> {
        Box::new(stream::ChatStream::new(!self.compatible))
    }

    #[cfg(any(feature = "blocking", feature = "client"))]
    fn script(&self) -> &'static super::script::Writer {
        &script::WRITER
    }

    fn echo(&self, body: &str, calls: &[RawCall<'_>]) -> Option<String> {
        #[derive(Deserialize)]
        struct Turn<'a> {
            #[serde(borrow)]
            message: BTreeMap<String, &'a RawValue>,
        }
        let response: Response<'_, Turn<'_>> = serde_json::from_str(body).ok()?;
        let message = response.choices.0?.message;
        let mut json = String::from(r#"{"role":"assistant""#);
        for key in ECHOED {
            if let Some(value) = message
                .get(key)
                .map(|value| value.get())
                .filter(|value| !matches!(*value, "null" | "[]"))
            {
                json.extend([",\"", key, "\":", value]);
            }
        }
        if !calls.is_empty() {
            let sent = Vec::<&RawValue>::deserialize(*message.get("tool_calls")?).ok()?;
            let echoed = calls.iter().map(|call| echo_call(sent.get(call.place)?, call));
            let echoed = echoed.collect::<Option<Vec<_>>>()?.join(",");
            json.extend([r#","tool_calls":["#, &echoed, "]"]);
        }
        Some(json + "}")
    }

    fn read_body<'a>(&self, body: &'a str) -> serde_json::Result<Completion<'a>> {
        let response: Response<'a, Choice<'a>> = serde_json::from_str(body)?;
        let mut completion = Completion {
            usage: response.usage.0.map(Usage::from),
            model: response.model.0,
            ..Completion::default()
        };
        let Some(choice) = response.choices.0 else { return Ok(completion) };
        completion.logprobs.extend(choice.logprobs);
        let has_message = choice.message.is_some();
        read_message(choice.message.unwrap_or_default(), &mut completion);
        let reason = choice.finish_reason.0.filter(|reason| is_reason(reason));
        let native = choice.native_finish_reason.0.and_then(|reason| stop(&reason));
        completion.stop = match (reason.as_deref(), native) {
            _ if is_error(response.error) || is_error(choice.error) => Stop::Failed,
            // A refusal has the finish reason `stop`, so it is looked for first.
            _ if completion.refusal.is_some() => Stop::Early(completion::REFUSED),
            // OpenRouter gives the model's own reason beside its own coarser one.
            (_, Some(Stop::Early(cause))) => Stop::Early(cause),
            (Some(reason), _) => stop(reason).unwrap_or(Stop::Early(completion::UNKNOWN)),
            (None, _) if !self.compatible || !has_message => Stop::Failed,
            (None, _) if shows_its_end(&completion) => Stop::Finished,
            (None, _) => Stop::Early(completion::CUT),
        };
        completion.stop_reason = reason;
        Ok(completion)
    }
}

fn read_message<'a>(message: Message<'a>, completion: &mut Completion<'a>) {
    for piece in message.content.into_iter().flat_map(|content| content.0) {
        match piece {
            Piece::Text(text) => completion.push_text(Some(text)),
            Piece::Other(_) => completion.end_passage(),
        }
    }
    completion.refusal = message.refusal.0.filter(|text| !text.is_empty()).map(Text::from);
    for ChatCall { id, function } in message.tool_calls.into_iter().flatten() {
        let Function { name, arguments } = function.unwrap_or_default();
        completion.push_call(id, name, arguments);
    }
    // Some servers send one blank call to mean that there are none.
    completion.calls.retain(|call| !call.name.is_empty() || !call.arguments.trim().is_empty());
    if completion.text.trim_start().is_empty() {
        let thoughts = [message.reasoning_content, message.reasoning].into_iter().flatten();
        completion.lone_thinking = thoughts
            .filter_map(|json| Words::of(json).0.map(Text::from))
            .find(|thought| !thought.trim_start().is_empty());
    }
}

/// Whether a reply with no finish reason is whole, which only complete JSON objects can show.
fn shows_its_end(completion: &Completion<'_>) -> bool {
    match &completion.calls[..] {
        [] => is_object(&completion.text),
        calls => calls.iter().all(|call| is_object(&call.arguments)),
    }
}

fn echo_call(json: &RawValue, call: &RawCall<'_>) -> Option<String> {
    let name = quoted(&calls::echoed_name(&call.name));
    let arguments = quoted(calls::echoed_arguments(&call.arguments));
    let function = format!(r#"{{"name":{name},"arguments":{arguments}}}"#);
    let id = quoted(&call.id);
    with_members(json.get(), &[("id", &id), ("type", r#""function""#), ("function", &function)])
}

/// Whether `text` is a real finish reason. Some servers send `""` or `"null"` until they have one.
pub(crate) fn is_reason(text: &str) -> bool {
    !matches!(text, "" | "null")
}

/// Whether the reason says that the output is not whole, in the words of any API.
pub(crate) fn is_early(reason: &str) -> bool {
    matches!(stop(reason), Some(Stop::Early(_)))
}

/// Reads a finish reason in the words of any API. Servers have reasons of their own, and a gateway
/// may pass on that of the model behind it.
fn stop(reason: &str) -> Option<Stop> {
    let reason = reason.to_ascii_lowercase();
    Some(Stop::Early(match &*reason {
        "stop" | "eos" | "eos_token" | "end" | "complete" | "completed" => {
            return Some(Stop::Finished);
        }
        "tool_calls" | "tool_call" | "function_call" => return Some(Stop::Calls),
        "length" | "max_output_tokens" => completion::TOKEN_LIMIT,
        "model_length" | "context_length_exceeded" | "error_limit" => completion::CONTEXT_WINDOW,
        "content_filter"
        | "content_filtered"
        | "guardrail_intervened"
        | "sensitive"
        | "error_toxic" => completion::REFUSED,
        "malformed_model_output" | "malformed_tool_use" => completion::DISCARDED,
        "abort" | "cancelled" | "repetition" => completion::INTERRUPTED,
        "error" | "insufficient_system_resource" | "network_error" => failure::SERVER,
        "timeout" => failure::TIMEOUT,
        _ => return messages::stop(&reason).or_else(|| gemini::stop(&reason.to_ascii_uppercase())),
    }))
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a, C: Deserialize<'de>"))]
struct Response<'a, C> {
    model: Loose<Text<'a>>,
    choices: First<C>,
    usage: Loose<Tokens>,
    error: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Choice<'a> {
    message: Option<Message<'a>>,
    logprobs: Option<&'a RawValue>,
    finish_reason: Loose<Text<'a>>,
    native_finish_reason: Loose<Text<'a>>,
    error: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Message<'a> {
    content: Option<Pieces<'a>>,
    refusal: Words,
    reasoning: Option<&'a RawValue>,
    reasoning_content: Option<&'a RawValue>,
    tool_calls: Option<Vec<ChatCall<'a>>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct ChatCall<'a> {
    id: Option<&'a RawValue>,
    function: Option<Function<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Function<'a> {
    name: Option<Text<'a>>,
    arguments: Option<&'a RawValue>,
}
