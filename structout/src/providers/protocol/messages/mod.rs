//! Anthropic's Messages API.

pub(crate) mod batch;
#[cfg(any(feature = "blocking", feature = "client"))]
mod script;
pub(super) mod settings;
mod stream;
mod write;

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::Protocol;
use crate::providers::protocol::body::Object;
use crate::providers::protocol::calls::{self, RawCall, quoted, unquoted, with_members};
use crate::providers::protocol::completion::{self, Completion, Stop, Text};
use crate::providers::protocol::failure;
use crate::providers::protocol::loose::{Count, Loose};
use crate::providers::protocol::model::Profile;
use crate::providers::protocol::plan::Format;
use crate::providers::protocol::plan::Plan;
use crate::providers::protocol::stream::Assembler;
use crate::request::conversation::{Abilities, Ability, Cache, File, Source};
use crate::{Error, Usage};

pub(crate) struct Messages {
    /// On Vertex AI, the model goes in the URL and the API's version in the body.
    pub(crate) on_vertex: bool,
}

const MOST_BREAKPOINTS: usize = 4;
const IMAGE_TYPES: [&str; 4] = ["image/jpeg", "image/png", "image/gif", "image/webp"];
/// The stop reasons of a turn that goes on in the next response.
const PAUSES: [&str; 2] = ["pause_turn", "compaction"];
/// The block that marks where one model declined and another took over.
pub(crate) const FALLBACK: &str = "fallback";

impl Protocol for Messages {
    fn name(&self) -> &'static str {
        "messages"
    }

    fn has_portable_thinking(&self) -> bool {
        true
    }

    fn model_lacks(&self, profile: &Profile) -> Abilities {
        Abilities::only_if(!profile.takes_large_schemas, Ability::LargeSchemas)
    }

    fn check(&self, plan: &Plan<'_>) -> Result<(), Error> {
        settings::check(plan, &["thinking"])?;
        settings::check_version(self, plan)?;
        check_breakpoints(plan)?;
        if plan.history.attachments().any(is_unreadable) {
            let problem = "Claude reads only JPEG, PNG, GIF and WebP images";
            return Err(Error::bad_request(problem, "convert the image"));
        }
        Ok(())
    }

    fn write_body(&self, body: &mut Object<'_>, plan: &Plan<'_>) {
        write::body(self, body, plan);
    }

    fn write_format(&self, object: &mut Object<'_>, format: &Format) {
        object.json("type", r#""json_schema""#);
        object.json("schema", &format.schema);
    }

    fn assembler(&self) -> Box<dyn Assembler> {
        Box::<stream::MessagesStream>::default()
    }

    #[cfg(any(feature = "blocking", feature = "client"))]
    fn script(&self) -> &'static super::script::Writer {
        &script::WRITER
    }

    fn echo(&self, body: &str, calls: &[RawCall<'_>]) -> Option<String> {
        let turn: Turn<'_> = serde_json::from_str(body).ok()?;
        let blocks = turn.content.iter().map(|json| Block::deserialize(*json).ok());
        let blocks: Vec<_> = blocks.collect::<Option<_>>()?;
        let declined = blocks.iter().rposition(|block| block.kind() == FALLBACK).unwrap_or(0);
        let answered: HashSet<_> =
            blocks.iter().filter_map(|block| block.tool_use_id.map(unquoted)).collect();
        let mut echoed = Vec::new();
        let mut places = 0..;
        for (index, (block, json)) in blocks.iter().zip(&turn.content).enumerate() {
            let json = json.get();
            let was_declined = index < declined;
            match block.kind() {
                // The API can send a text block that is blank, and refuses to take one back.
                "text" if block.text.is_none_or(|text| unquoted(text).trim().is_empty()) => {}
                "tool_use" | "thinking" | "redacted_thinking" | "connector_text"
                    if was_declined => {}
                "server_tool_use"
                    if was_declined
                        && block.id.is_none_or(|id| !answered.contains(&unquoted(id))) => {}
                "tool_use" => {
                    let Some(call) = calls::at(calls, places.next()?) else { continue };
                    let id = quoted(&call.id);
                    let name = quoted(&calls::echoed_name(&call.name));
                    let input = calls::echoed_arguments(&call.arguments);
                    let members = [("id", &*id), ("name", &name), ("input", input)];
                    echoed.push(with_members(json, &members)?);
                }
                "server_tool_use" | "mcp_tool_use" => {
                    let input = block.input.map(unquoted).unwrap_or_default();
                    echoed.push(with_members(json, &[("input", calls::echoed_arguments(&input))])?);
                }
                _ => echoed.push(json.to_owned()),
            }
        }
        Some(format!(r#"{{"role":"assistant","content":[{}]}}"#, echoed.join(",")))
    }

    /// A paused turn goes on when it is sent back as it came. One with a tool call cannot, as the
    /// call would need a result and must not be run.
    fn sequel(&self, body: &str) -> Option<String> {
        let completion = self.read_body(body).ok()?;
        let is_paused = PAUSES.contains(&&*completion.stop_reason?) && completion.calls.is_empty();
        is_paused.then(|| self.echo(body, &[]))?
    }

    fn join(&self, paused: &str, body: &str) -> Option<String> {
        let [earlier, later] =
            [paused, body].map(|body| serde_json::from_str::<Turn<'_>>(body).ok());
        let content = serde_json::to_string(&[earlier?.content, later?.content].concat()).ok()?;
        with_members(body, &[("content", &content)])
    }

    fn read_body<'a>(&self, body: &'a str) -> serde_json::Result<Completion<'a>> {
        let response: Response<'a> = serde_json::from_str(body)?;
        let known = |reason| stop(reason).unwrap_or(Stop::Early(completion::UNKNOWN));
        let mut completion = Completion {
            stop: response.stop_reason.as_deref().map_or(Stop::Failed, known),
            stop_reason: response.stop_reason,
            stop_details: response.stop_details,
            usage: response.usage.0.map(Usage::from),
            model: response.model.0,
            ..Completion::default()
        };
        for block in response.content.into_iter().flatten() {
            completion.end_passage();
            match block.kind() {
                "text" => completion.push_text(block.text.map(Text::deserialize).transpose()?),
                "tool_use" => completion.push_call(block.id, block.name.0, block.input),
                // The calls of a model that went on to decline must not be run.
                FALLBACK => completion.calls.clear(),
                kind if is_hosted_result(kind) => completion.restart_text(),
                _ => {}
            }
        }
        if completion.stop_reason.as_deref() == Some("refusal") {
            completion.refusal = refusal(&completion);
        }
        Ok(completion)
    }
}

pub(super) fn check_breakpoints(plan: &Plan<'_>) -> Result<(), Error> {
    let breakpoints = || plan.history.breakpoints();
    let (problem, next_step) = if breakpoints().count() > MOST_BREAKPOINTS {
        ("the request has more than four cache breakpoints", "keep those that end a shared prefix")
    } else if !breakpoints().is_sorted_by_key(|lifetime| lifetime == Cache::FiveMinutes) {
        ("a one-hour cache breakpoint follows a five-minute one", "put the longer lifetimes first")
    } else {
        return Ok(());
    };
    Err(Error::bad_request(problem, next_step))
}

/// Whether `file` is an image of a type that Claude cannot read. A URL passes, as its media type is
/// not sent.
pub(super) fn is_unreadable(file: &File) -> bool {
    matches!(file.source, Source::Base64(_))
        && !file.is_pdf()
        && !IMAGE_TYPES.contains(&&*file.media_type)
}

pub(crate) fn is_hosted_result(block_type: &str) -> bool {
    block_type.ends_with("_tool_result")
}

pub(super) fn stop(reason: &str) -> Option<Stop> {
    Some(Stop::Early(match reason {
        "end_turn" | "stop_sequence" => return Some(Stop::Finished),
        "refusal" => completion::REFUSED,
        "max_tokens" => completion::TOKEN_LIMIT,
        "model_context_window_exceeded" => completion::CONTEXT_WINDOW,
        _ if PAUSES.contains(&reason) => completion::INTERRUPTED,
        "tool_use" => return Some(Stop::Calls),
        "server_timeout" => failure::TIMEOUT,
        // This is the provider's failure and not the model's, so the request is retried as it is.
        "schema_enforcement_failed" => failure::SERVER,
        _ => return None,
    }))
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
    model: Loose<Text<'a>>,
    content: Option<Vec<Block<'a>>>,
    stop_reason: Option<Text<'a>>,
    stop_details: Option<&'a RawValue>,
    usage: Loose<Tokens>,
}

/// A response's blocks as they came.
#[derive(Deserialize)]
struct Turn<'a> {
    #[serde(borrow)]
    content: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Block<'a> {
    r#type: Loose<Text<'a>>,
    text: Option<&'a RawValue>,
    id: Option<&'a RawValue>,
    tool_use_id: Option<&'a RawValue>,
    name: Loose<Text<'a>>,
    input: Option<&'a RawValue>,
}

impl Block<'_> {
    fn kind(&self) -> &str {
        self.r#type.0.as_deref().unwrap_or_default()
    }
}

#[derive(Deserialize)]
struct StopDetails<'a> {
    #[serde(borrow)]
    explanation: Option<Text<'a>>,
}

#[derive(Deserialize)]
pub(crate) struct Tokens {
    input_tokens: Count,
    output_tokens: Count,
    cache_read_input_tokens: Count,
    cache_creation_input_tokens: Count,
    output_tokens_details: Loose<OutputDetails>,
    iterations: Loose<Vec<Box<RawValue>>>,
}

#[derive(Deserialize)]
struct Iteration {
    r#type: Loose<String>,
}

#[derive(Deserialize)]
struct OutputDetails {
    thinking_tokens: Count,
}

impl From<Tokens> for Usage {
    fn from(tokens: Tokens) -> Self {
        // The totals leave out what a compaction or an advisor spent.
        let apart = tokens.iterations.0.iter().flatten().filter_map(|json| {
            let kind = Iteration::deserialize(&**json).ok()?.r#type.0?;
            let is_apart = matches!(&*kind, "compaction" | "advisor_message");
            is_apart.then(|| Tokens::deserialize(&**json).ok())?
        });
        apart.fold(tokens.own(), |sum, step| sum + step.own())
    }
}

impl Tokens {
    fn own(&self) -> Usage {
        let read = self.cache_read_input_tokens.or_zero();
        let written = self.cache_creation_input_tokens.or_zero();
        let details = self.output_tokens_details.0.as_ref();
        Usage {
            // Anthropic counts cached tokens apart from `input_tokens`.
            input_tokens: self.input_tokens.or_zero().saturating_add(read).saturating_add(written),
            output_tokens: self.output_tokens.or_zero(),
            cache_read_tokens: read,
            cache_write_tokens: written,
            reasoning_tokens: details.map_or(0, |details| details.thinking_tokens.or_zero()),
        }
    }
}
