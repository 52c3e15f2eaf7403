use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::openai::{self, Tokens};
use super::{Protocol, turn};
use crate::api::body::Object;
use crate::api::completion::{self, Completion, Stop, Text};
use crate::api::failure;
use crate::api::plan::Plan;
use crate::api::stream::{Assembler, ChatStream};
use crate::request::mode::Format;
use crate::request::{self, Content, Part, Source};
use crate::{Error, ErrorKind, Usage};

/// OpenAI's Chat Completions API.
pub(crate) struct Chat {
    /// Some other servers know only the older name of the token limit.
    pub(crate) compatible: bool,
}

/// What a request can repeat of a message. Compatible servers keep thinking under the last three.
const ECHOED: [&str; 5] =
    ["content", "tool_calls", "reasoning", "reasoning_content", "reasoning_details"];

impl Protocol for Chat {
    fn name(&self) -> &'static str {
        "chat"
    }

    fn check(&self, plan: &Plan<'_>) -> Result<(), Error> {
        if plan
            .conversation
            .attachments()
            .any(|file| file.is_pdf() && matches!(file.source, Source::Url(_)))
        {
            return Err(Error::new(
                ErrorKind::BadRequest,
                "the Chat API does not fetch a PDF's URL",
                "attach its bytes",
            ));
        }
        Ok(())
    }

    fn write_body(&self, body: &mut Object<'_>, plan: &Plan<'_>) {
        let conversation = plan.conversation;
        body.value("model", &conversation.model);
        body.array("messages", |turns| {
            if let Some(system) = plan.system() {
                turns.object(|turn| turn::write_string(turn, "system", &system));
            }
            for message in &conversation.messages {
                match message {
                    request::Message::User(parts) => {
                        turns.object(|turn| turn::write(turn, "user", parts, write_part))
                    }
                    request::Message::Assistant(part) => {
                        turns.object(|turn| turn::write_string(turn, "assistant", part.as_str()))
                    }
                    request::Message::Echo(echo) => turns.json(&echo.json),
                    request::Message::Results(records) => records.iter().for_each(|record| {
                        turns.object(|turn| {
                            turn::write_string(turn, "tool", &record.result_text());
                            turn.value("tool_call_id", record.id());
                        });
                    }),
                }
            }
        });
        if let Some(limit) = conversation.max_tokens {
            let [own, other] = if self.compatible {
                ["max_tokens", "max_completion_tokens"]
            } else {
                ["max_completion_tokens", "max_tokens"]
            };
            body.value(own, &limit);
            body.reserve(other);
        }
        body.flag("stream", plan.is_streamed);
        if plan.is_streamed {
            body.object("stream_options", |options| options.default_json("include_usage", "true"));
        }
        openai::write_tools(body, plan, |object, members| object.object("function", members));
        if let Some(format) = &plan.format {
            body.object("response_format", |object| self.write_format(object, format));
        }
    }

    fn write_format(&self, object: &mut Object<'_>, format: &Format) {
        object.json("type", r#""json_schema""#);
        object.object("json_schema", |inner| openai::write_strict_schema(inner, format));
    }

    fn assembler(&self) -> Box<dyn Assembler> {
        Box::<ChatStream>::default()
    }

    fn echo(&self, body: &str) -> Option<String> {
        #[derive(Deserialize)]
        struct Turns<'a> {
            #[serde(borrow)]
            choices: Vec<Turn<'a>>,
        }
        #[derive(Deserialize)]
        struct Turn<'a> {
            #[serde(borrow)]
            message: BTreeMap<String, &'a RawValue>,
        }
        let turns: Turns<'_> = serde_json::from_str(body).ok()?;
        let message = &turns.choices.first()?.message;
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
        Some(json + "}")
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
        for Call { id, function } in message.tool_calls.into_iter().flatten() {
            let Function { name, arguments } = function.unwrap_or_default();
            completion.push_call(id, name, arguments.map(openai::arguments_text));
        }
        completion.stop = match choice.finish_reason.as_deref() {
            _ if response.error.is_some() => Stop::Failed,
            // A refusal finishes with `stop`.
            _ if completion.refusal.is_some() => Stop::Early(completion::REFUSED),
            reason => reason.map_or(Stop::Failed, stop),
        };
        completion.stop_reason = choice.finish_reason;
        Ok(completion)
    }
}

fn write_part(object: &mut Object<'_>, part: &Part) {
    match &part.content {
        Content::Text(text) => turn::write_text(object, "text", text),
        Content::Attachment(pdf) if pdf.is_pdf() => {
            object.value("type", "file");
            object.object("file", |file| {
                file.value("filename", openai::PDF_NAME);
                openai::write_url(file, "file_data", pdf);
            });
        }
        Content::Attachment(image) => {
            object.value("type", "image_url");
            object.object("image_url", |inner| openai::write_url(inner, "url", image));
        }
    }
}

fn stop(reason: &str) -> Stop {
    Stop::Early(match reason {
        "stop" => return Stop::Finished,
        "length" => completion::TOKEN_LIMIT,
        "content_filter" => completion::REFUSED,
        "tool_calls" | "function_call" => return Stop::Calls,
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
    tool_calls: Option<Vec<Call<'a>>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Call<'a> {
    id: Option<Text<'a>>,
    function: Option<Function<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Function<'a> {
    name: Option<Text<'a>>,
    arguments: Option<&'a RawValue>,
}
