//! One call of a client, from its first request to a value or a last error. It does no I/O and reads
//! no clock: a driver asks for the next [`Step`], takes it, and reports what came of it.
//!
//! An [`attempt`] is one request with its response. A [`turn`] is the attempts that it takes to get
//! one answer from a host. The [`Machine`] joins those to the [`pace`] and the [`fallback`]s, and a
//! [`tool_loop`] has it go through one turn after another.

mod attempt;
mod fallback;
mod options;
mod pace;
#[cfg(feature = "confidence")]
mod poll;
mod proxy;
pub(crate) mod retry;
#[cfg(feature = "tracing")]
mod span;
mod tool_events;
mod tool_loop;
mod turn;
mod update;

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use http::HeaderMap;
use http::response::Parts;

use self::attempt::{Ended, OpenAttempt, Progress};
use self::fallback::{Fallback, Route};
pub(crate) use self::options::Opaque;
pub use self::options::{Attempt, Options};
use self::pace::{Pace, Place};
pub(crate) use self::proxy::Via;
pub(crate) use self::tool_loop::{Next, ToolLoop};
pub(crate) use self::turn::Turn;
pub use self::update::Update;
use super::{Decode, Failure, Query, Reader};
use crate::providers::endpoint::Endpoint;
use crate::providers::protocol::stream::Event;
use crate::request::conversation::{Ability, Conversation};
use crate::{Error, ErrorKind, Reply, Usage};

/// Anthropic's SDK expects a longer reply than this to take over ten minutes, in which a
/// connection that carries nothing is often cut.
const MOST_TOKENS_UNSTREAMED: u32 = 21_333;

/// What all calls of one client share.
#[derive(Clone, Debug)]
pub(crate) struct Shared {
    pub(crate) options: Options,
    fallbacks: Arc<[Fallback]>,
    pace: Arc<Pace>,
}

impl Shared {
    pub(crate) fn new(options: Options) -> Self {
        Self { options, fallbacks: Arc::new([]), pace: Arc::default() }
    }

    pub(crate) fn add_fallback(&mut self, endpoint: Endpoint, model: String) {
        let earlier = self.fallbacks.iter().cloned();
        self.fallbacks = earlier.chain([Fallback { endpoint, model }]).collect();
    }
}

#[allow(clippy::large_enum_variant, reason = "A box would cost an allocation for each event.")]
pub(crate) enum Step<V> {
    Do(Io),
    /// Give this to the caller. An error or a reply ends the turn.
    Yield(Result<Update<V>, Error>),
}

pub(crate) enum Io {
    /// Send this, and report to [`Machine::opened`].
    Send(Box<http::Request<Vec<u8>>>),
    /// Read from the response's body, and report to [`Machine::received`].
    Read,
    Sleep(Duration),
    /// Await this, and report to [`Machine::checked`].
    #[cfg_attr(not(feature = "client"), expect(dead_code))]
    Check(crate::read::Awaited),
}

#[derive(Clone, Copy)]
pub(crate) struct Clock {
    pub(crate) wall: SystemTime,
    pub(crate) steady: Instant,
}

/// What a call has cost over all its turns.
struct Totals {
    attempts: u32,
    usage: Option<Usage>,
    is_usage_complete: bool,
}

pub(crate) struct Machine {
    pub(crate) options: Options,
    route: Route,
    place: Place,
    turn: Turn,
    /// The turn's readings, if its confidence is their agreement.
    #[cfg(feature = "confidence")]
    poll: Option<poll::Poll>,
    /// When the turn's deadline began to run.
    started: Option<Instant>,
    /// The transient error that first sent the turn to a fallback.
    fallback_cause: Option<Error>,
    attempt: Option<OpenAttempt>,
    /// The events that the caller has yet to get, or `None` if it wants none.
    events: Option<VecDeque<Event>>,
    /// The caller holds an invalid answer, which a `Restart` has yet to take back.
    has_stale_output: bool,
    totals: Totals,
}

impl Machine {
    pub(crate) fn new(query: Query<'_>, shared: &Shared, wants_events: bool) -> Self {
        let query = Query { is_repeatable: true, ..query.into_owned() };
        Self {
            options: shared.options.clone(),
            route: Route::new(query.clone(), &shared.fallbacks),
            place: Place::new(&shared.pace, &query, &shared.options),
            turn: Turn::new(query),
            #[cfg(feature = "confidence")]
            poll: None,
            started: None,
            fallback_cause: None,
            attempt: None,
            events: wants_events.then(VecDeque::new),
            has_stale_output: false,
            totals: Totals { attempts: 0, usage: None, is_usage_complete: true },
        }
    }

    /// Advances to the next step.
    pub(crate) fn step<V>(&mut self, clock: Clock, decode: Decode<V>) -> Step<V> {
        match decode.with(|reader| self.advance(clock, reader)) {
            (Step::Do(io), _) => Step::Do(io),
            (Step::Yield(update), value) => Step::Yield(update.map(|update| match update {
                Update::Event(event) => Update::Event(event),
                Update::Done(reply) => Update::Done(reply.holding(value)),
            })),
        }
    }

    fn advance(&mut self, clock: Clock, reader: &mut dyn Reader) -> Step<()> {
        loop {
            if let Some(event) = self.events.as_mut().and_then(VecDeque::pop_front) {
                self.turn.has_shown |= !matches!(event, Event::Usage(_) | Event::Restart);
                self.has_stale_output &= event != Event::Restart;
                return Step::Yield(Ok(Update::Event(event)));
            }
            let is_out_of_time = self.time_left(clock.steady).is_zero();
            let step = match &mut self.attempt {
                None => self.begin(clock.steady),
                Some(attempt) => match attempt.poll(&self.turn.query, reader, is_out_of_time) {
                    Progress::Needs(io) => Some(Step::Do(io)),
                    Progress::Ended(ended) => self.end(*ended, clock),
                },
            };
            if let Some(step) = step {
                return step;
            }
        }
    }

    /// Whether the caller gets the events of the attempt under way.
    fn shows_output(&self) -> bool {
        #[cfg(feature = "confidence")]
        if self.poll.as_ref().is_some_and(poll::Poll::is_open) {
            return false;
        }
        self.events.is_some()
    }

    /// Whether the response is asked for as a stream.
    fn is_streamed(&self) -> bool {
        let query = &self.turn.query;
        let is_long = query.conversation.token_limit() > Some(MOST_TOKENS_UNSTREAMED);
        (self.shows_output() || is_long) && query.can(Ability::Streams)
    }

    /// How long the attempt may still take.
    pub(crate) fn time_left(&self, now: Instant) -> Duration {
        let own = match &self.attempt {
            Some(attempt) if !attempt.is_streamed => {
                self.options.read_timeout.saturating_sub(now - attempt.began)
            }
            _ => Duration::MAX,
        };
        own.min(self.time_to_deadline(now))
    }

    pub(crate) fn time_to_deadline(&self, now: Instant) -> Duration {
        let spent = self.started.map_or(Duration::ZERO, |started| now - started);
        self.options.call_limit().saturating_sub(spent)
    }

    /// How long a silence in the response may be, if that has a limit of its own.
    pub(crate) fn idle_limit(&self) -> Option<Duration> {
        let is_streamed = self.attempt.as_ref().is_some_and(|attempt| attempt.is_streamed);
        is_streamed.then(|| self.options.idle_limit())
    }

    /// Whether the response's body is still needed.
    pub(crate) fn is_receiving(&self) -> bool {
        self.attempt.as_ref().is_some_and(OpenAttempt::is_receiving)
    }

    pub(crate) fn opened(&mut self, head: Result<Parts, Error>) {
        let attempt = self.attempt.as_mut().expect("a head follows `Io::Send`");
        attempt.opened(head, &self.turn.query, &self.options);
    }

    /// Takes the result of a read, in which `None` is the end of the body.
    pub(crate) fn received(&mut self, chunk: Result<Option<&[u8]>, Error>) {
        let shows_output = self.shows_output();
        let attempt = self.attempt.as_mut().expect("a chunk follows `Io::Read`");
        attempt.received(chunk, self.events.as_mut().filter(|_| shows_output));
    }

    #[cfg(feature = "client")]
    pub(crate) fn checked(&mut self, verdict: Result<(), crate::CheckError>) {
        self.attempt.as_mut().expect("a verdict follows `Io::Check`").checked(verdict);
    }

    /// Starts the next turn of a tool loop, once `add_results` has added to the conversation.
    fn next_turn(&mut self, add_results: impl FnOnce(&mut Conversation)) {
        self.turn = Turn::new(self.route.next_turn(&self.turn.query, add_results));
        self.started = None;
        self.has_stale_output = false;
        self.fallback_cause = None;
        self.place.move_to(&self.turn.query, &self.options);
    }

    /// Starts an attempt, or a wait for one. Returns `None` if a fallback is to be tried at once.
    fn begin(&mut self, now: Instant) -> Option<Step<()>> {
        let started = *self.started.get_or_insert(now);
        #[cfg(feature = "confidence")]
        self.open_poll();
        let begun = match self.wait_for_slot(now) {
            Ok(Duration::ZERO) => OpenAttempt::begin(&self.turn, self.is_streamed(), now),
            Ok(wait) => {
                if self.options.deadline_excludes_queue {
                    self.started = Some(started + wait);
                }
                return Some(Step::Do(Io::Sleep(wait)));
            }
            Err(error) => Err(error),
        };
        match begun {
            Ok((attempt, outgoing)) => {
                // A draft stays on show while it is mended.
                if self.has_stale_output && self.turn.query.draft().is_none() {
                    self.events.get_or_insert_default().push_back(Event::Restart);
                }
                self.attempt = Some(attempt);
                self.turn.attempts += 1;
                self.totals.attempts += 1;
                Some(Step::Do(Io::Send(Box::new(outgoing))))
            }
            Err(error) => {
                let Some(position) = self.next_fallback(&error) else {
                    return Some(Step::Yield(Err(self.with_totals(error))));
                };
                self.fall_back(position);
                None
            }
        }
    }

    /// Returns how long the request must wait for its slot in the pace. It fails if the wait would
    /// pass the deadline, or is long and a fallback can be asked instead.
    fn wait_for_slot(&mut self, now: Instant) -> Result<Duration, Error> {
        let query = &self.turn.query;
        if self.place.take_slot(&self.options, now) {
            return Ok(Duration::ZERO);
        }
        let time_left = self.time_to_deadline(now);
        let accept = |wait: Duration| {
            let is_too_late =
                !wait.is_zero() && wait >= time_left && !self.options.deadline_excludes_queue;
            if !is_too_late && wait <= retry::LONGEST_DELAY {
                return Ok(());
            }
            let problem =
                "the client is keeping to a rate limit, and this call's turn is too far off";
            let mut error = Error::new(ErrorKind::RateLimited, problem, "wait, then send it again");
            error.0.response.retry_after = Some(wait);
            let has_fallback = || self.route.next_fallback(query, &error, &self.options).is_some();
            if is_too_late || !self.turn.has_shown && has_fallback() { Err(error) } else { Ok(()) }
        };
        match self.place.reserve(query.conversation.input_tokens(), &self.options, now, accept)? {
            Duration::ZERO => self.wait_for_slot(now),
            wait => Ok(wait),
        }
    }

    /// Ends an attempt, and decides whether to wait, fall back or finish. Returns `None` if another
    /// attempt follows at once.
    fn end(&mut self, ended: Ended, clock: Clock) -> Option<Step<()>> {
        let attempt = self.attempt.take().expect("it has been polled");
        let Ended { outcome, status, headers } = ended;
        let left = self.time_to_deadline(clock.steady);
        let deadline = left.is_zero().then(|| self.options.call_limit());
        #[cfg(feature = "confidence")]
        let outcome = outcome.map(|reply| self.with_agreement(reply));
        let outcome = outcome.map_err(|failure| {
            let failure = failure.map(|error| attempt.explain(error, &self.turn.query, deadline));
            failure.map(|error| retry::with_hint(error, &headers, clock.wall))
        });
        let result = outcome.as_ref().map_err(|failure| &failure.error);

        let usage = retry::reported_usage(result);
        let is_perhaps_billed = retry::has_unknown_cost(result);
        self.totals.is_usage_complete &= !is_perhaps_billed;
        if let Some(usage) = usage {
            *self.totals.usage.get_or_insert_default() += usage;
        }
        let is_bad_luck = self.place.report(result, &headers, &self.options, clock);

        let failure = outcome.as_ref().err();
        if failure.is_some_and(|failure| failure.recovery.is_reask()) {
            self.has_stale_output |= std::mem::take(&mut self.turn.has_shown);
        }
        let wait = failure.and_then(|failure| self.recover(failure, &headers, is_bad_luck));
        let wait = wait.filter(|wait| *wait < left);
        // Asking a fallback is quicker than a long wait for the same host.
        let may_fall_back = wait.is_none_or(|wait| wait > retry::LONGEST_DELAY) && !left.is_zero();
        let fallback = result.err().filter(|_| may_fall_back).and_then(|it| self.next_fallback(it));
        #[cfg(feature = "confidence")]
        let sequel = wait.is_none().then(|| self.sequel(result, left)).flatten();

        let is_retried = wait.is_some() || fallback.is_some();
        #[cfg(feature = "confidence")]
        let is_retried = is_retried || matches!(sequel, Some(poll::Sequel::Fallback(_)));
        let record = Attempt {
            status,
            duration: clock.steady - attempt.began,
            is_retried,
            ..self.turn.record(result)
        };
        #[cfg(feature = "tracing")]
        attempt.span.end(&record, usage, result.ok().and_then(|reply| reply.model.as_deref()));
        self.options.observe(&record);

        #[cfg(feature = "confidence")]
        if let Some(sequel) = sequel {
            self.go_on_with(sequel);
            return None;
        }
        match (outcome, fallback, wait) {
            (Ok(reply), ..) => Some(Step::Yield(Ok(Update::Done(self.totalled(reply))))),
            (Err(Failure { error, .. }), Some(position), _) => {
                if error.is_transient() {
                    self.fallback_cause.get_or_insert(error);
                }
                self.fall_back(position);
                None
            }
            (_, None, Some(Duration::ZERO)) => None,
            (_, None, Some(wait)) => {
                let wait = retry::spread(wait, left, self.options.random());
                self.place.rest(wait, clock.steady);
                Some(Step::Do(Io::Sleep(wait)))
            }
            (Err(failure), None, None) => {
                let mut error = self.with_totals(failure.into_error());
                error.0.call.fallback_cause =
                    self.fallback_cause.take().map(|it| self.with_totals(it));
                Some(Step::Yield(Err(error)))
            }
        }
    }

    /// Prepares another attempt at the same host if one can help, and returns how long to wait before
    /// it. A 429 that `is_bad_luck` is retried beyond the limit.
    fn recover(
        &mut self,
        failure: &Failure,
        headers: &HeaderMap,
        is_bad_luck: bool,
    ) -> Option<Duration> {
        if self.turn.amend(failure, self.options.reasks) {
            return Some(Duration::ZERO);
        }
        let error = &failure.error;
        let is_too_long = error.retry_after().is_some_and(|it| it > self.options.max_retry_after);
        if is_too_long || !retry::is_worth_it(error, headers) {
            return None;
        }
        let backoff = self.turn.retry(error, self.options.retries, is_bad_luck)?;
        Some(error.retry_after().unwrap_or(backoff))
    }

    /// The position of the fallback to ask after `error`, if another host could help.
    fn next_fallback(&self, error: &Error) -> Option<usize> {
        if self.turn.has_shown {
            return None;
        }
        self.route.next_fallback(&self.turn.query, error, &self.options)
    }

    fn fall_back(&mut self, position: usize) {
        let query = self.route.fall_back(&self.turn.query, position);
        self.turn.move_to(query);
        #[cfg(feature = "confidence")]
        self.poll.take();
        self.place.move_to(&self.turn.query, &self.options);
    }

    fn totalled(&self, mut reply: Reply<()>) -> Reply<()> {
        reply.usage = self.totals.usage.unwrap_or_default();
        reply.attempts = self.totals.attempts;
        reply.is_usage_complete = self.totals.is_usage_complete;
        reply
    }

    fn with_totals(&self, mut error: Error) -> Error {
        error.0.call.usage = self.totals.usage;
        error.0.call.attempts = self.totals.attempts;
        error
    }
}

pub(crate) fn timed_out(cause: io::Error) -> Error {
    let next_step = "send it again, or raise the client's timeouts";
    Error::new(ErrorKind::Timeout, "no whole response came in time", next_step).with_source(cause)
}
