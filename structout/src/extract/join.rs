//! Joins the lists that several parts give for one place, so that each item is there once.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::merge::{Merger, Version};
use super::node::{Item, ItemId, Node};

/// One item of the whole list, as each part that saw it gave it.
struct Group {
    /// Where the item is quoted, or else the item before it, and then its order in the answers.
    order: (usize, ItemId),
    versions: Vec<Version>,
}

/// `lists` are the items of each part. The result has the versions of each item, in the text's order.
pub(super) fn join(
    lists: Vec<(usize, Vec<Item>)>,
    is_set: bool,
    merger: &Merger<'_>,
) -> Vec<Vec<Version>> {
    let mut groups = HashMap::new();
    let mut copies = Vec::new();
    for (part, items) in lists {
        let mut position = merger.parts[part].own.start;
        for item in items {
            position = item.position.unwrap_or(position);
            let order = (position, item.id);
            match merger.copies.originals.get(&item.id) {
                Some(original) => copies.push((original, order, part, item)),
                None => {
                    let versions = vec![Version { part, node: item.node, is_copy: false }];
                    groups.insert(item.id, Group { order, versions });
                }
            }
        }
    }
    for (original, order, part, Item { node, is_continued, .. }) in copies {
        if let Node::Single(copy) = &node {
            // As equals the two disagree, and the model is asked.
            let group = groups.get_mut(&original.id).filter(|_| original.is_at_the_cut);
            if let Some(group) = group.filter(|it| adds_an_entry(&copy.json, &it.versions[0].node))
            {
                group.versions.push(Version { part, node, is_copy: false });
            }
        } else {
            let group = groups.entry(original.id).or_insert(Group { order, versions: Vec::new() });
            group.versions.push(Version { part, node, is_copy: !is_continued });
        }
    }
    let mut groups = Vec::from_iter(groups.into_values());
    groups.sort_unstable_by_key(|group| group.order);

    let mut seen = HashSet::new();
    groups.retain(|group| match &group.versions[0].node {
        Node::Single(single) if is_set => seen.insert(single.meaning.clone()),
        _ => true,
    });
    let in_order_of_parts = |Group { mut versions, .. }| {
        versions.sort_by_key(|version| version.part);
        versions
    };
    groups.into_iter().map(in_order_of_parts).collect()
}

/// Whether a list in the `copy` of an undivided item has an entry that the `original` lacks.
fn adds_an_entry(copy: &str, original: &Node) -> bool {
    let Node::Single(original) = original else { return false };
    let [copy, original] = [copy, &original.json].map(serde_json::from_str::<Value>);
    has_more(&copy.unwrap_or_default(), &original.unwrap_or_default())
}

fn has_more(copy: &Value, original: &Value) -> bool {
    match copy {
        Value::Array(entries) => {
            let known = original.as_array().map_or(&[][..], Vec::as_slice);
            entries.len() > known.len() || entries.iter().any(|entry| !known.contains(entry))
        }
        Value::Object(members) => members.iter().any(|(key, it)| has_more(it, &original[key])),
        _ => false,
    }
}
