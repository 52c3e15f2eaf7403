//! What generated code calls. Nothing here is stable.

pub use serde::de::DeserializeOwned;

pub use crate::maybe::{Maybe, OnlyReads, Otherwise, serialize, written};
pub use crate::read::stream::partial::{Edit, View, duplicate, edit, view};
pub use crate::request::tools::Parameters;
pub use crate::schema::Template;
pub use crate::schema::check::{
    field as check_field, field_rules as check_rules, may_recur, size as check_size,
    tool as check_tool, tool_budgets as check_tool_budgets, tool_name as check_tool_name,
    twins as check_twins, variant as check_variant,
};
pub use crate::schema::provider::{Providers, Variety};
pub use crate::shape::rule::{Constant, Matcher, Pattern, Rules, Syntax};
pub use crate::shape::{Field, Link, Shape, Tagging, Variant};
pub use crate::types::markers::{Enclosing, Unknown, Wire};
pub use crate::validate::Inspector;
pub use crate::validate::custom::{Items, custom};
pub use crate::{
    __constant as constant, __here as here, __partial_traits as partial_traits, __root as root,
};
pub use serde::{Serialize, Serializer};

/// Quicker to compile than the expression, at each field that has none.
pub const NO_RULES: &Rules = &Rules::NONE;

/// The variant of a struct's field.
pub const NO_VARIANT: Option<usize> = None;

/// Tells apart two types that were written with the same tokens.
#[doc(hidden)]
#[macro_export]
macro_rules! __here {
    () => {
        ::core::concat!(::core::module_path!(), ::core::line!(), ":", ::core::column!())
    };
}
