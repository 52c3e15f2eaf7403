//! The providers that a schema can be written for.
//!
//! These types are never made. They choose a dialect, as in `schema::<Ticket, Anthropic>()`.
//!
#![doc = include_str!("docs/provider.md")]

use crate::schema::dialect::{self, Dialect};
use crate::sealed::Sealed;

/// A variety of JSON Schema. This crate alone implements it.
pub trait Provider: Sealed + 'static {
    #[doc(hidden)]
    const DIALECT: &'static Dialect;
}

macro_rules! marker {
    ($(#[$doc:meta])* $name:ident => $dialect:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub enum $name {}

        impl Sealed for $name {}

        impl Provider for $name {
            const DIALECT: &'static Dialect = &dialect::$dialect;
        }
    };
}

/// Declares each provider's marker, and its counterpart at run time.
macro_rules! providers {
    ($($(#[$doc:meta])* $name:ident => $dialect:ident,)*) => {
        $(marker!($(#[$doc])* $name => $dialect);)*

        pub mod variety {
            use super::{Any, Decisions, Dialect, Provider};
            use crate::schema::{Subject, Template, Written};

            /// A provider at run time.
            #[derive(Clone, Copy, PartialEq)]
            #[doc(hidden)]
            pub enum Variety { $($name),* }

            impl Variety {
                pub const ALL: [Self; [$(Self::$name),*].len()] = [$(Self::$name),*];

                pub const fn dialect(self) -> &'static Dialect {
                    match self { $(Self::$name => super::$name::DIALECT),* }
                }
            }

            /// The schemas that an API can need: one for a [`Provider`], and all for [`Any`].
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

            impl Dialects for Decisions {
                fn template<S: Subject>(_: Variety) -> Template {
                    const {
                        if !S::IS_TOOL {
                            crate::schema::decisions::assert_decidable(S::LINK);
                        }
                    }
                    Written::<S, super::OpenAi>::TEMPLATE
                }
            }

            impl Dialects for Any {
                fn template<S: Subject>(variety: Variety) -> Template {
                    match variety { $(Variety::$name => Written::<S, super::$name>::TEMPLATE),* }
                }
            }
        }
    };
}

providers! {
    /// Claude, from Anthropic or on Vertex AI.
    Anthropic => ANTHROPIC,
    /// OpenAI's strict mode, on the Responses and Chat APIs.
    OpenAi => OPENAI,
    /// Gemini's `responseJsonSchema` and `parametersJsonSchema`.
    Gemini => GEMINI,
    /// Servers that speak OpenAI's Chat API: its strict mode, less what they fail on.
    Compatible => COMPATIBLE,
}

marker! {
    /// JSON Schema itself, with every rule as a keyword and nothing left out. It is what
    /// `Request::prompted` shows a model, and every type targets it.
    Standard => STANDARD
}

/// Whichever provider an `api::Any` turns out to use. It has no one schema.
#[derive(Clone, Copy, Debug)]
pub enum Any {}

/// The decision APIs, which take questions in place of a schema.
#[derive(Clone, Copy, Debug)]
pub enum Decisions {}
