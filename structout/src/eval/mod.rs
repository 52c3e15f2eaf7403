//! Scores a model's answers against samples, and compares two runs. Needs the feature `eval`.
//!
//! ```
//! use structout::eval::{Eval, Sample};
//! use structout::{Client, Request, api, testing::Script};
//!
//! #[derive(serde::Deserialize, structout::StructuredOutput)]
//! struct Review {
//!     stars: u8,
//!     product: Option<String>,
//! }
//!
//! # tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap().block_on(async {
//! let samples = Sample::<Review>::parse_all(r#"{"id":"a","input":"Superb!","expected":{"stars":5}}"#)?;
//! let script = Script::new().answer(r#"{"stars":5,"product":null}"#);
//! let client = Client::new(api::Anthropic::new("key")).transport(script);
//!
//! let report = Eval::new(&client).run(&samples, |text| Request::new("claude-opus-5").user(text)).await?;
//! assert_eq!((report.total.right, report.score()), (1, 1.0));
//! # Ok::<(), structout::Error>(()) }).unwrap();
//! ```

mod assignment;
mod comparison;
mod html;
mod recording;
mod report;
mod run;
mod sample;
mod score;
mod table;
mod tape;

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::de::DeserializeOwned;

pub use self::comparison::{Change, Comparison};
pub use self::report::{Counts, Failure, FieldScore, Report, Scored, ScoredValue, Verdict};
pub use self::sample::Sample;
use crate::api::Api;
use crate::{Client, Error, ErrorKind};

/// Runs samples as a [job](crate::job), and scores the answers. [The module](self) has an example.
#[derive(Clone)]
#[must_use]
pub struct Eval<A> {
    client: Client<A>,
    concurrency: Option<usize>,
    comparisons: Comparisons,
    source: Source,
}

/// Where the answers come from.
#[derive(Clone, Debug)]
enum Source {
    Live,
    Recorded(PathBuf),
    Replayed(PathBuf),
}

/// The user's own comparisons of two JSON texts, by field. A comparison gives `None` if it cannot
/// deserialize either text.
type Comparisons = BTreeMap<String, Arc<dyn Fn(&str, &str) -> Option<bool> + Send + Sync>>;

impl<A: Api> Eval<A> {
    /// An evaluation that sends with `client`.
    pub fn new(client: &Client<A>) -> Self {
        let comparisons = Comparisons::new();
        Self { client: client.clone(), concurrency: None, comparisons, source: Source::Live }
    }

    /// Limits how many calls run at a time, as for a [job](crate::job::Job::concurrency).
    pub fn concurrency(self, calls: usize) -> Self {
        Self { concurrency: Some(calls), ..self }
    }

    /// Decides by `is_right(expected, answer)` wherever `field` has a value on both sides.
    ///
    /// A field is named as in the report, such as `/lines/*/amount`. It can be a whole list or struct.
    ///
    /// ```
    /// # let client = structout::Client::new(structout::api::Anthropic::new("key"));
    /// let eval = structout::eval::Eval::new(&client)
    ///     .compare_field("/vendor", |expected: &String, answer| expected.eq_ignore_ascii_case(answer))
    ///     .compare_field("/lines/*/amount", |expected: &f64, answer| (expected - answer).abs() < 0.01);
    /// ```
    pub fn compare_field<V: DeserializeOwned>(
        mut self,
        field: &str,
        is_right: impl Fn(&V, &V) -> bool + Send + Sync + 'static,
    ) -> Self {
        let read = |text: &str| serde_json::from_str::<V>(text).ok();
        let compare =
            move |expected: &str, answer: &str| Some(is_right(&read(expected)?, &read(answer)?));
        self.comparisons.insert(field.to_owned(), Arc::new(compare));
        self
    }

    /// Asks the model, and adds its responses to the file at `path`. They take the place of any that
    /// the file has for the same requests.
    ///
    /// ```
    /// use structout::eval::{Eval, Sample};
    /// use structout::{Client, Request, api, testing::Script};
    /// # #[derive(Debug, serde::Deserialize, structout::StructuredOutput)]
    /// # struct Review { stars: u8 }
    ///
    /// # let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    /// # runtime.unwrap().block_on(async {
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("responses.jsonl");
    /// # let line = r#"{"id":"a","input":"Superb!","expected":{"stars":5}}"#;
    /// # let samples = Sample::<Review>::parse_all(line)?;
    /// let script = Script::new().answer(r#"{"stars":5}"#);
    /// let client = Client::new(api::Anthropic::new("key")).transport(script);
    ///
    /// let ask = |text: &String| Request::new("claude-opus-5").user(text);
    /// Eval::new(&client).record(&path).run(&samples, ask).await?;
    /// assert_eq!(std::fs::read_to_string(&path)?.lines().count(), samples.len());
    /// # Ok::<(), Box<dyn std::error::Error>>(()) }).unwrap();
    /// ```
    pub fn record(self, path: impl Into<PathBuf>) -> Self {
        Self { source: Source::Recorded(path.into()), ..self }
    }

    /// Takes every response from the file that [`record`](Self::record) wrote. Nothing is sent, so the
    /// client's key can be empty.
    ///
    /// ```
    /// use structout::eval::{Eval, Sample};
    /// use structout::{Client, Request, api};
    /// # #[derive(Debug, serde::Deserialize, structout::StructuredOutput)]
    /// # struct Review { stars: u8 }
    ///
    /// # let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    /// # runtime.unwrap().block_on(async {
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("responses.jsonl");
    /// # let line = r#"{"id":"a","input":"Superb!","expected":{"stars":5}}"#;
    /// # let samples = Sample::<Review>::parse_all(line)?;
    /// # let script = structout::testing::Script::new().answer(r#"{"stars":5}"#);
    /// # let client = Client::new(api::Anthropic::new("key")).transport(script);
    /// let ask = |text: &String| Request::new("claude-opus-5").user(text);
    /// let live = Eval::new(&client).record(&path).run(&samples, ask).await?;
    ///
    /// // Later, as in CI, with no key:
    /// let keyless = Client::new(api::Anthropic::new(""));
    /// let replayed = Eval::new(&keyless).replay(&path).run(&samples, ask).await?;
    /// assert_eq!(replayed.score(), live.score());
    /// # Ok::<(), Box<dyn std::error::Error>>(()) }).unwrap();
    /// ```
    pub fn replay(self, path: impl Into<PathBuf>) -> Self {
        Self { source: Source::Replayed(path.into()), ..self }
    }
}

impl<A> fmt::Debug for Eval<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Eval").field("source", &self.source).finish_non_exhaustive()
    }
}

fn fault(problem: String, next_step: &'static str) -> Error {
    Error::new(ErrorKind::Eval, problem, next_step)
}

/// The lines of JSON Lines that are not blank, each after its number.
fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.lines().map(|line| line.trim_start_matches('\u{feff}'));
    (1..).zip(lines).filter(|(_, line)| !line.trim().is_empty())
}
