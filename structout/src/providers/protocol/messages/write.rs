use super::{Messages, settings};
use crate::providers::protocol::body::Object;
use crate::providers::protocol::model::DEFAULT_MAX_TOKENS;
use crate::providers::protocol::plan::{Entry, Plan};
use crate::providers::protocol::{Protocol, turn};
use crate::request::conversation::{
    Cache, CallRecord, Content, File, ModelTurn, Part, Source, ToolChoice,
};

pub(super) fn body(protocol: &Messages, body: &mut Object<'_>, plan: &Plan<'_>) {
    let conversation = plan.conversation;
    if protocol.on_vertex {
        body.default_value("anthropic_version", settings::vertex_version(plan));
    } else {
        body.value("model", &conversation.model);
    }
    match conversation.max_tokens {
        Some(limit) => body.value("max_tokens", &limit),
        // The API demands a limit, whatever the model.
        None => {
            let limit = plan.profile.default_max_tokens.unwrap_or(DEFAULT_MAX_TOKENS);
            body.default_value("max_tokens", &limit);
        }
    }
    if let Some(temperature) = conversation.temperature {
        body.value("temperature", &temperature);
    }
    write_system(body, plan);
    body.array("messages", |turns| {
        for entry in plan.entries() {
            match entry {
                Entry::User(parts) => {
                    turns.object(|turn| turn::write(turn, "user", parts, write_block))
                }
                Entry::Model(said) => turns.object(|turn| write_said(turn, said)),
                Entry::Original(json) => turns.json(json),
                Entry::Results(records) => turns.object(|turn| write_results(turn, records)),
            }
        }
        if let Some(paused) = &conversation.paused {
            turns.json(&paused.sequel.json);
        }
    });
    write_tools(body, plan);
    if plan.format.is_some() || conversation.effort.is_some() {
        body.object("output_config", |config| {
            if let Some(format) = &plan.format {
                config.object("format", |object| protocol.write_format(object, format));
            }
            if let Some(effort) = conversation.effort {
                config.plain("effort", &[effort.as_str()]);
            }
        });
    }
    body.reserve("output_format");
    body.flag("stream", plan.is_streamed);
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
                object.flag("strict", tool.is_strict);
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

fn write_said(turn: &mut Object<'_>, said: &ModelTurn) {
    if said.calls.is_empty() {
        return turn::write(turn, "assistant", std::slice::from_ref(&said.text), write_block);
    }
    turn.plain("role", &["assistant"]);
    turn.array("content", |blocks| {
        if !said.text.is_blank() {
            blocks.object(|block| write_block(block, &said.text));
        }
        for call in &said.calls {
            blocks.object(|block| {
                block.plain("type", &["tool_use"]);
                block.value("id", call.id());
                block.value("name", call.name());
                block.json("input", call.arguments());
            });
        }
    });
}

fn write_results(turn: &mut Object<'_>, records: &[CallRecord]) {
    turn.plain("role", &["user"]);
    turn.array("content", |blocks| {
        for record in records {
            blocks.object(|block| {
                block.plain("type", &["tool_result"]);
                block.value("tool_use_id", record.id());
                match record.result().unwrap_or(Ok("")) {
                    Ok(output) if record.attachments.is_empty() => block.value("content", output),
                    Ok(output) => block.array("content", |blocks| {
                        if !output.trim().is_empty() {
                            blocks.object(|block| turn::write_text(block, "text", output));
                        }
                        for file in record.attachments.iter() {
                            blocks.object(|block| write_file(block, file));
                        }
                    }),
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
    let paragraphs = &plan.history.system;
    if paragraphs.iter().any(|part| part.cache.is_some()) {
        body.array("system", |blocks| {
            for part in paragraphs.iter() {
                blocks.object(|block| write_block(block, part));
            }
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
        Content::Attachment(file) => write_file(block, file),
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

fn write_file(block: &mut Object<'_>, file: &File) {
    block.value("type", if file.is_pdf() { "document" } else { "image" });
    block.object("source", |source| match &file.source {
        Source::Base64(data) => {
            source.value("type", "base64");
            source.value("media_type", &file.media_type);
            source.plain("data", &[data]);
        }
        Source::Url(url) => {
            source.value("type", "url");
            source.value("url", url);
        }
    });
}
