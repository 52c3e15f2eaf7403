//! How a [`Request`](crate::Request) asks for its answer, and reads it.

mod switch;

use serde::de::DeserializeOwned;
use structout_core::schema::provider::Standard;
use structout_core::schema::variety::{Dialects, Variety};
use structout_core::schema::{Output, Template, Written};
use structout_core::shape::Link;

pub(crate) use self::private::{Answer, Asking, Format};
#[cfg(feature = "dynamic")]
pub use super::dynamic::Dynamic;
use crate::read::{self, Choices, Context, Filling, tags};
use crate::request::conversation::Conversation;
use crate::sealed::Sealed;
use crate::{Error, StructuredOutput, Targets, Violations};

/// The mode that gave a [`Reply`](crate::Reply).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// See [`Strict`].
    Strict,
    /// See [`Prompted`].
    Prompted,
    /// See [`Tags`].
    Tags,
    /// See [`Text`].
    Text,
    /// Either strict or prompted. Only a [batch's reader](crate::batch::Reader::new) that was not
    /// told the request's model gives this, and only for an `oversized` type.
    Unknown,
}

impl Kind {
    pub(crate) fn is_json(self) -> bool {
        matches!(self, Self::Strict | Self::Prompted)
    }
}

/// A way to get a `T` from provider `P`. This crate alone implements it.
pub trait Mode<T, P>: Sealed {
    #[doc(hidden)]
    const KIND: Kind;

    #[doc(hidden)]
    fn kind(_: &Conversation) -> Kind {
        Self::KIND
    }

    /// The output's shape, if serde reads the answer.
    #[doc(hidden)]
    const READS: Option<Link> = None;

    /// The schema that a provider is to enforce.
    #[doc(hidden)]
    fn template(_: Variety, _: &Conversation) -> Option<Template> {
        None
    }

    #[doc(hidden)]
    fn ask(
        variety: Variety,
        conversation: &Conversation,
        filling: &mut Filling<'_>,
    ) -> Result<Asking, Error>;

    #[doc(hidden)]
    fn read(
        text: &str,
        conversation: &Conversation,
        context: &Context<'_>,
    ) -> Result<Answer<T>, Violations>;
}

/// Gives the format and the instructions that ask for an output, or the reason why it cannot be
/// asked for.
pub(crate) type Ask = fn(Variety, &Conversation, &mut Filling<'_>) -> Result<Asking, Error>;

/// The share of a request's budgets that its answer takes.
#[doc(hidden)]
pub trait Budget<T> {
    /// The output's shape, if a provider enforces it.
    const ENFORCED: Option<Link> = None;
}

mod private {
    use std::borrow::Cow;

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

    pub struct Answer<T> {
        pub(crate) value: T,
        pub(crate) prose: Option<String>,
    }

    impl<T> From<T> for Answer<T> {
        #[inline]
        fn from(value: T) -> Self {
            Self { value, prose: None }
        }
    }
}

impl Asking {
    #[inline]
    pub(super) fn enforcing(template: &Template, filling: &mut Filling<'_>) -> Result<Self, Error> {
        let schema = filling.fill(template)?;
        Ok(Self { format: Some(Format { name: template.name, schema }), instructions: None })
    }

    pub(super) fn showing(template: &Template, filling: &mut Filling<'_>) -> Result<Self, Error> {
        Ok(Self { format: None, instructions: Some(schema_instructions(&filling.fill(template)?)) })
    }
}

/// The provider constrains the model to the type's schema. This is the default.
#[derive(Clone, Copy, Debug)]
pub enum Strict {}

impl Sealed for Strict {}

impl<T: StructuredOutput> Budget<T> for Strict {
    const ENFORCED: Option<Link> = Some(T::SHAPE);
}

impl<T: Targets<P> + DeserializeOwned, P: Dialects> Mode<T, P> for Strict {
    const KIND: Kind = Kind::Strict;
    const READS: Option<Link> = Some(T::SHAPE);

    fn template(variety: Variety, _: &Conversation) -> Option<Template> {
        Some(P::template::<Output<T>>(variety))
    }

    #[inline]
    fn ask(variety: Variety, _: &Conversation, filling: &mut Filling<'_>) -> Result<Asking, Error> {
        Asking::enforcing(&P::template::<Output<T>>(variety), filling)
    }

    #[inline]
    fn read(text: &str, _: &Conversation, context: &Context<'_>) -> Result<Answer<T>, Violations> {
        if context.is_lenient() {
            read::lenient::read::<T>(text, context)
        } else {
            read::read(text, context)
        }
        .map(Answer::from)
    }
}

/// Tells a model of a schema that it would not see otherwise.
pub(crate) fn schema_instructions(schema: &str) -> String {
    format!(
        "Answer with one JSON object and nothing else. It must follow this JSON Schema:\n{schema}"
    )
}

/// The schema is in the system text, and nothing enforces it. See [`Request::prompted`](crate::Request::prompted).
#[derive(Clone, Copy, Debug)]
pub enum Prompted {}

impl Sealed for Prompted {}

impl Prompted {
    pub(crate) fn asking<T: StructuredOutput>(
        _: Variety,
        _: &Conversation,
        filling: &mut Filling<'_>,
    ) -> Result<Asking, Error> {
        Asking::showing(&Written::<Output<T>, Standard>::TEMPLATE, filling)
    }
}

impl<T> Budget<T> for Prompted {}

impl<T: StructuredOutput + DeserializeOwned, P> Mode<T, P> for Prompted {
    const KIND: Kind = Kind::Prompted;
    const READS: Option<Link> = Some(T::SHAPE);

    fn ask(
        variety: Variety,
        conversation: &Conversation,
        filling: &mut Filling<'_>,
    ) -> Result<Asking, Error> {
        Self::asking::<T>(variety, conversation, filling)
    }

    fn read(text: &str, _: &Conversation, context: &Context<'_>) -> Result<Answer<T>, Violations> {
        read::lenient::read::<T>(text, context).map(Answer::from)
    }
}

/// The answer is in tags among prose. See [`Request::tags`](crate::Request::tags).
#[derive(Clone, Copy, Debug)]
pub enum Tags {}

impl Sealed for Tags {}

impl<T> Budget<T> for Tags {}

impl<T: StructuredOutput + DeserializeOwned, P> Mode<T, P> for Tags {
    const KIND: Kind = Kind::Tags;
    const READS: Option<Link> = Some(T::SHAPE);

    fn ask(_: Variety, _: &Conversation, filling: &mut Filling<'_>) -> Result<Asking, Error> {
        const { crate::assert_output::<T>() };
        let instructions = tags::instructions(T::SHAPE, filling.choices.unwrap_or(Choices::NONE))?;
        Ok(Asking { format: None, instructions: Some(instructions) })
    }

    fn read(text: &str, _: &Conversation, context: &Context<'_>) -> Result<Answer<T>, Violations> {
        tags::read(text, context)
            .map(|tagged| Answer { value: tagged.value, prose: Some(tagged.prose) })
    }
}

/// The answer is plain text. See [`Request::text`](crate::Request::text).
#[derive(Clone, Copy, Debug)]
pub enum Text {}

impl Sealed for Text {}

impl Budget<String> for Text {}

impl<P> Mode<String, P> for Text {
    const KIND: Kind = Kind::Text;

    fn ask(_: Variety, _: &Conversation, _: &mut Filling<'_>) -> Result<Asking, Error> {
        Ok(Asking::default())
    }

    fn read(text: &str, _: &Conversation, _: &Context<'_>) -> Result<Answer<String>, Violations> {
        Ok(text.to_owned().into())
    }
}
