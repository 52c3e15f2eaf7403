//! What a value can look like, over all its variants. It guides the readers that must find a
//! value in free text before they know which variant it is.

use super::enums::named;
use super::json::Json;
use crate::StructuredOutput;
use crate::shape::text::same_letters;
use crate::shape::{Field, Kind, Link, Tagging, Variant};

#[derive(Default)]
pub(crate) struct Layout {
    pub(crate) keys: Vec<Key>,
    /// What the items of a list can be.
    pub(crate) items: Vec<Link>,
    pub(crate) is_object: bool,
    /// A map, or any value.
    pub(crate) has_free_keys: bool,
    pub(crate) takes_text: bool,
    pub(crate) takes_number: bool,
    pub(crate) takes_bool: bool,
    pub(crate) takes_null: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Key {
    pub(crate) name: &'static str,
    pub(crate) aliases: &'static [&'static str],
    pub(crate) link: Link,
}

/// Gives the value of a tag, where the document has one.
pub(crate) type TagValue<'a> = &'a dyn Fn(&str) -> Option<String>;

impl Layout {
    pub(crate) fn of(links: impl IntoIterator<Item = Link>) -> Self {
        Self::given(links, &|_| None)
    }

    /// With only the variant that a tag names, where one does.
    pub(crate) fn given(links: impl IntoIterator<Item = Link>, tag_value: TagValue<'_>) -> Self {
        let mut layout = Self::default();
        links.into_iter().for_each(|link| layout.add(link, tag_value));
        layout
    }

    pub(crate) fn knows(&self, name: &str) -> bool {
        self.keys.iter().any(|key| key.names().any(|known| same_letters(known, name)))
    }

    /// Whether a value is of a kind that it can be, whatever is in it.
    pub(crate) fn admits(&self, json: &Json<'_>) -> bool {
        match json {
            Json::Null => self.takes_null,
            Json::Bool(_) => self.takes_bool,
            Json::Number(_) => self.takes_number,
            // Any other value can come inside a string.
            Json::Text(text) => self.takes_text || Json::parse(text).is_ok(),
            Json::List(_) => !self.items.is_empty(),
            Json::Object(_) => self.is_object || self.has_free_keys,
        }
    }

    fn add(&mut self, link: Link, tag_value: TagValue<'_>) {
        match link.shape().kind {
            Kind::Null | Kind::Unknown => self.takes_null = true,
            Kind::Bool => self.takes_bool = true,
            Kind::Integer { .. } | Kind::Float { .. } => self.takes_number = true,
            Kind::Text | Kind::Parsed | Kind::Decimal => self.takes_text = true,
            Kind::Any => {
                (self.takes_text, self.takes_number, self.takes_bool) = (true, true, true);
                (self.takes_null, self.has_free_keys) = (true, true);
                self.add_item(link);
            }
            Kind::Optional(inner) => {
                self.takes_null = true;
                self.add(inner, tag_value);
            }
            Kind::Newtype(&[Field { link, .. }]) | Kind::Wire(link, _) => self.add(link, tag_value),
            Kind::Enclosing { link, .. } => self.add(link(), tag_value),
            Kind::List(item) | Kind::Set(item) => self.add_item(item),
            Kind::Map(entry) => {
                self.has_free_keys = true;
                self.add_item(entry);
            }
            Kind::Struct(fields) | Kind::Tuple(fields) => {
                self.is_object = true;
                for field in fields {
                    match field.flatten {
                        true => self.merge(field.link, tag_value),
                        false => self.keys.push(Key {
                            name: field.name,
                            aliases: field.aliases,
                            link: field.link,
                        }),
                    }
                }
            }
            Kind::Enum(tagging, variants) => self.add_variants(tagging, variants, tag_value),
        }
    }

    fn add_item(&mut self, item: Link) {
        if self.items.iter().all(|known| known.id != item.id) {
            self.items.push(item);
        }
    }

    /// Takes only the keys of a type, as its other forms cannot be merged into an object.
    fn merge(&mut self, link: Link, tag_value: TagValue<'_>) {
        self.keys.extend(Self::given([link], tag_value).keys);
        if let Kind::Enum(Tagging::External, variants) = link.bare().kind {
            self.keys.extend(
                variants
                    .iter()
                    .filter(|variant| variant.is_label(Tagging::External))
                    .map(Key::of_variant),
            );
        }
    }

    fn add_variants(
        &mut self,
        tagging: Tagging,
        variants: &'static [Variant],
        tag_value: TagValue<'_>,
    ) {
        let mut chosen = None;
        if let Tagging::Internal(tag) | Tagging::Adjacent(tag, _) = tagging {
            self.keys.push(Key { name: tag, aliases: &[], link: String::SHAPE });
            chosen = tag_value(tag).and_then(|name| named(variants, &name));
        }
        for variant in chosen.map_or(variants, std::slice::from_ref) {
            self.is_object |= !variant.untagged && !variant.is_label(tagging);
            match tagging {
                _ if variant.untagged => self.add(variant.link(), tag_value),
                _ if variant.is_label(tagging) => self.takes_text = true,
                Tagging::External => self.keys.push(Key::of_variant(variant)),
                Tagging::Internal(_) => self.merge(variant.link(), tag_value),
                Tagging::Adjacent(_, content) => {
                    self.keys.push(Key { name: content, aliases: &[], link: variant.link() })
                }
            }
        }
    }
}

impl Key {
    fn of_variant(variant: &Variant) -> Self {
        Self { name: variant.name, aliases: variant.aliases, link: variant.link() }
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.name).chain(self.aliases.iter().copied())
    }
}
