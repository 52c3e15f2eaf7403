//! Searches in tokens.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;

pub(crate) fn mentions(tokens: TokenStream, is_wanted: &dyn Fn(&Ident) -> bool) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => is_wanted(&ident),
        TokenTree::Group(group) => mentions(group.stream(), is_wanted),
        _ => false,
    })
}

/// Whether `ty` is spelled as a common scalar, or as `Option`s and `Vec`s of one. Names can be
/// shadowed, so the answer may only choose between two expansions that are both right for any type.
pub(crate) fn is_from_prelude(ty: &syn::Type) -> bool {
    let syn::Type::Path(syn::TypePath { qself: None, path, .. }) = ty else { return false };
    if path.leading_colon.is_some() || path.segments.len() != 1 {
        return false;
    }
    let segment = &path.segments[0];
    match (&*segment.ident.to_string(), &segment.arguments) {
        ("Option" | "Vec", syn::PathArguments::AngleBracketed(generics)) => {
            generics.colon2_token.is_none()
                && generics.args.len() == 1
                && matches!(&generics.args[0], syn::GenericArgument::Type(inner) if is_from_prelude(inner))
        }
        ("String" | "bool" | "f32" | "f64", syn::PathArguments::None)
        | ("i8" | "i16" | "i32" | "i64" | "isize", syn::PathArguments::None)
        | ("u8" | "u16" | "u32" | "u64" | "usize", syn::PathArguments::None) => true,
        _ => false,
    }
}

/// The `T` of a type that is spelled `Option<T>`.
pub(crate) fn optional(ty: &syn::Type) -> Option<&syn::Type> {
    let last = match ty {
        syn::Type::Group(group) => return optional(&group.elem),
        syn::Type::Path(ty) => ty.path.segments.last().filter(|last| last.ident == "Option")?,
        _ => return None,
    };
    let syn::PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    match arguments.args.first()? {
        syn::GenericArgument::Type(inner) => Some(inner),
        _ => None,
    }
}

/// Mirrors `structout`'s enum of this name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Wrapper {
    Option,
    List,
    Map,
}

/// The outermost option, list or map in a type's spelling, and what it holds. Pointers do not count.
pub(crate) fn unwrapped(ty: &syn::Type) -> Option<(Wrapper, &syn::Type)> {
    let last = match ty {
        syn::Type::Group(group) => return unwrapped(&group.elem),
        syn::Type::Array(array) => return Some((Wrapper::List, &array.elem)),
        syn::Type::Slice(slice) => return Some((Wrapper::List, &slice.elem)),
        syn::Type::Path(ty) => ty.path.segments.last()?,
        _ => return None,
    };
    let syn::PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    let mut types = arguments.args.iter().filter_map(|argument| match argument {
        syn::GenericArgument::Type(ty) => Some(ty),
        _ => None,
    });
    match &*last.ident.to_string() {
        "Box" | "Rc" | "Arc" => unwrapped(types.next()?),
        "Option" => Some((Wrapper::Option, types.next()?)),
        "Vec" | "VecDeque" | "LinkedList" | "BinaryHeap" | "HashSet" | "BTreeSet" | "IndexSet" => {
            Some((Wrapper::List, types.next()?))
        }
        "HashMap" | "BTreeMap" | "IndexMap" => Some((Wrapper::Map, types.nth(1)?)),
        _ => None,
    }
}

/// A type as a person would write it, whatever spaces the compiler puts between its tokens.
pub(crate) fn spelled(ty: &syn::Type) -> String {
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut text = String::new();
    for part in ty.to_token_stream().to_string().split_whitespace() {
        if text.ends_with(is_in_word) && part.starts_with(is_in_word) {
            text.push(' ');
        }
        text.push_str(part);
    }
    text.replace(',', ", ").replace(';', "; ")
}
