//! The providers that a schema can be written for.
//!
//! These types are never made. They choose a dialect, as in `schema::<Ticket, Anthropic>()`.

use crate::schema::dialect::{self, Dialect};

/// A variety of JSON Schema. This crate alone implements it.
pub trait Provider: 'static {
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

impl Provider for Anthropic {
    const DIALECT: &'static Dialect = &dialect::ANTHROPIC;
}

impl Provider for OpenAi {
    const DIALECT: &'static Dialect = &dialect::OPENAI;
}

impl Provider for Gemini {
    const DIALECT: &'static Dialect = &dialect::GEMINI;
}
