//! Finds the fields that borrow from the text that they are read from, and their owned types.

use quote::ToTokens;
use serde_derive_internals::ast as serde;
use syn::visit_mut::{self, VisitMut};
use syn::{Type, parse_quote};

use super::foreign::Entry;
use crate::ast::Borrowing;
use crate::tokens::spelled;

pub(super) fn find(container: &serde::Container<'_>) -> Option<Borrowing> {
    let borrows = |field: &&serde::Field<'_>| {
        !field.attrs.skip_deserializing() && !field.attrs.borrowed_lifetimes().is_empty()
    };
    let fields = Vec::from_iter(container.data.all_fields().filter(borrows));
    let first = fields.first()?;
    let mut fixes = Vec::from_iter(fields.iter().map(|field| fix(field)));
    if container.generics.lifetimes().next().is_some() {
        fixes.push("remove the type's lifetime if nothing uses it then".to_owned());
    }
    let problem = format!(
        "the field `{}` of `{}` borrows from a reply's text, which does not outlive the call",
        first.member.to_token_stream(),
        container.ident
    );
    Some(Borrowing { ty: first.ty.clone(), problem, fixes })
}

fn fix(field: &serde::Field<'_>) -> String {
    let member = field.member.to_token_stream();
    let mut owned = field.ty.clone();
    Owning.visit_type_mut(&mut owned);
    let owned = spelled(&owned);
    let written = spelled(field.ty);
    let attributes = Entry::all(&field.original.attrs, "serde");
    let has_attribute = attributes.iter().any(|entry| entry.name == "borrow");
    match (owned != written, has_attribute) {
        (true, false) => format!("give `{member}` the type `{owned}`"),
        (true, true) => {
            format!("give `{member}` the type `{owned}`, and remove its #[serde(borrow)]")
        }
        (false, _) if written.contains("Cow<") => {
            format!("remove #[serde(borrow)] from `{member}`")
        }
        (false, _) => format!(
            "remove #[serde(borrow)] from `{member}`, and let the fields of `{written}` own their data too"
        ),
    }
}

/// Replaces each reference with the type that owns the same data.
struct Owning;

impl VisitMut for Owning {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        visit_mut::visit_type_mut(self, ty);
        let Type::Reference(reference) = ty else { return };
        let name = spelled(&reference.elem);
        *ty = match &*reference.elem {
            Type::Slice(syn::TypeSlice { elem, .. }) => parse_quote!(Vec<#elem>),
            _ if name == "str" => parse_quote!(String),
            _ if name == "Path" || name.ends_with("::Path") => parse_quote!(std::path::PathBuf),
            other => parse_quote!(Box<#other>),
        };
    }
}
