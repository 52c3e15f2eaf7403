//! Generated code works whatever is in scope, and trips no lint.

use structout::provider::OpenAi;
use structout::{StructuredOutput, schema};

/// Types that between them use every part of the derive's output.
macro_rules! every_form {
    ($($attribute:meta)?) => {
        /// The most stars.
        pub const MOST: ::core::primitive::u8 = 5;

        fn never_bad(text: &::core::primitive::str) -> ::core::result::Result<(), ::std::string::String> {
            if text == "bad" {
                ::core::result::Result::Err(::std::borrow::ToOwned::to_owned("is bad"))
            } else {
                ::core::result::Result::Ok(())
            }
        }

        /// A review.
        #[derive(Debug, ::serde::Deserialize, ::structout::StructuredOutput, ::structout::Streamable)]
        $(#[$attribute])?
        #[structout(providers(openai))]
        pub struct Review {
            #[structout(range(min = 1, max = MOST), multiple_of = 1)]
            stars: ::core::primitive::u8,
            #[structout(range(max = 2.5))]
            weight: ::core::primitive::f64,
            #[structout(unique, inner(pattern = "^[a-z]+$", custom = never_bad))]
            tags: ::std::vec::Vec<::std::string::String>,
            #[allow(dead_code)]
            #[serde(deserialize_with = "::serde::Deserialize::deserialize")]
            #[structout(wire = ::core::primitive::u8)]
            level: ::core::primitive::u32,
            tree: Tree<Verdict>,
        }

        /// A verdict.
        #[derive(Debug, ::serde::Deserialize, ::structout::StructuredOutput, ::structout::Streamable)]
        $(#[$attribute])?
        pub enum Verdict {
            /// Nothing to say.
            Fine,
            /// Something to say.
            Note(Note),
        }

        /// A note.
        #[derive(Debug, ::serde::Deserialize, ::structout::StructuredOutput, ::structout::Streamable)]
        $(#[$attribute])?
        pub struct Note(#[structout(length(min = 1))] ::std::string::String);

        /// Some tools.
        #[allow(dead_code)]
        #[derive(Debug, ::serde::Deserialize, ::structout::Tools)]
        #[structout(providers(openai))]
        $(#[$attribute])?
        pub enum Desk {
            /// File a review.
            File(Review),
            /// Route it.
            Route {
                /// Who gets it.
                #[structout(choice = "teams")]
                team: ::std::string::String,
            },
            /// Ask for help.
            #[structout(name = "help")]
            Escalate,
        }

        /// A tree.
        #[derive(Debug, ::serde::Deserialize, ::structout::StructuredOutput, ::structout::Streamable)]
        #[structout(max_depth = 2, providers(openai))]
        $(#[$attribute])?
        pub struct Tree<T> {
            value: T,
            #[serde(default = "::std::vec::Vec::new")]
            children: ::std::vec::Vec<Self>,
        }
    };
}

mod without_a_prelude {
    #![no_implicit_prelude]
    #![allow(dead_code, non_camel_case_types, unused_macros)]

    use ::core::prelude::v1::derive;

    struct Option;
    struct Some;
    struct None;
    struct Result;
    struct Ok;
    struct Err;
    struct Box;
    struct Vec;
    pub(super) struct String;
    struct u8;
    struct u64;
    struct usize;
    struct i128;
    struct f64;
    struct bool;
    struct str;
    mod core {}
    mod std {}
    mod structout {}
    macro_rules! concat {
        () => {};
    }
    macro_rules! line {
        () => {};
    }

    const MOST: ::core::primitive::u8 = 5;

    #[derive(::structout::StructuredOutput, ::structout::Streamable)]
    #[doc = ::core::concat!("A ", "review.")]
    pub(super) enum Review<T> {
        Stars(#[structout(range(min = 1, max = MOST))] ::core::primitive::u8),
        Text {
            #[structout(inner(pattern = "^a", custom = super::is_short))]
            lines: ::std::vec::Vec<::std::string::String>,
            #[structout(wire = &::core::primitive::str)]
            raw: String,
            extra: T,
        },
    }

    #[derive(::structout::Tools)]
    pub(super) enum Desk {
        /// Rate it.
        Rate {
            #[structout(range(max = MOST))]
            stars: ::core::primitive::u8,
        },
    }

    // serde's own derive does not work under these names.
    impl<'de> ::serde::Deserialize<'de> for Desk {
        fn deserialize<D: ::serde::Deserializer<'de>>(
            _: D,
        ) -> ::core::result::Result<Self, D::Error> {
            ::core::result::Result::Ok(Self::Rate { stars: 0 })
        }
    }
}

/// serde's own derive needs the primitive types and allows lints, so this one is apart from it.
#[forbid(unsafe_code, deprecated, unused_qualifications, unreachable_patterns)]
#[forbid(non_upper_case_globals, unused_variables, clippy::absolute_paths)]
mod with_forbidden_lints {
    #[derive(structout::StructuredOutput, structout::Streamable)]
    pub(super) enum Review {
        Stars(#[structout(range(max = 5))] u8),
    }
}

#[deny(warnings, missing_docs, unused, unused_results, trivial_casts, trivial_numeric_casts)]
#[deny(rust_2018_idioms, clippy::pedantic, clippy::nursery)]
mod with_denied_lints {
    every_form!();
}

mod with_another_path {
    pub(crate) use structout as renamed;

    every_form!(structout(crate = self::renamed));
}

fn is_short(text: &str) -> Result<(), &'static str> {
    if text.len() < 5 { Ok(()) } else { Err("is too long") }
}

fn violations(value: &impl StructuredOutput) -> String {
    value.validate().unwrap_err().to_string()
}

#[test]
fn shadowed_names_change_nothing() {
    let review = without_a_prelude::Review::<bool>::Stars(6);
    assert_eq!(violations(&review), "/Stars: must be at most 5");
    assert_eq!(<without_a_prelude::Desk as structout::Tools>::NAMES, ["rate"]);
}

#[test]
fn forbidden_lints_are_not_allowed_by_generated_code() {
    assert_eq!(violations(&with_forbidden_lints::Review::Stars(6)), "/Stars: must be at most 5");
}

#[test]
fn a_renamed_crate_gives_the_same_schema() {
    assert_eq!(
        schema::<with_another_path::Review, OpenAi>(),
        schema::<with_denied_lints::Review, OpenAi>()
    );
}

#[test]
fn every_part_of_a_type_can_be_a_macro_fragment() {
    macro_rules! declare {
        (
            $(#[$doc:meta])* $visibility:vis $name:ident, $field:ident: $ty:ty, $wire:ty, $provider:ident,
            $min:literal, $max:expr, $pattern:literal, $text:expr, $check:path, $depth:literal,
            $rule:meta, $function:expr
        ) => {
            $(#[$doc])*
            #[derive(StructuredOutput, structout::Streamable)]
            #[structout(providers($provider), max_depth = $depth)]
            $visibility struct $name {
                #[doc = $text]
                #[structout(range(min = $min, max = $max))]
                $field: $ty,
                #[structout(pattern = $pattern, custom = $check, description = $text, $rule)]
                code: String,
                #[structout(wire = $wire, custom = $function)]
                raw: String,
            }
        };
    }
    declare!(
        /// Made by a macro.
        pub(crate) Made, count: i64, u8, openai, -5_000_000_000, 2 + 3, "^a", "Some text.", is_short, 2,
        length(min = 2), is_short
    );
    let made = Made { count: 6, code: "a".into(), raw: String::new() };
    assert_eq!(made.validate().unwrap_err().iter().count(), 2);
    for part in ["Made by a macro.", "Some text.", r#""minimum":-5000000000,"maximum":5"#, "^a"] {
        assert!(schema::<Made, OpenAi>().as_str().contains(part), "{part}");
    }
}

#[test]
fn types_of_one_name_from_one_macro_call_stay_apart() {
    macro_rules! inner_schemas {
        ($($module:ident: $ty:ty),*) => {$(
            mod $module {
                type Value = $ty;

                #[derive(structout::StructuredOutput, structout::Streamable)]
                pub(super) struct Inner { value: Value }
            }
        )*};
    }
    inner_schemas!(text: String, flag: bool);

    #[derive(StructuredOutput, structout::Streamable)]
    struct Both {
        text: text::Inner,
        flag: flag::Inner,
    }
    let json = schema::<Both, OpenAi>().as_str();
    assert!(json.contains("string") && json.contains("boolean"));
}

#[test]
fn raw_identifiers_lose_their_prefix() {
    #[derive(StructuredOutput, structout::Streamable)]
    #[allow(non_camel_case_types)]
    enum r#enum {
        r#match {
            #[structout(range(max = 1))]
            r#type: u8,
        },
    }
    assert_eq!(schema::<r#enum, OpenAi>().name(), "enum");
    assert_eq!(violations(&r#enum::r#match { r#type: 2 }), "/match/type: must be at most 1");
}

#[test]
#[allow(deprecated)]
fn deprecated_parts_are_still_validated() {
    #[deny(deprecated)]
    mod old {
        #[derive(structout::StructuredOutput, structout::Streamable)]
        pub(super) struct Review {
            #[deprecated]
            #[structout(range(max = 5))]
            pub(super) stars: u8,
        }
    }
    assert_eq!(violations(&old::Review { stars: 6 }), "/stars: must be at most 5");
}
