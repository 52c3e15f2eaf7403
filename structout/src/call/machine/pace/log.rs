//! The latest requests to one host, in the order in which they were sent.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::{MEMORY, MINUTE};

const MOST_ENTRIES: usize = 4096;
/// A run of refusals is looked for among this many requests, and averages are over as many.
const RECENT: usize = 400;
/// A minute with fewer requests than this gives a rough rate.
const FEW: usize = 30;
/// A request is large from this multiple of the mean.
const LARGE: f64 = 3.0;

/// A cumulative sum (CUSUM) test. Each refusal adds 1 to the sum and any other request takes `drift` off.
struct Test {
    drift: f64,
    threshold: f64,
}

/// Under a third of the requests can be refused at random, and hardly ever trip this.
const TOLERANT: Test = Test { drift: 0.5, threshold: 9.0 };
/// This is for a server that is known to have a limit, and to refuse little below it.
const SENSITIVE: Test = Test { drift: 0.15, threshold: 4.0 };
/// As that, for a limit so low that each refusal counts, and a server that refuses nothing below it.
const STRICT: Test = Test { drift: 0.11, threshold: 2.0 };

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    /// The request was not refused, or has not been so far.
    Accepted,
    Refused,
    /// It was refused for a reason of its own.
    SingledOut,
}

struct Entry {
    at: Instant,
    tokens: u64,
    fate: Fate,
}

pub(super) struct Log {
    entries: VecDeque<Entry>,
    /// The number of the first entry.
    first: u64,
    /// The number of the first request since the breaker last tripped.
    since_trip: u64,
    /// The time between the last two trips for a new limit. A probe's refusal is not one.
    cycle: (Instant, Instant),
    cycle_numbers: (u64, u64),
    mean_tokens: f64,
    responses: usize,
    refused_share: f64,
}

/// What the server accepted between the last two trips.
pub(super) struct Cycle {
    pub(super) requests: usize,
    pub(super) duration: Duration,
    /// In requests a second, over the last minute at most.
    pub(super) rate: f64,
    pub(super) refused_share: f64,
    /// The refusals were spread among the accepted requests, as strays are.
    pub(super) is_scattered: bool,
}

impl Log {
    pub(super) fn new(now: Instant) -> Self {
        Self {
            entries: VecDeque::new(),
            first: 0,
            since_trip: 0,
            cycle: (now, now),
            cycle_numbers: (0, 0),
            mean_tokens: 0.0,
            responses: 0,
            refused_share: 0.0,
        }
    }

    /// Adds a request, and returns its number.
    pub(super) fn push(&mut self, at: Instant, tokens: u64) -> u64 {
        let is_old = |entry: &Entry| at.saturating_duration_since(entry.at) > 5 * MEMORY;
        while self.entries.len() == MOST_ENTRIES || self.entries.front().is_some_and(is_old) {
            self.entries.pop_front();
            self.first += 1;
        }
        self.entries.push_back(Entry { at, tokens, fate: Fate::Accepted });
        let weight = self.entries.len().min(RECENT) as f64;
        self.mean_tokens += (tokens as f64 - self.mean_tokens) / weight;
        self.end() - 1
    }

    fn end(&self) -> u64 {
        self.first + self.entries.len() as u64
    }

    fn entry(&mut self, number: u64) -> Option<&mut Entry> {
        self.entries.get_mut(number.checked_sub(self.first)? as usize)
    }

    fn index(&self, number: u64) -> usize {
        number.saturating_sub(self.first) as usize
    }

    pub(super) fn set_tokens(&mut self, number: u64, tokens: u64) {
        if let Some(entry) = self.entry(number) {
            entry.tokens = tokens;
        }
    }

    pub(super) fn refused(&mut self, number: u64, is_singled_out: bool) {
        if let Some(entry) = self.entry(number) {
            entry.fate = if is_singled_out { Fate::SingledOut } else { Fate::Refused };
        }
    }

    /// Only a call's first response counts toward the share, as its later ones may be refused for itself.
    pub(super) fn count_first_response(&mut self, is_refused: bool) {
        let refusals = f64::from(is_refused);
        self.responses = RECENT.min(self.responses + 1);
        self.refused_share += (refusals - self.refused_share) / self.responses as f64;
    }

    /// The chance that a request meets a 429 now.
    pub(super) fn refused_share(&self) -> f64 {
        self.refused_share
    }

    pub(super) fn mean_tokens(&self) -> f64 {
        self.mean_tokens.max(1.0)
    }

    pub(super) fn is_large(&self, tokens: u64) -> bool {
        tokens as f64 >= LARGE * self.mean_tokens()
    }

    /// Whether the refusals since the last trip are too dense to be strays. They are taken in the
    /// order of sending, as a refusal comes back sooner than an answer does.
    ///
    /// `rate` is the limit that is known, and `strays` the share that is known to be refused at any rate.
    pub(super) fn has_run_of_refusals(&self, rate: Option<f64>, strays: f64) -> bool {
        let start = self.index(self.since_trip).max(self.entries.len().saturating_sub(RECENT));
        let recent = self.entries.range(start..);
        let half = recent.len() / 2;
        let early = recent.clone().take(half).filter(|entry| entry.fate == Fate::Refused).count();
        let test = match rate.filter(|_| half >= 5 && 10 * early <= half) {
            Some(..1.0) if early == 0 => STRICT,
            Some(_) => SENSITIVE,
            None => {
                let scale = (4.0 * strays / (1.0 - strays)).max(1.0);
                Test { drift: scale * TOLERANT.drift, threshold: scale * TOLERANT.threshold }
            }
        };
        let mut sum: f64 = 0.0;
        recent.into_iter().any(|entry| {
            sum = match entry.fate {
                Fate::Accepted => (sum - test.drift).max(0.0),
                Fate::Refused => sum + 1.0,
                Fate::SingledOut => sum,
            };
            sum >= test.threshold
        })
    }

    pub(super) fn last_sent(&self) -> Instant {
        self.entries.back().map_or(self.cycle.1, |entry| entry.at)
    }

    /// Notes a trip of the breaker.
    pub(super) fn trip(&mut self, ends_cycle: bool) {
        self.since_trip = self.end();
        if ends_cycle {
            self.cycle = (self.cycle.1, self.last_sent());
            self.cycle_numbers = (self.cycle_numbers.1, self.end());
        }
    }

    /// The cycle that the last trip ended, unless the server accepted nothing in it.
    pub(super) fn last_cycle(&self) -> Option<Cycle> {
        let (mut start, end) = self.cycle;
        if self.cycle_numbers.0 < self.first {
            start = self.entries.front()?.at;
        }
        let entries = self.entries.range(self.index(self.cycle_numbers.0)..);
        let accepted = entries.clone().filter(|entry| entry.fate == Fate::Accepted);
        let duration = end.saturating_duration_since(start);
        let recent = accepted.clone().filter(|entry| entry.at + MINUTE > end).count();
        let seconds = duration.as_secs_f64().clamp(1.0, MINUTE.as_secs_f64());
        let requests = accepted.count();
        let fates = entries.map(|entry| entry.fate).filter(|fate| *fate != Fate::SingledOut);
        let refused = fates.clone().count() - requests;
        let runs =
            fates.clone().zip(fates.skip(1)).filter(|it| *it == (Fate::Refused, Fate::Accepted));
        let refused_share = refused as f64 / (refused + requests) as f64;
        let is_scattered = refused_share < 0.75 && 4 * runs.count() >= refused;
        let mut rate = recent.max(1) as f64 / seconds;
        if recent < FEW {
            // A server's spare capacity can be much of so few, and it counts for less in the whole cycle.
            let whole = requests as f64 / duration.as_secs_f64().max(1.0);
            rate = whole.clamp(0.8 * rate, rate);
        }
        (requests > 0).then_some(Cycle { requests, duration, rate, refused_share, is_scattered })
    }

    /// The time and the tokens of each request that was accepted in the minute up to the last one.
    pub(super) fn last_minute(&self) -> impl Iterator<Item = (Instant, u64)> {
        let last = self.entries.back().map(|entry| entry.at);
        let accepted = self.entries.iter().filter(|entry| entry.fate == Fate::Accepted);
        accepted.filter(move |entry| Some(entry.at + MINUTE) > last).map(|it| (it.at, it.tokens))
    }
}
