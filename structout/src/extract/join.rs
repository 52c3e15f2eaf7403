//! Joins the lists that several parts give for one place, so that each item is there once.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::likeness::{Likeness, is_another_item, lengthens_a_list};
use super::merge::{Merger, Version};
use super::node::{Item, Node};
use super::repeats::neighbours;

/// An item's part, and its index in that part's list.
type Origin = (usize, usize);

/// Sorts the items as the text has them.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Order {
    /// Where the item's quote starts. One with none has the position of the item before it.
    position: usize,
    origin: Origin,
    /// How many items after that origin it is, if its own part has it only in the context.
    offset: usize,
}

/// One item of the whole list, as each part that saw it gave it.
struct Group {
    order: Order,
    origin: Origin,
    copies: Vec<(usize, Item)>,
}

impl Group {
    fn first(&self) -> &Item {
        &self.copies[0].1
    }
}

struct Joiner<'a> {
    merger: &'a Merger<'a>,
    groups: Vec<Group>,
    /// The groups that each part has started.
    by_part: BTreeMap<usize, Vec<usize>>,
    /// The group that each item is in.
    homes: HashMap<Origin, usize>,
}

/// `lists` are the items of each part. The result has the versions of each item, in the text's order.
pub(super) fn join(
    lists: Vec<(usize, Vec<Item>)>,
    is_set: bool,
    merger: &Merger<'_>,
) -> Vec<Vec<Version>> {
    let mut joiner =
        Joiner { merger, groups: Vec::new(), by_part: BTreeMap::new(), homes: HashMap::new() };
    let mut strays = Vec::new();
    let mut continuations = Vec::new();
    // Several parts can each take for their own an item that lies across a cut, or in another document.
    let mut by_footprint = HashMap::new();
    for (part, items) in lists {
        let mut position = merger.parts[part].own.start;
        let mut own_strays = Vec::new();
        let mut continuation = None;
        let mut repeats: HashMap<_, usize> = HashMap::new();
        for (index, item) in items.into_iter().enumerate() {
            position = item.anchor.as_ref().map_or(position, |anchor| anchor.start);
            if item.is_anchored_inside {
                // Unless it is a copy, it begins in this part, though its first quote may be later.
                position = position.min(merger.parts[part].own.end.saturating_sub(1));
            }
            let Item { is_continued, is_stray, .. } = item;
            let origin = (part, index);
            let order = Order { position, origin, offset: 0 };
            let is_own = !is_continued && !is_stray;
            if let Some(footprint) =
                item.footprint(&merger.parts[part], merger.document).filter(|_| is_own)
            {
                let count = repeats.entry(footprint.clone()).or_default();
                *count += 1;
                let home = *by_footprint.entry((footprint, *count)).or_insert(joiner.groups.len());
                match joiner.groups.get_mut(home) {
                    Some(group) => group.copies.push((part, item)),
                    None => joiner.add(Group { order, origin, copies: vec![(part, item)] }),
                }
                continue;
            }
            let group = Group { order, origin, copies: vec![(part, item)] };
            if is_continued && continuation.is_none() {
                continuation = Some(group);
            } else if is_stray {
                own_strays.push(group);
            } else {
                joiner.add(group);
            }
        }
        strays.extend((!own_strays.is_empty()).then_some((part, own_strays)));
        continuations.extend(continuation);
    }
    for (part, strays) in strays {
        joiner.add_strays(part, strays);
    }
    let mut groups = joiner.sorted_with(continuations);

    let mut seen = HashSet::new();
    groups.retain(|group| match &group.first().node {
        Node::Single(single) if is_set => seen.insert(single.meaning.clone()),
        _ => true,
    });
    let version =
        |(part, item): (usize, Item)| Version { part, node: item.node, is_stray: item.is_stray };
    let versions = |group: Group| {
        let mut versions = Vec::from_iter(group.copies.into_iter().map(version));
        versions.sort_by_key(|version| version.part);
        versions
    };
    groups.into_iter().map(versions).collect()
}

impl Joiner<'_> {
    fn add(&mut self, group: Group) {
        self.by_part.entry(group.origin.0).or_default().push(self.groups.len());
        self.homes.insert(group.origin, self.groups.len());
        self.groups.push(group);
    }

    fn order_of(&self, origin: Origin) -> Option<Order> {
        Some(self.groups[*self.homes.get(&origin)?].order)
    }

    /// Adds each stray to the item of a neighbouring part that it is a copy of. One that is no copy is an
    /// item that its own part has missed, or that lies across a cut, and is kept.
    fn add_strays(&mut self, part: usize, mut strays: Vec<Group>) {
        let Merger { parts, reach, .. } = *self.merger;
        let near = self.by_part.range(neighbours(parts, part, reach));
        let others = near.filter(|(other, _)| **other != part).flat_map(|(_, indices)| indices);
        let identified = |index: &usize| (*index, self.groups[*index].first().node.identity());
        let mut free = Vec::from_iter(others.map(identified));
        // The closest likeness goes first, as several items can quote one sentence.
        for likeness in Likeness::ALL {
            strays.retain_mut(|stray| {
                let identity = stray.first().node.identity();
                let originals = free.iter().enumerate().filter(|(_, (index, own))| {
                    let (stray, other) = (stray.first(), self.groups[*index].first());
                    let is_equal = identity == *own;
                    likeness.holds(stray, other, is_equal, self.merger)
                        && !is_another_item(stray, &parts[part], other, is_equal, self.merger)
                });
                let nearest =
                    originals.min_by_key(|(_, it)| distance(self.groups[it.0].origin, part));
                let Some((at, _)) = nearest else { return true };
                let (home, _) = free.swap_remove(at);
                let original = &self.groups[home];
                let owner = &parts[original.origin.0];
                // As equals, the two then disagree, which is an error.
                stray.copies[0].1.is_stray = !lengthens_a_list(
                    (stray.first(), &parts[part]),
                    (original.first(), owner),
                    self.merger.text,
                );
                self.homes.insert(stray.origin, home);
                self.groups[home].copies.append(&mut stray.copies);
                false
            });
        }
        for mut stray in strays {
            let before =
                stray.origin.1.checked_sub(1).and_then(|index| self.order_of((part, index)));
            if let Some(before) = before.filter(|_| stray.first().anchor.is_none()) {
                stray.order = Order { offset: before.offset + 1, ..before };
            }
            stray.copies[0].1.is_stray = false;
            self.add(stray);
        }
    }

    /// The groups in order. Each of `continuations` is added to the last item that began before both its
    /// part and the item that follows it there.
    fn sorted_with(mut self, continuations: Vec<Group>) -> Vec<Group> {
        let bound = |continuation: &Group| {
            let (part, index) = continuation.origin;
            let start = Order { position: self.merger.parts[part].own.start, ..Order::default() };
            self.order_of((part, index + 1)).map_or(start, |next| next.min(start))
        };
        let bounds = Vec::from_iter(continuations.iter().map(bound));
        self.groups.sort_by_key(|group| group.order);
        for (mut continuation, bound) in continuations.into_iter().zip(bounds) {
            match self.groups.partition_point(|group| group.order < bound).checked_sub(1) {
                Some(last) => self.groups[last].copies.append(&mut continuation.copies),
                None => self.groups.insert(0, Group { order: Order::default(), ..continuation }),
            }
        }
        self.groups
    }
}

/// Orders the items of other parts by how near they are to the part `from`.
fn distance((part, index): Origin, from: usize) -> (usize, usize) {
    (part.abs_diff(from), if part < from { usize::MAX - index } else { index })
}
