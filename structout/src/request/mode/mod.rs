//! How a [`Request`](crate::Request) asks for its answer, and reads it.

mod switch;

use serde::de::DeserializeOwned;
use structout_core::schema::provider::Standard;
use structout_core::schema::variety::{Dialects, Variety};
use structout_core::schema::{Output, Template, Written};
use structout_core::shape::Link;

pub(crate) use self::private::{Answer, Asking};
#[cfg(feature = "dynamic")]
pub use super::dynamic::Dynamic;
use crate::read::{self, Context, tags};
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
    fn ask(variety: Variety, conversation: &Conversation) -> Result<Asking, Error>;

    #[doc(hidden)]
    fn read(
        text: &str,
        conversation: &Conversation,
        context: &Context<'_>,
    ) -> Result<Answer<T>, Violations>;
}

/// Gives what asks for an output, or the reason why it cannot be asked for.
pub(crate) type Ask = fn(Variety, &Conversation) -> Result<Asking, Error>;

/// The share of a request's budgets that its answer takes.
#[doc(hidden)]
pub trait Budget<T> {
    /// The output's shape, if a provider enforces it.
    const ENFORCED: Option<Link> = None;
}

mod private {
    use structout_core::schema::Template;

    pub enum Asking {
        /// The provider enforces this, or the prompt shows it, or both.
        Schema(Template),
        /// A last paragraph of the system text, about the form of the answer.
        Instructions(String),
        Nothing,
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
    fn ask(variety: Variety, _: &Conversation) -> Result<Asking, Error> {
        Ok(Asking::Schema(P::template::<Output<T>>(variety)))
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

/// The type is in the system text, and nothing enforces it. See [`Request::prompted`](crate::Request::prompted).
#[derive(Clone, Copy, Debug)]
pub enum Prompted {}

impl Sealed for Prompted {}

impl Prompted {
    pub(crate) fn asking<T: StructuredOutput>(
        _: Variety,
        _: &Conversation,
    ) -> Result<Asking, Error> {
        Ok(Asking::Schema(Written::<Output<T>, Standard>::TEMPLATE))
    }
}

impl<T> Budget<T> for Prompted {}

impl<T: StructuredOutput + DeserializeOwned, P> Mode<T, P> for Prompted {
    const KIND: Kind = Kind::Prompted;
    const READS: Option<Link> = Some(T::SHAPE);

    fn ask(variety: Variety, conversation: &Conversation) -> Result<Asking, Error> {
        Self::asking::<T>(variety, conversation)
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

    fn ask(_: Variety, conversation: &Conversation) -> Result<Asking, Error> {
        const { crate::assert_output::<T>() };
        tags::instructions(T::SHAPE, &conversation.choices).map(Asking::Instructions)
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

    fn ask(_: Variety, _: &Conversation) -> Result<Asking, Error> {
        Ok(Asking::Nothing)
    }

    fn read(text: &str, _: &Conversation, _: &Context<'_>) -> Result<Answer<String>, Violations> {
        Ok(text.to_owned().into())
    }
}
