//! A job's inputs, and the hashes by which a journal recognizes them.

use std::fmt;
use std::path::Path;

use futures_util::{Stream, StreamExt};
use serde::Serialize;

use self::sealed::Sealed;
use super::index::Index;
use super::journal::no_room;
use super::record::Record;
use crate::api::Api;
use crate::mode::{Mode, Strict};
use crate::stored::Fingerprint;
use crate::tools::NoTools;
use crate::{Error, ErrorKind, Request};

mod sealed {
    pub trait Sealed {}
}

pub(super) type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// One request of a job with its id, where the pair `(id, request)` does not say enough.
///
/// ```
/// use structout::{Request, job::Input};
///
/// let good = Input::new("a", Request::<String>::new("claude-opus-5").user("Say hello.")).line(1);
/// let bad = Input::<_, String>::unusable("b", "the line is not JSON").line(3);
/// ```
#[must_use]
pub struct Input<I, T, M = Strict> {
    id: I,
    request: Result<Request<T, NoTools, M>, String>,
    line: Option<u64>,
}

impl<I, T, M> Input<I, T, M> {
    /// An input with this id, which is any value that serializes. The id comes back in the outcome,
    /// and a journal knows the input by it. Inputs that share an id are told apart by their order.
    pub fn new(id: I, request: Request<T, NoTools, M>) -> Self {
        Self { id, request: Ok(request), line: None }
    }

    /// An input that no request could be made from. Its outcome is `bad_input`, with `problem`.
    pub fn unusable(id: I, problem: impl fmt::Display) -> Self {
        Self { id, request: Err(problem.to_string()), line: None }
    }

    /// Sets the line number that a journal's records have for the input. By default each is one more
    /// than the last, from 1.
    pub fn line(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }
}

impl<I: fmt::Debug, T, M> fmt::Debug for Input<I, T, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Input")
            .field("id", &self.id)
            .field("line", &self.line)
            .finish_non_exhaustive()
    }
}

/// What a job takes: `(id, request)`, an [`Input`], or a `Result` of either, whose error stops the
/// job. This crate alone implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an input of a job",
    note = "give `(id, request)`, where the id is `Serialize` and the request has no tools"
)]
pub trait IntoInput: Sealed {
    /// The type of the id.
    type Id: Serialize;
    /// The type of the answer.
    type Value;
    /// The [way](crate::mode) in which the request asks.
    type Mode;

    #[doc(hidden)]
    fn into_input(self) -> Result<InputOf<Self>, BoxError>;
}

type InputOf<X> = Input<<X as IntoInput>::Id, <X as IntoInput>::Value, <X as IntoInput>::Mode>;

impl<I, T, M> Sealed for Input<I, T, M> {}
impl<I, T, M> Sealed for (I, Request<T, NoTools, M>) {}
impl<X: IntoInput, E> Sealed for Result<X, E> {}

impl<I: Serialize, T, M> IntoInput for Input<I, T, M> {
    type Id = I;
    type Value = T;
    type Mode = M;

    fn into_input(self) -> Result<Self, BoxError> {
        Ok(self)
    }
}

impl<I: Serialize, T, M> IntoInput for (I, Request<T, NoTools, M>) {
    type Id = I;
    type Value = T;
    type Mode = M;

    fn into_input(self) -> Result<InputOf<Self>, BoxError> {
        Ok(Input::new(self.0, self.1))
    }
}

impl<X: IntoInput, E: Into<BoxError>> IntoInput for Result<X, E> {
    type Id = X::Id;
    type Value = X::Value;
    type Mode = X::Mode;

    fn into_input(self) -> Result<InputOf<Self>, BoxError> {
        self.map_err(Into::into)?.into_input()
    }
}

/// What a journal knows an input by.
#[derive(Hash)]
pub(super) struct Key {
    /// The JSON of its id.
    pub(super) id: String,
    /// How many inputs before it have that id.
    pub(super) occurrence: u64,
}

/// An input, with what a journal needs of it.
pub(super) struct Item<I, T, M> {
    pub(super) line: u64,
    pub(super) id: I,
    pub(super) key: Key,
    pub(super) request: Result<Request<T, NoTools, M>, String>,
    /// These are there if the request and a journal are.
    pub(super) hashes: Option<Hashes>,
    /// The request was in a batch that version 1 of the journal had open.
    pub(super) is_from_version_1: bool,
}

/// A request's fingerprint, as a journal holds it.
pub(super) struct Hashes {
    pub(super) input: String,
    pub(super) output: String,
    pub(super) model: String,
    pub(super) settings: String,
}

impl Hashes {
    fn new(fingerprint: Fingerprint) -> Self {
        Self {
            input: fingerprint.prompt.to_string(),
            output: fingerprint.output.to_string(),
            model: fingerprint.model.to_string(),
            settings: format!("{:08x}", fingerprint.settings.0 >> 32),
        }
    }

    pub(super) fn of_record(record: &Record) -> Option<Self> {
        Some(Self {
            input: record.input_hash.clone()?,
            output: record.output_hash.clone()?,
            model: record.model_hash.clone()?,
            settings: record.settings_hash.clone()?,
        })
    }
}

/// One pass over the `inputs`. `folder` is that of the journal, if there is one.
pub(super) fn items<'a, A: Api, I: Serialize, T, M: Mode<T, A::Provider>, S>(
    api: &'a A,
    inputs: S,
    folder: Option<&Path>,
) -> impl Stream<Item = Result<Item<I, T, M>, Error>> + use<'a, A, I, T, M, S>
where
    S: Stream<Item: IntoInput<Id = I, Value = T, Mode = M>>,
{
    let mut last_line: u64 = 0;
    let mut occurrences = folder.map(Index::new);
    inputs.map(move |input| {
        let Input { id, request, line } = input.into_input().map_err(|source| {
            let problem = format!("the inputs cannot be read ({source})");
            Error::new(ErrorKind::BadRequest, problem, "correct that, and run it again")
                .with_source(source)
        })?;
        let line = line.unwrap_or(last_line.saturating_add(1));
        last_line = line;
        let json = serde_json::to_string(&id).map_err(|error| {
            let problem = format!("the id of input {line} is not JSON: {error}");
            Error::new(ErrorKind::BadRequest, problem, "give it another")
        })?;
        let mut key = Key { id: json.replace(['\n', '\r'], ""), occurrence: 0 };
        let mut hashes = None;
        if let Some(occurrences) = &mut occurrences {
            let earlier = occurrences.update(&key.id, |count| count.unwrap_or(0) + 1);
            key.occurrence = earlier.map_err(no_room)?.unwrap_or(0);
            hashes = request.as_ref().ok().map(|request| Hashes::new(request.fingerprint(api)));
        }
        Ok(Item { line, id, key, request, hashes, is_from_version_1: false })
    })
}
