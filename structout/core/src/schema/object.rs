//! The properties of one object, gathered from its fields, its tags and what is merged into it.

use super::branch::Branches;
use super::node::{Docs, Node, Scope};
use crate::rule::Layers;
use crate::shape::graph::{Goal, reaches};
use crate::shape::{Field, Kind, Link, Tagging, Variant};
use crate::text::each;

/// The key under which an output that is not an object travels.
pub const WRAPPER: &str = "result";

pub struct Property {
    pub name: &'static str,
    pub value: Value,
    pub field: Option<&'static Field>,
    pub owner: Option<Link>,
}

#[expect(clippy::large_enum_variant, reason = "a const fn cannot box")]
pub enum Value {
    Tag(&'static Variant),
    Node(Node),
}

/// A run of an object's properties. Fields are kept as slices, as there can be thousands.
#[derive(Clone, Copy)]
enum Part {
    Tag(&'static str, &'static Variant),
    /// A variant's content under a key.
    Content(&'static str, Link, Scope),
    Wrapped(Link),
    /// These fields, up to the first that is flattened.
    Fields {
        fields: &'static [Field],
        scope: Scope,
        last_level: bool,
        reshape: bool,
        embeds: bool,
        rules: Layers,
    },
}

const MOST_PARTS: usize = 24;
const MOST_MERGES: usize = 6;

pub struct Object {
    parts: [Option<Part>; MOST_PARTS],
    len: usize,
    /// How many parts at the start are tags. Tags come first, so that a model names a variant
    /// before it writes the content.
    tags: usize,
    merging: usize,
    /// The descriptions of what was merged in.
    pub docs: Docs,
    pub denies_unknown_fields: bool,
}

impl Object {
    pub(super) const EMPTY: Self = Self {
        parts: [None; MOST_PARTS],
        len: 0,
        tags: 0,
        merging: 0,
        docs: Docs::NONE,
        denies_unknown_fields: false,
    };

    pub(crate) const fn wrapping(output: Link) -> Self {
        let mut object = Self::EMPTY;
        object.parts[0] = Some(Part::Wrapped(output));
        object.len = 1;
        object
    }

    pub const fn properties(&self) -> Properties<'_> {
        Properties { parts: &self.parts, fields: &[] }
    }

    const fn push(&mut self, part: Part, branches: &mut Branches<'_>) {
        if self.len == MOST_PARTS {
            branches.tangled = true;
            return;
        }
        let mut at = self.len;
        self.len += 1;
        if let Part::Tag(..) = part {
            while at > self.tags {
                self.parts[at] = self.parts[at - 1];
                at -= 1;
            }
            self.tags += 1;
        }
        self.parts[at] = Some(part);
    }

    /// Adds the properties of `node`. Returns false where the current choices make no object.
    pub(super) const fn add(&mut self, node: &Node, branches: &mut Branches<'_>) -> bool {
        if let Kind::Enum(..) = node.shape.kind {
            let Some(variant) = branches.variant(node) else { return false };
            branches.tangled |= !self.docs.add(variant.description);
            return self.add_variant(node, variant, branches);
        }
        self.denies_unknown_fields |= node.shape.denies_unknown_fields;
        let is_tuple = matches!(node.shape.kind, Kind::Tuple(_));
        let mut rest = node.shape.fields();
        loop {
            if let fields @ [Field { flatten: false, .. }, ..] = rest {
                let Node { scope, last_level, reshape, embeds, rules, .. } = *node;
                let reshape = reshape && is_tuple;
                let embeds = embeds && is_tuple;
                self.push(
                    Part::Fields { fields, scope, last_level, reshape, embeds, rules },
                    branches,
                );
            }
            while let [Field { flatten: false, .. }, tail @ ..] = rest {
                rest = tail;
            }
            let [flattened, tail @ ..] = rest else { return true };
            if !self.merge(&Node::of_field(flattened, &node.scope, Layers::NONE, false), branches) {
                return false;
            }
            rest = tail;
        }
    }

    pub(super) const fn add_variant(
        &mut self,
        node: &Node,
        variant: &'static Variant,
        branches: &mut Branches<'_>,
    ) -> bool {
        let Kind::Enum(tagging, _) = node.shape.kind else { unreachable!() };
        match tagging {
            _ if variant.untagged => {}
            Tagging::Internal(tag) => self.push(Part::Tag(tag, variant), branches),
            Tagging::Adjacent(tag, content) => {
                self.push(Part::Tag(tag, variant), branches);
                if let Some(link) = variant.content {
                    self.push(Part::Content(content, link, node.scope), branches);
                }
                return true;
            }
            Tagging::External => {
                self.denies_unknown_fields |= self.merging == 0;
                self.push(Part::Content(variant.name, variant.link(), node.scope), branches);
                return true;
            }
        }
        self.merge(
            &Node::new(variant.link(), &node.scope, Layers::NONE, Docs::NONE, false),
            branches,
        )
    }

    const fn merge(&mut self, node: &Node, branches: &mut Branches<'_>) -> bool {
        if self.merging == MOST_MERGES || node.tangled {
            branches.tangled = true;
            return false;
        }
        each!(text in node.docs.texts, first node.docs.len => {
            branches.tangled |= !self.docs.add(text);
        });
        branches.tangled |= !self.docs.add(node.shape.description);
        self.merging += 1;
        let exists = self.add(node, branches);
        self.merging -= 1;
        exists
    }
}

/// A property's key, without the node for its value.
pub struct Key<'a> {
    pub name: &'static str,
    pub field: Option<&'static Field>,
    pub owner: Option<Link>,
    part: &'a Part,
    ends_its_part: bool,
}

pub struct Properties<'a> {
    parts: &'a [Option<Part>],
    /// What is left of the first part, once one of its fields has been taken.
    fields: &'static [Field],
}

impl<'a> Properties<'a> {
    pub const fn next(&mut self) -> Option<Property> {
        let Some(Key { name, field, owner, part, ends_its_part }) = self.next_key() else {
            return None;
        };
        let value = match part {
            Part::Fields { scope, reshape, embeds, rules, .. } => {
                let Some(field) = field else { unreachable!() };
                // The only object with rules is a map's entry, and they apply to its last field,
                // the value.
                let inherited = if ends_its_part { *rules } else { Layers::NONE };
                let mut node = Node::of_field(field, scope, inherited, *reshape);
                node.embeds |= *embeds;
                Value::Node(node)
            }
            Part::Tag(_, variant) => Value::Tag(variant),
            Part::Wrapped(link) => Value::Node(Node::root(*link)),
            Part::Content(_, link, scope) => {
                Value::Node(Node::new(*link, scope, Layers::NONE, Docs::NONE, false))
            }
        };
        Some(Property { name, value, field, owner })
    }

    pub const fn next_key(&mut self) -> Option<Key<'a>> {
        while let [Some(part), later @ ..] = self.parts {
            let (name, owner) = match part {
                Part::Fields { fields, scope, last_level, .. } => {
                    let left = if let [_, ..] = self.fields { self.fields } else { *fields };
                    let [field, rest @ ..] = left else { unreachable!() };
                    let ends_its_part = !matches!(rest, [Field { flatten: false, .. }, ..]);
                    self.fields = rest;
                    if ends_its_part {
                        self.parts = later;
                        self.fields = &[];
                    }
                    let owner = scope.owner;
                    if *last_level
                        && let Some(owner) = owner
                        && reaches(field.link, Goal::Type(owner))
                    {
                        continue;
                    }
                    let name = field.name;
                    return Some(Key { name, field: Some(field), owner, part, ends_its_part });
                }
                Part::Tag(name, _) => (*name, None),
                Part::Wrapped(_) => (WRAPPER, None),
                Part::Content(name, _, scope) => (*name, scope.owner),
            };
            self.parts = later;
            return Some(Key { name, field: None, owner, part, ends_its_part: true });
        }
        None
    }
}
