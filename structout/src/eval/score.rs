//! Gives each value of an answer its verdict.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::comparators::Comparators;
use super::fault;
use super::report::{Counts, ScoredValue, Verdict};
use super::sample::Case;
use super::unicode::normalized;
use crate::tree::{Container, Likeness, Tree, pair_items};
use crate::{Confidence, Error};

/// Stands for any item of a list or value of a map, in the name of a field.
const ANY: &str = "*";
/// Stands for an item that was not expected, in a pointer.
const EXTRA: &str = "-";

type Parts = [(String, Tree)];

/// How the samples of one run are scored.
pub(super) struct Rubric<'a> {
    comparators: &'a Comparators,
    /// The fields that any sample names. The others are not scored, even in an item that was invented.
    named: BTreeSet<String>,
}

impl<'a> Rubric<'a> {
    /// Collects the fields that the samples name. It fails if a sample expects nothing, or if a
    /// comparator is for none of the fields or cannot read what a sample expects.
    pub(super) fn new(cases: &[Case], comparators: &'a Comparators) -> Result<Self, Error> {
        let mut rubric = Self { comparators, named: BTreeSet::new() };
        for case in cases {
            if !rubric.learn(&normalized(&case.expected), String::new(), &case.id)? {
                let problem = format!("the sample {:?} expects no value of any field", case.id);
                return Err(fault(problem, "name at least one field in \"expected\""));
            }
        }
        match comparators.fields().find(|field| !rubric.named.contains(*field)) {
            Some(field) => Err(fault(
                format!("no sample expects the field {field:?}, which has a comparison"),
                "name it as the report does, such as /lines/*/amount",
            )),
            None => Ok(rubric),
        }
    }

    /// Collects the fields of `tree`, and returns whether a right answer would get any verdict for it.
    fn learn(&mut self, tree: &Tree, field: String, id: &str) -> Result<bool, Error> {
        if let Some(compare) = self.comparators.get(&field).filter(|_| !matches!(tree, Tree::Null))
            && compare(&tree.to_string(), &tree.to_string()).is_none()
        {
            return Err(fault(
                format!("the comparison of {field:?} does not take what the sample {id:?} expects"),
                "give its closure a type that reads it, even with fields left out",
            ));
        }
        let mut has_verdict = match tree {
            _ if self.comparators.get(&field).is_some() => true,
            Tree::Branch { kind, label: None, parts, .. } => {
                parts.is_empty() && matches!(kind, Container::List | Container::Map)
            }
            _ => true,
        };
        for (key, part) in tree.parts() {
            let mut inner = field.clone();
            push_step(&mut inner, field_step(tree.container_of(key), key));
            has_verdict |= self.learn(part, inner, id)? && !is_unlisted_null(tree, key, part);
        }
        self.named.insert(field);
        Ok(has_verdict)
    }

    /// Scores each value, and counts the verdicts. With no `answer`, every expected value is
    /// `Unanswered`.
    pub(super) fn score(
        &self,
        expected: &Tree,
        answer: Option<&Tree>,
        confidence: &Confidence,
    ) -> (Vec<ScoredValue>, Counts) {
        let mut scorer = Scorer {
            rubric: self,
            field: String::new(),
            pointer: String::new(),
            confidence,
            answer_pointer: Some(String::new()),
            in_null: None,
            counts: Counts::default(),
            values: Some(Vec::new()),
        };
        let expected = normalized(expected);
        match answer {
            Some(answer) => scorer.both(&expected, &normalized(answer)),
            None => scorer.alone(&expected, Verdict::Unanswered),
        }
        (scorer.values.unwrap_or_default(), scorer.counts)
    }
}

/// Adds a key to a JSON Pointer.
fn push_step(pointer: &mut String, key: &str) {
    pointer.push('/');
    pointer.push_str(&key.replace('~', "~0").replace('/', "~1"));
}

fn field_step(kind: Container, key: &str) -> &str {
    if matches!(kind, Container::List | Container::Map) { ANY } else { key }
}

/// Whether `part` is null under a key that an object's run-time schema allows, but does not list. An
/// answer earns nothing by lacking such a key, or a misspelt name would always be right.
fn is_unlisted_null(object: &Tree, key: &str, part: &Tree) -> bool {
    matches!(object, Tree::Branch { kind: Container::Struct, .. })
        && object.container_of(key) == Container::Map
        && matches!(part, Tree::Null)
}

struct Scorer<'a> {
    rubric: &'a Rubric<'a>,
    field: String,
    pointer: String,
    confidence: &'a Confidence,
    /// The place in the answer, which has none for an item that it lacks.
    answer_pointer: Option<String>,
    /// The confidence of the null that the answer has in place of the current value, or of what holds it.
    in_null: Option<f64>,
    counts: Counts,
    /// The verdicts so far. This is `None` while two items are only tried as a pair, for their
    /// counts.
    values: Option<Vec<ScoredValue>>,
}

impl Scorer<'_> {
    fn both(&mut self, expected: &Tree, answer: &Tree) {
        let is_right = match (expected, answer, self.rubric.comparators.get(&self.field)) {
            (Tree::Null, Tree::Null, _) => true,
            (_, Tree::Null, _) => {
                self.in_null = self.answer_confidence();
                self.alone(expected, Verdict::Missed);
                self.in_null = None;
                return;
            }
            (Tree::Null, ..) => return self.alone(answer, Verdict::Invented),
            (.., Some(compare)) => {
                compare(&expected.to_string(), &answer.to_string()) == Some(true)
            }
            (Tree::Branch { label: Some(label), .. }, ..) => {
                self.judge(answer.label() == Some(label), expected, answer);
                self.by_key(expected, answer);
                return;
            }
            // An expectation with few fields can be read as another untagged variant than the
            // answer, and so get another meaning. Equal JSON is therefore right too.
            (
                Tree::Leaf { meaning, json, .. },
                Tree::Leaf { meaning: other, json: written, .. },
                _,
            ) => meaning == other || json == written,
            (
                Tree::Branch { kind, parts, .. },
                Tree::Branch { kind: other, parts: others, .. },
                _,
            ) if kind == other => match kind {
                Container::List | Container::Map if parts.is_empty() && others.is_empty() => true,
                Container::List => return self.in_any_order(parts, others),
                _ => {
                    let unexpected = self.by_key(expected, answer);
                    return self.invented_entries(answer, unexpected);
                }
            },
            _ => false,
        };
        self.judge(is_right, expected, answer);
    }

    /// Scores each expected part, and returns the parts that only the answer has.
    fn by_key<'t>(&mut self, expected: &Tree, answer: &'t Tree) -> BTreeMap<&'t str, &'t Tree> {
        let mut left = BTreeMap::from_iter(answer.parts().iter().map(|(key, part)| (&**key, part)));
        for (key, part) in expected.parts() {
            let other = match left.remove(&**key) {
                Some(other) => other,
                None if is_unlisted_null(expected, key, part) => continue,
                None => &Tree::Null,
            };
            self.under(expected.container_of(key), key, |scorer| scorer.both(part, other));
        }
        left
    }

    /// A map's entry that was not expected is invented. Such a field is only not scored.
    fn invented_entries(&mut self, answer: &Tree, unexpected: BTreeMap<&str, &Tree>) {
        for (key, part) in unexpected {
            if answer.container_of(key) == Container::Map {
                self.under(Container::Map, key, |scorer| scorer.alone(part, Verdict::Invented));
            }
        }
    }

    /// Pairs the items of two lists so that the most values are right. Two items that differ and
    /// have no value in common stay unpaired: one is missed and the other invented.
    fn in_any_order(&mut self, expected: &Parts, answer: &Parts) {
        let counts = self.counts;
        let values = self.values.take();
        let mut tried = Vec::with_capacity(expected.len() * answer.len());
        for ((_, item), (_, other)) in
            expected.iter().flat_map(|it| answer.iter().map(move |other| (it, other)))
        {
            self.counts = Counts::default();
            self.under(Container::List, EXTRA, |scorer| scorer.both(item, other));
            tried.push(self.counts);
        }
        self.counts = counts;
        self.values = values;
        let pair = |row: usize, column: usize| tried[row * answer.len() + column];
        let likeness = |counts: &Counts| Likeness {
            equal: counts.right,
            equal_values: counts.right_values,
            different: counts.mistakes(),
        };
        let columns =
            pair_items(expected.len(), answer.len(), &Vec::from_iter(tried.iter().map(likeness)));
        let mut is_taken = vec![false; answer.len()];
        for (row, column) in columns.into_iter().enumerate() {
            let (index, item) = &expected[row];
            if let Some(column) = column {
                is_taken[column] = true;
            }
            let own_index = column.map(|column| &*answer[column].0);
            self.under_keys(Container::List, index, own_index, |scorer| match column {
                None => scorer.alone(item, Verdict::Missed),
                // A trial reuses the pair's counts. Scoring it again would double the work at each
                // level of nested lists.
                Some(column) if scorer.values.is_none() => scorer.counts.add(pair(row, column)),
                Some(column) => scorer.both(item, &answer[column].1),
            });
        }
        for ((index, item), _) in answer.iter().zip(is_taken).filter(|(_, is_taken)| !is_taken) {
            self.under_keys(Container::List, EXTRA, Some(index), |scorer| {
                scorer.alone(item, Verdict::Invented)
            });
        }
    }

    /// Gives `verdict` to each value in a tree that only one side has. If none of its values is
    /// scored, the tree counts once as a whole.
    fn alone(&mut self, tree: &Tree, verdict: Verdict) {
        let before = self.counts;
        self.each_value(tree, verdict);
        if self.counts == before {
            self.note_alone(tree, verdict);
        }
    }

    fn each_value(&mut self, tree: &Tree, verdict: Verdict) {
        let is_one_value = self.rubric.comparators.get(&self.field).is_some();
        match tree {
            _ if !self.rubric.named.contains(&self.field) => {}
            Tree::Branch { label, parts, .. } if !is_one_value && !parts.is_empty() => {
                if label.is_some() {
                    self.note_alone(tree, verdict);
                }
                for (key, part) in parts {
                    self.under(tree.container_of(key), key, |scorer| {
                        scorer.each_value(part, verdict)
                    });
                }
            }
            _ if is_empty(tree) && verdict != Verdict::Unanswered => {}
            _ => self.note_alone(tree, verdict),
        }
    }

    fn under(&mut self, kind: Container, key: &str, score: impl FnOnce(&mut Self)) {
        self.under_keys(kind, key, Some(key), score);
    }

    /// Goes down to the expected part under `key`, and to the answer's under `answer_key`.
    fn under_keys(
        &mut self,
        kind: Container,
        key: &str,
        answer_key: Option<&str>,
        score: impl FnOnce(&mut Self),
    ) {
        let lengths = (self.field.len(), self.pointer.len());
        let outer = self.answer_pointer.take();
        push_step(&mut self.field, field_step(kind, key));
        if self.values.is_some() {
            push_step(&mut self.pointer, key);
            self.answer_pointer = outer.clone().zip(answer_key).map(|(mut pointer, key)| {
                push_step(&mut pointer, key);
                pointer
            });
        }
        score(self);
        self.field.truncate(lengths.0);
        self.pointer.truncate(lengths.1);
        self.answer_pointer = outer;
    }

    fn answer_confidence(&self) -> Option<f64> {
        self.in_null.or_else(|| self.confidence.get(self.answer_pointer.as_ref()?))
    }

    fn judge(&mut self, is_right: bool, expected: &Tree, answer: &Tree) {
        self.note(if is_right { Verdict::Right } else { Verdict::Wrong }, expected, answer);
    }

    fn note_alone(&mut self, tree: &Tree, verdict: Verdict) {
        match verdict {
            Verdict::Invented => self.note(verdict, &Tree::Null, tree),
            _ => self.note(verdict, tree, &Tree::Null),
        }
    }

    fn note(&mut self, verdict: Verdict, expected: &Tree, answer: &Tree) {
        let counts = Counts::of(verdict, !is_empty(expected));
        self.counts.add(counts);
        let is_label = expected.label().or(answer.label()).is_some();
        let shown = |tree: &Tree| tree.label().map_or_else(|| to_value(tree), Value::from);
        let confidence = self.answer_confidence();
        if let Some(values) = &mut self.values {
            values.push(ScoredValue {
                field: self.field.clone(),
                pointer: self.pointer.clone(),
                verdict,
                expected: shown(expected),
                answer: shown(answer),
                confidence,
                is_label,
            });
        }
    }
}

fn is_empty(tree: &Tree) -> bool {
    matches!(tree, Tree::Null) || matches!(tree, Tree::Branch { parts, .. } if parts.is_empty())
}

pub(super) fn to_value(tree: &Tree) -> Value {
    match tree {
        Tree::Null => Value::Null,
        Tree::Leaf { json, .. } => match serde_json::from_str(json) {
            Ok(Value::Number(number)) if number.is_f64() && !json.contains(['.', 'e', 'E']) => {
                // An integer past 64 bits keeps its digits in a string.
                Value::from(&**json)
            }
            read => read.unwrap_or_else(|_| Value::from(&**json)),
        },
        Tree::Branch { kind: Container::List | Container::Tuple, parts, .. } => {
            parts.iter().map(|(_, part)| to_value(part)).collect()
        }
        Tree::Branch { parts, .. } => {
            parts.iter().map(|(key, part)| (key.clone(), to_value(part))).collect()
        }
    }
}
