//! What OpenAI's two APIs share.

use serde::Deserialize;

use crate::Usage;
use crate::api::body::Object;
use crate::api::plan::Format;
use crate::request::{Attachment, Source};

/// The APIs want a name with a PDF's bytes, and give it no meaning.
pub(super) const PDF_NAME: &str = "document.pdf";

pub(super) fn write_strict_schema(object: &mut Object<'_>, format: &Format<'_>) {
    object.plain("name", &[format.name]);
    object.json("strict", "true");
    object.json("schema", &format.schema);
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
pub(super) struct Tokens {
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
