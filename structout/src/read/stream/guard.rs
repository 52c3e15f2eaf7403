//! Which values a stream holds back until they are whole, because the user's own code serializes
//! them. A mask on half a card number would show the wrong digits.

use std::ptr;

use super::sample::Sampler;
use crate::json::{self, Document};
use crate::read::table::{Group, Guard, Part, Table};
use crate::read::value::meaning;
use crate::shape::{Field, Kind, Link, Shape};

impl Guard {
    #[inline]
    pub(in crate::read) fn of(link: Link) -> &'static Self {
        let table = Table::of(link);
        table.guard.get_or_init(|| {
            let mut guard = Self::default();
            guard.add(&table.group, &table.group, false);
            guard
        })
    }

    fn add(&mut self, root: &Group, group: &Group, is_merged: bool) {
        let shape = group.link.shape();
        let is_a_name = match shape.kind {
            Kind::Newtype(_) => shape.family != 0 && !is_merged,
            Kind::Optional(_) | Kind::Wire(..) | Kind::Enclosing { .. } => !is_merged,
            _ => false,
        };
        let hides = shape.hides || masks_a_sample(group);
        if is_a_name && (shape.guarded || hides) {
            self.newtype.get_or_insert((shape, hides));
        }
        self.is_whole |= (shape.guarded || hides) && !is_a_name;
        self.masks |= hides && ptr::eq(group, root);
        for part in &group.parts {
            if let Part::Merged(field, _, inner) = part {
                self.is_whole |= field.is_some_and(|field| field.guarded) && !is_a_name;
                self.add(root, inner, !is_a_name);
            }
        }
        group.variants.iter().for_each(|variant| self.add(root, variant, true));
    }

    /// Whether a value must be whole before it is shown. `is_enclosed` says that it is inside a
    /// derived partial, which can apply a serializer.
    #[inline]
    pub(super) fn holds_back(&self, is_enclosed: bool) -> bool {
        self.is_whole || self.newtype.is_some_and(|(_, hides)| hides || is_enclosed)
    }

    /// Whether showing `json` as it is would reveal what the type's own `Serialize` hides.
    pub(super) fn would_expose(&self, json: &str) -> bool {
        self.newtype.is_some_and(|(shape, hides)| hides && is_unchanged(shape, json) != Some(true))
    }
}

/// Whether a type's `Serialize` hides or changes what the type holds. A derive cannot see that for
/// a conversion or a handwritten impl, so it is tried on a made-up sample.
fn masks_a_sample(group: &Group) -> bool {
    let (link, shape) = (group.link, group.link.shape());
    let is_converted = shape.is_conversion()
        || matches!(shape.fields(), [only] if only.link.shape().is_conversion());
    let masks =
        |sample: Option<String>, variant| Some(!shows_its_fields(group, variant, &sample?)?);
    match shape.kind {
        _ if shape.reserialize.is_none() => false,
        // Such a newtype is not tested, since the type inside it has a guard of its own.
        Kind::Newtype(_) if !is_converted && !is_plain(link.bare()) => false,
        Kind::Newtype(_) => {
            Sampler::default().value(link).and_then(|it| is_unchanged(shape, &it)) == Some(false)
        }
        Kind::Enum(..) => (0..group.variants.len()).any(|index| {
            masks(Sampler::default().variant(group, index), Some(index)) == Some(true)
        }),
        _ => masks(Sampler::default().value(link), None) == Some(true),
    }
}

/// Whether the value that is read from `text` serializes with every field that serde's attributes
/// say it should have, unchanged.
fn shows_its_fields(group: &Group, variant: Option<usize>, text: &str) -> Option<bool> {
    let documents = round_trip(group.link.shape(), text)?;
    let ([mut read, mut written], mut owner) =
        (documents.each_ref().map(Document::root), group.link);
    if let Some(index) = variant {
        let (variant, own) = (group.variant(index), &group.variants[index]);
        let name = serde_json::to_string(variant.serialized?).ok()?;
        if !variant.untagged && !written.to_string().contains(&name) {
            return Some(false);
        }
        if own.key().is_some() && variant.content.is_some() {
            [read, written] = [read, written]
                .map(|json| json.entries().last().map_or(json, |(_, content)| content));
        }
        owner = variant.link();
    }
    let is_shown = |field: &Field| field.serialized.is_some() && !field.guarded && !field.flatten;
    let is_kept = |field: &Field| {
        let own = read.entries().find(|(key, _)| *key == field.name).map(|(_, own)| meaning(own));
        match written.entries().find(|(key, _)| Some(*key) == field.serialized) {
            Some((_, shown)) => !is_plain(field.link.shape()) || own == Some(meaning(shown)),
            None => field.omits_empty && matches!(own.as_deref(), Some("null" | "[]" | "{}")),
        }
    };
    let fields = owner.shape().fields();
    Some(match owner.shape().kind {
        Kind::Struct(_) => fields.iter().filter(|field| is_shown(field)).all(is_kept),
        Kind::Null => true,
        _ if fields
            .iter()
            .all(|it| is_shown(it) && !it.omits_empty && is_plain(it.link.shape())) =>
        {
            meaning(read) == meaning(written)
        }
        _ => true,
    })
}

/// Whether serde writes this shape as it reads it, with no code of the user's.
fn is_plain(shape: &Shape) -> bool {
    match shape.kind {
        Kind::Optional(inner) | Kind::List(inner) => is_plain(inner.shape()),
        Kind::Text => shape.probe.is_none(),
        kind => matches!(kind, Kind::Bool | Kind::Integer { .. } | Kind::Float { .. }),
    }
}

/// Whether reading `text` and serializing the value gives the same JSON, or `None` if either fails.
fn is_unchanged(shape: &Shape, text: &str) -> Option<bool> {
    let [read, written] = round_trip(shape, text)?;
    Some(meaning(read.root()) == meaning(written.root()))
}

/// Returns `text` as JSON, and the JSON that results from reading it and serializing the value.
fn round_trip(shape: &Shape, text: &str) -> Option<[Document; 2]> {
    let read = json::parse(text).ok()?;
    let written = json::parse(&shape.reserialize?(read.root())?).ok()?;
    Some([read, written])
}
