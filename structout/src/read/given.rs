//! What a request gives to the reading of its answer.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use structout_core::schema::agreement;
use structout_core::shape::Link;

use super::context::{Context, Markers};
use super::table::Table;
use super::untyped::Untyped;
use super::value::read;
use crate::read::choices::Choices;
use crate::read::quote::Sources;
use crate::{Error, StructuredOutput};

#[derive(Clone, Default)]
pub(crate) struct Given {
    pub(crate) choices: Choices,
    pub(crate) sources: Sources,
    #[cfg(feature = "request")]
    pub(crate) checks: super::checks::Checks,
    pub(crate) markers: Markers,
    /// The output, if its schema came at run time. It is read in place of the Rust type, and owns
    /// its shape.
    pub(crate) untyped: Option<Arc<dyn Untyped>>,
}

impl Given {
    /// The shape of the run-time schema if there is one, and else `derived`.
    pub(super) fn shape_or(&self, derived: Link) -> Link {
        self.untyped.as_ref().map_or(derived, |output| output.link())
    }

    pub(super) fn context(&self) -> Context<'_> {
        Context::strict(&self.choices).quoting(&self.sources).marked(self.markers)
    }
}

/// Fails if a value of this shape can quote a source that is not there, or a name has two texts.
pub(crate) fn require_sources(link: Link, sources: &Sources) -> Result<(), Error> {
    sources.check_names()?;
    let names = Table::of(link).sources.get_or_init(|| quoted_sources(link));
    let Some(name) = names.iter().find(|name| !sources.has(name)) else { return Ok(()) };
    Err(Error::bad_request(
        format!("a field quotes the source \"{name}\", which the request does not have"),
        "set it with .document(…) or .source(…)",
    ))
}

fn quoted_sources(link: Link) -> Vec<&'static str> {
    let rules = link
        .reachable()
        .flat_map(|shape| shape.fields().iter().map(|field| field.rules).chain([shape.rules]));
    let levels = rules.flat_map(|rules| std::iter::successors(rules, |outer| outer.inner));
    levels.flat_map(|rules| rules.quoted_sources()).collect()
}

/// As [`parse`](crate::parse), with what a request knows of its output.
pub(crate) fn parse_with<T: StructuredOutput + DeserializeOwned>(
    text: &str,
    given: &Given,
) -> Result<T, Error> {
    let context = &given.context();
    #[cfg(feature = "request")]
    given.checks.prepare(context)?;
    require_sources(T::SHAPE, &given.sources)?;
    agreement::check(T::SHAPE).map_err(Error::disagreement)?;
    let value = match &given.untyped {
        Some(output) => output.read_as(text, context),
        None => read(text, context),
    };
    let shape = Some(given.shape_or(T::SHAPE));
    let value = value.map_err(|violations| Error::invalid_text(violations, text, shape));
    #[cfg(feature = "request")]
    let value = given.checks.check(value?, text, context);
    value
}
