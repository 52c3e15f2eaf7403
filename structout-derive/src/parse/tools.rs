//! What a set of tools must be, as far as tokens tell.

use std::collections::HashSet;

use syn::DeriveInput;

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
    let mut names = HashSet::new();
    for variant in variants {
        let (ident, name) = (&variant.ident, &variant.tool);
        if variant.untagged {
            errors.at(ident, "a tool is found by its name, so it cannot be `untagged`\nhelp: remove #[serde(untagged)]");
        }
        if variant
            .description
            .as_ref()
            .is_none_or(|text| text.to_string().trim_matches(['"', ' ']).is_empty())
        {
            errors.at(ident, format_args!("the tool `{name}` has no description, which is how a model knows when to call it\nhelp: add a doc comment to the variant"));
        }
        if !names.insert(name.clone()) {
            errors.at(ident, format_args!("there is already a tool named `{name}`\nhelp: choose another name with #[structout(name = \"…\")]"));
        }
    }
}
