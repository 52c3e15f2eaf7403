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
use super::cost::{self, Budget, Cost, Size};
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
    /// Tokens that were reserved have come free.
    has_room: Notify,
    state: Mutex<TrafficState>,
}

pub(super) struct TrafficState {
    pub(super) budget: Budget,
    /// The number of calls that have not ended.
    pub(super) calls: u64,
    /// How many of those calls have given up their place for a while.
    pub(super) parked: u64,
    /// How many calls have their first request on its way.
    first_requests: u64,
    /// The number of the last request.
    requests: u64,
    /// The number of the last request that had gone out when a model last answered.
    answered_at: Option<u64>,
    silence: Option<Silence>,
}

/// A time in which requests have failed and no model has answered.
struct Silence {
    since: Instant,
    /// When the last call ended. The time in which none runs is not counted.
    idle_since: Option<Instant>,
    /// How many calls have both started and failed in it.
    calls: u64,
}

impl Traffic {
    pub(super) fn new(stop: &Stop, places: usize, budget: Budget) -> Arc<Self> {
        let state = TrafficState {
            budget,
            calls: 0,
            requests: 0,
            parked: 0,
            first_requests: 0,
            answered_at: None,
            silence: None,
        };
        let places = Arc::new(Semaphore::new(places));
        Arc::new(Self {
            places,
            stop: stop.clone(),
            has_room: Notify::new(),
            state: Mutex::new(state),
        })
    }

    pub(super) fn state(&self) -> MutexGuard<'_, TrafficState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One call's part in the [`Traffic`].
pub(super) struct Gate {
    traffic: Arc<Traffic>,
    size: Size,
    /// The call is waiting for ever, as the run has stopped.
    is_held: Notify,
    state: Mutex<GateState>,
}

struct GateState {
    place: Option<OwnedSemaphorePermit>,
    cost: Cost,
    is_rate_limited: bool,
    /// The tokens that are reserved for its next request.
    reserved: Option<u64>,
    sent: Sent,
    has_failed: bool,
}

/// The numbers of a call's first and last request, in the order in which the run sent them.
#[derive(Clone, Copy, Default)]
pub(super) struct Sent {
    pub(super) first: u64,
    pub(super) last: u64,
}

impl Gate {
    pub(super) fn new(
        traffic: &Arc<Traffic>,
        place: OwnedSemaphorePermit,
        size: Size,
    ) -> Arc<Self> {
        let mut shared = traffic.state();
        shared.calls += 1;
        if let Some(silence) = &mut shared.silence {
            silence.since += silence.idle_since.take().map_or(Duration::ZERO, |it| it.elapsed());
        }
        let state = GateState {
            place: Some(place),
            cost: Cost::default(),
            is_rate_limited: false,
            reserved: Some(shared.budget.reserve(size)),
            sent: Sent { first: shared.requests, last: shared.requests },
            has_failed: false,
        };
        Arc::new(Self {
            traffic: Arc::clone(traffic),
            size,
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
    pub(super) async fn run<R>(&self, call: impl Future<Output = R>) -> (Option<R>, Cost, Sent) {
        let result = match select(pin!(call), pin!(self.is_held.notified())).await {
            Either::Left((result, _)) => Some(result),
            Either::Right(_) => None,
        };
        let mut own = self.state();
        let mut shared = self.traffic.state();
        shared.calls -= 1;
        shared.parked -= u64::from(own.place.take().is_none());
        self.release(&mut own, &mut shared);
        let is_idle = shared.calls == 0;
        if let Some(silence) = shared.silence.as_mut().filter(|_| is_idle) {
            silence.idle_since = Some(Instant::now());
        }
        (result, std::mem::take(&mut own.cost), own.sent)
    }

    fn release(&self, own: &mut GateState, shared: &mut TrafficState) {
        if let Some(tokens) = own.reserved.take() {
            shared.budget.release(tokens);
            self.traffic.has_room.notify_waiters();
        }
    }

    async fn hold<Never>(&self) -> Never {
        self.is_held.notify_one();
        pending().await
    }

    /// Waits until the budget has room for a request, and for ever if the run stops.
    async fn admit(&self) {
        loop {
            let has_room = self.traffic.has_room.notified();
            match self.try_admit() {
                _ if self.traffic.stop.is_due() => self.hold().await,
                true => return,
                false => _ = select(pin!(has_room), pin!(self.traffic.stop.wait())).await,
            }
        }
    }

    fn try_admit(&self) -> bool {
        let mut own = self.state();
        let mut shared = self.traffic.state();
        if shared.budget.is_spent() {
            self.traffic.stop.set(shared.budget.reached());
        }
        if own.reserved.is_none() {
            if !shared.budget.has_room(self.size) {
                return false;
            }
            own.reserved = Some(shared.budget.reserve(self.size));
        }
        shared.requests += 1;
        own.sent.last = shared.requests;
        if own.cost.attempts == 0 {
            shared.first_requests += 1;
            own.sent.first = shared.requests;
        }
        true
    }

    fn observe(&self, attempt: &Attempt<'_>) {
        let mut own = self.state();
        let mut shared = self.traffic.state();
        shared.first_requests -= u64::from(own.cost.attempts == 0);
        own.cost.add_attempt(attempt.model, attempt.usage);
        own.is_rate_limited = attempt.error.is_some_and(|it| it.kind() == ErrorKind::RateLimited);
        self.release(&mut own, &mut shared);
        shared.budget.add_usage(self.size, attempt.usage);

        let is_uncounted = attempt.usage.total() == 0 && attempt.is_perhaps_billed;
        match attempt.error.filter(|error| Blame::of(error) != Blame::Output) {
            None => {
                shared.answered_at = Some(shared.requests);
                shared.silence = None;
                if is_uncounted && shared.budget.has_cap() {
                    self.traffic.stop.set(cost::cap_cannot_be_kept());
                }
            }
            Some(error) => {
                if is_uncounted {
                    shared.budget.add_unknown(self.size);
                }
                self.note_silence(&mut own, &mut shared, error, attempt.duration);
            }
        }
    }

    /// Stops the run if calls have failed for too long. Those that began before the last answer do not
    /// count, as inputs that always fail would pile up among them.
    fn note_silence(
        &self,
        own: &mut GateState,
        shared: &mut TrafficState,
        error: &Error,
        took: Duration,
    ) {
        let patience = if shared.answered_at.is_some() { PATIENCE } else { FIRST_PATIENCE };
        let is_new = !std::mem::replace(&mut own.has_failed, true)
            && Some(own.sent.first) > shared.answered_at;
        // A call that has not failed yet may only be slow.
        let have_all_failed = shared.first_requests == 0;
        let first = Silence { since: Instant::now() - took, idle_since: None, calls: 0 };
        let silence = shared.silence.get_or_insert(first);
        silence.calls += u64::from(is_new);
        if have_all_failed && silence.calls >= 3 && silence.since.elapsed() >= patience {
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
        Box::pin(async {
            self.gate.admit().await;
            self.inner.send(request).await
        })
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
