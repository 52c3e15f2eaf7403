//! What OpenAI's two APIs share.

pub(crate) mod batch;
mod reasoning;
mod tokens;

pub(crate) use self::reasoning::EffortSetting;
pub(crate) use self::tokens::Tokens;
use crate::providers::protocol::body::Object;
use crate::providers::protocol::model::{Profile, Reasoning};
use crate::providers::protocol::plan::Format;
use crate::providers::protocol::plan::{Plan, Tool};
use crate::request::conversation::{
    Abilities, Ability, Cache, CallRecord, File, Part, Source, ToolChoice,
};

/// The APIs want a name with a PDF's bytes, and give it no meaning.
pub(crate) const PDF_NAME: &str = "document.pdf";

pub(crate) const HIGHEST_TEMPERATURE: f64 = 2.0;

pub(crate) fn model_lacks(profile: &Profile) -> Abilities {
    Abilities::only_if(profile.reasoning == Reasoning::Never, Ability::EncryptedReasoning)
        .union(Abilities::only_if(!profile.takes_openai_breakpoints, Ability::Breakpoints))
}

pub(crate) fn write_strict_schema(object: &mut Object<'_>, format: &Format) {
    object.plain("name", &[format.name]);
    object.json("strict", "true");
    object.json("schema", &format.schema);
}

fn write_function(object: &mut Object<'_>, tool: &Tool, demands_strict: bool) {
    object.plain("name", &[tool.name]);
    object.value("description", tool.description);
    object.json("parameters", &tool.schema);
    match tool.is_strict {
        false if demands_strict => object.json("strict", "false"),
        is_strict => object.flag("strict", is_strict),
    }
}

/// Writes the tools and the tool choice. `wrap` puts a function's members where the API wants them.
/// `demands_strict` is for Responses, which needs the key `strict` even when it is false.
pub(crate) fn write_tools(
    body: &mut Object<'_>,
    plan: &Plan<'_>,
    demands_strict: bool,
    wrap: impl Fn(&mut Object<'_>, &dyn Fn(&mut Object<'_>)),
) {
    if plan.tools.is_empty() {
        return;
    }
    let function = |object: &mut Object<'_>, members: &dyn Fn(&mut Object<'_>)| {
        object.plain("type", &["function"]);
        wrap(object, members);
    };
    body.shared_array("tools", |tools| {
        for tool in &plan.tools {
            tools.object(|object| {
                function(object, &|inner| write_function(inner, tool, demands_strict))
            });
        }
    });
    match &plan.conversation.tool_choice {
        ToolChoice::Auto => {}
        ToolChoice::None => body.plain("tool_choice", &["none"]),
        ToolChoice::Any => body.plain("tool_choice", &["required"]),
        ToolChoice::Named(name) => body
            .object("tool_choice", |choice| function(choice, &|inner| inner.value("name", name))),
    }
}

/// Writes a cache breakpoint with the shortest of OpenAI's lifetimes that covers `cache`. OpenAI's
/// default is 30 minutes.
pub(crate) fn write_breakpoint(part: &mut Object<'_>, cache: Option<Cache>) {
    let json = match cache {
        Some(Cache::FiveMinutes) => r#"{"mode":"explicit"}"#,
        Some(Cache::OneHour) => r#"{"mode":"explicit","ttl":"12h"}"#,
        None => return,
    };
    part.json("prompt_cache_breakpoint", json);
}

/// The system text as a list of parts, if it has a cache breakpoint, which a plain string cannot
/// carry.
pub(crate) fn marked_system(plan: &Plan<'_>) -> Option<Vec<Part>> {
    let given = &plan.history.system;
    let all = || given.iter().cloned().chain(plan.instructions.clone().map(Part::text)).collect();
    given.iter().any(|part| part.cache.is_some()).then(all)
}

/// Writes a tool's result as a string, or as a list if it has a breakpoint or attachments.
pub(crate) fn write_result(
    object: &mut Object<'_>,
    key: &'static str,
    record: &CallRecord,
    write_part: fn(&mut Object<'_>, &Part),
) {
    let text = record.result_text();
    if record.cache.is_none() && record.attachments.is_empty() {
        return object.text(key, &text);
    }
    let mut parts = Vec::from_iter(
        (!text.is_empty() || record.attachments.is_empty()).then(|| Part::text(text.into())),
    );
    parts.extend(record.attachments.iter().cloned().map(Part::attachment));
    parts.last_mut().expect("it has text or attachments").cache = record.cache;
    object.array(key, |list| {
        for part in parts.iter() {
            list.object(|object| write_part(object, part));
        }
    });
}

/// Writes an attachment's URL, which is a data URL for bytes.
pub(crate) fn write_url(object: &mut Object<'_>, key: &'static str, attachment: &File) {
    match &attachment.source {
        Source::Base64(data) => {
            object.plain(key, &["data:", &attachment.media_type, ";base64,", data])
        }
        Source::Url(url) => object.value(key, url),
    }
}
