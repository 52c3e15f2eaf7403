//! The paired permutation test, which flips the signs of the differences between two runs' scores.

/// A difference is significant if its p-value is below this.
pub(super) const ALPHA: f64 = 0.05;
/// With fewer pairs, no p-value is below [`ALPHA`]. Five that all fall give 2 / 2⁵, which is 0.0625.
pub(super) const MIN_PAIRS: usize = 6;
/// Up to this many differences that are not zero, every choice of signs is counted.
const MAX_EXACT: usize = 32;
/// How many random choices of signs are tried otherwise. With the observed one, they are 100,000.
const RESAMPLES: u32 = 99_999;
/// Two sums closer than this differ only by rounding.
const ROUNDING: f64 = 1e-9;

/// The two-sided p-value: the share of all choices of signs for which the differences sum to
/// something at least as far from zero as they do.
pub(super) fn p_value(differences: &[f64]) -> f64 {
    let observed = differences.iter().sum::<f64>().abs() - ROUNDING;
    if observed <= 0.0 {
        return 1.0;
    }
    let mut sizes = Vec::from_iter(differences.iter().map(|it| it.abs()).filter(|it| *it > 0.0));
    // Sorting keeps the order of the samples from changing a resampled result.
    sizes.sort_by(f64::total_cmp);
    if sizes.len() <= MAX_EXACT { exact(&sizes, observed) } else { resampled(&sizes, observed) }
}

/// About how many pairs would show a mean difference like this one to be significant four times in
/// five, by the normal approximation. The mean must not be zero.
pub(super) fn pairs_needed(differences: &[f64]) -> f64 {
    // These are the normal quantiles for a two-sided `ALPHA` and for a power of 80%.
    const Z: f64 = 1.960 + 0.842;
    let sum: f64 = differences.iter().sum();
    let squares: f64 = differences.iter().map(|it| it * it).sum();
    (differences.len() as f64 * squares * (Z / sum).powi(2)).ceil()
}

/// The sum of `sizes` under each choice of signs.
fn signed_sums(sizes: &[f64]) -> Vec<f64> {
    let mut sums = vec![0.0];
    for size in sizes {
        sums = sums.iter().flat_map(|sum| [sum + size, sum - size]).collect();
    }
    sums
}

/// Counts the sums by meeting in the middle, so that 2³² of them take two lists of 2¹⁶.
fn exact(sizes: &[f64], observed: f64) -> f64 {
    let (left, right) = sizes.split_at(sizes.len() / 2);
    let mut right = signed_sums(right);
    right.sort_by(f64::total_cmp);
    let reaching = |sum: &f64| right.len() - right.partition_point(|rest| sum + rest < observed);
    let upper_tail: f64 = signed_sums(left).iter().map(|sum| reaching(sum) as f64).sum();
    // The sums are symmetric about zero, so the lower tail is as large.
    2.0 * upper_tail / (1_u64 << sizes.len()) as f64
}

/// Estimates the share from random signs. The seed is fixed, so two runs always compare the same.
fn resampled(sizes: &[f64], observed: f64) -> f64 {
    // One random number picks the signs of a whole group.
    let groups = Vec::from_iter(sizes.chunks(10).map(signed_sums));
    let mut random = SplitMix64(0);
    // The observed signs count too, so that the estimate is never zero.
    let mut as_extreme = 1_u32;
    for _ in 0..RESAMPLES {
        let mut sum = 0.0;
        for sums in &groups {
            sum += sums[(random.next_u64() % sums.len() as u64) as usize];
        }
        as_extreme += u32::from(sum.abs() >= observed);
    }
    f64::from(as_extreme) / f64::from(RESAMPLES + 1)
}

/// The generator is our own because a crate's sequence may change with its version, and a user's
/// test would then pass or fail by their lock file.
struct SplitMix64(u64);

impl SplitMix64 {
    fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }
}
