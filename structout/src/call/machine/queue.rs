//! One call's place in the pace that all calls of its client share.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::pace::{Host, Pace, Slot};
use super::{Options, retry};
use crate::call::Query;
use crate::{Error, ErrorKind, Reply, Usage};

const LONGEST_HINT: Duration = Duration::from_secs(86_400);

pub(super) struct Place {
    pace: Arc<Pace>,
    /// The time that the pace has given to the request that is waiting or on its way.
    slot: Option<Slot>,
    /// When the last wait was due to end. A transport for tests does not really sleep, so this can
    /// be later than the clock.
    rested: Option<Instant>,
    /// The host's count of answers when this call last got a 429. If the count has grown by the
    /// next 429, other calls are getting through.
    answers_at_limit: Option<u64>,
}

impl Place {
    pub(super) fn new(pace: &Arc<Pace>) -> Self {
        Self { pace: Arc::clone(pace), slot: None, rested: None, answers_at_limit: None }
    }

    fn at_host<T>(&self, query: &Query<'_>, now: Instant, act: impl FnOnce(&mut Host) -> T) -> T {
        self.pace.of(query.position, self.rested.map_or(now, |at| at.max(now)), act)
    }

    /// Uses the slot that was reserved, and returns whether it is still valid.
    pub(super) fn take_slot(&self, query: &Query<'_>, now: Instant) -> bool {
        self.slot.is_some_and(|slot| self.at_host(query, now, |host| host.take(slot)))
    }

    /// How long a new request would have to wait.
    pub(super) fn queue(&self, query: &Query<'_>, now: Instant) -> Duration {
        self.at_host(query, now, |host| host.queue())
    }

    /// Reserves a slot, and returns the wait for it.
    pub(super) fn reserve(
        &mut self,
        query: &Query<'_>,
        options: &Options,
        now: Instant,
    ) -> Duration {
        let tokens = options.tokens_per_minute.map_or(0, |_| query.conversation.input_tokens());
        let (slot, wait) = self.at_host(query, now, |host| host.reserve(tokens, options));
        self.slot = Some(slot);
        self.rested = Some(slot.at);
        wait
    }

    /// Notes that the call waits before a retry.
    pub(super) fn rest(&mut self, wait: Duration, now: Instant) {
        self.rested = self.rested.max(Some(now)).and_then(|at| at.checked_add(wait));
    }

    /// Forgets what held for the last host or the last turn.
    pub(super) fn leave(&mut self) {
        self.slot = None;
        self.answers_at_limit = None;
    }

    /// Tells the pace how an attempt ended. Returns true for a 429 that came while other calls got
    /// through, which is bad luck and so uses up no retry.
    pub(super) fn report(
        &mut self,
        query: &Query<'_>,
        result: Result<&Reply<()>, &Error>,
        options: &Options,
        now: Instant,
    ) -> bool {
        let slot = self.slot.take().expect("it was sent in a slot");
        let is_limit =
            |error: &&Error| error.kind() == ErrorKind::RateLimited && error.is_transient();
        let Some(error) = result.err().filter(is_limit) else {
            if let Some(usage) =
                retry::reported_usage(result).or(result.is_ok().then(Usage::default))
            {
                self.at_host(query, now, |host| host.settle(slot, usage.total(), options));
            }
            return false;
        };
        // A `retry-after` that is too long for this call to wait for must not hold up other calls
        // either.
        let longest = options.max_retry_after.min(options.call_limit());
        let hint = error.retry_after().filter(|wait| *wait <= longest);
        let (answers, others_get_through) = self.at_host(query, now, |host| {
            let others_get_through = self.answers_at_limit.is_some_and(|it| it < host.answers);
            host.forget(slot);
            // A request that is refused again and again must not slow those others down each time.
            if !others_get_through {
                host.slow_down(slot, hint.map(|wait| wait.min(LONGEST_HINT)), options);
            }
            (host.answers, others_get_through)
        });
        self.answers_at_limit = Some(answers);
        others_get_through
    }
}
