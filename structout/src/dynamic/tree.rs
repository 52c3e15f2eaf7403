//! A value of a run-time schema as a tree to score, in which the schema tells fields from the keys
//! of maps.
//!
//! No case of a union is picked, as an expectation may leave out the keys that tell the cases apart.
//! A place is what any of its cases allows, so an expectation and an answer get the same layout.

use std::collections::{BTreeSet, HashSet};

use structout_core::json::{Json, Step, Value};
use structout_core::validate::{Rule, Validator, Violations};

use super::cases::{Case, Place, Sort, cases, sort_of};
use super::import::MOST_WORK;
use super::layout::{self, Layout};
use super::source::Source;
use super::words::Keywords;
use crate::read::meaning;
use crate::read::tree::{Container, Tree};

/// The tree of `json`, which is in the schema's own form and may leave out any property. Its faults
/// are the keys, types and enum values that the schema does not have.
pub(super) fn of(source: &Source, json: Json<'_>) -> (Tree, Result<(), Violations>) {
    let mut walk = Walk { source, faults: Validator::new() };
    let tree = walk.value(json, &vec![vec![source.document.root()]]);
    (tree, walk.faults.finish())
}

struct Walk<'a> {
    source: &'a Source,
    faults: Validator,
}

impl<'a> Walk<'a> {
    fn value(&mut self, json: Json<'_>, place: &Place<'a>) -> Tree {
        let Some(cases) = self.cases_for(json, place) else { return Tree::free_form(json) };
        if !cases.iter().any(|case| allows(case, json)) {
            match &*cases {
                [] => self
                    .faults
                    .report(Rule::Type, format_args!("must not be {}", json.value().in_words())),
                _ => self.faults.report(Rule::Type, "must be one of the values in the schema"),
            }
            return Tree::free_form(json);
        }
        match json.value() {
            Value::Object => self.object(json, &self.layouts(&cases)),
            Value::List => self.list(json, &self.layouts(&cases)),
            Value::Text(_) if cases.iter().all(|case| case.values.is_some()) => {
                Tree::of_label(json)
            }
            _ => Tree::free_form(json),
        }
    }

    /// The cases of `place` that have the type of `json`. It is `None` if the place takes any value,
    /// or has too many cases to work out.
    fn cases_for(&self, json: Json<'_>, place: &Place<'a>) -> Option<Vec<Case<'a>>> {
        let mut work = 0;
        let mut cases = cases(self.source, place, &mut work);
        if work > MOST_WORK || cases.iter().any(|case| case.parts.is_empty()) {
            return None;
        }
        let sort = sort_of(json);
        cases
            .retain(|case| case.sort == sort || (sort, case.sort) == (Sort::Integer, Sort::Number));
        Some(cases)
    }

    fn layouts(&self, cases: &[Case<'a>]) -> Vec<Layout<'a>> {
        let layout = |case: &Case<'a>| {
            let mut keywords = Keywords::of(self.source, case);
            match case.sort {
                Sort::Object => layout::of_object(self.source, case, &mut keywords, &mut 0),
                _ => layout::of_array(self.source, case, &mut keywords),
            }
        };
        cases.iter().map(layout).collect()
    }

    fn object(&mut self, json: Json<'_>, layouts: &[Layout<'a>]) -> Tree {
        let mark = self.faults.mark();
        let mut parts = Vec::new();
        let mut map_keys = BTreeSet::new();
        for (key, member) in json.entries() {
            let slots = Vec::from_iter(layouts.iter().filter_map(|layout| Slot::of(layout, key)));
            if slots.is_empty() {
                let shown: String = key.chars().take(60).collect();
                self.faults.report(Rule::Type, format_args!("must not have the key {shown:?}"));
                parts.push((key.to_owned(), Tree::free_form(member)));
                continue;
            }
            if !slots.iter().any(|slot| slot.is_listed) {
                map_keys.insert(key.to_owned());
            }
            let part = if slots.iter().any(|slot| slot.is_left_out_by(member)) {
                Tree::Null
            } else {
                self.under(Step::Key(key), member, slots.iter().map(|slot| slot.place))
            };
            parts.push((key.to_owned(), part));
        }
        // Each member fits some case by now, but they may not all fit the same one.
        if layouts.len() > 1
            && self.faults.mark() == mark
            && !layouts.iter().any(|layout| self.takes_members(layout, json))
        {
            self.faults.report(Rule::Type, "must have one of the forms in the schema");
        }
        let is_map = layouts.iter().all(|layout| matches!(layout, Layout::Map(_)));
        let kind = if is_map { Container::Map } else { Container::Struct };
        Tree::Branch { kind, label: None, parts, map_keys }
    }

    /// Whether `layout` takes each key of `object` and the type of its value, without looking deeper.
    fn takes_members(&self, layout: &Layout<'a>, object: Json<'_>) -> bool {
        object.entries().all(|(key, member)| {
            let Some(slot) = Slot::of(layout, key) else { return false };
            slot.is_left_out_by(member) || self.takes(slot.place, member)
        })
    }

    fn takes(&self, place: &Place<'a>, json: Json<'_>) -> bool {
        self.cases_for(json, place).is_none_or(|cases| cases.iter().any(|case| allows(case, json)))
    }

    fn list(&mut self, json: Json<'_>, layouts: &[Layout<'a>]) -> Tree {
        let length = json.children().count();
        let has_room = |layout: &&Layout<'a>| match layout {
            Layout::Tuple(items) => items.len() == length,
            _ => true,
        };
        if !layouts.iter().any(|layout| has_room(&layout)) {
            self.faults.report(Rule::Length, "must have as many items as the schema lists");
            return Tree::free_form(json);
        }
        let is_tuple = layouts.iter().filter(has_room).any(|layout| {
            matches!(layout, Layout::Tuple(places)
                if places.iter().zip(json.children()).all(|(place, item)| self.takes(place, item)))
        });
        let kind = if is_tuple { Container::Tuple } else { Container::List };
        let items = json.children().enumerate().map(|(index, item)| {
            let places = layouts.iter().filter(has_room).filter_map(|layout| match layout {
                Layout::List(place) => Some(place),
                Layout::Tuple(places) => places.get(index),
                _ => None,
            });
            (index, self.under(Step::Index(index), item, places))
        });
        Tree::branch(kind, items)
    }

    /// Walks a member or an item, which may fit any of `places`.
    fn under<'p>(
        &mut self,
        step: Step<'_>,
        json: Json<'_>,
        places: impl Iterator<Item = &'p Place<'a>>,
    ) -> Tree
    where
        'a: 'p,
    {
        // With its repeats, the place under a recursive union would multiply at each level.
        let mut seen = HashSet::new();
        let is_new = |schemas: &&Vec<Json<'a>>| {
            seen.insert(Vec::from_iter(schemas.iter().map(|schema| schema.index())))
        };
        let place = places.flatten().filter(is_new).cloned().collect();
        let mark = self.faults.mark();
        let tree = self.value(json, &place);
        self.faults.nest(mark, step);
        tree
    }
}

/// Where one layout of an object puts a key.
struct Slot<'p, 'a> {
    place: &'p Place<'a>,
    /// The key is a listed property, and not one of a map.
    is_listed: bool,
    is_required: bool,
}

impl<'p, 'a> Slot<'p, 'a> {
    fn of(layout: &'p Layout<'a>, key: &str) -> Option<Self> {
        let unlisted = |place| Self { place, is_listed: false, is_required: false };
        match layout {
            Layout::Map(values) => Some(unlisted(values)),
            Layout::Fields(properties, others) => {
                let Some(property) = properties.iter().find(|property| property.name == key) else {
                    return others.as_ref().map(unlisted);
                };
                let is_required = property.is_required;
                Some(Self { place: &property.place, is_listed: true, is_required })
            }
            _ => None,
        }
    }

    /// A sample writes null to expect that a key is absent.
    fn is_left_out_by(&self, member: Json<'_>) -> bool {
        !self.is_required && member.value() == Value::Null
    }
}

/// Whether `json` is among the values of the case's `enum` or `const`. An object or a list may be
/// expected in part, and so is not compared.
fn allows(case: &Case<'_>, json: Json<'_>) -> bool {
    match (&case.values, json.value()) {
        (None, _) | (_, Value::Object | Value::List) => true,
        (Some(values), _) => {
            let own = meaning(json);
            values.iter().any(|value| meaning(*value) == own)
        }
    }
}
