//! Divides the JSON that the guide has made of an answer into pieces.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use structout_core::json::{self, Json, Value};
use structout_core::shape::{Marker, Tagging};

use super::outline::{Member, Outline, Relaxed};
use super::piece::{Citation, Item, Piece, Single, Slot};
use crate::Quote;
use crate::read::{Claim, Context, meaning};

pub(super) fn piece(
    plain: Json<'_>,
    relaxed: &Relaxed,
    claims: &[Claim],
    context: &Context<'_>,
) -> Piece {
    let divider = Divider { claims, occurrences: context.occurrences(claims) };
    let piece = divider.value(plain, &relaxed.outline);
    if plain.is_null() || relaxed.is_optional && is_empty(&piece, &relaxed.outline) {
        return Piece::Absent { is_null: true };
    }
    piece
}

/// Whether `piece` says nothing. The key of a variant or of a map says something, and a field's does not.
fn is_empty(piece: &Piece, outline: &Outline) -> bool {
    match (piece, outline) {
        (Piece::Absent { .. }, _) => true,
        (Piece::Single(_), _) | (_, Outline::Variants(..)) => false,
        (Piece::Object(pieces), Outline::Fields(members)) => {
            let mut pairs = pieces.iter().zip(members);
            pieces.len() == members.len()
                && pairs.all(|(it, member)| is_empty(&it.1, &member.outline))
        }
        (Piece::Object(entries), _) => entries.is_empty(),
        (Piece::List { items, .. }, _) => items.is_empty(),
    }
}

struct Divider<'a> {
    /// In the order of their strings.
    claims: &'a [Claim],
    occurrences: Vec<Arc<[Range<usize>]>>,
}

impl Divider<'_> {
    fn value(&self, json: Json<'_>, outline: &Outline) -> Piece {
        match (outline, json.value()) {
            (Outline::Single(slot), _) => {
                let has_items = json.all().any(|it| it.value() == Value::List && it.size() > 1);
                self.single(json, slot.as_ref().filter(|_| !has_items))
            }
            (_, Value::Null) => Piece::Absent { is_null: true },
            (Outline::Fields(members), Value::Object) => self.object(json, members, None),
            (Outline::Map(value), Value::Object) => {
                let entry = |(key, json): (&str, _)| (key.to_owned(), self.value(json, value));
                Piece::Object(json.entries().map(entry).collect())
            }
            (Outline::List { item, is_set, continued }, Value::List) => {
                let item = |json: Json<'_>| match (&**item, continued) {
                    (Outline::Fields(members), Some(key)) => Item {
                        piece: self.object(json, members, Some(key)),
                        is_continued: json
                            .get(key)
                            .is_some_and(|it| it.value() == Value::Bool(true)),
                    },
                    (Outline::Single(slot), _) => {
                        Item { piece: self.single(json, slot.as_ref()), is_continued: false }
                    }
                    _ => unreachable!("an item is divided only if it can be continued"),
                };
                Piece::List { items: json.children().map(item).collect(), is_set: *is_set }
            }
            (Outline::Variants(tagging, variants), Value::Object) => {
                self.variant(json, *tagging, variants)
            }
            _ => self.single(json, None),
        }
    }

    /// `added_key` is one that the output's own type does not have.
    fn object(&self, json: Json<'_>, members: &[Member], added_key: Option<&str>) -> Piece {
        let mut pieces = Vec::new();
        for Member { key, outline, is_optional, needs_null } in members {
            let piece = json.get(key).map(|json| self.value(json, outline));
            let is_nothing = |piece: &Piece| {
                *is_optional && matches!(piece, Piece::Object(_)) && is_empty(piece, outline)
            };
            let piece = piece.filter(|piece| !is_nothing(piece));
            pieces
                .push(((*key).to_owned(), piece.unwrap_or(Piece::Absent { is_null: *needs_null })));
        }
        let listed =
            HashSet::<_>::from_iter(members.iter().map(|member| member.key).chain(added_key));
        let others = json.entries().filter(|(key, _)| !listed.contains(key));
        pieces.extend(others.map(|(key, json)| (key.to_owned(), self.single(json, None))));
        Piece::Object(pieces)
    }

    fn variant(&self, json: Json<'_>, tagging: Tagging, variants: &[(&str, Outline)]) -> Piece {
        let name = match tagging {
            Tagging::External => json.entries().next().map(|(key, _)| key),
            Tagging::Internal(tag) | Tagging::Adjacent(tag, _) => {
                json.get(tag).and_then(|it| it.all_strings().next())
            }
        };
        let Some((name, outline)) = variants.iter().find(|(own, _)| Some(*own) == name) else {
            return self.single(json, None);
        };
        let content_key = match tagging {
            Tagging::Internal(_) => return self.value(json, outline),
            Tagging::Adjacent(_, content) => content,
            Tagging::External => name,
        };
        let member = |(key, json): (&str, _)| {
            let outline = if key == content_key { outline } else { &Outline::Single(None) };
            (key.to_owned(), self.value(json, outline))
        };
        Piece::Object(json.entries().map(member).collect())
    }

    fn single(&self, json: Json<'_>, slot: Option<&Slot>) -> Piece {
        let first = self.claims.partition_point(|claim| claim.index < json.index());
        let end = self.claims.partition_point(|claim| claim.index < json.index() + json.size());
        let indices = Vec::from_iter(self.claims[first..end].iter().map(|claim| claim.index));
        let mut citations = Vec::new();
        for (at, (pointer, _)) in (first..end).zip(json.locate(&indices)) {
            let occurrences = Arc::clone(&self.occurrences[at]);
            // A quote that stands nowhere is a fault, which is reported after this.
            let Some(range) = occurrences.first().cloned() else { continue };
            let is_ambiguous = occurrences.len() > 1;
            let quote = Quote { pointer, source: self.claims[at].source, range, is_ambiguous };
            citations.push(Citation { quote, occurrences });
        }
        let mut text = String::new();
        write(json, &mut text);
        let meaning = json::parse(&text).map_or_else(|_| text.clone(), |it| meaning(it.root()));
        Piece::Single(Single { json: text, meaning, citations, slot: slot.cloned() })
    }
}

/// Writes the guide's JSON so that the guide reads it as the same value again.
fn write(json: Json<'_>, out: &mut String) {
    match json.value() {
        Value::Null if json.is_some_null() => *out += &Marker::Clear.json(),
        Value::List => {
            out.push('[');
            for (index, item) in json.children().enumerate() {
                out.extend((index > 0).then_some(','));
                write(item, out);
            }
            out.push(']');
        }
        Value::Object => {
            let mut entries = json.entries().peekable();
            let mut separator = "";
            out.push('{');
            while let Some((key, value)) = entries.next() {
                // A key that comes twice is a decoy, which only serde is to see.
                if entries.next_if(|(next, _)| *next == key).is_none() {
                    out.extend([separator, &value.key().to_string(), ":"]);
                    write(value, out);
                    separator = ",";
                }
            }
            out.push('}');
        }
        _ => *out += &json.to_string(),
    }
}
