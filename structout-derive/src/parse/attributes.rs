//! The `#[structout(…)]` attributes of one type, variant or field.

use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Ident, LitInt, LitStr, Path, Token, Type};

use super::foreign::{self, Entry, Site};
use super::keys::{Key, Position, keys, split, suggestion};
use super::wire::same_type;
use super::{docs, rules, serde_keys};
use crate::ast::{Description, NO_PROVIDER, PROVIDERS, Provider, Rules, Wording};
use crate::errors::Errors;

pub(super) const LONGEST_NAME: usize = 64;

#[derive(Default)]
pub(super) struct Attributes {
    pub(super) description: Description,
    pub(super) name: Option<String>,
    pub(super) tool: Option<LitStr>,
    pub(super) crate_path: Option<Path>,
    pub(super) providers: Option<Vec<Provider>>,
    pub(super) max_depth: Option<(u8, Ident)>,
    pub(super) oversized: bool,
    pub(super) show_partial: bool,
    pub(super) reshape: Option<Ident>,
    pub(super) wire: Option<Type>,
    pub(super) rules: Rules,
    pub(super) has_own_description: bool,
    /// The keys and crates whose attributes are not read here.
    pub(super) ignored: Vec<Ident>,
    /// The type in schemars' `with`.
    pub(super) stand_in: Option<Type>,
    /// The entry of schemars' `skip`, if it hides this field or variant.
    pub(super) hidden: Option<Entry>,
    /// The field is an `Option` with another crate's `required`.
    pub(super) required: bool,
    /// The first of our keys other than `ignore`, for the error where attributes have no effect.
    pub(super) first_key: Option<Ident>,
    /// One of the keys could not be parsed. Faults that the key might have mended are then not
    /// reported.
    pub(super) incomplete: bool,
}

impl Attributes {
    /// With no `site`, the schema does not show this place, so other crates' attributes are not read.
    pub(super) fn parse(
        attributes: &[Attribute],
        position: Position,
        site: Option<Site<'_>>,
        errors: &mut Errors,
    ) -> Self {
        let known_errors = errors.len();
        let ours = attributes.iter().filter(|attribute| attribute.path().is_ident("structout"));
        let entries: Vec<_> = ours
            .filter_map(|attribute| errors.keep(attribute.meta.require_list()))
            .flat_map(|list| split(list.tokens.clone()))
            .collect();
        let entries = serde_keys::remove(entries, position, site.unwrap_or_default(), errors);
        let mut parsed = Self { description: docs::description(attributes), ..Self::default() };
        let mut rule_keys = Vec::new();
        for key in keys(entries, position, errors) {
            if key.name != "ignore" {
                parsed.first_key.get_or_insert_with(|| key.ident.clone());
            }
            match key.name {
                "ignore" => {
                    parsed.ignored.extend(key.value_with(words, errors).into_iter().flatten())
                }
                "description" => {
                    parsed.has_own_description = true;
                    parsed.description = key.value::<Expr>(errors).map(|it| Wording {
                        is_from_attribute: true,
                        ..it.into_token_stream().into()
                    })
                }
                "name" if position == Position::Tool => parsed.tool = key.value(errors),
                "name" => parsed.name = name(&key, errors),
                "crate" => parsed.crate_path = key.value_with(rules::maybe_quoted, errors),
                "providers" => parsed.providers = providers(&key, errors),
                "max_depth" => {
                    parsed.max_depth = max_depth(&key, errors).map(|depth| (depth, key.ident))
                }
                "oversized" => parsed.oversized = true,
                "show_partial" => parsed.show_partial = true,
                "reshape" => parsed.reshape = Some(key.ident),
                "wire" => parsed.wire = key.value_with(rules::maybe_quoted, errors),
                _ => rule_keys.push(key),
            }
        }
        parsed.rules = rules::parse(&rule_keys, errors);
        parsed.incomplete = errors.len() > known_errors;
        if let Some(site) = site {
            foreign::adopt(attributes, position, site, &mut parsed, errors);
        }
        if let (Some(key), false) =
            (rule_keys.iter().find(|key| key.name == "enforced"), parsed.incomplete)
        {
            rules::check_enforced(key, &parsed.rules, errors);
        }
        parsed
    }

    /// The type that a field's attributes name as its form in JSON.
    pub(super) fn form(&self) -> Option<&Type> {
        self.wire.as_ref().or(self.stand_in.as_ref())
    }

    /// The type that [`Self::form`] gives, unless that is the field's own type.
    pub(super) fn other_form(&self, own: &Type) -> Option<&Type> {
        self.form().filter(|form| !matches!(form, Type::Infer(_)) && !same_type(form, own))
    }

    /// Whether `wire` says what this type or field looks like in JSON. On a type, `wire = _` does
    /// not, as it is about the type's fields.
    pub(super) fn has_own_form(&self, is_type: bool) -> bool {
        self.wire.as_ref().is_some_and(|wire| !is_type || !matches!(wire, Type::Infer(_)))
    }
}

/// Parses the words in `ignore(…)`, which can be Rust keywords such as `crate` and `if`.
fn words(input: ParseStream<'_>) -> syn::Result<Punctuated<Ident, Token![,]>> {
    Punctuated::parse_terminated_with(input, Ident::parse_any)
}

pub(super) fn is_schema_name(name: &str) -> bool {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-');
    (1..=LONGEST_NAME).contains(&name.len()) && name.chars().all(is_allowed)
}

fn name(key: &Key, errors: &mut Errors) -> Option<String> {
    let literal: LitStr = key.value(errors)?;
    let name = literal.value();
    if is_schema_name(&name) {
        return Some(name);
    }
    errors.at(literal, format_args!("a name is 1 to {LONGEST_NAME} letters, digits, `_` and `-`, as OpenAI requires\nhelp: write it as `name = \"support_ticket\"`"));
    None
}

fn providers(key: &Key, errors: &mut Errors) -> Option<Vec<Provider>> {
    let names = key.value_with(Punctuated::<Ident, Token![,]>::parse_terminated, errors)?;
    if names.len() == 1 && names[0] == NO_PROVIDER.key {
        return Some(vec![NO_PROVIDER]);
    }
    if names.is_empty() {
        errors.at(key, "`providers` is empty\nhelp: list some, as in `providers(anthropic, openai)`, or `none`, or remove it to target all");
    }
    for name in names.iter().filter(|name| PROVIDERS.iter().all(|provider| *name != provider.key)) {
        let known = PROVIDERS.iter().map(|provider| provider.key).collect();
        errors.at(
            name,
            format_args!(
                "unknown provider `{name}`\nhelp: {}",
                suggestion(&name.to_string(), known)
            ),
        );
    }
    let listed: Vec<_> = PROVIDERS
        .iter()
        .copied()
        .filter(|provider| names.iter().any(|name| name == provider.key))
        .collect();
    (listed.len() < PROVIDERS.len()).then_some(listed)
}

fn max_depth(key: &Key, errors: &mut Errors) -> Option<u8> {
    let literal: LitInt = key.value(errors)?;
    let depth = literal.base10_parse().ok().filter(|depth| *depth > 0);
    if depth.is_none() {
        errors.at(literal, "`max_depth` is how often the type can occur on one path, from 1 to 255\nhelp: write it as `max_depth = 3`");
    }
    // A faulty depth counts as 1, so that the cycle is not reported as a second error.
    depth.or(Some(1))
}
