//! [`StructuredOutput`](crate::StructuredOutput) for the standard library, and for other crates:
//! one file each, behind the feature of its name.

#[cfg(feature = "chrono")]
mod chrono;
mod collections;
#[cfg(feature = "indexmap")]
mod indexmap;
#[cfg(feature = "jiff")]
mod jiff;
pub mod markers;
#[cfg(feature = "rust_decimal")]
pub mod rust_decimal;
mod scalars;
mod structs;
#[cfg(feature = "time")]
mod time;
mod tuples;
#[cfg(feature = "url")]
mod url;
#[cfg(feature = "uuid")]
mod uuid;
mod wrappers;

/// Implements the traits for a type that holds no other and targets every provider.
macro_rules! leaf {
    ($ty:ty, $shape:expr, |$value:pat_param, $rules:pat_param, $inspector:pat_param| $inspect:expr) => {
        #[diagnostic::do_not_recommend]
        impl $crate::StructuredOutput for $ty {
            const SHAPE: $crate::shape::Link = $crate::shape::Link::new(&$shape);

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn inspect<I: $crate::validate::Inspector>(
                &self,
                $rules: &$crate::rule::Rules,
                $inspector: &mut I,
            ) {
                let $value = self;
                $inspect
            }
        }

        #[diagnostic::do_not_recommend]
        impl<P> $crate::Targets<P> for $ty {}
    };
}

/// Implements the traits for a type that parses a string, given what the model is told about it.
macro_rules! parsed {
    ($ty:ty, $name:literal $(, $method:ident($argument:expr))*) => {
        $crate::types::leaf!(
            $ty,
            $crate::shape::Shape::new($name, $crate::shape::Kind::Parsed).read_by::<$ty>().reserialize($crate::maybe::Maybe::<$ty>::RESERIALIZE)$(.$method($argument))*,
            |value, _, inspector| inspector.opaque(value)
        );
    };
}

/// The rules of a string that must match `$wire`, a plain anchored expression.
#[allow(unused_macros, reason = "only features use it")]
macro_rules! matching {
    ($wire:literal) => {
        &$crate::rule::Rules::NONE.pattern(&$crate::rule::Pattern {
            source: $wire,
            wire: $wire,
            syntax: $crate::rule::Syntax::Plain,
            longest_repeat: 9,
            matches: |text| {
                use $crate::rule::Matcher;
                static MATCHER: Matcher = Matcher::new($wire);
                MATCHER.matches(text)
            },
        })
    };
}

#[allow(unused_imports, reason = "only features use `matching`")]
use {leaf, matching, parsed};

/// A pattern for a local time. The `time` format would need an offset.
#[cfg(any(feature = "jiff", feature = "chrono"))]
const fn local_time() -> &'static crate::rule::Rules {
    const { matching!(r"^([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\.[0-9]{1,9})?$") }
}

/// The description asks for a real date, as the pattern does not know how long each month is.
#[cfg(any(feature = "jiff", feature = "chrono"))]
const LOCAL_DATE_TIME: &str = "A real date and time with no offset, such as 2025-03-14T09:30:00.";

#[cfg(any(feature = "jiff", feature = "chrono"))]
const fn local_date_time() -> &'static crate::rule::Rules {
    const {
        matching!(
            r"^[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])T([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\.[0-9]{1,9})?$"
        )
    }
}
