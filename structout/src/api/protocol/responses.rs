use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::openai::{self, Tokens};
use super::{Protocol, turn};
use crate::api::body::Object;
use crate::api::completion::{self, Cause, Completion, Stop, Text};
use crate::api::failure;
use crate::api::plan::Plan;
use crate::api::stream::{Assembler, ResponsesStream};
use crate::request::mode::Format;
use crate::request::{self, Content, Message, Source};
use crate::{ErrorKind, Usage};

/// OpenAI's Responses API.
pub(crate) struct Responses;

impl Protocol for Responses {
    fn name(&self) -> &'static str {
        "responses"
    }

    fn write_body(&self, body: &mut Object<'_>, plan: &Plan<'_>) {
        let conversation = plan.conversation;
        body.value("model", &conversation.model);
        if let Some(system) = plan.system() {
            body.text("instructions", &system);
        }
        body.array("input", |items| {
            for message in &conversation.messages {
                match message {
                    Message::User(parts) => {
                        items.object(|item| turn::write(typed(item), "user", parts, write_part))
                    }
                    Message::Assistant(part) => items
                        .object(|item| turn::write_string(typed(item), "assistant", part.as_str())),
                    Message::Echo(echo) => items.json(&echo.json),
                    Message::Results(records) => records.iter().for_each(|record| {
                        items.object(|item| {
                            item.plain("type", &["function_call_output"]);
                            item.value("call_id", record.id());
                            item.value("output", &record.result_text());
                        });
                    }),
                }
            }
        });
        if let Some(limit) = conversation.max_tokens {
            body.value("max_output_tokens", &limit);
        }
        body.default_json("store", "false");
        body.flag("stream", plan.is_streamed);
        openai::write_tools(body, plan, |object, members| members(object));
        if let Some(format) = &plan.format {
            body.object("text", |text| {
                text.object("format", |object| self.write_format(object, format))
            });
        }
    }

    fn write_format(&self, object: &mut Object<'_>, format: &Format) {
        object.json("type", r#""json_schema""#);
        openai::write_strict_schema(object, format);
    }

    fn assembler(&self) -> Box<dyn Assembler> {
        Box::<ResponsesStream>::default()
    }

    fn echo(&self, body: &str) -> Option<String> {
        #[derive(Deserialize)]
        struct Turn<'a> {
            #[serde(borrow)]
            output: Vec<&'a RawValue>,
        }
        let turn: Turn<'_> = serde_json::from_str(body).ok()?;
        Some(turn.output.into_iter().map(RawValue::get).collect::<Vec<_>>().join(","))
    }

    fn read_body<'a>(&self, body: &'a str) -> serde_json::Result<Completion<'a>> {
        let response: Response<'a> = serde_json::from_str(body)?;
        let mut completion = Completion {
            stop_details: response.incomplete_details,
            usage: response.usage.map(Usage::from),
            model: response.model,
            ..Completion::default()
        };
        let (mut cut_off, mut refused) = (false, false);
        for item in response.output.into_iter().flatten() {
            match &*item.r#type {
                "message" => refused |= read_message(item, &mut completion),
                kind if is_own_call(kind) => {
                    cut_off |= item.status.as_deref() == Some("incomplete");
                    completion.push_call(
                        item.call_id,
                        item.name,
                        item.arguments.map(openai::arguments_text),
                    );
                }
                kind if is_hosted_call(kind) => completion.restart_text(),
                _ => {}
            }
        }
        let details = response.incomplete_details.map(Incomplete::deserialize).transpose()?;
        let reason = details.and_then(|details| details.reason);
        completion.stop = match response.status.as_deref() {
            _ if response.error.is_some() => Stop::Failed,
            // A refusal has the status `completed`.
            _ if refused => Stop::Early(completion::REFUSED),
            Some("completed") if cut_off => Stop::Early(completion::TOKEN_LIMIT),
            status => status.map_or(Stop::Failed, |status| stop(status, reason.as_deref())),
        };
        completion.stop_reason = reason.or(response.status);
        Ok(completion)
    }
}

/// The phase of a message that is not the answer.
pub(in crate::api) const COMMENTARY: &str = "commentary";

pub(in crate::api) fn is_own_call(item_type: &str) -> bool {
    matches!(item_type, "function_call" | "custom_tool_call")
}

pub(in crate::api) fn is_hosted_call(item_type: &str) -> bool {
    item_type.ends_with("_call") && !is_own_call(item_type)
}

/// A message's type is optional for OpenAI, but llama.cpp demands it.
fn typed<'a, 'b>(item: &'a mut Object<'b>) -> &'a mut Object<'b> {
    item.json("type", r#""message""#);
    item
}

fn write_part(object: &mut Object<'_>, part: &request::Part) {
    match &part.content {
        Content::Text(text) => turn::write_text(object, "input_text", text),
        Content::Attachment(pdf) if pdf.is_pdf() => {
            object.value("type", "input_file");
            if let Source::Url(url) = &pdf.source {
                return object.value("file_url", url);
            }
            object.value("filename", openai::PDF_NAME);
            openai::write_url(object, "file_data", pdf);
        }
        Content::Attachment(image) => {
            object.value("type", "input_image");
            openai::write_url(object, "image_url", image);
            object.value("detail", "auto");
        }
    }
}

/// Adds a message's share of the answer, and tells whether it refuses.
fn read_message<'a>(message: Item<'a>, completion: &mut Completion<'a>) -> bool {
    let is_answer = message.phase.as_deref() != Some(COMMENTARY);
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
    status: Option<Text<'a>>,
    call_id: Option<Text<'a>>,
    name: Option<Text<'a>>,
    arguments: Option<&'a RawValue>,
    content: Option<Vec<Part<'a>>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Part<'a> {
    r#type: Text<'a>,
    text: Option<Text<'a>>,
    refusal: Option<Text<'a>>,
}
