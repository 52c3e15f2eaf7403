//! Says of each item whether it is its part's own.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::sighting::{Lists, Sighting};
use super::{Findings, List, Origin, count};
use crate::extract::node::Reading;

impl List<'_> {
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
    pub(super) fn origins<'a>(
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
        // A count can word an item with no quote in another way. So those are copies only if the parts give
        // more of them than were counted.
        let is_spare = |(index, origin, _): &(usize, Origin, usize)| {
            !self.all[*index].has_quote() && matches!(origin, Origin::Before | Origin::Elsewhere)
        };
        let unmatched = missing.iter().filter(|(counted, _)| !counted.has_quote()).count();
        if found.iter().filter(|it| is_spare(it)).count() <= unmatched {
            found.retain(|it| !is_spare(it));
        }
        for (index, origin, _) in found.iter().copied() {
            origins[index] = if origin == Origin::Inside { Origin::Own } else { origin };
            if origin == Origin::Inside {
                findings.copies.inside.insert(self.all[index].item.id);
            }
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
