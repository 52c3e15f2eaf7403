//! An item's generic parameters, and the types that mention them.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Generics, Ident, Lifetime, Type, parse_quote};

use crate::ast::{Body, Item, Source};
use crate::tokens::mentions;

pub(super) struct Params<'a> {
    item: &'a Item<'a>,
    /// The type and const parameters. Lifetimes do not change a shape.
    names: Vec<&'a Ident>,
}

impl<'a> Params<'a> {
    pub(super) fn of(item: &'a Item<'a>) -> Self {
        let types = item.generics.type_params().map(|param| &param.ident);
        Self {
            item,
            names: types.chain(item.generics.const_params().map(|param| &param.ident)).collect(),
        }
    }

    pub(super) fn is_generic(&self) -> bool {
        !self.names.is_empty()
    }

    pub(super) fn occur_in(&self, tokens: &impl ToTokens) -> bool {
        self.is_generic()
            && mentions(tokens.to_token_stream(), &|ident| {
                ident == "Self" || self.names.contains(&ident)
            })
    }

    /// `ty` with each occurrence of the generic item itself replaced, if it has any.
    pub(super) fn without_self(&self, ty: &Type, replacement: &Type) -> Option<Type> {
        struct Replace<'a> {
            spelling: String,
            replacement: &'a Type,
            found: bool,
        }

        impl VisitMut for Replace<'_> {
            fn visit_type_mut(&mut self, ty: &mut Type) {
                if matches!(ty, Type::Path(path) if path.path.segments.last().is_some_and(|last| spelling(last) == self.spelling))
                {
                    *ty = self.replacement.clone();
                    self.found = true;
                } else {
                    visit_mut::visit_type_mut(self, ty);
                }
            }
        }

        if !self.is_generic() {
            return None;
        }
        let ident = self.item.ident;
        let (_, arguments, _) = self.item.generics.split_for_impl();
        let mut replace =
            Replace { spelling: spelling(&quote!(#ident #arguments)), replacement, found: false };
        let mut ty = ty.clone();
        replace.visit_type_mut(&mut ty);
        replace.found.then_some(ty)
    }

    pub(super) fn names_itself(&self) -> bool {
        if !self.is_generic() {
            return false;
        }
        let fields = self.item.fields();
        fields
            .iter()
            .filter_map(|(.., field)| field.described_by())
            .any(|ty| self.without_self(ty, &parse_quote!(())).is_some())
    }

    /// The item's generics, with `bound` on every field type that depends on them.
    pub(super) fn bounded(&self, bound: &TokenStream) -> Generics {
        let mut generics = self.item.generics.clone();
        if !self.is_generic() {
            return generics;
        }
        let mut types: Vec<Type> = Vec::new();
        if let Body::Converted(wire) = &self.item.body {
            types.push(parse_quote!(__private::Wire<#wire>));
        }
        for (.., field) in self.item.fields() {
            let Some(ty) = field.described_by() else { continue };
            match (self.without_self(ty, &parse_quote!(())), &field.source) {
                // To prove a bound on a type that holds the item, rustc would need that same bound.
                // So the parameters in the type get the bound instead.
                (Some(rest), _) => types.extend(
                    self.item
                        .generics
                        .type_params()
                        .map(|param| &param.ident)
                        .filter(|param| mentions(rest.to_token_stream(), &|ident| ident == *param))
                        .map(|param| parse_quote!(#param)),
                ),
                (None, Source::Wire(_)) => types.push(parse_quote!(__private::Wire<#ty>)),
                (None, _) => types.push(ty.clone()),
            }
        }
        let predicates = &mut generics.make_where_clause().predicates;
        for ty in types.iter().filter(|ty| self.occur_in(ty)) {
            predicates.push(parse_quote!(#ty: #bound));
        }
        generics
    }
}

fn spelling(tokens: &impl ToTokens) -> String {
    tokens.to_token_stream().to_string().replace([' ', ':'], "")
}

/// `ty` as it can be named outside the item.
pub(super) fn with_static_lifetimes(ty: &Type) -> Type {
    struct Static;

    impl VisitMut for Static {
        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            lifetime.ident = Ident::new("static", lifetime.ident.span());
        }
    }

    let mut ty = ty.clone();
    Static.visit_type_mut(&mut ty);
    ty
}

/// Spells `Self` as the item's name, for use outside its `impl`.
pub(super) fn naming_self(tokens: TokenStream, name: &Ident) -> TokenStream {
    tokens
        .into_iter()
        .map(|token| match token {
            TokenTree::Ident(ident) if ident == "Self" => TokenTree::Ident(name.clone()),
            TokenTree::Group(group) => {
                let mut named =
                    proc_macro2::Group::new(group.delimiter(), naming_self(group.stream(), name));
                named.set_span(group.span());
                TokenTree::Group(named)
            }
            other => other,
        })
        .collect()
}
