//! The root and each place below it as a field, which becomes JSON text if no shape fits it.

use structout_core::json::{Json, Value};
use structout_core::shape::{Field, Kind, Link, Presence, Shape};

use super::Depth;
use super::importer::{Built, Importer, JSON_TEXT, MOST_WORK};
use super::unions::has_labels;
use crate::dynamic::cases::{Case, Place, Sort, cases};
use crate::dynamic::words::{description, is_about};

impl<'a> Importer<'a> {
    pub(super) fn root(&mut self, is_tool: bool) -> Option<Link> {
        let place = vec![vec![self.source.document.root()]];
        let mut cases = cases(self.source, &place, &mut self.work);
        cases.retain(|case| !is_tool || case.sort == Sort::Object);
        // MCP servers list a tool with no arguments as an object that has no properties.
        let takes_nothing = |case: &Case<'_>| {
            let says_more = |(key, value): (_, Json<'_>)| match key {
                "properties" | "required" => value.size() > 1,
                _ => is_about(key, Sort::Object),
            };
            case.unions.is_empty()
                && !case.parts.iter().flat_map(|part| part.entries()).any(says_more)
        };
        let mut field = match &*cases {
            [] => return None,
            [only] if is_tool && takes_nothing(only) => {
                Field::new("0", self.arena.link(Shape::object("", &[])))
            }
            _ => self.field("0", &place, cases, false, self.bounds.depth)?.0,
        };
        let mut lines = vec![field.description.to_owned()];
        for line in self.quotes.references() {
            self.work += line.len() / 16;
            lines.push(Some(line).filter(|_| self.work <= MOST_WORK)?);
        }
        lines.retain(|line| !line.is_empty());
        field.description = self.arena.text(lines.join("\n"));
        Some(self.newtype(field, |shape| shape.oversized()))
    }

    pub(super) fn member(
        &mut self,
        name: &str,
        place: &Place<'a>,
        room: Depth,
    ) -> Option<(Field, Built)> {
        let cases = cases(self.source, place, &mut self.work);
        self.field(name, place, cases, false, room)
    }

    pub(super) fn field(
        &mut self,
        name: &str,
        place: &Place<'a>,
        mut cases: Vec<Case<'a>>,
        is_optional: bool,
        room: Depth,
    ) -> Option<(Field, Built)> {
        if self.work > MOST_WORK {
            return None;
        }
        let unions = cases.iter().flat_map(|case| &case.splits);
        let exclusive = unions.filter(|union| union.key().value() == Value::Text("oneOf"));
        self.loose.extend(exclusive.map(|union| union.index()));
        let is_null = |case: &Case<'_>| case.sort == Sort::Null;
        // A plain null means that an optional property is absent, so a real null there needs a case
        // of its own.
        let takes_null = !is_optional && cases.iter().any(is_null) && !cases.iter().all(is_null);
        let null = cases.iter().find(|case| is_null(case) && !takes_null).cloned();
        cases.retain(|case| !is_null(case));
        cases.extend(null);
        let notes = match &*cases {
            [] => &[][..],
            [only] => &only.notes,
            [first, ..] => &first.notes[..first.shared_notes],
        };
        let mut field_description = description(self.source, notes, &cases);
        let is_nullable = is_optional || takes_null;
        // Null joins an existing union for free, but turns any other value into a union, which
        // costs a level.
        let is_union = cases.len() > 1 && !cases.iter().all(has_labels);
        let null_step = if is_nullable { Depth::LEVEL } else { Depth::ZERO };
        let mut step = if is_union { Depth::ZERO } else { null_step };
        let inside = room.checked_sub(step)?;
        let mut all_notes = cases.iter().flat_map(|case| &case.notes);
        let is_repeat = self.bounds.cuts_repeats
            && !self.is_at_root()
            && all_notes.any(|note| self.source.is_repeat(*note));
        self.optionals += usize::from(is_optional);
        let built = match &*cases {
            [] => None,
            _ if is_repeat => None,
            [only] if is_optional && is_null(only) => self.explicit_null(inside),
            [only] if !has_labels(only) => self.case(only, false, inside),
            _ if !is_union => self.labels(&cases),
            _ => self.union(&cases, inside),
        };
        self.optionals -= usize::from(is_optional);
        let mut built = match built {
            Some(built) => built,
            None => {
                step = null_step.fits_in(room).then_some(null_step)?;
                self.has_json_text = true;
                // The quoted schema has the descriptions in it, so it replaces them.
                field_description = self.quotes.place(place);
                Built { is_lowered: !is_repeat, ..Built::leaf(self.arena.link(JSON_TEXT)) }
            }
        };
        built.height = built.height + step;
        if is_nullable {
            built.link = self.arena.link(Shape::new("Option", Kind::Optional(built.link)));
        }
        let field = Field {
            description: self.text(field_description),
            presence: if is_optional { Presence::Optional } else { Presence::Required },
            omits_empty: is_optional,
            ..Field::new(self.text(name), built.link)
        };
        Some((field, built))
    }
}
