//! What a run gives: each sample's verdicts, and their sums.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::comparators::Comparators;
use super::stored_report::StoredReport;
use crate::{ErrorKind, Usage};

pub(super) const VERSION: u32 = 2;
/// The headings in a confusion table for a field with no value, for a sample with no answer, and for
/// a value that is no label.
const NULL: &str = "(null)";
const NO_ANSWER: &str = "(no answer)";
const OTHER: &str = "(other)";

/// The scores of one run. `Display` is a table with no input or output in it.
///
/// Serialize it to keep it as a baseline. That holds the samples, the answers and the quoted sources.
///
/// ```
/// use structout::eval::{Eval, Sample, Verdict};
/// use structout::{Client, Request, api, testing::Script};
/// # #[derive(serde::Deserialize, structout::StructuredOutput)]
/// # struct Review { stars: u8, product: String }
///
/// # tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap().block_on(async {
/// let line = r#"{"id":"a","input":"A fine lamp.","expected":{"stars":4,"product":"lamp"}}"#;
/// let samples = Sample::<Review>::parse_all(line)?;
/// let script = Script::new().answer(r#"{"stars":5,"product":"lamp"}"#);
/// let client = Client::new(api::Anthropic::new("key")).transport(script);
/// let ask = |text: &String| Request::new("claude-opus-5").user(text);
///
/// let report = Eval::new(&client).run(&samples, ask).await?;
/// assert_eq!((report.total.right, report.total.wrong), (1, 1));
/// assert_eq!(report.field("/product").unwrap().counts.accuracy(), Some(1.0));
/// assert_eq!(report.samples[0].values[0].verdict, Verdict::Wrong);
/// println!("{report}");
/// # Ok::<(), Box<dyn std::error::Error>>(()) }).unwrap();
/// ```
///
/// # The stored form
///
/// A report serializes with `"version": 2`, its fields, the quoted `sources`, and `custom_fields`, which names
/// the fields that had a [`compare_field`](super::Eval::compare_field). A sample and each of its values can
/// have a `confidence`. The sums are worked out from the samples when the report is read.
///
/// A report of version 1 opens as version 2. Its samples that failed through no fault of the model lose
/// their `unanswered` verdicts and are not scored, and its `custom_fields` is null.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
#[serde(from = "StoredReport")]
pub struct Report {
    version: u32,
    /// The counts over all fields.
    pub total: Counts,
    /// Each field that was scored, in the order in which the samples name them.
    pub fields: Vec<FieldScore>,
    /// How many samples have no answer, by [`ErrorKind::as_str`], whether they are scored or not.
    pub failures: BTreeMap<String, u64>,
    /// The tokens of all attempts.
    pub usage: Usage,
    /// Each sample, in the order in which they were given.
    pub samples: Vec<Scored>,
    /// The texts that are quoted, each once.
    pub(super) sources: Vec<String>,
    /// The fields that had a `compare_field`. A report of version 1 does not say.
    pub(super) custom_fields: Option<BTreeSet<String>>,
    /// The comparators of those fields, which a report that was read from a file lacks.
    #[serde(skip)]
    pub(super) comparators: Comparators,
}

/// The scores of one field over all samples.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FieldScore {
    /// A JSON Pointer with `*` for the items of a list or a map, such as `/lines/*/amount`.
    pub field: String,
    /// How many of the field's values have each verdict.
    pub counts: Counts,
    /// For an enum or a choice, how often each expected label got each answer. `(null)`,
    /// `(no answer)` and `(other)` stand for what is no label. A real label that is spelled like one
    /// of them, with or without `"` at its ends, gets a pair of `"` around it.
    pub confusion: BTreeMap<String, BTreeMap<String, u64>>,
}

/// How many values have each [`Verdict`].
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// See [`Verdict::Right`].
    pub right: u64,
    /// See [`Verdict::Wrong`].
    pub wrong: u64,
    /// See [`Verdict::Missed`].
    pub missed: u64,
    /// See [`Verdict::Invented`].
    pub invented: u64,
    /// See [`Verdict::Unanswered`].
    pub unanswered: u64,
    /// How many right values are neither null nor empty.
    pub(super) right_values: u64,
    /// How many expected values are neither null nor empty.
    expected_values: u64,
}

/// How one value of an answer compares with what was expected.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// The value is as expected, which can be null or an empty list.
    Right,
    /// The answer has another value than the expected one.
    Wrong,
    /// A value was expected, and the answer has null or lacks the item.
    Missed,
    /// The answer has a value where null was expected, or has an item that was not expected.
    Invented,
    /// The model gave no usable answer, as when it refused.
    Unanswered,
}

/// How one sample fared. `Debug` prints no input or output.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub struct Scored {
    /// The sample's id.
    pub id: String,
    pub(super) fingerprint: String,
    /// The sample's input.
    pub input: Value,
    /// The fields that the sample expects.
    pub expected: Value,
    /// The whole answer, or null if there is none.
    pub answer: Value,
    /// The lowest confidence of the answer's values, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f64>,
    /// Why there is no answer.
    pub failure: Option<Failure>,
    /// How many of `values` have each verdict.
    pub counts: Counts,
    /// The verdict on each value. A sample that is not [scored](Self::is_scored) has none.
    pub values: Vec<ScoredValue>,
    /// The tokens of all its attempts. Those of a function are not known, and are zero here.
    pub usage: Usage,
    /// How long the server took over its responses, without the waits between them. With
    /// [`run_fn`](super::Eval::run_fn), it is how long the function took.
    pub latency_ms: u64,
    pub(super) quotes: Vec<Marked>,
}

/// One value of one sample.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct ScoredValue {
    /// The [field](FieldScore::field) that the value counts for.
    pub field: String,
    /// The value's JSON Pointer in what was expected. An item that was not expected has `-` for its
    /// index.
    pub pointer: String,
    /// How the answer compares with what was expected.
    pub verdict: Verdict,
    /// What was expected.
    pub expected: Value,
    /// What the answer has.
    pub answer: Value,
    /// How sure the model was of what the answer has, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f64>,
    pub(super) is_label: bool,
}

/// Why a sample has no answer.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Failure {
    /// The error's [kind](crate::ErrorKind::as_str), such as `refused` or `invalid`.
    pub kind: String,
    /// The error's text.
    pub message: String,
    /// What the model last wrote, if anything.
    pub output: Option<String>,
}

/// Where one quote of an answer stands in its source.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub(super) struct Marked {
    pub(super) pointer: String,
    pub(super) name: String,
    /// The index of the source's text in the report's `sources`.
    pub(super) source: usize,
    pub(super) range: Range<usize>,
}

impl Failure {
    /// Whether the model's output, or what the pipeline did with it, is why there is no answer. Only such a
    /// failure is scored.
    pub(super) fn is_model_failure(&self) -> bool {
        use ErrorKind::{Invalid, Paused, Refused, StepLimit, TooLarge, Tool, Truncated};
        let kinds = [Refused, Truncated, Invalid, StepLimit, Tool, Paused, TooLarge];
        kinds.iter().any(|kind| self.kind == kind.as_str())
    }
}

impl Counts {
    pub(super) fn of(verdict: Verdict, expects_a_value: bool) -> Self {
        let one_if = |wanted| u64::from(verdict == wanted);
        let expected_values =
            u64::from(expects_a_value || matches!(verdict, Verdict::Wrong | Verdict::Missed));
        Self {
            right: one_if(Verdict::Right),
            wrong: one_if(Verdict::Wrong),
            missed: one_if(Verdict::Missed),
            invented: one_if(Verdict::Invented),
            unanswered: one_if(Verdict::Unanswered),
            right_values: one_if(Verdict::Right) * expected_values,
            expected_values,
        }
    }

    pub(super) fn add(&mut self, more: Self) {
        // A report that was read from a file can hold any number.
        self.right = self.right.saturating_add(more.right);
        self.wrong = self.wrong.saturating_add(more.wrong);
        self.missed = self.missed.saturating_add(more.missed);
        self.invented = self.invented.saturating_add(more.invented);
        self.unanswered = self.unanswered.saturating_add(more.unanswered);
        self.right_values = self.right_values.saturating_add(more.right_values);
        self.expected_values = self.expected_values.saturating_add(more.expected_values);
    }

    pub(super) fn mistakes(self) -> u64 {
        [self.wrong, self.missed, self.invented, self.unanswered]
            .into_iter()
            .fold(0, u64::saturating_add)
    }

    /// The share of the scored values that are right, or `None` if none was scored.
    pub fn accuracy(self) -> Option<f64> {
        share(self.right, self.right as f64 + self.mistakes() as f64)
    }

    /// The share of the answers' values that are right, if they have any. Null is no value here.
    pub fn precision(self) -> Option<f64> {
        let given = [self.right_values, self.wrong, self.invented].map(|count| count as f64);
        share(self.right_values, given.iter().sum())
    }

    /// The share of the expected values that were found, if there are any. Null is no value here.
    pub fn recall(self) -> Option<f64> {
        share(self.right_values, self.expected_values as f64)
    }
}

fn share(part: u64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part as f64 / whole)
}

impl ScoredValue {
    fn counts(&self) -> Counts {
        let is_empty = match &self.expected {
            Value::Array(items) => items.is_empty(),
            Value::Object(members) => members.is_empty(),
            other => other.is_null(),
        };
        Counts::of(self.verdict, !is_empty)
    }
}

impl Scored {
    /// Whether the sample counts toward the run's scores.
    ///
    /// It does if it has an answer, or if the model refused, was cut off, stayed invalid or reached a
    /// tool loop's limit. Any other failure, such as an overloaded server, says nothing of the model.
    pub fn is_scored(&self) -> bool {
        self.counts.accuracy().is_some()
    }

    /// The share of its values that are right, from 0 to 1. It is 0 if the model gave no usable
    /// answer, and NaN if the sample is not [scored](Self::is_scored).
    pub fn score(&self) -> f64 {
        self.counts.accuracy().unwrap_or(f64::NAN)
    }
}

impl Report {
    pub(super) fn new(
        samples: Vec<Scored>,
        sources: Vec<String>,
        custom_fields: Option<BTreeSet<String>>,
    ) -> Self {
        let mut total = Counts::default();
        let mut usage = Usage::default();
        let mut failures = BTreeMap::new();
        for sample in &samples {
            total.add(sample.counts);
            usage += sample.usage;
            if let Some(failure) = &sample.failure {
                *failures.entry(failure.kind.clone()).or_default() += 1;
            }
        }
        Self {
            version: VERSION,
            total,
            fields: by_field(&samples),
            failures,
            usage,
            samples,
            sources,
            custom_fields,
            comparators: Comparators::default(),
        }
    }

    /// The mean [score](Scored::score) of the samples that are [scored](Scored::is_scored), from 0 to 1.
    pub fn score(&self) -> f64 {
        self.scored().map(Scored::score).sum::<f64>() / self.scored().count() as f64
    }

    /// The samples that are not [scored](Scored::is_scored), and so are in no score or count of verdicts.
    pub fn unscored(&self) -> impl Iterator<Item = &Scored> {
        self.samples.iter().filter(|sample| !sample.is_scored())
    }

    pub(super) fn scored(&self) -> impl Iterator<Item = &Scored> {
        self.samples.iter().filter(|sample| sample.is_scored())
    }

    /// The scores of one field, such as `/lines/*/amount`.
    pub fn field(&self, field: &str) -> Option<&FieldScore> {
        self.fields.iter().find(|score| score.field == field)
    }
}

fn by_field(samples: &[Scored]) -> Vec<FieldScore> {
    let mut places = HashMap::new();
    let mut groups = Vec::<Vec<&ScoredValue>>::new();
    for value in samples.iter().flat_map(|sample| &sample.values) {
        let place = *places.entry(&value.field).or_insert(groups.len());
        groups.resize_with(places.len(), Vec::new);
        groups[place].push(value);
    }
    let sum = |values: Vec<&ScoredValue>| {
        let field = values[0].field.clone();
        let mut score = FieldScore { field, counts: Counts::default(), confusion: BTreeMap::new() };
        let has_labels = values.iter().any(|value| value.is_label);
        for value in values {
            score.counts.add(value.counts());
            if has_labels {
                let is_answered = value.verdict != Verdict::Unanswered;
                let answer =
                    if is_answered { heading(&value.answer) } else { NO_ANSWER.to_owned() };
                *score
                    .confusion
                    .entry(heading(&value.expected))
                    .or_default()
                    .entry(answer)
                    .or_default() += 1;
            }
        }
        score
    };
    groups.into_iter().map(sum).collect()
}

/// The heading of a value in a confusion table. No label has that of another, or of what is no label.
fn heading(value: &Value) -> String {
    match value {
        Value::Null => NULL.to_owned(),
        // A label that already has the quotes gets more, or it would collide in its turn.
        Value::String(label) if [NULL, NO_ANSWER, OTHER].contains(&label.trim_matches('"')) => {
            format!("\"{label}\"")
        }
        Value::String(label) => label.clone(),
        _ => OTHER.to_owned(),
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Report")
            .field("total", &self.total)
            .field("samples", &self.samples)
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Scored {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scored")
            .field("id", &self.id)
            .field("counts", &self.counts)
            .field("failure", &self.failure.as_ref().map(|failure| &failure.kind))
            .finish_non_exhaustive()
    }
}
