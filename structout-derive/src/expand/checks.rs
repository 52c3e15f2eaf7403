//! The `const _` items that check a shape, each with the span of the tokens that it is about.

use std::collections::HashMap;

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::generics::Params;
use super::plain::{is_plain_field, is_plain_parameter, is_plain_text, suited_type};
use crate::ast::{Body, Item, Role, Style, Variant, WireCheck};
use crate::tokens::{optional, spelled};

/// A constant stops at its first error, so each check that may fail gets a constant of its own.
/// Constants are slow to compile, so the checks of plain fields, which rarely fail, share one.
pub(super) fn all(item: &Item<'_>, params: &Params<'_>) -> TokenStream {
    let mut shared = vec![match item.role {
        Role::Output => call("check_size", item.ident, quote!()),
        Role::Tools => call("check_tool_budgets", item.ident, quote!(::core::option::Option::None)),
    }];
    let mut checks = TokenStream::new();
    for (variant, index, field) in item.fields() {
        let Some(ty) = field.described_by() else { continue };
        let place = match variant {
            Some(variant) => quote!(::core::option::Option::Some(#variant), #index),
            None => quote!(__private::NO_VARIANT, #index),
        };
        let name = if let syn::Member::Named(name) = &field.member { Some(name) } else { None };
        let is_plain = is_plain_field(field, ty);
        let tokens = quote!(#name #ty);
        match (is_plain, variant) {
            (true, None) => shared.push(call("check_plain_field", tokens, quote!(#index))),
            // serde may buffer a variant's field, and its buffer cannot hold 128-bit integers.
            (true, Some(_)) => shared.push(call("check_field", tokens, place.clone())),
            (false, _) => checks.extend(check("check_field", tokens, place.clone())),
        }
        if let Some(WireCheck { wrappers, message, span }) = &field.wire_check {
            let wrappers =
                wrappers.iter().map(|wrapper| format_ident!("{}", format!("{wrapper:?}")));
            let arguments = quote!(#place, &[#(__private::Wrapper::#wrappers),*], #message);
            checks.extend(check("check_wire", Ident::new("wire", *span), arguments));
        }
        if is_plain && let Some(name) = suited_type(&field.rules, ty) {
            shared.push(call("check_bounds", &field.rules.tokens, quote!(#place, #name)));
        } else if field.rules.has_data() {
            let spelled = spelled(optional(&field.ty).unwrap_or(&field.ty));
            checks.extend(check("check_rules", &field.rules.tokens, quote!(#place, #spelled)));
        }
        if item.role == Role::Tools && name.is_some() && !is_plain_parameter(&field.name) {
            checks.extend(check("check_parameter", name, place));
        }
    }
    checks.extend(super::withheld::fixed(item, params));
    match &item.body {
        Body::Enum(_, variants) if item.role == Role::Tools => {
            for (index, Variant { ident, tool, .. }) in variants.iter().enumerate() {
                checks.extend(check("check_tool_name", tool, quote!(#tool)));
                checks.extend(check("check_tool", ident, quote!(#index)));
            }
        }
        Body::Enum(_, variants) => checks.extend(variant_checks(variants)),
        Body::Converted(wire) => {
            checks.extend(check("check_field", wire, quote!(__private::NO_VARIANT, 0)));
        }
        Body::Struct(_) | Body::Faulty => {}
    }
    quote!(const _: () = { #(#shared;)* }; #checks)
}

fn variant_checks(variants: &[Variant]) -> TokenStream {
    let mut checks = TokenStream::new();
    let mut seen = HashMap::new();
    for (index, Variant { ident, name, fields, untagged, .. }) in variants.iter().enumerate() {
        // A unit variant with a plain name cannot be wrong, and an enum can have a thousand of
        // them, so they get no check.
        if fields.style != Style::Unit || *untagged || !is_plain_text(name) {
            checks.extend(check("check_variant", ident, quote!(#index)));
        }
        if !untagged && let Some(twin) = seen.insert(name.to_uppercase().to_lowercase(), name) {
            checks.extend(check("check_twins", ident, quote!(#twin, #name)));
        }
    }
    checks
}

fn check(function: &str, at: impl ToTokens, arguments: TokenStream) -> TokenStream {
    let call = call(function, at, arguments);
    quote!(const _: () = #call;)
}

/// Calls a check of the item's shape, so that its error underlines `at`.
pub(super) fn call(function: &str, at: impl ToTokens, arguments: TokenStream) -> TokenStream {
    spanned_call(function, at, quote!(__LINK, #arguments))
}

/// A call's span runs from the first token of its path to its parentheses, so these two get the
/// spans of the ends of `at`.
pub(super) fn spanned_call(
    function: &str,
    at: impl ToTokens,
    arguments: TokenStream,
) -> TokenStream {
    let mut spans = at.into_token_stream().into_iter().map(|token| token.span());
    let first = spans.next().unwrap_or_else(Span::call_site);
    let mut arguments = Group::new(Delimiter::Parenthesis, arguments);
    arguments.set_span(spans.last().unwrap_or(first));
    let module = Ident::new("__private", first);
    let function = Ident::new(function, first);
    quote!(#module::#function #arguments)
}
