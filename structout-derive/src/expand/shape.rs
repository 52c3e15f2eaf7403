//! The expression for an item's `Shape`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Member, Type, parse_quote};

use super::blame::aimed;
use super::generics::{Params, with_static_lifetimes};
use super::hooks::Hooks;
use super::list;
use super::rules::RuleTable;
use crate::ast::{
    Body, Description, Field, Fields, Item, Role, Source, Style, Tagging, Variant, Wording,
};
use crate::tokens::optional;

/// Where the expression stands, which decides what it can name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum View {
    /// In the static of a type that is not generic.
    Static,
    /// In the static of a generic type, which only the checks read.
    WithoutParams,
    /// In the `impl` of a generic type.
    Instance,
}

pub(super) struct ShapeWriter<'a> {
    pub(super) item: &'a Item<'a>,
    pub(super) params: &'a Params<'a>,
    pub(super) rules: &'a RuleTable<'a>,
    pub(super) view: View,
}

/// A call of a builder method that takes no argument, if `condition` holds.
macro_rules! flag {
    ($condition:expr, $method:ident) => {
        $condition.then(|| quote!(.$method()))
    };
}

impl ShapeWriter<'_> {
    pub(super) fn item(&self) -> TokenStream {
        let Item { ident, schema_name, family, .. } = self.item;
        let name = ident.unraw().to_string();
        let kind = match &self.item.body {
            Body::Struct(fields) => self.fields(&name, fields),
            Body::Enum(tagging, variants) => {
                let tagging = match tagging {
                    Tagging::External => quote!(External),
                    Tagging::Internal(tag) => quote!(Internal(#tag)),
                    Tagging::Adjacent(tag, content) => quote!(Adjacent(#tag, #content)),
                };
                let variants = variants.iter().map(|variant| self.variant(variant));
                let hidden = list("hidden", &self.item.withheld.variants);
                let collects = flag!(self.item.withheld.collects, collects);
                quote!(__private::Shape::one_of(#name, __private::Tagging::#tagging, &[#(#variants),*]) #hidden #collects)
            }
            Body::Converted(wire) => newtype(&name, &self.link(wire, true)),
            Body::Faulty => newtype(&name, &shape_of(&parse_quote!(__private::Unknown))),
        };
        let description = numbering(self.item).or(description(&self.item.description));
        let is_own = self.item.description.as_ref().is_some_and(|text| text.is_from_attribute);
        let is_own = flag!(is_own, own_description);
        let origin = match self.view {
            _ if self.has_summary() => {
                quote!(.summarized(#schema_name, #family, ::core::line!(), &__SUMMARY))
            }
            View::Static => quote!(.derived(#schema_name, #family).checked_at(::core::line!())),
            View::WithoutParams | View::Instance => quote!(.derived(#schema_name, #family)),
        };
        let providers = self.item.providers.as_ref().map(|providers| {
            let keys = providers.iter().map(|provider| provider.key);
            quote!(.providers(&[#(#keys),*]))
        });
        let max_depth = self.item.max_depth.map(|depth| quote!(.max_depth(#depth)));
        let oversized = flag!(self.item.oversized, oversized);
        let names_itself = flag!(self.params.names_itself(), names_itself);
        let hooks = Hooks { item: self.item }.of_item();
        quote!(#kind #origin #description #is_own #providers #max_depth #oversized #names_itself #hooks)
    }

    /// Only an output that is not generic has a summary. A set of tools is never surveyed whole,
    /// and a generic type's sizes differ by instance.
    pub(super) fn has_summary(&self) -> bool {
        self.view == View::Static && self.item.role == Role::Output
    }

    fn variant(&self, variant: &Variant) -> TokenStream {
        let name = &variant.name;
        let ident = variant.ident.unraw().to_string();
        let names = names(name, &ident, &variant.aliases);
        let description = description(&variant.description);
        let content = (variant.fields.style != Style::Unit).then(|| {
            let shape = self.fields(&ident, &variant.fields);
            quote!(.content(__private::Link::new(&#shape)))
        });
        let serialized = serialized(name, &variant.serialized);
        let untagged = flag!(variant.untagged, untagged);
        let other = flag!(variant.other, other);
        let default = flag!(variant.is_default, default);
        quote!(__private::Variant::new(#name) #names #description #content #untagged #other #default #serialized)
    }

    fn fields(&self, name: &str, fields: &Fields) -> TokenStream {
        let hidden = list("hidden", &fields.hidden);
        let collects = flag!(fields.collects, collects);
        let list = fields.list.iter().map(|field| self.field(field, fields));
        let constructor = match fields.style {
            Style::Unit => return quote!(__private::Shape::unit(#name)),
            Style::Newtype => quote!(newtype),
            Style::Tuple => quote!(tuple),
            Style::Named => quote!(object),
        };
        let reshape = flag!(fields.reshape, reshape);
        let denies = flag!(fields.denies_unknown, deny_unknown_fields);
        let fills = flag!(fields.fills_skipped, fills_skipped);
        quote!(__private::Shape::#constructor(#name, &[#(#list),*]) #fills #reshape #denies #hidden #collects)
    }

    fn field(&self, field: &Field, all: &Fields) -> TokenStream {
        let is_keyed = all.style == Style::Named && !field.flatten;
        let name = &field.name;
        let ident = match &field.member {
            Member::Named(ident) => ident.unraw().to_string(),
            Member::Unnamed(index) => index.index.to_string(),
        };
        let link = match field.described_by() {
            Some(ty) => self.link(ty, matches!(field.source, Source::Wire(_))),
            None => shape_of(&parse_quote!(__private::Unknown)),
        };
        let names = names(name, &ident, &field.aliases);
        let (rules, generic_rules) = self.rules.of(field).unzip();
        let generic_rules = generic_rules == Some(true);
        let rules = rules.filter(|_| !generic_rules || self.view == View::Instance);
        // One call compiles faster than a chain, and most fields have nothing else.
        let new = match (field.description.as_ref().map(|text| &text.sent), rules) {
            (None, None) => quote!(__private::Field::new(#name, #link)),
            (Some(text), None) => quote!(__private::Field::described(#name, #link, #text)),
            (None, Some(rules)) => quote!(__private::Field::ruled(#name, #link, "", #rules)),
            (Some(text), Some(rules)) => {
                quote!(__private::Field::ruled(#name, #link, #text, #rules))
            }
        };
        let flags = [
            flag!(field.default.is_some(), with_default),
            flag!(is_keyed && is_twice_optional(field), twice_optional),
            flag!(field.flatten, flatten),
            flag!(field.reshape || all.reshape, reshape),
            flag!(generic_rules || self.params.occur_in(&field.described_by()), generic),
        ];
        let serialized = serialized(name, &field.serialized);
        let hooks = Hooks { item: self.item };
        let default = is_keyed.then(|| hooks.default(field));
        let hooks = hooks.of_field(field);
        let written = field.description.as_ref().and_then(written);
        quote!(#new #written #names #(#flags)* #serialized #hooks #default)
    }

    fn link(&self, ty: &Type, is_wire: bool) -> TokenStream {
        if self.item.generics.params.is_empty() && !is_wire {
            return shape_of(&with_static_lifetimes(ty));
        }
        let family = self.item.family;
        let enclosing: Type = match self.view {
            View::Instance => parse_quote!(__private::Enclosing<Self, #family>),
            _ => parse_quote!(__private::Enclosing<(), #family>),
        };
        let replaced = self.params.without_self(ty, &enclosing);
        let is_recursive = replaced.is_some();
        let mut ty = replaced.unwrap_or_else(|| ty.clone());
        if self.view != View::Instance {
            if self.params.occur_in(&ty) {
                let unknown = if is_recursive {
                    parse_quote!(::core::option::Option<#enclosing>)
                } else {
                    parse_quote!(__private::Unknown)
                };
                return shape_of(&unknown);
            }
            ty = with_static_lifetimes(&ty);
        }
        shape_of(&if is_wire { parse_quote!(__private::Wire<#ty>) } else { ty })
    }
}

/// The description of an enum that is read from its number, which lists the numbers.
fn numbering(item: &Item<'_>) -> Option<TokenStream> {
    let Item { ident, numbered, .. } = item;
    numbered.first()?;
    let Wording { sent: own, written, .. } = item.description.clone().unwrap_or(quote!("").into());
    let written = written.as_ref().unwrap_or(&own);
    let heading = if item.description.is_some() { "\nOne of:" } else { "One of:" };
    let numbers = Vec::from_iter(numbered.iter().map(|variant| variant.number.to_string()));
    let names = Vec::from_iter(numbered.iter().map(|variant| variant.ident.unraw().to_string()));
    let lines = numbered.iter().zip(&names).map(|(variant, name)| {
        let label = format!("\n- {}: {name}", variant.number);
        let description = variant.description.iter().map(|text| &text.sent);
        quote!(#label #(, ". ", #description)*)
    });
    let variants = numbered.iter().map(|variant| &variant.ident);
    Some(quote! {
        .description(__private::joined!(#own, #heading, #(#lines),*))
        .written_description(#written)
        .numbering(&__private::Numbering {
            variants: &[#((#numbers, #names)),*],
            read: |__json| {
                let __name = match __private::Maybe::<#ident>::read(__json)? { #(#ident::#variants => #names,)* };
                ::core::option::Option::Some(::core::option::Option::Some(::core::convert::From::from(__name)))
            },
        })
    })
}

fn is_twice_optional(field: &Field) -> bool {
    !matches!(field.source, Source::Required(_)) && optional(&field.ty).and_then(optional).is_some()
}

fn shape_of(ty: &Type) -> TokenStream {
    let ty = aimed(ty);
    quote!(<#ty as __structout::StructuredOutput>::SHAPE)
}

fn newtype(name: &str, link: &TokenStream) -> TokenStream {
    quote!(__private::Shape::newtype(#name, &[__private::Field::new("0", #link).generic()]))
}

fn names(name: &str, ident: &str, aliases: &[String]) -> TokenStream {
    let mut tokens = (name != ident).then(|| quote!(.ident(#ident))).into_token_stream();
    tokens.extend(list("aliases", aliases));
    tokens
}

fn serialized(name: &str, serialized: &Option<String>) -> Option<TokenStream> {
    match serialized {
        Some(same) if same == name => None,
        Some(other) => Some(quote!(.serialized(::core::option::Option::Some(#other)))),
        None => Some(quote!(.serialized(::core::option::Option::None))),
    }
}

fn description(description: &Description) -> Option<TokenStream> {
    let text = description.as_ref()?;
    let sent = &text.sent;
    let written = written(text);
    Some(quote!(.description(#sent) #written))
}

fn written(text: &Wording) -> Option<TokenStream> {
    text.written.as_ref().map(|written| quote!(.written_description(#written)))
}
