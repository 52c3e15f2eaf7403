//! The shape of several cases: an enum of labels, or a union.

use std::collections::HashSet;

use structout_core::json::{Json, Value};
use structout_core::shape::{Field, Marker, Presence, Shape, Tagging, Variant};
use structout_core::text::names::{Likeness, letters};

use super::Depth;
use super::importer::{Built, Importer, JSON_TEXT, Key, MOST_WORK};
use crate::dynamic::cases::{Case, Sort};
use crate::dynamic::words::{Keywords, about, description};

/// The prefix of the key, such as `case_1`, that a union's case goes under if it looks like
/// another.
pub(in crate::dynamic) const CASE: &str = "case_";

impl<'a> Importer<'a> {
    /// One enum of the strings that `cases` list, or a plain string if a provider would refuse that.
    pub(super) fn labels(&mut self, cases: &[Case<'a>]) -> Option<Built> {
        let mut labels = Vec::new();
        let mut seen = HashSet::new();
        let mut shared = String::new();
        for case in cases {
            if self.work > MOST_WORK {
                return None;
            }
            // A schema describes each value of an enum by giving it a case of its own, so a label
            // takes its case's own notes.
            let own =
                &case.notes[if cases.len() > 1 { case.shared_notes } else { case.notes.len() }..];
            let mut about = description(self.source, own, &[]);
            // The keywords beside an `enum` can rule some of its values out.
            let words = self.quotes.keywords(Keywords::of(self.source, case));
            self.work += words.len() / 16;
            match cases {
                [_] => shared = words,
                _ => about = format!("{about}\n{words}").trim().to_owned(),
            }
            for value in case.values.iter().flatten() {
                if let Value::Text(name) = value.value()
                    && seen.insert(name)
                {
                    self.work += 1 + (name.len() + about.len()) / 16;
                    labels.push((name, Some(about.clone()).filter(|_| self.work <= MOST_WORK)?));
                }
            }
        }
        let folded: HashSet<String> =
            seen.iter().map(|name| letters(name, Likeness::Case).collect()).collect();
        let has_twins = folded.len() < labels.len();
        let is_refused = labels.len() > self.bounds.longest_enum
            || has_twins && !self.bounds.dialect.keeps_case
            || !labels.iter().all(|(name, _)| self.takes_literal(name));
        if is_refused {
            return match cases {
                [only] => self.case(only, false, Depth::ZERO),
                _ => None,
            };
        }
        self.has_twins |= has_twins;
        self.shared(union_key(cases, 0), true, Depth::ZERO, |this, _| {
            let variant = |(name, about)| {
                Variant::new(this.arena.text(name)).description(this.arena.text(about))
            };
            let variants: Vec<_> = labels.into_iter().map(variant).collect();
            let shape = Shape::one_of("", Tagging::External, this.arena.keep(variants));
            Some(Shape { description: this.arena.text(shared), ..shape })
        })
    }

    pub(super) fn union(&mut self, cases: &[Case<'a>], room: Depth) -> Option<Built> {
        let has_list = cases.iter().any(|case| case.sort == Sort::List);
        let inside = room.checked_sub(Depth::LEVEL)?;
        let key = union_key(cases, 1);
        let is_numbered = self.numbered.contains(&key);
        let holds_more =
            |case: &&Case<'_>| matches!(case.sort, Sort::Object | Sort::List | Sort::Nested);
        self.shared(key.clone(), true, room, |this, built| {
            let (listed, others): (Vec<_>, Vec<_>) = cases.iter().cloned().partition(has_labels);
            let mut variants = Vec::new();
            let mut seen = HashSet::new();
            let labels = (!listed.is_empty()).then_some(&*listed);
            for group in labels.into_iter().chain(others.chunks(1)) {
                let (part, notes) = match group {
                    [only] if only.sort == Sort::Null => {
                        (this.explicit_null(inside)?, &only.notes[only.shared_notes..])
                    }
                    [only] if is_numbered && holds_more(&only) => {
                        let part = this.case(only, false, inside.checked_sub(Depth::OBJECT)?)?;
                        (
                            this.under_a_number(part, variants.len() + 1),
                            &only.notes[only.shared_notes..],
                        )
                    }
                    [only] if !has_labels(only) => {
                        (this.case(only, has_list, inside)?, &only.notes[only.shared_notes..])
                    }
                    [only] => (this.labels(group)?, &only.notes[only.shared_notes..]),
                    _ => (this.labels(group)?, &[][..]),
                };
                built.include(part, Depth::LEVEL);
                if seen.insert(part.link.id) {
                    let content = this.newtype(Field::new("0", part.link), |shape| shape);
                    let about = this.text(description(this.source, notes, group));
                    variants.push(Variant::new("").untagged().content(content).description(about));
                }
            }
            let may_look_alike = |case: &&Case<'_>| holds_more(case) || case.sort == Sort::Null;
            if !is_numbered && cases.iter().filter(may_look_alike).count() > 1 {
                this.unions.push((key, built.link));
            }
            Some(Shape::one_of("", Tagging::External, this.arena.keep(variants)))
        })
    }

    /// The shape `{"set_to":null}`, which sets an optional property to null. A marker string would
    /// not do, as some schema takes any string as a value.
    pub(super) fn explicit_null(&mut self, room: Depth) -> Option<Built> {
        self.shared(vec![usize::MAX - 2], true, room, |this, built| {
            room.checked_sub(Depth::OBJECT)?;
            built.height = Depth::OBJECT;
            let field = Field::new(Marker::Clear.key(), this.arena.link(Shape::unit("")));
            let fields = this.arena.keep([Field { presence: Presence::Whole, ..field }]);
            let about = "This sets it to null. A plain null leaves it out.";
            Some(Shape::object("", fields).description(about))
        })
    }

    fn under_a_number(&mut self, part: Built, number: usize) -> Built {
        let field = Field::new(self.text(format!("{CASE}{number}")), part.link);
        let fields = self.arena.keep([Field { presence: Presence::Whole, ..field }]);
        let reserved = self.arena.reserve(JSON_TEXT);
        let family = reserved.link().id | 1;
        let shape = Shape::object("", fields).derived("part", family).checked_at(0);
        // SAFETY: only the link's id has been read.
        #[allow(unsafe_code)]
        let link = unsafe { reserved.fill(shape) };
        self.definitions.push(link);
        Built { link, height: part.height + Depth::OBJECT, ..part }
    }
}

pub(super) fn has_labels(case: &Case<'_>) -> bool {
    case.sort == Sort::Text && case.values.is_some()
}

/// The key of a shape for several cases. `mark` tells an enum of labels from a union, and both from
/// a single case. Of a case's notes, only those that reach the model count, so that each property
/// that holds one model or null has the same shape.
fn union_key(cases: &[Case<'_>], mark: usize) -> Key {
    let own = |case: &Case<'_>| {
        let is_told = |note: &&Json<'_>| about(**note).is_some() || note.get("default").is_some();
        let notes = case.notes[case.shared_notes..].iter().filter(is_told).map(|note| note.index());
        Vec::from_iter(case.key().into_iter().chain(notes).chain([usize::MAX - mark]))
    };
    cases.iter().flat_map(own).collect()
}
