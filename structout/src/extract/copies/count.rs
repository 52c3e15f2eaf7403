//! Counts the items that end in a part: those of the text up to its end, less those of the text before it.
//!
//! Both texts are read with no context, so a model that ignores which text is context answers as any other.
//! They start where the part's context does, so they hold the same headings.

use std::collections::HashSet;
use std::ops::Range;

use super::Origin;
use super::pairing::pair;
use super::sighting::Sighting;
use crate::extract::split::Part;

/// The two texts that count the items of `part`.
pub(super) fn texts(part: &Part) -> [Range<usize>; 2] {
    [part.own.start, part.own.end].map(|end| part.shown.start..end)
}

/// An item that a count has found, and where its part starts.
pub(super) type Counted<'s, 'a> = (&'s Sighting<'a>, usize);

/// Where each of the `items` of `part` is from, by the answers for its two [`texts`].
///
/// `missing` has what was counted in later parts and not given by them, the last first. A model gives an item
/// across a cut where it begins, so this part may have those. What this part lacks is added.
pub(super) fn origins<'s, 'a>(
    part: &Part,
    items: &[&'s Sighting<'a>],
    [before, up_to_end]: [Vec<&'s Sighting<'a>>; 2],
    missing: &mut Vec<Counted<'s, 'a>>,
) -> Vec<Origin> {
    let partners = pair(&before, &up_to_end, Sighting::may_be);
    let (earlier, own) = divided_by_use(up_to_end, &partners);

    // Pairing from the end leaves over the first of equal items, which an earlier part can have.
    let own = Vec::from_iter(own.into_iter().rev().map(|counted| (counted, part.own.start)));
    let later = missing.split_off(missing.partition_point(|(_, start)| *start >= part.shown.end));
    let mut surplus = Vec::from_iter(items.iter().rev().copied());
    let (across, still_missing) = take_given(later, &mut surplus);
    let (own, lacking) = take_given(own, &mut surplus);
    missing.extend(still_missing.into_iter().chain(lacking));
    let given = [&own[..], &across].concat();

    let earlier = Vec::from_iter(earlier.into_iter().rev());
    let partners = pair(&surplus, &earlier, may_count_as);
    let repeated = Vec::from_iter(divided_by_use(earlier, &partners).0.into_iter().rev());

    let labeled = |partners: Vec<Option<usize>>, first_own: usize| {
        let origin = |partner| match partner {
            Some(index) if index < first_own => Origin::Before,
            Some(index) if index < first_own + own.len() => Origin::Inside,
            Some(_) => Origin::Own,
            None => Origin::Elsewhere,
        };
        Vec::from_iter(partners.into_iter().map(origin))
    };
    let with_repeated = [&repeated[..], &given].concat();
    let by_likeness = labeled(pair(items, &with_repeated, may_count_as), repeated.len());

    // Which of several equal items are the part's own is told by the order, if the answer keeps it.
    let by_order = |run: &[&Sighting<'a>]| {
        let partners = (0..items.len()).map(|at| (at < run.len()).then_some(at));
        let origins = labeled(partners.collect(), run.len() - given.len());
        let fits = items.iter().zip(run).all(|(item, counted)| may_count_as(item, counted));
        (fits && kept(items, &origins) == kept(items, &by_likeness)).then_some(origins)
    };
    let may_lack_the_start = !part.asks_for_all && !given.is_empty();
    let by_order =
        by_order(&with_repeated).or_else(|| by_order(&given).filter(|_| may_lack_the_start));
    by_order.unwrap_or(by_likeness)
}

/// The values that `origins` keep, sorted.
fn kept<'s>(items: &[&'s Sighting<'_>], origins: &[Origin]) -> Vec<&'s str> {
    let kept = items.iter().zip(origins).filter(|it| matches!(it.1, Origin::Own | Origin::Inside));
    let mut values = Vec::from_iter(kept.map(|(item, _)| &*item.identity));
    values.sort_unstable();
    values
}

/// Those of `counted` that the `items` hold, in order, and the others. Both come last first, and the items lose those.
fn take_given<'s, 'a>(
    counted: Vec<Counted<'s, 'a>>,
    items: &mut Vec<&'s Sighting<'a>>,
) -> (Vec<&'s Sighting<'a>>, Vec<Counted<'s, 'a>>) {
    let partners = pair(items, &Vec::from_iter(counted.iter().map(|it| it.0)), may_count_as);
    *items = items.iter().zip(&partners).filter(|it| it.1.is_none()).map(|it| *it.0).collect();
    let (given, lacking) = divided_by_use(counted, &partners);
    (given.into_iter().rev().map(|it| it.0).collect(), lacking)
}

/// All that a count was shown is its own, so all that it quotes must be the item's.
fn may_count_as<'a>(item: &Sighting<'a>, counted: &Sighting<'a>) -> bool {
    counted.may_be(item)
}

/// Those of `all` that are among the `partners`, and the others.
fn divided_by_use<T>(all: Vec<T>, partners: &[Option<usize>]) -> (Vec<T>, Vec<T>) {
    let used = HashSet::<_>::from_iter(partners.iter().flatten().copied());
    let mut indices = 0..;
    all.into_iter().partition(|_| indices.next().is_some_and(|index| used.contains(&index)))
}
