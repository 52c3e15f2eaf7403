//! What OpenAI's two APIs share.

use serde::Deserialize;

use crate::Usage;
use crate::api::body::Object;
use crate::api::loose::{Count, Loose};
use crate::api::plan::{Plan, Tool};
use crate::request::mode::Format;
use crate::request::tools::ToolChoice;
use crate::request::{Attachment, Source};

/// The APIs want a name with a PDF's bytes, and give it no meaning.
pub(super) const PDF_NAME: &str = "document.pdf";

pub(super) fn write_strict_schema(object: &mut Object<'_>, format: &Format) {
    object.plain("name", &[format.name]);
    object.json("strict", "true");
    object.json("schema", &format.schema);
}

fn write_function(object: &mut Object<'_>, tool: &Tool) {
    object.plain("name", &[tool.name]);
    object.value("description", tool.description);
    object.json("parameters", &tool.schema);
    object.json("strict", "true");
}

/// `wrap` puts the members of a function where the API wants them.
pub(super) fn write_tools(
    body: &mut Object<'_>,
    plan: &Plan<'_>,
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
            tools.object(|object| function(object, &|inner| write_function(inner, tool)));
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

/// Writes an attachment's URL, which is a data URL for bytes.
pub(super) fn write_url(object: &mut Object<'_>, key: &'static str, attachment: &Attachment) {
    match &attachment.source {
        Source::Base64(data) => {
            object.plain(key, &["data:", &attachment.media_type, ";base64,", data])
        }
        Source::Url(url) => object.value(key, url),
    }
}

/// The APIs count alike under different names. Some compatible servers send both sets.
#[derive(Deserialize)]
pub(in crate::api) struct Tokens {
    input_tokens: Count,
    output_tokens: Count,
    input_tokens_details: Loose<TokenDetails>,
    output_tokens_details: Loose<TokenDetails>,
    prompt_tokens: Count,
    completion_tokens: Count,
    prompt_tokens_details: Loose<TokenDetails>,
    completion_tokens_details: Loose<TokenDetails>,
    reasoning_tokens: Count,
    total_tokens: Count,
}

#[derive(Default, Deserialize)]
struct TokenDetails {
    cached_tokens: Count,
    cache_write_tokens: Count,
    reasoning_tokens: Count,
}

impl From<Tokens> for Usage {
    fn from(tokens: Tokens) -> Self {
        let read = tokens.prompt_tokens_details.0.or(tokens.input_tokens_details.0);
        let written = tokens.completion_tokens_details.0.or(tokens.output_tokens_details.0);
        let (read, written) = (read.unwrap_or_default(), written.unwrap_or_default());
        let input = tokens.prompt_tokens.0.or(tokens.input_tokens.0);
        let mut usage = Self {
            input_tokens: input.unwrap_or(0),
            output_tokens: tokens.completion_tokens.0.or(tokens.output_tokens.0).unwrap_or(0),
            cache_read_tokens: read.cached_tokens.or_zero(),
            cache_write_tokens: read.cache_write_tokens.or_zero(),
            reasoning_tokens: written.reasoning_tokens.0.or(tokens.reasoning_tokens.0).unwrap_or(0),
        };
        // Gemini and xAI count thinking apart from the output, and some gateways the cache apart
        // from the input. The total shows what was left out.
        let counted = usage.input_tokens.saturating_add(usage.output_tokens);
        let cached = usage.cache_read_tokens.saturating_add(usage.cache_write_tokens);
        match input.and(tokens.total_tokens.0).map(|total| total.saturating_sub(counted)) {
            Some(rest) if rest == cached && rest != usage.reasoning_tokens => {
                usage.input_tokens += rest;
            }
            Some(rest) => usage.output_tokens += rest,
            None if usage.reasoning_tokens > usage.output_tokens => {
                usage.output_tokens = usage.output_tokens.saturating_add(usage.reasoning_tokens);
            }
            None => {}
        }
        usage
    }
}
