//! Finds serde's keys in `#[structout(…)]`, and writes the `#[serde(…)]` that was meant.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::{ExprPath, LitStr, Type};

use super::foreign::Site;
use super::keys::Position;
use crate::errors::Errors;
use crate::tokens::{optional, spelled};

const ON_TYPE: &[&str] = &[
    "rename",
    "rename_all",
    "rename_all_fields",
    "deny_unknown_fields",
    "tag",
    "content",
    "untagged",
    "bound",
    "default",
    "remote",
    "transparent",
    "from",
    "try_from",
    "into",
    "expecting",
    "field_identifier",
    "variant_identifier",
];

const ON_VARIANT: &[&str] = &[
    "rename",
    "alias",
    "rename_all",
    "skip",
    "skip_serializing",
    "skip_deserializing",
    "serialize_with",
    "deserialize_with",
    "with",
    "bound",
    "borrow",
    "other",
    "untagged",
];

const ON_FIELD: &[&str] = &[
    "rename",
    "alias",
    "default",
    "flatten",
    "skip",
    "skip_serializing",
    "skip_deserializing",
    "skip_serializing_if",
    "serialize_with",
    "deserialize_with",
    "with",
    "borrow",
    "bound",
    "getter",
];

/// One entry of our attribute that belongs in serde's.
struct Entry {
    /// The key as the user wrote it.
    written: String,
    /// The key as serde calls it.
    key: String,
    /// What follows the key.
    rest: Vec<TokenTree>,
    tokens: TokenStream,
}

/// Reports the entries that are serde's, all in one error, and returns the others.
pub(super) fn remove(
    entries: impl IntoIterator<Item = TokenStream>,
    position: Position,
    site: Site<'_>,
    errors: &mut Errors,
) -> Vec<TokenStream> {
    let mut ours = Vec::new();
    let mut misplaced = Vec::new();
    for tokens in entries {
        match Entry::new(&tokens, position) {
            Some(entry) => misplaced.push(entry),
            None => ours.push(tokens),
        }
    }
    if !misplaced.is_empty() {
        let tokens = misplaced.iter().map(|entry| &entry.tokens);
        errors.at(quote!(#(#tokens)*), message(&misplaced, position, site));
    }
    ours
}

fn message(entries: &[Entry], position: Position, site: Site<'_>) -> String {
    let keys = Vec::from_iter(entries.iter().map(|entry| &*entry.written)).join("`, `");
    let verb = if entries.len() == 1 { "belongs" } else { "belong" };
    let mut message = format!("`{keys}` {verb} in serde's attribute, which structout follows");
    for place in ["here", "on the type", "on a field", "on a variant"] {
        let placed = entries.iter().filter(|entry| entry.place(position) == Some(place));
        let list = Vec::from_iter(placed.map(|entry| entry.for_serde(site))).join(", ");
        if !list.is_empty() {
            message += &format!("\nhelp: write #[serde({list})] {place}");
        }
    }
    for advice in entries.iter().filter_map(|entry| entry.advice(position, site)) {
        message += &format!("\nhelp: {advice}");
    }
    message
}

impl Entry {
    fn new(tokens: &TokenStream, position: Position) -> Option<Self> {
        let mut trees = tokens.clone().into_iter();
        let written = trees.next()?.to_string();
        let key = match position {
            // A type and a tool have a `name` of ours. Anything else is named by serde.
            Position::Field | Position::Variant if written == "name" => "rename".to_owned(),
            _ => written.clone(),
        };
        let entry = Self { written, key, rest: trees.collect(), tokens: tokens.clone() };
        entry.place(position).map(|_| entry)
    }

    /// Where serde takes this key, or `None` if it is not one of serde's.
    fn place(&self, position: Position) -> Option<&'static str> {
        let here = match position {
            Position::Type => ON_TYPE,
            Position::Field => ON_FIELD,
            _ => ON_VARIANT,
        };
        let places = [
            (here, "here"),
            (ON_TYPE, "on the type"),
            (ON_FIELD, "on a field"),
            (ON_VARIANT, "on a variant"),
        ];
        places.into_iter().find(|(keys, _)| keys.contains(&&*self.key)).map(|(_, place)| place)
    }

    /// What follows `=`.
    fn value(&self) -> Option<TokenStream> {
        match &*self.rest {
            [TokenTree::Punct(sign), value @ ..] if sign.as_char() == '=' => {
                Some(value.iter().cloned().collect())
            }
            _ => None,
        }
    }

    /// The entry as serde takes it, which is with every value in quotes.
    fn for_serde(&self, site: Site<'_>) -> String {
        let key = &self.key;
        let Some(value) = self.value() else {
            return format!("{key}{}", TokenStream::from_iter(self.rest.clone()));
        };
        if self.default_value().is_some() {
            return format!("default = {:?}", default_function(site));
        }
        if syn::parse2::<LitStr>(value.clone()).is_ok() {
            return format!("{key} = {value}");
        }
        let text = syn::parse2::<Type>(value.clone()).map_or(value.to_string(), |it| spelled(&it));
        format!("{key} = {text:?}")
    }

    /// The expression in a `default` that gives the value itself, where serde takes a function.
    fn default_value(&self) -> Option<String> {
        let value = self.value().filter(|_| self.key == "default")?;
        if let Ok(text) = syn::parse2::<LitStr>(value.clone()) {
            // A lone word in quotes is far more often the text than a function's name.
            let is_function = text.parse::<ExprPath>().is_ok()
                && (text.value().contains("::") || text.value().contains("default"));
            return (!is_function).then(|| format!("{value}.into()"));
        }
        // A constant or a variant starts with a capital, and a function does not.
        let is_function = syn::parse2::<ExprPath>(value.clone()).is_ok_and(|path| {
            let last = path.path.segments.last();
            last.is_some_and(|last| !last.ident.to_string().starts_with(char::is_uppercase))
        });
        (!is_function).then(|| value.to_string())
    }

    /// What else it takes for the attribute to compile.
    fn advice(&self, position: Position, site: Site<'_>) -> Option<String> {
        if let Some(value) = self.default_value() {
            let name = default_function(site);
            let ty = site.ty.map_or("Self".to_owned(), spelled);
            let is_bare = !value.starts_with("Some") && value != "None";
            let value = match site.ty.and_then(optional) {
                Some(_) if is_bare => format!("Some({value})"),
                _ => value,
            };
            return Some(format!(
                "serde takes a default from a function, so add `fn {name}() -> {ty} {{ {value} }}`"
            ));
        }
        let advice = match &*self.key {
            "default" if self.value().is_some() => {
                "the text in `default` names a function that returns the value"
            }
            "with" | "deserialize_with" if position == Position::Field => {
                "add #[structout(wire = _)] too, or name the type that the function reads in place of `_`"
            }
            _ => return None,
        };
        Some(advice.to_owned())
    }
}

/// A name for the function that gives a field's default.
fn default_function(site: Site<'_>) -> String {
    let field = site.name.unwrap_or("value").to_lowercase();
    format!("default_{}", field.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_"))
}
