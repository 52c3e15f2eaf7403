//! A run-time schema as the output of a request.

#[cfg(feature = "tree")]
use structout_core::json::Json;
use structout_core::schema::dialect::STANDARD;
use structout_core::shape::Link;
use structout_core::validate::Violations;

use super::DynamicSchema;
#[cfg(feature = "tree")]
use crate::read::tree::Tree;
use crate::read::{Context, Untyped};

pub(crate) struct Wanted {
    pub(crate) schema: DynamicSchema,
    pub(crate) is_prompted: bool,
}

impl Untyped for Wanted {
    /// A stream follows the form for prompting, as any provider may yet answer.
    fn link(&self) -> Link {
        self.schema.template(&STANDARD).link
    }

    fn read(&self, text: &str, context: &Context<'_>) -> Result<serde_json::Value, Violations> {
        match self.is_prompted {
            true => self.schema.read_as(self.link(), text, context),
            false => self.schema.read(text, context),
        }
    }

    fn relates_values(&self) -> bool {
        self.schema.relates_values()
    }

    #[cfg(feature = "excerpt")]
    fn form(&self, dialect: &structout_core::schema::dialect::Dialect) -> Link {
        self.schema.template(dialect).link
    }

    #[cfg(feature = "excerpt")]
    fn validate(&self, json: Json<'_>) -> Result<serde_json::Value, Violations> {
        self.schema.validate(json)
    }

    #[cfg(feature = "tree")]
    fn tree(&self, json: Json<'_>) -> (Tree, Result<(), Violations>) {
        super::tree::of(&self.schema.source(), json)
    }
}
