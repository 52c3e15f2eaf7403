//! The keys of a document and the kinds of its values, and whether a shape asks for just those.

use structout_core::schema::WRAPPER;
use structout_core::shape::{Kind, Link};

use crate::read::table::{Group, Holds, Key, Part, Table};
use crate::read::variants::is_spelled;

/// Keys and values in one flat list, each followed by what it holds.
pub(super) struct Outline<'a>(Vec<Node<'a>>);

#[derive(Clone, Copy)]
pub(super) enum Node<'a> {
    /// A list or an object that serde has not read to its end. No shape matches this node.
    Blank,
    /// A key that a field or a tag has taken.
    Taken,
    Null,
    Bool,
    Integer,
    Float(f64),
    Text(&'a str),
    /// A string with escapes, whose text is not kept, and so never matches a key or a variant.
    Escaped,
    /// A list, with the index of the first node after its items.
    List(usize),
    Object(usize),
}

/// The entries of an object, as indices of nodes.
struct Entries {
    /// Every key before this one is taken.
    first: usize,
    end: usize,
}

impl<'a> Outline<'a> {
    /// An empty outline with room for about the nodes of `text`, so that a short reply allocates
    /// once.
    #[inline]
    pub(super) fn sized_for(text: &str) -> Self {
        Self(Vec::with_capacity((text.len() / 8).clamp(32, 4096)))
    }

    #[inline]
    pub(super) fn push(&mut self, node: Node<'a>) {
        self.0.push(node);
    }

    /// Makes a place for a list or an object, and returns its index.
    #[inline]
    pub(super) fn open(&mut self) -> usize {
        self.0.push(Node::Blank);
        self.0.len() - 1
    }

    /// Ends the list or the object at `index`.
    #[inline]
    pub(super) fn close(&mut self, index: usize, node: fn(usize) -> Node<'a>) {
        self.0[index] = node(self.0.len());
    }

    /// Whether the guide would pass the document on unchanged, but for the order of its keys.
    pub(super) fn is_exactly(&mut self, output: Link, is_wrapped: bool) -> bool {
        match self.0[..] {
            _ if !is_wrapped => self.value(0, output),
            [Node::Object(end), Node::Text(WRAPPER), _, ..] => {
                self.after(2) == end && self.value(2, output)
            }
            _ => false,
        }
    }

    /// The index of the node after all that the one at `index` holds.
    #[inline]
    fn after(&self, index: usize) -> usize {
        match self.0.get(index) {
            Some(Node::List(end) | Node::Object(end)) => *end,
            _ => index + 1,
        }
    }

    #[inline(always)]
    fn value(&mut self, index: usize, link: Link) -> bool {
        match (&link.shape().kind, self.0.get(index)) {
            (Kind::Text | Kind::Parsed, Some(Node::Text(_) | Node::Escaped))
            | (Kind::Integer { .. } | Kind::Float { .. }, Some(Node::Integer))
            | (Kind::Null | Kind::Optional(_), Some(Node::Null))
            | (Kind::Bool, Some(Node::Bool)) => true,
            (kind, Some(&node)) => self.compound(index, node, kind, link),
            (_, None) => false,
        }
    }

    fn compound(&mut self, index: usize, node: Node<'_>, kind: &Kind, link: Link) -> bool {
        match (kind, node) {
            // serde would turn a number that is too large for an `f32` into infinity.
            (Kind::Float { max }, Node::Float(number)) => number.abs() <= *max,
            (Kind::Optional(inner), _) => self.value(index, *inner),
            (Kind::Newtype([field]), _) => self.value(index, field.link),
            (Kind::Enclosing { link, .. }, _) => self.value(index, link()),
            (Kind::List(item), Node::List(end)) => {
                let mut next = index + 1;
                while next < end && self.value(next, *item) {
                    next = self.after(next);
                }
                next == end
            }
            (Kind::Enum(tagging, variants), Node::Text(name)) => variants
                .iter()
                .find(|it| is_spelled(it, name))
                .is_some_and(|it| it.is_label(*tagging)),
            (Kind::Struct(_) | Kind::Enum(..), Node::Object(end)) => {
                let entries = &mut Entries { first: index + 1, end };
                self.group(entries, &Table::of(link).group) && self.next_free(entries).is_none()
            }
            _ => false,
        }
    }

    /// Takes the keys that a type gives to an object.
    fn group(&mut self, entries: &mut Entries, group: &Group) -> bool {
        match &group.link.shape().kind {
            Kind::Struct(_) | Kind::Newtype(_) | Kind::Null | Kind::Enclosing { .. } => {
                group.parts.iter().all(|part| match part {
                    Part::Key(key) => self.keyed(entries, key),
                    Part::Merged(.., inner) => self.group(entries, inner),
                })
            }
            Kind::Enum(_, variants) => {
                let chosen = match group.key() {
                    Some(tag) => self.take(entries, tag).and_then(|at| self.text(at)),
                    None => self.next_free(entries).and_then(|at| self.text(at)),
                };
                let chosen =
                    chosen.and_then(|name| variants.iter().position(|it| is_spelled(it, name)));
                chosen
                    .and_then(|at| group.variants.get(at))
                    .is_some_and(|it| self.group(entries, it))
            }
            _ => false,
        }
    }

    #[inline]
    fn keyed(&mut self, entries: &mut Entries, key: &Key) -> bool {
        match (self.take(entries, key), key.holds) {
            (Some(value), _) => self.value(value, key.link),
            (None, Holds::Field(_, field)) => field.is_omittable(),
            (None, Holds::Content(variant)) => variant.content.is_none(),
            (None, Holds::Tag) => false,
        }
    }

    /// Marks the first `key` as taken, and returns the index of its value. A repeated key stays
    /// untaken, and so fails the match as an unknown key does.
    #[inline(always)]
    fn take(&mut self, entries: &mut Entries, key: &Key) -> Option<usize> {
        let mut index = entries.first;
        while index < entries.end {
            let next = self.after(index + 1);
            if self.text(index).is_some_and(|written| key.is(written)) {
                self.0[index] = Node::Taken;
                if index == entries.first {
                    entries.first = next;
                }
                return Some(index + 1);
            }
            index = next;
        }
        None
    }

    /// The index of the first key that nothing has taken.
    #[inline]
    fn next_free(&self, entries: &mut Entries) -> Option<usize> {
        while entries.first < entries.end {
            if !matches!(self.0[entries.first], Node::Taken) {
                return Some(entries.first);
            }
            entries.first = self.after(entries.first + 1);
        }
        None
    }

    #[inline]
    fn text(&self, index: usize) -> Option<&'a str> {
        if let Some(Node::Text(text)) = self.0.get(index) { Some(text) } else { None }
    }
}
