//! Which changes can be told, as they show no more than the serialized partial does.

use std::iter;

use structout_core::json::{self, Json, Value};
use structout_core::shape::{Kind, Link, Own};

use super::changes::{Log, Logged, Segment, Visibility};
use super::guard::is_private;
use crate::read::context::Context;
use crate::read::guide::plain;
use crate::read::table::Guard;

/// The visibility of each entry in `log`.
pub(super) fn of(log: &Log, text: &str, context: &Context<'_>) -> Vec<Visibility> {
    let of_entry = |(index, entry): &(usize, Logged)| {
        let place = log.places[*index];
        let guard = Guard::of(place.link);
        match entry {
            _ if is_in_private(log, *index) => Visibility::Hidden,
            Logged::Completed(span) if guard.conceals => json::parse(&text[span.clone()])
                .ok()
                .and_then(|written| plain(written.root(), log.holder(*index), context))
                .and_then(|json| serialized(json.root(), place.link))
                .map_or(Visibility::Hidden, Visibility::Serialized),
            _ if guard.is_opaque => Visibility::Hidden,
            _ => Visibility::AsWritten,
        }
    };
    log.entries.iter().map(of_entry).collect()
}

/// Whether a place is a private field, or is inside one or inside an opaque value.
fn is_in_private(log: &Log, index: usize) -> bool {
    let places = iter::successors(Some(log.places[index]), |it| Some(log.places[it.parent?]));
    places.enumerate().any(|(height, place)| {
        matches!(place.segment, Segment::Field(field) if is_private(field))
            || (height > 0 && Guard::of(place.link).is_opaque)
    })
}

/// The JSON that a value serializes as, if there is code for that.
fn serialized(json: Json<'_>, link: Link) -> Option<String> {
    let shape = link.shape();
    match (shape.showing.map(|showing| showing.serialize), shape.kind) {
        _ if !Guard::of(link).conceals => Some(json.to_string()),
        (Some(Own::Runs(reserialize)), _) => reserialize(json),
        (None, Kind::Optional(_)) if json.value() == Value::Null => Some(json.to_string()),
        (None, Kind::Optional(inner)) => serialized(json, inner),
        (None, Kind::List(item) | Kind::Set(item)) => {
            let items: Option<Vec<_>> = json.children().map(|it| serialized(it, item)).collect();
            Some(format!("[{}]", items?.join(",")))
        }
        _ => None,
    }
}
