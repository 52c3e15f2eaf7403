//! A part's answer, whose quotes of the document have their ranges in the whole text.

use std::collections::HashMap;
use std::ops::Range;

use super::split::{Part, Side};
use crate::Quote;
use crate::excerpt::Single;

pub(super) enum Node {
    Absent { is_null: bool },
    Single(Single),
    Object(Vec<(String, Node)>),
    List { items: Vec<Item>, is_set: bool },
}

pub(super) struct Item {
    pub(super) node: Node,
    /// The quote that says where the item is.
    pub(super) anchor: Option<Range<usize>>,
    /// The anchor is that of an item inside this one, which may begin earlier.
    pub(super) is_anchored_inside: bool,
    /// The places that the anchor may have, if it has several.
    pub(super) alternatives: Vec<Range<usize>>,
    /// The anchor may be in the part or in its context.
    pub(super) is_in_doubt: bool,
    pub(super) is_continued: bool,
    /// The item is from the context, so another part may have it too.
    pub(super) is_stray: bool,
}

pub(super) fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

impl Item {
    /// Whether it has no quote outside the lists that it is divided into.
    pub(super) fn has_no_quote(&self) -> bool {
        self.node.quotes(false).is_empty()
    }

    /// Its value and the places of its quotes, if some lie outside `part`, where other parts see them too.
    pub(super) fn footprint(
        &self,
        part: &Part,
        document: &str,
    ) -> Option<(String, Vec<Range<usize>>)> {
        let quotes = Vec::from_iter(self.node.quotes(false).into_iter().map(|(_, quote)| quote));
        let is_outside =
            |it: &&Quote| it.source != document || part.side_of(&it.range) != Side::Own;
        let places = || quotes.iter().map(|quote| quote.range.clone()).collect();
        quotes.iter().any(is_outside).then(|| (self.node.identity(), places()))
    }
}

impl Node {
    /// What tells an item with no quote from others: its values, outside the lists that it is divided into.
    pub(super) fn identity(&self) -> String {
        match self {
            Self::Single(single) => single.meaning.clone(),
            Self::Object(members) => {
                let member = |(key, node): &(String, Self)| format!("{key:?}:{}", node.identity());
                format!("{{{}}}", Vec::from_iter(members.iter().map(member)).join(","))
            }
            _ => String::new(),
        }
    }

    /// Its quotes, each with the path of its field. Those in lists are left out unless `enters_lists`.
    pub(super) fn quotes(&self, enters_lists: bool) -> Vec<(String, &Quote)> {
        match self {
            Self::Single(single) => {
                single.citations.iter().map(|it| (it.quote.pointer.clone(), &it.quote)).collect()
            }
            Self::Object(members) => {
                let mut quotes = Vec::new();
                for (key, member) in members {
                    let inner = member.quotes(enters_lists).into_iter();
                    quotes.extend(inner.map(|(path, quote)| (format!("{key:?}{path}"), quote)));
                }
                quotes
            }
            Self::List { items, .. } if enters_lists => {
                items.iter().flat_map(|item| item.node.quotes(true)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Whether any quote of `document` in it overlaps `range`.
    pub(super) fn quotes_from(&self, document: &str, range: &Range<usize>) -> bool {
        match self {
            Self::Absent { .. } => false,
            Self::Single(single) => (single.citations.iter())
                .any(|it| it.quote.source == document && overlap(&it.quote.range, range)),
            Self::Object(members) => members.iter().any(|it| it.1.quotes_from(document, range)),
            Self::List { items, .. } => items.iter().any(|it| it.node.quotes_from(document, range)),
        }
    }

    /// This answer, with what a `later` one that was shown less context says of its items in doubt.
    /// All else stays, as it may rest on that context.
    pub(super) fn settled_by(self, later: Self, document: &str) -> Self {
        match (self, later) {
            (own, _) if !own.has_doubt() => own,
            (Self::Object(members), Self::Object(later)) => {
                let mut later = HashMap::<_, _>::from_iter(later);
                let settle = |(key, member): (String, Self)| match later.remove(&key) {
                    Some(later) => (key, member.settled_by(later, document)),
                    None => (key, member),
                };
                Self::Object(members.into_iter().map(settle).collect())
            }
            (Self::List { items, is_set }, Self::List { items: later, .. }) => {
                Self::List { items: settled_items(items, later, document), is_set }
            }
            (Self::List { items, is_set }, _) => {
                Self::List { items: settled_items(items, Vec::new(), document), is_set }
            }
            (Self::Object(members), _) => {
                let nothing = || Self::Absent { is_null: true };
                let settle = |(key, it): (String, Self)| (key, it.settled_by(nothing(), document));
                Self::Object(members.into_iter().map(settle).collect())
            }
            (own, _) => own,
        }
    }

    fn has_doubt(&self) -> bool {
        match self {
            Self::Object(members) => members.iter().any(|(_, member)| member.has_doubt()),
            Self::List { items, .. } => {
                items.iter().any(|it| it.is_in_doubt || it.node.has_doubt())
            }
            _ => false,
        }
    }
}

/// The `later` items, each with the values of the `first` item at its place.
fn settled_items(first: Vec<Item>, mut later: Vec<Item>, document: &str) -> Vec<Item> {
    type Place = (bool, Option<Range<usize>>);
    let place =
        |item: &Item| (item.is_continued, item.anchor.clone().filter(|_| !item.is_continued));
    let mut earlier: HashMap<Place, Vec<Item>> = HashMap::new();
    for item in first {
        earlier.entry(place(&item)).or_default().push(item);
    }
    let mut indices: HashMap<Place, Vec<usize>> = HashMap::new();
    for (index, item) in later.iter().enumerate() {
        indices.entry(place(item)).or_default().push(index);
    }
    for (place, indices) in indices {
        let Some(items) = earlier.remove(&place) else { continue };
        let are_equal = items.windows(2).all(|it| {
            matches!(it[0].node, Node::Single(_)) && it[0].node.identity() == it[1].node.identity()
        });
        if items.len() == indices.len() || are_equal && place.1.is_some() {
            for (item, index) in items.into_iter().zip(indices) {
                let node =
                    std::mem::replace(&mut later[index].node, Node::Absent { is_null: true });
                later[index].node = item.node.settled_by(node, document);
            }
        }
    }
    // An item that was certainly the part's own is not lost because the later answer lacks it.
    let is_lost = |item: &Item| {
        let is_given = |anchor| later.iter().any(|it| it.node.quotes_from(document, anchor));
        !(item.is_stray || item.is_in_doubt || item.node.has_doubt())
            && item.anchor.as_ref().is_some_and(|anchor| !is_given(anchor))
    };
    let mut lost = Vec::from_iter(earlier.into_values().flatten().filter(is_lost));
    lost.sort_by_key(|item| item.anchor.as_ref().map(|anchor| (anchor.start, anchor.end)));
    later.append(&mut lost);
    later
}
