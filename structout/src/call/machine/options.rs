use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use http::StatusCode;
use structout_core::text::mix;

use super::retry;
use crate::{Error, Usage};

/// The limits of a client, async or blocking.
///
/// ```
/// use std::time::Duration;
///
/// let options = structout::client::Options::new()
///     .retries(5)
///     .read_timeout(Duration::from_secs(60))
///     .on_attempt(|attempt| println!("{:?}", attempt.error.map(|error| error.kind())));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    pub(crate) retries: u32,
    pub(crate) reasks: u32,
    pub(super) max_steps: u32,
    #[cfg(feature = "client")]
    pub(crate) max_parallel_calls: usize,
    pub(super) max_retry_after: Duration,
    pub(crate) connect_timeout: Duration,
    pub(crate) read_timeout: Duration,
    idle_timeout: Option<Duration>,
    deadline: Option<Duration>,
    pub(crate) max_response_bytes: usize,
    pub(super) falls_back_on_refusal: bool,
    pub(super) requests_per_minute: Option<u32>,
    pub(super) tokens_per_minute: Option<u64>,
    pub(super) deadline_excludes_queue: bool,
    jitter: Option<Arc<AtomicU64>>,
    observers: Vec<Observer>,
}

/// Anthropic's SDK expects its longest reply, of 128,000 tokens, to take this long.
const DEFAULT_DEADLINE: Duration = Duration::from_secs(3600);

type Observer = Opaque<dyn Fn(&Attempt<'_>) + Send + Sync>;

impl Default for Options {
    fn default() -> Self {
        Self {
            retries: 2,
            reasks: 2,
            max_steps: 10,
            #[cfg(feature = "client")]
            max_parallel_calls: usize::MAX,
            max_retry_after: Duration::from_secs(120),
            connect_timeout: Duration::from_secs(10),
            // The official SDKs wait this long too. A reply that is not streamed sends nothing
            // until it is whole.
            read_timeout: Duration::from_secs(600),
            idle_timeout: None,
            deadline: None,
            max_response_bytes: crate::read::DEFAULT_MAX_BYTES,
            falls_back_on_refusal: false,
            requests_per_minute: None,
            tokens_per_minute: None,
            deadline_excludes_queue: false,
            jitter: None,
            observers: Vec::new(),
        }
    }
}

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// How often a request is sent again after a [transient](Error::is_transient) error, over a whole
    /// call. The default is 2.
    ///
    /// The rules are those of Anthropic's and OpenAI's SDKs. A request is sent again after a broken
    /// connection, a timeout, 408, 409, 429 or 5xx, and after a failure that came inside a 200. The
    /// header `x-should-retry` overrides that. A spent quota is never retried, nor is a response that
    /// failed on a policy or on its input.
    ///
    /// The wait is the server's: `retry-after-ms`, `retry-after` in seconds or as a date, or Gemini's
    /// `retryDelay`. One past [`max_retry_after`](Self::max_retry_after) or the deadline ends the call,
    /// with the wait in [`Error::retry_after`]. With none, it starts at 0.4 seconds and doubles up to
    /// 6.4. Each wait is made longer at random, by up to a quarter and at most five seconds.
    ///
    /// So by default a call makes at most five requests that can be billed, one and its `retries` and
    /// [`reasks`](Self::reasks), for each model that it asks. Going on with a paused turn, up to ten
    /// times, and leaving out a field or thinking that the server refuses count against neither. A 429
    /// can be [retried more often](crate::client#rate-limits).
    pub fn retries(self, retries: u32) -> Self {
        Self { retries, ..self }
    }

    /// How often a model is [asked again](crate::Request::ask_again) after an invalid answer. The default is 2.
    ///
    #[doc = include_str!("../../client/docs/reasks.md")]
    pub fn reasks(self, reasks: u32) -> Self {
        Self { reasks, ..self }
    }

    /// How many turns a model gets in a tool loop. It always gets one. The default is 10.
    pub fn max_steps(self, max_steps: u32) -> Self {
        Self { max_steps, ..self }
    }

    /// How many of a turn's tool calls [`run_parallel`](crate::Client::run_parallel) handles at a time.
    /// By default it handles all.
    ///
    /// # Panics
    ///
    /// If `calls` is 0.
    #[cfg(feature = "client")]
    #[track_caller]
    pub fn max_parallel_calls(self, calls: usize) -> Self {
        assert!(calls > 0, "a limit of 0 would let no call run");
        Self { max_parallel_calls: calls, ..self }
    }

    /// The longest `retry-after` that is waited for. A longer one ends the call, as an earlier
    /// retry would only fail. The default is two minutes.
    pub fn max_retry_after(self, max_retry_after: Duration) -> Self {
        Self { max_retry_after, ..self }
    }

    /// Limits the time to connect. The default is ten seconds.
    pub fn connect_timeout(self, connect_timeout: Duration) -> Self {
        Self { connect_timeout, ..self }
    }

    /// Limits an attempt that is not streamed, to the last byte of its response. The default is ten minutes.
    ///
    /// Leave room for a first request. A provider may compile a new schema into a grammar before it
    /// answers, which for Claude up to 5.5 takes from seconds to three minutes, and is kept for 24
    /// hours. A changed field, variant, order, enforced rule, set of tools or choice is compiled anew,
    /// and a changed description is not.
    pub fn read_timeout(self, read_timeout: Duration) -> Self {
        Self { read_timeout, ..self }
    }

    /// Limits each silence in a streamed response. The default is the
    /// [`read_timeout`](Self::read_timeout), as a model can think for minutes and send nothing.
    pub fn idle_timeout(self, idle_timeout: Duration) -> Self {
        Self { idle_timeout: Some(idle_timeout), ..self }
    }

    pub(super) fn idle_limit(&self) -> Duration {
        self.idle_timeout.unwrap_or(self.read_timeout)
    }

    /// Limits a whole call, streamed or not, with its retries, its waits and its asking again. In a
    /// tool loop it holds for each of the model's turns, and for each run of the handler. The default is one hour, or the
    /// [`read_timeout`](Self::read_timeout) if that is longer.
    pub fn deadline(self, deadline: Duration) -> Self {
        Self { deadline: Some(deadline), ..self }
    }

    /// Whether a call's [`deadline`](Self::deadline) stands still while the client holds the call back
    /// to keep to a rate limit. That suits a program whose own calls make the queue. By default it runs.
    pub fn deadline_excludes_queue(self, deadline_excludes_queue: bool) -> Self {
        Self { deadline_excludes_queue, ..self }
    }

    pub(crate) fn call_limit(&self) -> Duration {
        self.deadline.unwrap_or(self.read_timeout.max(DEFAULT_DEADLINE))
    }

    /// Limits a response's body. The default is 64 MiB.
    pub fn max_response_bytes(self, max_response_bytes: usize) -> Self {
        Self { max_response_bytes, ..self }
    }

    /// Whether a client's fallbacks are asked after a refusal too. By default a refusal stands.
    pub fn fall_back_on_refusal(self, falls_back_on_refusal: bool) -> Self {
        Self { falls_back_on_refusal, ..self }
    }

    /// Spaces the client's requests evenly, so that each host gets at most `limit` in a minute.
    ///
    /// # Panics
    ///
    /// If `limit` is 0.
    #[track_caller]
    pub fn requests_per_minute(self, limit: u32) -> Self {
        assert!(limit > 0, "a limit of 0 would let no request through");
        Self { requests_per_minute: Some(limit), ..self }
    }

    /// Spaces the client's requests so that each host gets about `limit` tokens in a minute, input and
    /// output together. A request's tokens are guessed from its length and from the last
    /// reply, and corrected when it ends.
    ///
    /// # Panics
    ///
    /// If `limit` is 0.
    #[track_caller]
    pub fn tokens_per_minute(self, limit: u64) -> Self {
        assert!(limit > 0, "a limit of 0 would let no request through");
        Self { tokens_per_minute: Some(limit), ..self }
    }

    /// Makes the random part of each wait before a retry repeatable, for a test or a simulation.
    pub fn jitter_seed(self, seed: u64) -> Self {
        Self { jitter: Some(Arc::new(AtomicU64::new(mix(0, seed)))), ..self }
    }

    pub(super) fn random(&self) -> u64 {
        let next =
            |counter: &Arc<AtomicU64>| mix(mix(0, counter.fetch_add(1, Ordering::Relaxed)), 0);
        self.jitter.as_ref().map_or_else(retry::random, next)
    }

    pub(crate) fn observe(&self, attempt: &Attempt<'_>) {
        for Opaque(observer) in &self.observers {
            observer(attempt);
        }
    }

    /// Calls `observer` as each attempt ends, for metrics. It comes after any that the options have.
    ///
    /// ```
    /// # #[cfg(feature = "blocking")] {
    /// use structout::client::Options;
    /// use structout::{ErrorKind, Request, api, blocking::Client, testing::Script};
    ///
    /// let (sender, outcomes) = std::sync::mpsc::channel();
    /// let options = Options::new().on_attempt(move |attempt| {
    ///     _ = sender.send(attempt.error.map(|error| error.kind()));
    /// });
    /// let script = Script::new().status(429, "Slow down.").answer("Hello.");
    /// let client = Client::with_options(api::Anthropic::new("key"), options).transport(script);
    ///
    /// client.send(&Request::text("claude-opus-5").user("Hi."))?;
    /// assert_eq!(Vec::from_iter(outcomes.try_iter()), [Some(ErrorKind::RateLimited), None]);
    /// # }
    /// # Ok::<(), structout::Error>(())
    /// ```
    pub fn on_attempt(mut self, observer: impl Fn(&Attempt<'_>) + Send + Sync + 'static) -> Self {
        self.observers.push(Opaque(Arc::new(observer)));
        self
    }
}

/// A function or a transport, which `Debug` does not look into.
pub(crate) struct Opaque<T: ?Sized>(pub(crate) Arc<T>);

impl<T: ?Sized> Clone for Opaque<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T: ?Sized> fmt::Debug for Opaque<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

/// One request that a client sent, and how it ended. See [`Options::on_attempt`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Attempt<'a> {
    /// The attempt's number within the call, from 1.
    pub number: u32,
    /// The host that was asked, named as in [`Responder`](crate::Responder).
    pub host: &'static str,
    /// The model that was asked for.
    pub model: &'a str,
    /// Why the attempt failed, if it did. Its [`kind`](Error::kind) makes a good label for a
    /// metric.
    pub error: Option<&'a Error>,
    /// The status, if a response came.
    pub status: Option<StatusCode>,
    /// The tokens of this attempt alone.
    pub usage: Usage,
    /// How long the attempt took.
    pub duration: Duration,
    /// Whether the provider may charge for more than `usage` says, because the attempt timed out,
    /// its connection broke or its reply counted no tokens.
    pub is_perhaps_billed: bool,
    /// Whether the attempt failed and another follows.
    pub is_retried: bool,
}
