//! One error for all the parts of a type that need `reshape`, as one attribute on the type mends them.

use super::structure::{field_needs_reshape, variant_needs_reshape};
use super::{Audience, Member};
use crate::shape::Link;
use crate::text::{Text, say};

/// A field or a variant, by the indices that the derive gives it.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Field(Option<usize>, usize),
    Variant(usize),
}

/// Adds the number of other parts that need `reshape` to the first one's error, and drops the
/// errors of those others. `out` holds the error at `place`.
pub(super) const fn merge_errors(owner: Link, place: Place, audience: Audience, out: &mut Text) {
    if out.is_empty() || !place.needs_reshape(owner, audience) {
        return;
    }
    let mut others = 0usize;
    let mut next = Place::first(owner);
    while let Some(other) = next {
        if other.rank() != place.rank() && other.needs_reshape(owner, audience) {
            if other.rank() < place.rank() {
                return out.clear();
            }
            others += 1;
        }
        next = other.next(owner);
    }
    if others > 0 {
        say!(out, "\nnote: `", owner.shape().name, "` needs it in ", others, " more");
        out.push(if others == 1 { " place" } else { " places" });
        out.push(", and on the type it covers them all");
    }
}

impl Place {
    const fn first(owner: Link) -> Option<Self> {
        match (owner.shape().fields(), owner.shape().variants()) {
            ([_, ..], _) => Some(Self::Field(None, 0)),
            (_, [_, ..]) => Some(Self::Variant(0)),
            _ => None,
        }
    }

    /// The next place in the source, where a variant comes before its fields.
    const fn next(self, owner: Link) -> Option<Self> {
        let (variant, index) = match self {
            Self::Field(variant, index) => (variant, index + 1),
            Self::Variant(variant) => (Some(variant), 0),
        };
        let variants = owner.shape().variants();
        let parent = match variant {
            Some(variant) => variants[variant].link(),
            None => owner,
        };
        match variant {
            _ if index < parent.shape().fields().len() => Some(Self::Field(variant, index)),
            Some(variant) if variant + 1 < variants.len() => Some(Self::Variant(variant + 1)),
            _ => None,
        }
    }

    /// A number that grows in the order of [`next`](Self::next).
    const fn rank(self) -> u64 {
        match self {
            Self::Field(None, index) => index as u64,
            Self::Field(Some(variant), index) => Self::Variant(variant).rank() + index as u64 + 1,
            Self::Variant(variant) => (variant as u64) << 32,
        }
    }

    const fn needs_reshape(self, owner: Link, audience: Audience) -> bool {
        match self {
            Self::Field(variant, index) => {
                field_needs_reshape(&Member::at(owner, variant, index), audience)
            }
            Self::Variant(index) => {
                variant_needs_reshape(&owner.shape().variants()[index], audience)
            }
        }
    }
}
