//! What a job gives back.

use std::collections::BTreeMap;
use std::fmt;

use super::cost::{self, Cost};
use crate::{Confidence, Error, Quote, Usage};

/// How one input ended. `Debug` prints no value.
#[non_exhaustive]
pub struct Outcome<I, T> {
    /// The input's id.
    pub id: I,
    /// The validated answer, or the last error. An error from the journal has only its kind and text.
    pub result: Result<T, Error>,
    /// Where each of the answer's strings with a `quote` rule stands in its source.
    pub quotes: Vec<Quote>,
    /// How sure the model was of each value, if the request [asked](crate::Request::with_confidence).
    pub confidence: Confidence,
    /// The model that answered, as the request or a fallback names it. For a failure it is the last
    /// that was asked, if any was.
    pub model: Option<String>,
    /// How many requests it took. It is 0 for a record of version 1 or 2 of a journal, which has no count.
    pub attempts: u32,
    /// The tokens of all its attempts.
    pub usage: Usage,
    /// Whether the outcome comes from the journal of an earlier run.
    pub is_from_journal: bool,
}

impl<I: fmt::Debug, T> fmt::Debug for Outcome<I, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Outcome")
            .field("id", &self.id)
            .field("result", &self.result.as_ref().map(drop))
            .finish_non_exhaustive()
    }
}

/// The outcomes of a run, counted. Those from the journal are among them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// How many inputs have an answer.
    pub answered: u64,
    /// How many failed, by [`ErrorKind::as_str`](crate::ErrorKind::as_str) or as `bad_input`.
    pub failed: BTreeMap<&'static str, u64>,
    /// How many of the failures another run would try again.
    pub can_retry: u64,
    /// The tokens of this run, and of all before it in the journal.
    pub usage: Usage,
    /// Those tokens by the model that was asked. Versions 1 and 2 of a journal name it only for an
    /// answer, and their other tokens are under `unknown`.
    pub usage_by_model: BTreeMap<String, Usage>,
    /// How many results a batch gave for a request that had one already. The first one counts.
    pub repeated_results: u64,
    /// How many lines in batches' results were for none of their requests.
    pub stray_results: u64,
}

impl Summary {
    pub(super) fn add_cost(&mut self, cost: &Cost) {
        for (model, usage) in &cost.by_model {
            self.usage += *usage;
            cost::add(&mut self.usage_by_model, model, *usage);
        }
    }
}

/// A job ended before every input had an outcome. With a journal, running it again resumes from
/// here.
///
#[doc = include_str!("docs/stopped.md")]
#[derive(Debug)]
#[non_exhaustive]
pub struct Stopped {
    /// Why the job stopped.
    pub reason: Error,
    /// The outcomes up to that point.
    pub summary: Box<Summary>,
}

impl fmt::Display for Stopped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the job stopped: {}", self.reason)
    }
}

impl std::error::Error for Stopped {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.reason.source()
    }
}
