//! A request's output and tools as values, so that the code behind them is compiled once.

use structout_core::schema::Template;
use structout_core::schema::variety::{Dialects, Variety};
use structout_core::shape::Link;

use super::Request;
use super::mode::{Ask, Kind, Mode};
use super::tools::{Definition, Offer};
use crate::request::conversation::Conversation;

/// What a request asks for.
#[derive(Clone, Copy)]
pub(crate) struct Output {
    pub(crate) kind: Kind,
    pub(crate) ask: Ask,
    pub(crate) template: fn(Variety, &Conversation) -> Option<Template>,
    /// How to ask once the schema has been refused.
    pub(crate) prompted: Option<Ask>,
    /// The shapes of the output and of the tools, each if serde reads it.
    pub(crate) shapes: [Option<Link>; 2],
    pub(crate) tool_names: fn(&Conversation) -> Vec<&str>,
    pub(crate) tools: fn(Variety, &Conversation) -> Vec<Definition<'_>>,
}

impl Output {
    pub(crate) fn of<P: Dialects, T, K: Offer, M: Mode<T, P>>(request: &Request<T, K, M>) -> Self {
        Self {
            kind: M::kind(&request.conversation),
            ask: M::ask,
            template: M::template,
            prompted: request.prompted,
            shapes: [M::READS, K::READS],
            tool_names: K::names,
            tools: K::definitions::<P>,
        }
    }
}
