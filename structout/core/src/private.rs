//! What generated code calls. Nothing here is stable.

pub use serde::de::DeserializeOwned;
pub use serde::{Serialize, Serializer};
pub use structout_derive::pattern;
pub use structout_pattern::{Translation, check as check_pattern, measure as measure_pattern};

pub use crate::maybe::{Maybe, OnlyReads, Otherwise, Streamed, serialize, written};
pub use crate::obstacle::{Borrows, Explained, Needs, Obstacle};
pub use crate::output::Cloner;
pub use crate::rule::{Constant, Demand, Matcher, Pattern, Rules, Syntax, Unit};
pub use crate::schema::Template;
pub use crate::schema::agreement::{misreading, variant_name};
pub use crate::schema::check::{
    Wrapper, bounds as check_bounds, contents, field as check_field, field_rules as check_rules,
    parameter as check_parameter, plain_field as check_plain_field, size as check_size,
    tool as check_tool, tool_budgets as check_tool_budgets, tool_name as check_tool_name,
    twins as check_twins, variant as check_variant, wire as check_wire, withheld as check_withheld,
    withheld_inside as check_withheld_inside,
};
pub use crate::schema::need::code as need;
pub use crate::schema::summary::summarize;
pub use crate::schema::variety::{Dialects, Variety};
pub use crate::shape::{Field, Link, Numbering, Shape, Showing, Summary, Tagging, Variant};
pub use crate::types::markers::{Enclosing, Unknown, Wire};
pub use crate::validate::Inspector;
pub use crate::validate::comparison::if_faithful;
pub use crate::validate::custom::{Items, custom};
pub use crate::{
    __constant as constant, __here as here, __joined as joined, __translated as translated,
};

/// `T` itself. The derive gives this name the span that an error about `T` is to have.
pub type Same<T> = T;

/// The rules of a field that has none. The name compiles faster than `&Rules::NONE` at each field.
pub const NO_RULES: &Rules = &Rules::NONE;

/// The variant index that is given for a field of a struct.
pub const NO_VARIANT: Option<usize> = None;

/// The bytes of `parts`, one after another. `N` is their length together.
pub const fn join<const N: usize>(parts: &[&str]) -> [u8; N] {
    let mut bytes = [0; N];
    let mut len = 0;
    crate::text::each!(part in parts => {
        bytes.split_at_mut(len).1.split_at_mut(part.len()).0.copy_from_slice(part.as_bytes());
        len += part.len();
    });
    bytes
}

/// Like `concat!`, but it takes constants too.
#[doc(hidden)]
#[macro_export]
macro_rules! __joined {
    ($($part:expr),*) => {
        const {
            const __LEN: ::core::primitive::usize = 0 $(+ ::core::primitive::str::len($part))*;
            const __BYTES: [::core::primitive::u8; __LEN] = $crate::__private::join(&[$($part),*]);
            match ::core::str::from_utf8(&__BYTES) {
                ::core::result::Result::Ok(text) => text,
                ::core::result::Result::Err(_) => ::core::unreachable!(),
            }
        }
    };
}

/// The module, line and column of a derive, which tell apart two types with the same tokens.
#[doc(hidden)]
#[macro_export]
macro_rules! __here {
    () => {
        ::core::concat!(::core::module_path!(), ::core::line!(), ":", ::core::column!())
    };
}
