//! The share of independent readings that agree on each value.

use std::collections::HashMap;

use structout_core::json::Step;

use super::{Confidence, under};
use crate::read::pairing::{Likeness, pair_items};
use crate::read::tree::{Container, Tree};

/// The confidence of each value of `answer`. Among the `others`, a reading that gave no value is `None`.
pub(crate) fn agreement(answer: &Tree, others: &[Option<Tree>]) -> Confidence {
    let mut confidence = Confidence::default();
    count(answer, &Vec::from_iter(others.iter().map(Option::as_ref)), "", &mut confidence);
    confidence
}

/// `others` are what the other readings have in the place of `own`.
fn count(own: &Tree, others: &[Option<&Tree>], pointer: &str, out: &mut Confidence) {
    if own.parts().is_empty() || own.label().is_some() {
        let agreeing = others.iter().flatten().filter(|other| is_same(own, other)).count();
        out.lower(pointer, (1 + agreeing) as f64 / (1 + others.len()) as f64);
    }
    let counterparts =
        Vec::from_iter(others.iter().map(|other| Some(counterparts(own, (*other)?))));
    // An item that this reading has left out has no pointer, so it counts against what would hold it.
    let has_more = |(other, parts): (&Option<&Tree>, &Option<Vec<Option<&Tree>>>)| {
        Some(parts.as_ref()?.iter().flatten().count() < (*other)?.parts().len())
    };
    let has_more = Vec::from_iter(others.iter().zip(&counterparts).map(has_more));
    if has_more.contains(&Some(true)) {
        let agreeing = has_more.iter().filter(|it| **it == Some(false)).count();
        out.lower(pointer, (1 + agreeing) as f64 / (1 + others.len()) as f64);
    }
    for (index, (key, part)) in own.parts().iter().enumerate() {
        let others = Vec::from_iter(counterparts.iter().map(|parts| parts.as_ref()?[index]));
        count(part, &others, &under(pointer, Step::Key(key)), out);
    }
}

/// Compares what has no parts, or the name of a variant.
fn is_same(own: &Tree, other: &Tree) -> bool {
    match (own, other) {
        (Tree::Branch { label: Some(label), .. }, _) => other.label() == Some(label),
        (_, Tree::Branch { parts, .. }) if !parts.is_empty() => false,
        _ => own.meaning() == other.meaning(),
    }
}

/// What `other` has for each part of `own`.
fn counterparts<'a>(own: &Tree, other: &'a Tree) -> Vec<Option<&'a Tree>> {
    let (own_parts, other_parts) = (own.parts(), other.parts());
    if !matches!(own, Tree::Branch { kind: Container::List, .. }) {
        let by_key = HashMap::<_, _>::from_iter(other_parts.iter().map(|(key, part)| (key, part)));
        return own_parts.iter().map(|(key, _)| by_key.get(key).copied()).collect();
    }
    let pairs = own_parts.iter().flat_map(|own| other_parts.iter().map(move |other| (own, other)));
    let likenesses = Vec::from_iter(pairs.map(|(own, other)| likeness(&own.1, Some(&other.1))));
    let columns = pair_items(own_parts.len(), other_parts.len(), &likenesses);
    columns.into_iter().map(|column| Some(&other_parts[column?].1)).collect()
}

fn likeness(own: &Tree, other: Option<&Tree>) -> Likeness {
    let mut sum = Likeness::default();
    if own.parts().is_empty() || own.label().is_some() {
        let is_equal = other.is_some_and(|other| is_same(own, other));
        let is_value = matches!(own, Tree::Leaf { .. }) || own.label().is_some();
        sum.equal = u64::from(is_equal);
        sum.equal_values = u64::from(is_equal && is_value);
        sum.different = u64::from(!is_equal);
    }
    if own.parts().is_empty() {
        return sum;
    }
    let others = counterparts(own, other.unwrap_or(&Tree::Null));
    for ((_, part), other) in own.parts().iter().zip(others) {
        let Likeness { equal, equal_values, different } = likeness(part, other);
        sum.equal += equal;
        sum.equal_values += equal_values;
        sum.different += different;
    }
    sum
}
