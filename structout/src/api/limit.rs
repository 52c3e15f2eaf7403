//! A request's token limit, however it was set.

use crate::request::{Conversation, Field, Fields};

/// The limit from `max_tokens`, or from a `field` with any API's name for it.
pub(crate) fn token_limit(conversation: &Conversation) -> Option<u32> {
    let number = |fields: &Fields, key| fields.json(key)?.parse().ok();
    let fields = &conversation.fields;
    conversation.max_tokens.or_else(|| match fields.get("generationConfig") {
        Some(Field::Object(config)) => number(config, "maxOutputTokens"),
        _ => ["max_tokens", "max_completion_tokens", "max_output_tokens"]
            .into_iter()
            .find_map(|key| number(fields, key)),
    })
}
