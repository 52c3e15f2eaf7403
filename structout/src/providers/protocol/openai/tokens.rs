use serde::Deserialize;

use crate::Usage;
use crate::providers::protocol::loose::{Count, Loose};

/// The token counts of Chat and of Responses, under both APIs' names. Some compatible servers send
/// both sets.
#[derive(Deserialize)]
pub(crate) struct Tokens {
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
        let read = read.unwrap_or_default();
        let written = written.unwrap_or_default();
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
