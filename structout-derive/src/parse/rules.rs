//! Parses the keys that are rules. The `const` checks decide whether a rule suits its field, as
//! only they see types.

use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Expr, ExprLit, Lit, LitStr, parse_quote};

use super::keys::{Key, Position};
use crate::ast::{Demand, Rules};
use crate::errors::Errors;

pub(super) fn parse(keys: &[Key], errors: &mut Errors) -> Rules {
    let own = keys.iter().map(|key| key.name).collect();
    let mut rules = Rules { tokens: quote!(#(#keys)*), own, ..Rules::default() };
    for key in keys {
        match key.name {
            "range" => {
                for bound in key.nested(Position::Range, errors) {
                    rules
                        .numbers
                        .extend(bound.value_with(number, errors).map(|value| (bound.name, value)));
                }
            }
            "length" => {
                for bound in key.nested(Position::Length, errors) {
                    let method = if bound.name == "min" { "length_min" } else { "length_max" };
                    rules
                        .numbers
                        .extend(bound.value_with(number, errors).map(|value| (method, value)));
                }
            }
            "multiple_of" => {
                rules.numbers.extend(key.value_with(number, errors).map(|value| (key.name, value)))
            }
            "pattern" => {
                rules.pattern = key.value::<LitStr>(errors).and_then(|literal| {
                    structout_pattern::translate(&literal.value())
                        .map_err(|message| errors.at(&literal, message))
                        .ok()
                });
            }
            "format" => rules.format = key.value(errors),
            "choice" => rules.choice = key.value_with(name_of("a list of values"), errors),
            "quote" => {
                let source = key.value_with(name_of("a source"), errors);
                rules.demands.extend(source.map(|name| Demand::Part("Quote", parse_quote!(#name))));
            }
            "unique" => rules.unique = true,
            "enforced" => rules.enforced = true,
            "custom" => rules.customs.extend(key.value_with(maybe_quoted, errors)),
            "inner" => {
                rules.inner = Some(Box::new(parse(&key.nested(Position::Inner, errors), errors)))
            }
            other => unreachable!("`{other}` is not a rule"),
        }
    }
    rules
}

pub(super) fn check_enforced(key: impl ToTokens, rules: &Rules, errors: &mut Errors) {
    if rules.has_customs() {
        errors.at(key, "this field is `enforced`, but no provider can enforce a `custom` rule\nhelp: remove `enforced`, or check the field in a `custom` function on the type");
    } else if !rules.has_data() {
        errors.at(key, "this field is `enforced`, but has no rule to enforce\nhelp: add one, or remove `enforced`");
    }
}

/// Parses the name of something that a request gives.
fn name_of(what: &str) -> impl Fn(ParseStream<'_>) -> syn::Result<LitStr> {
    move |input| {
        let name: LitStr = input.parse()?;
        if name.value().is_empty() || name.value().contains(char::is_control) {
            return Err(syn::Error::new(name.span(), format!("expected the name of {what}")));
        }
        Ok(name)
    }
}

/// Parses a bound. A literal that is no number is refused here, as the compiler would report it
/// once for each cast.
fn number(input: ParseStream<'_>) -> syn::Result<Expr> {
    match input.parse()? {
        Expr::Lit(ExprLit { lit, .. }) if !matches!(lit, Lit::Int(_) | Lit::Float(_)) => {
            Err(syn::Error::new(lit.span(), "expected a number"))
        }
        number => Ok(number),
    }
}

/// serde takes paths in quotes, so users write them that way here too.
pub(super) fn maybe_quoted<T: Parse>(input: ParseStream<'_>) -> syn::Result<T> {
    if input.peek(LitStr) { input.parse::<LitStr>()?.parse() } else { input.parse() }
}
