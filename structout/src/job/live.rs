//! Runs a job as live calls.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use futures_util::stream::FuturesUnordered;
use futures_util::{Stream, StreamExt};
use tokio::sync::OwnedSemaphorePermit;

use super::cost::{Budget, Cost, Size};
use super::gate::{Gate, Sent, Traffic};
use super::input::Item;
use super::run::{Run, Task};
use super::streak::{Failed, Streak, Verdict, Verdicts, in_a_row};
use super::window::Window;
use super::{Outcome, stop};
use crate::api::Api;
use crate::mode::Mode;
use crate::{Client, Error, ErrorKind, Reply};

/// For each call that may run, this many may be waiting after a 429.
const MOST_PARKED: u64 = 16;

struct Ended<I, T, M> {
    task: Task<I, T, M>,
    sent: Sent,
    /// This is `None` if the run stopped before the call could end.
    result: Option<Result<Reply<T>, Error>>,
    cost: Cost,
}

#[expect(clippy::large_enum_variant, reason = "It is matched as soon as it is made.")]
enum Event<I, T, M> {
    Input(Option<Result<Item<I, T, M>, Error>>),
    Place(OwnedSemaphorePermit),
    Ended(Ended<I, T, M>),
    /// No call is running, and none can start.
    Idle,
}

/// The inputs on their way through live calls.
struct Queue<I, T, M> {
    traffic: Arc<Traffic>,
    window: Window,
    streak: Streak<I, T, M>,
    /// The input that is to start next.
    next: Option<Task<I, T, M>>,
    /// The failed calls that are to be made once more, before it.
    repeats: VecDeque<Failed<I, T, M>>,
    /// The next call is to find out, after this wait, whether the server is back.
    probe: Option<Duration>,
    /// The run has stopped with an input left undone.
    is_cut_short: bool,
}

impl<I, T, M> Queue<I, T, M> {
    fn first(&self) -> Option<&Task<I, T, M>> {
        self.repeats.front().map(|failed| &failed.task).or(self.next.as_ref())
    }

    fn take_first(&mut self) -> Option<Task<I, T, M>> {
        self.repeats.pop_front().map(|failed| failed.task).or_else(|| self.next.take())
    }

    /// Whether the first task may start once there is a place for it.
    fn may_start(&self) -> bool {
        let Some(task) = self.first() else { return false };
        let traffic = self.traffic.state();
        traffic.budget.has_room(Size::of(&task.request))
            && traffic.parked < MOST_PARKED.saturating_mul(self.window.most() as u64)
            && (self.probe.is_some()
                || self.streak.has_room((traffic.calls - traffic.parked) as usize))
    }
}

async fn send<A: Api, I, T, M: Mode<T, A::Provider>>(
    client: Client<A>,
    gate: Arc<Gate>,
    task: Task<I, T, M>,
    delay: Option<Duration>,
) -> Ended<I, T, M> {
    let call = async {
        if let Some(delay) = delay {
            client.sleep(delay).await;
        }
        // A fallback's rejection could become final, though the host before it may answer later.
        client.send(&task.request).await.map_err(|mut error| match error.kind() {
            ErrorKind::BadRequest | ErrorKind::TooLarge => {
                error.take_fallback_cause().unwrap_or(error)
            }
            _ => error,
        })
    };
    let (result, cost, sent) = gate.run(call).await;
    Ended { task, sent, result, cost }
}

impl<A: Api, T, M: Mode<T, A::Provider>, E> Run<A, T, M, E> {
    /// Asks for each input that needs it. Those that failed in an earlier run come in a second pass, so
    /// that they cannot keep the job from the others.
    pub(super) async fn live<I, S>(&mut self, inputs: &mut impl FnMut() -> S) -> Result<(), Error>
    where
        S: Stream<Item = Result<Item<I, T, M>, Error>>,
        E: FnMut(Outcome<I, T>),
    {
        let window = Window::new(self.settings.concurrency.get());
        let budget = Budget::new(self.settings.max_total_tokens, self.summary.usage.total());
        let mut queue = Queue {
            traffic: Traffic::new(&self.stop, window.size(), budget),
            window,
            streak: Streak::new(self.settings.max_failures_in_a_row),
            next: None,
            repeats: VecDeque::new(),
            probe: None,
            is_cut_short: false,
        };
        let stop = self.stop.clone();
        let mut stopping = pin!(stop.wait());
        let mut calls = FuturesUnordered::new();
        let mut pass = Some(Box::pin(inputs()));
        let mut is_first_pass = true;
        let mut has_old_failures = false;
        let mut count = 0;
        loop {
            // Places come free only while the calls are polled, so nothing else has to wake this.
            let event = poll_fn(|context| {
                if let Poll::Ready(Some(ended)) = calls.poll_next_unpin(context) {
                    return Poll::Ready(Event::Ended(ended));
                }
                let is_stopped = stop.is_due() || stopping.as_mut().poll(context).is_ready();
                if !is_stopped
                    && queue.may_start()
                    && let Poll::Ready(place) =
                        queue.window.poll_place(&queue.traffic.places, context)
                {
                    return Poll::Ready(Event::Place(place));
                }
                // A canceled job still gives what its journal has, up to the first input that it would send.
                let wants_input = queue.next.is_none() && !stop.has_reason();
                match pass.as_mut().filter(|_| wants_input).map(|it| it.poll_next_unpin(context)) {
                    Some(Poll::Ready(input)) => Poll::Ready(Event::Input(input)),
                    Some(Poll::Pending) if !is_stopped => Poll::Pending,
                    _ if calls.is_empty() => Poll::Ready(Event::Idle),
                    _ => Poll::Pending,
                }
            });
            let handled = match event.await {
                Event::Input(Some(Err(error))) => Err(error),
                Event::Input(Some(Ok(item))) => {
                    count += 1;
                    self.take_up(item, is_first_pass).await.map(|task| {
                        let has_failed =
                            task.as_ref().is_some_and(|it| it.progress.failure.is_some());
                        has_old_failures |= has_failed;
                        queue.next = task.filter(|_| has_failed != is_first_pass);
                    })
                }
                Event::Input(None) => {
                    pass = (is_first_pass && has_old_failures).then(|| Box::pin(inputs()));
                    is_first_pass = false;
                    self.passed(std::mem::take(&mut count))
                }
                Event::Place(place) => {
                    let task = queue.take_first().expect("it may start");
                    let gate = Gate::new(&queue.traffic, place, Size::of(&task.request));
                    let client = gate.client(&self.client);
                    calls.push(send(client, gate, task, queue.probe.take()));
                    Ok(())
                }
                Event::Ended(ended) => self.receive(ended, &mut queue),
                Event::Idle => {
                    queue.probe = queue.streak.next_probe().filter(|_| !stop.is_due());
                    if queue.probe.is_none() {
                        break;
                    }
                    if queue.first().is_none() {
                        queue.repeats.extend(queue.streak.take_last());
                    }
                    Ok(())
                }
            };
            // The calls that are on their way have been paid for, so they are finished first.
            if let Err(reason) = handled {
                stop.set(reason);
            }
        }
        queue.is_cut_short |= pass.is_some() || queue.first().is_some();
        self.conclude(queue)
    }

    fn receive<I>(&mut self, ended: Ended<I, T, M>, queue: &mut Queue<I, T, M>) -> Result<(), Error>
    where
        E: FnMut(Outcome<I, T>),
    {
        let Ended { mut task, sent, result, cost } = ended;
        self.summary.add_cost(&cost);
        task.progress.cost.extend(cost);
        let verdicts = match result {
            None => {
                queue.is_cut_short = true;
                return self.leave_undone(task);
            }
            Some(Err(error)) if error.kind() == ErrorKind::Check => {
                self.stop.set(in_a_row(error, 1, &task.item.key.id));
                return self.leave_undone(task);
            }
            Some(Err(error)) if self.settings.expected_failures.contains(&error.kind()) => {
                return self.finish(task.item, Err(error), task.progress.cost, true);
            }
            Some(Err(error)) => {
                queue.streak.add_failure(Failed { task, error, sent }, self.has_answers)
            }
            Some(Ok(reply)) => {
                queue.window.add_answer(&queue.traffic.places);
                self.finish(task.item, Ok(reply), task.progress.cost, false)?;
                queue.streak.add_success(sent.last)
            }
        };
        self.carry_out(verdicts, &mut queue.repeats)
    }

    fn carry_out<I>(
        &mut self,
        verdicts: Verdicts<I, T, M>,
        repeats: &mut VecDeque<Failed<I, T, M>>,
    ) -> Result<(), Error>
    where
        E: FnMut(Outcome<I, T>),
    {
        for (mut failed, verdict) in verdicts {
            match verdict {
                Verdict::Repeat => {
                    failed.task.is_repeat = true;
                    repeats.push_back(failed);
                }
                Verdict::Shared => self.leave_undone(failed.task)?,
                Verdict::Own | Verdict::Unproven => {
                    let Failed { task, error, .. } = failed;
                    self.finish(
                        task.item,
                        Err(error),
                        task.progress.cost,
                        verdict == Verdict::Own,
                    )?;
                }
            }
        }
        Ok(())
    }

    /// Records the failures that are still held, and says how the run has ended.
    fn conclude<I>(&mut self, queue: Queue<I, T, M>) -> Result<(), Error>
    where
        E: FnMut(Outcome<I, T>),
    {
        let (mut verdicts, failure) = queue.streak.end(self.has_answers);
        verdicts.extend(queue.repeats.into_iter().map(|failed| (failed, Verdict::Unproven)));
        self.carry_out(verdicts, &mut VecDeque::new())?;
        match failure {
            Some(reason) => Err(reason),
            None if queue.is_cut_short => Err(stop::canceled()),
            None => Ok(()),
        }
    }

    /// Gives an input no outcome, but records what it has cost.
    fn leave_undone<I>(&mut self, task: Task<I, T, M>) -> Result<(), Error> {
        if self.journal.is_none() || task.progress.cost.by_model.is_empty() {
            return Ok(());
        }
        self.postpone(&task.item, task.progress)
    }
}
