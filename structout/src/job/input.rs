//! A job's inputs, and the hashes by which a journal recognizes them.

use std::fmt;

use futures_util::{Stream, StreamExt};
use serde::Serialize;

use self::sealed::Sealed;
use crate::api::Api;
use crate::mode::{Mode, Strict};
use crate::stored::{Fingerprint, StableHash};
use crate::tools::NoTools;
use crate::{Error, ErrorKind, Request};

mod sealed {
    pub trait Sealed {}
}

type BoxError = Box<dyn std::error::Error + Send + Sync>;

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
    /// and need not be unique.
    pub fn new(id: I, request: Request<T, NoTools, M>) -> Self {
        Self { id, request: Ok(request), line: None }
    }

    /// An input that no request could be made from. Its outcome is `bad_input`, with `problem`.
    pub fn unusable(id: I, problem: impl fmt::Display) -> Self {
        Self { id, request: Err(problem.to_string()), line: None }
    }

    /// Sets the input's line number, by which the journal knows it. Numbers must ascend from 1, and
    /// by default each is one more than the last.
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

/// An input with its line.
pub(super) struct Item<I, T, M> {
    pub(super) line: u64,
    pub(super) id: I,
    pub(super) id_json: String,
    pub(super) request: Result<Request<T, NoTools, M>, String>,
    /// This is there if the request is.
    fingerprint: Option<Fingerprint>,
    /// The request is in a batch that version 1 of the journal has open.
    pub(super) is_from_version_1: bool,
}

pub(super) fn items<A: Api, I: Serialize, T, M: Mode<T, A::Provider>>(
    api: &A,
    inputs: impl Stream<Item: IntoInput<Id = I, Value = T, Mode = M>>,
) -> impl Stream<Item = Result<Item<I, T, M>, Error>> {
    let mut last = 0;
    inputs.map(move |input| {
        let Input { id, request, line } = input.into_input().map_err(|source| {
            Error::new(
                ErrorKind::BadRequest,
                format!("the inputs cannot be read ({source})"),
                "correct that, and run it again",
            )
            .with_source(source)
        })?;
        let line = line.unwrap_or(last + 1);
        if !(last + 1..=u32::MAX.into()).contains(&line) {
            let problem = format!("an input has the line {line}, after {last}");
            return Err(Error::new(
                ErrorKind::BadRequest,
                problem,
                "number them from 1 upwards, within 32 bits",
            ));
        }
        last = line;
        let id_json = serde_json::to_string(&id).map_err(|error| {
            Error::new(
                ErrorKind::BadRequest,
                format!("the id of input {line} is not JSON: {error}"),
                "give it another",
            )
        })?;
        Ok(Item {
            line,
            id,
            id_json: id_json.replace(['\n', '\r'], ""),
            fingerprint: request.as_ref().ok().map(|request| request.fingerprint(api)),
            request,
            is_from_version_1: false,
        })
    })
}

/// The request's hashes as a journal holds them. They are empty for an input with no request.
impl<I, T, M> Item<I, T, M> {
    pub(super) fn input_hash(&self) -> String {
        self.fingerprint.map(|it| it.prompt.to_string()).unwrap_or_default()
    }

    pub(super) fn output_hash(&self) -> String {
        self.fingerprint.map(|it| it.output.to_string()).unwrap_or_default()
    }

    pub(super) fn settings_hash(&self) -> String {
        self.fingerprint.map(|it| format!("{:08x}", it.settings.0 >> 32)).unwrap_or_default()
    }
}

/// The hashes of a batch's inputs, of their outputs and of their settings.
#[derive(Clone, Copy, Default)]
pub(super) struct Hashes {
    pub(super) inputs: StableHash,
    pub(super) outputs: StableHash,
    pub(super) settings: StableHash,
}

impl Hashes {
    pub(super) fn add<I, T, M>(&mut self, item: &Item<I, T, M>) {
        self.inputs = self.inputs.number(item.line).text(&item.id_json).text(&item.input_hash());
        self.outputs = self.outputs.text(&item.output_hash());
        self.settings = self.settings.text(&item.settings_hash());
    }
}
