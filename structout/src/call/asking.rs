//! How a request says what its answer is: by a format for the provider, in the prompt, or both.

use std::borrow::Cow;

use structout_core::json;

use super::Query;
use crate::Error;
use crate::providers::protocol::plan::Format;
use crate::read::{Context, Filling, Shown};
use crate::request::conversation::Ability;
use crate::request::mode::{Asking, Kind};
use crate::write::typescript;

impl Query<'_> {
    pub(super) fn asking(&self) -> Result<Asking, Error> {
        let prompted = self.output.prompted.filter(|_| self.conversation.refused.schema);
        prompted.unwrap_or(self.output.ask)(self.endpoint.service.variety, &self.conversation)
    }

    pub(super) fn filling(&self, spare_unions: u64) -> Filling<'_> {
        let abilities = self.endpoint.abilities(&self.conversation);
        let mut filling = Filling::new(Some(&self.conversation.choices), spare_unions);
        // A batch would report a refusal of the bounds only hours later.
        let is_doubted = self.is_batched && !abilities.has(Ability::SchemasInBatches);
        filling.describes_list_bounds = is_doubted || !abilities.has(Ability::ListBounds);
        filling
    }

    /// Whether the model would not know the answer's type unless the prompt showed it.
    pub(super) fn shows_type(&self, mode: Kind) -> bool {
        mode == Kind::Prompted || self.may_ignore_schema()
    }

    /// The context to read the response in. It is lenient where nothing may have enforced the schema.
    pub(super) fn context(&self, mode: Kind) -> Context<'_> {
        let context = self.conversation.context().answering(self.endpoint.service.variety);
        #[cfg(feature = "confidence")]
        let context =
            if self.is_weighed() { context.meant_for(crate::read::Purpose::Tree) } else { context };
        if self.shows_type(mode) { context.lenient() } else { context }
    }

    /// The schema for the provider to enforce, and the last paragraph of the system text.
    pub(super) fn format_and_instructions(
        &self,
        mode: Kind,
        filling: &mut Filling<'_>,
    ) -> Result<(Option<Format>, Option<String>), Error> {
        let template = match self.asking()? {
            Asking::Schema(template) => template,
            Asking::Instructions(text) => return Ok((None, Some(text))),
            Asking::Nothing => return Ok((None, None)),
        };
        let show = || Shown::of(&template).in_words(&template, *filling, type_instructions);
        let instructions = self.shows_type(mode).then(show).transpose()?;
        let enforced = (mode == Kind::Strict).then(|| filling.fill(&template)).transpose()?;
        let of_patch = self.draft().and_then(|draft| draft.schema.clone());
        let enforced = enforced.map(|whole| of_patch.map_or(whole, Cow::Owned));
        Ok((enforced.map(|schema| Format { name: template.name, schema }), instructions))
    }
}

/// Tells a model of a schema that it would not see otherwise.
pub(super) fn type_instructions(schema: &str) -> String {
    // Without the sample, a model copies the type's line breaks, which costs a tenth more output.
    const OPENING: &str =
        r#"Answer with one JSON object, like {"key":value,...}, and nothing else."#;
    match json::parse(schema) {
        Ok(schema) => format!("{OPENING} Its type:\n{}", typescript::of(schema.root())),
        // The schema nests deeper than a document may.
        Err(_) => format!("{OPENING} It must follow this JSON Schema:\n{schema}"),
    }
}
