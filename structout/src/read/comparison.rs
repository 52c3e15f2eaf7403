//! Compares a value with the JSON that it was read from, where a reader that is written by hand took
//! part. Such a reader may take a name that it does not know for some other variant.

use std::collections::BTreeMap;

use super::table::Table;
use crate::schema::agreement;
use crate::shape::Link;
use crate::validate::{Rule, Validator};

/// Whether a value of this shape must be compared.
#[inline]
pub(super) fn is_needed(link: Link) -> bool {
    *Table::of(link).has_own_reader.get_or_init(|| agreement::has_own_reader(link))
}

/// Reports a variant that was `written`, and that the value lacks or has another in place of. The
/// value may have more, as defaults, and fewer of one, as repeats can be dropped.
pub(super) fn compare_variants(written: &[&str], read: &[String], validator: &mut Validator) {
    let mut counts: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    for name in written {
        counts.entry(name).or_default().0 += 1;
    }
    for name in read {
        counts.entry(name).or_default().1 += 1;
    }
    let has_others = counts.values().any(|(written, read)| read > written);
    let lost =
        counts.iter().find(|(_, (written, read))| read < written && (*read == 0 || has_others));
    if let Some((name, _)) = lost {
        let message = format!(
            "has the variant {name:?}, which the type's own `Deserialize` reads as something else"
        );
        validator.report(Rule::Type, message);
    }
}
