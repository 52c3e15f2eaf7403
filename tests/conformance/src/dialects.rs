//! The dialects that every case is proved in.

use crate::checker::Fault;
use serde_json::Value;
use std::marker::PhantomData;
use structout::{Targets, provider::Provider};

/// A type's schema in each dialect that it targets. A new dialect is one line here.
#[macro_export]
macro_rules! schemas {
    ($ty:ty) => {
        $crate::schemas!($ty;
            Anthropic => $crate::checker::anthropic,
            OpenAi => $crate::checker::openai,
            Gemini => $crate::checker::gemini,
            Compatible => $crate::checker::compatible,
            Standard => $crate::checker::standard,
        )
    };
    ($ty:ty; $($provider:ident => $checker:expr,)*) => {{
        #[allow(unused_imports, reason = "only a type that leaves a provider out needs it")]
        use $crate::dialects::NotTargeted as _;
        [$(<$crate::dialects::Pair<$ty, structout::provider::$provider>>::text()
            .map(|text| $crate::dialects::Written::new(stringify!($provider), text, $checker))),*]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
    }};
}

/// One type's schema in one dialect.
pub struct Written {
    pub dialect: &'static str,
    pub text: &'static str,
    pub json: Value,
    pub faults: Vec<Fault>,
}

impl Written {
    pub fn new(
        dialect: &'static str,
        text: &'static str,
        checker: fn(&Value) -> Vec<Fault>,
    ) -> Self {
        let json = serde_json::from_str(text).unwrap_or_else(|error| panic!("{error} in {text}"));
        Self { dialect, text, faults: checker(&json), json }
    }
}

/// Its own `text` exists where `T` targets `P`. Elsewhere Rust falls back on [`NotTargeted`].
pub struct Pair<T, P>(PhantomData<(T, P)>);

impl<T: Targets<P>, P: Provider> Pair<T, P> {
    pub fn text() -> Option<&'static str> {
        Some(structout::schema::<T, P>().as_str())
    }
}

pub trait NotTargeted {
    fn text() -> Option<&'static str> {
        None
    }
}

impl<T, P> NotTargeted for Pair<T, P> {}
