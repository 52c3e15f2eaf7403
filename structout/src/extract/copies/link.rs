//! Finds the original of each copy.

use std::collections::HashMap;

use super::pairing::pair;
use super::sighting::Sighting;
use super::{Copies, List, Origin, Original, are_neighbours};

impl List<'_> {
    /// Finds an original for each item that is not its part's own. One that has none was missed by the part
    /// where it is, and becomes this part's.
    pub(super) fn link(&self, origins: &mut [Origin], copies: &mut Copies) {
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
    pub(super) fn link_by_other_documents(&self, copies: &mut Copies) {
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
