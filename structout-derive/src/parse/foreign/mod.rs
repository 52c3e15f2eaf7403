//! What the attributes of schemars, garde and validator say about a schema.
//!
//! Each entry is honoured, or is known to say nothing about the schema, or else is an error.
//! `#[structout(ignore(…))]` turns that error off.

mod entry;
mod regex;
mod rules;
mod schemars;
mod values;

use std::fmt::Display;

use quote::ToTokens;
use syn::{Attribute, Ident, Member, Type};

pub(super) use self::entry::Entry;
use self::schemars::Texts;
use super::attributes::Attributes;
use super::keys::{Position, suggestion};
use crate::errors::Errors;
use crate::tokens::mentions;

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Schemars,
    Validator,
    Garde,
}

/// schemars is read first, since its `with` decides what the rules of the others can be about.
const ORIGINS: [Origin; 3] = [Origin::Schemars, Origin::Validator, Origin::Garde];

impl Origin {
    fn attribute(self) -> &'static str {
        match self {
            Self::Schemars => "schemars",
            Self::Validator => "validate",
            Self::Garde => "garde",
        }
    }

    /// The keys that say nothing about what a model may write, or that run that crate's own code.
    fn own_keys(self) -> &'static [&'static str] {
        match self {
            Self::Schemars => &[
                "crate",
                "bound",
                "inline",
                "deny_unknown_fields",
                "into",
                "serialize_with",
                "skip_serializing",
                "skip_serializing_if",
                "_unstable_ref_variants",
            ],
            Self::Validator => &[
                "custom",
                "schema",
                "regex",
                "must_match",
                "credit_card",
                "phone",
                "nested",
                "nest_all_fields",
                "context",
                "mutable",
                "crate",
                "skip",
            ],
            Self::Garde => &[
                "custom",
                "if",
                "matches",
                "credit_card",
                "phone_number",
                "dive",
                "context",
                "allow_unvalidated",
                "transparent",
                "rename",
                "code",
                "skip",
                "adapt",
            ],
        }
    }
}

/// The type, variant or field that the attributes are on.
#[derive(Clone, Copy, Default)]
pub(super) struct Site<'a> {
    /// The names in `ignore(…)` on the enclosing type and variant.
    pub(super) ignored: &'a [Ident],
    /// The name that serde reads a field or a variant by.
    pub(super) name: Option<&'a str>,
    /// The type of a field.
    pub(super) ty: Option<&'a Type>,
    /// The field has `deserialize_with`.
    pub(super) has_reader: bool,
    /// The type that the whole item is read as, which leaves its own parts out of the schema.
    pub(super) read_as: Option<&'a Type>,
    /// The only field of a struct, where the attributes are on that struct.
    pub(super) only_field: Option<&'a syn::Field>,
    /// What [`garde_variables`] gives for a field.
    pub(super) variables: &'a [String],
}

/// The names that garde's code binds around the rules of `fields`: the context, and those fields.
pub(super) fn garde_variables<'a>(
    item: &[Attribute],
    fields: impl Iterator<Item = &'a Member>,
) -> Vec<String> {
    let context = Entry::all(item, "garde").into_iter().find(|entry| entry.name == "context");
    let words = context.into_iter().flat_map(|entry| entry.value).map(|word| word.to_string());
    let context = words.skip_while(|word| word != "as").nth(1).unwrap_or_else(|| "ctx".to_owned());
    let name = |member: &Member| match member {
        Member::Named(name) => name.to_string(),
        Member::Unnamed(position) => format!("_{}", position.index),
    };
    fields.map(name).chain([context]).collect()
}

struct Reader<'a> {
    site: Site<'a>,
    position: Position,
    origin: Origin,
    ignored: Vec<String>,
    errors: &'a mut Errors,
}

/// Adds to `ours` what other crates' attributes say and ours do not.
pub(super) fn adopt(
    attributes: &[Attribute],
    position: Position,
    site: Site<'_>,
    ours: &mut Attributes,
    errors: &mut Errors,
) {
    let entries = ORIGINS.map(|origin| Entry::all(attributes, origin.attribute()));
    if entries.iter().all(Vec::is_empty) {
        return;
    }
    let ignored = site.ignored.iter().chain(&ours.ignored).map(Ident::to_string).collect();
    let mut reader = Reader { site, position, origin: Origin::Schemars, ignored, errors };
    let mut texts = Texts::default();
    for (origin, mut entries) in ORIGINS.into_iter().zip(entries) {
        reader.origin = origin;
        entries.retain(|entry| !reader.ignores(origin.attribute()) && !reader.ignores(&entry.name));
        // schemars applies `extend` last, wherever it stands.
        entries.sort_by_key(|entry| entry.name == "extend");
        let flag = |name: &str| entries.iter().find(|entry| entry.name == name && entry.is_on());
        if origin == Origin::Schemars {
            ours.hidden = flag("skip")
                .or(flag("skip_deserializing"))
                .cloned()
                .filter(|_| position != Position::Type);
            match (site.read_as, &ours.hidden) {
                (None, Some(_)) => return,
                (Some(_), _) => continue,
                (None, None) => {}
            }
            for entry in &entries {
                reader.schemars(entry, attributes, &mut texts, ours);
            }
        // An adapter replaces each of garde's rules with the user's own code.
        } else if flag("skip").or(flag("adapt")).is_none() {
            for entry in &entries {
                reader.rule_on_field(entry, ours);
            }
        }
    }
    texts.add_to(ours);
}

/// Reports each name in `ignore(…)` that must be a typo. A known key passes even where the item
/// does not use it, since `cfg_attr` may have removed the attribute.
pub(super) fn check_ignored(names: &[Ident], item: &impl ToTokens, errors: &mut Errors) {
    for name in names {
        let crates = ORIGINS.map(Origin::attribute);
        let own = ORIGINS.iter().flat_map(|origin| origin.own_keys());
        let known =
            crates.iter().chain(rules::KEYS).chain(schemars::KEYS).chain(schemars::SERDE_KEYS);
        let known: Vec<_> = known.chain(own).copied().collect();
        let uses = std::cell::Cell::new(0);
        let occurs_again = |other: &Ident| other == name && uses.replace(uses.get() + 1) > 0;
        if known.iter().all(|known| name != known)
            && !mentions(item.to_token_stream(), &occurs_again)
        {
            let help = suggestion(&name.to_string(), known);
            errors.at(
                name,
                format_args!(
                    "no attribute of another crate has the key `{name}` here\nhelp: {help}"
                ),
            );
        }
    }
}

impl Reader<'_> {
    fn ignores(&self, name: &str) -> bool {
        self.ignored.iter().any(|ignored| ignored == name)
    }

    /// Reports an entry that cannot be honoured. `instead`, unless empty, is a fix that keeps the
    /// entry's meaning.
    fn refuse(&mut self, entry: &Entry, key: &str, problem: impl Display, instead: &str) {
        let place = match self.position {
            Position::Type => "the type",
            Position::Field => "the field, or to the type for all its fields",
            _ => "the variant, or to the type for all its variants",
        };
        let instead = if instead.is_empty() { String::new() } else { format!("\nhelp: {instead}") };
        self.errors.at(entry, format_args!("{problem}{instead}\nhelp: to do without it, add #[structout(ignore({key}))] to {place}"));
    }

    fn unknown(&mut self, entry: &Entry) {
        let name = &entry.name;
        let attribute = self.origin.attribute();
        let is_word = syn::parse_str::<Ident>(name).is_ok();
        let problem = format!(
            "structout does not know `{name}` in this #[{attribute}(…)], so a model would not be told of it"
        );
        self.refuse(entry, if is_word { name } else { attribute }, problem, "");
    }
}
