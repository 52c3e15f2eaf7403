//! One call's place in the pace that all calls of its client share.

use std::sync::Arc;
use std::time::{Duration, Instant};

use http::HeaderMap;
use structout_core::text::mix_text;

use super::{Host, HostKey, Pace, Refusal, Slot};
use crate::call::Query;
use crate::call::machine::{Clock, Options, retry};
use crate::{Error, ErrorKind, Reply, Usage};

const LONGEST_HINT: Duration = Duration::from_secs(86_400);
/// A call's 429s are taken for bad luck until so many in a row are less likely than this.
const LEAST_CHANCE: f64 = 1e-6;
const MOST_REFUSALS: u32 = 20;

pub(crate) struct Place {
    pace: Arc<Pace>,
    host: HostKey,
    /// The slot of the request that is waiting, and of the one that is on its way.
    reserved: Option<Slot>,
    sent: Option<Slot>,
    prompt_tokens: u64,
    /// When the last wait was due to end. A transport for tests does not really sleep, so this can
    /// be later than the clock.
    rested: Option<Instant>,
    refusals: Option<Refusals>,
}

/// The 429s that a call has met at its present host.
struct Refusals {
    count: u32,
    /// The host's counts of answers and of trips at the last one.
    answers: u64,
    trips: u64,
    /// Other calls have been answered between two of them.
    others_get_through: bool,
    is_singled_out: bool,
    /// How many of them no trip of the breaker explains.
    unexplained: i32,
}

impl Place {
    /// A place in the pace of the host that `query` is for.
    pub(crate) fn new(pace: &Arc<Pace>, query: &Query<'_>, options: &Options) -> Self {
        // Servers limit each model by itself, but a stated limit is for all of a host's.
        let is_stated =
            options.requests_per_minute.is_some() || options.tokens_per_minute.is_some();
        let model = if is_stated { 0 } else { mix_text(0, &query.conversation.model) };
        Self {
            pace: Arc::clone(pace),
            host: (query.position, model),
            reserved: None,
            sent: None,
            prompt_tokens: 0,
            rested: None,
            refusals: None,
        }
    }

    /// Starts anew with `query`, which is for another host or another turn.
    pub(crate) fn move_to(&mut self, query: &Query<'_>, options: &Options) {
        let rested = self.rested;
        *self = Self::new(&self.pace, query, options);
        self.rested = rested;
    }

    /// Uses the slot that was reserved, and returns whether it is still valid.
    pub(crate) fn take_slot(&mut self, options: &Options, now: Instant) -> bool {
        let reserved = self.reserved.take();
        self.sent = reserved.and_then(|slot| self.at_host(now, |host| host.take(slot, options)));
        self.sent.is_some()
    }

    /// Returns how long the request must wait before [`take_slot`](Self::take_slot), and reserves its
    /// slot if one can be given yet. It reserves nothing if `accept` refuses the wait.
    pub(crate) fn reserve(
        &mut self,
        prompt_tokens: u64,
        options: &Options,
        now: Instant,
        accept: impl FnOnce(Duration) -> Result<(), Error>,
    ) -> Result<Duration, Error> {
        let (slot, at, wait) = self.at_host(now, |host| {
            let earliest = host.earliest(prompt_tokens);
            let (Ok(at) | Err(at)) = earliest;
            let wait = at - host.now;
            accept(wait)?;
            let slot = earliest.ok().map(|at| host.reserve(at, prompt_tokens, options));
            Ok::<_, Error>((slot, at, wait))
        })?;
        self.reserved = slot;
        self.prompt_tokens = prompt_tokens;
        self.rested = Some(at);
        Ok(wait)
    }

    /// Notes that the call waits before a retry.
    pub(crate) fn rest(&mut self, wait: Duration, now: Instant) {
        self.rested = self.rested.max(Some(now)).and_then(|at| at.checked_add(wait));
    }

    /// Tells the pace how an attempt ended. Returns true for a 429 that is likely to be bad luck, after
    /// which the call is sent again even if its retries are used up.
    pub(crate) fn report(
        &mut self,
        result: Result<&Reply<()>, &Error>,
        headers: &HeaderMap,
        options: &Options,
        clock: Clock,
    ) -> bool {
        let slot = self.sent.take().expect("it was sent in a slot");
        let is_limit =
            |error: &&Error| error.kind() == ErrorKind::RateLimited && error.is_transient();
        let usage = retry::reported_usage(result).or(result.is_ok().then(Usage::default));
        let is_first = self.refusals.is_none();
        let mut refusals = self.refusals.take().filter(|_| usage.is_none());
        let is_bad_luck = self.at_host(clock.steady, |host| {
            host.quota.update(slot.number, headers, clock.wall, host.now);
            let is_refused = result.err().filter(is_limit).is_some();
            if is_first && (is_refused || usage.is_some()) {
                host.log.count_first_response(is_refused);
            }
            if let Some(usage) = usage {
                host.answered(slot, self.prompt_tokens, usage.total(), options);
            }
            result.err().filter(is_limit).is_some_and(|error| {
                refusals.get_or_insert_with(|| Refusals::new(host)).add(host, slot, error, options)
            })
        });
        self.refusals = refusals;
        is_bad_luck
    }

    fn at_host<T>(&self, now: Instant, act: impl FnOnce(&mut Host) -> T) -> T {
        self.pace.with_host(self.host, self.rested.map_or(now, |at| at.max(now)), act)
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        if let Some(slot) = self.reserved {
            self.pace.with_host(self.host, slot.reserved_at, |host| host.release(slot));
        }
    }
}

impl Refusals {
    fn new(host: &Host) -> Self {
        Self {
            count: 0,
            answers: host.answers,
            trips: host.trips,
            others_get_through: false,
            is_singled_out: false,
            unexplained: 0,
        }
    }

    /// Adds a 429, tells the host, and returns whether all so far can be bad luck.
    fn add(&mut self, host: &mut Host, slot: Slot, error: &Error, options: &Options) -> bool {
        let others_got_through = self.answers < host.answers;
        self.count += 1;
        self.others_get_through |= others_got_through;
        self.is_singled_out |= others_got_through && self.trips == slot.trips;
        self.answers = host.answers;
        self.trips = slot.trips;

        // A `retry-after` that is too long for this call to wait for must not hold up others either.
        let longest = options.max_retry_after.min(options.call_limit()).min(LONGEST_HINT);
        let retry_after = error.retry_after().filter(|wait| *wait <= longest);
        let refusal =
            Refusal { retry_after, is_singled_out: self.is_singled_out, count: self.count };
        host.refused(slot, &refusal);

        let has_tripped = slot.trips != host.trips;
        self.unexplained += i32::from(!has_tripped && (self.is_singled_out || self.count == 1));
        // Near a limit, 429s come in clusters, so the next is likelier than their share says.
        let least = if host.limit.is_some() { 0.15 } else { 0.01 };
        let chance = host.log.refused_share().clamp(least, 0.5).powi(self.unexplained);
        let is_served = self.others_get_through || has_tripped && host.answers > 0;
        is_served && chance > LEAST_CHANCE && self.count < MOST_REFUSALS
    }
}
