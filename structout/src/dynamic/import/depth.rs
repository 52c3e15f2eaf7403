//! How deeply a shape nests, in the two ways that it is limited.

use std::ops::Add;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::dynamic) struct Depth {
    /// One level for each property, item and union.
    levels: u64,
    /// The objects that lie one inside another, which is all that OpenAI counts.
    objects: u64,
}

impl Depth {
    pub(in crate::dynamic) const ZERO: Self = Self { levels: 0, objects: 0 };
    /// What a list or a union adds to the depth of its parts.
    pub(super) const LEVEL: Self = Self { levels: 1, objects: 0 };
    /// What an object or a tuple adds.
    pub(in crate::dynamic) const OBJECT: Self = Self { levels: 1, objects: 1 };
    /// What a map adds, as it is written as a list of objects.
    pub(super) const MAP: Self = Self { levels: 2, objects: 1 };

    /// Each object takes a level too, so room for more objects than levels is of no use. Leaving
    /// it out makes two rooms equal if the same shapes fit in them.
    pub(in crate::dynamic) fn new(levels: u64, objects: u64) -> Self {
        Self { levels, objects: objects.min(levels) }
    }

    pub(in crate::dynamic) fn checked_sub(self, other: Self) -> Option<Self> {
        let levels = self.levels.checked_sub(other.levels)?;
        Some(Self::new(levels, self.objects.checked_sub(other.objects)?))
    }

    pub(super) fn fits_in(self, room: Self) -> bool {
        room.checked_sub(self).is_some()
    }

    pub(super) fn max(self, other: Self) -> Self {
        Self { levels: self.levels.max(other.levels), objects: self.objects.max(other.objects) }
    }
}

impl Add for Depth {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { levels: self.levels + other.levels, objects: self.objects + other.objects }
    }
}
