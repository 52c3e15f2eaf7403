//! Two values are equal if they are spelled alike, with their keys in the same order.

use std::hash::{Hash, Hasher};

use super::document::{Json, Value};

impl<'a> Json<'a> {
    fn outline(self) -> impl Iterator<Item = (Value<'a>, usize)> {
        self.all().map(|json| (json.value(), json.size()))
    }
}

impl PartialEq for Json<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.outline().eq(other.outline())
    }
}

impl Eq for Json<'_> {}

impl Hash for Json<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for node in self.outline() {
            node.hash(state);
        }
    }
}
