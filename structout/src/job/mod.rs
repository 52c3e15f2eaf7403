//! Runs many requests as one job, which can stop and resume. Needs the feature `job`.
//!
//! ```no_run
//! use structout::job::Job;
//! use structout::{Client, Request, api};
//!
//! #[derive(serde::Deserialize, serde::Serialize, structout::StructuredOutput)]
//! struct Review {
//!     stars: u8,
//! }
//!
//! # async fn run(texts: &[String]) -> Result<(), Box<dyn std::error::Error>> {
//! let client = Client::new(api::Anthropic::from_env()?);
//! let inputs = || texts.iter().map(|text| Request::<Review>::new("claude-opus-5").user(text)).enumerate();
//! let job = Job::new(&client).journal("reviews.jsonl");
//! let summary = job.run(inputs, |outcome| println!("{}: {}", outcome.id, outcome.result.is_ok())).await?;
//! println!("{} answered, for {} tokens", summary.answered, summary.usage.total());
//! # Ok(()) }
//! ```

mod collect;
mod index;
mod input;
mod journal;
mod live;
mod outcome;
mod poll;
mod record;
mod recorded;
mod resume;
mod run;
mod submit;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures_util::{Stream, stream};
use serde::Serialize;

pub use self::input::{Input, IntoInput};
pub use self::outcome::{Outcome, Stopped, Summary};
use self::run::Run;
use crate::Client;
use crate::api::Api;
use crate::mode::Mode;

/// Runs many requests on one client. [`run`](Self::run) sends them, and with a
/// [`journal`](Self::journal) a job that stops can resume.
///
/// ```
/// use structout::{Client, api, job::Job};
///
/// let client = Client::new(api::Anthropic::new("key"));
/// let job = Job::new(&client).concurrency(32).max_total_tokens(1_000_000).journal("run.jsonl");
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Job<A, J = ()> {
    client: Client<A>,
    limits: Limits,
    journal: J,
}

#[derive(Clone, Debug)]
struct Limits {
    concurrency: NonZeroUsize,
    max_total_tokens: u64,
    is_canceled: Arc<AtomicBool>,
}

impl Limits {
    fn is_canceled(&self) -> bool {
        self.is_canceled.load(Ordering::Relaxed)
    }
}

/// Marks a [`Job`] that keeps a [journal](Job::journal).
#[derive(Clone, Debug)]
pub struct Journaled {
    path: PathBuf,
    answer_key: String,
    in_batches: bool,
}

impl<A: Api, J> Job<A, J> {
    /// Limits how many calls run at a time. The default is 8. Fewer run while a server is rate
    /// limiting.
    ///
    /// # Panics
    ///
    /// If `calls` is 0.
    #[track_caller]
    pub fn concurrency(mut self, calls: usize) -> Self {
        self.limits.concurrency = NonZeroUsize::new(calls).expect("a job needs at least one call");
        self
    }

    /// Starts nothing more once this many tokens are spent, counting those in the journal. What is
    /// under way then is finished, so the total can end a little higher.
    pub fn max_total_tokens(mut self, tokens: u64) -> Self {
        self.limits.max_total_tokens = tokens;
        self
    }

    /// Ends the runs of this job and of its clones, now or as soon as they start. Live calls are
    /// finished, open batches are canceled, and what was paid for is recorded.
    ///
    /// To stop and leave batches running, drop the run's future.
    pub fn cancel(&self) {
        self.limits.is_canceled.store(true, Ordering::Relaxed);
    }
}

impl<A: Api> Job<A> {
    /// A job that sends with `client`, and shares its pace with the client's other calls.
    pub fn new(client: &Client<A>) -> Self {
        let concurrency = NonZeroUsize::new(8).expect("it is not zero");
        let limits =
            Limits { concurrency, max_total_tokens: u64::MAX, is_canceled: Arc::default() };
        Self { client: client.clone(), limits, journal: () }
    }

    /// Appends each outcome to a JSON Lines file as it ends. A later run resumes from that file,
    /// and does not ask again for what it holds.
    ///
    /// ```
    /// use structout::{Client, Request, api, job::Job, testing::Script};
    /// # #[derive(serde::Deserialize, serde::Serialize, structout::StructuredOutput)]
    /// # struct Review { stars: u8 }
    ///
    /// # let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    /// # runtime.unwrap().block_on(async {
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("reviews.jsonl");
    /// let script = Script::new().answer(r#"{"stars":5}"#);
    /// let client = Client::new(api::Anthropic::new("key")).transport(script.clone());
    /// let inputs = || [("a", Request::<Review>::new("claude-opus-5").user("Superb."))];
    ///
    /// let job = Job::new(&client).journal(path);
    /// job.run(inputs, |outcome| assert!(!outcome.is_from_journal)).await?;
    /// job.run(inputs, |outcome| assert!(outcome.is_from_journal)).await?;
    /// assert_eq!(script.requests().len(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(()) }).unwrap();
    /// ```
    pub fn journal(self, path: impl Into<PathBuf>) -> Job<A, Journaled> {
        let journal =
            Journaled { path: path.into(), answer_key: "answer".to_owned(), in_batches: false };
        Job { client: self.client, limits: self.limits, journal }
    }

    /// Sends each of `inputs`, such as `(id, request)`, and gives its outcome to `each` as it ends.
    ///
    /// ```
    /// use structout::{Client, Request, api, job::Job, testing::Script};
    /// # #[derive(Debug, serde::Deserialize, structout::StructuredOutput)]
    /// # struct Review { stars: u8 }
    ///
    /// # let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    /// # runtime.unwrap().block_on(async {
    /// let script = Script::new().answer(r#"{"stars":5}"#).refusal("I can't rate that.");
    /// let client = Client::new(api::Anthropic::new("key")).transport(script);
    /// let ask = |text| Request::<Review>::new("claude-opus-5").user(text);
    ///
    /// let inputs = [("a", ask("Superb.")), ("b", ask("Unprintable."))];
    /// let mut stars = Vec::new();
    /// let job = Job::new(&client).concurrency(1);
    /// let summary = job.run(inputs, |outcome| {
    ///     stars.push((outcome.id, outcome.result.ok().map(|review| review.stars)));
    /// }).await?;
    /// assert_eq!(stars, [("a", Some(5)), ("b", None)]);
    /// assert_eq!((summary.answered, summary.failed["refused"]), (1, 1));
    /// # Ok::<(), Box<dyn std::error::Error>>(()) }).unwrap();
    /// ```
    ///
    /// # Errors
    ///
    /// [`Stopped`] if no later call could succeed, the tokens are spent or the job was canceled. A
    /// failure of one input is in its outcome.
    pub async fn run<X: IntoInput<Mode: Mode<X::Value, A::Provider>>>(
        &self,
        inputs: impl IntoIterator<Item = X>,
        each: impl FnMut(Outcome<X::Id, X::Value>),
    ) -> Result<Summary, Stopped> {
        self.run_stream(stream::iter(inputs), each).await
    }

    /// As [`run`](Self::run), with inputs from a stream.
    ///
    /// # Errors
    ///
    /// Those of [`run`](Self::run).
    pub async fn run_stream<X: IntoInput<Mode: Mode<X::Value, A::Provider>>>(
        &self,
        inputs: impl Stream<Item = X>,
        each: impl FnMut(Outcome<X::Id, X::Value>),
    ) -> Result<Summary, Stopped> {
        let to_json = |_: &_| unreachable!("only a journal holds values");
        let mut run = Run::new(&self.client, self.limits.clone(), to_json, each);
        let ended = run.live(input::items(self.client.api(), inputs)).await;
        run.end(ended)
    }
}

impl<A: Api> Job<A, Journaled> {
    /// Whether the requests go through the provider's batch service, which costs half and can take
    /// a day. Only Anthropic's, OpenAI's and Gemini's own APIs have one. The default is live calls.
    pub fn batch(mut self, in_batches: bool) -> Self {
        self.journal.in_batches = in_batches;
        self
    }

    /// Names the key under which a journal's record has its value. The record's `outcome` is that
    /// name too. The default is `answer`.
    pub fn answer_key(mut self, key: impl Into<String>) -> Self {
        self.journal.answer_key = key.into();
        self
    }

    /// Sends each input that the journal has no final outcome for, and gives every input's outcome to
    /// `each`, those from the journal too.
    ///
    /// `inputs` is called for each pass over them, and must give the same ones in the same order. So
    /// they are checked against the journal before anything is sent, and never held in memory.
    ///
    /// # Errors
    ///
    /// [`Stopped`] as without a journal, and with the kind [`Journal`](crate::ErrorKind::Journal) if
    /// the file is in use, is damaged, cannot be written or is for other inputs.
    pub async fn run<X, Inputs>(
        &self,
        mut inputs: impl FnMut() -> Inputs,
        each: impl FnMut(Outcome<X::Id, X::Value>),
    ) -> Result<Summary, Stopped>
    where
        Inputs: IntoIterator<Item = X>,
        X: IntoInput<Mode: Mode<X::Value, A::Provider>, Value: Serialize>,
    {
        self.run_stream(move || stream::iter(inputs()), each).await
    }

    /// As [`run`](Self::run), with inputs from a stream.
    ///
    /// # Errors
    ///
    /// Those of [`run`](Self::run).
    pub async fn run_stream<X, Inputs>(
        &self,
        mut inputs: impl FnMut() -> Inputs,
        each: impl FnMut(Outcome<X::Id, X::Value>),
    ) -> Result<Summary, Stopped>
    where
        Inputs: Stream<Item = X>,
        X: IntoInput<Mode: Mode<X::Value, A::Provider>, Value: Serialize>,
    {
        let mut run = Run::new(&self.client, self.limits.clone(), serde_json::to_string, each);
        let api = self.client.api();
        let ended = run.journaled(&self.journal, move || input::items(api, inputs())).await;
        run.end(ended)
    }
}
