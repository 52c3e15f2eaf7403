//! What OpenAI's two APIs share.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::Usage;
use crate::api::body::Object;
use crate::api::completion::Text;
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

/// Arguments are JSON in a string, but some compatible servers send the object itself.
pub(in crate::api) fn arguments_text(json: &RawValue) -> Cow<'_, str> {
    Text::deserialize(json).map_or(json.get().into(), |text| text.0)
}

/// The APIs count alike under different names. Some compatible servers send both sets.
#[derive(Deserialize)]
pub(in crate::api) struct Tokens {
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    input_tokens_details: Option<TokenDetails>,
    output_tokens_details: Option<TokenDetails>,
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
    prompt_tokens_details: Option<TokenDetails>,
    completion_tokens_details: Option<TokenDetails>,
}

#[derive(Default, Deserialize)]
struct TokenDetails {
    cached_tokens: Option<u64>,
    cache_write_tokens: Option<u64>,
    reasoning_tokens: Option<u64>,
}

impl From<Tokens> for Usage {
    fn from(tokens: Tokens) -> Self {
        let input =
            tokens.prompt_tokens_details.or(tokens.input_tokens_details).unwrap_or_default();
        let output =
            tokens.completion_tokens_details.or(tokens.output_tokens_details).unwrap_or_default();
        Self {
            input_tokens: tokens.prompt_tokens.or(tokens.input_tokens).unwrap_or(0),
            output_tokens: tokens.completion_tokens.or(tokens.output_tokens).unwrap_or(0),
            cache_read_tokens: input.cached_tokens.unwrap_or(0),
            cache_write_tokens: input.cache_write_tokens.unwrap_or(0),
            reasoning_tokens: output.reasoning_tokens.unwrap_or(0),
        }
    }
}
