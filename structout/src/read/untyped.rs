//! What the typed readers know of an output whose schema came at run time.

use std::panic::{RefUnwindSafe, UnwindSafe};

use serde::de::DeserializeOwned;
#[cfg(feature = "tree")]
use structout_core::json::Json;
use structout_core::shape::Link;
use structout_core::validate::{Rule, Violations};

use super::context::Context;
#[cfg(feature = "tree")]
use super::tree::Tree;

/// An output whose schema came at run time. It owns its shape, so whoever keeps the link must keep
/// this too.
pub(crate) trait Untyped: Send + Sync + RefUnwindSafe + UnwindSafe {
    fn link(&self) -> Link;

    fn read(&self, text: &str, context: &Context<'_>) -> Result<serde_json::Value, Violations>;

    /// Whether the schema ties one value to another, so that a fault in one place can be due to any.
    #[cfg(feature = "request")]
    fn relates_values(&self) -> bool;

    /// The shape that a provider with this dialect is given.
    #[cfg(feature = "excerpt")]
    fn form(&self, dialect: &structout_core::schema::dialect::Dialect) -> Link;

    /// Validates a value that is in the schema's own form.
    #[cfg(feature = "excerpt")]
    fn validate(&self, json: Json<'_>) -> Result<serde_json::Value, Violations>;

    /// The tree to score of a value in the schema's own form, and what in it does not fit the
    /// schema. Any property may be left out.
    #[cfg(feature = "tree")]
    fn tree(&self, json: Json<'_>) -> (Tree, Result<(), Violations>);
}

impl dyn Untyped {
    /// Reads the output as a `T`. That is always `serde_json::Value`, but generic callers cannot
    /// show it.
    pub(crate) fn read_as<T: DeserializeOwned>(
        &self,
        text: &str,
        context: &Context<'_>,
    ) -> Result<T, Violations> {
        as_output(self.read(text, context)?)
    }

    #[cfg(feature = "excerpt")]
    pub(crate) fn validate_as<T: DeserializeOwned>(&self, json: Json<'_>) -> Result<T, Violations> {
        as_output(self.validate(json)?)
    }
}

fn as_output<T: DeserializeOwned>(value: serde_json::Value) -> Result<T, Violations> {
    T::deserialize(value)
        .map_err(|_| Violations::one(String::new(), Rule::Type, "must be a JSON value"))
}
