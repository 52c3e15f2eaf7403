use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Protocol, turn};
use crate::api::body::Object;
use crate::api::completion::{self, Cause, Completion, Stop, Text};
use crate::api::failure;
use crate::api::plan::Plan;
use crate::api::stream::{Assembler, MessagesStream};
use crate::request::mode::Format;
use crate::request::tools::{CallRecord, ToolChoice};
use crate::request::{Attachment, Cache, Content, Message, Part, Source};
use crate::{Error, ErrorKind, Usage};

/// Anthropic's Messages API.
pub(crate) struct Messages {
    /// There the model is in the URL and the version in the body.
    pub(crate) on_vertex: bool,
}

/// The API demands a limit.
const DEFAULT_MAX_TOKENS: &str = "16000";
const VERTEX_VERSION: &str = r#""2026-10-21""#;
const MOST_BREAKPOINTS: usize = 4;
/// The block that marks where one model declined and another took over.
pub(in crate::api) const FALLBACK: &str = "fallback";

impl Protocol for Messages {
    fn name(&self) -> &'static str {
        "messages"
    }

    fn check(&self, plan: &Plan<'_>) -> Result<(), Error> {
        let breakpoints = || plan.conversation.breakpoints();
        let (problem, next_step) = if breakpoints().count() > MOST_BREAKPOINTS {
            (
                "the request has more than four cache breakpoints",
                "keep those that end a shared prefix",
            )
        } else if !breakpoints().is_sorted_by_key(|lifetime| lifetime == Cache::FiveMinutes) {
            (
                "a one-hour cache breakpoint follows a five-minute one",
                "put the longer lifetimes first",
            )
        } else if self.on_vertex
            && plan.conversation.attachments().any(|file| matches!(file.source, Source::Url(_)))
        {
            ("Claude on Vertex AI does not fetch an attachment's URL", "attach its bytes")
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::BadRequest, problem, next_step))
    }

    fn write_body(&self, body: &mut Object<'_>, plan: &Plan<'_>) {
        let conversation = plan.conversation;
        if self.on_vertex {
            body.default_json("anthropic_version", VERTEX_VERSION);
        } else {
            body.value("model", &conversation.model);
        }
        match conversation.max_tokens {
            Some(limit) => body.value("max_tokens", &limit),
            None => body.default_json("max_tokens", DEFAULT_MAX_TOKENS),
        }
        write_system(body, plan);
        body.array("messages", |turns| {
            for message in &conversation.messages {
                match message {
                    Message::User(parts) => {
                        turns.object(|turn| turn::write(turn, "user", parts, write_block))
                    }
                    Message::Assistant(_) => turns.object(|turn| {
                        turn::write(turn, "assistant", message.parts(), write_block)
                    }),
                    Message::Echo(echo) => turns.json(&echo.json),
                    Message::Results(records) => turns.object(|turn| write_results(turn, records)),
                }
            }
        });
        write_tools(body, plan);
        if let Some(format) = &plan.format {
            body.object("output_config", |config| {
                config.object("format", |object| self.write_format(object, format))
            });
        }
        body.reserve("output_format");
        body.flag("stream", plan.is_streamed);
    }

    fn write_format(&self, object: &mut Object<'_>, format: &Format) {
        object.json("type", r#""json_schema""#);
        object.json("schema", &format.schema);
    }

    fn assembler(&self) -> Box<dyn Assembler> {
        Box::<MessagesStream>::default()
    }

    fn echo(&self, body: &str) -> Option<String> {
        #[derive(Deserialize)]
        struct Turn<'a> {
            #[serde(borrow)]
            content: Vec<&'a RawValue>,
        }
        let turn: Turn<'_> = serde_json::from_str(body).ok()?;
        let (mut blocks, mut answered, mut was_declined) = (Vec::new(), Vec::new(), false);
        for json in turn.content.into_iter().rev() {
            let block = Block::deserialize(json).ok()?;
            was_declined |= &*block.r#type == FALLBACK;
            let is_taken_back = match &*block.r#type {
                // The API can send a text block that is blank, and refuses to take one back.
                "text" => block.text.is_some_and(|text| !text.trim().is_empty()),
                "tool_use" | "thinking" | "redacted_thinking" | "connector_text" => !was_declined,
                "server_tool_use" if was_declined => {
                    block.id.is_some_and(|id| answered.contains(&id.0))
                }
                _ => true,
            };
            answered.extend(block.tool_use_id.map(|id| id.0));
            blocks.extend(is_taken_back.then(|| json.get()));
        }
        blocks.reverse();
        Some(format!(r#"{{"role":"assistant","content":[{}]}}"#, blocks.join(",")))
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
                "tool_use" => completion.push_call(
                    block.id,
                    block.name,
                    block.input.map(|json| json.get().into()),
                ),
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

fn write_tools(body: &mut Object<'_>, plan: &Plan<'_>) {
    if plan.tools.is_empty() {
        return;
    }
    body.shared_array("tools", |tools| {
        for tool in &plan.tools {
            tools.object(|object| {
                object.plain("name", &[tool.name]);
                object.value("description", tool.description);
                object.json("input_schema", &tool.schema);
                object.json("strict", "true");
            });
        }
    });
    match &plan.conversation.tool_choice {
        ToolChoice::Auto => {}
        ToolChoice::None => body.object("tool_choice", |choice| choice.plain("type", &["none"])),
        ToolChoice::Any => body.object("tool_choice", |choice| choice.plain("type", &["any"])),
        ToolChoice::Named(name) => body.object("tool_choice", |choice| {
            choice.plain("type", &["tool"]);
            choice.value("name", name);
        }),
    }
}

fn write_results(turn: &mut Object<'_>, records: &[CallRecord]) {
    turn.plain("role", &["user"]);
    turn.array("content", |blocks| {
        for record in records {
            blocks.object(|block| {
                block.plain("type", &["tool_result"]);
                block.value("tool_use_id", record.id());
                match record.result().unwrap_or(Ok("")) {
                    Ok(output) => block.value("content", output),
                    Err(message) => {
                        // The API refuses an error with no content.
                        block.value(
                            "content",
                            if message.trim().is_empty() { "Error" } else { message },
                        );
                        block.json("is_error", "true");
                    }
                }
                write_breakpoint(block, record.cache);
            });
        }
    });
}

fn write_system(body: &mut Object<'_>, plan: &Plan<'_>) {
    let paragraphs = &plan.conversation.system;
    if paragraphs.iter().any(|part| part.cache.is_some()) {
        body.array("system", |blocks| {
            paragraphs.iter().for_each(|part| blocks.object(|block| write_block(block, part)));
            if let Some(instructions) = &plan.instructions {
                blocks.object(|block| turn::write_text(block, "text", instructions));
            }
        });
    } else if let Some(system) = plan.system() {
        body.text("system", &system);
    }
}

fn write_block(block: &mut Object<'_>, part: &Part) {
    match &part.content {
        Content::Text(text) => turn::write_text(block, "text", text),
        Content::Attachment(attachment) => {
            block.value("type", if attachment.is_pdf() { "document" } else { "image" });
            block.object("source", |source| write_source(source, attachment));
        }
    }
    write_breakpoint(block, part.cache);
}

fn write_breakpoint(block: &mut Object<'_>, cache: Option<Cache>) {
    match cache {
        Some(Cache::FiveMinutes) => block.json("cache_control", r#"{"type":"ephemeral"}"#),
        Some(Cache::OneHour) => block.json("cache_control", r#"{"type":"ephemeral","ttl":"1h"}"#),
        None => {}
    }
}

fn write_source(source: &mut Object<'_>, attachment: &Attachment) {
    match &attachment.source {
        Source::Base64(data) => {
            source.value("type", "base64");
            source.value("media_type", &attachment.media_type);
            source.plain("data", &[data]);
        }
        Source::Url(url) => {
            source.value("type", "url");
            source.value("url", url);
        }
    }
}

pub(in crate::api) fn is_hosted_result(block_type: &str) -> bool {
    block_type.ends_with("_tool_result")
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
        "tool_use" => return Stop::Calls,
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
    id: Option<Text<'a>>,
    tool_use_id: Option<Text<'a>>,
    name: Option<Text<'a>>,
    input: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct StopDetails<'a> {
    #[serde(borrow)]
    explanation: Option<Text<'a>>,
}

#[derive(Deserialize)]
pub(in crate::api) struct Tokens {
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    output_tokens_details: Option<OutputDetails>,
    iterations: Option<Vec<Tokens>>,
    /// Only an iteration has one.
    r#type: Option<String>,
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
        // The totals leave out what a compaction spent.
        let iterations = tokens.iterations.into_iter().flatten();
        let compactions = iterations.filter(|step| step.r#type.as_deref() == Some("compaction"));
        let totals = Self {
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
        };
        compactions.fold(totals, |sum, step| sum + Self::from(step))
    }
}
