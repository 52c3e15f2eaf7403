//! Pairs the items of two readings: a maximum bipartite matching, which starts from the closest likenesses.

use std::collections::VecDeque;

use super::sighting::Sighting;

/// Gives as many of `items` as can be the index of a different one of `others` that it `may_be`.
/// The closest likeness goes first, and then the order.
pub(super) fn pair<'a>(
    items: &[&Sighting<'a>],
    others: &[&Sighting<'a>],
    may_be: impl Fn(&Sighting<'a>, &Sighting<'a>) -> bool,
) -> Vec<Option<usize>> {
    let likenesses: [fn(&Sighting<'a>, &Sighting<'a>) -> bool; 3] = [
        |item, other| !item.item.is_continued && item.equals(other),
        Sighting::may_start_with,
        |_, _| true,
    ];
    let mut free = VecDeque::from_iter(0..others.len());
    let mut partners = vec![None; items.len()];
    for are_alike in likenesses {
        for (item, partner) in items.iter().zip(&mut partners).filter(|it| it.1.is_none()) {
            let fits = |at: &usize| are_alike(item, others[*at]) && may_be(item, others[*at]);
            *partner = free.iter().position(fits).and_then(|at| free.remove(at));
        }
    }
    // A short quote can fit several items, and may have taken the only partner of a longer one.
    let may_pair = |item: usize, other: usize| may_be(items[item], others[other]);
    let mut unreached = Vec::from_iter((0..items.len()).filter(|it| items[*it].has_quote()));
    for other in free {
        if partners.contains(&None) {
            augment(other, &mut partners, &mut unreached, may_pair);
        }
    }
    partners
}

/// Gives `free` a partner if items can hand theirs on, along a path that ends at one with none. The items that a
/// failed search has reached lead to no such path, and so leave `unreached`.
fn augment(
    free: usize,
    partners: &mut [Option<usize>],
    unreached: &mut Vec<usize>,
    may_pair: impl Fn(usize, usize) -> bool,
) {
    // Each step is an item, the partner that it would get, and the step that gives that one up.
    let mut steps: Vec<(usize, usize, Option<usize>)> = Vec::new();
    let mut waiting = VecDeque::from([(free, None)]);
    while let Some((other, before)) = waiting.pop_front() {
        let first = steps.len();
        let reached = unreached.extract_if(.., |item| may_pair(*item, other));
        steps.extend(reached.map(|item| (item, other, before)));
        for index in first..steps.len() {
            let Some(given_up) = partners[steps[index].0] else {
                for step in std::iter::successors(Some(index), |step| steps[*step].2) {
                    partners[steps[step].0] = Some(steps[step].1);
                }
                return unreached.extend(steps.iter().map(|step| step.0));
            };
            waiting.push_back((given_up, Some(index)));
        }
    }
}
