//! Runs batches at a provider, over the async client's transport.

mod anthropic;
mod call;
mod dialect;
mod draft;
mod gemini;
mod openai;
mod remote;

use std::fmt;
use std::fs::File;
use std::io::{self, BufRead};
use std::sync::Arc;

use http::{HeaderMap, StatusCode};

pub use self::call::{Call, Rounds, Step};
use self::dialect::{Dialect, State, unreadable};
pub use self::draft::Draft;
use self::remote::{Exchange, Remote};
use super::line::LineReader;
use crate::api::Api;
use crate::call::machine::retry;
use crate::client::Backoff;
use crate::providers::protocol::completion::Cause;
use crate::{Client, Error, ErrorKind};

/// How many pages of the account's batches a search reads.
const MOST_PAGES: usize = 100;

const MISSING: Cause =
    Cause(ErrorKind::Protocol, "the batch has no result for this request", "send it again");

/// A provider's batch service, one step at a time. Needs the feature `batches`.
///
/// A job takes these steps for you, and survives a
/// crash between any two. A step that does no harm if it is made twice waits through an outage.
///
/// ```no_run
/// use structout::batch::{Call, Rounds, Service, Status, Step};
/// use structout::{Client, Request, api};
/// # use std::io::{BufReader, Seek};
/// # #[derive(serde::Deserialize, structout::StructuredOutput)]
/// # struct Review { stars: u8 }
///
/// # async fn run(mut file: std::fs::File) -> Result<(), Box<dyn std::error::Error>> {
/// let client = Client::new(api::Anthropic::from_env()?);
/// let service = Service::new(&client)?;
/// let request = Request::<Review>::new("claude-opus-5").user("Rate this: superb.");
///
/// let mut draft = service.draft(&request);
/// draft.push(1, &request)?;
/// let upload = service.upload(draft).await?;
/// let id = service.create(&upload).await?;
///
/// // Later:
/// if let Status::Ended(results) = service.status(&id).await? {
///     service.download(&results, &mut file).await?;
///     file.rewind()?;
///     let line = service.read_line(1, &mut BufReader::new(file))?;
///     let response = line.map_or_else(|| Err(results.missing()), |line| line.response);
///     let mut call = Call::new(&client, &request, Rounds::default());
///     if let Step::Done(reply) = call.receive(response).await {
///         println!("{} stars", reply?.value.stars);
///     }
/// }
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Service<A> {
    api: A,
    dialect: Arc<dyn Dialect>,
    remote: Remote,
}

/// A batch that is ready to be [created](Service::create). Nothing has been bought yet.
pub struct Upload {
    create: Exchange,
    headers: HeaderMap,
}

/// Why a batch has no id.
#[derive(Debug)]
pub enum CreateError {
    /// The provider has refused the batch, so it does not exist.
    Refused(Error),
    /// No clear answer came. The batch may exist, so [look for it](Service::find) before you create
    /// it again.
    Unconfirmed(Error),
}

/// How far a batch is.
#[derive(Debug)]
pub enum Status {
    /// It has not ended.
    Running,
    /// It has ended, even if it expired or was canceled.
    Ended(Results),
    /// None of it ran. The error has the provider's [code](Error::code).
    Failed(Error),
}

/// Where the results of a batch are, for [`Service::download`].
#[derive(Clone)]
pub struct Results {
    files: Vec<String>,
    unfinished: Option<Cause>,
    counts: Option<Counts>,
}

/// How many results a batch has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// The requests that have a result of any kind.
    pub results: u64,
    /// Those whose result is a model's reply.
    pub successes: u64,
}

/// What a [search](Service::find) for a batch has shown.
#[derive(Debug)]
pub enum Search {
    /// The batch exists, with this id.
    Found(String),
    /// A batch that is still running may be the one, which only its results will show.
    Undecided,
    /// There is none now. A provider can still create one some seconds after the connection has gone.
    Absent,
}

/// One line of a batch's results. `Debug` prints only its id.
#[non_exhaustive]
pub struct Line {
    /// The request's id, which is `{tag}-{number}`. It is `None` for a bad line in which none can be read.
    pub custom_id: Option<String>,
    /// The response that a live call would have had, or why there is none. Give it to [`Call::receive`].
    pub response: Result<http::Response<Vec<u8>>, Error>,
}

impl<A: Api> Service<A> {
    /// The batch service of the client's own API.
    ///
    /// # Errors
    ///
    /// [`BadRequest`](ErrorKind::BadRequest) unless that is Anthropic's, OpenAI's or Gemini's own.
    pub fn new(client: &Client<A>) -> Result<Self, Error> {
        let api = client.api().clone();
        Ok(Self { dialect: dialect::of(api.endpoint())?, remote: Remote::new(client), api })
    }

    /// The service's name, such as `openai-chat`. It never changes, so it can be stored with an id.
    pub fn name(&self) -> &'static str {
        self.dialect.name()
    }

    /// The service for a batch whose requests had these [headers](crate::Request::http_headers),
    /// which can choose the account that it is in.
    #[must_use]
    pub fn with_headers(&self, headers: &HeaderMap) -> Self {
        Self { remote: self.remote.with_headers(headers), ..self.clone() }
    }

    /// An empty batch for requests with the model and the headers of `like`.
    pub fn draft<T, K, M>(&self, like: &crate::Request<T, K, M>) -> Draft<A> {
        Draft::new(self.api.clone(), self.dialect.format(), &like.conversation)
    }

    /// Hands the requests to the provider, if it takes them as a file.
    ///
    /// # Errors
    ///
    /// [`BadRequest`](ErrorKind::BadRequest) for an empty draft, the provider's, or that of a connection.
    pub async fn upload(&self, draft: Draft<A>) -> Result<Upload, Error> {
        let Draft { tag, model, headers, payload, .. } = draft;
        payload.parts()?;
        let remote = self.remote.with_headers(&headers);
        let create = self.dialect.prepare(&remote, &tag, &model, payload.into_bytes()).await?;
        Ok(Upload { create, headers })
    }

    /// Creates the batch, which buys it, and returns its id.
    ///
    /// # Errors
    ///
    /// The error says whether the batch may exist. Only a clear refusal is ever tried again.
    pub async fn create(&self, upload: &Upload) -> Result<String, CreateError> {
        let remote = self.remote.with_headers(&upload.headers);
        let mut backoff = Backoff::default();
        loop {
            let error = match remote.send(&upload.create).await {
                Ok(batch) => match self.dialect.id(batch.body()) {
                    Some(id) => return Ok(id.to_owned()),
                    None => unreadable("id for the batch"),
                },
                Err(error) => error,
            };
            let is_refused = match error.status() {
                Some(status) => status.is_client_error() && !matches!(status.as_u16(), 408 | 409),
                None => !retry::is_perhaps_billed(&error) && error.kind() != ErrorKind::Protocol,
            };
            if !is_refused {
                return Err(CreateError::Unconfirmed(error));
            }
            remote.wait(error, &mut backoff).await.map_err(CreateError::Refused)?;
        }
    }

    /// Asks how far the batch with this `id` is.
    ///
    /// # Errors
    ///
    /// The provider's, with the status 404 if it does not have the batch, or that of a connection.
    pub async fn status(&self, id: &str) -> Result<Status, Error> {
        let batch = self.remote.send_with_retry(&self.remote.get(&self.dialect.path(id))?).await?;
        let state = self.dialect.state(batch.body());
        Ok(match state.ok_or_else(|| unreadable("state for the batch"))? {
            State::Running => Status::Running,
            State::Ended(files, unfinished) => {
                let counts = self.dialect.counts(batch.body());
                Status::Ended(Results { files, unfinished, counts })
            }
            State::Failed(fault) => {
                let code = &fault["code"];
                let code = code.as_str().map_or_else(|| code.to_string(), str::to_owned);
                let problem = format!("the provider did not run the batch {id} (code {code})");
                let mut error = Error::bad_request(problem, "correct that, and run it again");
                error.0.response.code = Some(code);
                error.0.response.provider_message = fault["message"].as_str().map(str::to_owned);
                Status::Failed(self.remote.hide(error))
            }
        })
    }

    /// Asks the provider, once, to stop the batch. What has run by then is in its results.
    ///
    /// # Errors
    ///
    /// The provider's, as for a batch that has just ended, or that of a connection.
    pub async fn cancel(&self, id: &str) -> Result<(), Error> {
        let cancel = self.remote.post(&self.dialect.cancel_path(id), Vec::new())?;
        self.remote.send(&cancel).await.map(drop)
    }

    /// Looks among the account's batches for the one from the draft with this [`tag`](Draft::tag) and
    /// this many `requests`. It passes over the ids in `known`.
    ///
    /// # Errors
    ///
    /// The provider's, or that of a connection.
    pub async fn find(&self, tag: &str, requests: u64, known: &[String]) -> Result<Search, Error> {
        let Self { dialect, remote, .. } = self;
        let mut path = dialect.next_page(None);
        let mut search = Search::Absent;
        for _ in 0..MOST_PAGES {
            let Some(own) = &path else { break };
            let page = remote.send_with_retry(&remote.get(own)?).await?.into_body();
            for batch in dialect.listed(&page).as_array().into_iter().flatten() {
                let Some(id) = dialect.id(batch).filter(|id| !known.iter().any(|it| it == id))
                else {
                    continue;
                };
                let is_found = match (dialect.is_from(batch, tag, requests), dialect.state(batch)) {
                    (Some(is_found), _) => is_found,
                    (None, Some(State::Ended(files, _))) => {
                        self.has_results_of(&files[0], tag).await?
                    }
                    (None, Some(State::Running)) => {
                        search = Search::Undecided;
                        false
                    }
                    (None, _) => false,
                };
                if is_found {
                    return Ok(Search::Found(id.to_owned()));
                }
            }
            path = dialect.next_page(Some(&page));
        }
        Ok(search)
    }

    /// Whether the first line of a file of results is for a request of the draft with this `tag`.
    async fn has_results_of(&self, path: &str, tag: &str) -> Result<bool, Error> {
        match self.remote.first_line(path).await {
            Ok(line) => Ok(String::from_utf8_lossy(&line).contains(&format!("\"{tag}-"))),
            // The batch's owner has deleted it since it was listed.
            Err(error) if error.status() == Some(StatusCode::NOT_FOUND) => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// Appends a batch's results to `file`, as lines in any order. A download that breaks is taken out
    /// again, and started anew.
    ///
    /// # Errors
    ///
    /// The provider's, or that of a connection. [`Journal`](ErrorKind::Journal) if the file cannot
    /// be written.
    pub async fn download(&self, results: &Results, file: &mut File) -> Result<(), Error> {
        for path in &results.files {
            self.remote.download(path, file).await?;
        }
        Ok(())
    }

    /// Reads the next line of results that is not blank, or returns `None` at their end. `number` is
    /// only reported. A line is limited as a response is, by the client's options.
    ///
    /// # Errors
    ///
    /// Those of `source`.
    pub fn read_line(&self, number: u64, source: &mut dyn BufRead) -> io::Result<Option<Line>> {
        let max_bytes = self.remote.options.max_response_bytes;
        let reader = LineReader { format: self.dialect.format(), max_bytes };
        let mut line = Vec::new();
        while reader.fill(source, &mut line)? {
            if let Some((custom_id, response)) = reader.read(number, &line) {
                return Ok(Some(Line { custom_id, response }));
            }
        }
        Ok(None)
    }
}

impl Results {
    /// What a whole download of a batch of this many `requests` holds at least, by the provider's own
    /// counts. A download can be cut short, or be some other page, with no error.
    ///
    /// It is `None` if the batch has not run to its end, and the provider does not say how far it got.
    pub fn expected(&self, requests: u64) -> Option<Counts> {
        match (self.counts, self.unfinished) {
            (Some(counts), Some(_)) | (Some(counts @ Counts { results: 1.., .. }), None) => {
                Some(counts)
            }
            (_, None) => Some(Counts { results: requests, successes: 0 }),
            (None, Some(_)) => self.files.is_empty().then(Counts::default),
        }
    }

    /// The error for a request of the batch that has no line in its results, such as that it expired.
    pub fn missing(&self) -> Error {
        self.unfinished.unwrap_or(MISSING).into()
    }
}

impl fmt::Display for CreateError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(error) => write!(f, "the batch was refused: {error}"),
            Self::Unconfirmed(error) => write!(f, "the batch may have been created: {error}"),
        }
    }
}

impl std::error::Error for CreateError {}

impl<A> fmt::Debug for Service<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Service").field("name", &self.dialect.name()).finish_non_exhaustive()
    }
}

impl fmt::Debug for Upload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Upload").finish_non_exhaustive()
    }
}

impl fmt::Debug for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Results").field("files", &self.files.len()).finish_non_exhaustive()
    }
}

impl fmt::Debug for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Line").field("custom_id", &self.custom_id).finish_non_exhaustive()
    }
}
