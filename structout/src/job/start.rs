//! The ways to run a job.

use futures_util::{Stream, stream};
use serde::Serialize;

use super::input::{self, BoxError};
use super::recorded::ToJson;
use super::run::Run;
use super::stop::Stop;
use super::{IntoInput, Job, Journaled, Outcome, Stopped, Summary, journal, outbox};
use crate::Error;
use crate::api::Api;
use crate::mode::Mode;

impl<A: Api> Job<A> {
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
        self.start(None, no_json, once(inputs), each).await
    }

    /// As [`run`](Self::run), with a callback that can await and can fail.
    ///
    /// It gets one outcome at a time. Calls go on meanwhile, but no new input is read while it is behind.
    ///
    /// ```no_run
    /// # use structout::{Client, Request, api, job::Job};
    /// # async fn save(id: u64, text: String) -> std::io::Result<()> { Ok(()) }
    /// # async fn run(job: Job<api::Anthropic>, inputs: Vec<(u64, Request<String>)>) -> Result<(), structout::job::Stopped> {
    /// job.try_run(inputs, async |outcome| {
    ///     if let Ok(text) = outcome.result {
    ///         save(outcome.id, text).await?;
    ///     }
    ///     Ok(())
    /// }).await?;
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`run`](Self::run). An error of `each` stops the job as
    /// [`Canceled`](crate::ErrorKind::Canceled), and is the source of that.
    pub async fn try_run<X: IntoInput<Mode: Mode<X::Value, A::Provider>>>(
        &self,
        inputs: impl IntoIterator<Item = X>,
        each: impl AsyncFnMut(
            Outcome<X::Id, X::Value>,
        ) -> Result<(), Box<dyn std::error::Error + Send + Sync>>,
    ) -> Result<Summary, Stopped> {
        self.try_run_stream(stream::iter(inputs), each).await
    }

    /// As [`try_run`](Self::try_run), with inputs from a stream.
    ///
    /// # Errors
    ///
    /// Those of [`try_run`](Self::try_run).
    pub async fn try_run_stream<X: IntoInput<Mode: Mode<X::Value, A::Provider>>>(
        &self,
        inputs: impl Stream<Item = X>,
        each: impl AsyncFnMut(
            Outcome<X::Id, X::Value>,
        ) -> Result<(), Box<dyn std::error::Error + Send + Sync>>,
    ) -> Result<Summary, Stopped> {
        self.try_start(None, no_json, once(inputs), each).await
    }
}

impl<A: Api> Job<A, Journaled> {
    /// Sends each input that the journal has no final outcome for, and gives every input's outcome to
    /// `each`, those from the journal too.
    ///
    /// `inputs` is called for each pass over them. So they are checked against the journal before
    /// anything is sent, and are never held in memory.
    ///
    /// # Errors
    ///
    /// [`Stopped`] as without a journal, and with the kind [`Journal`](crate::ErrorKind::Journal) if
    /// the file is in use, is damaged, cannot be written or has answers that are
    /// [outdated](Job::journal).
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
        inputs: impl FnMut() -> Inputs,
        each: impl FnMut(Outcome<X::Id, X::Value>),
    ) -> Result<Summary, Stopped>
    where
        Inputs: Stream<Item = X>,
        X: IntoInput<Mode: Mode<X::Value, A::Provider>, Value: Serialize>,
    {
        self.start(Some(&self.journal), serde_json::to_string, inputs, each).await
    }

    /// As [`run`](Self::run), with a callback that can await and can fail. An outcome is recorded before
    /// the callback gets it, so the next run gives it again.
    ///
    /// # Errors
    ///
    /// Those of [`run`](Self::run). An error of `each` stops the job as
    /// [`Canceled`](crate::ErrorKind::Canceled), and is the source of that. Open batches go on running.
    pub async fn try_run<X, Inputs>(
        &self,
        mut inputs: impl FnMut() -> Inputs,
        each: impl AsyncFnMut(
            Outcome<X::Id, X::Value>,
        ) -> Result<(), Box<dyn std::error::Error + Send + Sync>>,
    ) -> Result<Summary, Stopped>
    where
        Inputs: IntoIterator<Item = X>,
        X: IntoInput<Mode: Mode<X::Value, A::Provider>, Value: Serialize>,
    {
        self.try_run_stream(move || stream::iter(inputs()), each).await
    }

    /// As [`try_run`](Self::try_run), with inputs from a stream.
    ///
    /// # Errors
    ///
    /// Those of [`try_run`](Self::try_run).
    pub async fn try_run_stream<X, Inputs>(
        &self,
        inputs: impl FnMut() -> Inputs,
        each: impl AsyncFnMut(
            Outcome<X::Id, X::Value>,
        ) -> Result<(), Box<dyn std::error::Error + Send + Sync>>,
    ) -> Result<Summary, Stopped>
    where
        Inputs: Stream<Item = X>,
        X: IntoInput<Mode: Mode<X::Value, A::Provider>, Value: Serialize>,
    {
        self.try_start(Some(&self.journal), serde_json::to_string, inputs, each).await
    }
}

impl<A: Api, J> Job<A, J> {
    async fn start<X: IntoInput<Mode: Mode<X::Value, A::Provider>>, S: Stream<Item = X>>(
        &self,
        journal: Option<&Journaled>,
        to_json: ToJson<X::Value>,
        inputs: impl FnMut() -> S,
        each: impl FnMut(Outcome<X::Id, X::Value>),
    ) -> Result<Summary, Stopped> {
        let stop = Stop::new(&self.settings.canceled);
        let ended = self.complete(journal, to_json, &stop, inputs, each).await;
        end(ended, &stop)
    }

    async fn try_start<X: IntoInput<Mode: Mode<X::Value, A::Provider>>, S: Stream<Item = X>>(
        &self,
        journal: Option<&Journaled>,
        to_json: ToJson<X::Value>,
        mut inputs: impl FnMut() -> S,
        each: impl AsyncFnMut(Outcome<X::Id, X::Value>) -> Result<(), BoxError>,
    ) -> Result<Summary, Stopped> {
        let stop = Stop::new(&self.settings.canceled);
        let (outbox, backlog, inbox) = outbox::channel();
        let inputs = move || backlog.throttle(inputs());
        let run = self.complete(journal, to_json, &stop, inputs, move |it| outbox.push(it));
        let ended = inbox.deliver(run, &stop, each).await;
        end(ended, &stop)
    }

    async fn complete<X: IntoInput<Mode: Mode<X::Value, A::Provider>>, S: Stream<Item = X>>(
        &self,
        journal: Option<&Journaled>,
        to_json: ToJson<X::Value>,
        stop: &Stop,
        mut inputs: impl FnMut() -> S,
        each: impl FnMut(Outcome<X::Id, X::Value>),
    ) -> (Summary, Result<(), Error>) {
        let api = self.client.api();
        let folder = journal.map(|it| journal::folder(&it.path));
        let run = Run::new(&self.client, &self.settings, stop, to_json, each);
        run.complete(journal, move || input::items(api, inputs(), folder)).await
    }
}

fn end((summary, ended): (Summary, Result<(), Error>), stop: &Stop) -> Result<Summary, Stopped> {
    match stop.take_reason().or(ended.err()) {
        None => Ok(summary),
        Some(reason) => Err(Stopped { reason, summary: Box::new(summary) }),
    }
}

fn once<S>(inputs: S) -> impl FnMut() -> S {
    let mut inputs = Some(inputs);
    move || inputs.take().expect("a job with no journal makes one pass")
}

fn no_json<T>(_: &T) -> serde_json::Result<String> {
    unreachable!("only a journal holds values")
}
