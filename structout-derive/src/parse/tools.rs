//! What a set of tools must be, as far as tokens tell.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use syn::{DeriveInput, LitStr};

use crate::ast::Body;
use crate::errors::Errors;

pub(super) fn check(input: &DeriveInput, body: &mut Body, errors: &mut Errors) {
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
    // The attribute may be on the enum, where it is one mistake.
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
        let (ident, name) = (&variant.ident, &variant.tool);
        if variant.description.as_ref().is_none_or(is_blank) {
            errors.at(ident, format_args!("the tool `{name}` has no description, which is how a model knows when to call it\nhelp: add a doc comment to the variant"));
        }
        if !names.insert(name.clone()) {
            errors.at(ident, format_args!("there is already a tool named `{name}`\nhelp: choose another name with #[structout(name = \"…\")]"));
        }
    }
}

fn is_blank(description: &TokenStream) -> bool {
    syn::parse2::<LitStr>(description.clone()).is_ok_and(|text| text.value().trim().is_empty())
}
