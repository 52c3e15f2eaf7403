//! Finds the lowest threshold whose error rate is shown to be within a limit, by Learn then Test
//! (Angelopoulos et al., arXiv:2110.01052). [`Calibration`](super::Calibration) states the method.

/// The thresholds are fixed before any data is seen. They are evenly spaced in log odds, as confidences crowd
/// near 1: step `k` is at `k / STEPS_PER_UNIT`.
const STEPS_PER_UNIT: f64 = 8.0;
const LOWEST_STEP: i32 = -32;
/// A sequence of tests starts at each of these steps, which are at 0.5, 0.68, 0.82, 0.9, 0.95, 0.989, 0.999
/// and 0.99995.
const STARTS: [i32; 8] = [0, 6, 12, 18, 24, 36, 56, 80];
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
    let has_single_values = samples.iter().all(|values| values.len() == 1);
    let p_value = if has_single_values { binomial_p_value } else { betting_p_value };
    let passes = |threshold: &f64| p_value(samples, *threshold, max_error) <= level(doubt);
    let sequence =
        |start: i32| (LOWEST_STEP - 1..=start).rev().map(threshold_at).take_while(passes).last();
    STARTS.into_iter().filter_map(sequence).reduce(f64::min)
}

/// How many samples it takes at least, were all accepted and right.
pub(super) fn fewest_samples(max_error: f64, doubt: f64) -> usize {
    (level(doubt).ln() / (-max_error).ln_1p()).ceil() as usize
}

/// The chance of no more mistakes than these, if their rate were `max_error`.
fn binomial_p_value(samples: &[Vec<Judged>], threshold: f64, max_error: f64) -> f64 {
    let counts = samples.iter().map(|values| accepted(values, threshold));
    let (accepted, wrong) = counts.fold((0, 0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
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
    STAKES.len() as f64 / log_capitals.iter().map(|capital| capital.exp()).sum::<f64>()
}
