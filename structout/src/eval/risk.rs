//! Finds the lowest threshold whose error rate is shown to be within a limit, by Learn then Test
//! (Angelopoulos et al., arXiv:2110.01052). [`Calibration`](super::Calibration) states the method.

/// The thresholds are fixed before any data is seen. They are evenly spaced in log odds, as confidences crowd
/// near 1: step `k` is at `k / STEPS_PER_UNIT`.
const STEPS_PER_UNIT: f64 = 8.0;
const LOWEST_STEP: i32 = -32;
/// A sequence of tests starts at each of these steps, which are at 0.5, 0.73, 0.88, 0.95, 0.989, 0.999, 0.99995
/// and 0.9999997.
const STARTS: [i32; 8] = [0, 8, 16, 24, 36, 56, 80, 120];
/// The shares of its capital that each bettor stakes on a sample.
const STAKES: [f64; 8] = [0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1.0];

/// One value of an answer.
#[derive(Clone, Copy)]
pub(super) struct Judged {
    pub(super) confidence: Option<f64>,
    pub(super) is_wrong: bool,
}

/// How many of one sample's `values` a threshold accepts, and how many of those are wrong.
pub(super) fn accepted(values: &[Judged], threshold: f64) -> (usize, usize) {
    let accepted = values.iter().filter(|it| it.confidence.is_some_and(|it| it >= threshold));
    (accepted.clone().count(), accepted.filter(|value| value.is_wrong).count())
}

fn threshold_at(step: i32) -> f64 {
    if step < LOWEST_STEP { 0.0 } else { 1.0 / (1.0 + (-f64::from(step) / STEPS_PER_UNIT).exp()) }
}

/// The chance of a false result that each sequence may have, if all together may have `doubt`.
fn level(doubt: f64) -> f64 {
    doubt / STARTS.len() as f64
}

/// `samples` are the values of each sample. The result is wrong with a chance of at most `doubt`.
pub(super) fn lowest_threshold(samples: &[Vec<Judged>], max_error: f64, doubt: f64) -> Option<f64> {
    let p_value = if has_single_values(samples) { binomial_p_value } else { betting_p_value };
    let passes = |threshold: &f64| p_value(samples, *threshold, max_error) <= level(doubt);
    let sequence =
        |start: i32| (LOWEST_STEP - 1..=start).rev().map(threshold_at).take_while(passes);
    // Long answers that are wrong count little in the test, so the plain share has to keep the limit too.
    let keeps_limit = |threshold: &f64| {
        let (accepted, wrong) = all_accepted(samples, *threshold);
        wrong as f64 <= max_error * accepted as f64
    };
    STARTS.into_iter().flat_map(sequence).filter(keeps_limit).reduce(f64::min)
}

pub(super) fn has_single_values(samples: &[Vec<Judged>]) -> bool {
    samples.iter().all(|values| values.len() == 1)
}

fn all_accepted(samples: &[Vec<Judged>], threshold: f64) -> (usize, usize) {
    let counts = samples.iter().map(|values| accepted(values, threshold));
    counts.fold((0, 0), |sum, it| (sum.0 + it.0, sum.1 + it.1))
}

/// How many samples like these it takes at least, were all accepted and right.
pub(super) fn fewest_samples(samples: &[Vec<Judged>], max_error: f64, doubt: f64) -> usize {
    let for_binomial = (level(doubt).ln() / (-max_error).ln_1p()).ceil() as usize;
    let is_enough = |count: &usize| {
        let gain = max_error / (1.0 - max_error);
        p_value_of(STAKES.map(|stake| (stake * gain).ln_1p() * *count as f64)) <= level(doubt)
    };
    let for_betting = (for_binomial..usize::MAX).step_by(1 + for_binomial / 10_000).find(is_enough);
    for_betting.filter(|_| !has_single_values(samples)).unwrap_or(for_binomial)
}

/// The chance of no more mistakes than these, if their rate were `max_error`.
fn binomial_p_value(samples: &[Vec<Judged>], threshold: f64, max_error: f64) -> f64 {
    let (accepted, wrong) = all_accepted(samples, threshold);
    let log_odds = (max_error / (1.0 - max_error)).ln();
    let mut log_term = accepted as f64 * (-max_error).ln_1p();
    let mut sum = log_term.exp();
    for count in 0..wrong {
        log_term += ((accepted - count) as f64 / (count + 1) as f64).ln() + log_odds;
        sum += log_term.exp();
    }
    sum
}

/// Bettors stake on each sample having fewer mistakes than `max_error` allows. If the true rate is higher, none
/// can expect to gain, so a mean capital of `c` has a chance of at most `1 / c` (Waudby-Smith and Ramdas,
/// arXiv:2010.09686).
fn betting_p_value(samples: &[Vec<Judged>], threshold: f64, max_error: f64) -> f64 {
    let mut log_capitals = [0.0; STAKES.len()];
    for values in samples {
        let (accepted, wrong) = accepted(values, threshold);
        // It is at least -1, so no capital falls below 0.
        let gain =
            (max_error * accepted as f64 - wrong as f64) / values.len() as f64 / (1.0 - max_error);
        for (capital, stake) in log_capitals.iter_mut().zip(STAKES) {
            *capital += (stake * gain.max(-1.0)).ln_1p();
        }
    }
    p_value_of(log_capitals)
}

fn p_value_of(log_capitals: [f64; STAKES.len()]) -> f64 {
    STAKES.len() as f64 / log_capitals.iter().map(|capital| capital.exp()).sum::<f64>()
}
