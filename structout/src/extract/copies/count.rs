//! Counts the items that end in a part: those of the text up to its end, less those of the text before it.
//!
//! Both texts are read with no context, so a model that ignores which text is context answers as any other.
//! They start where the part's context does, so they hold the same headings.

use std::collections::HashSet;
use std::ops::Range;

use super::Origin;
use super::sighting::{Sighting, pair};
use crate::extract::split::Part;

/// The two texts that count the items of `part`.
pub(super) fn texts(part: &Part) -> [Range<usize>; 2] {
    [part.own.start, part.own.end].map(|end| part.shown.start..end)
}

/// An item that a count has found, and where its part starts.
pub(super) type Counted<'s, 'a> = (&'s Sighting<'a>, usize);

/// Where each of the `items` of `part` is from, by the answers for its two [`texts`].
///
/// `missing` has what was counted in later parts and not given by them. A model gives an item across a cut
/// where it begins, so this part may have those. It is left with what this part lacks too.
pub(super) fn origins<'s, 'a>(
    part: &Part,
    items: &[&'s Sighting<'a>],
    [before, up_to_end]: [Vec<&'s Sighting<'a>>; 2],
    missing: &mut Vec<Counted<'s, 'a>>,
) -> Vec<Origin> {
    let partners = pair(&before, &up_to_end, Sighting::may_be);
    let (earlier, own) = divided_by_use(up_to_end, &partners);

    // Pairing from the end leaves over the first of equal items, which an earlier part can have.
    let mut own = Vec::from_iter(own.into_iter().map(|counted| (counted, part.own.start)));
    own.extend(missing.drain(..).filter(|(_, start)| *start < part.shown.end));
    own.reverse();
    let backwards = Vec::from_iter(items.iter().rev().copied());
    let partners = pair(&backwards, &Vec::from_iter(own.iter().map(|it| it.0)), may_count_as);
    let (given, lacking) = divided_by_use(own, &partners);
    missing.extend(lacking.into_iter().rev());
    let given = Vec::from_iter(given.into_iter().rev().map(|(counted, _)| counted));

    let surplus = backwards.iter().zip(&partners).filter(|(_, partner)| partner.is_none());
    let surplus = Vec::from_iter(surplus.map(|(item, _)| *item));
    let earlier = Vec::from_iter(earlier.into_iter().rev());
    let partners = pair(&surplus, &earlier, |item, counted| counted.may_be(item));
    let repeated = Vec::from_iter(divided_by_use(earlier, &partners).0.into_iter().rev());

    // Of equal items, the surplus is from before the part or from after it. The order says which.
    let with_repeated = pair(items, &[&repeated[..], &given].concat(), may_count_as);
    let without = pair(items, &given, may_count_as);
    let (partners, first_own) = if is_in_order(&without) && !is_in_order(&with_repeated) {
        (without, 0)
    } else {
        (with_repeated, repeated.len())
    };
    let origin = |partner| match partner {
        Some(index) if index < first_own => Origin::Before,
        Some(_) => Origin::Own,
        None => Origin::Elsewhere,
    };
    partners.into_iter().map(origin).collect()
}

/// Whether the items with partners come first, and in their partners' order.
fn is_in_order(partners: &[Option<usize>]) -> bool {
    partners.is_sorted_by_key(|partner| partner.unwrap_or(usize::MAX))
}

/// A count can word an item with no quote in another way, and that must not lose the item.
fn may_count_as<'a>(item: &Sighting<'a>, counted: &Sighting<'a>) -> bool {
    counted.may_be(item) || item.is_in_doubt && !item.has_quote() && !counted.has_quote()
}

/// Those of `all` that are among the `partners`, and the others.
fn divided_by_use<T>(all: Vec<T>, partners: &[Option<usize>]) -> (Vec<T>, Vec<T>) {
    let used = HashSet::<_>::from_iter(partners.iter().flatten().copied());
    let mut indices = 0..;
    all.into_iter().partition(|_| indices.next().is_some_and(|index| used.contains(&index)))
}
