//! The user's own comparisons, from `Eval::compare_field`.

use std::collections::BTreeMap;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use serde::de::DeserializeOwned;

/// Says whether an answer is right, from the JSON of what was expected and of the answer. It gives
/// `None` if it cannot deserialize either.
type Comparator = dyn Fn(&str, &str) -> Option<bool> + Send + Sync;

/// The comparator of each field that has one.
#[derive(Clone, Default)]
pub(super) struct Comparators(BTreeMap<String, Arc<Comparator>>);

impl Comparators {
    pub(super) fn insert<V: DeserializeOwned>(
        &mut self,
        field: &str,
        is_right: impl Fn(&V, &V) -> bool + Send + Sync + 'static,
    ) {
        let read = |text: &str| serde_json::from_str::<V>(text).ok();
        let compare =
            move |expected: &str, answer: &str| Some(is_right(&read(expected)?, &read(answer)?));
        self.0.insert(field.to_owned(), Arc::new(compare));
    }

    pub(super) fn get(&self, field: &str) -> Option<&Comparator> {
        self.0.get(field).map(|comparator| &**comparator)
    }

    pub(super) fn fields(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }
}

/// A report holds its run's comparators, and must equal its stored form, which cannot.
impl PartialEq for Comparators {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

// A test may catch the panic of an assertion on a report, which leaves no comparator half changed.
impl UnwindSafe for Comparators {}
impl RefUnwindSafe for Comparators {}
