//! A server's limit, as measured from what it accepted before it began to refuse.
//!
//! As in TCP's CUBIC, the pace stays just under that for a while, and then grows ever faster to find
//! out whether the limit has risen.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::log::Log;
use super::{MEMORY, MINUTE, Pause};

/// The share of the measured rate at which sending goes on.
const MARGIN: f64 = 0.95;
/// A first trip may be an outage and no limit, so it leaves at least this many requests a second.
const LEAST_FIRST_RATE: f64 = 2.0;
/// Where tokens are the limit, small requests may go this much faster than requests of the mean size.
const BURST: f64 = 3.0;
/// A trip lowers a limit to this share at most, unless the server took less in the last minute.
const DECREASE: f64 = 0.9;
/// A server counts a request from when it arrives, which is up to this much later than it was sent.
const TRANSIT: Duration = Duration::from_millis(500);
/// A limit that has grown by this factor with no trip is no longer there.
const OUTGROWN: f64 = 4.0;

pub(super) struct Limit {
    /// In requests a second.
    rate: f64,
    /// The pace has grown by a tenth once it has had both this many requests and this much time. They
    /// follow the length of the measurement, so that a rough one is soon tried again.
    steady_requests: f64,
    steady_time: Duration,
    /// The breaker has tripped more than once.
    is_confirmed: bool,
    /// How many trips have been for scattered refusals since a calm cycle, and the least share of those.
    scattered: Option<(u32, f64)>,
    budget: Option<Budget>,
}

/// The tokens that any minute may hold. Without it, small requests would use up each token as it
/// comes free, and a large one would never get through.
struct Budget {
    tokens: f64,
    booked: VecDeque<(Instant, u64)>,
}

impl Limit {
    /// The limit that the log shows at a trip. If the server accepted nothing, the `earlier` one stays.
    pub(super) fn measure(earlier: Option<Self>, log: &Log, pause: &Pause) -> Option<Self> {
        let Some(cycle) = log.last_cycle() else { return earlier };
        let accepted: u64 = log.last_minute().map(|(_, tokens)| tokens).sum();
        let tokens = match earlier.as_ref().and_then(|limit| limit.budget.as_ref()) {
            Some(budget) => Some((DECREASE * budget.tokens).max(accepted as f64)),
            None => pause.starved_tokens.map(|starved| (accepted + starved) as f64),
        };
        // A cycle with few refusals shows that slowing down has helped.
        let share = cycle.refused_share;
        let scattered = match earlier.as_ref().and_then(|it| it.scattered) {
            _ if share < 0.2 => None,
            Some((trips, least)) if cycle.is_scattered => Some((trips + 1, share.min(least))),
            None if cycle.is_scattered => Some((1, share)),
            unchanged => unchanged,
        };
        // A short cycle can have fallen in the time when a minute's limit was used up.
        let by_minute = log.last_minute().count() as f64 / MINUTE.as_secs_f64();
        let confirmed = earlier.as_ref().filter(|it| it.is_confirmed);
        let least_rate = confirmed.map_or(0.0, |it| by_minute.min(DECREASE * it.rate));
        let is_confirmed = earlier.is_some() || tokens.is_some();
        let rate = match tokens {
            Some(tokens) => BURST * (tokens / log.mean_tokens()).max(1.0) / MINUTE.as_secs_f64(),
            None if is_confirmed => cycle.rate.max(least_rate),
            None => cycle.rate.max(LEAST_FIRST_RATE),
        };
        // If the limit is on tokens after all, a minute with large requests shows far too low a rate.
        let is_rough =
            tokens.is_none() && log.last_minute().any(|(_, tokens)| log.is_large(tokens));
        let most_requests = if is_rough { 40.0 } else { 200.0 };
        Some(Self {
            rate,
            steady_requests: (2.0 * cycle.requests as f64).clamp(4.0, most_requests),
            steady_time: (2 * cycle.duration).clamp(MINUTE / 12, MINUTE / 2),
            is_confirmed,
            scattered,
            budget: tokens.map(|tokens| Budget { tokens, booked: log.last_minute().collect() }),
        })
    }

    /// The share of requests that the server refuses, if slowing down twice has not changed that. There
    /// is then no limit to keep to.
    pub(super) fn strays(&self) -> Option<f64> {
        self.scattered.filter(|(trips, _)| *trips >= 3).map(|(_, share)| share)
    }

    /// In requests a second.
    pub(super) fn rate(&self) -> f64 {
        self.rate / if self.counts_tokens() { BURST } else { 1.0 }
    }

    pub(super) fn counts_tokens(&self) -> bool {
        self.budget.is_some()
    }

    fn growth(&self, pause: &Pause, at: Instant) -> f64 {
        let by_time = at.saturating_duration_since(pause.until).div_duration_f64(self.steady_time);
        let progress = by_time.min(pause.slots_since as f64 / self.steady_requests);
        1.0 + 0.1 * progress.powi(3)
    }

    /// When a request of this many `tokens` may follow the one at `last`.
    pub(super) fn earliest(
        &self,
        pause: &Pause,
        last: Instant,
        now: Instant,
        tokens: u64,
    ) -> Instant {
        let growth = self.growth(pause, last.max(now));
        let spaced = last + Duration::from_secs_f64(1.0 / (MARGIN * self.rate * growth));
        let Some(budget) = &self.budget else { return spaced };
        let mut room = growth * budget.tokens - tokens as f64;
        let must_expire = budget.booked.iter().rev().find(|(_, booked)| {
            room -= *booked as f64;
            room < 0.0
        });
        must_expire.map_or(spaced, |(at, _)| spaced.max(*at + MINUTE + TRANSIT))
    }

    pub(super) fn is_outgrown(&self, pause: &Pause, last: Instant, now: Instant) -> bool {
        let is_forgotten = !self.is_confirmed && now > pause.until + MEMORY;
        let has_queue = last > now;
        !has_queue && (is_forgotten || self.growth(pause, now) > OUTGROWN)
    }

    pub(super) fn book(&mut self, at: Instant, tokens: u64) {
        if let Some(Budget { booked, .. }) = &mut self.budget {
            let expired = booked.partition_point(|(earlier, _)| *earlier + MINUTE + TRANSIT <= at);
            booked.drain(..expired);
            booked.push_back((at, tokens));
        }
    }

    /// Frees the tokens of the requests that were canceled or refused.
    pub(super) fn rebook(&mut self, log: &Log) {
        if let Some(budget) = &mut self.budget {
            budget.booked = log.last_minute().collect();
        }
    }
}
