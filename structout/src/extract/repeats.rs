//! Items with no quote, of which neighbouring parts give equal ones. Each may be one item that both saw,
//! or two. A part's own are those of the part and what follows it, read as one, less those of what follows.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::node::{Item, Node};
use super::split::Part;

/// A part with its answer.
pub(super) struct Reading {
    pub(super) part: Part,
    pub(super) node: Node,
}

/// The identities of an answer's items with no quote, in order, by the path of their list.
type Lists = HashMap<String, Vec<String>>;

/// For each list's path, the identities that a neighbour has too.
pub(super) type Shared = HashMap<String, HashSet<String>>;

/// The indices of the parts that may have been shown some of the text that the one at `index` was.
/// `parts` are in order, and none has more than `reach` bytes of context on a side.
pub(super) fn neighbours(parts: &[Part], index: usize, reach: usize) -> Range<usize> {
    let shown = &parts[index].shown;
    let first = parts.partition_point(|part| part.own.end + reach <= shown.start);
    first..parts.partition_point(|part| part.own.start < shown.end + reach)
}

pub(super) fn reach(parts: &[Part]) -> usize {
    let widest =
        |Part { own, shown, .. }: &Part| (own.start - shown.start).max(shown.end - own.end);
    parts.iter().map(widest).max().unwrap_or(0)
}

/// The readings that have items to count, by their indices.
pub(super) fn find(readings: &mut [Reading]) -> Vec<(usize, Shared)> {
    let parts = Vec::from_iter(readings.iter().map(|reading| reading.part.clone()));
    let reach = reach(&parts);
    let distinct = |reading: &mut Reading| -> Shared {
        let lists = lists(&mut reading.node).into_iter();
        lists.map(|(path, identities)| (path, identities.into_iter().collect())).collect()
    };
    let all = Vec::from_iter(readings.iter_mut().map(distinct));
    let mut found = Vec::new();
    for (index, part) in parts.iter().enumerate().filter(|(_, part)| part.shown != part.own) {
        let overlaps = |other: &usize| {
            let shown = &parts[*other].shown;
            *other != index && shown.start < part.shown.end && part.shown.start < shown.end
        };
        let mut shared = Shared::new();
        for other in neighbours(&parts, index, reach).filter(overlaps) {
            for (path, own) in &all[index] {
                let both =
                    all[other].get(path).into_iter().flat_map(|theirs| own.intersection(theirs));
                for identity in both {
                    shared.entry(path.clone()).or_default().insert(identity.clone());
                }
            }
        }
        if !shared.is_empty() {
            found.push((index, shared));
        }
    }
    found
}

/// The two texts whose readings count the items that begin in `part`. The second can be blank.
pub(super) fn counting_parts(part: &Part) -> [Part; 2] {
    [part.own.start, part.own.end].map(|start| Part::alone(start..part.shown.end))
}

/// Marks as strays the `shared` items of `node` that do not begin in its part, by the answers for the
/// [`counting_parts`].
pub(super) fn mark_strays(node: &mut Node, shared: &Shared, counted: [&mut Node; 2]) {
    let with_context = lists(node);
    let [mut from_start, from_end] = counted.map(lists);
    let mut verdicts = HashMap::new();
    for (path, shared) in shared {
        let all = &with_context[path];
        let mut own = from_start.remove(path).unwrap_or_default();
        own.truncate(own.len().saturating_sub(from_end.get(path).map_or(0, Vec::len)));
        // If it has no more than its own, none is a stray, however the second answer words them.
        let own = if all.len() <= own.len() { all } else { &own };
        verdicts.insert(path, strays(all, own, shared).into_iter());
    }
    visit(node, "", &mut |path, item| {
        if let Some(verdicts) = verdicts.get_mut(&path.to_owned()) {
            let is_stray = verdicts.next().expect("each item has a verdict");
            if shared[path].contains(&item.node.identity()) {
                item.is_stray = is_stray;
            }
        }
    });
}

/// Whether each of `all` is a stray.
fn strays(all: &[String], own: &[String], shared: &HashSet<String>) -> Vec<bool> {
    let mut left: HashMap<&String, usize> = HashMap::new();
    for identity in own {
        *left.entry(identity).or_default() += 1;
    }
    // Which of several equal items are kept matters for their order, so those in an equal run come first.
    let start = (0..all.len()).find(|start| all[*start..].starts_with(own)).unwrap_or(0);
    let mut strays = vec![false; all.len()];
    for index in (start..all.len()).chain(0..start).filter(|index| shared.contains(&all[*index])) {
        match left.get_mut(&all[index]) {
            Some(count) if *count > 0 => *count -= 1,
            _ => strays[index] = true,
        }
    }
    strays
}

fn lists(node: &mut Node) -> Lists {
    let mut lists = Lists::new();
    visit(node, "", &mut |path, item| {
        lists.entry(path.to_owned()).or_default().push(item.node.identity());
    });
    lists
}

/// Calls `each` for the items that nothing else tells apart. A set's need not be, as it keeps one of each.
fn visit(node: &mut Node, path: &str, each: &mut dyn FnMut(&str, &mut Item)) {
    match node {
        Node::Object(members) => {
            for (key, member) in members {
                visit(member, &format!("{path}{key:?}"), each);
            }
        }
        Node::List { items, is_set } => {
            let inside = format!("{path}*");
            for item in items {
                let is_merged = *is_set && matches!(item.node, Node::Single(_));
                if item.has_no_quote() && !item.is_continued && !is_merged {
                    each(path, item);
                }
                visit(&mut item.node, &inside, each);
            }
        }
        _ => {}
    }
}
