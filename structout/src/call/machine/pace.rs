//! When each of a client's requests may go out: within the limits that the user stated, and at the
//! rate that a server's 429s have shown it to take.
//!
//! Each request reserves a moment of its own, so that calls that waited do not come back together.

use std::collections::{HashMap, VecDeque};
use std::fmt;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::Options;

/// After a 429, the rate is set to this share of what the server took, and then grows again.
const MARGIN: f64 = 0.95;
/// The server's rate is measured over this time before a 429, or over the last `FEWEST_IN_WINDOW`
/// requests if they took longer.
const WINDOW: Duration = Duration::from_secs(1);
const FEWEST_IN_WINDOW: usize = 20;
/// A measured rate below this many requests a second is only a guess, and is soon raised again.
const FEW: f64 = 4.0;
const MOST_REMEMBERED: usize = 1 << 14;
/// How long all calls rest after a 429 with no `retry-after`. It is shorter than a call's first
/// backoff.
const REST: Duration = Duration::from_millis(350);
/// While 429s are under this share of the last hundred or so responses, they may be strays:
/// refusals that have nothing to do with our rate.
const RARE: f64 = 0.08;
/// Stray 429s never bring the rate under this share of the best rate that the server has taken.
const FLOOR: f64 = 0.7;
/// After this long with no request, the rate that was learned from 429s is forgotten.
const MEMORY: Duration = Duration::from_secs(120);

/// The pace of each host, by its position among the client's own API and its fallbacks.
#[derive(Default)]
pub(crate) struct Pace(Mutex<HashMap<usize, Host>>);

impl fmt::Debug for Pace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

/// The moment at which one request may be sent.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub(super) at: Instant,
    /// The host's count of slowdowns when the slot was given. A later slowdown cancels the slot.
    slowdowns: u64,
    tokens: u64,
}

pub(super) struct Host {
    /// The latest time that any call has seen. It can be ahead of the clock, as a transport for
    /// tests does not really sleep.
    now: Instant,
    next_request: Instant,
    next_tokens: Instant,
    last_tokens: u64,
    sent: VecDeque<Instant>,
    slowdowns: u64,
    learned: Option<Learned>,
    pub(super) answers: u64,
    /// The share of 429s among recent responses.
    refused: f64,
}

/// The rate that the server was seen to take before the last slowdown.
struct Learned {
    since: Instant,
    /// The server took `taken` requests in `seconds`.
    taken: f64,
    seconds: f64,
    /// The requests were not paced, or were too few to tell, so the rate may be far too low.
    is_guess: bool,
    /// The lowest rate, in requests a second. Without it, each stray 429 would lower the rate
    /// further.
    floor: f64,
    slots_since: f64,
    answers_before: u64,
}

impl Learned {
    /// The rate to send at now, in requests a second.
    fn rate(&self, now: Instant) -> f64 {
        let base = MARGIN * self.taken.max(1.0) / self.seconds;
        if self.is_guess {
            // A guess grows fast: by a quarter with each request while it is low, and then by one
            // with each request, which at least doubles it each second.
            return (base * 1.25f64.powf(self.slots_since)).min(base.max(FEW) + self.slots_since);
        }
        // Each 429 costs a rest, so the rate stays under the measured one for a long time before it
        // tries more.
        let by_use = self.slots_since / (10.0 * base).max(100.0);
        let progress = by_use.max((now - self.since).as_secs_f64() / 120.0);
        base * (1.0 + (1.0 - MARGIN) * progress.powi(2))
    }
}

impl Pace {
    pub(super) fn of<T>(
        &self,
        position: usize,
        now: Instant,
        act: impl FnOnce(&mut Host) -> T,
    ) -> T {
        let mut hosts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let host = hosts.entry(position).or_insert_with(|| Host {
            now,
            next_request: now,
            next_tokens: now,
            last_tokens: 0,
            sent: VecDeque::new(),
            slowdowns: 0,
            learned: None,
            answers: 0,
            refused: 0.0,
        });
        host.now = host.now.max(now);
        act(host)
    }
}

impl Host {
    /// How long a request would have to wait for a new slot.
    pub(super) fn queue(&self) -> Duration {
        self.next_request.max(self.next_tokens).saturating_duration_since(self.now)
    }

    /// Returns the slot and the time until it. `tokens` is a guess, which `settle` corrects.
    pub(super) fn reserve(&mut self, tokens: u64, options: &Options) -> (Slot, Duration) {
        let wait = self.queue();
        let tokens = tokens.max(self.last_tokens);
        let at = self.now + wait;
        if at - self.next_request > MEMORY {
            self.learned = None;
            self.refused = 0.0;
        }
        let learned = self.learned.as_mut().map(|learned| {
            learned.slots_since += 1.0;
            learned.rate(at).max(learned.floor)
        });
        let stated = options.requests_per_minute.map(|limit| f64::from(limit) / 60.0);
        if let Some(rate) = learned.into_iter().chain(stated).reduce(f64::min) {
            self.next_request = at + Duration::from_secs_f64(1.0 / rate);
        }
        if options.tokens_per_minute.is_some() {
            self.next_tokens = at + time_for(tokens, options);
        }
        (Slot { at, slowdowns: self.slowdowns, tokens }, wait)
    }

    /// Returns whether the slot is still valid, and if so counts its request as sent.
    pub(super) fn take(&mut self, slot: Slot) -> bool {
        let holds = slot.slowdowns == self.slowdowns;
        if holds {
            self.sent.truncate(MOST_REMEMBERED - 1);
            self.sent.push_front(slot.at);
        }
        holds
    }

    /// Notes that the model has answered, validly or not, and corrects the slot's guess to
    /// `tokens`.
    pub(super) fn settle(&mut self, slot: Slot, tokens: u64, options: &Options) {
        self.answers += 1;
        self.last_tokens = tokens;
        self.refused *= 0.99;
        self.next_tokens += time_for(tokens.saturating_sub(slot.tokens), options);
        let unused = time_for(slot.tokens.saturating_sub(tokens), options).min(self.queue());
        // Zero means that the server reported no usage, so the guess stands and no time is given
        // back.
        if tokens > 0 {
            self.next_tokens = self.next_tokens.checked_sub(unused).unwrap_or(self.now);
        }
    }

    /// Stops counting a request as sent, because the server refused it.
    pub(super) fn forget(&mut self, slot: Slot) {
        if let Some(index) = self.sent.iter().position(|at| *at == slot.at) {
            self.sent.remove(index);
        }
    }

    /// Lowers the rate after a 429, and makes all calls rest. `hint` is the server's `retry-after`.
    pub(super) fn slow_down(&mut self, slot: Slot, hint: Option<Duration>, options: &Options) {
        self.refused = 0.99 * self.refused + 0.01;
        if let Some(learned) = self.learned.as_mut().filter(|_| self.refused >= RARE) {
            learned.floor = 0.0;
        }
        // This request was sent before the last slowdown. Its 429 only corrects the count of what
        // the server took, and does not slow the client again.
        if slot.slowdowns != self.slowdowns {
            if let Some(learned) = &mut self.learned {
                learned.taken -= 1.0;
            }
            return;
        }
        let now = self.now;
        let rest = hint.unwrap_or(REST);
        let earlier = self.learned.take();
        let is_telling = |(count, at): &(usize, &Instant)| {
            (now - **at <= WINDOW.max(rest)
                || *count <= FEWEST_IN_WINDOW && now - **at <= 60 * WINDOW)
                && earlier.as_ref().is_none_or(|earlier| **at >= earlier.since)
        };
        let (taken, first) =
            (1..).zip(&self.sent).take_while(is_telling).last().unwrap_or((0, &now));
        // If the server took no request, the length of the rest says nothing about its rate.
        let least = if taken > 0 { rest } else { Duration::ZERO }.max(WINDOW);
        let mut taken = taken as f64;
        let mut seconds = (now - *first).max(least).as_secs_f64();
        let mut is_guess = earlier.as_ref().is_none_or(|it| it.floor.is_infinite());
        let floor = match &earlier {
            _ if self.refused >= RARE => 0.0,
            Some(it) if it.floor.is_finite() => it.floor.max(FLOOR * taken / seconds),
            // 429s come so often that the rests cost more time than keeping to a rate would.
            Some(it) if taken > FEW * seconds && now - it.since < 10 * rest => {
                FLOOR * taken / seconds
            }
            _ => f64::INFINITY,
        };
        // Nothing was answered since the last slowdown, so the rest was too short. The rate from
        // before it is kept, and lowered a little.
        if let Some(earlier) = earlier.filter(|earlier| earlier.answers_before == self.answers) {
            taken = MARGIN * earlier.taken;
            seconds = earlier.seconds;
            is_guess = earlier.is_guess || taken < FEW * seconds;
        }
        let answers_before = self.answers;
        self.learned = Some(Learned {
            since: now,
            taken,
            seconds,
            is_guess,
            floor,
            slots_since: 0.0,
            answers_before,
        });
        // The canceled slots free their time. But the user's own limit counts a refused request
        // too, so the next one still keeps its distance from the last.
        let stated = options.requests_per_minute.map_or(Duration::ZERO, |it| 60 * WINDOW / it);
        let last = self.sent.front().map_or(slot.at, |at| slot.at.max(*at));
        self.slowdowns += 1;
        self.next_request = (now + rest).max(last + stated);
        self.next_tokens = now;
    }
}

fn time_for(tokens: u64, options: &Options) -> Duration {
    const LONGEST: f64 = 86_400.0;
    let seconds =
        options.tokens_per_minute.map_or(0.0, |limit| 60.0 * tokens as f64 / limit as f64);
    Duration::from_secs_f64(seconds.min(LONGEST))
}
