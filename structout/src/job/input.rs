//! A job's inputs, and the hashes by which a journal recognizes them.

use std::fmt;

use futures_util::{Stream, StreamExt};
use serde::Serialize;
use structout_core::text::{mix, mix_text};

use super::output_hash;
use crate::api::{Api, query};
use crate::call::{Checking, Query};
use crate::mode::{Mode, Strict};
use crate::providers::endpoint::BoxError;
use crate::request::conversation::{Field, Fields, Message};
use crate::request::mode::Kind;
use crate::sealed::Sealed;
use crate::tools::NoTools;
use crate::{Error, Request};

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

/// An input with its line, and with no Rust type for its answer.
pub(super) struct Item<I> {
    pub(super) line: u64,
    pub(super) id: I,
    pub(super) id_json: String,
    pub(super) query: Result<Query<'static>, String>,
    /// The hash of the output's Rust type, which all inputs share.
    type_hash: u64,
}

pub(super) fn items<A: Api, X: IntoInput<Mode: Mode<X::Value, A::Provider>>>(
    api: &A,
    inputs: impl Stream<Item = X>,
) -> impl Stream<Item = Result<Item<X::Id>, Error>> {
    let mut last = 0;
    let type_hash = <X::Mode as Mode<X::Value, A::Provider>>::READS.map_or(0, output_hash::of);
    inputs.map(move |input| {
        let Input { id, request, line } = input.into_input().map_err(|source| {
            Error::bad_request(
                format!("the inputs cannot be read ({source})"),
                "correct that, and run it again",
            )
            .with_source(source)
        })?;
        let line = line.unwrap_or(last + 1);
        if !(last + 1..=u32::MAX.into()).contains(&line) {
            let problem = format!("an input has the line {line}, after {last}");
            return Err(Error::bad_request(problem, "number them from 1 upwards, within 32 bits"));
        }
        last = line;
        let id_json = serde_json::to_string(&id).map_err(|error| {
            Error::bad_request(
                format!("the id of input {line} is not JSON: {error}"),
                "give it another",
            )
        })?;
        let query = request.map(|request| Query {
            checking: Checking::Awaited,
            ..query(api, &request).into_owned()
        });
        Ok(Item { line, id, id_json: id_json.replace(['\n', '\r'], ""), query, type_hash })
    })
}

/// A journal holds these hashes, so what goes into them must not change within a version of it.
impl<I> Item<I> {
    /// A hash of what the prompt asks.
    pub(super) fn fingerprint(&self) -> String {
        let Ok(Query { conversation, output, .. }) = &self.query else { return String::new() };
        let history = &conversation.history;
        let mut hash = conversation.texts().fold(0, mix_text);
        // The shape of the turns is hashed too, as the same texts in other turns ask something
        // else.
        if !history.system.is_empty() || history.messages.len() > 1 {
            let sizes = history.messages.iter().map(|message| {
                2 * message.parts().len() as u64 + u64::from(matches!(message, Message::Model(_)))
            });
            hash = sizes.fold(mix(hash, history.system.len() as u64), mix);
        }
        let files = history.attachments().map(|file| &*file.media_type);
        hash = files.fold(hash, mix_text);
        for list in conversation.choices.lists() {
            let texts = list.iter().flat_map(|choice| [&*choice.value, &choice.description]);
            hash = texts.fold(mix(hash, list.len() as u64), mix_text);
        }
        #[cfg(feature = "dynamic")]
        if let Some(wanted) = &conversation.dynamic_output {
            hash = mix(mix_text(hash, wanted.schema.text()), wanted.is_prompted.into());
        }
        // An answer that was written in one notation must not be read in another.
        match output.kind {
            Kind::Strict | Kind::Prompted | Kind::Unknown => {}
            Kind::Tags => hash = mix_text(hash, "tags"),
            Kind::Text => hash = mix_text(hash, "text"),
        }
        format!("{hash:016x}")
    }

    /// A hash of what the answer is to be: its type, and the names of its lists of choices.
    pub(super) fn output(&self) -> String {
        let Ok(query) = &self.query else { return String::new() };
        format!("{:016x}", query.conversation.choices.names().fold(self.type_hash, mix_text))
    }

    /// A hash of the host, the model and the settings. A change to these can turn a failure into an
    /// answer.
    pub(super) fn settings(&self) -> String {
        fn mix_fields(hash: u64, fields: &Fields) -> u64 {
            fields.iter().fold(hash, |hash, (key, field)| match field {
                Field::Object(inner) => mix_fields(mix_text(hash, key), inner),
                _ => mix_text(mix_text(hash, key), fields.json(key).unwrap_or_default()),
            })
        }
        let Ok(Query { conversation, endpoint, output, .. }) = &self.query else {
            return String::new();
        };
        let mode = (output.kind == Kind::Prompted).then_some("prompted");
        let named =
            [&*endpoint.issuer(), &conversation.model].into_iter().chain(mode).fold(0, mix_text);
        let numbers = [conversation.max_tokens, conversation.effort.map(|effort| effort as u32)];
        let hash =
            numbers.into_iter().fold(named, |hash, it| mix(hash, it.map_or(u64::MAX, u64::from)));
        let hash = conversation.temperature.map_or(hash, |it| mix(hash, it.to_bits()));
        format!("{:08x}", mix_fields(hash, &conversation.fields) >> 32)
    }
}

/// The hashes of a batch's inputs, of their outputs and of their settings.
#[derive(Clone, Copy, Default)]
pub(super) struct Hashes {
    inputs: u64,
    outputs: u64,
    settings: u64,
}

impl Hashes {
    pub(super) fn add<I>(&mut self, item: &Item<I>) {
        let with_id = mix_text(mix(self.inputs, item.line), &item.id_json);
        self.inputs = mix_text(with_id, &item.fingerprint());
        self.outputs = mix_text(self.outputs, &item.output());
        self.settings = mix_text(self.settings, &item.settings());
    }

    pub(super) fn inputs(self) -> String {
        format!("{:016x}", self.inputs)
    }

    pub(super) fn outputs(self) -> String {
        format!("{:016x}", self.outputs)
    }

    pub(super) fn settings(self) -> String {
        format!("{:016x}", self.settings)
    }
}
