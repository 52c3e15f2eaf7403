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

mod calibration;
mod comparators;
mod comparison;
mod html;
mod pairing;
mod plot;
mod recording;
mod report;
mod risk;
mod run;
mod runner;
mod sample;
mod score;
mod significance;
mod stored_report;
mod table;
mod tape;
mod unicode;

use std::fmt;
use std::path::PathBuf;

use serde::de::DeserializeOwned;

pub use self::calibration::{Calibration, Point, Threshold};
use self::comparators::Comparators;
pub use self::comparison::{Change, Comparison};
pub use self::pairing::LeftOut;
pub use self::report::{Counts, Failure, FieldScore, Report, Scored, ScoredValue, Verdict};
pub use self::sample::Sample;
use crate::api::Api;
use crate::{Client, Error, ErrorKind};

/// Runs samples at the same time, and scores the answers. [The module](self) has an example.
///
#[doc = include_str!("docs/scoring.md")]
#[derive(Clone)]
#[must_use]
pub struct Eval<A> {
    client: Option<Client<A>>,
    settings: Settings,
}

#[derive(Clone)]
struct Settings {
    concurrency: usize,
    comparators: Comparators,
    source: Source,
}

impl Default for Settings {
    fn default() -> Self {
        Self { concurrency: 8, comparators: Comparators::default(), source: Source::Live }
    }
}

/// Where the answers come from.
#[derive(Clone, Debug)]
enum Source {
    Live,
    Recorded(PathBuf),
    Replayed(PathBuf),
}

impl Eval<()> {
    /// An evaluation for [`run_fn`](Self::run_fn), whose function needs no client from it.
    pub fn without_client() -> Self {
        Self { client: None, settings: Settings::default() }
    }
}

impl<A> Eval<A> {
    /// Limits how many samples run at a time. The default is 8, and a run with 0 is an error.
    pub fn concurrency(mut self, samples: usize) -> Self {
        self.settings.concurrency = samples;
        self
    }

    /// Decides by `is_right(expected, answer)` wherever `field` has a value on both sides.
    ///
    /// A field is named as in the report, such as `/lines/*/amount`. It can be a whole list or struct.
    /// Its text comes in Unicode's composed form (NFC). A name that no sample has is an error of the run.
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
        self.settings.comparators.insert(field, is_right);
        self
    }
}

impl<A: Api> Eval<A> {
    /// An evaluation that sends with `client`, and shares its pace with the client's other calls.
    pub fn new(client: &Client<A>) -> Self {
        // The run's own calls make the queue, so waiting in it is no reason to give one up.
        let client = client.clone().map_options(|options| options.deadline_excludes_queue(true));
        Self { client: Some(client), settings: Settings::default() }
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
    ///
    #[doc = include_str!("docs/recording.md")]
    pub fn record(mut self, path: impl Into<PathBuf>) -> Self {
        self.settings.source = Source::Recorded(path.into());
        self
    }

    /// Takes every response from the file that [`record`](Self::record) wrote. Nothing is sent, so the
    /// client's key can be empty.
    ///
    /// A request that is not in the file is an error. So record again after a change to the model, the prompt
    /// or the type, and after a release that words a schema differently.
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
    pub fn replay(mut self, path: impl Into<PathBuf>) -> Self {
        self.settings.source = Source::Replayed(path.into());
        self
    }
}

impl<A> fmt::Debug for Eval<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Eval").field("source", &self.settings.source).finish_non_exhaustive()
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
