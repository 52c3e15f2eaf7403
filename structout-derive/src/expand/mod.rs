//! Turns the `ast` into a constant shape, an `inspect` method, and the checks to run on the shape.

mod blame;
mod checks;
mod generics;
mod hooks;
mod inspect;
mod nested;
mod obstacle;
mod plain;
mod rules;
mod shape;
mod streamable;
mod withheld;

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::parse_quote;

use self::generics::Params;
use self::hooks::Hooks;
use self::rules::RuleTable;
pub(crate) use self::rules::pattern;
use self::shape::{ShapeWriter, View};
pub(crate) use self::streamable::streamable;
use crate::ast::{Body, Field, Item, Role, Source};

pub(crate) fn item(item: &Item<'_>) -> TokenStream {
    let Item { ident, crate_path, family, .. } = item;
    let params = Params::of(item);
    let rules = RuleTable::new(item, &params);
    let shape = |view| ShapeWriter { item, params: &params, rules: &rules, view };

    // A generic type cannot have a static for each instance, so its one static leaves the
    // parameters unknown.
    let own = shape(if params.is_generic() { View::WithoutParams } else { View::Static });
    let summary = own.has_summary().then(|| {
        quote! { static __SUMMARY: __private::Summary = __private::summarize(__LINK); }
    });
    let own = own.item();
    let link = if params.is_generic() {
        let shape = shape(View::Instance).item();
        quote!(__private::Link::new(&#shape))
    } else {
        quote!(__LINK)
    };
    let agrees = Hooks { item }.of_link();
    let constants = rules.constants();
    let checks = checks::all(item, &params);
    let inspect = inspect::body(item, &rules);
    let withheld = withheld::of_instance(item, &params);
    // An `allow` is an error under `forbid`, so one is emitted only where it is needed.
    let allow = item.mentions_deprecated.then(|| quote!(#[allow(deprecated)]));
    let targets = targets(item, &params);
    let obstacle = obstacle::implementation(item);
    let (implemented, members) = match item.role {
        Role::Output => (
            quote!(StructuredOutput),
            quote! {
                const CLONE: ::core::option::Option<__private::Cloner<Self>> = __private::Maybe::<Self>::CLONE;
            },
        ),
        Role::Tools => (quote!(Tools), tools(item)),
    };
    let mut generics = params.bounded(&quote!(__structout::StructuredOutput));
    assume_for_faulty_tools(item, &mut generics, quote!(__private::DeserializeOwned));
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    quote! {
        #allow
        const _: () = {
            use #crate_path as __structout;
            use __structout::__private::{self, Otherwise as _};

            #constants
            static __SHAPE: __private::Shape = #own;
            const __LINK: __private::Link = __private::Link::declared(&__SHAPE, __private::here!(), #family);
            #summary
            #checks

            #[automatically_derived]
            impl #impl_generics __structout::#implemented for #ident #type_generics #where_clause {
                const SHAPE: __private::Link = #link #agrees;
                #members

                #[inline]
                fn inspect<__I: __private::Inspector>(&self, __rules: &__private::Rules, __inspector: &mut __I) {
                    #withheld
                    #inspect
                }
            }

            #targets
            #obstacle
        };
    }
}

/// A call of a builder method that takes a list, or `None` if the list is empty.
fn list(method: &str, items: impl IntoIterator<Item: ToTokens>) -> Option<TokenStream> {
    let method = format_ident!("{method}");
    let items = Vec::from_iter(items);
    (!items.is_empty()).then(|| quote!(.#method(&[#(#items),*])))
}

/// Assumes `bound` for a set of tools that is generic or borrows. Such a set has been reported
/// already, and an unmet supertrait would be a second error.
fn assume_for_faulty_tools(item: &Item<'_>, generics: &mut syn::Generics, bound: TokenStream) {
    if item.role == Role::Tools && (!item.generics.params.is_empty() || item.borrowing.is_some()) {
        // With no `for`, rustc would refuse a false bound on a type that is not generic.
        generics.make_where_clause().predicates.push(parse_quote!(for<'__any> Self: #bound));
    }
}

fn tools(item: &Item<'_>) -> TokenStream {
    let variants = if let Body::Enum(_, variants) = &item.body { variants.as_slice() } else { &[] };
    let names = variants.iter().map(|variant| &variant.tool);
    let indices = 0..variants.len();
    quote! {
        const NAMES: &'static [&'static ::core::primitive::str] = &[#(#names),*];

        fn schemas<__P: __private::Dialects>(__variety: __private::Variety) -> ::std::vec::Vec<__private::Template> {
            ::std::vec![#(__P::template::<__private::Parameters<Self, #indices>>(__variety)),*]
        }
    }
}

fn targets(item: &Item<'_>, params: &Params<'_>) -> TokenStream {
    let implement = |provider: TokenStream, any: bool| {
        let ident = item.ident;
        let implemented =
            if item.role == Role::Tools { quote!(tools::OfferedTo) } else { quote!(Targets) };
        let mut generics = params.bounded(&quote!(__structout::Targets<#provider>));
        assume_for_faulty_tools(item, &mut generics, quote!(__structout::tools::Offer));
        if any {
            generics.params.push(parse_quote!(#provider));
        }
        let (impl_generics, _, where_clause) = generics.split_for_impl();
        let (_, type_generics, _) = item.generics.split_for_impl();
        quote! {
            #[automatically_derived]
            impl #impl_generics __structout::#implemented<#provider> for #ident #type_generics #where_clause {}
        }
    };
    match item.providers.as_deref() {
        None | Some([]) => implement(quote!(__P), true),
        Some(providers) => providers
            .iter()
            .flat_map(|provider| provider.markers)
            .chain(&["Standard"])
            .map(|marker| format_ident!("{marker}"))
            .map(|marker| implement(quote!(__structout::provider::#marker), false))
            .collect(),
    }
}

impl Item<'_> {
    /// Every field, as the index of its variant, its own index and the field.
    fn fields(&self) -> Vec<(Option<usize>, usize, &Field)> {
        let groups = match &self.body {
            Body::Struct(fields) => vec![(None, fields)],
            Body::Enum(_, variants) => variants
                .iter()
                .enumerate()
                .map(|(index, variant)| (Some(index), &variant.fields))
                .collect(),
            Body::Converted(_) | Body::Faulty => Vec::new(),
        };
        groups
            .into_iter()
            .flat_map(|(variant, fields)| {
                fields.list.iter().enumerate().map(move |(index, field)| (variant, index, field))
            })
            .collect()
    }
}

impl Field {
    /// The type whose shape this field has.
    fn described_by(&self) -> Option<&syn::Type> {
        match &self.source {
            Source::OwnType => Some(&self.ty),
            Source::Required(ty) | Source::Wire(ty) => Some(ty),
            Source::Faulty => None,
        }
    }
}
