//! Works out the [`Summary`] of a derived type from those of its parts.

use super::survey::{Sizes, Survey};
use super::{need, tally};
use crate::shape::{Kind, Link, Slots, Summary, scalar};
use crate::text::each;

/// The const evaluator's stack has room for this many links, which is more than a schema can nest.
const LONGEST_WAY: usize = 110;

/// The derive calls this in a static.
pub const fn summarize(owner: Link) -> Summary {
    if (Search { owner, seen: Slots::EMPTY }).may_return(&owner, 0) {
        return Summary {
            may_recur: true,
            as_output: None,
            as_part: None,
            has_large_part: false,
            need: need::search(owner),
            care: None,
        };
    }
    match tally::of_plain_struct(owner.shape()) {
        Some(summary) => summary,
        None => by_survey(owner),
    }
}

/// The summary of any type that does not hold itself.
pub(super) const fn by_survey(owner: Link) -> Summary {
    let Sizes { as_output, as_part, has_large_part } = Survey::sizes(owner);
    Summary {
        may_recur: false,
        as_output: Some(as_output),
        as_part,
        has_large_part,
        need: need::of_parts(owner.shape()),
        care: owner.shape().care_with_parts(),
    }
}

/// A search for a way from a type back to itself. Unlike `graph::find`, it keeps no route, stops at
/// parts that have been searched before, and answers yes when it runs out of room.
struct Search {
    owner: Link,
    seen: Slots,
}

impl Search {
    const fn may_return(&mut self, link: &Link, steps: usize) -> bool {
        let shape = link.shape();
        if steps == LONGEST_WAY {
            return true;
        }
        if shape.family != 0 && steps > 0 {
            if link.id == self.owner.id {
                return true;
            }
            // A part that is on no cycle cannot lead back to the owner. Two types on one cycle must
            // not wait for each other's summary, so a type reads only the summaries of lower ids.
            if link.id < self.owner.id
                && let Some(Summary { may_recur: false, .. }) = link.summary()
            {
                return false;
            }
            match self.seen.insert(link.id) {
                Some((_, true)) => {}
                Some((_, false)) => return false,
                None => return true,
            }
        }
        match &shape.kind {
            Kind::Optional(inner)
            | Kind::List(inner)
            | Kind::Set(inner)
            | Kind::Map(inner)
            | Kind::Wire(inner, _) => return self.may_return(inner, steps + 1),
            Kind::Newtype([field]) => return self.may_return(&field.link, steps + 1),
            Kind::Struct(fields) | Kind::Tuple(fields) => each!(field in fields => {
                if !matches!(field.link.shape().kind, scalar!()) && self.may_return(&field.link, steps + 1) {
                    return true;
                }
            }),
            Kind::Enum(_, variants) => each!(variant in variants => {
                if matches!(&variant.content, Some(content) if self.may_return(content, steps + 1)) {
                    return true;
                }
            }),
            Kind::Enclosing { family, .. } => return *family == self.owner.shape().family,
            scalar!() | Kind::Parsed | Kind::Decimal | Kind::Any | Kind::Unknown => {}
        }
        false
    }
}
