//! The public reader of results, which decodes a [`LineReader`]'s responses into typed values.

use std::fmt;
use std::io::{self, BufRead};
use std::iter::FusedIterator;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use structout_core::obstacle::{Parsing, Usable};

use super::BatchApi;
use super::line::{LineReader, blame_line};
use crate::api::{decoder, query};
use crate::call::{Decode, Failure, Query};
use crate::providers::protocol::model::names_its_version;
use crate::read::Context;
use crate::request::conversation::History;
use crate::request::mode::{Kind, Mode};
use crate::request::tools::{Offer, OfferedTo};
use crate::{Error, Reply, Request, Targets};

const DEFAULT_MAX_LINE_BYTES: usize = 16 << 20;

/// Reads a batch's results as values of `T`. It needs neither the requests nor a key.
///
/// Results come in any order, so match them by `custom_id`. A reader keeps no list of ids, so it does not
/// notice a missing or repeated one. OpenAI puts failures in a second file, the error file, so read both.
///
/// Nothing is retried. [`Error::is_transient`] and [`Request::ask_again`] say what to put in the next batch.
/// That asks for the whole answer, which any reader can read.
///
/// ```
/// use structout::{ErrorKind, api, batch::Reader};
/// # #[derive(Debug, serde::Deserialize, structout::StructuredOutput)]
/// # struct Review { stars: u8 }
///
/// let reader = Reader::<Review>::new(&api::Anthropic::new(""));
/// let outcome = reader.read_line(1, r#"{"custom_id":"a","result":{"type":"canceled"}}"#).unwrap();
/// assert_eq!(outcome.custom_id.as_deref(), Some("a"));
/// assert_eq!(outcome.result.unwrap_err().kind(), ErrorKind::Canceled);
/// ```
///
/// # What a line gives
///
/// | The line | Its result |
/// |---|---|
/// | A reply | As for a live call: a value, or `Refused`, `Truncated` or `Invalid` with the usage |
/// | The provider's error | The kind that it has in a live call, with its words in [`Error::provider_message`] |
/// | Expired | `Timeout` |
/// | Canceled | `Canceled` |
/// | Not UTF-8, not JSON, or not a result | `Protocol` |
/// | Over [`max_line_bytes`](Self::max_line_bytes) | `TooLarge` |
///
/// A bad line costs only itself. Its outcome has its number, and its `custom_id` if that comes before the
/// damage. Blank lines, CRLF and a byte order mark are fine.
///
/// # An oversized type
///
/// An `oversized` type is enforced for some models only. A request that names its model by an alias is
/// prompted, and its result names only the model behind the alias. So a line is read, and its reply's `mode`
/// and `unenforced_tools` are set, by what the reader knows:
///
/// | Reader | Reads a line |
/// |---|---|
/// | [`by_id`](Self::by_id), or [`like`](Self::like) a request with an alias | As that request was sent |
/// | `like` a request with a model's version | As a request for the model that the line names |
/// | [`new`](Self::new) | As prompted, if an alias would have been. `mode` is then [`Unknown`](Kind::Unknown), unless the line's model is prompted too. |
pub struct Reader<T> {
    lines: LineReader,
    /// The request that every line is taken to answer. With `by_id`, each line has a request of its
    /// own, and this one only names the API.
    query: Query<'static>,
    by_id: Option<AssertUnwindSafe<Arc<QueryOf>>>,
    decode: Decode<T>,
    model: ModelSource,
}

/// What tells which model a line's request named. That decides whether an oversized schema was
/// enforced.
#[derive(Clone, Copy)]
enum ModelSource {
    /// The reader has the model, or the model makes no difference.
    Request,
    /// The requests named their models by version, so each line names its own.
    Line,
    /// A request may have named an alias, and its line names only the model behind that.
    Unknown,
}

impl ModelSource {
    fn of(query: &Query<'_>) -> Self {
        match &*query.conversation.model {
            _ if !query.oversized().contains(&true) => Self::Request,
            "" => Self::Unknown,
            model if names_its_version(model) => Self::Line,
            _ => Self::Request,
        }
    }
}

type QueryOf = dyn Fn(&str) -> Option<Query<'static>> + Send + Sync;

impl<T> Reader<T> {
    /// A reader of the results of a batch that was built for `api`.
    ///
    /// It does not know the requests' model, which [an oversized type](Reader#an-oversized-type) depends on.
    pub fn new<A: BatchApi, Proof>(api: &A) -> Self
    where
        T: Targets<A::Provider> + DeserializeOwned + Usable<Parsing, Proof>,
    {
        Context::alone::<T>();
        Self::like(api, &Request::<T>::new(""))
    }

    /// A reader for a batch whose requests all resembled `request`: they had its tools, choices,
    /// sources, checks and mode, and its model if that is an alias. The turns of `request` are
    /// ignored.
    pub fn like<A: BatchApi, O, K, M>(api: &A, request: &Request<O, K, M>) -> Self
    where
        K: OfferedTo<A::Provider> + Offer<Outcome<O> = T>,
        M: Mode<O, A::Provider>,
    {
        let lines = LineReader { format: A::FORMAT, max_bytes: DEFAULT_MAX_LINE_BYTES };
        let mut query = query(api, request).into_owned();
        let conversation = query.conversation.to_mut();
        conversation.history = History::default();
        conversation.draft = None;
        query.given_turns = 0;
        let model = ModelSource::of(&query);
        Self { lines, query, by_id: None, decode: decoder::<A, O, K, M>(), model }
    }

    /// A reader for requests that each had their own sources, checks or choices. `request_of` gives
    /// the request with a `custom_id`, and a line whose id it does not know is an error.
    ///
    /// ```
    /// use std::collections::HashMap;
    /// use structout::{Request, api, batch::Reader};
    /// # #[derive(serde::Deserialize, structout::StructuredOutput)]
    /// # struct Review { stars: u8 }
    ///
    /// let requests = HashMap::from([("a", Request::<Review>::new("claude-opus-5").user("Superb."))]);
    /// let reader = Reader::by_id(&api::Anthropic::new(""), move |id| requests.get(id).cloned());
    /// ```
    pub fn by_id<A: BatchApi, O, K, M>(
        api: &A,
        request_of: impl Fn(&str) -> Option<Request<O, K, M>> + Send + Sync + 'static,
    ) -> Self
    where
        K: OfferedTo<A::Provider> + Offer<Outcome<O> = T>,
        M: Mode<O, A::Provider>,
    {
        let (Reader { lines, query: unknown, .. }, api) =
            (Reader::like(api, &Request::text("")), api.clone());
        let query_of = move |id: &str| Some(query(&api, &request_of(id)?).into_owned());
        let by_id = Some(AssertUnwindSafe(Arc::new(query_of) as Arc<QueryOf>));
        Self {
            lines,
            query: unknown,
            by_id,
            decode: decoder::<A, O, K, M>(),
            model: ModelSource::Request,
        }
    }

    /// Limits the length of a line, without its line ending. The default is 16 MiB. A longer line
    /// is [`TooLarge`](crate::ErrorKind::TooLarge), and the rest of it is skipped, not kept.
    #[must_use]
    pub fn max_line_bytes(mut self, limit: usize) -> Self {
        self.lines.max_bytes = limit;
        self
    }

    /// Reads a file a line at a time. [The module](crate::batch) has an example.
    pub fn read<R: BufRead>(&self, source: R) -> Outcomes<T, R> {
        Outcomes { reader: self.clone(), source: Some(source), line: Vec::new(), number: 0 }
    }

    /// Reads one line that you have split off yourself, as async code does. `number` is only
    /// reported. A blank line gives `None`.
    pub fn read_line(&self, number: u64, line: impl AsRef<[u8]>) -> Option<Outcome<T>> {
        let (custom_id, response) = self.lines.read(number, line.as_ref())?;
        let own = self.by_id.as_ref().map(|query_of| (**query_of)(custom_id.as_deref()?));
        let query = own.as_ref().map_or(Some(&self.query), Option::as_ref);
        let result = response.map_err(|error| query.unwrap_or(&self.query).hide(error)).and_then(
            |response| {
                let unknown = || {
                    Error::bad_request(
                        "no request has this result's id",
                        "give the batch's own requests",
                    )
                };
                self.reply(query.ok_or_else(unknown)?, &response)
                    .map_err(|error| blame_line(number, error))
            },
        );
        Some(Outcome { line: number, custom_id, result: result.map_err(Error::withholding) })
    }

    fn reply(
        &self,
        query: &Query<'static>,
        response: &http::Response<Vec<u8>>,
    ) -> Result<Reply<T>, Error> {
        // The reader of the next batch need not have the request that asks again, and so no draft.
        let decode = |query: &Query<'_>| {
            self.decode.at_once(query, response).map_err(|Failure { error, recovery }| {
                Failure { error, recovery: recovery.without_draft() }.into_error()
            })
        };
        match self.model {
            ModelSource::Request => decode(query),
            ModelSource::Line => match of_its_model(query, response) {
                Some(own) => decode(&own),
                None => decode(query),
            },
            ModelSource::Unknown => {
                // With no model, the query is what an alias would have sent. The only other
                // possibility is that the request named the line's model.
                let mut reply = decode(query)?;
                let if_named = of_its_model(query, response).map(|named| named.mode());
                if reply.mode == Kind::Prompted && if_named != Some(Kind::Prompted) {
                    reply.mode = Kind::Unknown;
                }
                Ok(reply)
            }
        }
    }
}

/// Returns a copy of `query` for the model that `response` names, if that is another model.
fn of_its_model(
    query: &Query<'static>,
    response: &http::Response<Vec<u8>>,
) -> Option<Query<'static>> {
    #[derive(Deserialize)]
    struct Named {
        model: String,
    }

    let Named { model } = serde_json::from_slice(response.body()).ok()?;
    (model != query.conversation.model).then(|| {
        let mut query = query.clone();
        query.conversation.to_mut().model = model;
        query
    })
}

impl<T> Clone for Reader<T> {
    fn clone(&self) -> Self {
        let by_id = self.by_id.as_ref().map(|query_of| AssertUnwindSafe(Arc::clone(query_of)));
        Self { lines: self.lines.clone(), query: self.query.clone(), by_id, ..*self }
    }
}

impl<T> fmt::Debug for Reader<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader")
            .field("output", &std::any::type_name::<T>())
            .field("max_line_bytes", &self.lines.max_bytes)
            .finish_non_exhaustive()
    }
}

/// What one line of a results file says. `Debug` prints no value.
#[non_exhaustive]
pub struct Outcome<T> {
    /// The line's number, from 1.
    pub line: u64,
    /// The request's id. It is `None` only for a bad line in which none can be read.
    pub custom_id: Option<String>,
    /// What a live call would have given, or why the request did not run or the line is bad.
    pub result: Result<Reply<T>, Error>,
}

impl<T> fmt::Debug for Outcome<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Outcome")
            .field("line", &self.line)
            .field("custom_id", &self.custom_id)
            .field("result", &self.result.as_ref().map(|reply| reply.usage))
            .finish()
    }
}

/// The iterator from [`Reader::read`]. An `Err` is the source's own, and is the last item.
#[must_use]
pub struct Outcomes<T, R> {
    reader: Reader<T>,
    /// `None` once the source has ended or failed.
    source: Option<R>,
    line: Vec<u8>,
    number: u64,
}

impl<T, R: BufRead> Iterator for Outcomes<T, R> {
    type Item = io::Result<Outcome<T>>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let filled = self.reader.lines.fill(self.source.as_mut()?, &mut self.line);
            if !matches!(filled, Ok(true)) {
                self.source = None;
                return filled.err().map(Err);
            }
            self.number += 1;
            if let Some(outcome) = self.reader.read_line(self.number, &self.line) {
                return Some(Ok(outcome));
            }
        }
    }
}

impl<T, R: BufRead> FusedIterator for Outcomes<T, R> {}

impl<T, R> fmt::Debug for Outcomes<T, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Outcomes").field("lines_read", &self.number).finish_non_exhaustive()
    }
}
