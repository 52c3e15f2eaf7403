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
use syn::{DeriveInput, Expr, parse_macro_input};

use crate::ast::Role;
use crate::errors::Errors;

/// Gives a type a schema for each provider, and a `validate()`.
///
/// ```
/// use structout::{StructuredOutput, provider::OpenAi};
///
/// #[derive(serde::Deserialize, StructuredOutput)]
/// struct Review {
///     /// 5 is the best.
///     #[structout(range(min = 1, max = 5))]
///     stars: u8,
/// }
///
/// assert!(structout::schema::<Review, OpenAi>().as_str().contains(r#""maximum":5"#));
/// assert!(Review { stars: 9 }.validate().is_err());
/// ```
///
/// Names, defaults, tags and `flatten` go in `#[serde(…)]`. The derive also reads
/// [doc comments](#doc-comments), the [rules](#rules-on-a-field) and [other keys](#other-keys) in
/// `#[structout(…)]`, and the
/// [attributes of schemars, garde and validator](#attributes-of-schemars-garde-and-validator).
/// Further down are [what each Rust type becomes](#what-each-rust-type-becomes) and
/// [what does not compile](#what-does-not-compile).
///
#[doc = include_str!("docs/attributes.md")]
///
#[doc = include_str!("docs/types.md")]
///
#[doc = include_str!("docs/readers.md")]
///
#[doc = include_str!("docs/foreign.md")]
#[proc_macro_derive(StructuredOutput, attributes(structout, serde, schemars, garde, validate))]
pub fn derive_structured_output(input: TokenStream) -> TokenStream {
    derive(input, Role::Output)
}

/// The crate `structout` exports this derive with its feature `request`.
#[proc_macro_derive(Tools, attributes(structout, serde, schemars, garde, validate))]
pub fn derive_tools(input: TokenStream) -> TokenStream {
    derive(input, Role::Tools)
}

/// The crate `structout` exports this derive with its feature `parse`.
#[proc_macro_derive(Streamable, attributes(structout, serde, schemars, garde, validate))]
pub fn derive_streamable(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    // Mistakes are dropped here, as the `StructuredOutput` derive reports them.
    expand::streamable(&parse::item(&input, Role::Output, &mut Errors::default())).into()
}

/// What `structout::manual::pattern!` expands to.
#[doc(hidden)]
#[proc_macro]
pub fn pattern(input: TokenStream) -> TokenStream {
    match parse::pattern(parse_macro_input!(input as Expr)) {
        Ok(pattern) => expand::pattern(&pattern).into(),
        Err(error) => error.into_compile_error().into(),
    }
}

fn derive(input: TokenStream, role: Role) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let mut errors = Errors::default();
    let item = parse::item(&input, role, &mut errors);
    let mut tokens = errors.into_tokens();
    tokens.extend(expand::item(&item));
    tokens.into()
}
