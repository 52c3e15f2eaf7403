//! Runs the samples at the same time, and scores each as it ends.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use http::StatusCode;

use super::recording::{self, Writer};
use super::report::{Failure, Marked, Report, Scored};
use super::sample::Case;
use super::score::{Rubric, to_value};
use super::tape::Tape;
use super::{Settings, Source, fault};
use crate::tree::Tree;
use crate::{Confidence, Error, ErrorKind, Quote, Usage};

/// A run gives up when this many samples beyond its concurrency have failed, and none is scored.
const OUTAGE: usize = 50;

/// How one sample has ended.
pub(super) struct Outcome {
    pub(super) result: Result<Tree, Error>,
    pub(super) usage: Usage,
    pub(super) quotes: Vec<Quote>,
    pub(super) confidence: Confidence,
    /// How long the sample took, if its calls are not on its tape.
    pub(super) elapsed: Option<Duration>,
}

/// The state of a run. It does not depend on the output type, and so is compiled once.
pub(super) struct Runner<'a> {
    settings: &'a Settings,
    cases: Vec<Case>,
    rubric: Rubric<'a>,
    tapes: Vec<Tape>,
    writer: Option<Writer<'a>>,
    /// Each sample that has ended, with its quotes.
    ended: Vec<Option<(Scored, Vec<Quote>)>>,
    scored: usize,
    unscored: usize,
}

impl<'a> Runner<'a> {
    pub(super) fn new(settings: &'a Settings, cases: Vec<Case>) -> Result<Self, Error> {
        let mut ids = HashSet::new();
        if settings.concurrency == 0 {
            return Err(fault("the concurrency is 0".into(), "allow at least one call"));
        } else if cases.is_empty() {
            return Err(fault("there are no samples".into(), "give at least one"));
        } else if let Some(Case { id, .. }) = cases.iter().find(|case| !ids.insert(&case.id)) {
            return Err(fault(format!("two samples have the id {id:?}"), "give each its own"));
        }
        let rubric = Rubric::new(&cases, &settings.comparators)?;
        let mut writer = None;
        let mut recording = None;
        match &settings.source {
            Source::Live => {}
            Source::Recorded(path) => writer = Some(Writer::open(path)?),
            Source::Replayed(path) => recording = Some(Arc::new(recording::read(path)?)),
        }
        let tapes = cases.iter().map(|case| Tape::new(&case.id, recording.clone())).collect();
        let ended = vec![None; cases.len()];
        Ok(Self { settings, cases, rubric, tapes, writer, ended, scored: 0, unscored: 0 })
    }

    /// Runs what `start` gives for each sample's index and tape.
    pub(super) async fn run<F: Future<Output = Outcome>>(
        &mut self,
        mut start: impl FnMut(usize, &Tape) -> F,
    ) -> Result<(), Error> {
        let mut waiting = 0..self.cases.len();
        let mut running = FuturesUnordered::new();
        let mut status = Ok(());
        loop {
            // After an error nothing starts. What is running has been paid for, and so is finished
            // and recorded.
            while status.is_ok()
                && running.len() < self.settings.concurrency
                && let Some(index) = waiting.next()
            {
                let outcome = start(index, &self.tapes[index]);
                running.push(async move { (index, outcome.await) });
            }
            let Some((index, outcome)) = running.next().await else { return status };
            let finished = self.finish(index, outcome);
            status = status.and(finished);
        }
    }

    /// Records and scores a sample that has ended. An error means that the whole run must stop.
    fn finish(&mut self, index: usize, outcome: Outcome) -> Result<(), Error> {
        let Outcome { result, usage, quotes, confidence, elapsed } = outcome;
        let case = &self.cases[index];
        let tape = &self.tapes[index];
        if tape.has_missed() {
            return Err(fault(
                format!("the recording lacks a request of the sample {:?}", case.id),
                "record it again, as its model, prompt, type or checks have changed",
            ));
        }
        let result = match result {
            Err(error) if is_usage_error(&error) => {
                return Err(prefixed(&format!("sample {:?}", case.id), error));
            }
            Err(error) if is_fatal(&error) => return Err(error),
            result => result,
        };

        let exchanges = tape.take();
        let latency_ms = match elapsed {
            Some(elapsed) => elapsed.as_millis() as u64,
            None => exchanges.iter().map(|it| it.latency_ms).fold(0, u64::saturating_add),
        };
        if let Some(writer) = &mut self.writer {
            writer.add(&case.id, exchanges)?;
        }

        let answer = result.as_ref().ok();
        let failure = result.as_ref().err().map(|error| Failure {
            kind: error.kind().as_str().to_owned(),
            message: error.to_string(),
            output: error.refusal().or(error.raw_output()).map(|text| tape.without_keys(text)),
        });
        let is_scored = failure.as_ref().is_none_or(Failure::is_model_failure);
        let (values, counts) = if is_scored {
            self.rubric.score(&case.expected, answer, &confidence)
        } else {
            Default::default()
        };
        let sample = Scored {
            id: case.id.clone(),
            fingerprint: case.fingerprint.clone(),
            input: serde_json::from_str(&case.input).unwrap_or_else(|_| case.input.clone().into()),
            expected: to_value(&case.expected),
            answer: answer.map(to_value).unwrap_or_default(),
            confidence: confidence.get(""),
            failure,
            counts,
            values,
            usage,
            latency_ms,
            quotes: Vec::new(),
        };
        self.ended[index] = Some((sample, quotes));
        self.scored += usize::from(is_scored);
        self.unscored += usize::from(!is_scored);
        match result {
            Err(error) if self.is_outage() => {
                Err(prefixed(&format!("no sample was scored, and {} failed", self.unscored), error))
            }
            _ => Ok(()),
        }
    }

    /// Whether nothing is scored, and enough has failed to give up.
    fn is_outage(&self) -> bool {
        // A replay costs nothing, and may meet its failures in another order than the live run did.
        let is_live = !matches!(self.settings.source, Source::Replayed(_));
        let is_long = is_live && self.unscored >= self.settings.concurrency.saturating_add(OUTAGE);
        self.scored == 0 && (is_long || self.unscored == self.cases.len())
    }

    /// `source_text` gives the text of a sample's source by its name.
    pub(super) fn into_report<'t>(
        self,
        source_text: &dyn Fn(usize, &str) -> Option<&'t str>,
    ) -> Report {
        let mut texts = Vec::new();
        let mut places = HashMap::new();
        let mut samples = Vec::new();
        for (index, ended) in self.ended.into_iter().enumerate() {
            let (mut sample, quotes) = ended.expect("a run with no error ends every sample");
            let mut own = HashMap::new();
            for Quote { pointer, source: name, range, .. } in quotes {
                let source = *own.entry(name).or_insert_with(|| {
                    let text = source_text(index, name).expect("the quote was found in it");
                    *places.entry(text).or_insert_with(|| {
                        texts.push(text.to_owned());
                        texts.len() - 1
                    })
                });
                sample.quotes.push(Marked { pointer, name: name.to_owned(), source, range });
            }
            samples.push(sample);
        }
        let comparators = &self.settings.comparators;
        let mut report = Report::new(samples, texts, Some(comparators.fields().cloned().collect()));
        report.comparators = comparators.clone();
        report
    }
}

/// Whether the mistake is in the user's code, as with a request that cannot be encoded.
fn is_usage_error(error: &Error) -> bool {
    error.kind() == ErrorKind::Eval
        || error.kind() == ErrorKind::BadRequest && error.attempts() == 0
}

/// Whether `error` would meet every other sample too, as a bad key would.
fn is_fatal(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Auth | ErrorKind::SchemaRejected | ErrorKind::Check)
        || error.is_quota_spent()
        || error.status() == Some(StatusCode::NOT_FOUND)
}

fn prefixed(context: &str, error: Error) -> Error {
    let problem = format!("{context}: {}", error.problem());
    let next_step = error.next_step();
    error.reworded(problem, next_step)
}
