//! What the last chunk changed. A pointer is built only when it is asked for.

use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use structout_core::json::{Step, push_step, unquote};
use structout_core::rule::Layers;
use structout_core::schema::node::{Docs, Node, Scope};
use structout_core::shape::{Field, Link};

use crate::read::guide::{self, Holder};

/// A value's place in the document.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) parent: Option<usize>,
    pub(super) segment: Segment,
    pub(super) link: Link,
    /// A free-form value, such as a `serde_json::Value`, is written here as JSON text in a string.
    pub(super) embeds: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Segment {
    Root,
    Field(&'static Field),
    Name(&'static str),
    Item(usize),
    /// A map's key, as its span in the text.
    Key(usize, usize),
}

pub(super) enum Logged {
    Began,
    /// A string grew by this span of the text, which has no escapes and so need not be copied.
    Appended(Range<usize>),
    /// A string grew by this span of `Log::unescaped`.
    Unescaped(Range<usize>),
    /// A value is whole, and its JSON is this span of the text.
    Completed(Range<usize>),
}

pub(super) enum Visibility {
    AsWritten,
    Hidden,
    /// A whole value is told as this JSON.
    Serialized(String),
}

#[derive(Default)]
pub(super) struct Log {
    pub(super) places: Vec<Place>,
    pub(super) entries: Vec<(usize, Logged)>,
    unescaped: String,
    /// How each entry is shown, if the output hides anything. It is worked out when first needed.
    pub(super) visibility: OnceLock<Vec<Visibility>>,
}

impl Log {
    #[inline]
    pub(super) fn clear(&mut self) {
        self.entries.clear();
        self.unescaped.clear();
        self.visibility.take();
    }

    /// Logs that a string has grown by `more`, which is `span` of `text` unless it was escaped.
    #[inline]
    pub(super) fn append(
        &mut self,
        place: usize,
        more: &str,
        span: Option<Range<usize>>,
        text: &str,
    ) {
        match (self.entries.last(), span) {
            (None | Some((_, Logged::Began)), Some(span)) => {
                self.entries.push((place, Logged::Appended(span)))
            }
            _ => self.append_copy(place, more, text),
        }
    }

    /// Joins `more` to what the chunk has already appended to the same string.
    fn append_copy(&mut self, place: usize, more: &str, text: &str) {
        let mut start = self.unescaped.len();
        match self.entries.pop_if(|(last, entry)| *last == place && !matches!(entry, Logged::Began))
        {
            Some((_, Logged::Appended(span))) => self.unescaped.push_str(&text[span]),
            Some((_, Logged::Unescaped(span))) => start = span.start,
            _ => {}
        }
        self.unescaped.push_str(more);
        self.entries.push((place, Logged::Unescaped(start..self.unescaped.len())));
    }

    /// The rules that reach a place from the field above it.
    pub(super) fn rules(&self, place: usize) -> Layers {
        let Place { parent, segment, .. } = self.places[place];
        match (segment, parent) {
            (Segment::Field(field), _) => Layers::NONE.and(field.rules),
            (Segment::Item(_), Some(list)) => {
                Node::new(self.places[list].link, &Scope::ROOT, self.rules(list), Docs::NONE, false)
                    .rules
                    .for_items()
            }
            _ => Layers::NONE,
        }
    }

    /// What the value at a place is read as.
    pub(super) fn holder(&self, index: usize) -> Holder {
        let Place { segment, link, embeds, .. } = self.places[index];
        let place = guide::Place { rules: Layers::NONE, reshape: true, embeds };
        match segment {
            Segment::Field(field) if field.link.id == link.id => Holder::Field(field, place),
            _ => Holder::Value(link, guide::Place { rules: self.rules(index), ..place }),
        }
    }

    pub(super) fn pointer(&self, place: usize, text: &str) -> String {
        let Place { parent, segment, .. } = self.places[place];
        let mut pointer = parent.map(|parent| self.pointer(parent, text)).unwrap_or_default();
        match segment {
            Segment::Root => {}
            Segment::Field(&Field { name, .. }) | Segment::Name(name) => {
                push_step(&mut pointer, Step::Key(name))
            }
            Segment::Item(index) => push_step(&mut pointer, Step::Index(index)),
            Segment::Key(start, end) => {
                push_step(&mut pointer, Step::Key(&unquote(&text[start..end], true)))
            }
        }
        pointer
    }
}

/// One thing that a chunk did to the partial value. See [`Parser::changes`](super::Parser::changes).
#[derive(Clone, Copy)]
pub struct Change<'a> {
    pub(super) log: &'a Log,
    pub(super) text: &'a str,
    pub(super) entry: &'a (usize, Logged),
    /// The JSON of a whole value whose own `Serialize` gives it.
    pub(super) serialized: Option<&'a str>,
}

/// What happened to a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ChangeKind<'a> {
    /// A string, a list or an object has begun.
    Began,
    /// A string has grown by this text.
    Appended(&'a str),
    /// A value is whole. This is its JSON as the model wrote it, or as its own `Serialize` does.
    Completed(&'a str),
}

impl<'a> Change<'a> {
    /// The JSON Pointer of the value within the output, such as `/items/3/name`.
    pub fn pointer(&self) -> String {
        self.log.pointer(self.entry.0, self.text)
    }

    /// What happened to the value.
    pub fn kind(&self) -> ChangeKind<'a> {
        match &self.entry.1 {
            Logged::Began => ChangeKind::Began,
            Logged::Appended(span) => ChangeKind::Appended(&self.text[span.clone()]),
            Logged::Unescaped(span) => ChangeKind::Appended(&self.log.unescaped[span.clone()]),
            Logged::Completed(span) => {
                ChangeKind::Completed(self.serialized.unwrap_or(&self.text[span.clone()]))
            }
        }
    }
}

impl fmt::Debug for Change<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Change")
            .field("pointer", &self.pointer())
            .field("kind", &self.kind())
            .finish()
    }
}
