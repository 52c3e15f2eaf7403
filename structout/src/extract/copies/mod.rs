//! Finds the items that several parts have given.
//!
//! Equal items whose quotes each stand once, at the same place, are one. Any others that may be one are in
//! doubt, and are [counted](count). An item is only ever dropped as the copy of one that is kept.

mod count;
mod pairing;
mod sighting;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;

use self::pairing::pair;
use self::sighting::{Lists, Sighting, lists};
use super::node::{ItemId, Reading};
use super::split::{Part, overlap};

/// The answers that count items, by their texts.
pub(super) type Counts = HashMap<Range<usize>, Reading>;

#[derive(Default)]
pub(super) struct Copies {
    /// The original of each copy.
    pub(super) originals: HashMap<ItemId, Original>,
    /// The items that were counted as ending in their parts.
    pub(super) inside: HashSet<ItemId>,
}

/// The item that another is a copy of.
pub(super) struct Original {
    pub(super) id: ItemId,
    /// It is next to the cut between their parts, and so may lie across it.
    pub(super) is_at_the_cut: bool,
}

/// Where an item is from, as its part sees it.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Own,
    /// It is the part's own, and was counted as ending there.
    Inside,
    Before,
    Elsewhere,
}

#[derive(Default)]
pub(super) struct Findings {
    pub(super) copies: Copies,
    /// The texts that count the items of a reading, by its index. The copies are not all known until they are read.
    pub(super) uncounted: BTreeMap<usize, [Range<usize>; 2]>,
    /// The readings to make again, for all that their parts are shown, as only such an answer tells their chapters apart.
    pub(super) unclear: BTreeSet<usize>,
}

/// `readings` are in the order of the text.
pub(super) fn find(readings: &[Reading], counts: &Counts, document: &str) -> Findings {
    let counts = counts.iter().map(|(text, reading)| (text.clone(), lists([reading], document)));
    let counts = HashMap::from_iter(counts);
    let widest = |Reading { part: Part { own, shown, .. }, .. }: &Reading| {
        (own.start - shown.start).max(shown.end - own.end)
    };
    let reach = readings.iter().map(widest).max().unwrap_or(0);
    let mut findings = Findings::default();
    for (path, all) in lists(readings, document) {
        let mut list = List { all, reach };
        list.find_doubts();
        let mut origins = list.origins(&path, readings, &counts, &mut findings);
        list.link(&mut origins, &mut findings.copies);
        list.link_by_other_documents(&mut findings.copies);
    }
    findings
}

fn origin_by_place(item: &Sighting<'_>) -> Origin {
    if item.item.is_continued || item.is_quoted_from_before_its_part() {
        Origin::Before
    } else if item.is_quoted_from_its_part() || !item.has_quote() {
        Origin::Own
    } else {
        Origin::Elsewhere
    }
}

fn are_neighbours(one: &Part, other: &Part) -> bool {
    one.own != other.own && overlap(&one.shown, &other.shown)
}

/// What all parts give for one list, in their order.
struct List<'a> {
    all: Vec<Sighting<'a>>,
    /// The most bytes of context that a part has on one side.
    reach: usize,
}

impl List<'_> {
    /// The items of `part`.
    fn of(&self, part: &Part) -> Range<usize> {
        let first = self.all.partition_point(|it| it.part.own.start < part.own.start);
        first..self.all.partition_point(|it| it.part.own.start <= part.own.start)
    }

    /// The items of the parts that may have been shown some of what `part` was.
    fn near(&self, Part { shown, .. }: &Part) -> Range<usize> {
        let first = self.all.partition_point(|it| it.part.own.end + self.reach <= shown.start);
        first..self.all.partition_point(|it| it.part.own.start < shown.end + self.reach)
    }

    fn find_doubts(&mut self) {
        let is_countable = |index: &usize| {
            let item = &self.all[*index];
            let has_own_rule = item.item.is_continued || item.quotes_only_other_documents();
            // A set keeps one of each value anyway.
            !has_own_rule && (!item.item.is_in_set || item.has_quote() || item.is_divided())
        };
        let countable = Vec::from_iter((0..self.all.len()).filter(is_countable));
        let is_doubtful = |index: &usize| {
            let item = &self.all[*index];
            let rivals = || {
                let near = self.all[self.near(item.part)].iter();
                near.filter(|it| are_neighbours(item.part, it.part) && !it.item.is_continued)
            };
            let has_its_original = || {
                let is_original = |it: &&Sighting<'_>| {
                    it.has_one_place() && it.is_quoted_from_its_part() && item.equals(it)
                };
                let equals = self.all[self.of(item.part)].iter().filter(|it| item.equals(it));
                rivals().filter(is_original).count() >= equals.count().max(1)
            };
            let is_placed =
                item.is_quoted_from_its_part() || item.has_one_place() && has_its_original();
            !is_placed && rivals().any(|it| item.may_be(it))
        };
        let (mut waiting, rest): (Vec<_>, Vec<_>) = countable.into_iter().partition(is_doubtful);
        // Where an item ends can differ from where it is quoted, so all that it may be are counted too.
        let mut rest = BTreeSet::from_iter(rest);
        while let Some(index) = waiting.pop() {
            self.all[index].is_in_doubt = true;
            let item = &self.all[index];
            let is_rival = |other: &usize| {
                let other = &self.all[*other];
                are_neighbours(item.part, other.part) && (item.may_be(other) || other.may_be(item))
            };
            for rival in Vec::from_iter(rest.range(self.near(item.part)).copied().filter(is_rival))
            {
                rest.remove(&rival);
                waiting.push(rival);
            }
        }
    }

    /// The indices of the parts in which an item in doubt can end.
    fn counted_parts(&self, readings: &[Reading]) -> BTreeSet<usize> {
        let before = |position| readings.partition_point(|it| it.part.own.start < position);
        let in_doubt = self.all.iter().filter(|item| item.is_in_doubt);
        let mut spans =
            Vec::from_iter(in_doubt.map(|it| before(it.part.own.start)..before(it.part.shown.end)));
        spans.dedup();
        spans.into_iter().flatten().collect()
    }

    /// Where each item is from: by the counts if it is in doubt, and else by its places.
    fn origins<'a>(
        &'a self,
        path: &str,
        readings: &[Reading],
        counts: &'a HashMap<Range<usize>, Lists<'a>>,
        findings: &mut Findings,
    ) -> Vec<Origin> {
        let mut origins = Vec::from_iter(self.all.iter().map(origin_by_place));
        let answer = |text| {
            let counted = counts.get(&text)?.get(path).into_iter().flatten();
            Some(counted.filter(|it| !it.item.is_continued).collect())
        };
        let mut found = Vec::new();
        let mut missing = Vec::new();
        for reading in self.counted_parts(readings).into_iter().rev() {
            let part = &readings[reading].part;
            let [Some(before), Some(up_to_end)] = count::texts(part).map(answer) else {
                findings.uncounted.insert(reading, count::texts(part));
                continue;
            };
            let indices =
                Vec::from_iter(self.of(part).filter(|it| !self.all[*it].item.is_continued));
            let own = count::origins(part, &self.at(&indices), [before, up_to_end], &mut missing);
            let in_doubt = indices.into_iter().zip(own).filter(|it| self.all[it.0].is_in_doubt);
            found.extend(in_doubt.map(|(index, origin)| (index, origin, reading)));
        }
        // A count can word an item with no quote in another way, so there must be too many of those as well.
        let is_spare = |(index, origin, _): &(usize, Origin, usize)| {
            !self.all[*index].has_quote() && matches!(origin, Origin::Before | Origin::Elsewhere)
        };
        let unmatched = missing.iter().filter(|(counted, _)| !counted.has_quote()).count();
        if found.iter().filter(|it| is_spare(it)).count() <= unmatched {
            found.retain(|it| !is_spare(it));
        }
        for (index, origin, _) in found.iter().copied() {
            origins[index] = if origin == Origin::Inside { Origin::Own } else { origin };
            findings
                .copies
                .inside
                .extend((origin == Origin::Inside).then_some(self.all[index].item.id));
        }
        let unclear = found.into_iter().filter(|(index, ..)| self.is_unclear(*index, &origins));
        findings.unclear.extend(unclear.map(|(.., reading)| reading));
        origins
    }

    /// Whether the count leaves open which chapter an item is, or is in.
    fn is_unclear(&self, index: usize, origins: &[Origin]) -> bool {
        let item = &self.all[index];
        if !item.item.is_of_a_chapter || item.part.asks_for_all {
            return false;
        }
        let (own, near) = (self.of(item.part), self.near(item.part));
        let kept = |range: Range<usize>| {
            range.filter(|it| origins[*it] == Origin::Own).map(|it| &self.all[it])
        };
        if origins[index] != Origin::Own {
            let sides = [near.start..own.start, own.end..near.end];
            return sides.into_iter().all(|side| kept(side).any(|it| item.may_be(it)));
        }
        // A part that is asked for all keeps an item across its start, which this may be.
        let next = kept(own.end..near.end).next();
        index + 1 == own.end && next.is_some_and(|it| it.part.asks_for_all && item.may_be(it))
    }

    fn at(&self, indices: &[usize]) -> Vec<&Sighting<'_>> {
        indices.iter().map(|index| &self.all[*index]).collect()
    }

    /// Finds an original for each item that is not its part's own. One that has none was missed by the part
    /// where it is, and becomes this part's.
    fn link(&self, origins: &mut [Origin], copies: &mut Copies) {
        let mut kept = Vec::new();
        for part in self.all.chunk_by(|a, b| a.part.own == b.part.own).map(|items| items[0].part) {
            let (own, near) = (self.of(part), self.near(part));
            let is_kept = |index: &usize| {
                let item = &self.all[*index];
                origins[*index] == Origin::Own
                    && (are_neighbours(part, item.part) || item.is_divided())
            };
            // A chapter can have begun many parts ago.
            let distant = kept[..kept.partition_point(|index| *index < near.start)].last().copied();
            let earlier = (near.start..own.start).rev().chain(distant);
            let earlier = Vec::from_iter(earlier.filter(is_kept));
            let later = Vec::from_iter((own.end..near.end).filter(is_kept));
            let before = own.clone().rev().filter(|index| origins[*index] == Origin::Before);
            let before = Vec::from_iter(before);
            let elsewhere = own.clone().filter(|index| origins[*index] == Origin::Elsewhere);
            let elsewhere = Vec::from_iter(elsewhere);

            let (lone, earlier) = self.link_to(&before, &earlier, copies);
            let (elsewhere, _) = self.link_to(&elsewhere, &later, copies);
            let (elsewhere, _) = self.link_to(&elsewhere, &earlier, copies);
            for index in lone.into_iter().chain(elsewhere) {
                origins[index] = Origin::Own;
            }
            kept.extend(own.filter(|index| origins[*index] == Origin::Own));
        }
    }

    /// Makes `items` copies of `originals`, of which the nearest come first. It returns what is left of each.
    fn link_to(
        &self,
        items: &[usize],
        originals: &[usize],
        copies: &mut Copies,
    ) -> (Vec<usize>, Vec<usize>) {
        let may_copy = |item: &Sighting<'_>, original: &Sighting<'_>| {
            if item.is_in_doubt || item.item.is_continued {
                item.may_be(original)
            } else {
                item.equals(original)
            }
        };
        let mut lone = Vec::new();
        let mut unused = Vec::from_iter(originals.iter().copied().map(Some));
        for (index, partner) in
            items.iter().zip(pair(&self.at(items), &self.at(originals), may_copy))
        {
            let Some(at) = partner else {
                lone.push(*index);
                continue;
            };
            unused[at] = None;
            let original = Original { id: self.all[originals[at]].item.id, is_at_the_cut: at == 0 };
            copies.originals.insert(self.all[*index].item.id, original);
        }
        (lone, unused.into_iter().flatten().collect())
    }

    /// Every part is shown the other documents whole, so any part can give their items.
    fn link_by_other_documents(&self, copies: &mut Copies) {
        let mut repeats: HashMap<_, usize> = HashMap::new();
        let mut firsts = HashMap::new();
        let is_other =
            |it: &&Sighting<'_>| it.quotes_only_other_documents() && !it.item.is_continued;
        for Sighting { item, part, identity, .. } in self.all.iter().filter(is_other) {
            let repeat = repeats.entry((part.own.start, identity)).or_default();
            *repeat += 1;
            let id = *firsts.entry((identity, *repeat)).or_insert(item.id);
            if id != item.id {
                copies.originals.insert(item.id, Original { id, is_at_the_cut: false });
            }
        }
    }
}
