//! Finds the type that describes a field's JSON, which is not always the field's own type.

use std::iter::successors;

use proc_macro2::Span;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{ExprPath, GenericArgument, Member, PathArguments, Type, parse_quote};

use super::attributes::Attributes;
use crate::ast::{Source, WireCheck};
use crate::errors::Errors;
use crate::tokens::{Wrapper, mentions, optional, spelled, unwrapped};

/// The modules in `serde_with::rust` that read a field's own form.
const OWN_FORM: [&str; 5] = [
    "double_option",
    "maps_duplicate_key_is_error",
    "maps_first_key_wins",
    "sets_duplicate_value_is_error",
    "sets_last_value_wins",
];

/// Well-known readers of another form, with the type that they read each value from. They still
/// need a `wire`, since only the user can tell a model what the string or the number means.
const OTHER_FORM: [(&[&str], &str); 2] = [
    (&["DisplayFromStr", "humantime_serde", "rfc3339", "rfc2822", "iso8601"], "String"),
    (&["ts_seconds", "ts_seconds_option", "ts_milliseconds", "ts_milliseconds_option"], "i64"),
];

/// Finds the wire type of each field of one item, and collects the `deserialize_with` functions
/// whose form is not known.
#[derive(Default)]
pub(super) struct Wires {
    /// The item has `wire = _`.
    pub(super) are_own: bool,
    unknown: Vec<(Member, Type, ExprPath)>,
}

impl Wires {
    pub(super) fn source(
        &mut self,
        (member, ty): (&Member, &Type),
        reader: Option<&ExprPath>,
        attributes: &Attributes,
        errors: &mut Errors,
    ) -> Source {
        let wire = match (attributes.form(), reader) {
            _ if attributes.incomplete => return Source::Faulty,
            (Some(Type::Infer(_)), _) | (None, None) => ty,
            (Some(wire), _) => wire,
            (None, Some(reader)) => match (known_form(reader, ty), other_form(reader, ty)) {
                (Some(wire), _) => wire,
                (_, Some(fix)) => {
                    errors.at(reader, format_args!("this function reads the field from another form than its own\nhelp: {fix}, and say in the doc comment how a value is written"));
                    return Source::Faulty;
                }
                _ if self.are_own => ty,
                _ => {
                    self.unknown.push((member.clone(), ty.clone(), reader.clone()));
                    return Source::Faulty;
                }
            },
        };
        // Without `deserialize_with`, null reads as `None` through any number of `Option`s, so
        // `required` removes them all.
        let levels = if reader.is_some() { 1 } else { usize::MAX };
        let required = successors(optional(wire), |ty| optional(ty)).take(levels).last();
        match (same_type(wire, ty), required.filter(|_| attributes.required)) {
            (true, None) => Source::OwnType,
            (true, Some(value)) => Source::Required(Box::new(value.clone())),
            (false, value) => Source::Wire(Box::new(owned(value.unwrap_or(wire)))),
        }
    }

    /// Gives one error for all the readers whose form is not known.
    pub(super) fn report(&self, errors: &mut Errors) {
        match &*self.unknown {
            [] => {}
            [(_, ty, reader)] => errors.at(reader, format_args!("`deserialize_with` hides what this field looks like in JSON\nhelp: if the function takes the JSON of a plain `{}`, add #[structout(wire = _)]\nhelp: if it takes another form, name the type of that form in place of `_`", spelled(ty))),
            [(.., reader), ..] => {
                let names: Vec<_> = self.unknown.iter().map(|(member, ..)| format!("`{}`", member.to_token_stream())).collect();
                errors.at(reader, format_args!("`deserialize_with` hides what {} fields look like in JSON: {}\nhelp: if each function takes the JSON of its field's own type, add #[structout(wire = _)] to the type\nhelp: on a field whose function takes another form, name the type of that form in place of `_`", names.len(), names.join(", ")));
            }
        }
    }
}

fn known_form<'a>(reader: &ExprPath, ty: &'a Type) -> Option<&'a Type> {
    let names = Vec::from_iter(reader.path.segments.iter().map(|it| it.ident.to_string()));
    let names = Vec::from_iter(names.iter().map(String::as_str));
    let ([module, "deserialize"]
    | ["rust", module, "deserialize"]
    | ["serde_with", "rust", module, "deserialize"]) = *names
    else {
        return None;
    };
    match module {
        "unwrap_or_skip" => optional(ty),
        "Option" | "Deserialize" => Some(ty),
        _ => OWN_FORM.contains(&module).then_some(ty),
    }
}

/// The fix for a reader that is known to take another form.
fn other_form(reader: &ExprPath, ty: &Type) -> Option<String> {
    let is_named =
        |names: &[&str]| mentions(quote!(#reader), &|ident| names.iter().any(|name| ident == name));
    // `PickFirst` tries several forms, and the first of them can be the field's own.
    let (_, value) =
        OTHER_FORM.iter().find(|(names, _)| is_named(names) && !is_named(&["PickFirst"]))?;
    let value = syn::Ident::new(value, Span::call_site());
    Some(if adapts_parts(reader) {
        format!(
            "name the whole field's form in #[structout(wire = …)], with `{value}` for each part that is converted"
        )
    } else {
        format!("add #[structout(wire = {})]", fitted(ty, &parse_quote!(#value)))
    })
}

/// Whether `serde_as` converts a map's keys or a tuple's members, as `HashMap<DisplayFromStr, _>`
/// does, and not simply the value inside the field's options, lists and maps.
fn adapts_parts(reader: &ExprPath) -> bool {
    let owner = reader.path.segments.iter().find(|segment| segment.ident == "As");
    let Some(PathArguments::AngleBracketed(generics)) = owner.map(|it| &it.arguments) else {
        return false;
    };
    let Some(GenericArgument::Type(adapter)) = generics.args.first() else { return false };
    let innermost = successors(Some(adapter), |ty| Some(unwrapped(ty)?.1)).last();
    let innermost = spelled(innermost.unwrap_or(adapter));
    innermost.contains(',') || innermost.contains("Same") || innermost == "_"
}

/// The check that a wire type has the field's options, lists and maps. Without `deserialize_with`,
/// serde reads those itself.
pub(super) fn check(ty: &Type, source: &Source, attributes: &Attributes) -> Option<WireCheck> {
    let Source::Wire(wire) = source else { return None };
    // schemars' `with` and `required` both say on purpose that the value is never null.
    let is_never_null =
        attributes.required || (attributes.wire.is_none() && optional(wire).is_none());
    let checked = optional(ty).filter(|_| is_never_null).unwrap_or(ty);
    let mut wrappers: Vec<_> = successors(unwrapped(checked), |(_, inner)| unwrapped(inner))
        .map(|(wrapper, _)| wrapper)
        .collect();
    wrappers.dedup_by(|a, b| (*a, *b) == (Wrapper::Option, Wrapper::Option));
    let written = attributes.form()?;
    let message = format!(
        "`{}` does not have the `Option`s, lists and maps of `{}`, which serde reads here\nhelp: write #[structout(wire = {})]",
        spelled(written),
        spelled(ty),
        fitted(ty, written),
    );
    (!wrappers.is_empty()).then(|| WireCheck { wrappers, message, span: written.span() })
}

/// The spelling of `wire` with those wrappers of `ty` that it lacks.
fn fitted(ty: &Type, wire: &Type) -> String {
    let Some((wrapper, inner)) = unwrapped(ty) else { return spelled(wire) };
    let wire = optional(wire).unwrap_or(wire);
    // A wrapper keeps its spelling, since a set or an array has rules that a `Vec` has not.
    let (whole, part, rest) = match unwrapped(wire) {
        Some((other, rest)) if other == wrapper => (spelled(wire), spelled(rest), rest),
        _ => (spelled(ty), spelled(inner), wire),
    };
    let at = whole.rfind(&part).expect("a type is spelled with its parts");
    format!("{}{}{}", &whole[..at], fitted(inner, rest), &whole[at + part.len()..])
}

pub(super) fn same_type(a: &Type, b: &Type) -> bool {
    // Nearly every field is compared with its own type, and spelling that out would take time.
    std::ptr::eq(a, b) || spelled(a) == spelled(b)
}

/// An owned form of a wire type, which is deserialized from text that does not outlive the value.
pub(super) fn owned(wire: &Type) -> Type {
    match wire {
        Type::Reference(reference) => {
            let referent = &reference.elem;
            parse_quote!(::std::boxed::Box<#referent>)
        }
        other => other.clone(),
    }
}
