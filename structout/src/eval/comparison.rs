//! Two runs of the same samples, side by side.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use super::fault;
use super::report::{Report, Scored, Verdict};
use super::table::{percent, printable, shown};
use crate::Error;

/// A difference is significant if its p-value is below this.
const SIGNIFICANCE: f64 = 0.05;
/// Two means closer than this differ only by rounding.
const ROUNDING: f64 = 1e-12;

/// How a run differs from its baseline. `Display` lists the changes, with no input or output.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The baseline's [score](Report::score).
    pub before: f64,
    /// This run's score.
    pub after: f64,
    /// How many samples score higher than before.
    pub better: usize,
    /// How many samples score lower than before.
    pub worse: usize,
    /// How often chance alone would split `better` and `worse` as unevenly, by the exact two-sided
    /// sign test. Where each sample has one field, that is McNemar's exact test.
    pub p_value: f64,
    /// Each sample in which something was fixed or broke.
    pub changes: Vec<Change>,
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
    /// Compares this run with an earlier one, sample by sample.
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
    /// [`Eval`](crate::ErrorKind::Eval) unless both have the same samples, in any order.
    pub fn compare(&self, baseline: &Self) -> Result<Comparison, Error> {
        let unpaired = |id: &str, how| {
            fault(format!("the sample {id:?} {how}"), "run both on the same samples")
        };
        let mut earlier = BTreeMap::from_iter(baseline.samples.iter().map(|it| (&it.id, it)));
        let mut changes = Vec::new();
        for sample in &self.samples {
            let old = earlier
                .remove(&sample.id)
                .ok_or_else(|| unpaired(&sample.id, "is not in the baseline"))?;
            if old.fingerprint != sample.fingerprint {
                return Err(unpaired(
                    &sample.id,
                    "has another input or expectation in the baseline",
                ));
            }
            let fixed = mistakes_beyond(old, sample);
            let broke = mistakes_beyond(sample, old);
            let before = old.score();
            let after = sample.score();
            if before != after || !fixed.is_empty() || !broke.is_empty() {
                changes.push(Change { id: sample.id.clone(), before, after, fixed, broke });
            }
        }
        if let Some(id) = earlier.keys().next() {
            return Err(unpaired(id, "is only in the baseline"));
        }
        let better = changes.iter().filter(|change| change.after > change.before).count();
        let worse = changes.iter().filter(|change| change.after < change.before).count();
        let before = baseline.score();
        let after = self.score();
        let p_value = sign_test(better, worse);
        Ok(Comparison { before, after, better, worse, p_value, changes })
    }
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

/// The two-sided sign test: twice the chance that `better + worse` tosses of a fair coin give no
/// more heads than the smaller of the two.
fn sign_test(better: usize, worse: usize) -> f64 {
    let tosses = (better + worse) as f64;
    // The terms are kept as logarithms, since one half to the power of thousands underflows an
    // `f64`.
    let mut term = -tosses * std::f64::consts::LN_2;
    let mut tail = 0.0;
    for heads in (0..=better.min(worse)).map(|heads| heads as f64) {
        tail += term.exp();
        term += ((tosses - heads) / (heads + 1.0)).ln();
    }
    (2.0 * tail).min(1.0)
}

impl Comparison {
    /// Whether [`p_value`](Self::p_value) is below 0.05. That takes at least six samples that changed.
    pub fn is_significant(&self) -> bool {
        self.p_value < SIGNIFICANCE
    }

    /// Asserts that the score has not fallen. It suits a replayed run, in which nothing is chance.
    ///
    /// # Panics
    ///
    /// If it has, with the list of changes.
    #[track_caller]
    pub fn assert_no_regression(&self) {
        assert!(self.after > self.before - ROUNDING, "the score has fallen\n{self}");
    }

    /// Asserts that the run is not worse by more than chance. It suits a live run of many samples.
    ///
    /// # Panics
    ///
    /// If more samples got worse than better, and that [is significant](Self::is_significant).
    #[track_caller]
    pub fn assert_no_significant_regression(&self) {
        let is_worse = self.worse > self.better && self.is_significant();
        assert!(!is_worse, "the run is worse by more than chance\n{self}");
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { before, after, better, worse, p_value, changes } = self;
        writeln!(f, "Score: {} before, {} now", percent(*before), percent(*after))?;
        let judgment = if self.is_significant() { "is more than" } else { "can be" };
        let p = if *p_value < 0.001 { format!("{p_value:.1e}") } else { format!("{p_value:.3}") };
        write!(
            f,
            "Samples: {better} better, {worse} worse, which {judgment} chance (sign test, p = {p})"
        )?;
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
