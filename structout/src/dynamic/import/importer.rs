//! What one round of an import keeps: the shapes so far, those that are open, and the work spent.

use std::collections::{HashMap, HashSet};

use structout_core::rule::Keyword;
use structout_core::schema::dialect::{Dialect, Recursion, is_refused_in_a_literal};
use structout_core::shape::arena::Arena;
use structout_core::shape::{Field, Kind, Link, Shape};

use super::Depth;
use crate::dynamic::source::Source;
use crate::dynamic::words::Quotes;

/// The most steps that one round may take. A step is a subschema that is merged, a value or a
/// property that is listed, or 16 bytes of text.
pub(in crate::dynamic) const MOST_WORK: usize = 2_000_000;

/// Past this many objects and unions that are cut off, a round gives up in favour of one that cuts
/// repeats, since most of them are then copies.
const MOST_LOWERED: usize = 256;

/// What a shape must keep within.
#[derive(Clone, Copy)]
pub(in crate::dynamic) struct Bounds {
    pub(in crate::dynamic) dialect: &'static Dialect,
    pub(in crate::dynamic) recursion: Recursion,
    pub(in crate::dynamic) depth: Depth,
    /// A model is written out only where it is nearest to the root, and is JSON text elsewhere.
    pub(in crate::dynamic) cuts_repeats: bool,
    /// The longest `enum` that is listed. A longer one is described in words.
    pub(in crate::dynamic) longest_enum: usize,
}

/// Which case or union a shape is for.
pub(super) type Key = Vec<usize>;

#[derive(Clone, Copy)]
pub(super) struct Built {
    pub(super) link: Link,
    pub(super) height: Depth,
    /// Part of the shape became JSON text, which more room might have avoided.
    pub(super) is_lowered: bool,
}

impl Built {
    pub(super) fn leaf(link: Link) -> Self {
        Self { link, height: Depth::ZERO, is_lowered: false }
    }

    pub(super) fn include(&mut self, part: Self, step: Depth) {
        self.height = self.height.max(part.height + step);
        self.is_lowered |= part.is_lowered;
    }
}

/// A shape that is being made.
struct Open {
    key: Key,
    /// The link by which the shape can hold itself. Only a struct or an enum has one.
    definition: Option<Link>,
    optionals: usize,
}

/// Makes shapes of cases. Its methods take the `room` that is left, and return `None` if
/// the shape does not fit in it.
pub(super) struct Importer<'a> {
    pub(super) source: &'a Source,
    pub(super) bounds: Bounds,
    pub(super) arena: &'a mut Arena,
    pub(super) quotes: Quotes<'a>,
    open: Vec<Open>,
    /// The shapes so far. One that is lowered is keyed by the room that it had too, as more room
    /// could give another.
    built: HashMap<(Key, Option<Depth>), Built>,
    lowered: usize,
    pub(super) definitions: Vec<Link>,
    pub(super) has_twins: bool,
    pub(super) has_json_text: bool,
    pub(super) loose: Vec<usize>,
    pub(super) ruled: Vec<(Link, Vec<(Keyword, usize)>)>,
    /// The unions whose objects and lists each go under a key such as `case_1`, because they look
    /// alike. `unions` collects the others that may.
    pub(super) numbered: &'a HashSet<Key>,
    pub(super) unions: Vec<(Key, Link)>,
    /// How many optional properties lead to the current place.
    pub(super) optionals: usize,
    pub(super) work: usize,
}

pub(super) const JSON_TEXT: Shape = Shape::new("Value", Kind::Any).reshape();

impl<'a> Importer<'a> {
    pub(super) fn new(
        source: &'a Source,
        bounds: Bounds,
        arena: &'a mut Arena,
        numbered: &'a HashSet<Key>,
    ) -> Self {
        let (open, built, definitions, loose, ruled, unions) = Default::default();
        Self {
            source,
            bounds,
            arena,
            quotes: Quotes::new(source),
            open,
            built,
            definitions,
            loose,
            ruled,
            unions,
            numbered,
            has_twins: false,
            has_json_text: false,
            lowered: 0,
            optionals: 0,
            work: 0,
        }
    }

    pub(super) fn text(&mut self, text: impl Into<String>) -> &'static str {
        let text = self.arena.text(text);
        self.work += text.len() / 16;
        text
    }

    pub(super) fn newtype(&mut self, field: Field, finish: fn(Shape) -> Shape) -> Link {
        let shape = Shape::newtype("", self.arena.keep([field]));
        self.arena.link(finish(shape))
    }

    pub(super) fn is_at_root(&self) -> bool {
        self.open.is_empty()
    }

    pub(super) fn takes_literal(&self, text: &str) -> bool {
        self.bounds.dialect.any_literal || !text.bytes().any(is_refused_in_a_literal)
    }

    /// Makes a shape once for each `key`, and links to it where it holds itself.
    pub(super) fn shared(
        &mut self,
        key: Key,
        is_definition: bool,
        room: Depth,
        make: impl FnOnce(&mut Self, &mut Built) -> Option<Shape>,
    ) -> Option<Built> {
        self.work += key.len();
        if let Some(position) = self.open.iter().rposition(|open| open.key == key) {
            let cycle = &self.open[position..];
            let is_allowed = match self.bounds.recursion {
                Recursion::Refused => false,
                Recursion::ThroughOptional => self.optionals > cycle[0].optionals,
                Recursion::Allowed => true,
            };
            if !is_allowed || cycle.iter().all(|open| open.definition.is_none()) {
                return None;
            } else if let Some(link) = cycle[0].definition {
                let height = Depth::LEVEL;
                return height.fits_in(room).then_some(Built { height, ..Built::leaf(link) });
            }
        }
        let whole = self.built.get(&(key.clone(), None)).filter(|built| built.height.fits_in(room));
        if let Some(built) = whole.or_else(|| self.built.get(&(key.clone(), Some(room)))) {
            return Some(*built);
        }
        let reserved = self.arena.reserve(JSON_TEXT);
        let mut built = Built::leaf(reserved.link());
        let definition = is_definition.then_some(built.link);
        self.open.push(Open { key, definition, optionals: self.optionals });
        let shape = make(self, &mut built);
        let Open { key, .. } = self.open.pop()?;
        let shape = shape?;
        self.definitions.extend(definition);
        let shape = match definition {
            Some(link) => shape.derived("part", link.id | 1).checked_at(0),
            None => shape,
        };
        // SAFETY: a part that holds this one has only kept its link. Links are followed once the import
        // is over.
        #[allow(unsafe_code)]
        unsafe {
            reserved.fill(shape)
        };
        self.lowered += usize::from(built.is_lowered && is_definition);
        if self.lowered > MOST_LOWERED && self.source.has_repeats() && !self.bounds.cuts_repeats {
            self.work = self.work.max(MOST_WORK + 1);
        }
        self.built.insert((key, built.is_lowered.then_some(room)), built);
        Some(built)
    }
}
