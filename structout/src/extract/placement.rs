//! Gives each quote of a part's answer a range in the whole text. Where its words stand several times, it is
//! marked as ambiguous, and gets an occurrence that fits the order of the answer.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::copies::Copies;
use super::node::{Item, ItemId, Node, Reading};
use super::split::Part;
use crate::excerpt::Citation;

/// `readings` are in the order of the text.
pub(super) fn place(readings: &mut [Reading], copies: &Copies, document: &str) {
    let mut taken: HashMap<String, Taken> = HashMap::new();
    for Reading { part, node } in readings {
        let mut placer = Placer { part, copies, document, anchors: HashMap::new() };
        for (path, items) in node.lists() {
            placer.anchor(&items, taken.entry(path).or_default());
        }
        placer.node(node, None);
    }
}

/// Where the items of one list's earlier parts are, in the whole text.
#[derive(Default)]
struct Taken {
    /// Just after the last start.
    up_to: usize,
    /// The last start of the items with each value.
    by_identity: HashMap<String, usize>,
}

/// Everywhere that a quote's words stand, counted from the start of what was shown.
type Places = Arc<[Range<usize>]>;

/// An item with the places that its anchor can have.
struct Quoted<'a> {
    id: ItemId,
    /// All the places of its words, which items with the same words share.
    words: &'a Places,
    places: &'a [Range<usize>],
    identity: Cow<'a, str>,
    is_copy: bool,
}

struct Placer<'a> {
    part: &'a Part,
    copies: &'a Copies,
    document: &'a str,
    /// The place of the quote that each item's others are put near.
    anchors: HashMap<ItemId, Range<usize>>,
}

impl Placer<'_> {
    /// The indices of the `places` that start in the part.
    fn own(&self, places: &[Range<usize>]) -> Range<usize> {
        let Part { own, shown, .. } = self.part;
        let before = |position| places.partition_point(|it| shown.start + it.start < position);
        before(own.start)..before(own.end)
    }

    /// Each quote takes the occurrence that is nearest to `anchor`, or else the first in the part.
    fn node(&mut self, node: &mut Node, anchor: Option<&Range<usize>>) {
        match node {
            Node::Absent { .. } => {}
            Node::Single(single) => {
                for citation in &mut single.citations {
                    if citation.quote.source == self.document {
                        let Range { start, end } = self.nearest(&citation.occurrences, anchor);
                        let offset = self.part.shown.start;
                        citation.quote.range = offset + start..offset + end;
                    }
                }
            }
            Node::Object(members) => {
                for (_, member) in members {
                    self.node(member, anchor);
                }
            }
            Node::List { items, .. } => {
                for item in items {
                    let anchor = self.anchors.remove(&item.id);
                    self.node(&mut item.node, anchor.as_ref());
                    // Of several quotes, any could be a heading or a definition, so the model's order stands.
                    let anchor =
                        anchor.filter(|_| self.citations(item).len() == 1 && !self.is_copy(item));
                    item.position = anchor.map(|anchor| self.part.shown.start + anchor.start);
                }
            }
        }
    }

    fn nearest(&self, places: &[Range<usize>], anchor: Option<&Range<usize>>) -> Range<usize> {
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
            None => places[self.own(places)].first().or(places.first()),
        };
        place.expect("a quote has a place").clone()
    }

    fn citations<'n>(&self, item: &'n Item) -> Vec<&'n Citation> {
        let mut citations = item.node.citations(false);
        citations.retain(|citation| citation.quote.source == self.document);
        citations
    }

    fn is_copy(&self, item: &Item) -> bool {
        self.copies.originals.contains_key(&item.id)
    }

    /// Finds the anchors of all the part's `items` of one list.
    fn anchor(&mut self, items: &[&Item], taken: &mut Taken) {
        let offset = self.part.shown.start;
        taken.by_identity.retain(|_, start| *start >= offset);
        let words = anchoring_quotes(&Vec::from_iter(items.iter().map(|it| self.citations(it))));
        let quoted = items.iter().zip(&words);
        let quoted =
            quoted.filter_map(|(item, words)| Some(self.quoted(item, words.as_ref()?, taken)));
        let quoted = Vec::from_iter(quoted);
        let anchors = anchors(&quoted, taken.up_to.max(self.part.own.start) - offset);
        for (Quoted { id, identity, is_copy, .. }, anchor) in quoted.into_iter().zip(anchors) {
            if !is_copy {
                taken.up_to = taken.up_to.max(offset + anchor.start + 1);
                taken.by_identity.insert(identity.into_owned(), offset + anchor.start);
            }
            self.anchors.insert(id, anchor);
        }
    }

    /// An original has no place that an equal item before it has, and none after a part in which it ends,
    /// unless it has no other.
    fn quoted<'q>(&self, item: &'q Item, words: &'q Places, taken: &Taken) -> Quoted<'q> {
        let (identity, is_copy) = (item.node.identity(), self.is_copy(item));
        let own = self.own(words);
        let taken = taken.by_identity.get(&*identity).filter(|_| !is_copy);
        let is_taken = |it: &Range<usize>| Some(&(self.part.shown.start + it.start)) <= taken;
        let first = words.partition_point(is_taken).min(own.start);
        let end = if self.copies.inside.contains(&item.id) { own.end } else { words.len() };
        let places = if first < end { &words[first..end] } else { words };
        Quoted { id: item.id, words, places, identity, is_copy }
    }
}

/// Picks one place from each list: in order if all can be, and an original's from `start` on if that allows.
/// Equal quotes take different ones where they can.
fn anchors(all: &[Quoted<'_>], start: usize) -> Vec<Range<usize>> {
    let mut uses: HashMap<_, usize> = HashMap::new();
    for quoted in all {
        *uses.entry(Arc::as_ptr(quoted.words)).or_default() += 1;
    }
    let are_repeats = |one: &Quoted<'_>, next: &Quoted<'_>| {
        one.identity == next.identity && uses[&Arc::as_ptr(one.words)] <= one.words.len()
    };
    let in_order = in_order(all, |one, next| Arc::ptr_eq(one.words, next.words))
        .or_else(|| in_order(all, are_repeats));
    let mut first_free: HashMap<_, usize> = HashMap::new();
    let mut last_start = 0;
    let mut anchors = Vec::new();
    for (index, Quoted { words, places, is_copy, .. }) in all.iter().enumerate() {
        let possible = in_order.as_ref().map_or(0..places.len(), |all| all[index].clone());
        let first_own = places.partition_point(|place| !is_copy && place.start < start);
        let free = first_free.entry(Arc::as_ptr(words)).or_default();
        let first_unused = places.partition_point(|place| place.start < last_start.max(*free));
        let chosen = &places[first_own.max(first_unused).clamp(possible.start, possible.end - 1)];
        if in_order.is_some() {
            last_start = chosen.start;
        }
        if in_order.is_some() || !is_copy {
            *free = chosen.start + 1;
        }
        anchors.push(chosen.clone());
    }
    anchors
}

/// The places that each quote can have if they all come in the order of the text, or `None`
/// if they cannot. One that `must_differ` from the one before it starts later.
fn in_order(
    all: &[Quoted<'_>],
    must_differ: impl Fn(&Quoted<'_>, &Quoted<'_>) -> bool,
) -> Option<Vec<Range<usize>>> {
    let steps = Vec::from_iter(all.windows(2).map(|it| usize::from(must_differ(&it[0], &it[1]))));
    let step_after = |index: usize| steps.get(index).copied().unwrap_or(0);
    let mut possible = Vec::new();
    let mut earliest = 0;
    for (index, Quoted { places, .. }) in all.iter().enumerate() {
        let first = places.partition_point(|place| place.start < earliest);
        earliest = places.get(first)?.start + step_after(index);
        possible.push(first..places.len());
    }
    let mut latest = usize::MAX;
    for (index, Quoted { places, .. }) in all.iter().enumerate().rev() {
        let end = places.partition_point(|place| place.start + step_after(index) <= latest);
        possible[index].end = end;
        latest = places[end - 1].start;
    }
    Some(possible)
}

/// The places of the quote that each item's others are put near. It has a place for each of the items that
/// quote it, as a heading above several has not. Of those it has the fewest places, and then it is the longest.
fn anchoring_quotes(all: &[Vec<&Citation>]) -> Vec<Option<Places>> {
    let mut uses: HashMap<&Range<usize>, usize> = HashMap::new();
    for citations in all {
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
