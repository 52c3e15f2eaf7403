//! Parses the keys that are rules. The `const` checks decide whether a rule suits its field, as
//! only they see types.

use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Expr, ExprLit, Generics, Ident, Lit, LitStr, parse_quote};

use super::keys::{Key, Position};
use crate::ast::{Demand, Pattern, Rules};
use crate::errors::Errors;
use crate::tokens::mentions;

pub(super) fn parse(keys: &[Key], errors: &mut Errors) -> Rules {
    let own = keys.iter().map(|key| key.name).collect();
    let mut rules = Rules { tokens: quote!(#(#keys)*), own, ..Rules::default() };
    for key in keys {
        match key.name {
            "range" => rules.numbers.extend(bounds(&key.nested(Position::Range, errors), errors)),
            "length" => {
                for (name, value) in bounds(&key.nested(Position::Length, errors), errors) {
                    let method = if name == "min" { "length_min" } else { "length_max" };
                    rules.numbers.push((method, value));
                }
            }
            "multiple_of" => rules.numbers.extend(bounds(std::slice::from_ref(key), errors)),
            "pattern" => {
                let source = key.value_with(pattern_source, errors);
                rules.pattern = source.and_then(|source| errors.keep(pattern(source)));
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

fn pattern_source(input: ParseStream<'_>) -> syn::Result<Expr> {
    match input.parse()? {
        Expr::Lit(ExprLit { lit, .. }) if !matches!(lit, Lit::Str(_)) => {
            Err(syn::Error::new(lit.span(), "expected a string or a constant"))
        }
        source => Ok(source),
    }
}

pub(crate) fn pattern(source: Expr) -> syn::Result<Pattern> {
    let Ok(literal) = syn::parse2::<LitStr>(source.to_token_stream()) else {
        return Ok(Pattern::Constant(Box::new(source)));
    };
    let translated = structout_pattern::translate(&literal.value());
    translated.map(Pattern::Literal).map_err(|message| syn::Error::new(literal.span(), message))
}

/// Reports and drops a pattern that depends on a generic parameter. A pattern has one compiled
/// matcher, and Rust has no static for each instance to keep it in.
pub(super) fn refuse_generic_patterns(rules: &mut Rules, generics: &Generics, errors: &mut Errors) {
    let is_generic = |ident: &Ident| {
        let types = generics.type_params().map(|param| &param.ident);
        let mut names = types.chain(generics.const_params().map(|param| &param.ident));
        names.any(|name| ident == name || ident == "Self")
    };
    if let Some(Pattern::Constant(source)) = &rules.pattern
        && mentions(source.to_token_stream(), &is_generic)
    {
        errors.at(source, "a pattern cannot depend on a generic parameter\nhelp: name a `const` that stands outside the type, or check the field in a `custom` function");
        rules.pattern = None;
    }
    if let Some(inner) = &mut rules.inner {
        refuse_generic_patterns(inner, generics, errors);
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

/// Parses the numbers of one rule. A literal that is no number is refused here, where its text
/// shows what was meant, and only the first is reported.
fn bounds(keys: &[Key], errors: &mut Errors) -> Vec<(&'static str, Expr)> {
    let mut bounds = Vec::new();
    for key in keys {
        match key.value(errors) {
            Some(Expr::Lit(ExprLit { lit, .. })) if !matches!(lit, Lit::Int(_) | Lit::Float(_)) => {
                errors.at(key, not_a_number(keys, &lit));
                break;
            }
            value => bounds.extend(value.map(|value| (key.name, value))),
        }
    }
    bounds
}

fn not_a_number(keys: &[Key], literal: &Lit) -> String {
    let is_quoted_number =
        matches!(literal, Lit::Str(text) if text.value().parse().is_ok_and(f64::is_finite));
    if is_quoted_number {
        let unquoted = keys.iter().map(|key| key.to_token_stream().to_string().replace('"', ""));
        let unquoted = Vec::from_iter(unquoted).join(", ");
        return format!("expected a number\nhelp: write it with no quotes, as `{unquoted}`");
    }
    "expected a number, as only numbers have bounds in a schema\nhelp: to limit a date or any other value, replace the rule with #[structout(custom = check)], add `fn check(value: &T) -> Result<(), String>` for the field's type `T`, and tell the model the limit in the doc comment".to_owned()
}

/// serde takes paths in quotes, so users write them that way here too.
pub(super) fn maybe_quoted<T: Parse>(input: ParseStream<'_>) -> syn::Result<T> {
    if input.peek(LitStr) { input.parse::<LitStr>()?.parse() } else { input.parse() }
}
