//! What a set of tools must be, as far as tokens tell.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::ToTokens;
use serde_derive_internals::ast as serde;
use serde_derive_internals::attr::RenameRule;
use syn::ext::IdentExt;
use syn::{DeriveInput, LitStr};

use crate::ast::{Body, Borrowing};
use crate::errors::Errors;

/// A tool's name: the variant's serde name if it is renamed, and otherwise its name in snake case.
pub(super) fn name(container: &serde::Container<'_>, variant: &serde::Variant<'_>) -> LitStr {
    let name = variant.attrs.name().deserialize_name();
    // serde's parser does not show a `rename` to the variant's own name, so the attribute is
    // searched for it.
    let is_spelled = |attribute: &syn::Attribute| {
        attribute.path().is_ident("serde")
            && attribute.to_token_stream().to_string().contains(&format!("{:?}", name.value))
    };
    let is_renamed = variant.ident.unraw() != name.value
        || container.attrs.rename_all_rules().deserialize != RenameRule::None
        || variant.original.attrs.iter().any(is_spelled);
    let value = if is_renamed { name.value.clone() } else { super::snake_case(&name.value) };
    LitStr::new(&value, name.span)
}

pub(super) fn check(
    input: &DeriveInput,
    body: &mut Body,
    borrowing: Option<&Borrowing>,
    errors: &mut Errors,
) {
    if let Some(Borrowing { ty, problem, fixes }) = borrowing {
        *body = Body::Faulty;
        return errors.at(ty, format_args!("{problem}\nhelp: {}", fixes.join("\nhelp: ")));
    }
    let variants = match body {
        Body::Faulty => return,
        Body::Enum(_, variants) if input.generics.params.is_empty() => variants,
        Body::Enum(..) => {
            *body = Body::Faulty;
            return errors.at(
                input.generics.params.first(),
                "a set of tools cannot be generic\nhelp: name the types in its variants",
            );
        }
        Body::Struct(_) | Body::Converted(_) => {
            *body = Body::Faulty;
            return errors.at(&input.ident, "`Tools` is for an enum that serde reads directly, with a variant for each tool\nhelp: derive `StructuredOutput` here, and wrap it in a variant of such an enum");
        }
    };
    // `untagged` on the enum marks every variant, and is reported only once.
    if let Some(variant) = variants.iter().find(|variant| variant.untagged) {
        let at = if variants.iter().all(|variant| variant.untagged) {
            &input.ident
        } else {
            &variant.ident
        };
        errors.at(at, "a tool is found by its name, so it cannot be `untagged`\nhelp: remove #[serde(untagged)]");
    }
    let mut names = HashSet::new();
    for variant in variants {
        let ident = &variant.ident;
        let name = variant.tool.value();
        if variant.description.as_ref().is_none_or(|text| is_blank(&text.sent)) {
            errors.at(ident, format_args!("the tool `{name}` has no description, which is how a model knows when to call it\nhelp: add a doc comment to the variant"));
        }
        if !names.insert(name.clone()) {
            errors.at(&variant.tool, format_args!("there is already a tool named `{name}`\nhelp: choose another name with #[structout(name = \"…\")]"));
        }
    }
}

fn is_blank(description: &TokenStream) -> bool {
    syn::parse2::<LitStr>(description.clone()).is_ok_and(|text| text.value().trim().is_empty())
}
