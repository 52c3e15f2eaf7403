//! A shape at one place in a schema, with its wrappers taken off.

use crate::rule::{Constraints, Keyword, Layers};
use crate::shape::graph::{Goal, reaches};
use crate::shape::{Absence, Field, Kind, Link, Shape};
use crate::text::{byte_count, mix};

/// The enclosing types that affect what is written at one place in a schema.
#[derive(Clone, Copy)]
pub struct Scope {
    /// The nearest derived struct or enum.
    pub owner: Option<Link>,
    /// The enclosing types with `max_depth`, each with how often it has occurred, and the enclosing
    /// generic types that hold themselves.
    open: [Option<(Link, u8)>; 6],
    /// A hash of `open`.
    state: u64,
}

impl Scope {
    pub const ROOT: Self = Self { owner: None, open: [None; 6], state: 0 };

    /// Returns how often the type has now occurred, or `None` if too many are open.
    const fn enter(&mut self, link: Link) -> Option<u8> {
        self.owner = Some(link);
        let shape = link.shape();
        if shape.max_depth == 0 && !shape.names_itself {
            return Some(0);
        }
        let mut index = 0;
        while index < self.open.len() {
            let count = match self.open[index] {
                Some((open, _)) if open.id != link.id => {
                    index += 1;
                    continue;
                }
                Some((_, 0)) => return Some(0),
                Some((_, count)) if count == shape.max_depth => return None,
                Some((_, count)) => count + 1,
                None => (shape.max_depth > 0) as u8,
            };
            self.open[index] = Some((link, count));
            self.state = self.state.wrapping_add(link.id);
            return Some(count);
        }
        None
    }

    /// Whether no type around the place changes what is written there.
    pub(crate) const fn is_neutral(&self) -> bool {
        matches!(self.open[0], None)
    }

    const fn enclosing(&self, family: u64) -> Option<Link> {
        let mut index = self.open.len();
        while index > 0 {
            index -= 1;
            if let Some((link, _)) = self.open[index]
                && link.shape().family == family
            {
                return Some(link);
            }
        }
        None
    }
}

/// Descriptions from the outside in: a field's, then those of its newtypes.
#[derive(Clone, Copy)]
pub struct Docs {
    pub texts: [&'static str; Self::CAPACITY],
    pub len: usize,
}

impl Docs {
    const CAPACITY: usize = 8;
    pub const NONE: Self = Self { texts: [""; Self::CAPACITY], len: 0 };

    /// Returns false when there is no room.
    pub const fn add(&mut self, text: &'static str) -> bool {
        if byte_count(text) > 0 {
            if self.len == Self::CAPACITY {
                return false;
            }
            self.texts[self.len] = text;
            self.len += 1;
        }
        true
    }

    pub const fn as_slice(&self) -> &[&'static str] {
        self.texts.split_at(self.len).0
    }
}

#[derive(Clone, Copy)]
pub struct Node {
    /// The type without its wrappers. It is never an `Option`, a newtype, a conversion or an
    /// enclosing type, unless `tangled` is set.
    pub link: Link,
    pub shape: &'static Shape,
    pub scope: Scope,
    pub rules: Layers,
    /// The descriptions of the field and the wrappers, without that of `shape` itself.
    pub docs: Docs,
    pub nullable: bool,
    pub reshape: bool,
    /// A `Value` here travels as JSON text. Unlike `reshape`, this is never implied, and needs the
    /// attribute.
    pub embeds: bool,
    /// The field that holds this value directly.
    pub field: Option<&'static Field>,
    /// A conversion on the way may refuse a value that fits.
    pub(crate) fallible: bool,
    /// The type has occurred `max_depth` times, so its recursive fields and variants are left out.
    pub last_level: bool,
    /// The value has more wrappers than there is room for, as a newtype that holds itself does.
    pub(crate) tangled: bool,
}

impl Node {
    const BLANK: Self = Self {
        link: Link::new(&Shape::unit("")),
        shape: &Shape::unit(""),
        scope: Scope::ROOT,
        rules: Layers::NONE,
        docs: Docs::NONE,
        nullable: false,
        reshape: false,
        embeds: false,
        field: None,
        fallible: false,
        last_level: false,
        tangled: false,
    };

    /// The node of an output. An output has no field to put `reshape` on, so `reshape` is implied.
    pub const fn root(link: Link) -> Self {
        Self::new(link, &Scope::ROOT, Layers::NONE, Docs::NONE, true)
    }

    pub(crate) const fn of_field(
        field: &'static Field,
        scope: &Scope,
        rules: Layers,
        reshape: bool,
    ) -> Self {
        let mut node = Self {
            link: field.link,
            scope: *scope,
            rules,
            reshape: reshape || field.reshape,
            embeds: field.reshape,
            field: Some(field),
            fallible: field.converted,
            ..Self::BLANK
        };
        if let Some(rules) = field.rules {
            node.rules.add(rules);
        }
        node.docs.add(field.description);
        node.unwrap();
        node
    }

    pub const fn new(link: Link, scope: &Scope, rules: Layers, docs: Docs, reshape: bool) -> Self {
        let mut node = Self { link, scope: *scope, rules, docs, reshape, ..Self::BLANK };
        node.unwrap();
        node
    }

    /// Follows `link` through its wrappers, and takes in what each of them says.
    const fn unwrap(&mut self) {
        let mut wrappers = 0;
        loop {
            let shape = self.link.shape();
            self.shape = shape;
            if self.tangled {
                break;
            }
            if let Some(rules) = shape.rules {
                self.rules.add(rules);
            }
            if shape.reshape {
                self.reshape = true;
                self.embeds = true;
            }
            if let Some(_) = shape.probe {
                self.fallible |= !shape.is_any_object();
            }
            self.link = match shape.kind {
                Kind::Optional(link) => {
                    self.nullable = true;
                    link
                }
                Kind::Wire(link, _) | Kind::Newtype(&[Field { link, .. }]) => link,
                Kind::Enclosing { family, .. } => match self.scope.enclosing(family) {
                    Some(link) => link,
                    None => {
                        self.tangled = true;
                        break;
                    }
                },
                _ => break,
            };
            wrappers += 1;
            self.tangled = !self.docs.add(shape.description) || wrappers > 16;
            if let Kind::Newtype([field]) = shape.kind {
                self.rules = self.rules.and(field.rules);
                self.reshape |= field.reshape;
                self.embeds |= field.reshape;
                self.fallible |= field.converted;
                self.tangled |= !self.docs.add(field.description);
            }
        }
        if self.shape.family != 0 && self.shape.is_definition() {
            match self.scope.enter(self.link) {
                Some(count) => self.last_level = count > 0 && count == self.shape.max_depth,
                None => self.tangled = true,
            }
        }
        self.tangled |= self.rules.overflowed();
    }

    /// The item of a list, or the entry of a map.
    pub const fn item(&self) -> Option<Self> {
        match self.shape.kind {
            Kind::List(link) | Kind::Set(link) | Kind::Map(link) => {
                let mut item =
                    Self::new(link, &self.scope, self.rules.for_items(), Docs::NONE, self.reshape);
                item.embeds |= self.embeds;
                Some(item)
            }
            _ => None,
        }
    }

    /// The description of the type itself, unless the field's takes its place. The doc comment of a
    /// struct or an enum only says what the type is, while any other can give a unit or a format.
    pub const fn type_description(&self) -> &'static str {
        match self.field {
            Some(field)
                if byte_count(field.description) > 0
                    && self.shape.is_definition()
                    && !self.shape.has_own_description
                    && matches!(self.shape.memo, None) =>
            {
                ""
            }
            _ => self.shape.description,
        }
    }

    pub const fn absence(&self) -> Absence {
        match self.field {
            Some(field @ (Field { default: Some(_), .. } | Field { twice_optional: true, .. })) => {
                field.absence()
            }
            _ => Absence::Plain,
        }
    }

    pub const fn is_list(&self) -> bool {
        matches!(self.shape.kind, Kind::List(_) | Kind::Set(_) | Kind::Map(_))
    }

    pub const fn constraints(&self) -> Constraints {
        Constraints::new(&self.rules, self.is_list())
    }

    /// Whether the keyword has an effect on this value's JSON. A `Decimal` is a string there, and a
    /// map is a list only if it is reshaped.
    pub const fn takes(&self, keyword: Keyword) -> bool {
        match self.shape.kind {
            Kind::Map(_) => self.reshape,
            Kind::Decimal => matches!(keyword, Keyword::Pattern),
            _ => true,
        }
    }

    /// A key that is equal for two definitions exactly when their schemas are.
    pub const fn key(&self) -> u64 {
        mix(self.link.id, self.scope.state)
    }

    /// Whether `max_depth` leaves out a field or variant of this type.
    pub const fn leaves_out(&self, member: Link) -> bool {
        self.last_level && reaches(member, Goal::Type(self.link))
    }
}
