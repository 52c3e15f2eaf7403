//! Puts a model's patch into its draft.

use std::collections::HashSet;

use structout_core::json::{self, Comments, Document, Json, Repairs, Step, Value, pointer_of};
use structout_core::schema::WRAPPER;

use super::places::is_within;
use crate::read::{self, Context};
use crate::request::conversation::{Draft, Place};
use crate::{Rule, StructuredOutput, Violations};

/// A draft with a patch put in.
#[derive(Default)]
pub(in crate::call) struct Mended {
    pub(in crate::call) document: Document,
    /// Where each of its nodes comes from.
    pub(in crate::call) origins: Vec<Origin>,
}

#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "confidence"), expect(dead_code))]
pub(in crate::call) enum Origin {
    /// The draft's node with this index.
    Draft(usize),
    Patch(usize),
    /// A key that the draft lacks.
    Added,
}

impl Mended {
    fn copy(&mut self, json: Json<'_>, origin: fn(usize) -> Origin) {
        self.document.copy(json);
        self.origins.extend(json.all().map(Json::index).map(origin));
    }
}

/// The answer that `text` gives to the question about `draft`: the draft with that patch put in, or
/// `None` if `text` is a whole answer. A patch is an object whose keys are all among the draft's places.
///
/// The model was told to leave most of the answer out. So what lacks any of the draft's valid
/// part is not taken for a whole answer, though it may well be valid as one.
pub(in crate::call) fn whole_answer(
    draft: &Draft,
    text: &str,
    context: &Context<'_>,
) -> Result<Option<Mended>, Violations> {
    let own_context = context.anew();
    let any_value = serde_json::Value::SHAPE;
    let answer = read::with_document(text, any_value, false, &own_context, |json, _| {
        let is_whole = |old: Document| covers(Some(json), old.root(), "", &draft.places);
        let whole = || parse(&draft.json).is_some_and(is_whole).then_some(None);
        let message = "must be the whole answer, but leaves out a part of it";
        let neither = || Violations::one(String::new(), Rule::Required, message);
        mended(draft, json).map(Some).or_else(whole).ok_or_else(neither)
    })?;
    if answer.is_some() {
        context.note(Repairs(draft.repairs.clone()));
        context.note(own_context.take_repairs());
    }
    Ok(answer)
}

/// Whether `new` has a value under each key that `old` has one under, and as many values in each list.
/// They need not be the same values. `old` is at `pointer` in the draft, whose `places` do not count.
fn covers(new: Option<Json<'_>>, old: Json<'_>, pointer: &str, places: &[Place]) -> bool {
    if old.value() == Value::Object && places.iter().all(|place| place.pointer != pointer) {
        return old.entries().all(|(key, member)| {
            // A lenient answer can come without its wrapper.
            let bare = new.filter(|_| pointer.is_empty() && key == WRAPPER);
            let own = new.and_then(|new| new.get(key)).or(bare);
            covers(own, member, &format!("{pointer}{}", pointer_of([Step::Key(key)])), places)
        });
    }
    let opened = places.iter().filter(|place| is_within(&place.pointer, pointer));
    new.map_or(0, count_values) + opened.map(|place| place.values).sum::<usize>()
        >= count_values(old)
}

/// How many strings, numbers and booleans `json` holds.
pub(super) fn count_values(json: Json<'_>) -> usize {
    let is_counted =
        |it: &Json<'_>| !matches!(it.value(), Value::Null | Value::List | Value::Object);
    json.all().filter(is_counted).count() - json.all_keys().count()
}

/// Parses a draft, which can still have the bare words that lenient reading takes.
pub(super) fn parse(draft: &str) -> Option<Document> {
    Some(json::parse_loosely(draft, 0, 0, Comments::Unambiguous).ok()?.0)
}

/// A value for the place at the end of `steps`. With none, the item there is withdrawn.
struct Edit<'a> {
    steps: Vec<String>,
    value: Option<Json<'a>>,
}

fn mended(draft: &Draft, patch: Json<'_>) -> Option<Mended> {
    let mut edits = Vec::new();
    let mut seen = HashSet::new();
    for (key, value) in patch.entries() {
        let place = draft.places.iter().find(|place| place.pointer == key && seen.insert(key))?;
        let steps = key.split('/').skip(1).map(json::unescape_step).collect();
        edits.push(Edit {
            steps,
            value: Some(value).filter(|it| !(place.may_be_withdrawn && it.is_null())),
        });
    }
    // A comment can stand for what the model has left out.
    if edits.is_empty() || patch.all().any(Json::has_comment) {
        return None;
    }
    let mut whole = Mended::default();
    copy_edited(parse(&draft.json)?.root(), &Vec::from_iter(&edits), 0, &mut whole);
    Some(whole)
}

/// Copies the list or object `old`, to which the first `depth` steps of each edit lead.
fn copy_edited(old: Json<'_>, edits: &[&Edit<'_>], depth: usize, out: &mut Mended) {
    let copy_member = |step: &str, member: Json<'_>, out: &mut Mended| {
        let own = Vec::from_iter(edits.iter().copied().filter(|edit| edit.steps[depth] == step));
        match &*own {
            [] => out.copy(member, Origin::Draft),
            [edit] if edit.steps.len() == depth + 1 => {
                edit.value.map_or((), |new| out.copy(new, Origin::Patch))
            }
            _ => copy_edited(member, &own, depth + 1, out),
        }
    };
    let start = out.document.push(old.value());
    out.origins.push(Origin::Draft(old.index()));
    if old.value() == Value::List {
        for (index, item) in old.children().enumerate() {
            copy_member(&index.to_string(), item, out);
        }
    } else {
        for (key, member) in old.entries() {
            out.copy(member.key(), Origin::Draft);
            copy_member(key, member, out);
        }
        for edit in edits {
            if let (None, Some(new)) = (old.get(&edit.steps[depth]), edit.value) {
                out.document.push_key(&edit.steps[depth]);
                out.origins.push(Origin::Added);
                out.copy(new, Origin::Patch);
            }
        }
    }
    out.document.close(start, 0);
}
