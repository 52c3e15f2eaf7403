//! An answer as the model wrote it, with the probability of each of its keys and values.

use std::collections::HashMap;

use structout_core::json::{self, Json, Step, Value};

use super::tokens::{Token, probabilities};
use super::{Confidence, under};
use crate::read::meaning;

pub(crate) struct Weighed {
    /// Compact JSON, without the wrapper of a root that is no object.
    json: String,
    /// One for each node of that.
    probabilities: Vec<f64>,
}

/// A turn keeps its probabilities only within a call, and compares as it is stored.
impl PartialEq for Weighed {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Weighed {}

impl Weighed {
    /// `json` was read from `text`. It is `None` if `tokens` do not spell that.
    pub(crate) fn new(tokens: &[Token], text: &str, json: Json<'_>) -> Option<Self> {
        Some(Self::with_probabilities(json, probabilities(tokens, text, json)?))
    }

    pub(crate) fn with_probabilities(json: Json<'_>, probabilities: Vec<f64>) -> Self {
        Self { json: json.to_string(), probabilities }
    }

    /// The probability of the node with this index.
    pub(crate) fn probability(&self, index: usize) -> Option<f64> {
        self.probabilities.get(index).copied()
    }

    /// An answer whose probabilities are not known.
    pub(crate) fn unknown() -> Self {
        Self { json: String::new(), probabilities: Vec::new() }
    }

    /// A model that is asked again copies its `earlier` answer with ease, however unsure it was of that. So a
    /// value for which `is_new` holds, by its index, is no surer than an equal one of its field was there.
    pub(crate) fn after(mut self, earlier: &Self, is_new: impl Fn(usize) -> bool) -> Option<Self> {
        let mut lowest = HashMap::new();
        for (value, index) in values(json::parse(&earlier.json).ok()?.root()) {
            let own = earlier.probabilities[index];
            lowest.entry(value).and_modify(|it: &mut f64| *it = it.min(own)).or_insert(own);
        }
        for (value, index) in values(json::parse(&self.json).ok()?.root()) {
            if let Some(earlier) = lowest.get(&value).filter(|_| is_new(index)) {
                self.probabilities[index] = self.probabilities[index].min(*earlier);
            }
        }
        Some(self)
    }

    /// The confidence of each value. `origins` has the pointer in the value of each node that reading has
    /// followed, a key among them if it is data. Any other node is under its holder's pointer.
    pub(crate) fn confidence(&self, origins: &HashMap<usize, String>) -> Confidence {
        let mut confidence = Confidence::default();
        let Ok(document) = json::parse(&self.json) else { return confidence };
        let mut waiting = vec![(document.root(), String::new())];
        while let Some((node, by_holder)) = waiting.pop() {
            let pointer = origins.get(&node.index()).unwrap_or(&by_holder);
            if node.size() == 1 {
                confidence.lower(pointer, self.probabilities[node.index()]);
            }
            let items = node.children().enumerate().take_while(|_| node.value() == Value::List);
            waiting.extend(items.map(|(index, item)| (item, under(pointer, Step::Index(index)))));
            for (key, member) in node.entries() {
                if origins.contains_key(&member.key().index()) {
                    waiting.push((member.key(), String::new()));
                }
                waiting.push((member, under(pointer, Step::Key(key))));
            }
        }
        confidence
    }
}

/// Each key and value of `json` with its field, which has no list's indices, and then its index.
fn values(json: Json<'_>) -> Vec<((String, String), usize)> {
    let mut values = Vec::new();
    let mut waiting = vec![(json, String::new())];
    while let Some((node, field)) = waiting.pop() {
        let items = node.children().take_while(|_| node.value() == Value::List);
        waiting.extend(items.map(|item| (item, field.clone())));
        for (key, member) in node.entries() {
            waiting
                .extend([(member.key(), field.clone()), (member, under(&field, Step::Key(key)))]);
        }
        if node.size() == 1 {
            // A number that was in quotes is the same value without them.
            let meaning = match node.value() {
                Value::Text(text) => {
                    json::parse(text).map_or(text.to_owned(), |it| meaning(it.root()))
                }
                _ => meaning(node),
            };
            values.push(((field, meaning), node.index()));
        }
    }
    values
}
