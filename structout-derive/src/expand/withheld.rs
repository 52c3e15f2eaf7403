//! Checks that a type hides nothing from the model, where `with` or `wire` puts another type's
//! shape in its place.
//!
//! A foreign container has no shape to search, so each type that is spelled inside it is checked too.
//! An alias spells none, and so the compiler is asked what the container holds.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{GenericArgument, PathArguments, Type};

use super::checks::call;
use super::generics::{Params, with_static_lifetimes};
use crate::ast::{Item, Replaced};
use crate::tokens::{is_from_prelude, spelled};

/// The steps from a container to what it holds, which are types in the runtime's `contents`.
const STEPS: [&str; 4] = ["Item", "Target", "Key", "Value"];

/// The `const _` items for the types that mention no parameter.
pub(super) fn fixed(item: &Item<'_>, params: &Params<'_>) -> TokenStream {
    let checks = item.withheld.replaced.iter().map(|replaced| {
        let parts = parts(&replaced.ty, item).into_iter().filter(|part| !params.occur_in(part));
        let calls = parts.map(|part| check(&with_static_lifetimes(part), replaced));
        quote!(const _: () = { #(#calls)* };)
    });
    checks.collect()
}

/// The checks of the types that mention a parameter. They go in a method, because in the shape's
/// constant they could close a cycle that `with` or `wire` has broken.
pub(super) fn of_instance(item: &Item<'_>, params: &Params<'_>) -> TokenStream {
    let mut checks = TokenStream::new();
    for replaced @ Replaced { ty, ending } in &item.withheld.replaced {
        let mut calls = Vec::new();
        for part in parts(ty, item).into_iter().filter(|part| params.occur_in(part)) {
            calls.push(check(part, replaced));
            if is_chosen_by_instance(part, item, params) {
                let name = spelled(part);
                let message = format!(
                    "a model could give anything that schemars' `skip` hides in `{name}`, {ending}\nhelp: to have each instance checked, add the bound `{name}: StructuredOutput`"
                );
                let link = quote!(__private::Maybe::<#part>::LINK);
                calls.push(quote!(
                    ::core::assert!(::core::option::Option::is_some(&#link), "{}", #message);
                ));
            }
        }
        checks.extend((!calls.is_empty()).then(|| quote!(const { #(#calls)* };)));
    }
    checks
}

/// The statements that check `part`, a type in the replaced one.
fn check(part: &Type, Replaced { ty, ending }: &Replaced) -> TokenStream {
    let link = quote!(__private::Maybe::<#part>::LINK);
    let own = call("check_withheld", ty, quote!(#link, #ending));
    let contents = contents(part);
    let inside = call("check_withheld_inside", ty, quote!(#link, &[#(#contents),*], #ending));
    quote! {
        #own;
        {
            use __private::contents::{self as __contents, NoShape as _};
            #inside;
        }
    }
}

/// The shape, if there is one, of each type that is one or two steps inside `ty`.
fn contents(ty: &Type) -> Vec<TokenStream> {
    let steps_from = |path: &TokenStream| {
        STEPS.map(|step| format_ident!("{step}")).map(|step| quote!(__contents::#step<#path>))
    };
    let near = steps_from(&quote!(__contents::Root<#ty>));
    let far = Vec::from_iter(near.iter().flat_map(steps_from));
    near.iter().chain(&far).map(|path| quote!(__contents::ShapeAt::<#path>::LINK)).collect()
}

/// Whether `ty` is a type parameter, or an associated type of one such as `T::Id`. It can then be
/// any type, and only a bound lets the check see its shape.
fn is_chosen_by_instance(ty: &Type, item: &Item<'_>, params: &Params<'_>) -> bool {
    let Type::Path(path) = ty else { return false };
    match (&path.qself, path.path.segments.first()) {
        (Some(qualified), _) => params.occur_in(&qualified.ty),
        (None, Some(first)) => item.generics.type_params().any(|param| param.ident == first.ident),
        (None, None) => false,
    }
}

/// `ty`, and each type inside it whose values it can hold.
fn parts<'a>(ty: &'a Type, item: &Item<'_>) -> Vec<&'a Type> {
    let inside = match ty {
        Type::Array(array) => vec![&*array.elem],
        Type::Slice(slice) => vec![&*slice.elem],
        Type::Reference(reference) => vec![&*reference.elem],
        Type::Group(group) => return parts(&group.elem, item),
        Type::Paren(paren) => return parts(&paren.elem, item),
        Type::Tuple(tuple) => tuple.elems.iter().collect(),
        Type::Path(path) => match path.path.segments.last().map(|it| (&it.ident, &it.arguments)) {
            Some((name, PathArguments::AngleBracketed(generics))) if name != "PhantomData" => {
                let types = generics.args.iter().filter_map(|argument| match argument {
                    GenericArgument::Type(ty) if !is_a_constant(ty, item) => Some(ty),
                    _ => None,
                });
                types.collect()
            }
            _ => Vec::new(),
        },
        _ => Vec::new(),
    };
    let inside = inside.into_iter().filter(|ty| !is_from_prelude(ty));
    [ty].into_iter().chain(inside.flat_map(|ty| parts(ty, item))).collect()
}

/// Whether a generic argument is a constant. The `MAX` in `ArrayVec<u8, MAX>` parses as a type, and
/// only its capitals show that it is not one.
fn is_a_constant(ty: &Type, item: &Item<'_>) -> bool {
    let Type::Path(path) = ty else { return false };
    path.path.get_ident().is_some_and(|name| {
        let is_in_capitals = !name.to_string().contains(char::is_lowercase);
        item.generics.const_params().any(|param| param.ident == *name)
            || (is_in_capitals && item.generics.type_params().all(|param| param.ident != *name))
    })
}
