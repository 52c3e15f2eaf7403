//! Compares a value with the JSON that it was read from, where a reader that is written by hand took
//! part. Such a reader may take a name that it does not know for some other variant.

use std::collections::BTreeMap;

use super::table::Table;
use crate::schema::agreement;
use crate::shape::Link;
use crate::validate::{Rule, Validator};

/// A variant's name, after the pointer of its place.
pub(super) type Placed = (String, String);

/// Whether a value of this shape must be compared.
#[inline]
pub(super) fn is_needed(link: Link) -> bool {
    *Table::of(link).has_own_reader.get_or_init(|| agreement::has_own_reader(link))
}

#[derive(Default)]
struct Count {
    written: usize,
    read: usize,
}

/// Reports a variant that was `written` in a field, where the value lacks it or has another in its
/// place. The value may have more, as defaults, and fewer of one, as repeats can be dropped.
pub(super) fn compare_variants(written: &[Placed], read: &[Placed], validator: &mut Validator) {
    let mut fields: BTreeMap<String, BTreeMap<&str, Count>> = BTreeMap::new();
    for (pointer, name) in written {
        fields.entry(field_of(pointer)).or_default().entry(name).or_default().written += 1;
    }
    for (pointer, name) in read {
        fields.entry(field_of(pointer)).or_default().entry(name).or_default().read += 1;
    }
    for (field, counts) in fields {
        let has_others = counts.values().any(|count| count.read > count.written);
        let is_lost = |count: &Count| count.read < count.written && (count.read == 0 || has_others);
        if let Some((name, _)) = counts.iter().find(|(_, count)| is_lost(count)) {
            let place = if field.is_empty() { field } else { format!(" in {field}") };
            let message = format!(
                "has the variant {name:?}{place}, which the type's own `Deserialize` reads as something else"
            );
            validator.report(Rule::Type, message);
        }
    }
}

/// A pointer with no index in it, as a reader may sort a list.
fn field_of(pointer: &str) -> String {
    let keys = pointer.split('/').filter(|step| !step.bytes().all(|byte| byte.is_ascii_digit()));
    keys.flat_map(|key| ["/", key]).collect()
}
