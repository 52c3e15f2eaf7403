//! Reads a document of any length in parts, and gives one validated value. Needs the feature `extract`.
//!
//! ```no_run
//! use structout::extract::Extract;
//! use structout::{Client, Request, StructuredOutput, api};
//!
//! #[derive(serde::Deserialize, StructuredOutput)]
//! struct Contract {
//!     tenant: String,
//!     duties: Vec<Duty>,
//! }
//!
//! #[derive(serde::Deserialize, StructuredOutput)]
//! struct Duty {
//!     #[structout(quote = "contract")]
//!     clause: String,
//! }
//!
//! # async fn run(text: String) -> Result<(), Box<dyn std::error::Error>> {
//! let client = Client::new(api::Anthropic::from_env()?);
//! let request = Request::<Contract>::new("claude-opus-5")
//!     .system("List the duties.")
//!     .document("contract", &text);
//!
//! let whole = Extract::new(&client).run(&request).await?;
//! println!("{} has {} duties", whole.value.tenant, whole.value.duties.len());
//! println!("the first is {:?}", &text[whole.quotes[0].range.clone()]);
//! # Ok(()) }
//! ```

mod copies;
mod disagreement;
mod join;
mod merge;
mod node;
mod outcome;
mod placement;
mod reader;
mod runner;
mod split;

use std::fmt;
use std::num::NonZeroUsize;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::outcome::{Extracted, Progress, Unfinished};
use self::reader::Reader;
use crate::api::Api;
use crate::job::{Job, Journaled};
use crate::mode::Mode;
use crate::tools::NoTools;
use crate::{Client, ErrorKind, Request, StructuredOutput};

/// Reads a request's [`document`](Request::document) in parts, all at the same time, and merges the
/// answers by the type. [The module](self) has an example.
///
/// A text of up to [`part_chars`](Self::part_chars) is one ordinary request. A longer one, up to 256 MiB, is
/// cut at paragraphs, or else at lines, sentences or words. Of several documents the longest is cut, and the
/// others are shown whole with each part. A part whose request is too large or whose answer is cut off
/// is halved and read again, down to 100 characters.
///
/// # How answers merge
///
/// | In the type | Merges |
/// |---|---|
/// | A list | In the order of the document, through structs, options, maps and tagged enums |
/// | A set, or a list with `unique` | In the same way, with equal items once |
/// | A struct in a list that has a list of objects or of quotes, such as a chapter | Across parts: the model says that it is continued |
/// | Any other value | A part may leave it out. If all do, it is `None` or its default, or else an error. |
///
/// Where parts give different values for one field, the model is asked once for all such fields, with the
/// candidates and the passages that they come from. It may also write a new value, as for a summary. It is
/// an error if it gives none, if parts give different variants of an enum with lists, or if the value holds
/// a list that cannot be joined, as in a tuple, an untagged enum, a `serde_json::Value` or a type that holds
/// itself. The other fields of an inner struct are asked about with a field in dispute.
///
/// A part is held to all the rules of its items and single values, and is asked again as usual. The rules of
/// a whole list or struct, and the request's [checks](Request::check), run once on the whole value. A fault
/// there is an error.
///
/// # An item that two parts see
///
/// A part is shown [context](Self::context_chars) on each side, and is told to give only the items that begin
/// in it. A model need not obey, so one item can come from several parts.
///
/// - Equal items are one if their quotes each stand once, at the same place.
/// - Any others that may be one are counted: those whose quotes can overlap, and equal ones with no quote. For each
///   of their parts, two more requests with no context read the text up to the part's start and up to its end. What the
///   second adds is the part's own, and any other item is dropped if another part has it. If that leaves an item's
///   chapter open, the part is read once more.
/// - With no quote, a copy that the model words differently is another item, so give items a quote where you can.
///
/// Items come in the order of their parts and of the model. Where that does not fit the text, those with one quote are
/// sorted by its place. If two parts give other entries for a list in the item between them, that is a dispute.
///
/// # Testing
///
/// Script a run with [`Script::from_fn`](crate::testing::Script::from_fn). A part may answer null for a required
/// field, and the request that settles a dispute is answered by pointer, as in `{"/rent":950}`.
#[derive(Clone)]
#[must_use]
pub struct Extract<A, J = ()> {
    job: Job<A, J>,
    part_chars: NonZeroUsize,
    context_chars: Option<usize>,
    on_progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

impl<A: Api> Extract<A> {
    /// Reads with `client`, eight parts at a time.
    pub fn new(client: &Client<A>) -> Self {
        Self::with_job(Job::new(client))
    }

    /// Reads the whole document.
    ///
    /// # Errors
    ///
    /// [`Unfinished`] if a part cannot be read, the job stops or the whole is not valid. It has all that
    /// was read. A list is never given with a part missing.
    pub async fn run<T, M>(
        &self,
        request: &Request<T, NoTools, M>,
    ) -> Result<Extracted<T>, Unfinished>
    where
        T: StructuredOutput + DeserializeOwned,
        M: Mode<T, A::Provider>,
    {
        Reader::new(self, request, self.job.clone())?.run().await
    }
}

impl<A: Api> Extract<A, Journaled> {
    /// Reads the whole document, and asks for no part that the journal has. Parts that have failed are
    /// tried again. Several documents can share a journal, one at a time.
    ///
    /// # Errors
    ///
    /// As without a journal, and those of [`Job::run`].
    pub async fn run<T, M>(
        &self,
        request: &Request<T, NoTools, M>,
    ) -> Result<Extracted<T>, Unfinished>
    where
        T: StructuredOutput + DeserializeOwned + Serialize,
        M: Mode<T, A::Provider>,
    {
        Reader::new(self, request, self.job.clone().retry_failures())?.run().await
    }
}

impl<A: Api, J> Extract<A, J> {
    /// Reads the parts as `job`, with its concurrency, its cap on tokens, its journal and its batches.
    /// [Canceling](Job::cancel) a clone of it ends the run.
    ///
    /// ```
    /// use structout::{Client, api, extract::Extract, job::Job};
    ///
    /// let client = Client::new(api::Anthropic::new("key"));
    /// let extract = Extract::with_job(Job::new(&client).journal("contract.jsonl").batch(true));
    /// ```
    pub fn with_job(job: Job<A, J>) -> Self {
        Self {
            job: job.expect_failure(ErrorKind::Truncated).expect_failure(ErrorKind::TooLarge),
            part_chars: NonZeroUsize::new(40_000).expect("it is not zero"),
            context_chars: None,
            on_progress: None,
        }
    }

    /// Sets the most characters in a part. The default is 40,000. A strong model reads large parts best,
    /// and a small one may need a few lines.
    ///
    /// # Panics
    ///
    /// If `chars` is 0.
    #[track_caller]
    pub fn part_chars(mut self, chars: usize) -> Self {
        self.part_chars = NonZeroUsize::new(chars).expect("a part needs at least one character");
        self
    }

    /// Sets how many characters a part is shown of each neighbour. An item that reaches further than this
    /// past a cut is not seen whole. The default is a quarter of a part, from 1,000 to 2,000. Where no item
    /// spans two lines, as in a log, 0 saves tokens: it shows only the rest of a line that is cut.
    pub fn context_chars(mut self, chars: usize) -> Self {
        self.context_chars = Some(chars);
        self
    }

    /// Has `report` called as the run starts, and as each request ends.
    pub fn on_progress(mut self, report: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.on_progress = Some(Arc::new(report));
        self
    }
}

impl<A, J> fmt::Debug for Extract<A, J> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Extract")
            .field("part_chars", &self.part_chars)
            .field("context_chars", &self.context_chars)
            .finish_non_exhaustive()
    }
}
