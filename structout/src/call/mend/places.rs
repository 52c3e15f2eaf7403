//! Which places of an answer its faults open. A pointer is followed only as far as both the answer and
//! the schema are certain of the way, and the place where that ends is opened whole.

use std::collections::HashSet;

use structout_core::json::{self, Json, Value};

use crate::{Rule, Violations};

pub(super) struct Opened<'a> {
    pub(super) pointer: String,
    pub(super) may_be_withdrawn: bool,
    /// What the model wrote there, if anything.
    pub(super) value: Option<Json<'a>>,
    /// The list item that tells the model which place this is, with its pointer.
    pub(super) item: Option<(String, Json<'a>)>,
}

impl Opened<'_> {
    /// About how much the model has to write for this place.
    pub(super) fn patch_bytes(&self) -> usize {
        self.pointer.len() + r#""":,"#.len() + self.value.map_or(0, |it| it.to_string().len())
    }
}

/// A value on the way to a fault.
#[derive(Clone, Copy)]
pub(super) struct Level<'a, 's> {
    pub(super) pointer: &'a str,
    pub(super) schema: Json<'s>,
    value: Option<Json<'a>>,
    /// The value is in a list that can have any number of them.
    is_item: bool,
}

/// The places in the order of their faults, or `None` if one is the whole answer. `proving_keys` are
/// those of the fields that have a quote.
pub(super) fn open<'a>(
    faults: &'a Violations,
    answer: Json<'a>,
    schema: Json<'_>,
    proving_keys: &[&str],
) -> Option<Vec<Opened<'a>>> {
    let mut opened: Vec<Opened<'a>> = Vec::new();
    for fault in faults {
        let mut levels = follow(fault.pointer(), answer, schema);
        // A quote that is missing proves as little as a false one.
        let mut steps = fault.pointer().rsplit('/').filter(|step| step.parse::<usize>().is_err());
        let is_unproven = fault.rule() == Rule::Quote
            || steps.next().is_some_and(|key| proving_keys.contains(&&*json::unescape_step(key)));
        let mut may_be_withdrawn = false;
        if is_unproven {
            // Which of the items around a quote it proves is not known, so the outermost is opened.
            // A bare quote, or one in no list, may prove anything.
            let item = levels.iter().position(|level| level.is_item);
            let item = item.filter(|at| is_object(levels[*at].value))?;
            // Where null is a value, it cannot also stand for no item.
            may_be_withdrawn = !takes_null(levels[item].schema, schema)
                && !has_sound_items(&levels[item..], faults);
            levels.truncate(item + 1);
        }
        let place = levels.last()?;
        if let Some(known) = opened.iter_mut().find(|it| is_within(place.pointer, &it.pointer)) {
            known.may_be_withdrawn |= may_be_withdrawn && known.pointer == place.pointer;
            continue;
        }
        let mut items = levels.iter().rev().filter(|level| level.is_item);
        let item = items.clone().find(|level| is_object(level.value)).or_else(|| items.next_back());
        opened.retain(|known| !is_within(&known.pointer, place.pointer));
        opened.push(Opened {
            pointer: place.pointer.to_owned(),
            may_be_withdrawn,
            value: place.value,
            item: item.and_then(|item| Some((item.pointer.to_owned(), item.value?))),
        });
    }
    Some(opened)
}

/// Whether a list among these levels has an item with no fault, which withdrawing the first level would
/// lose. The model can leave the faulty ones out of that list instead.
fn has_sound_items(levels: &[Level<'_, '_>], faults: &Violations) -> bool {
    levels.iter().any(|level| {
        let is_sound = |index| {
            let item = format!("{}/{index}", level.pointer);
            faults.iter().all(|fault| !is_within(fault.pointer(), &item))
        };
        let list = level.value.filter(|value| value.value() == Value::List);
        list.is_some_and(|list| (0..list.children().count()).any(is_sound))
    })
}

/// Whether `pointer` is `outer` or leads through it.
pub(super) fn is_within(pointer: &str, outer: &str) -> bool {
    pointer.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The values below the root on the way to `pointer`, as far as they are certain.
pub(super) fn follow<'a, 's>(
    pointer: &'a str,
    answer: Json<'a>,
    root: Json<'s>,
) -> Vec<Level<'a, 's>> {
    let mut levels = Vec::new();
    let mut level = Level { pointer: "", schema: root, value: Some(answer), is_item: false };
    for step in pointer.split('/').skip(1) {
        let own = &pointer[..level.pointer.len() + 1 + step.len()];
        let is_last = own.len() == pointer.len();
        let Some(next) = descend(&level, own, &json::unescape_step(step), is_last, root) else {
            break;
        };
        levels.push(next);
        level = next;
    }
    levels
}

fn descend<'a, 's>(
    outer: &Level<'a, 's>,
    pointer: &'a str,
    step: &str,
    is_last: bool,
    root: Json<'s>,
) -> Option<Level<'a, 's>> {
    let value = outer.value?;
    let mut forms = forms(outer.schema, root);
    forms.retain(|form| has_form(value, *form));
    let [form] = *forms else { return None };
    if value.value() == Value::List {
        let index = step.parse().ok()?;
        let in_tuple = form.get("prefixItems").and_then(|items| items.children().nth(index));
        let schema = in_tuple.or(form.get("items"))?;
        let value = Some(value.children().nth(index)?);
        return Some(Level { pointer, schema, value, is_item: in_tuple.is_none() });
    }
    let schema = match form.get("properties") {
        Some(properties) => properties.get(step)?,
        // The fault of a map's entry can be its key's.
        None => form.get("additionalProperties").filter(|_| !is_last)?,
    };
    Some(Level { pointer, schema, value: value.get(step), is_item: false })
}

/// The schemas that `schema` stands for through its unions and references.
fn forms<'s>(schema: Json<'s>, root: Json<'s>) -> Vec<Json<'s>> {
    let mut forms = Vec::new();
    let mut left = vec![schema];
    let mut seen = HashSet::new();
    while let Some(schema) = left.pop() {
        match (schema.get("anyOf"), definition(schema, root)) {
            _ if !seen.insert(schema.index()) => {}
            (Some(branches), _) => left.extend(branches.children()),
            (_, Some((_, target))) => left.push(target),
            (None, None) => forms.push(schema),
        }
    }
    forms
}

/// The name and the schema of what `schema` refers to.
pub(super) fn definition<'s>(schema: Json<'s>, root: Json<'s>) -> Option<(&'s str, Json<'s>)> {
    let Value::Text(reference) = schema.get("$ref")?.value() else { return None };
    let name = reference.strip_prefix("#/$defs/")?;
    Some((name, root.get("$defs")?.get(name)?))
}

/// Whether `value` is a list or an object of this form: it has the form's tags, and no key that the
/// form lacks or that it has twice.
fn has_form(value: Json<'_>, form: Json<'_>) -> bool {
    let kind = match value.value() {
        Value::List => "array",
        Value::Object => "object",
        _ => return false,
    };
    if !has_type(form, kind) {
        return false;
    }
    let mut seen = HashSet::new();
    let has_no_repeat = value.entries().all(|(key, _)| seen.insert(key));
    let Some(properties) = form.get("properties") else { return has_no_repeat };
    let has_tag = |(key, schema): (&str, Json<'_>)| {
        seen.remove(key);
        let only = schema.get("enum").filter(|values| values.size() == 2);
        only.and_then(|values| values.children().next())
            .is_none_or(|tag| value.get(key).is_some_and(|own| own.value() == tag.value()))
    };
    has_no_repeat && properties.entries().all(has_tag) && seen.is_empty()
}

fn takes_null(schema: Json<'_>, root: Json<'_>) -> bool {
    forms(schema, root).into_iter().any(|form| has_type(form, "null"))
}

fn has_type(form: Json<'_>, name: &str) -> bool {
    form.get("type").is_some_and(|own| own.all_strings().any(|own| own == name))
}

fn is_object(value: Option<Json<'_>>) -> bool {
    value.is_some_and(|value| value.value() == Value::Object)
}
