//! Gives each quote of a part's answer its place in the whole text, and so finds whose each item is.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::node::{Item, Node};
use super::split::{Part, Side};
use crate::excerpt::{self, Citation, Piece};

pub(super) struct Placed {
    pub(super) node: Node,
    pub(super) sequel: Option<Sequel>,
}

/// The second reading of a part with an item that may or may not be its own.
pub(super) enum Sequel {
    /// The item's quote stands in the context too, which is then left out.
    WithLessContext(Part),
    /// The item's anchor is before the part, and another may be in it. With all the items from there on,
    /// it shows whether that is a heading which they share.
    FromStart(Part),
}

pub(super) fn place(piece: Piece, part: &Part, document: &str) -> Placed {
    let mut placer = Placer {
        part,
        document,
        without_rivals: part.shown.clone(),
        needed: part.own.clone(),
        reached: HashMap::new(),
        may_quote_a_heading: false,
    };
    let node = placer.node(piece, None, "");
    let Placer { without_rivals, needed, may_quote_a_heading, .. } = placer;
    let shown = without_rivals.start.min(needed.start)..without_rivals.end.max(needed.end);
    let from_start =
        part.asking_from_start().filter(|_| may_quote_a_heading).map(Sequel::FromStart);
    let less_context = (shown != part.shown).then(|| Sequel::WithLessContext(part.showing(shown)));
    Placed { node, sequel: from_start.or(less_context) }
}

/// How many of a quote's possible places are kept from each end, so that a repetitive text takes no more memory.
const MOST_ALTERNATIVES: usize = 8;

type Places = Arc<[Range<usize>]>;

struct Placer<'a> {
    part: &'a Part,
    document: &'a str,
    /// The part with as much context as has no second place for a quote that is in doubt.
    without_rivals: Range<usize>,
    /// The part with all that its own items quote.
    needed: Range<usize>,
    /// For the path of each list, how far its items have come in the items that hold such a list.
    reached: HashMap<String, usize>,
    may_quote_a_heading: bool,
}

/// The place that has been picked for an item.
struct Anchor<'a> {
    place: Range<usize>,
    possible: &'a [Range<usize>],
    is_in_doubt: bool,
}

impl Placer<'_> {
    fn in_whole(&self, range: &Range<usize>) -> Range<usize> {
        range.start + self.part.shown.start..range.end + self.part.shown.start
    }

    fn side_of(&self, range: &Range<usize>) -> Side {
        self.part.side_of(&self.in_whole(range))
    }

    /// Each quote takes the occurrence that is nearest to `anchor`, or else the first in the part.
    fn node(&mut self, piece: Piece, anchor: Option<&Range<usize>>, path: &str) -> Node {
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
            Piece::Object(members) => {
                let member = |(key, piece)| {
                    let node = self.node(piece, anchor, &format!("{path}{key:?}"));
                    (key, node)
                };
                Node::Object(members.into_iter().map(member).collect())
            }
            Piece::List { items, is_set } => {
                let start = anchor.map_or(0, |anchor| anchor.start);
                Node::List { items: self.items(items, start, path), is_set }
            }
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
            self.needed = self.needed.start.min(place.start)..self.needed.end.max(place.end);
        }
        place
    }

    /// `start` is where the item that holds the list has its anchor.
    fn items(&mut self, items: Vec<excerpt::Item>, start: usize, path: &str) -> Vec<Item> {
        let places = anchoring_quotes(&items, self.document);
        let start = self.reached.get(path).map_or(start, |reached| start.max(*reached));
        let anchors = self.anchors(&Vec::from_iter(places.iter().flatten()), start);
        if let Some(last) = anchors.last() {
            self.reached.insert(path.to_owned(), last.place.start + 1);
        }
        let mut anchors = anchors.into_iter();
        let inside = format!("{path}*");
        let mut placed = Vec::new();
        for (excerpt::Item { piece, is_continued, .. }, places) in items.into_iter().zip(&places) {
            let own = places.as_ref().and_then(|_| anchors.next());
            if own.as_ref().is_some_and(|anchor| self.side_of(&anchor.place) == Side::Before) {
                let others = citations(&piece, self.document).into_iter().map(|it| &it.occurrences);
                let others = others.filter(|other| Some(*other) != places.as_ref());
                self.may_quote_a_heading |=
                    others.flat_map(|it| it.iter()).any(|it| self.side_of(it) == Side::Own);
            }
            let node = self.node(piece, own.as_ref().map(|it| &it.place), &inside);
            let anchor =
                own.as_ref().map(|it| self.in_whole(&it.place)).or_else(|| first_anchor(&node));
            let is_stray = !is_continued
                && anchor.as_ref().is_some_and(|anchor| self.part.side_of(anchor) != Side::Own);
            placed.push(Item {
                node,
                is_anchored_inside: own.is_none() && anchor.is_some(),
                anchor,
                alternatives: self.near_a_cut(own.as_ref().map_or(&[], |it| it.possible)),
                is_in_doubt: own.is_some_and(|it| it.is_in_doubt),
                is_continued,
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

    /// Picks one place from each list, at `start` or later if all can be. Equal quotes take different ones
    /// where they can.
    fn anchors<'p>(&mut self, all: &[&'p Places], start: usize) -> Vec<Anchor<'p>> {
        let attempts = [(start, 1), (start, 0), (0, 1), (0, 0)];
        let in_order = attempts.into_iter().find_map(|(start, step)| in_order(all, start, step));
        let mut first_free: HashMap<*const Range<usize>, usize> = HashMap::new();
        let mut last_start = 0;
        let mut anchors = Vec::new();
        for (index, places) in all.iter().enumerate() {
            let possible = in_order.as_ref().map_or(0..places.len(), |all| all[index].clone());
            let (Range { start, end }, is_in_doubt) = self.prefer_own(places, possible);
            let free = first_free.entry(places.as_ptr()).or_default();
            let after_last = places.partition_point(|place| place.start < last_start);
            let chosen = start.max(*free).max(after_last).min(end - 1);
            *free = chosen + 1;
            last_start = if in_order.is_some() { places[chosen].start } else { 0 };
            anchors.push(Anchor {
                place: places[chosen].clone(),
                possible: &places[start..end],
                is_in_doubt,
            });
        }
        anchors
    }

    /// Narrows the places that the order leaves `possible` to those in the part, as the model was told to keep
    /// to it. Unless both speak for the part, a quote that also stands in the context is in doubt. That
    /// context is noted, so that a second reading can go without it.
    fn prefer_own(
        &mut self,
        places: &[Range<usize>],
        possible: Range<usize>,
    ) -> (Range<usize>, bool) {
        let first = places.partition_point(|place| self.side_of(place) == Side::Before);
        let end = places.partition_point(|place| self.side_of(place) != Side::After);
        let may_be_before = possible.start < first;
        let may_be_after = possible.end > end;
        let sides = [may_be_before, first < end, may_be_after];
        let is_in_doubt = sides.iter().filter(|has_place| **has_place).count() > 1;
        if is_in_doubt && may_be_before {
            let start = self.in_whole(&places[first - 1]).end.min(self.part.own.start);
            self.without_rivals.start = self.without_rivals.start.max(start);
        }
        if is_in_doubt && may_be_after {
            self.without_rivals.end =
                self.without_rivals.end.min(self.in_whole(&places[end]).start);
        }
        let own = first.max(possible.start)..end.min(possible.end);
        (if own.is_empty() { possible } else { own }, is_in_doubt)
    }
}

/// The places that each quote can have if they all come in the order of the text, from `start` on, or `None`
/// if they cannot. A quote is at least `step` bytes after an equal one just before it.
fn in_order(all: &[&Places], start: usize, step: usize) -> Option<Vec<Range<usize>>> {
    let are_equal = |pair: &[&Places]| pair[0].first() == pair[1].first();
    let steps = Vec::from_iter(all.windows(2).map(|pair| if are_equal(pair) { step } else { 0 }));
    let step_after = |index: usize| steps.get(index).copied().unwrap_or(0);
    let mut possible = Vec::new();
    let mut earliest = start;
    for (index, places) in all.iter().enumerate() {
        let first = places.partition_point(|place| place.start < earliest);
        earliest = places.get(first)?.start + step_after(index);
        possible.push(first..places.len());
    }
    let mut latest = usize::MAX;
    for (index, places) in all.iter().enumerate().rev() {
        let end = places.partition_point(|place| place.start + step_after(index) <= latest);
        possible[index].end = end;
        latest = places[end - 1].start;
    }
    Some(possible)
}

/// The places of the quote that says where each item is. It has a place for each of the items that quote it,
/// as a heading above several has not. Of those it has the fewest places, and then it is the longest.
fn anchoring_quotes(items: &[excerpt::Item], document: &str) -> Vec<Option<Places>> {
    let all = Vec::from_iter(items.iter().map(|item| match item.is_continued {
        true => Vec::new(),
        false => citations(&item.piece, document),
    }));
    let mut uses: HashMap<&Range<usize>, usize> = HashMap::new();
    for citations in &all {
        for words in HashSet::<_>::from_iter(citations.iter().map(|it| &it.quote.range)) {
            *uses.entry(words).or_default() += 1;
        }
    }
    let rank = |it: &&&Citation| {
        let places = it.occurrences.len();
        (uses[&it.quote.range] <= places, Reverse(places), it.quote.range.len())
    };
    let best =
        |all: &Vec<&Citation>| Some(Arc::clone(&all.iter().rev().max_by_key(rank)?.occurrences));
    all.iter().map(best).collect()
}

/// The quotes of `document` in an item, outside the lists that it is divided into.
fn citations<'a>(piece: &'a Piece, document: &str) -> Vec<&'a Citation> {
    match piece {
        Piece::Single(single) => {
            single.citations.iter().filter(|it| it.quote.source == document).collect()
        }
        Piece::Object(members) => {
            members.iter().flat_map(|it| citations(&it.1, document)).collect()
        }
        _ => Vec::new(),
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
