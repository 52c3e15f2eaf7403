//! Providers at run time, where `api::Any` has chosen one.

#[cfg(feature = "dynamic")]
use super::dialect::Dialect;
use super::provider::{Anthropic, Any, Compatible, Gemini, OpenAi, Provider};
use super::{Subject, Template, Written};

/// A provider at run time.
#[derive(Clone, Copy, PartialEq)]
#[doc(hidden)]
pub enum Variety {
    Anthropic,
    OpenAi,
    Gemini,
    Compatible,
}

#[cfg(feature = "dynamic")]
impl Variety {
    pub(crate) const ALL: [Self; 4] =
        [Self::Anthropic, Self::OpenAi, Self::Gemini, Self::Compatible];

    pub(crate) const fn dialect(self) -> &'static Dialect {
        match self {
            Self::Anthropic => Anthropic::DIALECT,
            Self::OpenAi => OpenAi::DIALECT,
            Self::Gemini => Gemini::DIALECT,
            Self::Compatible => Compatible::DIALECT,
        }
    }
}

/// The schemas that an API can need: one for a [`Provider`], and four for [`Any`].
#[doc(hidden)]
pub trait Dialects: 'static {
    fn template<S: Subject>(variety: Variety) -> Template;
}

impl<P: Provider> Dialects for P {
    #[inline]
    fn template<S: Subject>(_: Variety) -> Template {
        Written::<S, P>::TEMPLATE
    }
}

impl Dialects for Any {
    fn template<S: Subject>(variety: Variety) -> Template {
        match variety {
            Variety::Anthropic => Written::<S, Anthropic>::TEMPLATE,
            Variety::OpenAi => Written::<S, OpenAi>::TEMPLATE,
            Variety::Gemini => Written::<S, Gemini>::TEMPLATE,
            Variety::Compatible => Written::<S, Compatible>::TEMPLATE,
        }
    }
}
