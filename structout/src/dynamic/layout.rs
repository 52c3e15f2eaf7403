//! How an object or an array is laid out: as fields, a map, a list or a tuple, and what each holds.

use std::collections::{HashMap, HashSet};

use structout_core::json::{Json, Value};

use super::cases::{Case, Place, cases};
use super::import::MOST_WORK;
use super::source::Source;
use super::words::Keywords;

pub(super) enum Layout<'a> {
    /// The listed properties, and what any others hold if the schema asks for them.
    Fields(Vec<Property<'a>>, Option<Place<'a>>),
    Map(Place<'a>),
    List(Place<'a>),
    Tuple(Vec<Place<'a>>),
    /// Any object or list, as JSON text. It is inside an object, to tell it from a string.
    Nested,
}

pub(super) struct Property<'a> {
    pub(super) name: &'a str,
    pub(super) place: Place<'a>,
    pub(super) is_required: bool,
}

fn says_nothing(schema: Json<'_>) -> bool {
    schema.value() != Value::Bool(false) && schema.size() == 1
}

fn members<'a>(
    part: Json<'a>,
    keyword: &str,
) -> impl Iterator<Item = (&'a str, Json<'a>)> + use<'a> {
    part.get(keyword).into_iter().flat_map(Json::entries)
}

fn names(list: Option<Json<'_>>) -> impl Iterator<Item = &str> {
    let items = list.filter(|it| it.value() == Value::List).into_iter().flat_map(Json::children);
    items.filter_map(|name| if let Value::Text(name) = name.value() { Some(name) } else { None })
}

/// Lays out an object, and removes from `keywords` those that the layout enforces. `work` counts
/// the steps taken.
pub(super) fn of_object<'a>(
    source: &'a Source,
    case: &Case<'a>,
    keywords: &mut Keywords<'a>,
    work: &mut usize,
) -> Layout<'a> {
    let parts = || case.parts.iter().copied();
    let mut listed = Listed::default();
    for (name, schema) in parts().flat_map(|part| members(part, "properties")) {
        listed.entry(name).place[0].push(schema);
    }
    let sometimes_required = listed.add_conditional(source, case, work);
    let mut rests = Vec::from_iter(parts().filter_map(|part| part.get("additionalProperties")));
    if rests.is_empty() {
        let unevaluated = parts().filter_map(|part| source.keyword(part, "unevaluatedProperties"));
        // Only the innermost `unevaluatedProperties` counts, as it leaves no key for the outer
        // ones.
        rests.extend(unevaluated.last().filter(|rest| rest.value() != Value::Bool(false)));
    }
    let patterned = parts().flat_map(|part| members(part, "patternProperties"));
    let mut values = Vec::from_iter(patterned.map(|(_, schema)| vec![schema]));
    let is_closed = rests.iter().any(|rest| rest.value() == Value::Bool(false));
    // Extra keys are offered if the schema has a keyword for them, or lists no keys at all. Those
    // that it merely tolerates are not.
    let is_open = !is_closed && (!rests.is_empty() || listed.all.is_empty() && values.is_empty());
    if values.is_empty() || !is_open {
        keywords.discard(&["additionalProperties"]);
    }
    rests.retain(|rest| !says_nothing(*rest));
    values.extend(is_open.then_some(rests));
    if values.is_empty() {
        // `unevaluatedProperties` sees only the properties of its own part and of what that merges.
        // So the layout enforces it only where that is all of them.
        let mut closing = parts().filter(|part| part.get("unevaluatedProperties").is_some());
        if case.parts.len() == 1 || closing.all(|part| Some(part.index()) == case.root) {
            keywords.discard(&["unevaluatedProperties"]);
        }
    } else if listed.all.is_empty() {
        return Layout::Map(values);
    }
    for name in parts().flat_map(|part| names(part.get("required"))) {
        listed.entry(name).is_required = true;
    }
    // A name that only a condition requires must be offered too, or no value could meet the
    // condition.
    for name in sometimes_required.into_iter().filter(|_| values.is_empty() && !is_closed) {
        listed.entry(name);
    }
    // A part's `additionalProperties` also applies to the properties that only other parts list.
    for part in parts().filter(|part| members(*part, "patternProperties").next().is_none()) {
        let Some(rest) = part.get("additionalProperties").filter(|it| !says_nothing(*it)) else {
            continue;
        };
        if *work > MOST_WORK {
            break;
        }
        let own: HashSet<_> = members(part, "properties").map(|(name, _)| name).collect();
        for property in listed.all.iter_mut().filter(|property| !own.contains(property.name)) {
            *work += property.place.len();
            for schemas in property.place.iter_mut() {
                schemas.push(rest);
            }
        }
    }
    *work += listed.all.len();
    keywords.discard(&["properties", "required"]);
    Layout::Fields(listed.all, Some(values).filter(|values| !values.is_empty()))
}

/// Properties in the order in which they are first named.
#[derive(Default)]
struct Listed<'a> {
    all: Vec<Property<'a>>,
    positions: HashMap<&'a str, usize>,
}

impl<'a> Listed<'a> {
    fn entry(&mut self, name: &'a str) -> &mut Property<'a> {
        let position = *self.positions.entry(name).or_insert(self.all.len());
        if position == self.all.len() {
            self.all.push(Property { name, place: vec![Vec::new()], is_required: false });
        }
        &mut self.all[position]
    }

    /// Adds the properties that apply only under a condition, which a closed object would otherwise
    /// lack. Returns the names that a condition requires.
    fn add_conditional(
        &mut self,
        source: &'a Source,
        case: &Case<'a>,
        work: &mut usize,
    ) -> Vec<&'a str> {
        let own = self.all.len();
        let mut seen = HashSet::new();
        let mut left = conditional(source, case);
        let mut offered = HashSet::new();
        let mut required = Vec::new();
        for part in &case.parts {
            let lists = ["dependencies", "dependentRequired"].map(|key| source.keyword(*part, key));
            let lists = lists.into_iter().flatten().flat_map(Json::entries);
            required.extend(lists.flat_map(|(_, list)| names(Some(list))));
        }
        while let Some(schema) = left.pop().filter(|_| *work <= MOST_WORK) {
            if !seen.insert(schema.index()) {
                continue;
            }
            for case in cases(source, &vec![vec![schema]], work) {
                for (name, schema) in
                    case.parts.iter().flat_map(|part| members(*part, "properties"))
                {
                    *work += 1;
                    if self.positions.get(name).is_none_or(|at| *at >= own)
                        && offered.insert(schema.index())
                    {
                        let place = &mut self.entry(name).place;
                        place.retain(|schemas| !schemas.is_empty());
                        place.push(vec![schema]);
                    }
                }
                required.extend(case.parts.iter().flat_map(|part| names(part.get("required"))));
                left.extend(conditional(source, &case));
            }
        }
        *work += required.len();
        required
    }
}

/// The subschemas that apply to an object only sometimes, the last first.
fn conditional<'a>(source: &Source, case: &Case<'a>) -> Vec<Json<'a>> {
    let mut all = Vec::from_iter(case.unions.iter().flat_map(|union| union.children()));
    for part in &case.parts {
        all.extend(["if", "then", "else"].into_iter().filter_map(|key| source.keyword(*part, key)));
        let dependent = ["dependencies", "dependentSchemas"].into_iter();
        let dependent = dependent.filter_map(|key| source.keyword(*part, key));
        all.extend(dependent.flat_map(Json::entries).map(|(_, schema)| schema));
    }
    all.reverse();
    all
}

/// Lays out an array, and removes from `keywords` those that the layout enforces.
pub(super) fn of_array<'a>(
    source: &Source,
    case: &Case<'a>,
    keywords: &mut Keywords<'a>,
) -> Layout<'a> {
    let mut every = Vec::new();
    let mut tuples = Vec::new();
    for part in &case.parts {
        match (source.keyword(*part, "prefixItems"), part.get("items")) {
            (Some(first), rest) => tuples.push((first, rest)),
            (None, Some(first)) if first.value() == Value::List => {
                tuples.push((first, part.get("additionalItems")))
            }
            (None, items) => every.extend(items),
        }
    }
    // The layout follows one tuple, so any others must go into words.
    let is_whole = tuples.len() <= 1;
    let Some(&(first, rest)) = tuples.first().filter(|(first, _)| first.size() > 1) else {
        if is_whole {
            keywords.discard(&["items", "additionalItems"]);
        }
        return Layout::List(vec![every]);
    };
    let place = |schema| Vec::from_iter([schema].into_iter().chain(every.iter().copied()));
    let bound = |keyword| {
        let digits = case.parts.iter().find_map(|part| part.get(keyword))?.to_string();
        digits.parse::<usize>().ok()
    };
    let unevaluated = || case.parts.iter().find_map(|it| source.keyword(*it, "unevaluatedItems"));
    let rest = rest.or_else(unevaluated);
    let count = first.children().count();
    let rest = rest.filter(|it| it.value() != Value::Bool(false));
    let ends_there = bound("maxItems").map_or(rest.is_none(), |most| most == count);
    // `"items":[schema]` is most often a slip for `"items":schema`, so one schema makes a tuple
    // only if `minItems` says so.
    if ends_there && bound("minItems").map_or(count > 1, |least| least == count) {
        if is_whole {
            keywords.discard(&["items", "prefixItems", "additionalItems", "minItems", "maxItems"]);
        }
        return Layout::Tuple(first.children().map(|schema| vec![place(schema)]).collect());
    }
    Layout::List(first.children().chain(rest).map(place).collect())
}
