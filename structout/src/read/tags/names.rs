//! Compares the names of tags, whatever their case and separators.

use crate::read::layout::{Key, Layout};
use crate::shape::text::letters;

/// A name without its case and its separators, so that `unit_price` is `Unit Price`.
pub(super) fn plain_name(name: &str) -> String {
    if name.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return name.to_owned();
    }
    letters(name).filter(|letter| letter.is_alphanumeric()).collect()
}

/// Whether two names have the same [`plain_name`].
pub(super) fn same_name(a: &str, b: &str) -> bool {
    let (mut left, mut right) = (a.as_bytes(), b.as_bytes());
    loop {
        match (left, right) {
            ([0x80..=0xff, ..], _) | (_, [0x80..=0xff, ..]) => {
                return plain_name(a) == plain_name(b);
            }
            ([byte, rest @ ..], _) if !byte.is_ascii_alphanumeric() => left = rest,
            (_, [byte, rest @ ..]) if !byte.is_ascii_alphanumeric() => right = rest,
            ([x, xs @ ..], [y, ys @ ..]) if x.eq_ignore_ascii_case(y) => (left, right) = (xs, ys),
            _ => return left.is_empty() && right.is_empty(),
        }
    }
}

pub(super) fn has_key(layout: &Layout, name: &str) -> bool {
    layout.keys.iter().any(|key| key.names().any(|known| same_name(known, name)))
}

/// The key whose name is one slip from `plain`: a letter added, left out, changed or moved by one.
pub(super) fn key_misspelt_as<'l>(layout: &'l Layout, plain: &str) -> Option<&'l Key> {
    // Shorter names are a slip from tags of prose, such as `<i>` and `<em>`.
    const SHORTEST: usize = 3;
    if plain.len() < SHORTEST {
        return None;
    }
    layout.keys.iter().find(|key| {
        let known = plain_name(key.name);
        let (mut known, mut written) = (known.chars().peekable(), plain.chars().peekable());
        while written.next_if(|letter| known.next_if_eq(letter).is_some()).is_some() {}
        while let Some(last) = known.clone().next_back()
            && written.clone().next_back() == Some(last)
        {
            (_, _) = (known.next_back(), written.next_back());
        }
        let [known, written] = [known, written].map(|rest| Vec::from_iter(rest.take(3)));
        matches!((&*known, &*written), ([] | [_], [] | [_]))
            || matches!((&*known, &*written), ([a, b], [c, d]) if (a, b) == (d, c))
    })
}

/// The keys that a tag names: as spelled, or else in another case or spacing.
pub(super) fn keys_named<'l>(
    layout: &'l Layout,
    name: &'l str,
) -> impl Iterator<Item = &'l Key> + Clone {
    let is_exact = layout.keys.iter().any(|key| key.names().any(|known| known == name));
    layout.keys.iter().filter(move |key| {
        key.names().any(|known| if is_exact { known == name } else { same_name(known, name) })
    })
}
