//! The derive macros of `structout`. Use them through that crate.
//!
//! An item goes through `parse`, which reads serde's attributes and ours into the `ast` and
//! collects every mistake, and then through `expand`, which cannot fail.

mod ast;
mod errors;
mod expand;
mod parse;
mod tokens;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

use crate::errors::Errors;

/// Gives a type a schema for each provider, and a `validate()`.
#[proc_macro_derive(StructuredOutput, attributes(structout, serde))]
pub fn derive_structured_output(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let mut errors = Errors::default();
    let item = parse::item(&input, &mut errors);
    let mut tokens = errors.into_tokens();
    tokens.extend(expand::output(&item));
    tokens.into()
}
