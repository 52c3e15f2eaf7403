//! A text that was made from another, with a map between the offsets of the two.

use std::ops::Range;

pub(super) struct Rewritten {
    pub(super) text: String,
    changes: Vec<Change>,
}

/// A piece that was respelled or dropped.
struct Change {
    rewritten: Range<usize>,
    original: Range<usize>,
}

impl Rewritten {
    pub(super) fn with_capacity(bytes: usize) -> Self {
        Self { text: String::with_capacity(bytes), changes: Vec::new() }
    }

    /// Records that the text from `start` to its present end stands for the bytes `original`.
    pub(super) fn record_change(&mut self, start: usize, original: Range<usize>) {
        self.changes.push(Change { rewritten: start..self.text.len(), original });
    }

    /// The bytes of the original that `range` stands for, without what was dropped at its ends.
    pub(super) fn original_range(&self, range: Range<usize>) -> Range<usize> {
        let last_before = |limit: usize| {
            let count = self.changes.partition_point(|change| change.rewritten.start < limit);
            self.changes[..count].last()
        };
        let start = match last_before(range.start + 1) {
            Some(change) if range.start < change.rewritten.end => change.original.start,
            Some(change) => change.original.end + (range.start - change.rewritten.end),
            None => range.start,
        };
        let end = match last_before(range.end) {
            Some(change) => change.original.end + range.end.saturating_sub(change.rewritten.end),
            None => range.end,
        };
        start..end
    }

    /// Where the offset `at` of the original is now. One inside a changed piece moves to its end.
    pub(super) fn rewritten_offset(&self, at: usize) -> usize {
        let count = self.changes.partition_point(|change| change.original.start < at);
        match self.changes[..count].last() {
            Some(change) => change.rewritten.end + at.saturating_sub(change.original.end),
            None => at,
        }
    }
}
