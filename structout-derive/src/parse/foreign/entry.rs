//! The entries of another crate's attribute, in whichever of its forms they are written.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{Parse, Parser};
use syn::{Attribute, LitStr};

use crate::parse::keys::split;
use crate::parse::rules::maybe_quoted;

/// `name`, `!name`, `name = value`, `"name" = value` or `name(value)`.
#[derive(Clone)]
pub(in crate::parse) struct Entry {
    pub(in crate::parse) name: String,
    pub(super) value: TokenStream,
    pub(super) is_list: bool,
    pub(super) is_negated: bool,
    tokens: TokenStream,
}

impl Entry {
    /// The entries of all attributes of that name.
    pub(in crate::parse) fn all(attributes: &[Attribute], name: &str) -> Vec<Self> {
        let named = attributes.iter().filter(|attribute| attribute.path().is_ident(name));
        let lists = named.filter_map(|attribute| attribute.meta.require_list().ok());
        lists.flat_map(|list| split(list.tokens.clone())).map(Self::new).collect()
    }

    fn new(tokens: TokenStream) -> Self {
        let is =
            |token: &TokenTree, sign| matches!(token, TokenTree::Punct(it) if it.as_char() == sign);
        let mut trees = tokens.clone().into_iter().peekable();
        let is_negated = trees.next_if(|token| is(token, '!')).is_some();
        let name = trees.next().into_token_stream();
        let name = syn::parse2::<LitStr>(name.clone()).map_or(name.to_string(), |it| it.value());
        let (is_list, value) = match (trees.next_if(|token| is(token, '=')), trees.peek()) {
            (None, Some(TokenTree::Group(group)))
                if group.delimiter() == Delimiter::Parenthesis =>
            {
                (true, group.stream())
            }
            _ => (false, trees.collect()),
        };
        Self { name, value, is_list, is_negated, tokens }
    }

    pub(super) fn nested(&self) -> Vec<Self> {
        if self.is_list {
            split(self.value.clone()).into_iter().map(Self::new).collect()
        } else {
            Vec::new()
        }
    }

    /// The value of `name(argument = value)`, `name(value)` or `name = value`.
    pub(super) fn argument(&self, argument: &str) -> TokenStream {
        let named = self.nested().into_iter().find(|entry| entry.name == argument);
        named.map_or_else(|| self.value.clone(), |entry| entry.value)
    }

    /// The value as a type or an expression, which the other crates also take in quotes.
    pub(super) fn code<T: Parse>(&self) -> Option<T> {
        maybe_quoted.parse2(self.value.clone()).ok()
    }

    /// Whether the entry is a flag that is on, as `skip` and `skip = true` are.
    pub(super) fn is_on(&self) -> bool {
        !self.is_negated && self.value.to_string() != "false"
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        self.tokens.to_string() == other.tokens.to_string()
    }
}

impl ToTokens for Entry {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.tokens.clone());
    }
}
