use std::collections::BTreeMap;

use serde::de::IgnoredAny;

use super::GenerateContent;
use crate::providers::protocol::Protocol;
use crate::providers::protocol::body::{Array, Object};
use crate::providers::protocol::model::EffortForm;
use crate::providers::protocol::plan::{Entry, Plan};
use crate::request::conversation::{
    Ability, CallRecord, Content, Effort, File, ModelTurn, Outcome, Part, Source, ToolChoice,
};

/// Gemini 3 demands a signature on a turn's first call. This is Google's stand-in for a call that
/// Gemini did not make: `skip_thought_signature_validator` in base64.
const NO_SIGNATURE: &str = "c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I=";

/// The other names for an output format, and the snake-case spellings that the server also reads.
const RIVAL_FORMATS: [&str; 6] = [
    "responseSchema",
    "responseFormat",
    "response_schema",
    "response_format",
    "response_json_schema",
    "response_mime_type",
];

pub(super) fn body(protocol: &GenerateContent, body: &mut Object<'_>, plan: &Plan<'_>) {
    let conversation = plan.conversation;
    if let Some(system) = plan.system() {
        body.object("systemInstruction", |instruction| {
            instruction.array("parts", |parts| parts.object(|part| part.text("text", &system)));
        });
    }
    body.array("contents", |turns| {
        for entry in plan.entries() {
            match entry {
                Entry::User(parts) => turns.object(|turn| write_user(turn, parts)),
                Entry::Model(said) => turns.object(|turn| write_said(turn, said)),
                Entry::Original(json) => turns.json(json),
                Entry::Results(records) => turns.object(|turn| write_results(turn, records)),
            }
        }
    });
    write_tools(body, plan);
    body.object("generationConfig", |config| {
        if let Some(limit) = conversation.max_tokens {
            config.value("maxOutputTokens", &limit);
        }
        if let Some(temperature) = conversation.temperature {
            config.value("temperature", &temperature);
        }
        if plan.wants_logprobs {
            config.default_json("responseLogprobs", "true");
        }
        if let Some(format) = &plan.format {
            protocol.write_format(config, format);
        }
        if let Some(effort) = conversation.effort {
            config.object("thinkingConfig", |thinking| {
                write_effort(thinking, effort, plan.profile.effort)
            });
        }
        for key in RIVAL_FORMATS {
            config.reserve(key);
        }
    });
    body.reserve("generation_config");
    if let Some(paused) = &conversation.paused {
        body.json("continuationToken", &paused.sequel.json);
    }
}

fn write_tools(body: &mut Object<'_>, plan: &Plan<'_>) {
    if plan.tools.is_empty() {
        return;
    }
    let declare = |declarations: &mut Array<'_>| {
        for tool in &plan.tools {
            declarations.object(|object| {
                object.plain("name", &[tool.name]);
                object.value("description", tool.description);
                object.json("parametersJsonSchema", &tool.schema);
            });
        }
    };
    body.shared_array("tools", |tools| {
        tools.object(|tool| tool.array("functionDeclarations", declare))
    });
    body.object("toolConfig", |config| {
        if has_hosted_tools(plan) && plan.can(Ability::HostedInvocations) {
            config.default_json("includeServerSideToolInvocations", "true");
        }
        config.object("functionCallingConfig", |calling| match &plan.conversation.tool_choice {
            ToolChoice::Auto if !plan.can(Ability::StrictTools) => {
                calling.default_json("mode", r#""AUTO""#)
            }
            // Gemini has no `strict`. This mode, like `ANY`, holds calls to their schemas.
            ToolChoice::Auto => calling.default_json("mode", r#""VALIDATED""#),
            ToolChoice::None => calling.plain("mode", &["NONE"]),
            ToolChoice::Any => calling.plain("mode", &["ANY"]),
            ToolChoice::Named(name) => {
                calling.plain("mode", &["ANY"]);
                calling.value("allowedFunctionNames", &[name]);
            }
        });
    });
}

fn has_hosted_tools(plan: &Plan<'_>) -> bool {
    let theirs = plan.conversation.fields.json("tools").unwrap_or_default();
    let theirs: Vec<BTreeMap<String, IgnoredAny>> =
        serde_json::from_str(theirs).unwrap_or_default();
    let mut kinds = theirs.iter().flat_map(BTreeMap::keys);
    kinds.any(|kind| !matches!(&**kind, "functionDeclarations" | "function_declarations"))
}

fn write_results(turn: &mut Object<'_>, records: &[CallRecord]) {
    let write = |object: &mut Object<'_>, record: &CallRecord| {
        write_name(object, record);
        object.object("response", |response| {
            match (&record.outcome, record.result().unwrap_or(Ok(""))) {
                // Gemini takes a `$ref` key to name an attached part, so JSON that has one is sent
                // as a string.
                (Outcome::Json(json), _) if !json.contains(r#""$ref""#) => {
                    response.json("output", json)
                }
                (_, Ok(output)) => response.value("output", output),
                (_, Err(message)) => response.value("error", message),
            }
        });
        if !record.attachments.is_empty() {
            object.array("parts", |parts| {
                for file in record.attachments.iter() {
                    parts.object(|part| write_file(part, file));
                }
            });
        }
    };
    turn.plain("role", &["user"]);
    turn.array("parts", |parts| {
        for record in records {
            parts.object(|part| part.object("functionResponse", |object| write(object, record)));
        }
    });
}

fn write_said(turn: &mut Object<'_>, said: &ModelTurn) {
    turn.plain("role", &["model"]);
    turn.array("parts", |parts| {
        if !said.text.is_blank() {
            parts.object(|part| write_part(part, &said.text));
        }
        for (index, call) in said.calls.iter().enumerate() {
            parts.object(|part| {
                part.object("functionCall", |object| {
                    write_name(object, call);
                    object.json("args", call.arguments());
                });
                if index == 0 {
                    part.plain("thoughtSignature", &[NO_SIGNATURE]);
                }
            });
        }
    });
}

fn write_name(object: &mut Object<'_>, call: &CallRecord) {
    if call.has_own_id {
        object.value("id", call.id());
    }
    object.value("name", call.name());
}

fn write_user(turn: &mut Object<'_>, parts: &[Part]) {
    turn.plain("role", &["user"]);
    turn.array("parts", |list| {
        for part in parts.iter() {
            list.object(|it| write_part(it, part));
        }
    });
}

fn write_part(object: &mut Object<'_>, part: &Part) {
    match &part.content {
        Content::Text(text) => object.text("text", text),
        Content::Attachment(file) => write_file(object, file),
    }
}

fn write_file(part: &mut Object<'_>, file: &File) {
    part.object(if file.is_url() { "fileData" } else { "inlineData" }, |object| {
        object.value("mimeType", &file.media_type);
        match &file.source {
            Source::Base64(data) => object.plain("data", &[data]),
            Source::Url(url) => object.value("fileUri", url),
        }
    });
}

/// Writes the effort as a level or as a token budget. The budgets are those that
/// Google gives for the same words in its OpenAI-compatible API.
fn write_effort(thinking: &mut Object<'_>, effort: Effort, form: EffortForm) {
    let (budget, level) = match effort {
        Effort::Low if form == EffortForm::TwoLevels => ("1024", "MINIMAL"),
        Effort::Low => ("1024", "LOW"),
        Effort::Medium => ("8192", "MEDIUM"),
        Effort::High => ("24576", "HIGH"),
    };
    if form == EffortForm::TokenBudget {
        thinking.json("thinkingBudget", budget);
        thinking.reserve("thinkingLevel");
    } else {
        thinking.plain("thinkingLevel", &[level]);
        thinking.reserve("thinkingBudget");
    }
}
