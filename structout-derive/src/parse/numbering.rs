//! The numbers of an enum that is read from an integer.

use quote::ToTokens;
use syn::{Data, DeriveInput, Fields};

use super::docs;
use crate::ast::{Body, Conversion, Numbered, Source};
use crate::tokens::spelled;

/// Each variant with its discriminant, or nothing if the enum does not show that it is read by those.
/// Implicit ones count only beside `wire` and `repr`, as `Deserialize_repr` has them.
pub(super) fn variants(
    input: &DeriveInput,
    body: &Body,
    has_wire: bool,
    conversion: &Conversion,
) -> Vec<Numbered> {
    let Data::Enum(data) = &input.data else { return Vec::new() };
    let has_repr = input.attrs.iter().any(|attribute| attribute.path().is_ident("repr"));
    let has_numbers = data.variants.first().is_some_and(|first| first.discriminant.is_some());
    // A `From` takes every number, as one that sorts scores into grades does.
    if !is_read_as_an_integer(body)
        || !(has_wire || conversion.is_fallible)
        || !(has_numbers || (has_repr && has_wire))
        || !input.generics.params.is_empty()
    {
        return Vec::new();
    }
    let mut next = 0;
    let numbered = data.variants.iter().map(|variant| {
        let number = match &variant.discriminant {
            Some((_, value)) => {
                value.to_token_stream().to_string().replace([' ', '_'], "").parse().ok()?
            }
            None => next,
        };
        next = i128::checked_add(number, 1)?;
        let description = docs::description(&variant.attrs);
        let is_unit = matches!(variant.fields, Fields::Unit);
        is_unit.then(|| Numbered { number, ident: variant.ident.clone(), description })
    });
    numbered.collect::<Option<_>>().unwrap_or_default()
}

fn is_read_as_an_integer(body: &Body) -> bool {
    let wire = match body {
        Body::Converted(wire) => wire,
        Body::Struct(fields) => match fields.list.first().map(|field| &field.source) {
            Some(Source::Wire(wire)) => wire,
            _ => return false,
        },
        _ => return false,
    };
    let name = spelled(wire);
    matches!(name.strip_prefix(['i', 'u']), Some("8" | "16" | "32" | "64" | "size"))
}
