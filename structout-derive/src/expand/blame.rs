//! Aims the error for a type with no schema at its own token, as at the `Addr` in `Vec<Addr>`.

use proc_macro2::{Ident, Punct, Spacing, TokenStream};
use quote::{ToTokens, quote};
use syn::{GenericArgument, PathArguments, Type};

use crate::tokens::{is_from_prelude, spelled, unwrapped};

/// `ty`, for use in `<ty as Trait>`.
///
/// rustc underlines all of the type there, from its first token to its last. So the type goes in an
/// alias for itself, whose first and last tokens have the spans of the part that may be at fault.
pub(super) fn aimed(ty: &Type) -> TokenStream {
    let mut suspects = Vec::new();
    find_suspects(ty, &mut suspects);
    if suspects.first().is_none_or(|first| std::ptr::eq(*first, ty)) {
        return ty.to_token_stream();
    }
    let mut spans = suspects.iter().flat_map(|ty| ty.to_token_stream()).map(|token| token.span());
    let Some(first) = spans.next() else { return ty.to_token_stream() };
    let module = Ident::new("__private", first);
    let mut close = Punct::new('>', Spacing::Alone);
    close.set_span(spans.last().unwrap_or(first));
    quote!(#module::Same<#ty #close)
}

/// Gathers the parts of `ty` that are not spelled as a standard scalar or container, each once.
fn find_suspects<'a>(ty: &'a Type, suspects: &mut Vec<&'a Type>) {
    if is_from_prelude(ty) {
        return;
    }
    let Some(parts) = contents(ty) else {
        if suspects.iter().all(|known| spelled(known) != spelled(ty)) {
            suspects.push(ty);
        }
        return;
    };
    for part in parts {
        find_suspects(part, suspects);
    }
}

/// The types that a standard type holds, or `None` for any other type.
fn contents(ty: &Type) -> Option<Vec<&Type>> {
    let last = match ty {
        Type::Array(array) => return Some(vec![&array.elem]),
        Type::Slice(slice) => return Some(vec![&slice.elem]),
        Type::Reference(reference) => return Some(vec![&reference.elem]),
        Type::Group(group) => return Some(vec![&group.elem]),
        Type::Tuple(tuple) => return Some(tuple.elems.iter().collect()),
        Type::Path(path) => path.path.segments.last()?,
        _ => return None,
    };
    let is_named = |names: &[&str]| names.iter().any(|name| last.ident == name);
    let PathArguments::AngleBracketed(generics) = &last.arguments else {
        return is_named(&["char", "str", "i128", "u128"]).then(Vec::new);
    };
    let types = generics.args.iter().filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    });
    (is_named(&["Box", "Rc", "Arc", "Cow"]) || unwrapped(ty).is_some()).then(|| types.collect())
}
