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

mod blame;
mod collect;
mod cost;
mod download;
mod gate;
mod index;
mod input;
mod journal;
mod live;
mod migration;
mod outbox;
mod outcome;
mod poll;
mod record;
mod recorded;
mod resume;
mod run;
mod start;
mod stop;
mod streak;
mod submit;
mod window;

use std::num::NonZeroUsize;
use std::path::PathBuf;

pub use self::input::{Input, IntoInput};
pub use self::outcome::{Outcome, Stopped, Summary};
use self::stop::Canceled;
use crate::api::Api;
use crate::{Client, ErrorKind};

/// Runs many requests on one client. [`run`](Self::run) sends them, and with a
/// [`journal`](Self::journal) a job that stops can resume.
///
/// Each call retries, asks again, falls back and keeps its pace as any call on that client does. Memory
/// does not grow with the number of inputs.
///
/// ```
/// use structout::{Client, api, job::Job};
///
/// let client = Client::new(api::Anthropic::new("key"));
/// let job = Job::new(&client).concurrency(32).max_total_tokens(1_000_000).journal("run.jsonl");
/// ```
///
#[doc = include_str!("docs/failures.md")]
#[derive(Clone, Debug)]
#[must_use]
pub struct Job<A, J = ()> {
    client: Client<A>,
    settings: Settings,
    journal: J,
}

#[derive(Clone, Debug)]
struct Settings {
    concurrency: NonZeroUsize,
    max_total_tokens: u64,
    max_failures_in_a_row: Option<usize>,
    expected_failures: Vec<ErrorKind>,
    canceled: Canceled,
}

/// Marks a [`Job`] that keeps a [journal](Job::journal).
///
#[doc = include_str!("docs/format.md")]
#[derive(Clone, Debug)]
pub struct Journaled {
    path: PathBuf,
    answer_key: String,
    in_batches: bool,
    keeps_changed: bool,
    asks_again: bool,
    retries_failures: bool,
}

impl<A: Api, J> Job<A, J> {
    /// Limits how many calls run at a time. The default is 8.
    ///
    /// A run starts with at most 25, and doubles that within three seconds each time. A call that waits
    /// after a 429 does not count.
    ///
    /// # Panics
    ///
    /// If `calls` is 0.
    #[track_caller]
    pub fn concurrency(mut self, calls: usize) -> Self {
        self.settings.concurrency =
            NonZeroUsize::new(calls).expect("a job needs at least one call");
        self
    }

    /// Stops the job at this many tokens, counting those in the journal.
    ///
    /// A live request goes out only if it is the only one, or fits beside those on their way were all to
    /// reach their [`max_tokens`](crate::Request::max_tokens), or 16,384 if they have none. So the total
    /// can end higher by about one request, and fewer calls run near the cap. The job stops too if a server reports no usage.
    pub fn max_total_tokens(mut self, tokens: u64) -> Self {
        self.settings.max_total_tokens = tokens;
        self
    }

    /// Stops the job once this many calls in a row have failed. None of those failures is final.
    ///
    /// The default is 20. It is 3 for a bad key or a spent quota, and for a 403, a 404 or a refused
    /// schema in a job that has no answer yet. Raise it if your inputs have long runs of bad ones.
    ///
    /// # Panics
    ///
    /// If `calls` is 0.
    #[track_caller]
    pub fn max_failures_in_a_row(mut self, calls: usize) -> Self {
        assert!(calls > 0, "a job stops after a failure at the earliest");
        self.settings.max_failures_in_a_row = Some(calls);
        self
    }

    /// Takes a failure of this kind as its input's own, for a program that acts on it, as by splitting
    /// an input that is too large. It does not count toward a row of failures, and a journal does not
    /// try it again even with [`retry_failures`](Job::retry_failures), unless it is transient.
    pub fn expect_failure(mut self, kind: ErrorKind) -> Self {
        self.settings.expected_failures.push(kind);
        self
    }

    /// The client that the job sends with.
    pub fn client(&self) -> &Client<A> {
        &self.client
    }

    /// The limit from [`max_total_tokens`](Self::max_total_tokens).
    pub fn total_token_limit(&self) -> Option<u64> {
        Some(self.settings.max_total_tokens).filter(|limit| *limit < u64::MAX)
    }

    /// Ends the runs of this job and of its clones, now or as soon as they start. No new request is
    /// sent. Those on their way are finished, open batches are canceled, and what was paid for is recorded.
    ///
    /// To stop and leave batches running, drop the run's future.
    pub fn cancel(&self) {
        self.settings.canceled.send_replace(true);
    }
}

impl<A: Api> Job<A> {
    /// A job that sends with `client`, and shares its pace with the client's other calls.
    pub fn new(client: &Client<A>) -> Self {
        let settings = Settings {
            concurrency: NonZeroUsize::new(8).expect("it is not zero"),
            max_total_tokens: u64::MAX,
            max_failures_in_a_row: None,
            expected_failures: Vec::new(),
            canceled: Canceled::default(),
        };
        Self { client: client.clone(), settings, journal: () }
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
    ///
    #[doc = include_str!("docs/resuming.md")]
    pub fn journal(self, path: impl Into<PathBuf>) -> Job<A, Journaled> {
        let journal = Journaled {
            path: path.into(),
            answer_key: "answer".to_owned(),
            in_batches: false,
            keeps_changed: false,
            asks_again: false,
            retries_failures: false,
        };
        Job { client: self.client, settings: self.settings, journal }
    }
}

impl<A: Api> Job<A, Journaled> {
    /// Whether the requests go through the provider's batch service, which costs half and can take
    /// a day. Only Anthropic's, OpenAI's and Gemini's own APIs have one. The default is live calls.
    ///
    #[doc = include_str!("docs/batches.md")]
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

    /// Takes the journal's answers as they are, even those that are [outdated](Job::journal), and runs no
    /// [check](crate::Request::check) on them.
    ///
    /// An answer must still be valid for today's type. The journal goes on saying what it was for, so
    /// each later run needs this too.
    pub fn keep_changed_answers(mut self) -> Self {
        self.journal.keeps_changed = true;
        self
    }

    /// Asks again for each input whose answer is [outdated](Job::journal). With
    /// [`keep_changed_answers`](Self::keep_changed_answers), it asks only where the answer cannot be kept.
    pub fn ask_changed_again(mut self) -> Self {
        self.journal.asks_again = true;
        self
    }

    /// Asks again for every input that has failed, even finally, as after you have mended a check.
    pub fn retry_failures(mut self) -> Self {
        self.journal.retries_failures = true;
        self
    }
}
