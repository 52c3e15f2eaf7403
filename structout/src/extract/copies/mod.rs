//! Finds the items that several parts have given.
//!
//! Equal items whose quotes each stand once, at the same place, are one. Any others that may be one are in
//! doubt, and are [counted](count). An item is only ever dropped as the copy of one that is kept.

mod count;
mod doubt;
mod link;
mod origin;
mod pairing;
mod sighting;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;

use self::sighting::{Sighting, lists};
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
    /// It is kept.
    Own,
    /// It is the part's own, and was counted as ending there.
    Inside,
    /// It is a copy if an earlier part has it.
    Before,
    /// It is a copy if any other part has it.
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

    fn at(&self, indices: &[usize]) -> Vec<&Sighting<'_>> {
        indices.iter().map(|index| &self.all[*index]).collect()
    }
}
