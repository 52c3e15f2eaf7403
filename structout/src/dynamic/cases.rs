//! Expands `$ref`, `allOf`, `anyOf`, `oneOf` and `type` into cases that each allow one sort of
//! value.

use std::collections::HashSet;

use jsonschema::Draft;
use structout_core::json::{Json, Value};
use structout_core::rule::Number;

use super::import::MOST_WORK;
use super::source::Source;
use super::words::is_about;
use crate::read::meaning;

/// A union past these limits is described in words and not split, as unions side by side multiply.
const MOST_CASES: usize = 1024;
const MOST_SPLITS: usize = 4;

/// What a value at one place must satisfy: all the schemas in any one of the inner lists.
pub(super) type Place<'a> = Vec<Vec<Json<'a>>>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Sort {
    Object,
    List,
    Text,
    Number,
    Integer,
    Bool,
    Null,
    /// An object or a list inside a free one.
    Nested,
}

const TYPES: [(Sort, &str); 7] = [
    (Sort::Object, "object"),
    (Sort::List, "array"),
    (Sort::Text, "string"),
    (Sort::Number, "number"),
    (Sort::Integer, "integer"),
    (Sort::Bool, "boolean"),
    (Sort::Null, "null"),
];

/// One way to fit a place.
#[derive(Clone)]
pub(super) struct Case<'a> {
    pub(super) sort: Sort,
    /// The schemas that must all hold, including those reached by `$ref` and `allOf`.
    pub(super) parts: Vec<Json<'a>>,
    /// Every schema that the case was reached through, for their descriptions.
    pub(super) notes: Vec<Json<'a>>,
    /// How many of the first `notes` are shared with the other cases of the place.
    pub(super) shared_notes: usize,
    /// The `anyOf` and `oneOf` lists that were left whole. `splits` has those that this case is one
    /// alternative of.
    pub(super) unions: Vec<Json<'a>>,
    pub(super) splits: Vec<Json<'a>>,
    /// The values that `enum` and `const` allow, if there is either.
    pub(super) values: Option<Vec<Json<'a>>>,
    /// The index of the schema that all the parts were reached through, if there is one.
    pub(super) root: Option<usize>,
    /// The work that reading `notes` has cost.
    reading: usize,
}

impl<'a> Case<'a> {
    /// A key that is equal for two cases that become the same shape.
    pub(super) fn key(&self) -> Vec<usize> {
        // The sort says all that a bare `type` does. Only an object's shape can have a description.
        let says_more = |part: &&Json<'_>| {
            self.sort == Sort::Object || part.entries().any(|(keyword, _)| keyword != "type")
        };
        let indices = self.parts.iter().filter(says_more).chain(&self.unions).map(|it| it.index());
        indices.chain([self.sort as usize]).collect()
    }

    pub(super) fn size(&self) -> usize {
        1 + self.notes.len() + self.values.as_ref().map_or(0, Vec::len)
    }

    /// Adds schemas with all that they merge. Returns false if no value can fit.
    fn gather(&mut self, source: &'a Source, schemas: &[Json<'a>]) -> bool {
        let mut seen: HashSet<_> = self.notes.iter().map(|note| note.index()).collect();
        let mut left = Vec::from_iter(schemas.iter().rev().copied());
        while let Some(schema) = left.pop() {
            if schema.value() == Value::Bool(false) {
                return false;
            } else if !seen.insert(schema.index()) {
                continue;
            }
            self.notes.push(schema);
            self.reading += steps_to_read(schema);
            let target = schema.get("$ref").and(source.target(schema));
            let first = left.len();
            left.extend(target);
            // The early drafts ignore what stands beside a `$ref`.
            if target.is_some() && source.draft <= Draft::Draft7 {
                continue;
            }
            left.extend(schema.get("allOf").into_iter().flat_map(Json::children));
            left[first..].reverse();
            self.unions.extend(["anyOf", "oneOf"].into_iter().filter_map(|key| schema.get(key)));
            let is_part = |(key, _)| match key {
                "type" | "enum" | "const" => true,
                "$ref" => target.is_none(),
                _ => TYPES.iter().any(|(sort, _)| is_about(key, *sort)),
            };
            self.parts.extend(schema.entries().any(is_part).then_some(schema));
        }
        true
    }

    /// The same case once for each sort of value that it allows.
    fn sorted(self, source: &Source) -> Vec<Self> {
        let each = |name| self.parts.iter().filter_map(move |part| source.keyword(*part, name));
        let lists = each("enum").map(|list| Vec::from_iter(list.children()));
        let values =
            lists.chain(each("const").map(|value| vec![value])).reduce(|mut kept, other| {
                let other: HashSet<_> = other.into_iter().map(meaning).collect();
                kept.retain(|value| other.contains(&meaning(*value)));
                kept
            });
        let lists = |types: Json<'_>, name| types.all().any(|it| it.value() == Value::Text(name));
        let is_typed = |sort, name| {
            each("type").all(|it| lists(it, name) || sort == Sort::Integer && lists(it, "number"))
        };
        // Without a `type`, keywords for objects mean an object, although any string would pass them.
        let is_meant = |sort| {
            let mut keys = self.parts.iter().flat_map(|part| part.entries()).map(|(key, _)| key);
            keys.any(|key| is_about(key, sort) && !is_about(key, Sort::Nested) && key != "format")
        };
        let is_stated = values.is_some() || each("type").next().is_some();
        let allowed = TYPES.into_iter().filter(|&(sort, name)| match is_stated {
            true => is_typed(sort, name),
            false => is_meant(sort),
        });
        let mut sorts: Vec<_> = allowed.map(|(sort, _)| sort).collect();
        let has_fractions = |all: &Vec<_>| all.iter().any(|it| sort_of(*it) == Sort::Number);
        let takes_fractions =
            sorts.contains(&Sort::Number) && values.as_ref().is_none_or(has_fractions);
        sorts.retain(|sort| *sort != if takes_fractions { Sort::Integer } else { Sort::Number });
        if sorts.is_empty() && !is_stated {
            sorts = vec![Sort::Text, Sort::Number, Sort::Bool, Sort::Null];
            // A value inside a free-form value has no schema. Its objects and lists are `Nested`,
            // which ends the recursion.
            sorts.extend(if self.notes.is_empty() {
                &[Sort::Nested][..]
            } else {
                &[Sort::List, Sort::Object]
            });
        }
        let case = |sort| {
            let is_own = |value: &Json<'_>| match sort_of(*value) {
                Sort::Integer => matches!(sort, Sort::Integer | Sort::Number),
                own => own == sort,
            };
            let values =
                values.as_ref().map(|all| Vec::from_iter(all.iter().copied().filter(is_own)));
            values.as_ref().is_none_or(|own| !own.is_empty()).then(|| Self {
                sort,
                values,
                ..self.clone()
            })
        };
        sorts.into_iter().filter_map(case).collect()
    }
}

/// The cases of a place, which has none if no value fits it. `work` counts the steps taken.
pub(super) fn cases<'a>(source: &'a Source, place: &Place<'a>, work: &mut usize) -> Vec<Case<'a>> {
    let mut done = Vec::new();
    let mut left = Vec::new();
    for schemas in place.iter().rev() {
        let (parts, notes, unions, splits) = Default::default();
        let mut case = Case {
            sort: Sort::Nested,
            parts,
            notes,
            shared_notes: 0,
            unions,
            splits,
            values: None,
            root: schemas.first().filter(|_| schemas.len() == 1).map(|only| only.index()),
            reading: 0,
        };
        if *work > MOST_WORK {
            break;
        }
        let is_possible = case.gather(source, schemas);
        *work += case.reading;
        if is_possible {
            case.shared_notes = if place.len() == 1 { case.notes.len() } else { 0 };
            left.push(case);
        }
    }
    while let Some(mut case) = left.pop().filter(|_| *work <= MOST_WORK) {
        *work += case.size();
        let room = MOST_CASES.saturating_sub(done.len() + left.len());
        let is_worth_splitting = |union: &Json<'_>| {
            case.splits.len() < MOST_SPLITS
                && union.children().count() <= room
                && union.children().any(has_a_form)
        };
        let Some(index) = case.unions.iter().position(is_worth_splitting) else {
            let sorted = case.sorted(source);
            *work += sorted.iter().map(Case::size).sum::<usize>();
            done.extend(sorted);
            continue;
        };
        let union = case.unions.remove(index);
        let first = left.len();
        case.splits.push(union);
        for alternative in union.children() {
            let mut own = case.clone();
            let is_possible = *work <= MOST_WORK && own.gather(source, &[alternative]);
            *work += own.size() + own.reading;
            left.extend(is_possible.then_some(own));
        }
        left[first..].reverse();
    }
    done
}

/// The work of reading a subschema. It is counted at each place that refers to it, even if no case
/// results.
fn steps_to_read(schema: Json<'_>) -> usize {
    let steps = |json: Json<'_>| match json.value() {
        Value::Text(text) | Value::Number(text) => 4 + text.len() / 16,
        _ => 4,
    };
    let own = |(key, value): (_, Json<'_>)| match key {
        "enum" | "const" | "default" | "description" | "title" => value.all().map(steps).sum(),
        "allOf" | "anyOf" | "oneOf" | "required" => 1 + value.children().count(),
        _ => 1,
    };
    schema.entries().map(own).sum::<usize>() / 4
}

/// Whether an alternative says more than which properties are required. Splitting a union of only
/// such alternatives would repeat the whole object for each.
fn has_a_form(alternative: Json<'_>) -> bool {
    let is_aside = |key| matches!(key, "required" | "not" | "description" | "title");
    !alternative.entries().all(|(key, _)| is_aside(key))
}

pub(super) fn sort_of(json: Json<'_>) -> Sort {
    match json.value() {
        Value::Object => Sort::Object,
        Value::List => Sort::List,
        Value::Text(_) | Value::Word(_) => Sort::Text,
        Value::Number(digits) if Number::parse(digits).is_some_and(Number::is_integer) => {
            Sort::Integer
        }
        Value::Number(_) => Sort::Number,
        Value::Bool(_) => Sort::Bool,
        Value::Null => Sort::Null,
    }
}
