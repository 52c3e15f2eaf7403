//! How sure a model was of each value of its answer.

#[cfg(any(feature = "blocking", feature = "client"))]
mod agreement;
mod tokens;
mod weighed;

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use structout_core::json::{Step, pointer_of};

#[cfg(any(feature = "blocking", feature = "client"))]
pub(crate) use self::agreement::agreement;
pub(crate) use self::tokens::Token;
pub(crate) use self::weighed::Weighed;
use crate::read::tree::Tree;

/// How sure the model was of each value of an answer, from 0 to 1. Needs the default feature `confidence`.
///
/// [`Request::with_confidence`](crate::Request::with_confidence) says where the numbers come from. It
/// serializes as an object of pointers, and `Debug` prints none of those, as they can hold a map's keys.
#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Confidence(BTreeMap<String, f64>);

impl Confidence {
    /// The confidence of the value at a JSON Pointer, such as `/lines/2/amount`, or `None` if it is not
    /// known. That of a list, a struct or the whole answer (`""`) is the lowest of the values in it.
    ///
    /// Pointers are those of [`Quote`](crate::Quote), so they count a set's items as the model wrote them.
    pub fn get(&self, pointer: &str) -> Option<f64> {
        // `0` follows `/`, so this range has every pointer that goes on from here.
        let inside = self.0.range(format!("{pointer}/")..format!("{pointer}0"));
        self.0.get(pointer).into_iter().chain(inside.map(|(_, it)| it)).copied().reduce(f64::min)
    }

    /// Each value's pointer with its confidence, sorted by pointer.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        self.0.iter().map(|(pointer, confidence)| (&**pointer, *confidence))
    }

    /// Whether nothing is known.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Leaves out what the type has ignored, and gives a value with no parts all that lies under its pointer.
    pub(crate) fn of_values_in(self, answer: Option<&Tree>) -> Self {
        let Some(answer) = answer.filter(|_| !self.is_empty()) else { return self };
        let mut kept = Self::default();
        visit(answer, "", &mut |tree, pointer| {
            let own = if tree.parts().is_empty() {
                self.get(pointer)
            } else {
                self.0.get(pointer).copied()
            };
            kept.0.extend(own.map(|own| (pointer.to_owned(), own)));
        });
        kept
    }

    /// Whether each value of `answer` is known to be at least as sure as `threshold`.
    #[cfg(any(feature = "blocking", feature = "client"))]
    pub(crate) fn reaches(&self, threshold: f64, answer: &Tree) -> bool {
        let mut is_known = true;
        visit(answer, "", &mut |tree, pointer| {
            is_known &= !tree.parts().is_empty() || self.0.contains_key(pointer);
        });
        is_known && self.get("").is_some_and(|lowest| lowest >= threshold)
    }

    /// Sets the confidence at `pointer`, unless it has a lower one.
    fn lower(&mut self, pointer: &str, confidence: f64) {
        let known = self.0.entry(pointer.to_owned()).or_insert(confidence);
        *known = known.min(confidence);
    }
}

impl fmt::Debug for Confidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Confidence").field("lowest", &self.get("")).finish_non_exhaustive()
    }
}

fn visit(tree: &Tree, pointer: &str, each: &mut impl FnMut(&Tree, &str)) {
    each(tree, pointer);
    for (key, part) in tree.parts() {
        visit(part, &under(pointer, Step::Key(key)), each);
    }
}

fn under(pointer: &str, step: Step<'_>) -> String {
    format!("{pointer}{}", pointer_of([step]))
}
