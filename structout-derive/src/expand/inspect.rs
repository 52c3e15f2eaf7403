//! The body of `inspect`, which shows each field to an inspector at its place in the JSON.

use proc_macro2::{Delimiter, Group, TokenStream};
use quote::{format_ident, quote};
use syn::ExprPath;
use syn::spanned::Spanned;

use super::blame::aimed;
use super::rules::RuleTable;
use crate::ast::{Body, Field, Fields, Item, Role, Rules, Source, Style, Tagging, Variant};
use crate::tokens::is_from_prelude;

pub(super) fn body(item: &Item<'_>, rules: &RuleTable<'_>) -> TokenStream {
    let parts = match &item.body {
        Body::Struct(fields) => {
            let values = fields.list.iter().map(|Field { member, .. }| quote!(&self.#member));
            reread(item.conversion.on_reading, inspect_fields(fields, values, true, rules))
        }
        Body::Enum(tagging, variants) => {
            let arms = variants
                .iter()
                .map(|variant| arm(variant, (item.role == Role::Output).then_some(tagging), rules));
            quote!(match self { #(#arms)* _ => {} })
        }
        Body::Converted(_) => quote!(__inspector.converted();),
        Body::Faulty => quote!(),
    };
    let customs = item.customs.iter().map(|function| custom(function, &quote!(self)));
    quote!(#parts #(#customs)*)
}

/// The match arm for one variant. A tool has no `tagging`, as its arguments come without a tag.
fn arm(variant: &Variant, tagging: Option<&Tagging>, rules: &RuleTable<'_>) -> TokenStream {
    let Variant { ident, name, fields, .. } = variant;
    let members = fields.list.iter().map(|field| &field.member);
    let bindings: Vec<_> =
        (0..fields.list.len()).map(|index| format_ident!("__field_{index}")).collect();
    let content =
        inspect_fields(fields, bindings.iter().map(|binding| quote!(#binding)), false, rules);
    let content = match tagging {
        _ if variant.untagged || fields.list.is_empty() => content,
        None | Some(Tagging::Internal(_)) => content,
        Some(Tagging::External) => under(name, &content),
        Some(Tagging::Adjacent(_, key)) => under(key, &content),
    };
    quote! {
        Self::#ident { #(#members: #bindings,)* .. } => {
            __inspector.variant(#name);
            #content
        }
    }
}

/// With `passes_rules`, a newtype struct hands the rules of the field that holds it on to its
/// value.
fn inspect_fields(
    fields: &Fields,
    values: impl Iterator<Item = TokenStream>,
    passes_rules: bool,
    table: &RuleTable<'_>,
) -> TokenStream {
    let mut tokens = TokenStream::new();
    for (field, value) in fields.list.iter().zip(values) {
        let Field { ty, name, .. } = field;
        let own_rules = table.of(field).map(|(rules, _)| rules);
        let rules = own_rules.clone().unwrap_or_else(|| quote!(__private::NO_RULES));
        let is_keyed = fields.style != Style::Newtype && !field.flatten;
        let is_plain = is_keyed && is_from_prelude(ty);
        let inspect = (!is_plain).then(|| {
            let aimed = aimed(ty);
            quote!(<#aimed as __structout::StructuredOutput>::inspect)
        });
        let shown = match field.source {
            Source::Faulty => continue,
            Source::Wire(_) => quote!(__inspector.converted();),
            // A single call compiles faster. Other types do not get it, as it would report a type
            // with no schema a second time.
            _ if is_plain => {
                quote!(__I::field::<#ty>(__inspector, #name, #value, #rules);)
            }
            _ if is_keyed => quote! {
                let __mark = __I::enter_field(__inspector, #name);
                #inspect(#value, #rules, __inspector);
                __I::leave_field(__inspector, __mark, #name);
            },
            _ if passes_rules && fields.style == Style::Newtype => match own_rules {
                // The closure is needed: with `inspect` passed as a path, a type with no schema
                // would be reported a second time.
                Some(rules) => quote! {
                    __inspector.newtype(#value, __rules, #rules, |__value, __rules, __inspector| {
                        #inspect(__value, __rules, __inspector)
                    });
                },
                None => quote!(#inspect(#value, __rules, __inspector);),
            },
            Source::OwnType | Source::Required(_) => quote!(#inspect(#value, #rules, __inspector);),
        };
        tokens.extend(reread(field.deserialize_with.is_some(), shown));
        if field.is_required {
            let check =
                quote!(if ::core::option::Option::is_none(#value) { __inspector.missing(); });
            tokens.extend(if is_keyed { under(name, &check) } else { check });
        }
        if field.rules.has_customs() {
            let customs = customs(&field.rules, &value);
            tokens.extend(if is_keyed { under(name, &customs) } else { customs });
        }
    }
    tokens
}

/// Marks a converted value. A conversion can change the value, so the reader checks its rules on
/// the JSON, and the validator does not check them again after reading.
fn reread(is_converted: bool, inspect: TokenStream) -> TokenStream {
    if is_converted { quote!(__inspector.reread(|__inspector| { #inspect });) } else { inspect }
}

pub(super) fn customs(rules: &Rules, value: &TokenStream) -> TokenStream {
    let own = rules.customs.iter().map(|function| custom(function, value));
    let inner = rules.inner.as_deref().filter(|inner| inner.has_customs()).map(|inner| {
        let customs = customs(inner, &quote!(__item));
        let value = located(value, &inner.tokens);
        quote!(__private::Items::each(#value, __inspector, |__inspector, __item| { #customs });)
    });
    quote!(#(#own)* #inner)
}

pub(super) fn custom(function: &ExprPath, value: &TokenStream) -> TokenStream {
    let value = located(value, function);
    quote!(__private::custom(__inspector, #function, #value);)
}

/// Makes an error about `value` point at the user's tokens.
fn located(value: &TokenStream, at: &impl Spanned) -> Group {
    let tokens = value.clone().into_iter().map(|mut token| {
        token.set_span(token.span().located_at(at.span()));
        token
    });
    Group::new(Delimiter::None, tokens.collect())
}

fn under(key: &str, content: &TokenStream) -> TokenStream {
    quote!(__inspector.under(#key, |__inspector| { #content });)
}
