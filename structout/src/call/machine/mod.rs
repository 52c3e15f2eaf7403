//! The state of one call, from its first request to a value or a last error. It does no I/O: a
//! driver asks for the next [`Step`], takes it, and reports what came of it.

mod fallback;
mod options;
mod pace;
mod proxy;
pub(crate) mod retry;
#[cfg(feature = "tracing")]
mod span;
mod tools;

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};
use std::{io, mem};

use http::HeaderMap;
use http::response::Parts;

pub(crate) use self::fallback::Fallback;
pub(crate) use self::options::Opaque;
pub use self::options::{Attempt, Options};
pub(crate) use self::pace::Pace;
use self::pace::Slot;
pub(crate) use self::proxy::Via;
pub(crate) use self::tools::Run;
use super::{Decode, Query, Receiver, Response, again};
use crate::error::secrets;
use crate::providers::endpoint::Endpoint;
use crate::providers::protocol::stream::Event;
use crate::read::Awaited;
use crate::request::conversation::{Ability, Conversation};
use crate::request::tools::Results;
use crate::{CheckError, Error, ErrorKind, Reply, Usage};

/// Anthropic's SDK expects a longer reply than this to take over ten minutes, in which a
/// connection that carries nothing is often cut.
const MOST_TOKENS_UNSTREAMED: u32 = 21_333;
/// A 429 uses up no retry while other calls get through, but only this many times. After that, the
/// request itself is taken to be the cause.
const MOST_FREE_RETRIES: u32 = 6;

/// An item of a client's stream. The last is [`Done`](Self::Done) or an error.
///
/// ```
/// # #[cfg(feature = "blocking")] {
/// use structout::{Request, api, blocking::Client, stream::Update, testing::Script};
///
/// #[derive(serde::Deserialize, structout::StructuredOutput, structout::Streamable)]
/// struct Book { title: String }
///
/// let script = Script::new().answer_in_pieces([r#"{"title":"Du"#, r#"ne"}"#]);
/// let client = Client::new(api::Anthropic::new("key")).transport(script);
///
/// let mut stream = client.stream(&Request::<Book>::new("claude-opus-5").user("Name a book."));
/// let mut drafts = Vec::new();
/// while let Some(update) = stream.next() {
///     match update? {
///         Update::Event(_) => drafts.extend(stream.partial().title.clone()),
///         Update::Done(reply) => assert_eq!(reply.value.title, "Dune"),
///     }
/// }
/// assert_eq!(drafts[..2], ["Du", "Dune"]);
/// # }
/// # Ok::<(), structout::Error>(())
/// ```
#[derive(Debug)]
pub enum Update<V> {
    /// Something has arrived, and the stream's partial value is up to date with it.
    Event(Event),
    /// The whole, validated reply.
    Done(Reply<V>),
}

impl<V> Update<V> {
    pub(crate) fn into_reply(self) -> Option<Reply<V>> {
        if let Self::Done(reply) = self { Some(reply) } else { None }
    }

    pub(crate) fn into_last(self) -> Reply<V> {
        self.into_reply().expect("no events were asked for")
    }
}

#[allow(clippy::large_enum_variant, reason = "A box would cost an allocation for each event.")]
pub(crate) enum Step<V> {
    Do(Io),
    /// Give this to the caller. An error or a reply ends the call.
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
    Check(Awaited),
}

#[derive(Clone, Copy)]
pub(crate) struct Clock {
    pub(crate) wall: SystemTime,
    pub(crate) steady: Instant,
}

enum State {
    Ready,
    Receiving(Box<Receiver>),
    /// The response has ended. The error is the transport's, if that is what ended it.
    Received(Box<Receiver>, Option<Error>),
    Unanswered(Error),
    /// The answer's async checks are being awaited. This holds the response, the error that its
    /// first decoding ended in, and the verdict once it has come.
    Checking(Box<Response>, Error, Option<Result<(), CheckError>>),
    /// The request cannot be sent, for this reason.
    Failed(Error),
    /// A handler is running the model's calls. The error is set once a handler has ended the loop.
    Handling(Results, Option<Error>),
}

type Decoding<'a> = &'a mut dyn FnMut(&Query<'_>, &Response) -> Result<Reply<()>, Error>;

pub(crate) struct Machine {
    pub(crate) options: Options,
    /// The conversation as the caller and its tools left it.
    asked: Conversation,
    first: Endpoint,
    fallbacks: Arc<[Fallback]>,
    pace: Arc<Pace>,
    /// The time that the pace has given to the request that is waiting or on its way.
    slot: Option<Slot>,
    /// When the last wait was due to end. A transport for tests does not really sleep, so this can
    /// be later than the clock.
    rested: Option<Instant>,
    /// What the current attempt asks.
    query: Query<'static>,
    /// The current attempt's headers, to keep their secrets out of errors. An authorizing function
    /// can give each request another secret.
    sent: HeaderMap,
    /// The events that the caller has yet to get, or `None` if it wants none.
    events: Option<VecDeque<Event>>,
    state: State,
    /// The place of the model's turn in a tool loop, from 1.
    steps: u32,
    turn: Tries,
    proxy: Option<Via>,
    #[cfg(feature = "tracing")]
    span: Option<span::Span>,
    attempts: u32,
    usage: Option<Usage>,
    is_usage_complete: bool,
}

/// The attempts so far at getting one turn from the model.
#[derive(Default)]
struct Tries {
    /// When the first attempt began, and when the last one did.
    started: Option<(Instant, Instant)>,
    attempts: u32,
    /// This count and the next two start again from zero at each fallback.
    retries: u32,
    free_retries: u32,
    reasks: u32,
    /// The host's count of answers when this call last got a 429. If the count has grown by the
    /// next 429, other calls are getting through.
    answers_at_limit: Option<u64>,
    /// In a job, the transient error that first sent the call to a fallback.
    setback: Option<Error>,
    /// The caller has seen output, which another attempt would contradict.
    has_shown: bool,
    calls: tools::Calls,
}

impl Machine {
    pub(crate) fn new(
        query: Query<'_>,
        options: &Options,
        fallbacks: &Arc<[Fallback]>,
        pace: &Arc<Pace>,
        wants_events: bool,
    ) -> Self {
        Self {
            options: options.clone(),
            asked: query.conversation.clone().into_owned(),
            first: query.endpoint.clone().into_owned(),
            fallbacks: Arc::clone(fallbacks),
            pace: Arc::clone(pace),
            slot: None,
            rested: None,
            sent: HeaderMap::new(),
            query: query.into_owned(),
            events: wants_events.then(VecDeque::new),
            state: State::Ready,
            steps: 1,
            turn: Tries::default(),
            proxy: None,
            #[cfg(feature = "tracing")]
            span: None,
            attempts: 0,
            usage: None,
            is_usage_complete: true,
        }
    }

    /// Advances to the next step. The decoded value is kept here and `advance` sees only `()`, so
    /// that the machine is compiled once for all output types.
    pub(crate) fn step<V>(&mut self, clock: Clock, decode: Decode<V>) -> Step<V> {
        let mut value = None;
        let step = self.advance(clock, &mut |query, response| {
            let (read, reply) = decode(query, response)?.replace(());
            value = Some(read);
            Ok(reply)
        });
        match step {
            Step::Do(io) => Step::Do(io),
            Step::Yield(update) => Step::Yield(update.map(|update| match update {
                Update::Event(event) => Update::Event(event),
                Update::Done(reply) => Update::Done(reply.replace(value.expect("it was read")).1),
            })),
        }
    }

    fn advance(&mut self, clock: Clock, decode: Decoding<'_>) -> Step<()> {
        loop {
            if let Some(event) = self.events.as_mut().and_then(VecDeque::pop_front) {
                self.turn.has_shown |=
                    !matches!(event, Event::Usage(_) | Event::Restart | Event::ToolResult { .. });
                self.turn.calls.observe(&event);
                return Step::Yield(Ok(Update::Event(event)));
            }
            let step = match mem::replace(&mut self.state, State::Ready) {
                State::Ready => self.begin(clock),
                // The deadline is checked here, as a transport's own timeout never fires while the
                // server keeps sending.
                State::Receiving(receiver) if self.time_left(clock.steady).is_zero() => {
                    self.state =
                        State::Received(receiver, Some(timed_out(io::ErrorKind::TimedOut.into())));
                    None
                }
                State::Receiving(receiver) => {
                    self.state = State::Receiving(receiver);
                    Some(Step::Do(Io::Read))
                }
                State::Handling(results, stop) => self
                    .next_turn(results, stop)
                    .map(|error| Step::Yield(Err(self.with_totals(error)))),
                State::Failed(error) => Some(Step::Yield(Err(error))),
                State::Unanswered(error) => self.end(Err(error), None, &HeaderMap::new(), clock),
                State::Received(receiver, broken) => {
                    let (status, headers) = (receiver.status, receiver.headers.clone());
                    let mut kept = None;
                    let mut outcome = receiver.finish(&self.query, broken, |response| {
                        #[cfg(feature = "tracing")]
                        self.span.iter().for_each(|span| span.answered(&self.query, response));
                        kept = self.query.conversation.checks.has_async().then(|| response.clone());
                        decode(&self.query, response)
                    });
                    match (outcome.as_mut().err().and_then(Error::take_checks), kept, outcome) {
                        (Some(checks), Some(response), Err(unchecked)) => {
                            self.state = State::Checking(Box::new(response), unchecked, None);
                            Some(Step::Do(Io::Check(checks)))
                        }
                        (.., outcome) => self.end(outcome, Some(status), &headers, clock),
                    }
                }
                State::Checking(response, unchecked, verdict) => {
                    let verdict = verdict.expect("the driver has awaited the checks");
                    let outcome =
                        self.query.decode_checked(&response, unchecked, verdict, &mut *decode);
                    self.end(outcome, Some(response.status()), response.headers(), clock)
                }
            };
            if let Some(step) = step {
                return step;
            }
        }
    }

    /// Whether the response is asked for as a stream.
    fn is_streamed(&self) -> bool {
        let is_long = self.query.conversation.token_limit() > Some(MOST_TOKENS_UNSTREAMED);
        (self.events.is_some() || is_long) && self.query.can(Ability::Streams)
    }

    /// How long the attempt may still take.
    pub(crate) fn time_left(&self, now: Instant) -> Duration {
        let spent = self.turn.started.map_or(Duration::ZERO, |(_, attempt)| now - attempt);
        let own = if self.is_streamed() { Duration::MAX } else { self.options.read_timeout };
        own.saturating_sub(spent).min(self.time_to_deadline(now))
    }

    pub(crate) fn time_to_deadline(&self, now: Instant) -> Duration {
        let spent = self.turn.started.map_or(Duration::ZERO, |(call, _)| now - call);
        self.options.call_limit().saturating_sub(spent)
    }

    /// How long a silence in the response may be, if that has a limit of its own.
    pub(crate) fn idle_limit(&self) -> Option<Duration> {
        self.is_streamed().then(|| self.options.idle_limit())
    }

    /// Whether the response's body is still needed.
    pub(crate) fn is_receiving(&self) -> bool {
        matches!(self.state, State::Receiving(_))
    }

    pub(crate) fn opened(&mut self, head: Result<Parts, Error>) {
        self.state = head.map_or_else(State::Unanswered, |mut head| {
            self.proxy = head.extensions.remove();
            let mut receiver =
                Receiver::new(&self.query, head.status, head.headers, self.is_streamed());
            receiver.max_bytes = self.options.max_response_bytes;
            State::Receiving(Box::new(receiver))
        });
    }

    /// Takes the result of a read, in which `None` is the end of the body.
    pub(crate) fn received(&mut self, chunk: Result<Option<&[u8]>, Error>) {
        let State::Receiving(mut receiver) = mem::replace(&mut self.state, State::Ready) else {
            unreachable!("a read follows `Io::Read`")
        };
        match chunk {
            Ok(Some(bytes)) => receiver.push(bytes),
            Ok(None) if self.events.is_some() => receiver.announce_whole(),
            _ => {}
        }
        if let Some(events) = &mut self.events {
            events.extend(receiver.events.drain(..));
        }
        self.state = match chunk {
            Ok(Some(_)) if !receiver.is_over() => State::Receiving(receiver),
            chunk => State::Received(receiver, chunk.err()),
        };
    }

    #[cfg(feature = "client")]
    pub(crate) fn checked(&mut self, verdict: Result<(), CheckError>) {
        let State::Checking(.., place) = &mut self.state else {
            unreachable!("a verdict follows `Io::Check`")
        };
        *place = Some(verdict);
    }

    fn paced<T>(&self, now: Instant, act: impl FnOnce(&mut pace::Host) -> T) -> T {
        self.pace.of(self.query.position, self.rested.map_or(now, |at| at.max(now)), act)
    }

    /// Returns how long the request must wait for its slot in the pace. It fails if the wait would
    /// pass the deadline, or is long and a fallback can be asked instead.
    fn wait_for_turn(&mut self, now: Instant) -> Result<Duration, Error> {
        if self.slot.is_some_and(|slot| self.paced(now, |host| host.take(slot))) {
            return Ok(Duration::ZERO);
        }
        let queue = self.paced(now, |host| host.queue());
        let is_too_late =
            !queue.is_zero() && !self.options.is_in_job && queue >= self.time_to_deadline(now);
        if is_too_late || (queue > retry::LONGEST_DELAY && !self.fallbacks.is_empty()) {
            let problem =
                "the client is keeping to a rate limit, and this call's turn is too far off";
            let mut error = Error::new(ErrorKind::RateLimited, problem, "wait, then send it again");
            error.0.retry_after = Some(queue);
            if is_too_late || self.next_fallback(&error).is_some() {
                return Err(error);
            }
        }
        let tokens =
            self.options.tokens_per_minute.map_or(0, |_| self.query.conversation.input_tokens());
        let (slot, wait) = self.paced(now, |host| host.reserve(tokens, &self.options));
        (self.slot, self.rested) = (Some(slot), Some(slot.at));
        if wait.is_zero() { self.wait_for_turn(now) } else { Ok(wait) }
    }

    /// Starts an attempt, or a wait for one. Each attempt is encoded anew, as a token may have
    /// expired.
    fn begin(&mut self, Clock { steady: now, .. }: Clock) -> Option<Step<()>> {
        self.turn.started = Some((self.turn.started.map_or(now, |(call, _)| call), now));
        let outgoing = match self.wait_for_turn(now) {
            Ok(Duration::ZERO) => self.query.encode(self.is_streamed()),
            Ok(wait) => {
                if let (true, Some((call, _))) = (self.options.is_in_job, &mut self.turn.started) {
                    *call += wait;
                }
                return Some(Step::Do(Io::Sleep(wait)));
            }
            Err(error) => Err(error),
        };
        let outgoing = match outgoing {
            Ok(outgoing) => outgoing,
            Err(error) => {
                let Some(position) = self.next_fallback(&error) else {
                    return Some(Step::Yield(Err(self.with_totals(error))));
                };
                self.fall_back(position);
                return None;
            }
        };
        self.sent.clone_from(outgoing.headers());
        (self.attempts, self.turn.attempts) = (self.attempts + 1, self.turn.attempts + 1);
        #[cfg(feature = "tracing")]
        self.span.replace(span::Span::begin(&self.query, self.turn.attempts));
        Some(Step::Do(Io::Send(Box::new(outgoing))))
    }

    /// Ends an attempt, and decides whether to wait, fall back or finish. Returns `None` if another
    /// attempt follows at once.
    fn end(
        &mut self,
        outcome: Result<Reply<()>, Error>,
        status: Option<http::StatusCode>,
        headers: &HeaderMap,
        clock: Clock,
    ) -> Option<Step<()>> {
        let left = self.time_to_deadline(clock.steady);
        let mut outcome = outcome.map_err(|error| self.explained(error, left));
        let usage = retry::reported_usage(&outcome);
        let is_perhaps_billed = retry::has_unknown_cost(&outcome);
        self.is_usage_complete &= !is_perhaps_billed;
        self.usage = self.usage.into_iter().chain(usage).reduce(|sum, more| sum + more);
        if let Err(error) = &mut outcome {
            let hint = retry::hint(headers, clock.wall).or(error.retry_after());
            error.0.retry_after = hint.filter(|wait| !wait.is_zero());
        }
        let answered = usage.or(outcome.is_ok().then(Usage::default));
        let is_free = self.tell_pace(outcome.as_ref().err(), answered, clock.steady);
        let wait = outcome.as_ref().err().and_then(|error| self.recover(error, headers, is_free));
        let wait = wait.filter(|wait| *wait < left);
        // Asking a fallback is quicker than a long wait for the same host.
        let may_fall_back = wait.is_none_or(|wait| wait > retry::LONGEST_DELAY) && !left.is_zero();
        let fallback =
            outcome.as_ref().err().filter(|_| may_fall_back).and_then(|it| self.next_fallback(it));

        let attempt = Attempt {
            number: self.turn.attempts,
            host: self.query.endpoint.service.name,
            model: &self.query.conversation.model,
            error: outcome.as_ref().err(),
            status,
            usage: usage.unwrap_or_default(),
            duration: self.turn.started.map(|(_, began)| clock.steady - began).unwrap_or_default(),
            is_perhaps_billed,
            is_retried: wait.is_some() || fallback.is_some(),
        };
        #[cfg(feature = "tracing")]
        if let Some(span) = self.span.take() {
            span.end(
                &attempt,
                usage,
                outcome.as_ref().ok().and_then(|reply| reply.model.as_deref()),
            );
        }
        self.options.observe(&attempt);

        if let Some(position) = fallback {
            let setback = outcome.err().filter(|it| self.options.is_in_job && it.is_transient());
            self.turn.setback = self.turn.setback.take().or(setback);
            self.fall_back(position);
            return None;
        }
        match (outcome, wait) {
            (_, Some(Duration::ZERO)) => None,
            (_, Some(wait)) => {
                let wait = retry::spread(wait, left);
                self.rested =
                    self.rested.max(Some(clock.steady)).and_then(|at| at.checked_add(wait));
                Some(Step::Do(Io::Sleep(wait)))
            }
            (Ok(mut reply), None) => {
                (reply.usage, reply.attempts) = (self.usage.unwrap_or_default(), self.attempts);
                reply.is_usage_complete = self.is_usage_complete;
                Some(Step::Yield(Ok(Update::Done(reply))))
            }
            (Err(error), None) => {
                // If a fallback rejects the request, the earlier transient error is reported. A
                // journal would take the rejection as final, though the earlier host may answer
                // later.
                let is_rejected =
                    matches!(error.kind(), ErrorKind::BadRequest | ErrorKind::TooLarge);
                let error = self.turn.setback.take().filter(|_| is_rejected).unwrap_or(error);
                Some(Step::Yield(Err(self.with_totals(error))))
            }
        }
    }

    /// Rewords `error` to name the deadline or the proxy where that is to blame, and hides its
    /// secrets.
    fn explained(&mut self, mut error: Error, time_left: Duration) -> Error {
        if error.kind() == ErrorKind::Timeout && error.0.source.is_some() && time_left.is_zero() {
            let problem = format!("the call took over {:?}", self.options.call_limit());
            error = error.reworded(problem, "ask for less, or raise the client's deadline");
        }
        let redact = |text: &str| secrets::without_headers(text.into(), &self.sent).into_owned();
        let error = self.query.hide(error.redacted(redact));
        self.proxy.take().into_iter().fold(error, |error, via| proxy::through(via, error))
    }

    /// Reports an attempt's outcome to the pace. Returns true for a 429 that came while other calls
    /// got through, which is bad luck and so uses up no retry.
    fn tell_pace(&mut self, error: Option<&Error>, usage: Option<Usage>, now: Instant) -> bool {
        let (slot, options) = (self.slot.take().expect("it was sent in a slot"), &self.options);
        let Some(error) =
            error.filter(|it| it.kind() == ErrorKind::RateLimited && it.is_transient())
        else {
            if let Some(usage) = usage {
                self.paced(now, |host| host.settle(slot, usage.total(), options));
            }
            return false;
        };
        // A `retry-after` that is too long for this call to wait for must not hold up other calls
        // either.
        let hint = error
            .retry_after()
            .filter(|wait| *wait <= options.max_retry_after.min(options.call_limit()));
        let (answers, is_passed) = self.paced(now, |host| {
            let is_passed = self.turn.answers_at_limit.is_some_and(|before| before < host.answers);
            host.forget(slot);
            // If other calls get through, a request that is refused again and again must not slow
            // them down each time.
            if !is_passed {
                let hint = hint.map(|wait| wait.min(Duration::from_secs(86_400)));
                host.slow_down(slot, hint, options);
            }
            (host.answers, is_passed)
        });
        self.turn.answers_at_limit = Some(answers);
        is_passed && self.turn.free_retries < MOST_FREE_RETRIES
    }

    /// Prepares another attempt if one can help, and returns how long to wait before it.
    fn recover(&mut self, error: &Error, headers: &HeaderMap, is_free: bool) -> Option<Duration> {
        let Self { query, turn, options, .. } = self;
        // An adjusted request is sent even after output was shown, since a paused turn only goes
        // on, and a refused request gave no output to contradict.
        let mut next = again::adjusted(&query.conversation, query.output.prompted.is_some(), error);
        if next.is_none() && !turn.has_shown && turn.reasks < options.reasks {
            next = again::corrected(&query.conversation, error);
            turn.reasks += u32::from(next.is_some());
        }
        if let Some(next) = next {
            query.conversation = Cow::Owned(next);
            return Some(Duration::ZERO);
        }
        let is_too_long = error.retry_after().is_some_and(|wait| wait > options.max_retry_after);
        if turn.has_shown
            || (turn.retries == options.retries && !is_free)
            || is_too_long
            || !retry::is_worth_it(error, headers)
        {
            return None;
        }
        let wait = error.retry_after().unwrap_or_else(|| retry::backoff(turn.retries));
        turn.retries += u32::from(!is_free);
        turn.free_retries += u32::from(is_free);
        Some(wait)
    }

    fn with_totals(&self, mut error: Error) -> Error {
        (error.0.usage, error.0.attempts) = (self.usage, self.attempts);
        error
    }
}

pub(crate) fn timed_out(cause: io::Error) -> Error {
    let next_step = "send it again, or raise the client's timeouts";
    Error::new(ErrorKind::Timeout, "no whole response came in time", next_step).with_source(cause)
}
