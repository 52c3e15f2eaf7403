//! The user's own code that shows a value, and so may hide a part of it.

use std::fmt;

use super::Reserialize;
use crate::json::Json;

/// Makes the real value from its JSON, and prints it with its `Debug`.
pub type Redebug = fn(Json<'_>, &mut fmt::Formatter<'_>) -> Option<fmt::Result>;

/// A type's impl of `Serialize` or of `Debug`. A derive cannot see whether either is derived too.
#[derive(Clone, Copy)]
pub enum Own<F> {
    Absent,
    /// There may be one, but it cannot be called from here.
    Unknown,
    Runs(F),
}

impl<F: Copy> Own<F> {
    const fn new(exists: bool, function: Option<F>) -> Self {
        match function {
            Some(function) if exists => Self::Runs(function),
            _ if exists => Self::Unknown,
            _ => Self::Absent,
        }
    }

    pub fn may_exist(self) -> bool {
        !matches!(self, Self::Absent)
    }
}

/// How a type or a field shows itself.
#[derive(Clone, Copy)]
pub struct Showing {
    pub serialize: Own<Reserialize>,
    pub debug: Own<Redebug>,
    /// The type has `show_partial`, which says that neither hides more than serde's attributes do.
    pub is_plain: bool,
}

impl Showing {
    /// That of a type whose impls are not known, such as a generic one.
    pub const UNKNOWN: Self = Self::new(true, None, true, None);

    /// Each function counts only if the impl before it exists.
    pub const fn new(
        serializes: bool,
        reserialize: Option<Reserialize>,
        debugs: bool,
        redebug: Option<Redebug>,
    ) -> Self {
        Self {
            serialize: Own::new(serializes, reserialize),
            debug: Own::new(debugs, redebug),
            is_plain: false,
        }
    }

    /// Applies `show_partial`.
    pub const fn plain(self) -> Self {
        Self { is_plain: true, ..self }
    }

    /// That of a type with no partial of its own, for which none of its code is compiled.
    pub const fn unstreamed(serializes: bool) -> &'static Self {
        const UNSERIALIZED: Showing = Showing::new(false, None, true, None);
        if serializes { &Self::UNKNOWN } else { &UNSERIALIZED }
    }

    /// Whether serializing the value may hide what its JSON shows.
    pub fn may_mask(&self) -> bool {
        !self.is_plain && self.serialize.may_exist()
    }

    /// Whether serializing or printing the value may.
    pub fn may_hide(&self) -> bool {
        self.may_mask() || (!self.is_plain && self.debug.may_exist())
    }
}
