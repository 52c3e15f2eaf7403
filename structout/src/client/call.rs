//! The state of one call, from its first request to a value or a last error. It does no I/O.

use std::borrow::Cow;
use std::time::{Duration, SystemTime};

use http::HeaderMap;

use super::span::Span;
use super::{Attempt, Options, retry};
use crate::api::Api;
use crate::mode::Mode;
use crate::tools::ToolsFor;
use crate::{Error, Reply, Request, Usage};

pub(super) type Exchange = Result<http::Response<Vec<u8>>, Error>;

pub(super) enum Next<T> {
    Done(Result<Reply<T>, Error>),
    /// Wait so long, and then make another attempt.
    Again(Duration),
}

/// What a driver's clock says as an attempt ends.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    pub(super) now: SystemTime,
    pub(super) elapsed: Duration,
}

pub(super) struct Call<'a, A, T, K, M> {
    api: &'a A,
    options: &'a Options,
    request: Cow<'a, Request<T, K, M>>,
    /// How many turns the caller's own request has.
    given_turns: usize,
    span: Span,
    attempts: u32,
    /// Since the model last answered.
    retries: u32,
    reasks: u32,
    usage: Option<Usage>,
}

impl<'a, A: Api, T, K: ToolsFor<A::Provider>, M: Mode<T, A::Provider>> Call<'a, A, T, K, M> {
    pub(super) fn new(api: &'a A, options: &'a Options, request: &'a Request<T, K, M>) -> Self {
        Self {
            api,
            options,
            request: Cow::Borrowed(request),
            given_turns: request.conversation.messages.len(),
            span: Span::none(),
            attempts: 0,
            retries: 0,
            reasks: 0,
            usage: None,
        }
    }

    /// The request of the next attempt. Each is encoded anew, as a token may have expired.
    pub(super) fn begin(&mut self) -> Result<http::Request<Vec<u8>>, Error> {
        let outgoing = self.api.encode(&self.request).map_err(|error| self.with_totals(error))?;
        self.attempts += 1;
        self.span = Span::begin(self.api.endpoint(), &self.request.conversation, self.attempts);
        Ok(outgoing)
    }

    pub(super) fn end(&mut self, exchange: Exchange, clock: Clock) -> Next<K::Outcome<T>> {
        let (mut outcome, status, headers) = match exchange {
            Ok(response) => (
                self.api.decode(&self.request, &response),
                Some(response.status()),
                response.into_parts().0.headers,
            ),
            Err(error) => {
                let status = error.status();
                (Err(error), status, HeaderMap::new())
            }
        };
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
            outcome.as_mut().err().and_then(|error| self.recover(error, &headers, clock.now));

        let model = &self.request.conversation.model;
        let attempt = Attempt {
            number: self.attempts,
            model,
            error: outcome.as_ref().err(),
            status,
            usage: usage.unwrap_or_default(),
            duration: clock.elapsed,
            is_retried: wait.is_some(),
        };
        self.span.end(&attempt, outcome.as_ref().ok().and_then(|reply| reply.model.as_deref()));
        if let Some(observer) = &self.options.on_attempt {
            observer(&attempt);
        }

        match (outcome, wait) {
            (_, Some(wait)) => Next::Again(wait),
            (Ok(reply), None) => Next::Done(Ok(Reply {
                usage: self.usage.unwrap_or_default(),
                attempts: self.attempts,
                ..reply
            })),
            (Err(error), None) => Next::Done(Err(self.with_totals(error))),
        }
    }

    /// Prepares another attempt if one can help, and returns how long to wait before it.
    fn recover(
        &mut self,
        error: &mut Error,
        headers: &HeaderMap,
        now: SystemTime,
    ) -> Option<Duration> {
        if self.reasks < self.options.reasks
            && let Some(request) = self.request.ask_again(error)
        {
            (self.request, self.retries) = (Cow::Owned(request), 0);
            self.reasks += 1;
            return Some(Duration::ZERO);
        }
        error.0.retry_after =
            retry::hint(headers, now).or(error.retry_after()).filter(|wait| !wait.is_zero());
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
