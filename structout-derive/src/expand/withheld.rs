//! Checks that a type hides nothing from the model, where `with` or `wire` puts another type's
//! shape in its place.
//!
//! A foreign container has no shape to search, so each type that is spelled inside it is checked too.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{GenericArgument, PathArguments, Type};

use super::checks::call;
use super::generics::{Params, with_static_lifetimes};
use crate::ast::{Item, Replaced};
use crate::tokens::{is_from_prelude, spelled};

/// The `const _` items for the types that mention no parameter.
pub(super) fn fixed(item: &Item<'_>, params: &Params<'_>) -> TokenStream {
    let checks = item.withheld.replaced.iter().map(|Replaced { ty, ending, .. }| {
        let calls = parts(ty, item).into_iter().filter(|part| !params.occur_in(part)).map(|part| {
            let named = with_static_lifetimes(part);
            call("check_withheld", ty, quote!(__private::Maybe::<#named>::LINK, #ending))
        });
        quote!(const _: () = { #(#calls;)* };)
    });
    checks.collect()
}

/// The checks of the types that mention a parameter. They go in a method, because in the shape's
/// constant they could close a cycle that `with` or `wire` has broken.
pub(super) fn of_instance(item: &Item<'_>, params: &Params<'_>) -> TokenStream {
    let mut checks = TokenStream::new();
    for Replaced { ty, ending, needs_bounds } in &item.withheld.replaced {
        let mut calls = Vec::new();
        for part in parts(ty, item).into_iter().filter(|part| params.occur_in(part)) {
            let (link, name) = (quote!(__private::Maybe::<#part>::LINK), spelled(part));
            calls.push(call("check_withheld", ty, quote!(#link, #ending)));
            if *needs_bounds && item.generics.type_params().any(|param| param.ident == name) {
                let message = format!(
                    "a model could give anything that schemars' `skip` hides in `{name}`, {ending}\nhelp: to have each instance checked, add the bound `{name}: StructuredOutput`"
                );
                calls.push(quote!(
                    ::core::assert!(::core::option::Option::is_some(&#link), "{}", #message)
                ));
            }
        }
        checks.extend((!calls.is_empty()).then(|| quote!(const { #(#calls;)* };)));
    }
    checks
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
