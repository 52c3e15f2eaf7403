//! A hash set for `const fn`s, so that a walk visits a shared type once.

/// Gives each distinct key a number below [`Slots::CAPACITY`].
#[derive(Clone, Copy)]
pub(crate) struct Slots {
    keys: [u64; Self::CAPACITY],
    taken: usize,
}

impl Slots {
    pub(crate) const CAPACITY: usize = 2048;

    pub(crate) const EMPTY: Self = Self { keys: [0; Self::CAPACITY], taken: 0 };

    /// The key's slot and whether it is new, or `None` when the set is full.
    pub const fn insert(&mut self, key: u64) -> Option<(usize, bool)> {
        let slot = self.slot(key);
        if self.keys[slot] != 0 {
            return Some((slot, false));
        }
        // One slot stays free, so that the search in `slot` always ends.
        if self.taken + 1 == Self::CAPACITY {
            return None;
        }
        self.taken += 1;
        self.keys[slot] = key | 1;
        Some((slot, true))
    }

    /// Where the key is, or would go.
    pub const fn slot(&self, key: u64) -> usize {
        let mut slot = (key >> 32) as usize % Self::CAPACITY;
        while self.keys[slot] != 0 && self.keys[slot] != key | 1 {
            slot = (slot + 1) % Self::CAPACITY;
        }
        slot
    }
}
