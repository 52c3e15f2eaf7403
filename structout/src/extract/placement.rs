//! Gives each quote of a part's answer its place in the whole text, and so finds whose each item is.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::split::{Part, Side};
use crate::excerpt::{self, Citation, Piece, Single};

/// A part's answer, whose quotes of the document have their ranges in the whole text.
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
    /// The places that the anchor may have, if it has several.
    pub(super) alternatives: Vec<Range<usize>>,
    pub(super) is_continued: bool,
    /// The item is from the context, so another part may have it too.
    pub(super) is_stray: bool,
}

pub(super) struct Placed {
    pub(super) node: Node,
    /// What to show of the text in a second reading, if an item may or may not be the part's own.
    pub(super) less_context: Option<Range<usize>>,
}

pub(super) fn place(piece: Piece, part: &Part, document: &str) -> Placed {
    let mut placer = Placer { part, document, without_rivals: part.shown.clone(), needed_end: 0 };
    let node = placer.node(piece, None);
    let Range { start, end } = placer.without_rivals;
    let shown = start..end.max(placer.needed_end);
    Placed { node, less_context: Some(shown).filter(|shown| *shown != part.shown) }
}

/// How many of a quote's possible places are kept from each end, so that a repetitive text takes no more memory.
const MOST_ALTERNATIVES: usize = 8;

type Places = Arc<[Range<usize>]>;

struct Placer<'a> {
    part: &'a Part,
    document: &'a str,
    /// The part with as much context as has no second place for a quote that is in doubt.
    without_rivals: Range<usize>,
    /// Where the last quote of the part's own items ends.
    needed_end: usize,
}

impl Placer<'_> {
    fn in_whole(&self, range: &Range<usize>) -> Range<usize> {
        range.start + self.part.shown.start..range.end + self.part.shown.start
    }

    fn side_of(&self, range: &Range<usize>) -> Side {
        self.part.side_of(&self.in_whole(range))
    }

    /// Each quote takes the occurrence that is nearest to `anchor`, or else the first in the part.
    fn node(&mut self, piece: Piece, anchor: Option<&Range<usize>>) -> Node {
        match piece {
            Piece::Absent { is_null } => Node::Absent { is_null },
            Piece::Single(mut single) => {
                for citation in &mut single.citations {
                    if citation.quote.source == self.document {
                        citation.quote.range = self.nearest(&citation.occurrences, anchor);
                    }
                }
                Node::Single(single)
            }
            Piece::Object(members) => Node::Object(
                members.into_iter().map(|(key, piece)| (key, self.node(piece, anchor))).collect(),
            ),
            Piece::List { items, is_set } => Node::List { items: self.items(items), is_set },
        }
    }

    fn nearest(&mut self, places: &[Range<usize>], anchor: Option<&Range<usize>>) -> Range<usize> {
        let own = || places.iter().find(|place| self.side_of(place) == Side::Own);
        let place = match anchor {
            Some(anchor) => {
                let next = places.partition_point(|place| place.start < anchor.start);
                let around = &places[next.saturating_sub(1)..places.len().min(next + 1)];
                let gap = |it: &&Range<usize>| {
                    let gap =
                        it.start.saturating_sub(anchor.end) + anchor.start.saturating_sub(it.end);
                    (gap, it.start.abs_diff(anchor.start))
                };
                around.iter().min_by_key(gap)
            }
            None => own().or(places.first()),
        };
        let place = self.in_whole(place.expect("a quote has a place"));
        if anchor.is_some_and(|anchor| self.side_of(anchor) == Side::Own) {
            self.needed_end = self.needed_end.max(place.end);
        }
        place
    }

    fn items(&mut self, items: Vec<excerpt::Item>) -> Vec<Item> {
        let longest = |item: &excerpt::Item| {
            let quote = longest_quote(&item.piece, self.document).filter(|_| !item.is_continued);
            quote.map(|citation| Arc::clone(&citation.occurrences))
        };
        let places = Vec::from_iter(items.iter().map(longest));
        let mut anchors = self.anchors(&Vec::from_iter(places.iter().flatten())).into_iter();
        let mut placed = Vec::new();
        for (item, places) in items.into_iter().zip(&places) {
            let (own_anchor, possible) = places.as_ref().and_then(|_| anchors.next()).unzip();
            let node = self.node(item.piece, own_anchor.as_ref());
            let anchor = own_anchor.map(|it| self.in_whole(&it)).or_else(|| first_anchor(&node));
            let alternatives = self.near_a_cut(possible.unwrap_or_default());
            let is_stray = !item.is_continued
                && anchor.as_ref().is_some_and(|anchor| self.part.side_of(anchor) != Side::Own);
            placed.push(Item {
                node,
                anchor,
                alternatives,
                is_continued: item.is_continued,
                is_stray,
            });
        }
        placed
    }

    /// The first and the last few of several `places`, in the whole text.
    fn near_a_cut(&self, places: &[Range<usize>]) -> Vec<Range<usize>> {
        if places.len() < 2 {
            return Vec::new();
        }
        let (first, rest) = places.split_at(places.len().min(MOST_ALTERNATIVES));
        let last = &rest[rest.len().saturating_sub(MOST_ALTERNATIVES)..];
        first.iter().chain(last).map(|place| self.in_whole(place)).collect()
    }

    /// Picks one place from each list, and gives it with all that it could be. Equal quotes take different
    /// ones where they can.
    fn anchors<'p>(&mut self, all: &[&'p Places]) -> Vec<(Range<usize>, &'p [Range<usize>])> {
        let in_order = in_order(all);
        let mut first_free: HashMap<*const Range<usize>, usize> = HashMap::new();
        let mut last_start = 0;
        let mut anchors = Vec::new();
        for (index, places) in all.iter().enumerate() {
            let possible = in_order.as_ref().map_or(0..places.len(), |all| all[index].clone());
            let Range { start, end } = self.prefer_own(places, possible);
            let free = first_free.entry(places.as_ptr()).or_default();
            let after_last = places.partition_point(|place| place.start < last_start);
            let chosen = start.max(*free).max(after_last).min(end - 1);
            *free = chosen + 1;
            last_start = if in_order.is_some() { places[chosen].start } else { 0 };
            anchors.push((places[chosen].clone(), &places[start..end]));
        }
        anchors
    }

    /// Narrows the `possible` places to those in the part, as the model was told to keep to it. If it has
    /// others too, the context that holds them is noted, so that a second reading can go without it.
    fn prefer_own(&mut self, places: &[Range<usize>], possible: Range<usize>) -> Range<usize> {
        let own_places = &places[possible.clone()];
        let first = own_places.partition_point(|place| self.side_of(place) == Side::Before);
        let end = own_places.partition_point(|place| self.side_of(place) != Side::After);
        let sides = [first > 0, first < end, end < own_places.len()];
        if sides.iter().filter(|has_place| **has_place).count() > 1 {
            if let Some(before) = first.checked_sub(1).map(|last| self.in_whole(&own_places[last]))
            {
                let start = before.end.min(self.part.own.start);
                self.without_rivals.start = self.without_rivals.start.max(start);
            }
            if let Some(after) = own_places.get(end).map(|place| self.in_whole(place)) {
                self.without_rivals.end = self.without_rivals.end.min(after.start);
            }
        }
        if first < end { possible.start + first..possible.start + end } else { possible }
    }
}

/// The places that each quote can have if they all come in the order of the text, or `None` if they cannot.
fn in_order(all: &[&Places]) -> Option<Vec<Range<usize>>> {
    let mut possible = Vec::new();
    let mut earliest = 0;
    for places in all {
        let first = places.partition_point(|place| place.start < earliest);
        earliest = places.get(first)?.start;
        possible.push(first..places.len());
    }
    let mut latest = usize::MAX;
    for (places, possible) in all.iter().zip(&mut possible).rev() {
        possible.end = places.partition_point(|place| place.start <= latest);
        latest = places[possible.end - 1].start;
    }
    Some(possible)
}

/// The longest quote of `document` in an item, outside the lists that it is divided into.
fn longest_quote<'a>(piece: &'a Piece, document: &str) -> Option<&'a Citation> {
    let length = |citation: &&Citation| citation.quote.range.len();
    match piece {
        Piece::Single(single) => single
            .citations
            .iter()
            .rev()
            .filter(|it| it.quote.source == document)
            .max_by_key(length),
        Piece::Object(members) => members
            .iter()
            .rev()
            .filter_map(|(_, it)| longest_quote(it, document))
            .max_by_key(length),
        _ => None,
    }
}

/// The first anchor in the lists of an item that has no quote of its own.
fn first_anchor(node: &Node) -> Option<Range<usize>> {
    let anchors = match node {
        Node::Object(members) => {
            Vec::from_iter(members.iter().filter_map(|(_, it)| first_anchor(it)))
        }
        Node::List { items, .. } => items.iter().filter_map(|item| item.anchor.clone()).collect(),
        _ => Vec::new(),
    };
    anchors.into_iter().min_by_key(|anchor| anchor.start)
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

    /// Whether any quote of `document` in it overlaps `range`.
    pub(super) fn quotes(&self, document: &str, range: &Range<usize>) -> bool {
        match self {
            Self::Absent { .. } => false,
            Self::Single(single) => single.citations.iter().any(|Citation { quote, .. }| {
                quote.source == document
                    && quote.range.start < range.end
                    && range.start < quote.range.end
            }),
            Self::Object(members) => members.iter().any(|(_, node)| node.quotes(document, range)),
            Self::List { items, .. } => items.iter().any(|item| item.node.quotes(document, range)),
        }
    }
}
