//! An item's partial type, and the `Streamable` that fills it in.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Member, Type, Visibility, parse_quote};

use super::generics::Params;
use super::hooks::Hooks;
use super::nested;
use crate::ast::{Body, Field, Fields, Item, Style};
use crate::tokens::mentions;

pub(crate) fn streamable(item: &Item<'_>) -> TokenStream {
    let Item { ident, crate_path, .. } = item;
    let generics = Params::of(item).bounded(&quote!(__structout::Streamable));
    let mut impl_generics = generics.clone();
    let mut like = |ty: &Type| like(item, ty, &mut impl_generics);
    let (partial, items) = match &item.body {
        Body::Faulty => like(&parse_quote!(())),
        Body::Converted(wire) => like(&nested::selected(wire, item)),
        Body::Struct(fields) => match (fields.style, fields.list.first()) {
            (Style::Unit, _) => like(&parse_quote!(())),
            (Style::Newtype, Some(field)) => like(&streamed_as(field, item)),
            _ => Partial::new(item, &generics, vec![(None, fields)]).expand(),
        },
        Body::Enum(_, variants) => Partial::new(
            item,
            &generics,
            variants.iter().map(|variant| (Some(&variant.ident), &variant.fields)).collect(),
        )
        .expand(),
    };
    let (impl_generics, _, where_clause) = impl_generics.split_for_impl();
    let (_, type_generics, _) = generics.split_for_impl();
    let showing = Hooks { item }.showing();
    let allow = item.mentions_deprecated.then(|| quote!(#[allow(deprecated)]));
    quote! {
        #allow
        const _: () = {
            use #crate_path as __structout;
            use __structout::__private::{self, NotStreamable as _, Otherwise as _};

            #partial

            #[automatically_derived]
            impl #impl_generics __structout::Streamable for #ident #type_generics #where_clause {
                #items
            }

            #showing
        };
    }
}

/// Streams the item as `ty`. Returns any helper items, and the body of the `Streamable` impl.
///
/// The impl for a public item cannot name a private type, so it takes `ty` as a parameter that a
/// private trait fixes. An item that holds itself names `ty` directly, as the bound on that
/// parameter would depend on itself.
fn like(item: &Item<'_>, ty: &Type, generics: &mut syn::Generics) -> (TokenStream, TokenStream) {
    let ident = item.ident;
    if matches!(item.vis, Visibility::Inherited) || mentions(quote!(#ty), &|name| name == ident) {
        return (
            quote!(),
            quote!(__structout::streamable_like!(@view #ty, |__view| __view.guard::<Self>(true));),
        );
    }
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let fixed = quote! {
        trait __StreamsAs {
            type Like: __structout::Streamable;
        }

        impl #impl_generics __StreamsAs for #ident #type_generics #where_clause {
            type Like = #ty;
        }
    };
    generics.params.push(parse_quote!(__Like: __structout::Streamable));
    generics.make_where_clause().predicates.push(parse_quote!(Self: __StreamsAs<Like = __Like>));
    (
        fixed,
        quote!(__structout::streamable_like!(@view __Like, |__view| __view.guard::<Self>(true));),
    )
}

fn streamed_as(field: &Field, item: &Item<'_>) -> Type {
    field.described_by().map_or_else(|| parse_quote!(()), |ty| nested::selected(ty, item))
}

fn partial_name(item: &Item<'_>) -> Ident {
    generated(&format_ident!("__Partial{}", item.ident))
}

/// A copy of a name that lints leave alone, as the user's `allow` does not reach the partial.
fn generated(ident: &Ident) -> Ident {
    let mut ident = ident.clone();
    ident.set_span(Span::call_site());
    ident
}

/// The one form of a struct, or each variant of an enum.
type Form<'a> = (Option<&'a Ident>, &'a Fields);

struct Partial<'a> {
    item: &'a Item<'a>,
    generics: &'a syn::Generics,
    forms: Vec<Form<'a>>,
    /// An enum of unit variants is its own partial.
    is_itself: bool,
    /// Some generic parameter occurs in no field, so an enum's partial needs a variant to use it.
    needs_marker: bool,
    name: Ident,
}

impl<'a> Partial<'a> {
    fn new(item: &'a Item<'a>, generics: &'a syn::Generics, forms: Vec<Form<'a>>) -> Self {
        let is_itself =
            forms.iter().all(|(variant, fields)| variant.is_some() && fields.style == Style::Unit)
                && generics.params.is_empty();
        let types: Vec<_> =
            item.fields().into_iter().map(|(.., field)| streamed_as(field, item)).collect();
        let lifetimes = generics.lifetimes().map(|param| &param.lifetime.ident);
        let needs_marker = lifetimes
            .chain(generics.type_params().map(|param| &param.ident))
            .any(|param| !mentions(quote!(#(#types)*), &|ident| ident == param));
        let name = if is_itself { item.ident.clone() } else { partial_name(item) };
        Self { item, generics, forms, is_itself, needs_marker, name }
    }

    fn is_enum(&self) -> bool {
        matches!(self.item.body, Body::Enum(..))
    }

    /// Returns the partial type with its impls, and the body of the `Streamable` impl.
    fn expand(&self) -> (TokenStream, TokenStream) {
        let name = &self.name;
        let hooks = Hooks { item: self.item };
        let (_, type_generics, _) = self.generics.split_for_impl();
        let mut starts = quote!();
        let mut updates = quote!();
        let mut duplicates = quote!();
        let mut views = quote!();
        for (index, &(variant, fields)) in self.forms.iter().enumerate() {
            let path = variant.map_or_else(|| quote!(#name), |variant| quote!(#name::#variant));
            let members = members(fields);
            let types: Vec<_> = fields.list.iter().map(|it| streamed_as(it, self.item)).collect();
            let bindings: Vec<_> =
                (0..types.len()).map(|position| format_ident!("__field_{position}")).collect();
            let pattern = quote!(#path { #(#members: #bindings,)* .. });
            let state = variant.is_none().then(|| state_member(fields));
            let with_state = |ended: TokenStream| {
                let state = Option::iter(&state);
                quote!(#(#state: (#ended, ::core::marker::PhantomData))*)
            };
            let blank = with_state(quote!(::core::default::Default::default()));
            let copied = with_state(quote!(::core::clone::Clone::clone(&__partial.#state.0)));
            let is_whole = fields.list.is_empty();
            let guard = match &state {
                Some(state) => quote!(guard_struct::<Self>(&__partial.#state.0)),
                None => quote!(guard::<Self>(#is_whole)),
            };
            let (edit, view) = match variant {
                Some(_) => (quote!(Variant(#index)), quote!(variant::<Self>)),
                None => (quote!(Open), quote!(fields::<Self>)),
            };
            let shown = fields.list.iter().enumerate().map(|(position, field)| {
                let ty = &types[position];
                let binding = &bindings[position];
                let view = quote!(__private::view::<#ty>(#binding));
                let Some(code) = hooks.show_field(field) else { return view };
                let variant = match variant {
                    Some(_) => quote!(::core::option::Option::Some(#index)),
                    None => quote!(__private::NO_VARIANT),
                };
                quote!(__private::View::guard_field::<Self>(#view, (#variant, #position), #code))
            });
            let positions = 0..types.len();
            let index = variant.map(|_| quote!(#index,));
            starts.extend(quote! {
                __private::Edit::#edit => ::core::option::Option::Some(#path { #(#members: ::core::option::Option::None,)* #blank }),
            });
            updates.extend(quote! {
                #((#path { #members: __field, .. }, [#positions, __path @ ..]) => __private::edit::<#types>(__field, __path, __edit),)*
            });
            duplicates.extend(quote!(#pattern => #path { #(#members: __private::duplicate::<#types>(#bindings),)* #copied },));
            views.extend(quote!(#pattern => __private::View::#view(#index [#(#shown),*]).#guard,));
            if let Some(state) = state {
                updates.extend(quote! {
                    (__partial, []) => __private::end::<Self>(&mut __partial.#state.0, __edit),
                });
            }
        }
        // This arm covers only the marker variant and the variants that serde skips. A stream never
        // makes either.
        let rest = self.is_enum().then(|| quote!(_ => ::core::unreachable!(),));
        let root = (!self.is_enum()).then(|| quote!(blank));
        let items = quote! {
            type Partial = #name #type_generics;

            __private::root!(#root);

            #[inline]
            fn start(__edit: __private::Edit<'_>) -> ::core::option::Option<Self::Partial> {
                match __edit { #starts _ => ::core::option::Option::None }
            }

            #[inline]
            fn update(__partial: &mut Self::Partial, __path: &[::core::primitive::usize], __edit: __private::Edit<'_>) {
                match (__partial, __path) { #updates _ => {} }
            }

            fn duplicate(__partial: &Self::Partial) -> Self::Partial {
                match __partial { #duplicates #rest }
            }

            fn view(__partial: &Self::Partial) -> __private::View<'_> {
                match __partial { #views #rest }
            }
        };
        (if self.is_itself { quote!() } else { self.definition() }, items)
    }

    fn definition(&self) -> TokenStream {
        let Self { item: Item { ident, vis, .. }, generics, name, .. } = self;
        let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
        let marker = quote!(::core::marker::PhantomData<fn() -> #ident #type_generics>);
        let doc = format!("As much of a `{ident}` as has arrived.");
        let definition = if self.is_enum() {
            let variants = self.forms.iter().map(|(variant, fields)| {
                let variant = variant.map(generated);
                let fields = declare(fields, self.item, None);
                quote!(#[doc = #doc] #variant #fields)
            });
            let marker = self
                .needs_marker
                .then(|| quote!(#[doc(hidden)] __Never(::core::convert::Infallible, #marker)));
            quote!(enum #name #generics #where_clause { #(#variants,)* #marker })
        } else {
            let fields = self.forms[0].1;
            let declared = declare(fields, self.item, Some(&quote!((__private::Ended, #marker))));
            match fields.style {
                Style::Named => quote!(struct #name #generics #where_clause #declared),
                _ => quote!(struct #name #generics #declared #where_clause;),
            }
        };
        quote! {
            #[doc = #doc]
            #vis #definition

            __private::partial_traits!([#impl_generics] #name #type_generics, #ident #type_generics, [#where_clause]);
        }
    }
}

/// The partial's fields. A tuple's are numbered anew, as the partial leaves out those that serde
/// skips.
fn members(fields: &Fields) -> Vec<Member> {
    let member = |(position, field): (usize, &Field)| match &field.member {
        Member::Named(name) => generated(name).into(),
        Member::Unnamed(_) => position.into(),
    };
    fields.list.iter().enumerate().map(member).collect()
}

/// The private field of a struct's partial, which says whether it is whole and uses every generic
/// parameter.
fn state_member(fields: &Fields) -> Member {
    if fields.style == Style::Named { parse_quote!(__state) } else { fields.list.len().into() }
}

fn declare(fields: &Fields, item: &Item<'_>, state: Option<&TokenStream>) -> TokenStream {
    let visibilities = fields.list.iter().map(|field| &field.vis);
    let types = fields
        .list
        .iter()
        .map(|field| streamed_as(field, item))
        .map(|ty| quote!(::core::option::Option<<#ty as __structout::Streamable>::Partial>));
    let members = members(fields);
    let state = state.into_iter();
    match fields.style {
        Style::Unit => quote!(),
        Style::Named => {
            quote!({ #(#[doc = "`None` until it arrives."] #visibilities #members: #types,)* #(__state: #state)* })
        }
        Style::Newtype | Style::Tuple => quote!((#(#visibilities #types,)* #(#state)*)),
    }
}
