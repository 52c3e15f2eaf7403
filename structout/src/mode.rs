//! How a [`Request`](crate::Request) asks for its answer, and reads it.

use std::borrow::Cow;

use serde::de::DeserializeOwned;

use crate::provider::{Providers, Variety};
use crate::read::{self, Context};
use crate::rule::Choices;
use crate::schema::Output;
use crate::shape::Link;
use crate::{StructuredOutput, Targets, Violations};

/// A way to get a `T` from provider `P`. This crate alone implements it.
pub trait Mode<T, P> {
    #[doc(hidden)]
    const FORM: Form;

    /// Returns what to send, or why nothing can be.
    #[doc(hidden)]
    fn ask(variety: Variety, choices: &Choices) -> Result<Asking, String>;

    #[doc(hidden)]
    fn read(text: &str, variety: Variety, choices: &Choices) -> Result<T, Violations>;
}

/// The share of a request's budgets that its answer takes.
#[doc(hidden)]
pub trait Budget<T> {
    /// The output, where a provider enforces it.
    const ENFORCED: Option<Link> = None;
}

pub(crate) use self::private::{Asking, Form, Format};

mod private {
    use super::Cow;

    /// What the text of an answer is, for a stream to follow.
    #[derive(Clone, Copy, PartialEq)]
    pub enum Form {
        Json,
        Text,
    }

    #[derive(Default)]
    pub struct Asking {
        pub(crate) format: Option<Format>,
        /// A last paragraph of the system text, about the form of the answer.
        pub(crate) instructions: Option<String>,
    }

    /// A schema for the provider to enforce.
    pub struct Format {
        pub(crate) name: &'static str,
        pub(crate) schema: Cow<'static, str>,
    }
}

/// The provider constrains the model to the type's schema. This is the default.
#[derive(Clone, Copy, Debug)]
pub enum Strict {}

impl<T: StructuredOutput> Budget<T> for Strict {
    const ENFORCED: Option<Link> = Some(T::SHAPE);
}

impl<T: Targets<P> + DeserializeOwned, P: Providers> Mode<T, P> for Strict {
    const FORM: Form = Form::Json;

    #[inline]
    fn ask(variety: Variety, choices: &Choices) -> Result<Asking, String> {
        let template = P::template::<Output<T>>(variety);
        let schema = template.fill(choices)?;
        let instructions = (variety == Variety::Compatible).then(|| schema_instructions(&schema));
        Ok(Asking { format: Some(Format { name: template.name, schema }), instructions })
    }

    #[inline]
    fn read(text: &str, _: Variety, choices: &Choices) -> Result<T, Violations> {
        read::read(text, &Context::strict(choices))
    }
}

/// Tells a model of a schema that its server does not show it.
fn schema_instructions(schema: &str) -> String {
    format!(
        "Answer with one JSON object and nothing else. It must follow this JSON Schema:\n{schema}"
    )
}

/// The answer is plain text. See [`Request::text`](crate::Request::text).
#[derive(Clone, Copy, Debug)]
pub enum Text {}

impl Budget<String> for Text {}

impl<P> Mode<String, P> for Text {
    const FORM: Form = Form::Text;

    fn ask(_: Variety, _: &Choices) -> Result<Asking, String> {
        Ok(Asking::default())
    }

    fn read(text: &str, _: Variety, _: &Choices) -> Result<String, Violations> {
        Ok(text.to_owned())
    }
}
