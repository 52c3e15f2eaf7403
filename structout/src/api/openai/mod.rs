//! What OpenAI's two APIs share.

mod chat;
mod responses;

use serde::Deserialize;

pub use self::chat::OpenAiChat;
pub use self::responses::OpenAiResponses;
use super::body::Object;
use super::endpoint::{KeyHeader, Service};
use crate::{Schema, Usage};

const fn service(path: &'static str) -> Service {
    Service {
        default_base_url: "https://api.openai.com/v1",
        base_url_variable: "OPENAI_BASE_URL",
        path,
        key_variables: &[("OPENAI_API_KEY", KeyHeader::Bearer)],
        headers: &[],
    }
}

fn write_strict_schema(object: &mut Object<'_>, schema: Schema) {
    object.value("name", schema.name());
    object.json("strict", "true");
    object.json("schema", schema.as_str());
}

/// The APIs count alike under different names. Some compatible servers send both sets.
#[derive(Deserialize)]
struct Tokens {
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
