use super::turns::{self, BESIDE_DOCUMENT, Piece};
use super::{Converse, offers_tools};
use crate::providers::protocol::Protocol;
use crate::providers::protocol::body::{Array, Object};
use crate::providers::protocol::model::ConverseStyle;
use crate::providers::protocol::plan::Plan;
use crate::request::conversation::{Cache, CallRecord, File, ToolChoice};

/// A filler for a tool's empty output, as the API refuses a text block that is blank.
const NO_OUTPUT: &str = "[No output.]";

pub(super) fn body(body: &mut Object<'_>, plan: &Plan<'_>) {
    let conversation = plan.conversation;
    let mut writer = BlockWriter { style: plan.profile.converse_style, documents: 0 };
    if !plan.history.system.is_empty() || plan.instructions.is_some() {
        let instructions = plan.instructions.as_deref().map(Piece::Text);
        let pieces = turns::pieces(&plan.history.system).chain(instructions);
        body.shared_array("system", |blocks| writer.all(blocks, pieces));
    }
    body.array("messages", |messages| {
        for turn in turns::of(plan) {
            messages.object(|message| {
                message.plain("role", &[turn.role]);
                message.array("content", |blocks| writer.all(blocks, turn.pieces));
            });
        }
    });
    write_inference_config(body, plan);
    if offers_tools(plan) {
        body.object("toolConfig", |config| write_tools(config, plan));
    }
    if plan.format.is_some() || conversation.effort.is_some() {
        body.object("outputConfig", |config| {
            if let Some(format) = &plan.format {
                config.object("textFormat", |object| Converse.write_format(object, format));
            }
            if let Some(effort) = conversation.effort {
                config.plain("effort", &[effort.as_str()]);
            }
        });
    }
}

fn write_inference_config(body: &mut Object<'_>, plan: &Plan<'_>) {
    let conversation = plan.conversation;
    let default_limit = plan.profile.default_max_tokens;
    if conversation.max_tokens.or(default_limit).is_none() && conversation.temperature.is_none() {
        return;
    }
    body.object("inferenceConfig", |config| {
        if let Some(limit) = conversation.max_tokens {
            config.value("maxTokens", &limit);
        } else if let Some(limit) = default_limit {
            config.default_value("maxTokens", &limit);
        }
        if let Some(temperature) = conversation.temperature {
            config.value("temperature", &temperature);
        }
    });
}

fn write_tools(config: &mut Object<'_>, plan: &Plan<'_>) {
    config.shared_array("tools", |tools| {
        for tool in &plan.tools {
            tools.object(|object| {
                object.object("toolSpec", |spec| {
                    spec.plain("name", &[tool.name]);
                    spec.value("description", tool.description);
                    spec.object("inputSchema", |schema| schema.json("json", &tool.schema));
                    spec.flag("strict", tool.is_strict);
                });
            });
        }
    });
    match &plan.conversation.tool_choice {
        ToolChoice::Auto | ToolChoice::None => {}
        ToolChoice::Any => config.json("toolChoice", r#"{"any":{}}"#),
        ToolChoice::Named(name) => config.object("toolChoice", |choice| {
            choice.object("tool", |tool| tool.value("name", name));
        }),
    }
}

pub(super) fn call(block: &mut Object<'_>, id: &str, name: &str, input: &str) {
    block.object("toolUse", |call| {
        call.value("toolUseId", id);
        call.value("name", name);
        call.json("input", input);
    });
}

struct BlockWriter {
    style: ConverseStyle,
    /// How many documents have been written. Each is named by its number, as no two can share a
    /// name.
    documents: usize,
}

impl BlockWriter {
    fn all<'a>(&mut self, blocks: &mut Array<'_>, pieces: impl IntoIterator<Item = Piece<'a>>) {
        for piece in pieces {
            match piece {
                Piece::Text(text) => blocks.object(|block| block.text("text", text)),
                Piece::File(file) => blocks.object(|block| self.file(block, file)),
                Piece::CachePoint(lifetime) => blocks.json(match lifetime {
                    // Nova keeps a cache for five minutes, and refuses a longer time.
                    Cache::OneHour if self.style != ConverseStyle::Nova => {
                        r#"{"cachePoint":{"type":"default","ttl":"1h"}}"#
                    }
                    Cache::OneHour | Cache::FiveMinutes => r#"{"cachePoint":{"type":"default"}}"#,
                }),
                Piece::Call(it) => {
                    blocks.object(|block| call(block, &it.id, &it.name, &it.arguments))
                }
                Piece::Result(record) => blocks.object(|block| {
                    block.object("toolResult", |result| self.result(result, record));
                }),
                Piece::Original(json) => blocks.json(json.get()),
            }
        }
    }

    fn result(&mut self, result: &mut Object<'_>, record: &CallRecord) {
        let text = record.result_text();
        let files = &record.attachments;
        let text = if !text.trim().is_empty() {
            Some(&*text)
        } else if files.iter().any(File::is_pdf) {
            Some(BESIDE_DOCUMENT)
        } else {
            files.is_empty().then_some(NO_OUTPUT)
        };
        let pieces = text.map(Piece::Text).into_iter().chain(files.iter().map(Piece::File));
        result.value("toolUseId", record.id());
        result.array("content", |blocks| self.all(blocks, pieces));
        // Other models refuse a status, and learn of the error from the text alone.
        if matches!(record.result(), Some(Err(_))) && self.style != ConverseStyle::Plain {
            result.plain("status", &["error"]);
        }
    }

    fn file(&mut self, block: &mut Object<'_>, file: &File) {
        block.object(if file.is_pdf() { "document" } else { "image" }, |object| {
            // Each media type that `check` lets pass ends in the API's name for the format.
            object.value("format", file.media_type.rsplit('/').next().unwrap_or_default());
            if file.is_pdf() {
                self.documents += 1;
                object.plain("name", &["document-", &self.documents.to_string()]);
            }
            object.object("source", |source| source.text("bytes", file.content()));
        });
    }
}
