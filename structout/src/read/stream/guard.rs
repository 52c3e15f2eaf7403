//! What a stream holds back or hides, because the user's own code decides how it is shown. A mask on
//! half a card number would show the wrong digits.

use std::fmt;

use structout_core::json::{self, Json, Value};
use structout_core::shape::{Field, Kind, Link, Own, Redebug, Shape, Showing};

use crate::read::table::{Group, Guard, Part, Table};
use crate::read::value::meaning;

impl Guard {
    #[inline]
    pub(in crate::read) fn of(link: Link) -> &'static Self {
        let table = Table::of(link);
        table.guard.get_or_init(|| {
            let mut guard = Self::default();
            guard.add(&table.group, false);
            guard.conceals = link.reachable().any(|shape| masks(shape) || hides_a_field(shape));
            guard
        })
    }

    fn add(&mut self, group: &Group, is_merged: bool) {
        let shape = group.link.shape();
        let is_a_wrapper = match shape.kind {
            // A variant's content is the only newtype with no family.
            Kind::Newtype(_) => shape.family != 0,
            Kind::Optional(_) | Kind::Wire(..) | Kind::Enclosing { .. } => true,
            _ => false,
        };
        if is_a_wrapper && shape.showing.is_some_and(Showing::may_hide) {
            self.wrappers.push(shape);
            self.is_whole |= is_merged;
        }
        self.is_whole |= shape.hides;
        self.is_opaque |= masks(shape)
            || matches!(shape.kind, Kind::Map(entry) if entry.shape().fields()[0].link.reachable().any(masks));
        for part in &group.parts {
            if let Part::Merged(field, _, inner) = part {
                self.is_whole |= field.is_some_and(|field| field.guarded || field.converted);
                self.is_opaque |= field.is_some_and(is_private);
                self.add(inner, is_merged || !is_a_wrapper);
            }
        }
        for variant in &group.variants {
            self.add(variant, true);
        }
    }

    /// Whether a value must be whole before it is shown.
    #[inline]
    pub(super) fn holds_back(&self) -> bool {
        self.is_whole || !self.wrappers.is_empty()
    }

    /// Whether a plain partial of `json`, such as a `String`, would show what the type does not.
    pub(super) fn would_expose(&self, json: Json<'_>) -> bool {
        let mut showings = self.wrappers.iter().filter_map(|shape| shape.showing);
        !showings.all(|it| is_serialized_as_it_is(it, json) && is_printed_whole(it, json))
    }
}

/// Whether a field is not serialized as it is read.
pub(super) fn is_private(field: &Field) -> bool {
    field.serialized.is_none() || field.guarded
}

fn masks(shape: &Shape) -> bool {
    shape.showing.is_some_and(Showing::may_mask)
        || shape.variants().iter().any(|variant| variant.serialized.is_none())
}

fn hides_a_field(shape: &Shape) -> bool {
    shape.fields().iter().any(is_private)
}

fn is_serialized_as_it_is(showing: &Showing, json: Json<'_>) -> bool {
    match showing.serialize {
        Own::Absent => true,
        Own::Unknown => false,
        Own::Runs(reserialize) => reserialize(json)
            .and_then(|text| json::parse(&text).ok())
            .is_some_and(|written| meaning(written.root()) == meaning(json)),
    }
}

fn is_printed_whole(showing: &Showing, json: Json<'_>) -> bool {
    let printed = match showing.debug {
        Own::Absent => return true,
        Own::Unknown => return false,
        Own::Runs(redebug) => format!("{:?}", Redebugged(redebug, json)),
    };
    let has_text = |text| printed.contains(&format!("{text:?}"));
    let has_number = |part: Json<'_>| match part.value() {
        Value::Number(_) => printed.contains(&meaning(part)),
        _ => true,
    };
    json.all_strings().all(has_text) && json.all().all(has_number)
}

/// Prints the value that some JSON is read as.
pub(super) struct Redebugged<'a>(pub(super) Redebug, pub(super) Json<'a>);

impl fmt::Debug for Redebugged<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.0)(self.1, f).unwrap_or_else(|| f.write_str(".."))
    }
}
