//! When each of a client's requests may go out.
//!
//! A request reserves a moment of its own, so that calls that waited do not come back together. That
//! moment keeps to the limits that the user stated, to the [`quota`] in the server's headers, and to a
//! [`limit`] that was learned from 429s.
//!
//! Stray 429s hold back only their own calls. A run of them in the [`log`] trips a circuit breaker:
//! all calls pause, one goes ahead as a probe, and the rest follow at the learned limit.
//! `tests/suite/job/simulation.rs` tries all this against many kinds of server.

mod limit;
mod log;
mod place;
mod quota;
mod sizes;

use std::collections::HashMap;
use std::fmt;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use self::limit::Limit;
use self::log::Log;
pub(super) use self::place::Place;
use self::quota::Quota;
use self::sizes::{Sizes, is_about_as_large};
use super::Options;

const MINUTE: Duration = Duration::from_secs(60);
/// The pause when the server names none. It doubles with each probe that is refused.
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);
/// The longest that a probe's 429 is waited for, before the other calls follow it.
const LONGEST_PROBE: Duration = Duration::from_secs(5);
/// How long after its pause the trial of a large request is waited for.
const LONGEST_TRIAL: Duration = Duration::from_secs(10);
/// After this long with no request, what was learned from 429s is forgotten.
const MEMORY: Duration = Duration::from_secs(120);

/// A host's position among the client's own API and its fallbacks, and a hash of the model.
type HostKey = (usize, u64);

/// The pace of each host and model that a client asks.
#[derive(Default)]
pub(crate) struct Pace(Mutex<HashMap<HostKey, Host>>);

impl fmt::Debug for Pace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

impl Pace {
    fn with_host<T>(&self, key: HostKey, now: Instant, act: impl FnOnce(&mut Host) -> T) -> T {
        let mut hosts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let host = hosts.entry(key).or_insert_with(|| Host::new(now));
        host.now = host.now.max(now);
        act(host)
    }
}

/// The moment at which one request may be sent.
#[derive(Clone, Copy)]
struct Slot {
    at: Instant,
    reserved_at: Instant,
    /// The host's count of trips when the slot was given. A later trip cancels the slot.
    trips: u64,
    is_probe: bool,
    /// An estimate of the request's tokens.
    tokens: u64,
    /// The request's number in the log, once it is sent.
    number: u64,
}

/// A 429, with what is known of its call.
struct Refusal {
    retry_after: Option<Duration>,
    /// The call is refused again and again while others get through, so this says nothing of a limit.
    is_singled_out: bool,
    /// How often the call has been refused, this time included.
    count: u32,
}

struct Host {
    /// The latest time that any call has seen. It can be ahead of the clock, as a transport for
    /// tests does not really sleep.
    now: Instant,
    /// When the stated limits allow another request.
    next_request: Instant,
    next_tokens: Instant,
    last_slot: Instant,
    /// How many slots have been given and not yet used.
    reserved: u64,
    /// What `next_request` and `next_tokens` would be if there were none.
    after_last_sent: (Instant, Instant),
    log: Log,
    quota: Quota,
    sizes: Sizes,
    limit: Option<Limit>,
    /// The share of requests that is refused whatever the rate, and until when that is believed.
    strays: (f64, Instant),
    pause: Option<Pause>,
    trips: u64,
    answers: u64,
    /// What a request was last seen to cost beyond its prompt: its schema and its answer.
    overhead: u64,
}

/// The state of the breaker since its last trip.
struct Pause {
    until: Instant,
    backoff: Duration,
    /// How long the last 429 took to come, with a margin.
    probe_time: Duration,
    slots_since: u64,
    /// The limit is yet to be measured. That waits for the 429s that are still on their way.
    needs_measuring: bool,
    /// The trip was for a large request that was refused while small ones got through.
    starved_tokens: Option<u64>,
    /// The probe is to be a request of that size, as none has been taken yet.
    is_trial: bool,
}

impl Pause {
    fn is_trial_for(&self, tokens: u64) -> bool {
        self.is_trial && self.starved_tokens.is_some_and(|size| is_about_as_large(tokens, size))
    }
}

impl Host {
    fn new(now: Instant) -> Self {
        Self {
            now,
            next_request: now,
            next_tokens: now,
            last_slot: now,
            reserved: 0,
            after_last_sent: (now, now),
            log: Log::new(now),
            quota: Quota::default(),
            sizes: Sizes::UNKNOWN,
            limit: None,
            strays: (0.0, now),
            pause: None,
            trips: 0,
            answers: 0,
            overhead: 0,
        }
    }

    /// When a request with a prompt of this size could go. `Err` has a time at which to ask again, as
    /// more will be known then.
    fn earliest(&mut self, prompt_tokens: u64) -> Result<Instant, Instant> {
        let tokens = prompt_tokens + self.overhead;
        let tokens = if self.sizes.is_impossible(tokens) { 0 } else { tokens };
        let mut at = self.now.max(self.last_slot);
        if let Some(pause) = &mut self.pause {
            if self.now < pause.until {
                return Err(pause.until);
            }
            let is_awaited =
                pause.is_trial && pause.slots_since == 0 && !pause.is_trial_for(tokens);
            if is_awaited && self.now < pause.until + LONGEST_TRIAL {
                return Err(pause.until + LONGEST_TRIAL);
            }
            if std::mem::take(&mut pause.needs_measuring) {
                self.limit = Limit::measure(self.limit.take(), &self.log, pause);
                if let Some(share) = self.limit.as_ref().and_then(Limit::strays) {
                    self.limit = None;
                    self.strays = (share, self.now + 5 * MEMORY);
                }
            }
            if pause.slots_since == 1 {
                at = at.max(self.last_slot + pause.probe_time);
            }
            let idle = self.now.saturating_duration_since(self.last_slot.max(pause.until));
            self.limit.take_if(|limit| limit.is_outgrown(pause, self.last_slot, self.now));
            if idle > MEMORY {
                self.limit = None;
                self.pause = None;
            } else if let Some(limit) = &self.limit {
                at = at.max(limit.earliest(pause, self.last_slot, self.now, tokens));
            }
        }
        let by_quota = self.quota.earliest(self.last_slot, self.now, tokens)?;
        Ok(at.max(by_quota).max(self.next_request).max(self.next_tokens))
    }

    /// Reserves the moment `at`, which [`earliest`](Self::earliest) has given.
    fn reserve(&mut self, at: Instant, prompt_tokens: u64, options: &Options) -> Slot {
        let tokens = prompt_tokens + self.overhead;
        self.last_slot = at;
        self.reserved += 1;
        self.next_request = at + request_interval(options);
        self.next_tokens = at + time_for(tokens, options);
        if let Some(limit) = self.limit.as_mut().filter(|_| !self.sizes.is_impossible(tokens)) {
            limit.book(at, tokens);
        }
        let is_probe = self.pause.as_ref().is_some_and(|pause| pause.slots_since == 0);
        if let Some(pause) = &mut self.pause {
            pause.slots_since += 1;
        }
        Slot { at, reserved_at: self.now, trips: self.trips, is_probe, tokens, number: 0 }
    }

    /// Counts the slot's request as sent, unless the slot has been canceled.
    fn take(&mut self, slot: Slot, options: &Options) -> Option<Slot> {
        if slot.trips != self.trips {
            return None;
        }
        self.reserved -= 1;
        self.after_last_sent =
            (slot.at + request_interval(options), slot.at + time_for(slot.tokens, options));
        Some(Slot { number: self.log.push(slot.at, slot.tokens), ..slot })
    }

    /// Gives up the slot of a call that has been dropped. Once no call waits, their time is free again.
    fn release(&mut self, slot: Slot) {
        if slot.trips == self.trips {
            self.reserved -= 1;
            if self.reserved == 0 {
                self.cancel_slots();
            }
        }
    }

    fn cancel_slots(&mut self) {
        self.reserved = 0;
        self.last_slot = self.log.last_sent();
        (self.next_request, self.next_tokens) = self.after_last_sent;
        if let Some(limit) = &mut self.limit {
            limit.rebook(&self.log);
        }
    }

    /// Notes that the model has answered, validly or not. `tokens` is 0 if the server reported none.
    fn answered(&mut self, slot: Slot, prompt_tokens: u64, tokens: u64, options: &Options) {
        self.answers += 1;
        self.sizes.accepted(slot.tokens);
        if tokens == 0 {
            return;
        }
        // No sum of such counts can overflow, whatever a server reports.
        let tokens = tokens.min(u32::MAX.into());
        self.overhead = tokens.saturating_sub(prompt_tokens);
        self.log.set_tokens(slot.number, tokens);
        self.next_tokens += time_for(tokens.saturating_sub(slot.tokens), options);
        let queue = self.next_tokens.saturating_duration_since(self.now);
        self.next_tokens -= time_for(slot.tokens.saturating_sub(tokens), options).min(queue);
    }

    /// Notes a 429, and trips the breaker if it shows a limit.
    fn refused(&mut self, slot: Slot, refusal: &Refusal) {
        let is_own = refusal.is_singled_out || self.sizes.is_impossible(slot.tokens);
        self.log.refused(slot.number, is_own);
        // The breaker has tripped since this request was sent.
        if slot.trips != self.trips {
            return;
        }
        let is_trial = self.pause.as_ref().is_some_and(|pause| pause.is_trial_for(slot.tokens));
        if slot.is_probe && is_trial {
            self.sizes.failed_its_trial(slot.tokens);
        }
        if self.sizes.is_impossible(slot.tokens) {
            return;
        }
        let is_starved =
            refusal.is_singled_out && refusal.count >= 3 && self.log.is_large(slot.tokens);
        let spent_until = self.quota.spent_until(self.now, slot.tokens);
        let rate = self.limit.as_ref().map(Limit::rate);
        let strays = if self.now < self.strays.1 { self.strays.0 } else { 0.0 };
        let is_limited = !refusal.is_singled_out && self.log.has_run_of_refusals(rate, strays);
        if !(slot.is_probe || is_starved || is_limited || spent_until.is_some()) {
            return;
        }
        self.trip(
            slot,
            refusal.retry_after.map(|wait| self.now + wait).or(spent_until),
            is_starved,
        );
    }

    /// Pauses all calls after the 429 for `slot`, until the time that the server has `asked_for`.
    fn trip(&mut self, slot: Slot, asked_for: Option<Instant>, is_starved: bool) {
        // After a refused probe nothing new has been accepted, so there is nothing to measure.
        let counts_tokens = self.limit.as_ref().is_some_and(Limit::counts_tokens);
        let earlier =
            self.pause.as_ref().filter(|_| slot.is_probe && (counts_tokens || !is_starved));
        let is_trial = is_starved && !self.sizes.is_possible(slot.tokens);
        let needs_measuring = earlier.is_none() && !is_trial;
        let backoff = earlier.map_or(FIRST_PAUSE, |it| LONGEST_PAUSE.min(2 * it.backoff));
        let probe_time = (self.now - slot.at).mul_f64(1.25).min(LONGEST_PROBE);
        let least = if is_trial { MINUTE + FIRST_PAUSE } else { probe_time };
        self.pause = Some(Pause {
            until: asked_for.unwrap_or(self.now + backoff).max(self.now + least),
            backoff,
            probe_time,
            slots_since: 0,
            needs_measuring,
            starved_tokens: is_starved.then_some(slot.tokens),
            is_trial,
        });
        self.trips += 1;
        self.log.trip(needs_measuring);
        self.cancel_slots();
    }
}

fn request_interval(options: &Options) -> Duration {
    options.requests_per_minute.map_or(Duration::ZERO, |limit| MINUTE / limit)
}

fn time_for(tokens: u64, options: &Options) -> Duration {
    let minutes = options.tokens_per_minute.map_or(0.0, |limit| tokens as f64 / limit as f64);
    MINUTE.mul_f64(minutes.min(24.0 * 60.0))
}
