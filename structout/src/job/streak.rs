//! Tells a failure that is its input's own from one that would meet any input.
//!
//! A failure alone cannot show which it is. So it is held until a later call succeeds, and a long row of
//! them stops the job with none of them final.

use std::collections::VecDeque;
use std::time::Duration;

use super::blame::Blame;
use super::gate::Sent;
use super::run::Task;
use crate::client::Backoff;
use crate::{Error, ErrorKind};

/// The longest row of failures by default, and of those that are most often every input's.
pub(super) const MOST_FAILURES: usize = 20;
const MOST_SHARED_FAILURES: usize = 3;
/// Any more are given up, to be tried again by a later run.
const MOST_HELD: usize = 1000;
/// A call that has met fewer 429s may have met them all within one pause of the server's.
const ENOUGH_REFUSALS: u32 = 5;
/// This many waits of a [`Backoff`] outlast the minute that most rate limits count in.
const WAITS_IN_A_MINUTE: u32 = 7;

pub(super) struct Failed<I, T, M> {
    pub(super) task: Task<I, T, M>,
    pub(super) error: Error,
    pub(super) sent: Sent,
}

/// What is to become of a failed call.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    /// It cost nothing and its cause may have passed, so it is made once more.
    Repeat,
    /// Its input is at fault.
    Own,
    /// Nothing shows that its input is at fault, so a later run tries again.
    Unproven,
    /// The job stops for its cause, so its input gets no outcome.
    Shared,
}

pub(super) type Verdicts<I, T, M> = Vec<(Failed<I, T, M>, Verdict)>;

/// The calls that have failed with no success after them.
pub(super) struct Streak<I, T, M> {
    held: VecDeque<Failed<I, T, M>>,
    length: usize,
    /// The length at which the job stops, for the kinds of failure so far.
    limit: usize,
    stated_limit: Option<usize>,
    /// The number of the last request to go out that has succeeded.
    last_success: Option<u64>,
    backoff: Backoff,
}

impl<I, T, M> Failed<I, T, M> {
    fn blame(&self) -> Blame {
        Blame::of(&self.error)
    }

    fn is_free(&self) -> bool {
        self.error.usage().is_none() && self.error.kind() != ErrorKind::Timeout
    }

    /// The verdict once a request that went out later has succeeded.
    fn judged(self) -> (Self, Verdict) {
        let may_pass = self.blame() != Blame::Output && self.is_free() && !self.task.is_repeat;
        (self, if may_pass { Verdict::Repeat } else { Verdict::Own })
    }
}

impl<I, T, M> Streak<I, T, M> {
    pub(super) fn new(stated_limit: Option<usize>) -> Self {
        Self {
            held: VecDeque::new(),
            length: 0,
            limit: usize::MAX,
            stated_limit,
            last_success: None,
            backoff: Backoff::default(),
        }
    }

    /// Whether another call may start, beside those that are `running` and may all fail too.
    pub(super) fn has_room(&self, running: usize) -> bool {
        self.length + running < self.limit
    }

    pub(super) fn is_too_long(&self) -> bool {
        self.length >= self.limit
    }

    pub(super) fn add_success(&mut self, number: u64) -> Verdicts<I, T, M> {
        let held = std::mem::take(&mut self.held).into_iter();
        let (judged, held): (VecDeque<_>, _) =
            held.partition(|failed| failed.sent.last < number || failed.blame() == Blame::Output);
        let last_success = self.last_success.max(Some(number));
        *self = Self { held, last_success, ..Self::new(self.stated_limit) };
        judged.into_iter().map(Failed::judged).collect()
    }

    /// `has_answers` says whether any input of the job has an answer, in this run or an earlier one.
    pub(super) fn add_failure(
        &mut self,
        failed: Failed<I, T, M>,
        has_answers: bool,
    ) -> Verdicts<I, T, M> {
        let blame = failed.blame();
        // The client has retried a server's failure while another call got through.
        if blame == Blame::Server && self.last_success > Some(failed.sent.first) {
            let is_limit = failed.error.kind() == ErrorKind::RateLimited;
            let may_be_bad_luck = is_limit && failed.error.attempts() < ENOUGH_REFUSALS;
            return vec![if may_be_bad_luck { failed.judged() } else { (failed, Verdict::Own) }];
        }
        let request = if blame == Blame::Output { failed.sent.first } else { failed.sent.last };
        if self.last_success > Some(request) {
            return vec![failed.judged()];
        }
        // An input that has failed so before, where others have not, says little of those others.
        let is_as_before = failed.task.progress.failure == Some(failed.error.kind());
        let is_expected = (failed.task.is_repeat || is_as_before) && has_answers;
        if !is_expected || blame == Blame::Account {
            let is_shared = blame == Blame::Account || blame == Blame::Setup && !has_answers;
            let usual = if is_shared { MOST_SHARED_FAILURES } else { MOST_FAILURES };
            self.limit = self.limit.min(self.stated_limit.unwrap_or(usual));
            self.length += 1;
        }
        self.held.push_back(failed);
        let excess = self.held.len().saturating_sub(MOST_HELD);
        self.held.drain(..excess).map(|failed| (failed, Verdict::Unproven)).collect()
    }

    /// How long to wait before one more call, if the server has answered in this run and may again.
    pub(super) fn next_probe(&mut self) -> Option<Duration> {
        let last = self.held.back().filter(|it| it.blame() == Blame::Server && it.is_free())?;
        let may_be_a_limit = last.error.kind() == ErrorKind::RateLimited
            && last.error.retry_after().is_none()
            && self.backoff.waits() < WAITS_IN_A_MINUTE;
        let is_outage = self.is_too_long() && !self.backoff.is_exhausted();
        let is_worth_it = self.last_success.is_some() && (is_outage || may_be_a_limit);
        is_worth_it.then(|| self.backoff.next_wait(None))
    }

    /// Takes the last call out to be that probe, as there is no input left for it.
    pub(super) fn take_last(&mut self) -> Option<Failed<I, T, M>> {
        self.held.pop_back()
    }

    /// Judges the calls that no success will follow. The error is why the job has failed, if it has.
    pub(super) fn end(mut self, has_answers: bool) -> (Verdicts<I, T, M>, Option<Error>) {
        let is_fatal = |blame| blame == Blame::Account || blame == Blame::Setup && !has_answers;
        let fatal = self.held.iter().rposition(|failed| is_fatal(failed.blame()));
        let last = self.held.len().checked_sub(1).filter(|_| self.is_too_long());
        let Some(culprit) = fatal.or(last) else {
            let rejected = self.held.iter().filter(|it| it.blame() != Blame::Output).count();
            let judge = |failed: Failed<I, T, M>| {
                // A call that had to be retried was rejected long after the others were answered.
                let is_alone = rejected == 1 && failed.sent.first == failed.sent.last;
                let is_own = match failed.blame() {
                    Blame::Output => has_answers,
                    _ => self.last_success.is_some() && (is_alone || failed.task.is_repeat),
                };
                (failed, if is_own { Verdict::Own } else { Verdict::Unproven })
            };
            return (std::mem::take(&mut self.held).into_iter().map(judge).collect(), None);
        };

        // The reason is the call's own error, with all that it knows. The call keeps its text.
        let failed = &mut self.held[culprit];
        let text = failed.error.problem().to_owned();
        let copy = Error::new(failed.error.kind(), text, failed.error.next_step());
        let is_shared = failed.blame().is_shared();
        let error = std::mem::replace(&mut failed.error, copy);
        let reason = in_a_row(error, self.length, &failed.task.item.key.id);
        let judge = |(position, failed): (usize, Failed<I, T, M>)| {
            let is_shared =
                if position == culprit { is_shared } else { failed.blame().is_shared() };
            (failed, if is_shared { Verdict::Shared } else { Verdict::Unproven })
        };
        (self.held.into_iter().enumerate().map(judge).collect(), Some(reason))
    }
}

/// Rewords the last of `count` failures as the reason that a job stops.
pub(super) fn in_a_row(error: Error, count: usize, id: &str) -> Error {
    let problem = match count {
        ..2 => format!("for the input {id}, {}", error.problem()),
        _ => format!(
            "{count} calls in a row failed (see max_failures_in_a_row), the last for the input {id}: {}",
            error.problem()
        ),
    };
    let next_step = error.next_step();
    error.reworded(problem, next_step)
}
