//! What a run's confidences say about its mistakes.

use std::fmt;

use super::fault;
use super::report::{Report, Scored, ScoredValue, Verdict};
use super::risk::{self, Judged};
use super::table::percent;
use crate::Error;

/// The confidences of a run beside its verdicts, from which a threshold is chosen.
///
/// # The guarantee
///
/// If later inputs are drawn as the samples were, then with the stated certainty at most `max_error` of what
/// a [`threshold`](Self::threshold) accepts is wrong. It holds for any number of samples, and whether or not a
/// confidence is a true probability. It is for this model, prompt and source of confidence, and so it does not
/// hold if you tune those on the same samples.
///
/// Each sample counts equally, as in [`Report::score`], however many values it has, and a threshold must also
/// keep the limit among all the samples' values together. A value of unknown confidence is never accepted. An item that an answer leaves out of a list has none: only
/// [whole answers](Report::calibration_of_answers) count that as a mistake.
///
/// # The method
///
/// It is Learn then Test (Angelopoulos et al., 2021). Thresholds are tested from high to low, on a fixed grid,
/// until one is not shown to keep the limit. Eight such sequences share the allowed doubt. Where each sample
/// has one value, the test is the exact binomial one. Otherwise it is a test by betting on whole samples
/// (Waudby-Smith and Ramdas, 2020), so values of one sample may go wrong together in any way.
#[derive(Clone)]
#[must_use]
pub struct Calibration {
    /// The values of each sample that has any.
    samples: Vec<Vec<Judged>>,
    certainty: f64,
}

/// What accepting a confidence of `threshold` or more does to a run's values.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Point {
    /// The lowest confidence that is accepted.
    pub threshold: f64,
    /// The share of the values that are accepted.
    pub coverage: f64,
    /// The share of those that are wrong, or `None` if there are none.
    pub error: Option<f64>,
}

/// A threshold with its [guarantee](Calibration#the-guarantee). It prints as a sentence.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Threshold {
    /// Accept a value whose confidence is at least this.
    pub min_confidence: f64,
    /// The share of accepted values that may be wrong, where each answer counts equally.
    pub max_error: f64,
    /// How certain that limit is.
    pub certainty: f64,
    /// The share of the samples' values that it accepts.
    pub coverage: f64,
    has_single_values: bool,
}

impl Report {
    /// The [threshold](Calibration::threshold) for single values, with a certainty of 95%. The requests must
    /// have asked [with confidence](crate::Request::with_confidence).
    ///
    /// ```no_run
    /// # fn choose(report: structout::eval::Report) -> Result<(), structout::Error> {
    /// let threshold = report.threshold(0.02)?;
    /// println!("{threshold}");
    /// let needs_review = |confidence: Option<f64>| confidence < Some(threshold.min_confidence);
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`Calibration::threshold`].
    pub fn threshold(&self, max_error: f64) -> Result<Threshold, Error> {
        self.calibration().threshold(max_error)
    }

    /// The calibration of single values, over all fields.
    pub fn calibration(&self) -> Calibration {
        self.calibrate(|sample| judged(sample.values.iter()))
    }

    /// The calibration of one field's values, such as `/lines/*/amount`.
    pub fn calibration_of(&self, field: &str) -> Calibration {
        self.calibrate(|sample| judged(sample.values.iter().filter(|it| it.field == field)))
    }

    /// The calibration of whole answers. One is as sure as its least sure value, and is wrong if it has any
    /// mistake. Use this for [`fall_back_below`](crate::Request::fall_back_below).
    pub fn calibration_of_answers(&self) -> Calibration {
        self.calibrate(|it| {
            vec![Judged { confidence: it.confidence, is_wrong: it.counts.mistakes() > 0 }]
        })
    }

    fn calibrate(&self, values: impl Fn(&Scored) -> Vec<Judged>) -> Calibration {
        let samples = self.scored().map(values).filter(|values| !values.is_empty()).collect();
        Calibration { samples, certainty: 0.95 }
    }
}

/// What an answer lacks is no value of it, and would make its mistakes weigh less. One that lacks all counts as
/// a single value that is not accepted.
fn judged<'a>(values: impl Iterator<Item = &'a ScoredValue> + Clone) -> Vec<Judged> {
    let is_given = |it: &&ScoredValue| {
        it.confidence.is_some() || !matches!(it.verdict, Verdict::Missed | Verdict::Unanswered)
    };
    let judged = |it: &ScoredValue| Judged {
        confidence: it.confidence,
        is_wrong: it.verdict != Verdict::Right,
    };
    let given = Vec::from_iter(values.clone().filter(is_given).map(judged));
    if given.is_empty() { values.take(1).map(judged).collect() } else { given }
}

impl Calibration {
    /// Sets how certain a threshold's limit is to be. The default is 0.95.
    pub fn certainty(self, certainty: f64) -> Self {
        Self { certainty, ..self }
    }

    /// The lowest threshold that is shown to let at most `max_error` of the accepted values be wrong.
    ///
    /// # Errors
    ///
    /// [`Eval`](crate::ErrorKind::Eval) if the samples are too few to show it, if no threshold gives it,
    /// if no value has a confidence, or if a share is not between 0 and 1.
    pub fn threshold(&self, max_error: f64) -> Result<Threshold, Error> {
        let Self { samples, certainty } = self;
        if ![max_error, *certainty].iter().all(|share| 0.0 < *share && *share < 1.0) {
            return Err(fault(
                "an error rate and a certainty are between 0 and 1".into(),
                "give 0.02 for 2%",
            ));
        } else if self.known().is_empty() {
            let problem = "no scored value has a confidence".into();
            return Err(fault(problem, "check the field's name, and ask with_confidence()"));
        }
        let doubt = 1.0 - certainty;
        let Some(min_confidence) = risk::lowest_threshold(samples, max_error, doubt) else {
            let (count, fewest) = (samples.len(), risk::fewest_samples(samples, max_error, doubt));
            let goal = format!(
                "at most {} wrong with a certainty of {}",
                share(max_error),
                share(*certainty)
            );
            let problem = match count < fewest {
                true => format!(
                    "{count} samples are too few to show {goal}, which takes at least {fewest}"
                ),
                false => {
                    format!("these {count} samples show no threshold to give {goal}")
                }
            };
            return Err(fault(problem, "add samples, or allow more errors"));
        };
        let coverage = self.at(min_confidence).coverage;
        Ok(Threshold {
            min_confidence,
            max_error,
            certainty: *certainty,
            coverage,
            has_single_values: risk::has_single_values(samples),
        })
    }

    /// What `threshold` does to these samples, as when it was chosen on others.
    pub fn at(&self, threshold: f64) -> Point {
        let mut sums = Sums::default();
        for values in &self.samples {
            let (accepted, wrong) = risk::accepted(values, threshold);
            sums.accepted += accepted as f64 / values.len() as f64;
            sums.wrong += wrong as f64 / values.len() as f64;
        }
        self.point(threshold, sums)
    }

    /// A point for each confidence that a value has, from the highest. These are counts, and no guarantee.
    pub fn curve(&self) -> Vec<Point> {
        let mut sums = Sums::default();
        let mut curve = Vec::new();
        for equals in self.known().chunk_by(|a, b| a.confidence == b.confidence) {
            for value in equals {
                sums.accepted += value.weight;
                sums.wrong += if value.is_wrong { value.weight } else { 0.0 };
            }
            curve.push(self.point(equals[0].confidence, sums));
        }
        curve
    }

    /// The chance that a right value is surer than a wrong one, which is the area under the ROC curve. It is 0.5
    /// for a confidence that says nothing, and `None` unless both kinds have one. Each value counts once.
    pub fn auc(&self) -> Option<f64> {
        let mut right = 0.0;
        let mut wrong = 0.0;
        let mut ordered_pairs = 0.0;
        for equals in self.known().chunk_by(|a, b| a.confidence == b.confidence) {
            let own_wrong = equals.iter().filter(|value| value.is_wrong).count() as f64;
            let own_right = equals.len() as f64 - own_wrong;
            ordered_pairs += own_wrong * (right + own_right / 2.0);
            right += own_right;
            wrong += own_wrong;
        }
        (right * wrong > 0.0).then(|| ordered_pairs / (right * wrong))
    }

    /// The values that have a confidence, from the surest.
    fn known(&self) -> Vec<Known> {
        let mut known = Vec::new();
        for values in &self.samples {
            let weight = 1.0 / values.len() as f64;
            let own = |it: &Judged| {
                Some(Known { confidence: it.confidence?, is_wrong: it.is_wrong, weight })
            };
            known.extend(values.iter().filter_map(own));
        }
        known.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
        known
    }

    fn point(&self, threshold: f64, Sums { accepted, wrong }: Sums) -> Point {
        let coverage = accepted / self.samples.len().max(1) as f64;
        Point { threshold, coverage, error: (accepted > 0.0).then(|| wrong / accepted) }
    }
}

struct Known {
    confidence: f64,
    is_wrong: bool,
    /// Its share of its sample.
    weight: f64,
}

/// Shares of samples.
#[derive(Clone, Copy, Default)]
struct Sums {
    accepted: f64,
    wrong: f64,
}

/// A share that the user has given, as a percentage with all its digits.
pub(super) fn share(share: f64) -> String {
    format!("{}%", (share * 1e10).round() / 1e8)
}

impl fmt::Debug for Calibration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Calibration").field("samples", &self.samples.len()).finish_non_exhaustive()
    }
}

impl Threshold {
    /// With three digits more than it has leading nines. Rounding down would accept values that were not tested.
    pub(super) fn rounded(&self) -> f64 {
        let scale = 10_f64.powi(3 - (1.0 - self.min_confidence).log10().ceil() as i32);
        (self.min_confidence * scale).ceil() / scale
    }
}

impl fmt::Display for Threshold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (max_error, certainty) = (share(self.max_error), share(self.certainty));
        let weights = if self.has_single_values { "" } else { ", each answer counting equally" };
        write!(f, "For at most {max_error} wrong ({certainty} certain{weights}), ")?;
        let (confidence, coverage) = (self.rounded(), percent(self.coverage));
        write!(f, "accept a confidence of {confidence} or more, which covers {coverage}")
    }
}
