//! Which values a stream holds back until they are whole, because the user's own code serializes
//! them. A mask on half a card number would show the wrong digits.

use crate::json;
use crate::read::table::{Group, Guard, Part, Table};
use crate::read::value::meaning;
use crate::shape::{Kind, Link, Shape};

impl Guard {
    #[inline]
    pub(super) fn of(link: Link) -> &'static Self {
        let table = Table::of(link);
        table.guard.get_or_init(|| {
            let mut guard = Self::default();
            guard.add(&table.group, false);
            guard
        })
    }

    fn add(&mut self, group: &Group, is_merged: bool) {
        let shape = group.link.shape();
        let is_a_name = match shape.kind {
            Kind::Newtype(_) => shape.family != 0 && !is_merged,
            Kind::Optional(_) | Kind::Wire(..) | Kind::Enclosing { .. } => !is_merged,
            _ => false,
        };
        let hides = shape.hides || (is_a_name && !shape.guarded && masks_a_sample(group.link));
        if is_a_name && (shape.guarded || hides) {
            self.newtype.get_or_insert((shape, hides));
        }
        self.is_whole |= shape.guarded && !is_a_name;
        for part in &group.parts {
            if let Part::Merged(field, _, inner) = part {
                self.is_whole |= field.is_some_and(|field| field.guarded) && !is_a_name;
                self.add(inner, !is_a_name);
            }
        }
        group.variants.iter().for_each(|variant| self.add(variant, true));
    }

    /// `is_enclosed` says that the value is in a derived partial, which can apply a serializer.
    #[inline]
    pub(super) fn holds_back(&self, is_enclosed: bool) -> bool {
        self.is_whole || self.newtype.is_some_and(|(_, hides)| hides || is_enclosed)
    }

    /// Whether a partial that has no serializer of its own would show more of `json` than its type.
    pub(super) fn would_expose(&self, json: &str) -> bool {
        self.newtype.is_some_and(|(shape, hides)| hides && is_unchanged(shape, json) != Some(true))
    }
}

/// A derive cannot see a `Serialize` that is written by hand, but a sample shows what it does.
fn masks_a_sample(newtype: Link) -> bool {
    let sample = match newtype.bare().kind {
        Kind::Text => r#""A sample of 0123456789 that is too long to be left as it is""#,
        Kind::Integer { .. } | Kind::Float { .. } => "97",
        _ => return false,
    };
    is_unchanged(newtype.shape(), sample) == Some(false)
}

/// Whether the value that `text` makes is serialized as that text, if it makes one.
fn is_unchanged(shape: &Shape, text: &str) -> Option<bool> {
    let read = json::parse(text).ok()?;
    let written = json::parse(&shape.reserialize?(read.root())?).ok()?;
    Some(meaning(read.root()) == meaning(written.root()))
}
