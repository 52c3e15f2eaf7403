//! Finds the items whose places do not tell whether another part has given them too.

use std::collections::BTreeSet;

use super::sighting::Sighting;
use super::{List, are_neighbours};

impl List<'_> {
    pub(super) fn find_doubts(&mut self) {
        let countable = (0..self.all.len()).filter(|index| is_countable(&self.all[*index]));
        let (mut waiting, rest): (Vec<_>, Vec<_>) =
            countable.partition(|index| self.is_doubtful(&self.all[*index]));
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

    fn is_doubtful(&self, item: &Sighting<'_>) -> bool {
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
    }
}

/// A set keeps one of each value anyway, and the other kinds are linked with no count.
fn is_countable(sighting: &Sighting<'_>) -> bool {
    let is_kept_once = sighting.item.is_in_set && !sighting.has_quote() && !sighting.is_divided();
    !(is_kept_once || sighting.item.is_continued || sighting.quotes_only_other_documents())
}
