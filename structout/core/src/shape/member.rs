//! Fields and variants.

use super::absence::DefaultValue;
use super::{Check, Kind, Link, Misreading, Probe, ReadVariant, Shape, Size};
use crate::rule::{Rules, setters};

/// A field that serde reads.
#[derive(Clone, Copy)]
pub struct Field {
    /// The key in JSON, or the position in a tuple.
    pub name: &'static str,
    /// The name in Rust.
    pub ident: &'static str,
    pub aliases: &'static [&'static str],
    pub description: &'static str,
    /// See [`Shape::written_description`].
    pub written_description: Option<&'static str>,
    pub link: Link,
    pub rules: Option<&'static Rules>,
    pub has_default: bool,
    pub default: Option<DefaultValue>,
    /// The field has a key, and two ways to have no value, as an `Option<Option<_>>` does.
    pub twice_optional: bool,
    pub presence: Presence,
    pub flatten: bool,
    pub reshape: bool,
    /// The field has `deserialize_with`.
    pub converted: bool,
    /// The field depends on a generic parameter, so each instance must be checked.
    pub generic: bool,
    pub probe: Option<Probe>,
    pub misreading: Option<Misreading>,
    pub read_variant: Option<ReadVariant>,
    pub customs: Option<Check>,
    pub size: Option<Size>,
    /// Its key when it is serialized, or `None` if it never is.
    pub serialized: Option<&'static str>,
    /// The user's own code decides how the field is serialized, and that code needs a whole value.
    pub guarded: bool,
    /// The field is not serialized while it is `None` or has no items.
    pub omits_empty: bool,
}

/// How a field in the model's JSON maps to the value. Only run-time schemas use more than
/// `AsSerde`.
#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    /// The field's type and its default decide.
    AsSerde,
    /// The JSON Schema requires the field, even if it can be null.
    Required,
    /// The JSON Schema does not require the field, and null means that it is absent.
    Optional,
    /// The field is a map of the object's other properties, which lie beside the listed ones in the
    /// value.
    Others,
    /// The field is the only one, and its object is just a wrapper for the field's value.
    Whole,
}

impl Field {
    /// Whether serde reads an object that lacks this field.
    pub const fn is_omittable(&self) -> bool {
        !self.flatten
            && (self.has_default || (!self.converted && self.is_optional()))
            && matches!(self.presence, Presence::AsSerde | Presence::Optional)
    }

    pub const fn is_optional(&self) -> bool {
        matches!(self.link.shape().kind, Kind::Optional(_))
    }
}

#[doc(hidden)]
impl Field {
    pub const fn new(name: &'static str, link: Link) -> Self {
        Self {
            name,
            ident: name,
            aliases: &[],
            description: "",
            written_description: None,
            link,
            rules: None,
            has_default: false,
            default: None,
            twice_optional: false,
            presence: Presence::AsSerde,
            flatten: false,
            reshape: false,
            converted: false,
            generic: false,
            probe: None,
            misreading: None,
            read_variant: None,
            customs: None,
            size: None,
            serialized: Some(name),
            guarded: false,
            omits_empty: false,
        }
    }

    pub const fn described(name: &'static str, link: Link, description: &'static str) -> Self {
        let mut field = Self::new(name, link);
        field.description = description;
        field
    }

    pub const fn ruled(
        name: &'static str,
        link: Link,
        description: &'static str,
        rules: &'static Rules,
    ) -> Self {
        let mut field = Self::new(name, link);
        field.description = description;
        field.rules = Some(rules);
        field
    }

    setters! {
        ident(ident: &'static str) => ident = ident;
        aliases(aliases: &'static [&'static str]) => aliases = aliases;
        description(description: &'static str) => description = description;
        written_description(text: &'static str) => written_description = Some(text);
        rules(rules: &'static Rules) => rules = Some(rules);
        with_default() => has_default = true;
        twice_optional() => twice_optional = true;
        flatten() => flatten = true;
        reshape() => reshape = true;
        converted() => converted = true;
        probe(probe: Option<Probe>) => probe = probe;
        misreading(check: Option<Misreading>) => misreading = check;
        read_variant(read: ReadVariant) => read_variant = Some(read);
        size(size: Size) => size = Some(size);
        customs(check: Check) => customs = Some(check);
        serialized(name: Option<&'static str>) => serialized = name;
        guarded(guarded: bool) => guarded = guarded;
        omits_empty() => omits_empty = true;
        generic() => generic = true;
    }
}

/// How a document says which variant it is.
#[derive(Clone, Copy)]
pub enum Tagging {
    /// `{"Variant": content}`, or `"Variant"` alone.
    External,
    /// `{tag: "Variant", fields…}`.
    Internal(&'static str),
    /// `{tag: "Variant", content: …}`.
    Adjacent(&'static str, &'static str),
}

/// A variant that serde reads.
#[derive(Clone, Copy)]
pub struct Variant {
    pub name: &'static str,
    pub ident: &'static str,
    pub aliases: &'static [&'static str],
    pub description: &'static str,
    /// See [`Shape::written_description`].
    pub written_description: Option<&'static str>,
    /// A newtype, tuple or struct. A unit variant has none.
    pub content: Option<Link>,
    pub untagged: bool,
    pub other: bool,
    pub is_default: bool,
    /// Its name when it is serialized, or `None` if it never is.
    pub serialized: Option<&'static str>,
}

impl Variant {
    /// The content, which is `null` for a unit variant.
    pub const fn link(&self) -> Link {
        // This is not `<()>::SHAPE`, because an optimised build would need this very function to
        // evaluate that.
        static UNIT: Shape = Shape::new("()", Kind::Null);
        match self.content {
            Some(link) => link,
            None => Link::declared(&UNIT, "", 0),
        }
    }

    /// The content as a tool's parameters, which are an empty object for a unit variant.
    pub const fn parameters(&self) -> Link {
        static NONE: Shape = Shape::new("()", Kind::Struct(&[]));
        match self.content {
            Some(link) => link,
            None => Link::declared(&NONE, "", 1),
        }
    }

    /// Whether the variant is a label: a unit variant that is written as its bare name.
    pub const fn is_label(&self, tagging: Tagging) -> bool {
        matches!(tagging, Tagging::External)
            && matches!(self, Self { content: None, untagged: false, .. })
    }
}

#[doc(hidden)]
impl Variant {
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            ident: name,
            aliases: &[],
            description: "",
            written_description: None,
            content: None,
            untagged: false,
            other: false,
            is_default: false,
            serialized: Some(name),
        }
    }

    setters! {
        ident(ident: &'static str) => ident = ident;
        aliases(aliases: &'static [&'static str]) => aliases = aliases;
        description(description: &'static str) => description = description;
        written_description(text: &'static str) => written_description = Some(text);
        content(content: Link) => content = Some(content);
        untagged() => untagged = true;
        other() => other = true;
        default() => is_default = true;
        serialized(name: Option<&'static str>) => serialized = name;
    }
}
