//! The state of one call, from its first request to a value or a last error. It does no I/O: a
//! driver asks for the next [`Step`], takes it, and reports what came of it.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};
use std::{io, mem};

use http::HeaderMap;
use http::response::Parts;

use super::network::Proxy;
use super::span::Span;
use super::update::Update;
use super::{Attempt, Options, broken, retry};
use crate::api::limit::token_limit;
use crate::api::stream::{Event, Receiver};
use crate::api::{Api, wire};
use crate::request::mode::Mode;
use crate::request::tools::ToolsFor;
use crate::{Error, ErrorKind, Reply, Request, Usage};

/// Anthropic's SDK expects a longer reply than this to take over ten minutes, in which a
/// connection that carries nothing is often cut.
const MOST_TOKENS_UNSTREAMED: u32 = 21_333;

pub(super) enum Step<V> {
    /// Send this, and report to [`Call::opened`].
    Send(http::Request<Vec<u8>>),
    /// Read from the response's body, and report to [`Call::received`].
    Read,
    Sleep(Duration),
    /// Give this to the caller. An error or a reply is the last.
    Yield(Result<Update<V>, Error>),
}

#[derive(Clone, Copy)]
pub(super) struct Clock {
    pub(super) wall: SystemTime,
    pub(super) steady: Instant,
}

enum State {
    Ready,
    Receiving(Box<Receiver>),
    /// With the transport's error, if that ended it.
    Received(Box<Receiver>, Option<io::Error>),
    Unanswered(io::Error),
}

pub(super) struct Call<'a, A, T, K, M> {
    api: Arc<A>,
    pub(super) options: Options,
    request: Cow<'a, Request<T, K, M>>,
    /// How many turns the caller's own request has.
    given_turns: usize,
    /// Whether the response is asked for as a stream.
    is_streamed: bool,
    /// What the caller has yet to be given, if it wants events.
    events: Option<VecDeque<Event>>,
    /// The caller has seen output, which another attempt would contradict.
    has_shown: bool,
    state: State,
    /// When the first attempt began, and when the last one did.
    started: Option<(Instant, Instant)>,
    /// The proxy that may have written the last response itself.
    proxy: Option<Proxy>,
    span: Span,
    attempts: u32,
    /// Since the model last answered.
    retries: u32,
    reasks: u32,
    usage: Option<Usage>,
}

impl<'a, A: Api, T, K: ToolsFor<A::Provider>, M: Mode<T, A::Provider>> Call<'a, A, T, K, M> {
    pub(super) fn new(
        api: &Arc<A>,
        options: &Options,
        request: Cow<'a, Request<T, K, M>>,
        wants_events: bool,
    ) -> Self {
        Self {
            api: Arc::clone(api),
            options: options.clone(),
            given_turns: request.conversation.messages.len(),
            is_streamed: wants_events
                || token_limit(&request.conversation) > Some(MOST_TOKENS_UNSTREAMED),
            request,
            events: wants_events.then(VecDeque::new),
            has_shown: false,
            state: State::Ready,
            started: None,
            proxy: None,
            span: Span::none(),
            attempts: 0,
            retries: 0,
            reasks: 0,
            usage: None,
        }
    }

    pub(super) fn step(&mut self, clock: Clock) -> Step<K::Outcome<T>> {
        if let Some(event) = self.events.as_mut().and_then(VecDeque::pop_front) {
            self.has_shown |= !matches!(event, Event::Usage(_));
            return Step::Yield(Ok(Update::Event(event)));
        }
        match mem::replace(&mut self.state, State::Ready) {
            State::Ready => self
                .begin(clock)
                .map_or_else(|error| Step::Yield(Err(self.with_totals(error))), Step::Send),
            // A transport's own timeout never fires while the server keeps sending.
            State::Receiving(receiver) if self.time_left(clock.steady).is_zero() => {
                self.state = State::Received(receiver, Some(io::ErrorKind::TimedOut.into()));
                self.step(clock)
            }
            State::Receiving(receiver) => {
                self.state = State::Receiving(receiver);
                Step::Read
            }
            State::Unanswered(cause) => {
                let error = self.transport_error(cause, clock.steady);
                self.end(Err(error), None, &HeaderMap::new(), clock)
            }
            State::Received(receiver, cause) => {
                let broken = cause.map(|cause| self.transport_error(cause, clock.steady));
                let (status, headers) = (receiver.status, receiver.headers.clone());
                let outcome = receiver.finish(&self.request.conversation, broken, |response| {
                    self.span.answered(self.api.endpoint(), response);
                    self.api.decode(&self.request, response)
                });
                let outcome = outcome.map_err(|error| match self.proxy.take() {
                    Some(proxy) => broken::through(&proxy, error),
                    None => error,
                });
                self.end(outcome, Some(status), &headers, clock)
            }
        }
    }

    /// How long the attempt may still take.
    pub(super) fn time_left(&self, now: Instant) -> Duration {
        let spent = self.started.map_or(Duration::ZERO, |(_, attempt)| now - attempt);
        let own = if self.is_streamed { Duration::MAX } else { self.options.read_timeout };
        own.saturating_sub(spent).min(self.time_to_deadline(now))
    }

    fn time_to_deadline(&self, now: Instant) -> Duration {
        let spent = self.started.map_or(Duration::ZERO, |(call, _)| now - call);
        self.options.call_limit().saturating_sub(spent)
    }

    /// How long a silence in the response may be, if that has a limit of its own.
    pub(super) fn idle_limit(&self) -> Option<Duration> {
        self.is_streamed.then(|| self.options.idle_limit())
    }

    fn transport_error(&self, cause: io::Error, now: Instant) -> Error {
        match broken::error(cause) {
            error if error.kind() == ErrorKind::Timeout && self.time_to_deadline(now).is_zero() => {
                let problem = format!("the call took over {:?}", self.options.call_limit());
                error.reworded(problem, "ask for less, or raise the client's deadline")
            }
            error => error,
        }
    }

    /// Whether the response's body is still needed.
    pub(super) fn is_receiving(&self) -> bool {
        matches!(self.state, State::Receiving(_))
    }

    pub(super) fn opened(&mut self, head: io::Result<Parts>) {
        self.state = match head {
            Ok(mut head) => {
                self.proxy = head.extensions.remove();
                let mut receiver =
                    Receiver::new(self.api.endpoint(), head.status, head.headers, self.is_streamed);
                receiver.max_bytes = self.options.max_response_bytes;
                receiver.expect(M::KIND);
                State::Receiving(Box::new(receiver))
            }
            Err(cause) => State::Unanswered(cause),
        };
    }

    /// `None` is the end of the body.
    pub(super) fn received(&mut self, chunk: io::Result<Option<&[u8]>>) {
        let State::Receiving(mut receiver) = mem::replace(&mut self.state, State::Ready) else {
            unreachable!("a read follows `Step::Read`")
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

    /// Each attempt is encoded anew, as a token may have expired.
    fn begin(&mut self, clock: Clock) -> Result<http::Request<Vec<u8>>, Error> {
        let endpoint = self.api.endpoint();
        let outgoing = wire::encode(
            endpoint,
            &wire::plan::<T, K, M, A::Provider>(endpoint, &self.request, self.is_streamed)?,
        )?;
        self.attempts += 1;
        self.started = Some((self.started.map_or(clock.steady, |(call, _)| call), clock.steady));
        self.span = Span::begin(endpoint, &self.request.conversation, self.attempts);
        Ok(outgoing)
    }

    fn end(
        &mut self,
        mut outcome: Result<Reply<K::Outcome<T>>, Error>,
        status: Option<http::StatusCode>,
        headers: &HeaderMap,
        clock: Clock,
    ) -> Step<K::Outcome<T>> {
        let usage = outcome.as_ref().map_or_else(Error::usage, |reply| Some(reply.usage));
        self.usage = Usage::sum_known(self.usage, usage);
        if let Some(results) = outcome.as_mut().ok().and_then(|reply| K::results(&mut reply.value))
        {
            // The model's signatures are over the turns that asked it again, too.
            results.turns.splice(
                ..0,
                self.request.conversation.messages[self.given_turns..].iter().cloned(),
            );
        }
        let wait =
            outcome.as_mut().err().and_then(|error| self.recover(error, headers, clock.wall));
        let wait = wait.filter(|wait| *wait < self.time_to_deadline(clock.steady));

        let attempt = Attempt {
            number: self.attempts,
            model: &self.request.conversation.model,
            error: outcome.as_ref().err(),
            status,
            usage: usage.unwrap_or_default(),
            duration: self.started.map(|(_, attempt)| clock.steady - attempt).unwrap_or_default(),
            is_retried: wait.is_some(),
        };
        self.span.end(&attempt, outcome.as_ref().ok().and_then(|reply| reply.model.as_deref()));
        if let Some(observer) = &self.options.on_attempt {
            observer(&attempt);
        }

        match (outcome, wait) {
            (_, Some(Duration::ZERO)) => self.step(clock),
            (_, Some(wait)) => Step::Sleep(wait),
            (Ok(reply), None) => Step::Yield(Ok(Update::Done(Reply {
                usage: self.usage.unwrap_or_default(),
                attempts: self.attempts,
                ..reply
            }))),
            (Err(error), None) => Step::Yield(Err(self.with_totals(error))),
        }
    }

    /// Prepares another attempt if one can help, and returns how long to wait before it.
    fn recover(
        &mut self,
        error: &mut Error,
        headers: &HeaderMap,
        now: SystemTime,
    ) -> Option<Duration> {
        error.0.retry_after =
            retry::hint(headers, now).or(error.retry_after()).filter(|wait| !wait.is_zero());
        // Neither a turn that goes on nor a request that was refused contradicts what was shown.
        if error.0.resend.is_some() {
            (self.request, self.retries) = (Cow::Owned(self.request.ask_again(error)?), 0);
            return Some(Duration::ZERO);
        }
        if self.has_shown {
            return None;
        }
        let falls_back = self.request.conversation.can_fall_back(error);
        if (falls_back || self.reasks < self.options.reasks)
            && let Some(request) = self.request.ask_again(error)
        {
            (self.request, self.retries) = (Cow::Owned(request), 0);
            self.reasks += u32::from(!falls_back);
            return Some(Duration::ZERO);
        }
        let is_too_long =
            error.retry_after().is_some_and(|wait| wait > self.options.max_retry_after);
        if self.retries == self.options.retries
            || is_too_long
            || !retry::is_worth_it(error, headers)
        {
            return None;
        }
        self.retries += 1;
        Some(error.retry_after().unwrap_or_else(|| retry::backoff(self.retries - 1)))
    }

    fn with_totals(&self, mut error: Error) -> Error {
        (error.0.usage, error.0.attempts) = (self.usage, self.attempts);
        error
    }
}
