//! Lets a field hold a type that does not derive `Streamable`, which then appears once it is whole.

use quote::ToTokens;
use syn::{GenericArgument, PathArguments, Type, parse_quote};

use super::generics::Params;
use super::hooks::has_a_lifetime;
use crate::ast::Item;
use crate::tokens::{Wrapper, is_from_prelude, mentions, unwrapped};

/// `ty`, with each type inside its standard containers left for the compiler to select.
pub(super) fn selected(ty: &Type, item: &Item<'_>) -> Type {
    let mut ty = ty.clone();
    select(&mut ty, item);
    ty
}

fn select(ty: &mut Type, item: &Item<'_>) {
    if is_from_prelude(ty) {
        return;
    }
    if let Some(parts) = parts(ty) {
        for part in parts {
            select(part, item);
        }
        return;
    }
    // A constant in a type cannot depend on a parameter, so such a type must be `Streamable`.
    let is_itself = |ident: &syn::Ident| ident == item.ident || ident == "Self";
    if Params::of(item).occur_in(ty)
        || has_a_lifetime(ty.to_token_stream())
        || mentions(ty.to_token_stream(), &is_itself)
    {
        return;
    }
    let maybe: Type = parse_quote!(__private::Maybe::<#ty>);
    *ty = parse_quote! {
        <__private::Nested<#ty, { __private::MaybeStreamable::<#ty>::STREAMS }, { #maybe::SERIALIZES }, { #maybe::DEBUGS }> as __private::Select>::Type
    };
}

/// The types that a standard type holds and streams, or `None` for any other type.
fn parts(ty: &mut Type) -> Option<Vec<&mut Type>> {
    let wrapper = unwrapped(ty).map(|(wrapper, _)| wrapper);
    let last = match ty {
        Type::Array(array) => return Some(vec![&mut array.elem]),
        Type::Slice(slice) => return Some(vec![&mut slice.elem]),
        Type::Reference(reference) => return Some(vec![&mut reference.elem]),
        Type::Group(group) => return Some(vec![&mut group.elem]),
        Type::Tuple(tuple) => return Some(tuple.elems.iter_mut().collect()),
        Type::Path(path) => path.path.segments.last_mut()?,
        _ => return None,
    };
    let is_pointer = ["Box", "Rc", "Arc", "Cow"].iter().any(|name| last.ident == name);
    let PathArguments::AngleBracketed(generics) = &mut last.arguments else {
        return (last.ident == "str" || last.ident == "Path").then(Vec::new);
    };
    // Any further argument is a hasher.
    let count = match wrapper {
        Some(Wrapper::Map) => 2,
        Some(_) => 1,
        None => is_pointer.then_some(1)?,
    };
    let types = generics.args.iter_mut().filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    });
    Some(types.take(count).collect())
}
