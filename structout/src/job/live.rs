//! Runs a job as live calls.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;
use std::time::Duration;

use futures_util::stream::FuturesUnordered;
use futures_util::{Stream, StreamExt};

use super::Outcome;
use super::input::Item;
use super::run::{Run, Task, is_fatal};
use crate::api::Api;
use crate::client::Backoff;
use crate::mode::Mode;
use crate::{Client, Error, ErrorKind, Reply};

/// After this many failures in a row, the server is blamed and not the inputs, which are tried
/// again.
const OUTAGE: usize = 16;
/// After this many failures in a row beyond the concurrency, the job waits for the server or gives
/// up.
const LONG_OUTAGE: usize = 50;

struct Ended<I, T, M> {
    task: Task<I, T, M>,
    result: Result<Reply<T>, Error>,
    is_second_try: bool,
}

#[expect(clippy::large_enum_variant, reason = "It is matched as soon as it is made.")]
enum Next<I, T, M> {
    Input(Option<Result<Item<I, T, M>, Error>>),
    Ended(Ended<I, T, M>),
}

/// The calls that have failed since a model last answered.
struct Streak<I, T, M> {
    length: usize,
    /// The calls that cost nothing and may yet succeed. They get no outcome until the streak ends.
    held: Vec<Ended<I, T, M>>,
    backoff: Backoff,
}

impl<I, T, M> Streak<I, T, M> {
    fn new() -> Self {
        Self { length: 0, held: Vec::new(), backoff: Backoff::default() }
    }
}

async fn send<A: Api, I, T, M: Mode<T, A::Provider>>(
    client: Client<A>,
    task: Task<I, T, M>,
    is_second_try: bool,
    delay: Duration,
) -> Ended<I, T, M> {
    if !delay.is_zero() {
        client.sleep(delay).await;
    }
    // A journal would take a fallback's rejection as final, though the host before it may answer later.
    let result = client.send(&task.request).await.map_err(|mut error| match error.kind() {
        ErrorKind::BadRequest | ErrorKind::TooLarge => error.take_fallback_cause().unwrap_or(error),
        _ => error,
    });
    Ended { task, result, is_second_try }
}

impl<A: Api, T, M: Mode<T, A::Provider>, E> Run<A, T, M, E> {
    pub(super) async fn live<I>(
        &mut self,
        inputs: impl Stream<Item = Result<Item<I, T, M>, Error>>,
    ) -> Result<(), Error>
    where
        E: FnMut(Outcome<I, T>),
    {
        let mut inputs = pin!(inputs);
        let mut calls = FuturesUnordered::new();
        let mut again = VecDeque::new();
        let mut streak = Streak::new();
        let mut count = 0;
        let mut has_more = true;
        let mut has_answers = false;
        // The calls that are on their way when the job stops have been paid for, so they are finished.
        let mut ended: Result<(), Error> = Ok(());
        let concurrency = self.limits.concurrency.get();
        loop {
            let is_down = streak.length >= concurrency.saturating_add(LONG_OUTAGE);
            let has_room = ended.is_ok() && calls.len() < if is_down { 1 } else { concurrency };
            let task = match has_room.then(|| again.pop_front()).flatten() {
                Some(task) => Some((task, true)),
                None if calls.is_empty() && !(has_room && has_more) => break,
                None => {
                    let next = poll_fn(|context| match calls.poll_next_unpin(context) {
                        Poll::Ready(Some(ended)) => Poll::Ready(Next::Ended(ended)),
                        _ if has_room && has_more => {
                            inputs.poll_next_unpin(context).map(Next::Input)
                        }
                        _ => Poll::Pending,
                    });
                    let taken = match next.await {
                        Next::Input(Some(item)) => {
                            count += 1;
                            item.and_then(|item| self.take_up(item, true))
                        }
                        Next::Input(None) => {
                            has_more = false;
                            self.passed(count).map(|()| None)
                        }
                        Next::Ended(call) => self
                            .receive(call, &mut streak, &mut again, &mut has_answers)
                            .map(|()| None),
                    };
                    match taken {
                        Ok(task) => task.map(|task| (task, false)),
                        Err(reason) => {
                            ended = ended.and(Err(reason));
                            None
                        }
                    }
                }
            };
            let Some((task, is_second_try)) = task else { continue };
            ended = self.may_start(0);
            if ended.is_ok() {
                let delay = if is_down { streak.backoff.next_wait(None) } else { Duration::ZERO };
                calls.push(send(self.client.clone(), task, is_second_try, delay));
            }
        }
        let recorded = streak.held.into_iter().try_for_each(|call| self.conclude(call));
        ended.and(recorded)
    }

    /// Handles a call that has ended. An error means that the job must stop.
    fn receive<I>(
        &mut self,
        mut call: Ended<I, T, M>,
        streak: &mut Streak<I, T, M>,
        again: &mut VecDeque<Task<I, T, M>>,
        has_answers: &mut bool,
    ) -> Result<(), Error>
    where
        E: FnMut(Outcome<I, T>),
    {
        let usage = call.result.as_ref().map_or_else(Error::usage, |reply| Some(reply.usage));
        self.summary.usage += usage.unwrap_or_default();
        call.task.progress.usage += usage.unwrap_or_default();
        let error = match &call.result {
            Err(error) if is_fatal(error) => {
                // A fatal error is not the input's fault, so the input gets no outcome. Only its
                // cost is recorded.
                if usage.is_some() && self.journal.is_some() {
                    self.postpone(&call.task.item, call.task.progress)?;
                }
                return call.result.map(drop);
            }
            Err(error)
                if error.is_transient()
                    || usage.is_none() && error.attempts() > 0 && !is_about_the_output(error) =>
            {
                error
            }
            Err(error) if error.attempts() == 0 => return self.conclude(call),
            _ => {
                *has_answers = true;
                let Streak { length, held, .. } = std::mem::replace(streak, Streak::new());
                self.conclude(call)?;
                for call in held {
                    let was_limited =
                        call.result.as_ref().is_err_and(|it| it.kind() == ErrorKind::RateLimited);
                    match length >= OUTAGE || was_limited {
                        true => again.push_back(call.task),
                        false => self.conclude(call)?,
                    }
                }
                return Ok(());
            }
        };
        // An input that has failed before says little of the server.
        let is_first_failure = !call.task.progress.has_failed && !call.is_second_try;
        streak.length += usize::from(is_first_failure);
        let is_down = streak.length >= self.limits.concurrency.get().saturating_add(LONG_OUTAGE);
        if is_down && (!*has_answers || streak.backoff.is_exhausted()) {
            let Err(error) = call.result else { unreachable!("it has failed") };
            let problem = format!("{} calls in a row failed: {}", streak.length, error.problem());
            let next_step = error.next_step();
            return Err(error.reworded(problem, next_step));
        }
        let is_free = error.is_transient() && error.kind() != ErrorKind::Timeout && usage.is_none();
        if is_free && is_first_failure {
            streak.held.push(call);
            return Ok(());
        }
        self.conclude(call)
    }

    fn conclude<I>(&mut self, call: Ended<I, T, M>) -> Result<(), Error>
    where
        E: FnMut(Outcome<I, T>),
    {
        self.finish(call.task.item, call.result, call.task.progress.usage)
    }
}

fn is_about_the_output(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Refused | ErrorKind::Truncated | ErrorKind::Invalid)
}
