//! What a model is told of each kind of fault that jsonschema finds.

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;
use structout_core::rule::Format;
use structout_core::validate::Rule;

use super::formats::hint;

/// The rule and the message for `error`. As for a derived type, the message never repeats the
/// value.
pub(super) fn in_words(error: &ValidationError<'_>) -> (Rule, String) {
    let (rule, words) = match error.kind() {
        Kind::Required { .. } => return (Rule::Required, "is required".to_owned()),
        Kind::Minimum { limit } => (Rule::Range, format!("be at least {limit}")),
        Kind::Maximum { limit } => (Rule::Range, format!("be at most {limit}")),
        Kind::ExclusiveMinimum { limit } => (Rule::Range, format!("be greater than {limit}")),
        Kind::ExclusiveMaximum { limit } => (Rule::Range, format!("be less than {limit}")),
        Kind::MultipleOf { multiple_of } => {
            (Rule::MultipleOf, format!("be a multiple of {multiple_of}"))
        }
        Kind::MinLength { limit } => {
            (Rule::Length, format!("have at least {}", count(*limit, "character")))
        }
        Kind::MaxLength { limit } => {
            (Rule::Length, format!("have at most {}", count(*limit, "character")))
        }
        Kind::MinItems { limit } => {
            (Rule::Length, format!("have at least {}", count(*limit, "item")))
        }
        Kind::MaxItems { limit } => {
            (Rule::Length, format!("have at most {}", count(*limit, "item")))
        }
        Kind::MinProperties { limit } => {
            (Rule::Length, format!("have at least {}", count(*limit, "key")))
        }
        Kind::MaxProperties { limit } => {
            (Rule::Length, format!("have at most {}", count(*limit, "key")))
        }
        Kind::UniqueItems => (Rule::Unique, "have unique items".to_owned()),
        Kind::Pattern { pattern } => {
            (Rule::Pattern, format!("match the regular expression {pattern}"))
        }
        Kind::BacktrackLimitExceeded { .. } => {
            let words = "be shorter or simpler, as checking it against a regular expression \
                         reached the limit on backtracking";
            (Rule::Pattern, words.to_owned())
        }
        Kind::Format { format } => {
            let words = match Format::known(format) {
                Some(known) => format!("be {}", known.in_words),
                None => format!("have the format \"{format}\""),
            };
            match hint(format) {
                Some(hint) => (Rule::Format, format!("{words}. {}", hint.trim_end_matches('.'))),
                None => (Rule::Format, words),
            }
        }
        Kind::Enum { options } => (Rule::Choice, format!("be one of {options}")),
        Kind::Constant { expected_value } => {
            (Rule::Choice, format!("be one of [{expected_value}]"))
        }
        Kind::FalseSchema => (Rule::Type, "be left out".to_owned()),
        Kind::AnyOf { .. } | Kind::OneOfNotValid { .. } => {
            (Rule::Type, "have one of the forms in the schema".to_owned())
        }
        Kind::OneOfMultipleValid { .. } => {
            (Rule::Type, "fit only one of the forms in the schema, but fits several".to_owned())
        }
        Kind::Not { schema } => (Rule::Type, format!("not fit the JSON Schema {schema}")),
        Kind::AdditionalProperties { .. } | Kind::UnevaluatedProperties { .. } => {
            (Rule::Type, "have only the keys that the schema allows".to_owned())
        }
        Kind::PropertyNames { error } => {
            (Rule::Type, format!("have other keys, as each {}", in_words(error).1))
        }
        _ => return (Rule::Type, format!("is not valid: {}", error.masked_with("it"))),
    };
    (rule, format!("must {words}"))
}

fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
