//! What a server's rate-limit headers say is left of its limits.

use std::time::{Duration, Instant, SystemTime};

use http::HeaderMap;

use super::MEMORY;
use crate::call::machine::retry::{server_time, text};

/// The headers for a limit, for what remains of it and for when it is whole again. OpenAI's come first,
/// which most compatible servers send too, and then Anthropic's.
type Names = [[&'static str; 3]; 2];

const REQUESTS: Names = [
    ["x-ratelimit-limit-requests", "x-ratelimit-remaining-requests", "x-ratelimit-reset-requests"],
    [
        "anthropic-ratelimit-requests-limit",
        "anthropic-ratelimit-requests-remaining",
        "anthropic-ratelimit-requests-reset",
    ],
];
const TOKENS: Names = [
    ["x-ratelimit-limit-tokens", "x-ratelimit-remaining-tokens", "x-ratelimit-reset-tokens"],
    [
        "anthropic-ratelimit-tokens-limit",
        "anthropic-ratelimit-tokens-remaining",
        "anthropic-ratelimit-tokens-reset",
    ],
];

#[derive(Default)]
pub(super) struct Quota {
    requests: Option<Allowance>,
    tokens: Option<Allowance>,
    /// The number of the request whose response had these headers.
    number: u64,
}

/// A limit of which under a tenth remains.
#[derive(Clone, Copy)]
struct Allowance {
    remaining: u64,
    /// How much of it comes back in a second.
    refill: f64,
    reset: Instant,
}

impl Quota {
    /// Takes the headers of the response to the request with this `number`, unless newer ones have come.
    pub(super) fn update(
        &mut self,
        number: u64,
        headers: &HeaderMap,
        wall: SystemTime,
        now: Instant,
    ) {
        if number >= self.number {
            let read = |names: Names| {
                names.into_iter().find_map(|names| Allowance::read(headers, names, wall, now))
            };
            *self = Self { requests: read(REQUESTS), tokens: read(TOKENS), number };
        }
    }

    /// Each allowance that is still low, with what a request of this many `tokens` takes of it.
    fn low(&self, now: Instant, tokens: u64) -> impl Iterator<Item = (Allowance, u64)> {
        let both = [self.requests.zip(Some(1)), self.tokens.zip(Some(tokens))];
        both.into_iter().flatten().filter(move |(allowance, _)| allowance.reset > now)
    }

    /// When the quota has refilled by a request's cost since the one at `last`. `Err` has the time of
    /// the reset, if that comes first.
    pub(super) fn earliest(
        &self,
        last: Instant,
        now: Instant,
        tokens: u64,
    ) -> Result<Instant, Instant> {
        let mut earliest = now;
        for (Allowance { refill, reset, .. }, cost) in self.low(now, tokens) {
            let wait = Duration::try_from_secs_f64(cost as f64 / refill).ok();
            let at = wait.and_then(|wait| last.checked_add(wait)).filter(|at| *at < reset);
            earliest = earliest.max(at.ok_or(reset)?);
        }
        Ok(earliest)
    }

    /// When the quota is whole again, if too little of it remains for a request of this many `tokens`.
    pub(super) fn spent_until(&self, now: Instant, tokens: u64) -> Option<Instant> {
        let spent = self.low(now, tokens).filter(|(allowance, cost)| allowance.remaining < *cost);
        spent.map(|(allowance, _)| allowance.reset).max()
    }
}

impl Allowance {
    fn read(
        headers: &HeaderMap,
        [limit, remaining, reset]: [&str; 3],
        wall: SystemTime,
        now: Instant,
    ) -> Option<Self> {
        let number = |name| text(headers, name)?.parse::<u64>().ok();
        let remaining = number(remaining)?;
        let limit = number(limit).unwrap_or(0);
        if remaining > limit / 10 {
            return None;
        }
        let reset = text(headers, reset)?;
        let wait = match humantime::parse_rfc3339(reset) {
            Ok(time) => time.duration_since(server_time(headers, wall)).ok()?,
            Err(_) => humantime::parse_duration(reset).ok()?,
        };
        let refill = (limit - remaining) as f64 / wait.as_secs_f64();
        // A limit for the day is no reason to wait while any of it remains.
        (wait <= MEMORY).then(|| Self { remaining, refill, reset: now + wait })
    }
}
