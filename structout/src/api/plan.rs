//! All that goes into one request body. It knows no Rust type, so what writes it is compiled once.

use std::borrow::Cow;

use crate::request::Conversation;

pub(crate) struct Plan<'a> {
    pub(crate) conversation: &'a Conversation,
    pub(crate) format: Format<'a>,
    /// A last paragraph of the system text, about the form of the answer.
    pub(crate) instructions: Option<String>,
}

/// A schema for the provider to enforce.
pub(crate) struct Format<'a> {
    pub(crate) name: &'static str,
    pub(crate) schema: Cow<'a, str>,
}

impl From<crate::Schema> for Format<'_> {
    fn from(schema: crate::Schema) -> Self {
        Self { name: schema.name(), schema: schema.as_str().into() }
    }
}

impl Plan<'_> {
    /// The paragraphs of the system text as one.
    pub(crate) fn system(&self) -> Option<Cow<'_, str>> {
        let given = self.conversation.system.iter().map(|part| part.as_str());
        given
            .chain(self.instructions.as_deref())
            .map(Cow::from)
            .reduce(|text, paragraph| text + "\n\n" + paragraph)
    }

    /// About how many bytes it takes as JSON.
    pub(crate) fn size_hint(&self) -> usize {
        const ENVELOPE: usize = 256;
        let instructions = self.instructions.as_ref().map_or(0, |text| text.len() + text.len() / 4);
        ENVELOPE + self.conversation.size_hint() + self.format.schema.len() + instructions
    }
}

/// Tells a model of a schema that its server does not show it.
pub(crate) fn schema_instructions(schema: &str) -> String {
    format!(
        "Answer with one JSON object and nothing else. It must follow this JSON Schema:\n{schema}"
    )
}
