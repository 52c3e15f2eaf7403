//! Fields and variants.

use super::{Kind, Link, Probe, Shape};
use crate::shape::rule::Rules;

/// A field that serde reads.
#[derive(Clone, Copy)]
pub struct Field {
    /// The key in JSON, or the position in a tuple.
    pub(crate) name: &'static str,
    /// The name in Rust.
    pub(crate) ident: &'static str,
    pub(crate) aliases: &'static [&'static str],
    pub(crate) description: &'static str,
    pub(crate) link: Link,
    pub(crate) rules: Option<&'static Rules>,
    pub(crate) has_default: bool,
    pub(crate) flatten: bool,
    pub(crate) reshape: bool,
    /// It has `deserialize_with`.
    pub(crate) converted: bool,
    /// It depends on a generic parameter, so each instance must be checked.
    pub(crate) generic: bool,
    pub(crate) probe: Option<Probe>,
}

impl Field {
    /// Whether serde reads an object that lacks this field.
    pub(crate) const fn is_omittable(&self) -> bool {
        !self.flatten && (self.has_default || (!self.converted && self.is_optional()))
    }

    pub(crate) const fn is_optional(&self) -> bool {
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
            link,
            rules: None,
            has_default: false,
            flatten: false,
            reshape: false,
            converted: false,
            generic: false,
            probe: None,
        }
    }

    pub const fn ident(mut self, ident: &'static str) -> Self {
        self.ident = ident;
        self
    }

    pub const fn aliases(mut self, aliases: &'static [&'static str]) -> Self {
        self.aliases = aliases;
        self
    }

    pub const fn description(mut self, description: &'static str) -> Self {
        self.description = description;
        self
    }

    pub const fn rules(mut self, rules: &'static Rules) -> Self {
        self.rules = Some(rules);
        self
    }

    pub const fn with_default(mut self) -> Self {
        self.has_default = true;
        self
    }

    pub const fn flatten(mut self) -> Self {
        self.flatten = true;
        self
    }

    pub const fn reshape(mut self) -> Self {
        self.reshape = true;
        self
    }

    pub const fn converted(mut self) -> Self {
        self.converted = true;
        self
    }

    pub const fn probe(mut self, probe: Probe) -> Self {
        self.probe = Some(probe);
        self
    }

    pub const fn generic(mut self) -> Self {
        self.generic = true;
        self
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
    pub(crate) name: &'static str,
    pub(crate) ident: &'static str,
    pub(crate) aliases: &'static [&'static str],
    pub(crate) description: &'static str,
    /// A newtype, tuple or struct. A unit variant has none.
    pub(crate) content: Option<Link>,
    pub(crate) untagged: bool,
    pub(crate) other: bool,
}

impl Variant {
    /// The content, which is `null` for a unit variant.
    pub(crate) const fn link(&self) -> Link {
        // Not the shape of `()`: an optimised build would need this function to evaluate that.
        static UNIT: Shape = Shape::new("()", Kind::Null);
        match self.content {
            Some(link) => link,
            None => Link::declared(&UNIT, "", 0),
        }
    }

    /// The content as a tool's parameters, which are an empty object for a unit variant.
    pub(crate) const fn parameters(&self) -> Link {
        static NONE: Shape = Shape::new("()", Kind::Struct(&[]));
        match self.content {
            Some(link) => link,
            None => Link::declared(&NONE, "", 1),
        }
    }

    /// Whether it is written as its bare name.
    pub(crate) const fn is_label(&self, tagging: Tagging) -> bool {
        matches!((tagging, self.content, self.untagged), (Tagging::External, None, false))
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
            content: None,
            untagged: false,
            other: false,
        }
    }

    pub const fn ident(mut self, ident: &'static str) -> Self {
        self.ident = ident;
        self
    }

    pub const fn aliases(mut self, aliases: &'static [&'static str]) -> Self {
        self.aliases = aliases;
        self
    }

    pub const fn description(mut self, description: &'static str) -> Self {
        self.description = description;
        self
    }

    pub const fn content(mut self, content: Link) -> Self {
        self.content = Some(content);
        self
    }

    pub const fn untagged(mut self) -> Self {
        self.untagged = true;
        self
    }

    pub const fn other(mut self) -> Self {
        self.other = true;
        self
    }
}
