use super::Chat;
use crate::providers::protocol::body::Object;
use crate::providers::protocol::plan::{Entry, Plan};
use crate::providers::protocol::{Protocol, openai, turn};
use crate::request::conversation::{Ability, Content, ModelTurn, Part};

pub(super) fn body(protocol: &Chat, body: &mut Object<'_>, plan: &Plan<'_>) {
    let conversation = plan.conversation;
    body.value("model", &conversation.model);
    body.array("messages", |turns| {
        if let Some(parts) = openai::marked_system(plan) {
            turns.object(|turn| turn::write(turn, "system", &parts, write_part));
        } else if let Some(system) = plan.system() {
            turns.object(|turn| turn::write_string(turn, "system", &system));
        }
        for entry in plan.entries() {
            match entry {
                Entry::User(parts) => {
                    turns.object(|turn| turn::write(turn, "user", parts, write_part))
                }
                Entry::Model(said) => turns.object(|turn| write_said(turn, said, plan)),
                Entry::Original(json) => turns.json(json),
                Entry::Results(records) => {
                    for record in records.iter() {
                        turns.object(|turn| {
                            turn.plain("role", &["tool"]);
                            openai::write_result(turn, "content", record, write_part);
                            turn.value("tool_call_id", record.id());
                        });
                    }
                }
            }
        }
    });
    if let Some(effort) = protocol.effort(plan).to_send() {
        body.plain("reasoning_effort", &[effort]);
    }
    if let Some(temperature) = conversation.temperature {
        body.value("temperature", &temperature);
    }
    if let Some(limit) = conversation.max_tokens {
        let [own, other] = if protocol.compatible {
            ["max_tokens", "max_completion_tokens"]
        } else {
            ["max_completion_tokens", "max_tokens"]
        };
        body.value(own, &limit);
        body.reserve(other);
    }
    if plan.wants_logprobs {
        body.default_json("logprobs", "true");
    }
    body.flag("stream", plan.is_streamed);
    if !body.omit_if_null("stream_options") && plan.is_streamed && plan.can(Ability::StreamUsage) {
        body.object("stream_options", |options| options.default_json("include_usage", "true"));
    }
    openai::write_tools(body, plan, false, |object, members| object.object("function", members));
    if let Some(format) = &plan.format {
        body.object("response_format", |object| protocol.write_format(object, format));
    }
}

fn write_said(turn: &mut Object<'_>, said: &ModelTurn, plan: &Plan<'_>) {
    if said.text.is_blank() {
        turn.plain("role", &["assistant"]);
    } else {
        turn::write(turn, "assistant", std::slice::from_ref(&said.text), write_part);
    }
    if !plan.can(Ability::CallsWithoutThinking) {
        // DeepSeek and Moonshot refuse an empty string here.
        turn.plain("reasoning_content", &[" "]);
    }
    if !said.calls.is_empty() {
        turn.array("tool_calls", |calls| {
            for call in &said.calls {
                calls.object(|object| {
                    object.value("id", call.id());
                    object.plain("type", &["function"]);
                    object.object("function", |function| {
                        function.value("name", call.name());
                        function.text("arguments", call.arguments());
                    });
                });
            }
        });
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
    openai::write_breakpoint(object, part.cache);
}
