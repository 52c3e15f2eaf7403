//! Makes a shape of a schema. What the shape has no room for travels as JSON text in a string.

mod depth;
mod fields;
mod importer;
mod single;
mod unions;

use std::collections::HashSet;

use structout_core::rule::Keyword;
use structout_core::shape::Link;
use structout_core::shape::arena::Arena;

pub(super) use self::depth::Depth;
use self::importer::Importer;
pub(super) use self::importer::{Bounds, MOST_WORK};
pub(super) use self::unions::CASE;
use super::lookalikes::Lookalikes;
use super::source::Source;

const MOST_ROUNDS: usize = 4;

pub(super) struct Imported {
    pub(super) link: Link,
    /// The structs and enums in the shape.
    pub(super) definitions: Vec<Link>,
    /// An enum has values that differ only by case.
    pub(super) has_twins: bool,
    /// Some part had no room in the shape, and travels as JSON text.
    pub(super) has_json_text: bool,
    /// The index of each keyword or subschema that the shape does not hold a model to.
    pub(super) loose: Vec<usize>,
    /// Each shape that has rules, with the index of the keyword that each came from.
    pub(super) ruled: Vec<(Link, Vec<(Keyword, usize)>)>,
}

pub(super) enum Refusal {
    NoValueFits,
    TooMuchWork,
}

pub(super) fn import(
    source: &Source,
    is_tool: bool,
    bounds: Bounds,
    arena: &mut Arena,
) -> Result<Imported, Refusal> {
    let mut numbered = HashSet::new();
    // Whether cases look alike is only known once all that they hold has been made. Numbering them
    // takes a level, which can lower a part and so make others look alike.
    for _ in 0..MOST_ROUNDS {
        let mut importer = Importer::new(source, bounds, arena, &numbered);
        let link = importer.root(is_tool);
        let Importer {
            work,
            definitions,
            has_twins,
            has_json_text,
            mut loose,
            ruled,
            quotes,
            mut unions,
            ..
        } = importer;
        if work > MOST_WORK {
            break;
        }
        let link = link.ok_or(Refusal::NoValueFits)?;
        let mut lookalikes = Lookalikes::default();
        loose.extend(quotes.quoted);
        unions.retain(|(_, union)| lookalikes.are_in(*union));
        if unions.is_empty() {
            return Ok(Imported { link, definitions, has_twins, has_json_text, loose, ruled });
        }
        numbered.extend(unions.into_iter().map(|(key, _)| key));
    }
    Err(Refusal::TooMuchWork)
}
