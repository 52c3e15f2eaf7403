//! Turns keywords into the rules that a derived field would have.

use std::collections::HashSet;

use structout_core::json::{Json, Value};
use structout_core::rule::{Constant, Format, Keyword, Number, Pattern, Rules};
use structout_core::shape::arena::Arena;

use super::cases::Case;
use super::words::Keywords;

/// Removes from `keywords` each one that a rule can stand for. Returns the rules, and the index of
/// the keyword that each came from.
pub(super) fn take(
    case: &Case<'_>,
    keywords: &mut Keywords<'_>,
    arena: &mut Arena,
) -> (Rules, Vec<(Keyword, usize)>) {
    let mut rules = Rules::NONE;
    let mut origins = Vec::new();
    let excluded = excluded_bounds(case);
    keywords.take(|key, json| {
        let keyword = match (key, json.value()) {
            ("exclusiveMinimum" | "exclusiveMaximum", Value::Bool(_)) => return true,
            ("uniqueItems", _) => {
                rules.unique = true;
                Some(Keyword::UniqueItems)
            }
            ("format", Value::Text(name)) if rules.format.is_none() => {
                rules.format = Format::known(name);
                rules.format.map(|_| Keyword::Format)
            }
            ("pattern", Value::Text(source)) if rules.pattern.is_none() => {
                rules.pattern = pattern(source, arena);
                rules.pattern.map(|_| Keyword::Pattern)
            }
            (_, Value::Number(digits)) => {
                limit(key, digits, excluded.contains(&json.index()), &mut rules)
            }
            _ => None,
        };
        origins.extend(keyword.map(|keyword| (keyword, json.index())));
        keyword.is_some()
    });
    (rules, origins)
}

/// The indices of the bounds that are exclusive by a flag beside them, as in draft 4.
fn excluded_bounds(case: &Case<'_>) -> HashSet<usize> {
    let pairs = [("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")];
    let own = |part: &Json<'_>| {
        pairs.map(|(bound, flag)| {
            let is_set = part.get(flag)?.value() == Value::Bool(true);
            part.get(bound).filter(|_| is_set).map(Json::index)
        })
    };
    case.parts.iter().flat_map(own).flatten().collect()
}

/// Adds a numeric keyword to `rules`. Of two limits on one side, the tighter is kept.
fn limit(key: &str, digits: &str, is_excluded: bool, rules: &mut Rules) -> Option<Keyword> {
    let (keyword, slot) = match (key, is_excluded) {
        ("minimum", false) => (Keyword::Minimum, &mut rules.min),
        ("maximum", false) => (Keyword::Maximum, &mut rules.max),
        ("minimum" | "exclusiveMinimum", _) => {
            (Keyword::ExclusiveMinimum, &mut rules.exclusive_min)
        }
        ("maximum" | "exclusiveMaximum", _) => {
            (Keyword::ExclusiveMaximum, &mut rules.exclusive_max)
        }
        ("multipleOf", _) if rules.multiple_of.is_none() => {
            (Keyword::MultipleOf, &mut rules.multiple_of)
        }
        ("minLength", _) => (Keyword::MinLength, &mut rules.min_length),
        ("maxLength", _) => (Keyword::MaxLength, &mut rules.max_length),
        ("minItems" | "minProperties", _) => (Keyword::MinItems, &mut rules.min_length),
        ("maxItems" | "maxProperties", _) => (Keyword::MaxItems, &mut rules.max_length),
        _ => return None,
    };
    let new = Constant { exact: number(digits)?, float: digits.parse().ok()? };
    *slot = Some(slot.map_or(new, |old| old.tighter(new, keyword.is_lower_limit())));
    Some(keyword)
}

/// Parses a number, or returns `None` if it is far outside the range of an `f64`.
pub(super) fn number(digits: &str) -> Option<Number> {
    Number::parse(digits).filter(|number| number.exponent.unsigned_abs() <= 330)
}

/// Translates a pattern, or returns `None` if it uses syntax that providers do not share.
fn pattern(source: &str, arena: &mut Arena) -> Option<&'static Pattern> {
    let translated = structout_pattern::translate(source).ok()?;
    let pattern = Pattern {
        source: arena.text(source),
        wire: arena.text(translated.wire),
        syntax: translated.syntax,
        longest_repeat: translated.longest_repeat,
        // The original schema's validator checks the pattern, so the rule need not.
        matches: |_| true,
    };
    Some(arena.keep(pattern))
}
