//! Works out whether a type can be read only with its request.

use crate::shape::graph::{Goal, reaches};
use crate::shape::{Kind, Link, Need, Shape};
use crate::text::each;

/// The type's `Need` as a number, which the derive can put in a type.
pub const fn code(owner: Link) -> u8 {
    of(owner) as u8
}

const fn of(link: Link) -> Need {
    let shape = link.shape();
    if shape.family == 0 {
        return of_parts(shape);
    }
    match link.summary() {
        Some(summary) => summary.need,
        None => search(link),
    }
}

/// For a type that may hold itself, or has no summary.
pub(super) const fn search(link: Link) -> Need {
    if reaches(link, Goal::Choice) {
        Need::Choices
    } else if reaches(link, Goal::Quote) {
        Need::Source
    } else {
        Need::Nothing
    }
}

/// For a type that does not hold itself, and so can read the summaries of its parts.
pub(super) const fn of_parts(shape: &Shape) -> Need {
    macro_rules! look_into {
        ($link:expr) => {
            if $link.shape().has_edges()
                && let need @ (Need::Source | Need::Choices) = of($link)
            {
                return need;
            }
        };
    }
    if let Kind::Optional(inner)
    | Kind::List(inner)
    | Kind::Set(inner)
    | Kind::Map(inner)
    | Kind::Wire(inner, _) = shape.kind
    {
        look_into!(inner);
    }
    each!(field in shape.fields() => {
        match field.rules {
            Some(rules) if rules.has_choice() => return Need::Choices,
            Some(rules) if rules.has_quote() => return Need::Source,
            _ => look_into!(field.link),
        }
    });
    each!(variant in shape.variants() => {
        if let Some(content) = variant.content {
            look_into!(content);
        }
    });
    Need::Nothing
}
