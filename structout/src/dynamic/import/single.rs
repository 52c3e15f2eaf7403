//! The shape of a single case: a scalar, a list, a tuple, a map or an object.

use structout_core::json::{Json, Value};
use structout_core::rule::{Number, Rules};
use structout_core::shape::{Field, Kind, Presence, Shape};
use structout_core::text::names::same_but_for_case;

use super::Depth;
use super::importer::{Built, Importer, JSON_TEXT};
use crate::dynamic::cases::{Case, Place, Sort, cases};
use crate::dynamic::layout::{self, Layout, Property};
use crate::dynamic::rules;
use crate::dynamic::words::{Keywords, about, definition};

impl<'a> Importer<'a> {
    /// Makes the shape of one case. A map `beside_a_list` goes inside an object, as its entries are
    /// written as a list too.
    pub(super) fn case(
        &mut self,
        case: &Case<'a>,
        beside_a_list: bool,
        room: Depth,
    ) -> Option<Built> {
        let mut keywords = Keywords::of(self.source, case);
        let mut key = case.key();
        let layout = match case.sort {
            Sort::Object => {
                match layout::of_object(self.source, case, &mut keywords, &mut self.work) {
                    Layout::Map(values) if beside_a_list => {
                        key.push(usize::MAX);
                        Some(Layout::Fields(Vec::new(), Some(values)))
                    }
                    layout => Some(layout),
                }
            }
            Sort::List => Some(layout::of_array(self.source, case, &mut keywords)),
            Sort::Nested => Some(Layout::Nested),
            _ => None,
        };
        let is_struct = matches!(layout, Some(Layout::Fields(..) | Layout::Nested));
        self.shared(key, is_struct, room, |this, built| {
            let hints = keywords.hints();
            let (mut rules, origins) = match &layout {
                None | Some(Layout::List(_) | Layout::Map(_)) => {
                    rules::take(case, &mut keywords, this.arena)
                }
                _ => (Rules::NONE, Vec::new()),
            };
            rules.numbers = this.numbers(case);
            let is_listed = !rules.numbers.is_empty() || case.sort == Sort::Null;
            if case.values.is_some() && !is_listed {
                keywords.restore_values(case);
            }
            let mut shape = match layout {
                Some(layout) => this.container(layout, room, built)?,
                None => scalar(case.sort),
            };
            let words = this.quotes.keywords(keywords);
            let mut lines = Vec::from_iter(definition(this.source, case).and_then(about));
            lines.extend(Some(&*words).filter(|words| !words.is_empty()));
            lines.extend(hints);
            shape.description = this.text(lines.join("\n"));
            if !rules.is_empty() {
                shape.rules = Some(this.arena.keep(rules));
                this.ruled.push((built.link, origins));
            }
            Some(shape)
        })
    }

    /// The values of an `enum` of numbers, or none if they cannot be listed.
    fn numbers(&mut self, case: &Case<'a>) -> &'static [Number] {
        let values = case.values.as_ref().filter(|all| all.len() <= self.bounds.longest_enum);
        let number = |value: &Json<'_>| match value.value() {
            Value::Number(digits) => rules::number(digits),
            _ => None,
        };
        let numbers: Option<Vec<_>> = values.and_then(|all| all.iter().map(number).collect());
        numbers.map_or(&[], |numbers| self.arena.keep(numbers))
    }

    fn container(&mut self, layout: Layout<'a>, room: Depth, built: &mut Built) -> Option<Shape> {
        let mut member = |this: &mut Self, name: &str, place, step| {
            let (field, part) = this.member(name, place, room.checked_sub(step)?)?;
            built.include(part, step);
            Some(field)
        };
        Some(match &layout {
            Layout::Nested => {
                room.checked_sub(Depth::OBJECT)?;
                built.height = Depth::OBJECT;
                let text = Field::new("json", self.arena.link(JSON_TEXT));
                let only = Field {
                    presence: Presence::Whole,
                    description: "For an object or a list.",
                    ..text
                };
                Shape::object("", self.arena.keep([only]))
            }
            Layout::List(items) => {
                let item = member(self, "0", items, Depth::LEVEL)?;
                let is_plain = item.description.is_empty();
                let link = if is_plain { item.link } else { self.newtype(item, |shape| shape) };
                Shape::new("Vec", Kind::List(link))
            }
            Layout::Map(values) => self.map(values, room, built)?,
            Layout::Tuple(items) => {
                let field = |(place, index): (_, usize)| {
                    member(self, &index.to_string(), place, Depth::OBJECT)
                };
                let fields: Vec<_> = items.iter().zip(0..).map(field).collect::<Option<_>>()?;
                Shape::tuple("", self.arena.keep(fields)).reshape()
            }
            Layout::Fields(properties, others) => {
                let inside = room.checked_sub(Depth::OBJECT)?;
                built.height = Depth::OBJECT;
                let mut fields = Vec::new();
                for Property { name, place, is_required } in properties {
                    let cases = cases(self.source, place, &mut self.work);
                    if cases.is_empty() && !is_required {
                        continue;
                    } else if !self.takes_literal(name) {
                        return None;
                    }
                    let (field, part) = self.field(name, place, cases, !is_required, inside)?;
                    built.include(part, Depth::OBJECT);
                    fields.push(field);
                }
                if let Some(values) = others {
                    let mut name = "other_properties".to_owned();
                    while properties.iter().any(|it| same_but_for_case(it.name, &name)) {
                        name.push('_');
                    }
                    let mut part = Built::leaf(built.link);
                    let map = self.map(values, inside, &mut part)?;
                    built.include(part, Depth::OBJECT);
                    fields.push(Field {
                        description: "Any properties that have no key of their own here. It can be empty.",
                        presence: Presence::Others,
                        serialized: None,
                        omits_empty: true,
                        ..Field::new(self.text(name), self.arena.link(map))
                    });
                }
                // Unknown keys are refused, since skipping one that the model wrote would drop a
                // value.
                Shape::object("", self.arena.keep(fields)).deny_unknown_fields()
            }
        })
    }

    fn map(&mut self, values: &Place<'a>, room: Depth, built: &mut Built) -> Option<Shape> {
        let (value, part) = self.member("value", values, room.checked_sub(Depth::MAP)?)?;
        built.include(part, Depth::MAP);
        let key = Field::new("key", <String as crate::StructuredOutput>::SHAPE);
        let entry = Shape::entry(self.arena.keep([key, value]));
        Some(Shape::new("IndexMap", Kind::Map(self.arena.link(entry))).reshape())
    }
}

fn scalar(sort: Sort) -> Shape {
    let min = Number::signed(i64::MIN.into());
    let max = Number::unsigned(u64::MAX.into());
    match sort {
        Sort::Null => Shape::unit(""),
        Sort::Bool => Shape::new("bool", Kind::Bool),
        // These are the whole numbers that a `serde_json::Value` holds exactly.
        Sort::Integer => Shape::new("integer", Kind::Integer { min, max }),
        Sort::Number => *<serde_json::Number as crate::StructuredOutput>::SHAPE.shape(),
        _ => Shape::new("String", Kind::Text),
    }
}
