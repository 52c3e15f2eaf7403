//! Stands between each live call and its transport. It holds back every request once the run stops,
//! and lends a call's place to another while that call waits after a 429.

use std::future::pending;
use std::io;
use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures_util::future::{BoxFuture, Either, select};
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio::time::Instant;

use super::blame::Blame;
use super::cost::{self, Budget, Cost};
use super::stop::Stop;
use crate::api::Api;
use crate::client::{Attempt, Body, Transport};
use crate::{Client, Error, ErrorKind};

/// How long calls may fail with no word from a model: at the start of a run, and once one has answered.
const FIRST_PATIENCE: Duration = Duration::from_secs(10 * 60);
const PATIENCE: Duration = Duration::from_secs(30 * 60);

/// What the live calls of one run share.
pub(super) struct Traffic {
    /// A permit for each call that may be running.
    pub(super) places: Arc<Semaphore>,
    stop: Stop,
    state: Mutex<TrafficState>,
}

pub(super) struct TrafficState {
    pub(super) budget: Budget,
    /// The number of calls that have not ended, and the estimate of their prompts' tokens.
    pub(super) calls: u64,
    pub(super) prompt_tokens: u64,
    /// How many of those calls have given up their place for a while.
    pub(super) parked: u64,
    /// How many calls have their first request on its way.
    first_requests: u64,
    has_answer: bool,
    silence: Option<Silence>,
}

/// A time in which requests have failed and no model has answered.
struct Silence {
    since: Instant,
    calls: u64,
}

impl Traffic {
    pub(super) fn new(stop: &Stop, places: usize, budget: Budget) -> Arc<Self> {
        let state = TrafficState {
            budget,
            calls: 0,
            prompt_tokens: 0,
            parked: 0,
            first_requests: 0,
            has_answer: false,
            silence: None,
        };
        let places = Arc::new(Semaphore::new(places));
        Arc::new(Self { places, stop: stop.clone(), state: Mutex::new(state) })
    }

    pub(super) fn state(&self) -> MutexGuard<'_, TrafficState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One call's part in the [`Traffic`].
pub(super) struct Gate {
    traffic: Arc<Traffic>,
    prompt_tokens: u64,
    /// The call is waiting for ever, as the run has stopped.
    is_held: Notify,
    state: Mutex<GateState>,
}

struct GateState {
    place: Option<OwnedSemaphorePermit>,
    cost: Cost,
    is_rate_limited: bool,
    /// The start of the silence that this call has been counted in.
    silence: Option<Instant>,
}

impl Gate {
    pub(super) fn new(
        traffic: &Arc<Traffic>,
        place: OwnedSemaphorePermit,
        prompt_tokens: u64,
    ) -> Arc<Self> {
        let mut shared = traffic.state();
        shared.calls += 1;
        shared.prompt_tokens += prompt_tokens;
        let state = GateState {
            place: Some(place),
            cost: Cost::default(),
            is_rate_limited: false,
            silence: None,
        };
        Arc::new(Self {
            traffic: Arc::clone(traffic),
            prompt_tokens,
            is_held: Notify::new(),
            state: Mutex::new(state),
        })
    }

    fn state(&self) -> MutexGuard<'_, GateState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A client whose requests and waits go through this gate.
    pub(super) fn client<A: Api>(self: &Arc<Self>, client: &Client<A>) -> Client<A> {
        let observer = Arc::clone(self);
        client
            .clone()
            .map_options(|options| options.on_attempt(move |attempt| observer.observe(attempt)))
            .wrap_transport(|inner| Gated { inner, gate: Arc::clone(self) })
    }

    /// Runs the call. Its result is `None` if the run stopped while it had no request on its way.
    pub(super) async fn run<R>(&self, call: impl Future<Output = R>) -> (Option<R>, Cost) {
        let result = match select(pin!(call), pin!(self.is_held.notified())).await {
            Either::Left((result, _)) => Some(result),
            Either::Right(_) => None,
        };
        let mut own = self.state();
        let mut shared = self.traffic.state();
        shared.calls -= 1;
        shared.prompt_tokens -= self.prompt_tokens;
        shared.parked -= u64::from(own.place.take().is_none());
        (result, std::mem::take(&mut own.cost))
    }

    async fn hold<Never>(&self) -> Never {
        self.is_held.notify_one();
        pending().await
    }

    /// Whether a request may go out. It stops the run if the tokens are spent.
    fn admit(&self) -> bool {
        let own = self.state();
        let mut shared = self.traffic.state();
        // Room was left for one answer to each call, and not for asking again.
        let others_fit =
            shared.budget.has_room(shared.calls - 1, shared.prompt_tokens - self.prompt_tokens);
        if shared.budget.is_spent() || !own.cost.by_model.is_empty() && !others_fit {
            self.traffic.stop.set(shared.budget.reached());
        }
        shared.first_requests += u64::from(own.cost.attempts == 0);
        !self.traffic.stop.is_due()
    }

    fn observe(&self, attempt: &Attempt<'_>) {
        let mut own = self.state();
        let mut shared = self.traffic.state();
        shared.first_requests -= u64::from(own.cost.attempts == 0);
        own.cost.add_attempt(attempt.model, attempt.usage);
        own.is_rate_limited = attempt.error.is_some_and(|it| it.kind() == ErrorKind::RateLimited);

        let Some(error) = attempt.error.filter(|error| Blame::of(error) != Blame::Output) else {
            shared.budget.add_answer(self.prompt_tokens, attempt.usage);
            shared.has_answer = true;
            shared.silence = None;
            if shared.budget.has_cap() && attempt.usage.total() == 0 && attempt.is_perhaps_billed {
                self.traffic.stop.set(cost::cap_cannot_be_kept());
            }
            return;
        };
        if attempt.usage.total() > 0 {
            shared.budget.add_answer(self.prompt_tokens, attempt.usage);
        } else if attempt.is_perhaps_billed {
            shared.budget.add_unknown(self.prompt_tokens);
        }

        let patience = if shared.has_answer { PATIENCE } else { FIRST_PATIENCE };
        // A call that has not failed yet may only be slow.
        let have_all_failed = shared.first_requests == 0;
        let began = Instant::now() - attempt.duration;
        let silence = shared.silence.get_or_insert(Silence { since: began, calls: 0 });
        silence.calls += u64::from(own.silence.replace(silence.since) != Some(silence.since));
        if have_all_failed && silence.calls > 1 && silence.since.elapsed() >= patience {
            let minutes = silence.since.elapsed().as_secs() / 60;
            let calls = silence.calls;
            let problem =
                format!("{calls} calls in a row failed in {minutes} minutes: {}", error.problem());
            self.traffic.stop.set(Error::new(error.kind(), problem, error.next_step()));
        }
    }

    /// Waits for `sleep`. After a 429, another call has this one's place in the meantime.
    async fn rest(&self, sleep: BoxFuture<'_, ()>) {
        let is_parked = {
            let mut own = self.state();
            std::mem::take(&mut own.is_rate_limited) && own.place.take().is_some()
        };
        if !is_parked {
            return sleep.await;
        }
        self.traffic.state().parked += 1;
        sleep.await;
        let place = Arc::clone(&self.traffic.places).acquire_owned().await;
        self.state().place = Some(place.expect("the semaphore is never closed"));
        self.traffic.state().parked -= 1;
    }
}

struct Gated {
    inner: Arc<dyn Transport>,
    gate: Arc<Gate>,
}

impl Transport for Gated {
    fn send(
        &self,
        request: http::Request<Vec<u8>>,
    ) -> BoxFuture<'_, io::Result<http::Response<Body>>> {
        if self.gate.admit() { self.inner.send(request) } else { Box::pin(self.gate.hold()) }
    }

    fn sleep(&self, duration: Duration) -> BoxFuture<'_, ()> {
        Box::pin(async move {
            let stop = pin!(self.gate.traffic.stop.wait());
            let rest = pin!(self.gate.rest(self.inner.sleep(duration)));
            if let Either::Left(_) = select(stop, rest).await {
                self.gate.hold().await
            }
        })
    }

    fn needs_address(&self) -> bool {
        self.inner.needs_address()
    }
}
