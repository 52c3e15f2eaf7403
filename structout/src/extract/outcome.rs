//! What a run gives back.

use std::fmt;
use std::ops::Range;

use crate::{Error, Quote, Usage};

/// The value of a whole document.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Extracted<T> {
    /// The validated value.
    pub value: T,
    /// Where each of its strings with a `quote` rule stands, with ranges in the whole text. One is
    /// ambiguous if its words were shown more than once with its part.
    pub quotes: Vec<Quote>,
    /// The tokens of all requests, those that a journal has from earlier runs too.
    pub usage: Usage,
    /// How many parts the text was read in.
    pub parts: usize,
}

/// How far a run has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// How much of the text has been read. It never falls.
    pub read_bytes: usize,
    /// The length of the text.
    pub total_bytes: usize,
    /// The tokens so far.
    pub usage: Usage,
}

/// Why a document gave no whole value, with all that was read of it. `Debug` prints none of that.
///
/// `?` turns it into an [`Error`] too, which is its reason.
#[non_exhaustive]
pub struct Unfinished {
    /// The error of the first part that failed, of the job or of the whole value.
    pub reason: Error,
    /// The byte ranges that were not read, in order. There are none if the whole value is at fault.
    pub unread: Vec<Range<usize>>,
    /// The other parts' answers, merged, as JSON in the form of the type. It can lack fields, and where
    /// parts disagree it has `{"candidates":[…]}`.
    pub read: String,
    /// The quotes of that.
    pub quotes: Vec<Quote>,
    /// The tokens that were spent.
    pub usage: Box<Usage>,
}

impl fmt::Debug for Unfinished {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Unfinished")
            .field("reason", &self.reason)
            .field("unread", &self.unread)
            .finish_non_exhaustive()
    }
}

impl fmt::Display for Unfinished {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.reason.fmt(f)
    }
}

impl std::error::Error for Unfinished {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.reason.source()
    }
}

impl From<Unfinished> for Error {
    fn from(unfinished: Unfinished) -> Self {
        unfinished.reason
    }
}

impl Unfinished {
    /// A failure before anything has been read of a text of this length.
    pub(super) fn at_start(reason: Error, bytes: usize) -> Self {
        Self {
            reason,
            unread: Vec::from_iter((bytes > 0).then_some(0..bytes)),
            read: "null".to_owned(),
            quotes: Vec::new(),
            usage: Box::default(),
        }
    }
}
