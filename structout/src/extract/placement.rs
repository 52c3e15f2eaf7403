//! Gives each quote of a part's answer a range in the whole text. Where its words stand several times, it is
//! marked as ambiguous, and gets an occurrence that fits the order of the answer.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::copies::Copies;
use super::node::{Item, Node, Reading};
use super::split::Part;
use crate::excerpt::Citation;

/// `readings` are in the order of the text.
pub(super) fn place(readings: &mut [Reading], copies: &Copies, document: &str) {
    let mut taken = HashMap::new();
    for Reading { part, node } in readings {
        taken.retain(|_, start| *start >= part.shown.start);
        Placer { part, copies, document, taken: &mut taken, reached: HashMap::new() }
            .node(node, None, "");
    }
}

/// Everywhere that a quote's words stand, counted from the start of what was shown.
type Places = Arc<[Range<usize>]>;

/// An item with the places that its anchor can have.
struct Quoted<'a> {
    places: &'a [Range<usize>],
    identity: Cow<'a, str>,
}

struct Placer<'a> {
    part: &'a Part,
    copies: &'a Copies,
    document: &'a str,
    /// The last place of the items with each list's path and each value.
    taken: &'a mut HashMap<(String, String), usize>,
    /// For the path of each list, how far its items have come in the items that hold such a list.
    reached: HashMap<String, usize>,
}

impl Placer<'_> {
    /// The indices of the `places` that start in the part.
    fn own(&self, places: &[Range<usize>]) -> Range<usize> {
        let Part { own, shown, .. } = self.part;
        let before = |position| places.partition_point(|it| shown.start + it.start < position);
        before(own.start)..before(own.end)
    }

    /// Each quote takes the occurrence that is nearest to `anchor`, or else the first in the part.
    fn node(&mut self, node: &mut Node, anchor: Option<&Range<usize>>, path: &str) {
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
                for (key, member) in members {
                    self.node(member, anchor, &format!("{path}{key:?}"));
                }
            }
            Node::List { items, .. } => self.items(items, anchor.map_or(0, |it| it.start), path),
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
        let is_original = !self.copies.contains_key(&item.id);
        citations.retain(|citation| is_original && citation.quote.source == self.document);
        citations
    }

    /// `start` is where the item that holds the list has its anchor.
    fn items(&mut self, items: &mut [Item], start: usize, path: &str) {
        let citations = Vec::from_iter(items.iter().map(|item| self.citations(item)));
        let has_one_quote = Vec::from_iter(citations.iter().map(|all| all.len() == 1));
        let places = anchoring_quotes(&citations);
        let start = self.reached.get(path).map_or(start, |reached| start.max(*reached));
        let quoted = items.iter().zip(&places).filter_map(|(item, all)| {
            let places = self.candidates(item, all.as_ref()?, path);
            Some(Quoted { places, identity: item.node.identity() })
        });
        let anchors = self.anchors(&Vec::from_iter(quoted), start);
        if let Some(last) = anchors.last() {
            self.reached.insert(path.to_owned(), last.start + 1);
        }
        let mut anchors = anchors.into_iter();
        let inside = format!("{path}*");
        for ((item, places), has_one_quote) in items.iter_mut().zip(&places).zip(has_one_quote) {
            let anchor = places.as_ref().and_then(|_| anchors.next());
            self.node(&mut item.node, anchor.as_ref(), &inside);
            let start = anchor.map(|anchor| self.part.shown.start + anchor.start);
            self.taken.extend(start.map(|start| (key(item, path), start)));
            // Of several quotes, any could be a heading or a definition, so the model's order stands.
            item.position = start.filter(|_| has_one_quote);
        }
    }

    /// Leaves out the `places` after the part and those that an equal item before it has, if others are left.
    fn candidates<'p>(
        &self,
        item: &Item,
        places: &'p [Range<usize>],
        path: &str,
    ) -> &'p [Range<usize>] {
        let own = self.own(places);
        let taken = self.taken.get(&key(item, path));
        let is_taken = |it: &Range<usize>| Some(&(self.part.shown.start + it.start)) <= taken;
        let first = places[..own.start].partition_point(is_taken);
        if first < own.end { &places[first..own.end] } else { places }
    }

    /// Picks one place from each list: in order from `start` on if all can be, and in the part if that allows.
    /// Equal quotes take different ones where they can.
    fn anchors(&self, all: &[Quoted<'_>], start: usize) -> Vec<Range<usize>> {
        let mut uses: HashMap<_, usize> = HashMap::new();
        for quoted in all {
            *uses.entry(quoted.places.as_ptr()).or_default() += 1;
        }
        let are_repeats = |one: &Quoted<'_>, next: &Quoted<'_>| {
            one.identity == next.identity && uses[&one.places.as_ptr()] <= one.places.len()
        };
        let in_order = in_order(all, start, |one, next| one.places.last() == next.places.last())
            .or_else(|| in_order(all, start, are_repeats));
        let mut first_free: HashMap<*const Range<usize>, usize> = HashMap::new();
        let mut last_start = 0;
        let mut anchors = Vec::new();
        for (index, Quoted { places, .. }) in all.iter().enumerate() {
            let possible = in_order.as_ref().map_or(0..places.len(), |all| all[index].clone());
            let first_own = self.own(places).start.clamp(possible.start, possible.end - 1);
            let free = first_free.entry(places.as_ptr()).or_default();
            let after_last = places.partition_point(|place| place.start < last_start);
            let chosen = first_own.max(*free).max(after_last).min(possible.end - 1);
            *free = chosen + 1;
            last_start = if in_order.is_some() { places[chosen].start } else { 0 };
            anchors.push(places[chosen].clone());
        }
        anchors
    }
}

fn key(item: &Item, path: &str) -> (String, String) {
    (path.to_owned(), item.node.identity().into_owned())
}

/// The places that each quote can have if they all come in the order of the text, from `start` on, or `None`
/// if they cannot. One that `must_differ` from the one before it starts later.
fn in_order(
    all: &[Quoted<'_>],
    start: usize,
    must_differ: impl Fn(&Quoted<'_>, &Quoted<'_>) -> bool,
) -> Option<Vec<Range<usize>>> {
    let steps = Vec::from_iter(all.windows(2).map(|it| usize::from(must_differ(&it[0], &it[1]))));
    let step_after = |index: usize| steps.get(index).copied().unwrap_or(0);
    let mut possible = Vec::new();
    let mut earliest = start;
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
