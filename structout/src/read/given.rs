//! What a request gives to the reading of its answer.

use std::collections::HashSet;
use std::ptr;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::checks::{Checks, Syntax, Unchecked};
use super::context::Context;
use super::table::Table;
use super::untyped::Untyped;
use super::value::read;
use crate::rule::Choices;
use crate::schema::agreement;
use crate::shape::Link;
use crate::validate::{Sources, Violations};
use crate::{Error, StructuredOutput};

#[derive(Clone, Default)]
pub(crate) struct Given {
    pub(crate) choices: Choices,
    pub(crate) sources: Sources,
    pub(crate) checks: Checks,
    /// The output, if its schema came at run time. It is read in place of the Rust type, and owns
    /// its shape.
    pub(crate) untyped: Option<Arc<dyn Untyped>>,
}

impl Given {
    pub(super) fn context(&self) -> Context<'_> {
        Context::strict(&self.choices).quoting(&self.sources)
    }
}

/// Fails if a value of this shape can quote a source that is not there.
pub(crate) fn require_sources(link: Link, sources: &Sources) -> Result<(), Error> {
    let names = Table::of(link).sources.get_or_init(|| quoted_sources(link));
    let Some(name) = names.iter().find(|name| !sources.has(name)) else { return Ok(()) };
    Err(Error::bad_request(
        format!("a field quotes the source \"{name}\", which the request does not have"),
        "set it with .source(…)",
    ))
}

fn quoted_sources(link: Link) -> Vec<&'static str> {
    let (mut names, mut seen, mut waiting) = (Vec::new(), HashSet::new(), vec![link.shape()]);
    while let Some(shape) = waiting.pop() {
        if seen.insert(ptr::from_ref(shape)) {
            let rules = shape.fields().iter().map(|field| field.rules).chain([shape.rules]);
            let levels = rules.flat_map(|rules| std::iter::successors(rules, |outer| outer.inner));
            names.extend(levels.flat_map(|rules| rules.quoted_sources()));
            waiting
                .extend((0..).map_while(|index| shape.edge(index)).map(|edge| edge.link.shape()));
        }
    }
    names
}

/// As [`parse`](crate::parse), with what a request knows of its output.
pub(crate) fn parse_with<T: StructuredOutput + DeserializeOwned>(
    text: &str,
    given: &Given,
) -> Result<T, Error> {
    if given.checks.has_async() {
        return Err(Error::cannot_await());
    }
    require_sources(T::SHAPE, &given.sources)?;
    agreement::check(T::SHAPE).map_err(Error::disagreement)?;
    let (context, untyped) = (&given.context(), given.untyped.as_deref());
    let value = match untyped {
        Some(output) => output.read_as(text, context),
        None => read(text, context),
    };
    let verdict = given.checks.run(&Unchecked { text, syntax: Syntax::Json, untyped, context });
    Violations::join(value, Error::faults_of(verdict)?)
        .map_err(|violations| Error::invalid_text(violations, text))
}
