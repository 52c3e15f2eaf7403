//! Compares the size of each set and map with that of the JSON that it was read from.
//!
//! Two keys can differ as text and be equal as values, as the paths `a/b` and `a/b/` are. Only the
//! collection can tell, and it then has fewer entries than the JSON.

use std::fmt::Display;
use std::hash::Hash;

use super::{Float, Inspector};
use crate::StructuredOutput;
use crate::json::{Json, Step, pointer_of};
use crate::rule::{Number, Rules};

/// An inspector that counts entries. It compares them with the reader's note on each list and map
/// in the JSON, which is the number of entries at all depths, outside converted values.
pub struct Census<'a> {
    /// The JSON at each step of the way here. It is `None` for a default, and inside a collection
    /// that has an order of its own.
    path: Vec<Option<(Step<'a>, Json<'a>)>>,
    entries: usize,
    shortfalls: Vec<(String, &'static str)>,
}

impl<'a> Census<'a> {
    /// The pointer of each collection that is too small, and what to tell the model.
    pub(super) fn shortfalls(
        json: Json<'a>,
        inspect: impl FnOnce(&mut Self),
    ) -> Vec<(String, &'static str)> {
        let path = vec![Some((Step::Index(0), json))];
        let mut census = Self { path, entries: 0, shortfalls: Vec::new() };
        inspect(&mut census);
        census.shortfalls
    }

    fn here(&self) -> Option<Json<'a>> {
        Some(self.path.last()?.as_ref()?.1)
    }

    fn within(&mut self, place: Option<(Step<'a>, Json<'a>)>, inspect: impl FnOnce(&mut Self)) {
        self.path.push(place);
        inspect(self);
        self.path.pop();
    }

    /// Counts a set or a map. Its entries cannot be paired with those of the JSON, so everything
    /// inside them is counted together.
    fn unordered(&mut self, len: usize, what: &'static str, inspect: impl FnOnce(&mut Self)) {
        let start = self.entries;
        self.entries += len;
        self.within(None, inspect);
        let Some(json) = self.here() else { return };
        let what = if len < json.children().count() - json.entries().count() {
            what
        } else if self.entries - start < json.note() {
            "must hold no set or map with a repeat, but two items or keys in one mean the same"
        } else {
            return;
        };
        if self.shortfalls.len() <= super::Violations::MOST {
            let steps = self.path[1..].iter().flatten().map(|(step, _)| *step);
            self.shortfalls.push((pointer_of(steps), what));
        }
    }
}

impl crate::sealed::Sealed for Census<'_> {}

impl Inspector for Census<'_> {
    fn check<E: Display>(&mut self, _: impl FnOnce() -> Result<(), E>) {}
    fn opaque<T: Hash + ?Sized>(&mut self, _: &T) {}
    fn converted(&mut self) {}
    fn reread(&mut self, _: impl FnOnce(&mut Self)) {}
    fn number(&mut self, _: Number, _: &Rules) {}
    fn float<F: Float>(&mut self, _: F, _: &Rules) {}
    fn text(&mut self, _: &str, _: &Rules) {}

    fn list<'v, T: StructuredOutput + 'v>(
        &mut self,
        items: impl ExactSizeIterator<Item = &'v T> + Clone,
        ordered: bool,
        rules: &Rules,
    ) {
        if !ordered {
            const WHAT: &str = "must have unique items, but two of them mean the same";
            return self.unordered(items.len(), WHAT, |census| {
                for item in items {
                    item.inspect(rules, census);
                }
            });
        }
        self.entries += items.len();
        let mut written = self.here().into_iter().flat_map(Json::children).enumerate();
        for item in items {
            let place = written.next().map(|(index, json)| (Step::Index(index), json));
            self.within(place, |census| item.inspect(rules, census));
        }
    }

    fn map<'v, K, V>(
        &mut self,
        entries: impl ExactSizeIterator<Item = (&'v K, &'v V)>,
        rules: &Rules,
    ) where
        K: StructuredOutput + 'v,
        V: StructuredOutput + 'v,
    {
        const WHAT: &str = "must have unique keys, but two of them mean the same";
        self.unordered(entries.len(), WHAT, |census| {
            for (_, value) in entries {
                value.inspect(rules, census);
            }
        });
    }

    fn enter(&mut self, step: Step<'_>) -> usize {
        let place = self.here().and_then(|json| {
            let index = match step {
                Step::Key(name) => match json.entries().find(|(key, _)| *key == name) {
                    Some((key, value)) => return Some((Step::Key(key), value)),
                    // A tuple struct's fields come as the keys `0`, `1` and so on, but its JSON is
                    // a list.
                    None => name.parse().ok().filter(|_| json.entries().next().is_none())?,
                },
                Step::Index(index) => index,
            };
            Some((Step::Index(index), json.children().nth(index)?))
        });
        self.path.push(place);
        0
    }

    fn leave(&mut self, _: usize, _: Step<'_>) {
        self.path.pop();
    }
}
