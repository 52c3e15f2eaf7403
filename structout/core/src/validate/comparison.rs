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
        Violation { pointer: String::new(), rule, message: name.to_owned() }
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
        let problem = match (left, collection) {
            (None | Some(0), _) => "reads as something else, or puts in another place",
            (_, Some(collection)) if !can_be_counted(label, *written, pointer, collection) => {
                "cannot be shown to keep in a collection with an order of its own"
            }
            (Some(left), _) => {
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

/// The outermost of the `unordered` collections that `pointer` lies in.
fn collection_around<'a>(pointer: &'a str, unordered: &HashSet<&str>) -> Option<&'a str> {
    let mut ancestors = pointer.match_indices('/').map(|(end, _)| &pointer[..end]);
    ancestors.find(|ancestor| unordered.contains(ancestor))
}

/// Whether it is enough that an unordered collection has a variant anywhere. Two items that are bare
/// names can trade places and leave the same set, but two that have other parts cannot.
fn can_be_counted(label: &Label, written: Json<'_>, pointer: &str, collection: &str) -> bool {
    let step = &pointer[collection.len() + 1..];
    let is_item = step.bytes().all(|byte| byte.is_ascii_digit());
    !label.is_by_hand || (is_item && matches!(written.value(), Value::Text(_)))
}
