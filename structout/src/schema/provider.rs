//! The providers that a schema can be written for.
//!
//! These types are never made. They choose a dialect, as in `schema::<Ticket, Anthropic>()`.

use crate::schema::dialect::{self, Dialect};
use crate::sealed::Sealed;

/// A variety of JSON Schema. This crate alone implements it.
pub trait Provider: Sealed + 'static {
    #[doc(hidden)]
    const DIALECT: &'static Dialect;
}

/// Claude, from Anthropic or on Vertex AI.
#[derive(Clone, Copy, Debug)]
pub enum Anthropic {}

/// OpenAI's strict mode, on the Responses and Chat APIs.
#[derive(Clone, Copy, Debug)]
pub enum OpenAi {}

/// Gemini's `responseJsonSchema` and `parametersJsonSchema`.
#[derive(Clone, Copy, Debug)]
pub enum Gemini {}

/// Servers that speak OpenAI's Chat API: its strict mode, less what they fail on.
#[derive(Clone, Copy, Debug)]
pub enum Compatible {}

/// JSON Schema itself, with every rule as a keyword and nothing left out. It is what
/// [`Request::prompted`](crate::Request::prompted) shows a model, and every type targets it.
#[derive(Clone, Copy, Debug)]
pub enum Standard {}

impl Sealed for Standard {}

impl Provider for Standard {
    const DIALECT: &'static Dialect = &dialect::STANDARD;
}

/// Whichever provider an [`api::Any`](crate::api::Any) turns out to use. It has no one schema.
#[derive(Clone, Copy, Debug)]
pub enum Any {}

impl Sealed for Compatible {}

impl Provider for Compatible {
    const DIALECT: &'static Dialect = &dialect::COMPATIBLE;
}

impl Sealed for Anthropic {}

impl Provider for Anthropic {
    const DIALECT: &'static Dialect = &dialect::ANTHROPIC;
}

impl Sealed for OpenAi {}

impl Provider for OpenAi {
    const DIALECT: &'static Dialect = &dialect::OPENAI;
}

impl Sealed for Gemini {}

impl Provider for Gemini {
    const DIALECT: &'static Dialect = &dialect::GEMINI;
}
