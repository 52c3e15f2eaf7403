//! Leaves out of a partial's JSON what an earlier writing has had and what cannot have changed since: a
//! string only grows, a list only at its last item, and a whole value not at all. So a writing costs
//! as much as is new, and not as much as has arrived.

use std::collections::HashMap;

use structout_core::json::{Json, Value};

/// What has been left out of a value. Such a value is a list or an object with a note.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::read::stream) enum Omission {
    /// This many items or entries at the start.
    Items(usize),
    /// The start of a string. The list's one item is the rest.
    Text,
    All,
}

/// A bit that no other note on a list or an object has.
const IS_ABRIDGED: usize = 1 << 31;

impl Omission {
    pub(super) fn to_note(self) -> usize {
        IS_ABRIDGED
            | match self {
                Self::All => 0,
                Self::Text => 1,
                Self::Items(count) => count + 2,
            }
    }

    pub(in crate::read::stream) fn of(json: Json<'_>) -> Option<Self> {
        let is_container = matches!(json.value(), Value::List | Value::Object);
        (is_container && json.note() & IS_ABRIDGED != 0).then(|| match json.note() - IS_ABRIDGED {
            0 => Self::All,
            1 => Self::Text,
            more => Self::Items(more - 2),
        })
    }
}

/// How much of a value was final when it was written.
#[derive(Clone, Copy, Default)]
pub(super) struct Cursor {
    /// The bytes of a string, or the items of a list.
    pub(super) passed: usize,
    /// How many of those items could be shown.
    pub(super) shown: usize,
    /// A struct around the value was whole. More can be shown once one is.
    pub(super) was_in_whole: bool,
}

/// The cursor of each value, by a hash of its path in the partial.
#[derive(Default)]
pub(in crate::read::stream) struct Cursors {
    earlier: HashMap<u64, Cursor>,
    latest: HashMap<u64, Cursor>,
    /// A string that has grown is written whole.
    pub(super) repeats_text: bool,
}

impl Cursors {
    pub(in crate::read::stream) fn begin_writing(&mut self, repeats_text: bool) {
        std::mem::swap(&mut self.earlier, &mut self.latest);
        self.latest.clear();
        self.repeats_text = repeats_text;
    }

    pub(super) fn earlier(&self, path: u64) -> Option<Cursor> {
        self.earlier.get(&path).copied()
    }

    pub(super) fn set(&mut self, path: u64, cursor: Cursor) {
        self.latest.insert(path, cursor);
    }
}
