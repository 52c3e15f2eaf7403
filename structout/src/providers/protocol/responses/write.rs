use std::borrow::Cow;

use super::Responses;
use crate::providers::protocol::body::{Array, Object};
use crate::providers::protocol::model::Reasoning;
use crate::providers::protocol::plan::{Entry, Plan};
use crate::providers::protocol::{Protocol, openai, turn};
use crate::request::conversation::{Ability, Content, ModelTurn, Part, Source};

const ENCRYPTED_REASONING: &str = r#""reasoning.encrypted_content""#;
const LOGPROBS: &str = r#""message.output_text.logprobs""#;

pub(super) fn body(protocol: &Responses, body: &mut Object<'_>, plan: &Plan<'_>) {
    let conversation = plan.conversation;
    body.value("model", &conversation.model);
    let system = plan.system();
    let marked_system = openai::marked_system(plan);
    // `instructions` is a string, which has no place for a breakpoint.
    let uses_instructions = plan.profile.caches_instructions && marked_system.is_none();
    if uses_instructions && let Some(system) = &system {
        body.text("instructions", system);
    }
    body.array("input", |items| {
        if let Some(parts) = &marked_system {
            items.object(|item| turn::write(typed(item), "system", parts, write_part));
        } else if let Some(system) = system.filter(|_| !uses_instructions) {
            items.object(|item| turn::write_string(typed(item), "system", &system));
        }
        let mut entries = plan.entries().peekable();
        while let Some(entry) = entries.next() {
            match entry {
                Entry::User(parts) => {
                    items.object(|item| write_user(typed(item), parts, entries.peek()))
                }
                Entry::Model(said) => write_said(items, said),
                Entry::Original(json) => items.json(json),
                Entry::Results(records) => {
                    for record in records.iter() {
                        items.object(|item| {
                            item.plain("type", &["function_call_output"]);
                            item.value("call_id", record.id());
                            openai::write_result(item, "output", record, write_part);
                        });
                    }
                }
            }
        }
    });
    if let Some(effort) = super::effort(plan).to_send() {
        body.object("reasoning", |reasoning| reasoning.plain("effort", &[effort]));
    }
    if let Some(temperature) = conversation.temperature {
        body.value("temperature", &temperature);
    }
    if let Some(limit) = conversation.max_tokens {
        body.value("max_output_tokens", &limit);
    }
    body.default_json("store", "false");
    let wants_reasoning = lacks_reasoning(plan) && plan.can(Ability::EncryptedReasoning);
    let is_included = conversation.fields.json("include").is_some_and(|it| it.contains(LOGPROBS));
    let included =
        [(wants_reasoning, ENCRYPTED_REASONING), (plan.wants_logprobs && !is_included, LOGPROBS)];
    let included = Vec::from_iter(included.iter().filter(|it| it.0).map(|it| it.1));
    if !included.is_empty() {
        body.shared_array("include", |names| names.json(&included.join(",")));
    }
    body.flag("stream", plan.is_streamed);
    openai::write_tools(body, plan, true, |object, members| members(object));
    if let Some(format) = &plan.format {
        body.object("text", |text| {
            text.object("format", |object| protocol.write_format(object, format))
        });
    }
}

/// Writes a message's `type`, which is optional for OpenAI but which llama.cpp demands.
fn typed<'a, 'b>(item: &'a mut Object<'b>) -> &'a mut Object<'b> {
    item.json("type", r#""message""#);
    item
}

/// Whether encrypted reasoning must be asked for. Without it, a response that is not stored gives
/// its reasoning as an id that no later request can use.
fn lacks_reasoning(plan: &Plan<'_>) -> bool {
    let fields = &plan.conversation.fields;
    let can_join = |list: &str| list.starts_with('[') && !list.contains(ENCRYPTED_REASONING);
    // A deployment's name may not tell whether it reasons, and a model that does not refuses this
    // field. That risk is worth taking only with tools, where reasoning carries over between calls.
    let may_reason = match plan.profile.reasoning {
        Reasoning::Never => false,
        Reasoning::OnRequest | Reasoning::ByDefault | Reasoning::Always => true,
        Reasoning::Unknown => !plan.tools.is_empty(),
    };
    may_reason
        && fields.json("store") != Some("true")
        && fields.json("include").is_none_or(can_join)
}

/// Writes a user's turn. An assistant's text cannot carry a cache breakpoint, so one on the `next`
/// turn is moved to the end of this one.
fn write_user(item: &mut Object<'_>, parts: &[Part], next: Option<&Entry<'_>>) {
    let mut parts = Cow::from(parts);
    if let Some(Entry::Model(said)) = next
        && let Some(lifetime) = said.text.cache
        && let Some(last) = parts.to_mut().last_mut()
    {
        last.cache.get_or_insert(lifetime);
    }
    turn::write(item, "user", &parts, write_part);
}

fn write_said(items: &mut Array<'_>, said: &ModelTurn) {
    if !said.text.is_blank() {
        items.object(|item| turn::write_string(typed(item), "assistant", said.text.as_str()));
    }
    for call in &said.calls {
        items.object(|item| {
            item.plain("type", &["function_call"]);
            item.value("call_id", call.id());
            item.value("name", call.name());
            item.text("arguments", call.arguments());
        });
    }
}

fn write_part(object: &mut Object<'_>, part: &Part) {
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
    openai::write_breakpoint(object, part.cache);
}
