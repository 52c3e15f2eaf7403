//! What a job gives back.

use std::collections::BTreeMap;
use std::fmt;

use crate::{Error, Quote, Usage};

/// How one input ended. `Debug` prints no value.
#[non_exhaustive]
pub struct Outcome<I, T> {
    /// The input's id.
    pub id: I,
    /// The validated answer, or the last error. An error from the journal has only its kind and text.
    pub result: Result<T, Error>,
    /// Where each of the answer's strings with a `quote` rule stands in its source.
    pub quotes: Vec<Quote>,
    /// The answer as a tree, if its request [asked for that](crate::Request::with_tree). One from the
    /// journal has none.
    #[cfg(feature = "tree")]
    pub tree: Option<crate::tree::Tree>,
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
    /// How many results a batch gave for a request that had one already. The first one counts.
    pub repeated_results: u64,
    /// How many lines in batches' results were for none of their requests.
    pub stray_results: u64,
}

/// A job ended before every input had an outcome. With a journal, running it again resumes from
/// here.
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
