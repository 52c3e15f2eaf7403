//! From tokens to the `ast`.

mod attributes;
mod borrows;
mod docs;
mod foreign;
mod keys;
mod numbering;
mod rules;
mod rustdoc;
mod serde;
mod serde_keys;
mod tools;
mod wire;

use std::hash::{DefaultHasher, Hash, Hasher};

use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Data, DeriveInput};

use self::attributes::Attributes;
use self::foreign::Site;
use self::keys::Position;
pub(crate) use self::rules::pattern;
use self::serde::Reading;
use crate::ast::{Item, Role};
use crate::errors::Errors;
use crate::tokens::mentions;

pub(crate) fn item<'a>(input: &'a DeriveInput, role: Role, errors: &mut Errors) -> Item<'a> {
    let only_field = match &input.data {
        Data::Struct(data) if data.fields.len() == 1 => data.fields.iter().next(),
        _ => None,
    };
    let site = Site { only_field, ..Site::default() };
    let mut attributes = Attributes::parse(&input.attrs, Position::Type, Some(site), errors);
    foreign::check_ignored(&attributes.ignored, input, errors);
    rules::refuse_generic_patterns(&mut attributes.rules, &input.generics, errors);
    let customs = std::mem::take(&mut attributes.rules.customs);
    let Reading { mut body, conversion, withheld, borrowing } =
        serde::reading(input, role, &mut attributes, errors);
    if role == Role::Tools {
        tools::check(input, &mut body, borrowing.as_ref(), errors);
    }
    let numbered = numbering::variants(input, &body, attributes.wire.is_some(), &conversion);
    let tokens = input.to_token_stream();
    let source = tokens.to_string();
    let mut hasher = DefaultHasher::new();
    source.hash(&mut hasher);
    // A search of the text is much faster than one of the tokens, and rules out most items.
    let mentions_deprecated =
        source.contains("deprecated") && mentions(tokens, &|ident| ident == "deprecated");
    Item {
        role,
        ident: &input.ident,
        vis: &input.vis,
        generics: &input.generics,
        crate_path: attributes.crate_path.unwrap_or_else(|| syn::parse_quote!(::structout)),
        schema_name: attributes.name.unwrap_or_else(|| {
            snake_case(&input.ident.unraw().to_string())
                .chars()
                .take(attributes::LONGEST_NAME)
                .collect()
        }),
        description: attributes.description,
        // A faulty key may have been meant to satisfy a provider, so the item then targets none and
        // gets no further errors from them.
        providers: if attributes.incomplete { Some(Vec::new()) } else { attributes.providers },
        max_depth: attributes.max_depth.map(|(depth, _)| depth),
        oversized: attributes.oversized,
        show_partial: attributes.show_partial,
        numbered,
        customs,
        conversion,
        mentions_deprecated,
        body,
        withheld,
        borrowing,
        family: hasher.finish() | 1,
    }
}

/// `HTTPRequest` becomes `http_request`, in the characters that a name may have.
fn snake_case(ident: &str) -> String {
    let letters: Vec<char> = ident.chars().collect();
    let mut name = String::new();
    for (index, &letter) in letters.iter().enumerate() {
        let starts_word = letter.is_uppercase()
            && letters[..index].last().is_some_and(|&before| {
                before != '_'
                    && (!before.is_uppercase()
                        || letters.get(index + 1).is_some_and(|after| after.is_lowercase()))
            });
        if starts_word {
            name.push('_');
        }
        name.push(if letter.is_ascii_alphanumeric() { letter.to_ascii_lowercase() } else { '_' });
    }
    name
}
