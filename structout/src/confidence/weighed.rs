//! An answer as the model wrote it, with the probability of each of its keys and values.

use std::collections::HashMap;

use structout_core::json::{self, Json, Step, Value};

use super::tokens::{Token, probabilities};
use super::{Confidence, under};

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

    /// A model that is asked again copies its `earlier` answer with ease, however unsure it was of that. So
    /// a value that has stayed in its place gets the lower of its two probabilities.
    pub(crate) fn after(mut self, earlier: &Self) -> Option<Self> {
        let new = json::parse(&self.json).ok()?;
        let old = json::parse(&earlier.json).ok()?;
        let mut pairs = vec![(new.root(), old.root())];
        while let Some((new, old)) = pairs.pop() {
            if new.value() != old.value() {
                continue;
            }
            let own = &mut self.probabilities[new.index()];
            *own = own.min(earlier.probabilities[old.index()]);
            if new.value() == Value::List {
                pairs.extend(new.children().zip(old.children()));
            }
            let old_members = HashMap::<_, _>::from_iter(old.entries());
            for (key, member) in new.entries() {
                let Some(old) = old_members.get(key) else { continue };
                pairs.extend([(member.key(), old.key()), (member, *old)]);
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
