//! Whether an item from a part's context is a copy of another part's item.

use serde_json::Value;

use super::merge::Merger;
use super::node::{Item, Node};
use super::split::{Part, Side};

#[derive(Clone, Copy)]
pub(super) enum Likeness {
    PlaceAndValue,
    Place,
    /// Their quotes have the same words, and the place of one is not certain.
    Words,
    Overlap,
    /// Neither has a quote of its own, and they are equal.
    Value,
}

impl Likeness {
    pub(super) const ALL: [Self; 5] =
        [Self::PlaceAndValue, Self::Place, Self::Words, Self::Overlap, Self::Value];

    pub(super) fn holds(
        self,
        stray: &Item,
        other: &Item,
        has_equal_value: bool,
        merger: &Merger<'_>,
    ) -> bool {
        let words = |item: &Item| item.anchor.clone().map(|anchor| &merger.text[anchor]);
        match (self, &stray.anchor) {
            (Self::PlaceAndValue, anchor) => *anchor == other.anchor && has_equal_value,
            (Self::Value, _) => has_equal_value && stray.has_no_quote(),
            (_, None) => false,
            (Self::Place, _) => stray.anchor == other.anchor,
            (Self::Words, _) => {
                stray.alternatives.len() + other.alternatives.len() > 0
                    && words(stray) == words(other)
            }
            (Self::Overlap, Some(anchor)) => {
                let mut places = [anchor].into_iter().chain(&stray.alternatives);
                places.any(|place| other.node.quotes_from(merger.document, place))
            }
        }
    }
}

/// Whether `stray` only shares a quote with `other`, as rows share a heading: for some field it quotes its own
/// `part`, where `other` quotes something else.
pub(super) fn is_another_item(
    stray: &Item,
    part: &Part,
    other: &Item,
    has_equal_value: bool,
    merger: &Merger<'_>,
) -> bool {
    if has_equal_value {
        return false;
    }
    let others = other.node.quotes(stray.is_anchored_inside);
    stray.node.quotes(stray.is_anchored_inside).into_iter().any(|(field, quote)| {
        quote.source == merger.document
            && part.side_of(&quote.range) == Side::Own
            && others.iter().any(|(other_field, _)| *other_field == field)
            && !other.node.quotes_from(merger.document, &quote.range)
    })
}

/// Whether a list in the `copy` of an undivided item has a text that the `original` lacks, and that stands only
/// in the copy's part. Dropping the copy would then shorten that list.
pub(super) fn lengthens_a_list(copy: (&Item, &Part), original: (&Item, &Part), text: &str) -> bool {
    let entries = |item: &Item| {
        let mut entries = Vec::new();
        if let Node::Single(single) = &item.node {
            listed_texts(
                serde_json::from_str(&single.json).unwrap_or_default(),
                false,
                &mut entries,
            );
        }
        entries
    };
    let known = entries(original.0);
    let stands_in = |part: &Part, entry: &str| text[part.own.clone()].contains(entry);
    (entries(copy.0).iter())
        .any(|it| !known.contains(it) && stands_in(copy.1, it) && !stands_in(original.1, it))
}

fn listed_texts(value: Value, is_in_list: bool, out: &mut Vec<String>) {
    match value {
        Value::String(text) if is_in_list => out.push(text),
        Value::Array(items) => items.into_iter().for_each(|it| listed_texts(it, true, out)),
        Value::Object(members) => {
            members.into_iter().for_each(|(_, it)| listed_texts(it, is_in_list, out))
        }
        _ => {}
    }
}
