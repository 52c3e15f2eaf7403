//! The attempts at getting one turn from a model, and whether another may follow. Live calls and
//! batches both decide by this.

use std::borrow::Cow;
use std::time::Duration;

use super::{Attempt, retry};
use crate::call::{Failure, Query};
use crate::{Error, ErrorKind, Reply};

pub(crate) struct Turn {
    /// What the next attempt asks.
    pub(crate) query: Query<'static>,
    pub(crate) attempts: u32,
    /// This count and the next two start again from zero at each fallback.
    pub(crate) retries: u32,
    /// The retries after 429s that were bad luck. They leave the others for other failures.
    free_retries: u32,
    reasks: u32,
    /// The caller has seen output that is not known to be invalid, and which a retry would contradict.
    pub(super) has_shown: bool,
}

impl Turn {
    pub(crate) fn new(query: Query<'static>) -> Self {
        Self { query, attempts: 0, retries: 0, free_retries: 0, reasks: 0, has_shown: false }
    }

    /// Goes on at another host, which gets its own retries.
    pub(super) fn move_to(&mut self, query: Query<'static>) {
        *self = Self { attempts: self.attempts, ..Self::new(query) };
    }

    /// Changes the query as `failure` calls for, and returns whether it did. The model is asked again
    /// at most `most_reasks` times.
    pub(crate) fn amend(&mut self, failure: &Failure, most_reasks: u32) -> bool {
        let is_reask = failure.recovery.is_reask();
        if is_reask && self.reasks >= most_reasks {
            return false;
        }
        let may_prompt = self.query.output.prompted.is_some();
        let next = failure.recovery.apply(&self.query.conversation, &failure.error, may_prompt);
        let Some(next) = next else { return false };
        self.query.conversation = Cow::Owned(next);
        self.reasks += u32::from(is_reask);
        true
    }

    /// Counts a retry of the same query after `error` and returns its backoff, unless `most_retries`
    /// are used up. After a 429 that `is_bad_luck` there is one all the same, if there may be any.
    pub(crate) fn retry(
        &mut self,
        error: &Error,
        most_retries: u32,
        is_bad_luck: bool,
    ) -> Option<Duration> {
        let is_rate_limit = error.kind() == ErrorKind::RateLimited;
        let used = self.retries + if is_rate_limit { self.free_retries } else { 0 };
        let is_free = is_bad_luck && most_retries > 0;
        if self.has_shown || used >= most_retries && !is_free {
            return None;
        }
        if is_free {
            self.free_retries += 1;
        } else {
            self.retries += 1;
        }
        Some(retry::backoff(used))
    }

    /// The record of the last attempt, as far as its result tells.
    pub(crate) fn record<'a, V>(&'a self, result: Result<&Reply<V>, &'a Error>) -> Attempt<'a> {
        Attempt {
            number: self.attempts,
            host: self.query.endpoint.service.name,
            model: &self.query.conversation.model,
            error: result.err(),
            status: None,
            usage: retry::reported_usage(result).unwrap_or_default(),
            duration: Duration::ZERO,
            is_perhaps_billed: retry::has_unknown_cost(result),
            is_retried: false,
        }
    }
}
