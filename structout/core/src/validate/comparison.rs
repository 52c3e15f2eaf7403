//! Compares a value with the JSON that it was read from, where a reader that is written by hand took
//! part. Such a reader may take a name that it does not know for some other variant.
//!
//! The JSON has a [`Label`] for each variant that such a reader was given. The value must have that
//! variant in the same place. It may have more, as defaults.

use std::collections::{HashMap, HashSet};

use super::{Rule, Validator, Violation};
use crate::StructuredOutput;
use crate::json::{Json, Label, Value};
use crate::rule::Rules;
use crate::schema::agreement::reader_of;
use crate::shape::{Kind, Link, Reader};

/// What [`Validator::outline`] finds at a pointer in a value.
#[derive(Clone, Copy)]
pub(super) enum Landmark<'a> {
    Variant(&'a str),
    /// A collection whose entries cannot be paired with those of the JSON, such as a set.
    Unordered,
}

impl<'a> Landmark<'a> {
    /// A landmark is kept as a violation, so that the validator builds its pointer.
    pub(super) fn to_violation(self) -> Violation {
        let (rule, name) = match self {
            Self::Variant(name) => (Rule::Type, name),
            Self::Unordered => (Rule::Unique, ""),
        };
        Violation::new(String::new(), rule, name.to_owned())
    }

    fn of(violation: &'a Violation) -> Self {
        match violation.rule {
            Rule::Unique => Self::Unordered,
            _ => Self::Variant(&violation.message),
        }
    }
}

/// `value`, unless its reader has changed a variant of the `json` that it was read from.
pub fn if_faithful<T: StructuredOutput>(json: Json<'_>, value: T) -> Option<T> {
    let mut faults = Validator::counting();
    compare_variants(json, &|outline| value.inspect(&Rules::NONE, outline), &mut faults);
    (faults.mark() == 0).then_some(value)
}

/// Reports each labelled variant of `json` that the value lacks. `inspect` shows that value.
pub fn compare_variants(json: Json<'_>, inspect: &dyn Fn(&mut Validator), faults: &mut Validator) {
    let labels = json.labels();
    if labels.is_empty() {
        return;
    }
    let outline = Validator::outline(inspect);
    let mut unordered = HashSet::new();
    for found in &outline {
        if let Landmark::Unordered = Landmark::of(found) {
            unordered.insert(&*found.pointer);
        }
    }
    let mut unmatched: HashMap<(&str, &str), usize> = HashMap::new();
    for found in &outline {
        if let Landmark::Variant(name) = Landmark::of(found) {
            let place = collection_around(&found.pointer, &unordered).unwrap_or(&found.pointer);
            *unmatched.entry((place, name)).or_default() += 1;
        }
    }

    let places = json.locate(&Vec::from_iter(labels.iter().map(|label| label.index)));
    for (label, (pointer, written)) in labels.iter().zip(&places) {
        let collection = collection_around(pointer, &unordered);
        let left = unmatched.get_mut(&(collection.unwrap_or(pointer), label.name));
        let problem = match left {
            None | Some(0) => "reads as something else, or puts in another place",
            _ if label.is_by_hand && may_have_moved(label, *written, pointer, collection) => {
                "cannot be shown to keep there, as the collection has an order or keys of its own"
            }
            Some(left) => {
                *left -= 1;
                continue;
            }
        };
        let place = if pointer.is_empty() { String::new() } else { format!(" in {pointer}") };
        let message = format!(
            "has the variant {:?}{place}, which a `Deserialize` that is written by hand {problem}",
            label.name
        );
        faults.report(Rule::Type, message);
    }
}

/// Whether a map's key is sure to be spelled in the value as it is in the JSON. A key's own reader
/// may change it, and a key that is a variant shows only what its reader made of it.
pub(super) fn keeps_its_spelling(key: Link) -> bool {
    key.reachable_links().all(|link| match link.shape().kind {
        Kind::Text | Kind::Integer { .. } => !link.shape().converted,
        Kind::Newtype([field]) => {
            !link.shape().converted && !field.converted && reader_of(link) != Reader::ByHand
        }
        Kind::Enum(..) => reader_of(link) == Reader::Proven,
        _ => false,
    })
}

/// The outermost of the `unordered` collections that `pointer` lies in.
fn collection_around<'a>(pointer: &'a str, unordered: &HashSet<&str>) -> Option<&'a str> {
    let mut ancestors = pointer.match_indices('/').map(|(end, _)| &pointer[..end]);
    ancestors.find(|ancestor| unordered.contains(ancestor))
}

/// Whether a variant that the value has may still belong to another entry of a map or of an unordered
/// `collection`. Two bare names can trade places and leave the same set, but nothing else can.
fn may_have_moved(
    label: &Label,
    written: Json<'_>,
    pointer: &str,
    collection: Option<&str>,
) -> bool {
    let is_bare_item = |collection: &str| {
        let step = &pointer[collection.len() + 1..];
        step.bytes().all(|byte| byte.is_ascii_digit()) && matches!(written.value(), Value::Text(_))
    };
    label.is_key || collection.is_some_and(|collection| !is_bare_item(collection))
}
