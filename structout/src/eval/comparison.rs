//! Two runs side by side, on the samples that they share.

use std::collections::HashMap;
use std::fmt;

use super::pairing::{self, LeftOut, Pair};
use super::report::{Report, Scored, Verdict};
use super::significance::{self, ALPHA, MIN_PAIRS};
use super::table::{percent, printable, shown};
use crate::Error;

/// Two means closer than this differ only by rounding.
const ROUNDING: f64 = 1e-12;
/// An assertion needs this share of the smaller run's samples to be compared.
const MIN_COVERAGE: f64 = 0.75;
/// If the score falls by more than this and that can be chance, the samples are too few to decide.
const MAX_CHANCE_FALL: f64 = 0.1;
/// How many ids are displayed for each cause of being left out.
const IDS_SHOWN: usize = 10;

/// How a run differs from its baseline, on the samples that both have scored. `Display` lists the
/// changes and what is left out, with no input or output.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The baseline's mean [score](Scored::score) on the compared samples.
    pub before: f64,
    /// This run's mean score on them.
    pub after: f64,
    /// How many samples are compared.
    pub compared: usize,
    /// The samples that are not.
    pub left_out: LeftOut,
    /// How many samples score higher than before.
    pub better: usize,
    /// How many samples score lower than before.
    pub worse: usize,
    /// How often chance alone would move the mean score as far, by the two-sided paired permutation
    /// test. It is exact for up to 32 samples that changed. For more, it is estimated from 100,000
    /// seeded resamples, and so is at least 0.00001.
    ///
    /// It weighs how far each sample's score has moved. Where a sample has one field, it is McNemar's test.
    pub p_value: f64,
    /// Each sample in which something was fixed or broke.
    pub changes: Vec<Change>,
    /// How many samples the smaller run has.
    comparable: usize,
    /// How far the score of each compared sample has moved.
    differences: Vec<f64>,
}

/// How one sample differs from its baseline.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// The sample's id.
    pub id: String,
    /// The sample's [score](Scored::score) in the baseline.
    pub before: f64,
    /// The sample's score in this run.
    pub after: f64,
    /// The [pointers](super::ScoredValue::pointer) of the mistakes that are gone.
    pub fixed: Vec<String>,
    /// The pointers of the mistakes that are new.
    pub broke: Vec<String>,
}

impl Report {
    /// Compares this run with an earlier one, sample by sample. Samples that either lacks or has not
    /// [scored](Scored::is_scored) are [left out](Comparison::left_out).
    ///
    /// So is a sample that has been given another input or expectation. One with the same answer in both runs
    /// is never a change.
    ///
    /// ```no_run
    /// # fn test(report: structout::eval::Report) -> Result<(), Box<dyn std::error::Error>> {
    /// let baseline = serde_json::from_str(&std::fs::read_to_string("baseline.json")?)?;
    /// report.compare(&baseline)?.assert_no_regression();
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// [`Eval`](crate::ErrorKind::Eval) if the runs share no scored sample, or were scored by different
    /// [rules](super::Eval::compare_field). They were if only one has a `compare_field` for a field, if this
    /// run's closure would overturn a verdict of the baseline, or if one answer has two scores. To score the
    /// baseline by the new rules, replay its recording.
    ///
    /// A report cannot hold a closure, so a changed one can go unnoticed if both reports come from files, or
    /// if it only judges an enum or pairs a list's items otherwise.
    pub fn compare(&self, baseline: &Self) -> Result<Comparison, Error> {
        let (pairs, left_out) = pairing::pair(baseline, self)?;
        let compared = pairs.len();
        let differences =
            Vec::from_iter(pairs.iter().map(|pair| pair.after.score() - pair.before.score()));
        Ok(Comparison {
            before: pairs.iter().map(|pair| pair.before.score()).sum::<f64>() / compared as f64,
            after: pairs.iter().map(|pair| pair.after.score()).sum::<f64>() / compared as f64,
            compared,
            left_out,
            better: differences.iter().filter(|difference| **difference > 0.0).count(),
            worse: differences.iter().filter(|difference| **difference < 0.0).count(),
            p_value: significance::p_value(&differences),
            changes: pairs.iter().filter_map(change).collect(),
            comparable: self.samples.len().min(baseline.samples.len()),
            differences,
        })
    }
}

fn change(pair: &Pair<'_>) -> Option<Change> {
    let fixed = mistakes_beyond(pair.before, pair.after);
    let broke = mistakes_beyond(pair.after, pair.before);
    let before = pair.before.score();
    let after = pair.after.score();
    let has_changed = before != after || !fixed.is_empty() || !broke.is_empty();
    has_changed.then(|| Change { id: pair.after.id.clone(), before, after, fixed, broke })
}

/// The pointers of the mistakes in `own` that `other` does not have.
fn mistakes_beyond(own: &Scored, other: &Scored) -> Vec<String> {
    fn mistakes(sample: &Scored) -> impl Iterator<Item = &String> {
        sample.values.iter().filter(|it| it.verdict != Verdict::Right).map(|it| &it.pointer)
    }
    // All invented items of a list share one pointer, so a set would not do, and pointers are
    // counted.
    let mut shared = HashMap::<&str, isize>::new();
    for pointer in mistakes(other) {
        *shared.entry(pointer).or_default() += 1;
    }
    let is_beyond = |pointer: &&String| {
        shared.get_mut(pointer.as_str()).is_none_or(|left| {
            *left -= 1;
            *left < 0
        })
    };
    mistakes(own).filter(is_beyond).cloned().collect()
}

impl Comparison {
    /// Whether [`p_value`](Self::p_value) is below 0.05. That takes at least six samples that changed.
    pub fn is_significant(&self) -> bool {
        self.p_value < ALPHA
    }

    /// Asserts that the score has not fallen. It suits a replayed run, in which nothing is chance.
    ///
    /// # Panics
    ///
    /// If it has, or if more than a quarter of the smaller run's samples are
    /// [left out](Self::left_out). The message lists the changes.
    #[track_caller]
    pub fn assert_no_regression(&self) {
        assert!(self.after > self.before - ROUNDING, "the score has fallen\n{self}");
        self.assert_coverage();
    }

    /// Asserts that the run is not worse by more than chance, and that there are samples enough to
    /// tell. It suits a live run.
    ///
    /// # Panics
    ///
    /// If the score has fallen and that [is significant](Self::is_significant). Also if the samples are
    /// too few to decide, in which case the message says how many are needed:
    ///
    /// - More than a quarter of the smaller run's samples are [left out](Self::left_out).
    /// - Fewer than six are compared, so that no fall could be significant.
    /// - The score has fallen by more than 10 points, and even that can be chance.
    #[track_caller]
    pub fn assert_no_significant_regression(&self) {
        let fall = self.before - self.after;
        let is_worse = fall > 0.0 && self.is_significant();
        assert!(!is_worse, "the run is worse by more than chance\n{self}");
        self.assert_coverage();
        let compared = self.compared;
        assert!(
            compared >= MIN_PAIRS,
            "too few samples to decide: no fall is significant on {compared}, \
             and at least {MIN_PAIRS} are needed\n{self}"
        );
        assert!(
            fall < MAX_CHANCE_FALL + ROUNDING,
            "too few samples to decide: a fall of {:.1} points can be chance on {compared}, \
             and about {} are needed\n{self}",
            fall * 100.0,
            significance::pairs_needed(&self.differences),
        );
    }

    #[track_caller]
    fn assert_coverage(&self) {
        let Self { compared, comparable, .. } = *self;
        let needed = (comparable as f64 * MIN_COVERAGE).ceil() as usize;
        assert!(
            compared >= needed,
            "too few samples to decide: only {compared} of {comparable} are compared, \
             and at least {needed} are needed\n{self}"
        );
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { before, after, compared, better, worse, p_value, changes, .. } = self;
        writeln!(f, "Score: {} before, {} now", percent(*before), percent(*after))?;
        let judgment = if self.is_significant() { "is more than" } else { "can be" };
        let p = if *p_value < 0.001 { "< 0.001".into() } else { format!("= {p_value:.3}") };
        write!(f, "Samples: {compared} compared, {better} better, {worse} worse")?;
        write!(f, "\nThe difference {judgment} chance (permutation test, p {p})")?;
        for (cause, ids) in self.left_out.causes() {
            let first = printable(&ids[..ids.len().min(IDS_SHOWN)].join(", "));
            let rest = if ids.len() > IDS_SHOWN { ", …" } else { "" };
            write!(f, "\nLeft out: {} {cause} ({first}{rest})", ids.len())?;
        }
        for Change { id, before, after, fixed, broke } in changes {
            write!(f, "\n{}: {} to {}", printable(id), percent(*before), percent(*after))?;
            for (verb, pointers) in [("fixed", fixed), ("broke", broke)] {
                if !pointers.is_empty() {
                    let pointers = Vec::from_iter(pointers.iter().map(|pointer| shown(pointer)));
                    write!(f, "; {verb} {}", printable(&pointers.join(", ")))?;
                }
            }
        }
        Ok(())
    }
}
