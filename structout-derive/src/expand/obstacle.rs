//! Tells the type system what may keep an output from being read, so that `cargo check` can say so.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use crate::ast::{Body, Borrowing, Demand, Field, Item, Role, Rules};
use crate::tokens::is_from_prelude;

/// The item's impl of `Obstacle`, or `None` if its spelling shows that it has none.
pub(super) fn implementation(item: &Item<'_>) -> Option<TokenStream> {
    let (items, reason) = match &item.borrowing {
        _ if item.role == Role::Tools => return None,
        Some(borrowing) => (Some(explanation(borrowing)), borrows(item)),
        None if may_need_a_request(item) => {
            (None, quote!(__private::Needs<{ __private::need(__LINK) }>))
        }
        None => return None,
    };
    let ident = item.ident;
    let (impl_generics, type_generics, where_clause) = item.generics.split_for_impl();
    Some(quote! {
        #items

        #[automatically_derived]
        impl #impl_generics __private::Obstacle for #ident #type_generics #where_clause {
            type Reason = #reason;
        }
    })
}

fn may_need_a_request(item: &Item<'_>) -> bool {
    let may_need = |field: &Field| {
        names_a_request(&field.rules) || field.described_by().is_some_and(|ty| !is_from_prelude(ty))
    };
    matches!(item.body, Body::Converted(_))
        || item.fields().into_iter().any(|(.., field)| may_need(field))
}

fn names_a_request(rules: &Rules) -> bool {
    rules.choice.is_some()
        || rules.demands.iter().any(|demand| matches!(demand, Demand::Part("Quote", _)))
        || rules.inner.as_deref().is_some_and(names_a_request)
}

/// A `Deserialize` that is written by hand can fill a `&'static str` without borrowing. The compiler
/// can be asked about that only if the item has no parameters.
fn borrows(item: &Item<'_>) -> TokenStream {
    let ident = item.ident;
    if item.generics.params.is_empty() && !item.conversion.is_bounded {
        quote!(__private::Borrows<__BorrowedField, { __private::Maybe::<#ident>::PROBE.is_none() }>)
    } else {
        quote!(__private::Borrows<__BorrowedField, true>)
    }
}

/// A type that lacks a trait with our message. rustc shows where the type is declared, and so it is
/// declared at the field.
fn explanation(Borrowing { ty, problem, fixes }: &Borrowing) -> TokenStream {
    let notes = fixes.iter().map(|fix| fix.replace('{', "{{").replace('}', "}}"));
    let span = proc_macro2::Span::call_site().located_at(ty.span());
    let marker = quote_spanned!(span=> pub enum __BorrowedField {});
    quote! {
        #marker

        #[diagnostic::on_unimplemented(message = #problem, label = "this needs a type that owns its data", #(note = #notes),*)]
        trait __Owned<__T> {}

        // With no impl at all, rustc would tell the user to add one.
        #[diagnostic::do_not_recommend]
        impl<__T> __Owned<__T> for () {}

        impl<__T> __private::Explained<__T> for __BorrowedField where Self: __Owned<__T> {}
    }
}
