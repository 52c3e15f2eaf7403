//! Rules as constants, which the shape and `inspect` share.

use std::collections::BTreeSet;
use std::ptr;

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use syn::{Expr, ExprLit, ExprUnary, Index, Lit, UnOp};

use super::checks::spanned_call;
use super::generics::{Params, naming_self};
use super::list;
use crate::ast::{Demand, Field, Item, Pattern, Rules};

pub(super) struct RuleTable<'a> {
    entries: Vec<Entry<'a>>,
}

struct Entry<'a> {
    field: &'a Field,
    value: TokenStream,
    /// The rules use a generic parameter, so they cannot go in the shared constant.
    is_generic: bool,
}

impl<'a> RuleTable<'a> {
    pub(super) fn new(item: &'a Item<'a>, params: &Params<'_>) -> Self {
        let fields = item.fields().into_iter().map(|(.., field)| field);
        let entries = fields
            .filter(|field| field.rules.has_data() && field.described_by().is_some())
            .map(|field| {
                let is_generic = params.is_generic() && params.occur_in(&numbers(&field.rules));
                let value = expression(&field.rules, is_generic);
                let is_usable = is_generic || has_only_literal_bounds(&field.rules);
                let value = if is_usable { value } else { naming_self(value, item.ident) };
                Entry { field, value, is_generic }
            });
        Self { entries: entries.collect() }
    }

    /// One constant holds the rules of all fields, as each constant is slow to compile.
    pub(super) fn constants(&self) -> Option<TokenStream> {
        let shared = self.entries.iter().filter(|entry| !entry.is_generic);
        let values = Vec::from_iter(shared.map(|entry| &entry.value));
        let types = values.iter().map(|_| quote!(__private::Rules));
        (!values.is_empty()).then(|| quote!(const __RULES: (#(&#types,)*) = (#(&#values,)*);))
    }

    /// A `&'static Rules` for the field, and whether it uses a generic parameter.
    pub(super) fn of(&self, field: &Field) -> Option<(TokenStream, bool)> {
        let index = self.entries.iter().position(|entry| ptr::eq(entry.field, field))?;
        let Entry { value, is_generic, .. } = &self.entries[index];
        let place =
            Index::from(self.entries[..index].iter().filter(|entry| !entry.is_generic).count());
        Some((
            if *is_generic { quote!(const { &#value }) } else { quote!(__RULES.#place) },
            *is_generic,
        ))
    }
}

/// Whether the rules hold no expression of the user's, in which `Self` could occur.
fn has_only_literal_bounds(rules: &Rules) -> bool {
    matches!(rules, Rules { pattern: None, format: None, choice: None, inner: None, .. })
        && rules.demands.is_empty()
        && rules.numbers.iter().all(|(_, value)| matches!(value, Expr::Lit(_)))
}

fn numbers(rules: &Rules) -> TokenStream {
    let own = rules.numbers.iter().map(|(_, value)| value);
    let demands = rules.demands.iter().map(demand);
    let inner = rules.inner.as_deref().map(numbers);
    quote!(#(#own)* #(#demands)* #inner)
}

fn expression(rules: &Rules, is_generic: bool) -> TokenStream {
    // Inside a `const` block, a reference to a call's result is `'static` only if it has a `const`
    // block of its own.
    let borrowed = |value| if is_generic { quote!(const { &#value }) } else { quote!(&#value) };
    let methods = BTreeSet::from_iter(rules.numbers.iter().map(|(method, _)| method));
    let numbers = methods.into_iter().map(|method| {
        let given = rules.numbers.iter().filter(|(other, _)| other == method);
        bound(method, &Vec::from_iter(given.map(|(_, value)| value)))
    });
    let pattern = rules.pattern.as_ref().map(pattern).map(|pattern| quote!(.pattern(#pattern)));
    let format = rules.format.as_ref().map(|name| quote!(.format(#name)));
    let choice = rules.choice.as_ref().map(|name| quote!(.choice(#name)));
    let unique = rules.unique.then(|| quote!(.unique()));
    let enforced = rules.enforced.then(|| quote!(.enforced()));
    let inner = rules
        .inner
        .as_deref()
        .filter(|inner| inner.has_data())
        .map(|inner| borrowed(expression(inner, is_generic)))
        .map(|inner| quote!(.inner(#inner)));
    let demands = (!rules.demands.is_empty()).then(|| {
        let demands = rules.demands.iter().map(demand);
        let demands = borrowed(quote!([#(__private::Demand::#demands),*]));
        quote!(.demands(#demands))
    });
    let foreign = list("foreign", BTreeSet::from_iter(&rules.foreign));
    let on_value = list("on_value", BTreeSet::from_iter(&rules.on_value));
    let options =
        rules.spelled_options.map(|(key, count)| quote!(.spelled_options((#key, #count))));
    quote!(__private::Rules::NONE #(#numbers)* #pattern #format #choice #unique #inner #enforced #demands #foreign #on_value #options)
}

/// The call of the setter `method`, with the tightest of `values`.
fn bound(method: &str, values: &[&Expr]) -> TokenStream {
    // Most bounds are one small literal, whose setter saves a call to compile.
    if let [only] = values
        && let Some((false, digits)) = bare_integer(only)
        && let Ok(digits) = u64::try_from(digits)
    {
        let name = format_ident!("{method}_u64");
        return quote!(.#name(#digits));
    }
    let is_lower = method.ends_with("min");
    let name = format_ident!("{method}");
    let values = values.iter().map(|value| constant(value));
    let value = values.reduce(|first, second| quote!(#first.tighter(#second, #is_lower)));
    quote!(.#name(#value))
}

fn demand(demand: &Demand) -> TokenStream {
    let (variant, arguments) = match demand {
        Demand::Flag(variant) => (variant, quote!()),
        Demand::Part(variant, part) => (variant, quote!((#part))),
        Demand::Pattern(source) => {
            let pattern = pattern(source);
            (&"Pattern", quote!((#pattern)))
        }
        Demand::Length(variant, unit, bound) => {
            let unit = format_ident!("{unit}");
            let bound = constant(bound);
            (variant, quote!((__private::Unit::#unit, #bound)))
        }
    };
    let variant = format_ident!("{variant}");
    quote!(#variant #arguments)
}

/// A `Constant` for a bound. The compiler would take a bare integer as an `i32`, so a literal is
/// given a type that is wide enough.
fn constant(value: &Expr) -> TokenStream {
    match bare_integer(value) {
        Some((false, digits)) if digits > i128::MAX as u128 => {
            quote!(__private::constant!(#digits))
        }
        Some((negative, digits)) => {
            let sign = negative.then(|| quote!(-));
            let digits = Literal::u128_unsuffixed(digits);
            quote!(__private::Constant::integer(#sign #digits))
        }
        None if is_bare_float(value) => quote!(__private::Constant::float(#value)),
        None => quote!(__private::constant!(#value)),
    }
}

fn is_bare_float(value: &Expr) -> bool {
    matches!(value, Expr::Lit(ExprLit { lit: Lit::Float(literal), .. }) if literal.suffix().is_empty())
}

fn bare_integer(value: &Expr) -> Option<(bool, u128)> {
    match value {
        Expr::Lit(ExprLit { lit: Lit::Int(literal), .. }) if literal.suffix().is_empty() => {
            Some((false, literal.base10_parse().ok()?))
        }
        Expr::Unary(ExprUnary { op: UnOp::Neg(_), expr, .. }) => {
            bare_integer(expr).map(|(negative, digits)| (!negative, digits))
        }
        Expr::Group(group) => bare_integer(&group.expr),
        _ => None,
    }
}

pub(crate) fn pattern(pattern: &Pattern) -> TokenStream {
    match pattern {
        Pattern::Literal(translated) => literal_pattern(translated),
        Pattern::Constant(source) => {
            let check = spanned_call("check_pattern", source, quote!(__SOURCE));
            quote!({
                const __SOURCE: &::core::primitive::str = #source;
                const _: () = #check;
                __private::translated!(__SOURCE)
            })
        }
    }
}

fn literal_pattern(pattern: &structout_pattern::Pattern) -> TokenStream {
    let structout_pattern::Pattern { source, wire, local, syntax, longest_repeat } = pattern;
    let syntax = format_ident!("{}", format!("{syntax:?}"));
    quote! {
        &__private::Pattern {
            source: #source,
            wire: #wire,
            syntax: __private::Syntax::#syntax,
            longest_repeat: #longest_repeat,
            matches: |__text| {
                static __MATCHER: __private::Matcher = __private::Matcher::new(#local);
                __MATCHER.matches(__text)
            },
        }
    }
}
