//! What an evaluation can score: a request, or an async function.

use serde::Serialize;
use tokio::time::Instant;

use super::report::Report;
use super::runner::{Outcome, Runner};
use super::sample::Sample;
use super::{Eval, Source, fault};
use crate::api::Api;
use crate::mode::Mode;
use crate::tools::NoTools;
use crate::tree::Tree;
use crate::{Client, Confidence, Error, ErrorKind, Request, StructuredOutput, Usage};

impl<A: Api> Eval<A> {
    /// Sends the request that `request` makes of each sample's input, and scores the answers.
    ///
    /// ```
    /// use structout::eval::{Eval, Sample};
    /// use structout::{Client, Request, api, testing::Script};
    /// # #[derive(Debug, serde::Deserialize, structout::StructuredOutput)]
    /// # struct Review { stars: u8 }
    ///
    /// # let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    /// # runtime.unwrap().block_on(async {
    /// let samples = Sample::<Review>::parse_all(
    ///     r#"{"id":"a","input":"Superb!","expected":{"stars":5}}
    ///        {"id":"b","input":"It broke.","expected":{"stars":1}}"#,
    /// )?;
    /// let script = Script::new().answer(r#"{"stars":5}"#).answer(r#"{"stars":5}"#);
    /// let client = Client::new(api::Anthropic::new("key")).transport(script);
    ///
    /// let ask = |text: &String| Request::new("claude-opus-5").user(text);
    /// let report = Eval::new(&client).run(&samples, ask).await?;
    /// assert_eq!(report.score(), 0.5);
    /// # Ok::<(), Box<dyn std::error::Error>>(()) }).unwrap();
    /// ```
    ///
    /// # Errors
    ///
    /// [`Eval`](ErrorKind::Eval) if there are no samples, a comparison fits none of them, one expects
    /// nothing or does not fit its request's run-time schema, or the recording cannot be used or lacks
    /// a request.
    ///
    /// The error of a call, if it would meet every sample: a request that cannot be encoded, a bad
    /// key, a spent quota, a refused schema, a model that is not found, or a check that cannot be
    /// made. The last error, if no sample is [scored](super::Scored::is_scored). Any other failure of
    /// a sample is in the report.
    pub async fn run<T: StructuredOutput, I, M: Mode<T, A::Provider>>(
        &self,
        samples: &[Sample<T, I>],
        mut request: impl FnMut(&I) -> Request<T, NoTools, M>,
    ) -> Result<Report, Error> {
        let requests = Vec::from_iter(samples.iter().map(|sample| request(sample.input())));
        let cases = samples.iter().zip(&requests);
        let cases = cases.map(|(sample, request)| sample.case.as_expected_by(request));
        let mut runner = Runner::new(&self.settings, cases.collect::<Result<_, _>>()?)?;
        let client = self.client();
        runner.run(|index, tape| send(tape.attach(client), requests[index].clone())).await?;
        Ok(runner.into_report(&|index, name| requests[index].source_text(name)))
    }

    /// Like [`run_fn`](Self::run_fn), but gives `function` a client too. The calls that it makes with
    /// that client can be [recorded](Self::record) and [replayed](Self::replay).
    ///
    /// ```
    /// use structout::eval::{Eval, Sample};
    /// use structout::{Client, Request, api, testing::Script};
    /// # #[derive(serde::Deserialize, serde::Serialize, structout::StructuredOutput)]
    /// # struct Review { stars: u8 }
    ///
    /// # let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    /// # runtime.unwrap().block_on(async {
    /// let samples = Sample::<Review>::parse_all(r#"{"id":"a","input":"Toll!","expected":{"stars":5}}"#)?;
    /// let script = Script::new().answer("Superb!").answer(r#"{"stars":5}"#);
    /// let client = Client::new(api::Anthropic::new("key")).transport(script);
    ///
    /// let report = Eval::new(&client).run_with_client(&samples, async |client, text| {
    ///     let translate = Request::text("claude-opus-5").system("Translate into English.").user(text);
    ///     let english = client.send(&translate).await?.value;
    ///     Ok(client.send(&Request::<Review>::new("claude-opus-5").user(english)).await?.value)
    /// }).await?;
    /// assert_eq!(report.score(), 1.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(()) }).unwrap();
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`run`](Self::run), and [`Eval`](ErrorKind::Eval) if a value does not serialize as
    /// the JSON that a `T` is read from.
    pub async fn run_with_client<'a, T, I, F>(
        &self,
        samples: &'a [Sample<T, I>],
        mut function: impl FnMut(Client<A>, &'a I) -> F,
    ) -> Result<Report, Error>
    where
        T: StructuredOutput + Serialize,
        F: Future<Output = Result<T, Error>>,
    {
        let mut runner = Runner::new(&self.settings, Sample::cases(samples))?;
        let client = self.client();
        runner
            .run(|index, tape| call(function(tape.attach(client), samples[index].input())))
            .await?;
        Ok(runner.into_report(&|_, _| None))
    }

    fn client(&self) -> &Client<A> {
        self.client.as_ref().expect("only an `Eval<()>` has no client")
    }
}

impl<A> Eval<A> {
    /// Scores what an async function makes of each sample's input, such as an agent or a pipeline.
    ///
    /// The kind of the function's error says [whether the sample is scored](super::Scored::is_scored).
    /// For a failure of your own, use [`Error::new`] with [`Invalid`](ErrorKind::Invalid) if it counts
    /// as a mistake, and with [`Transport`](ErrorKind::Transport) if it says nothing of the answer.
    ///
    /// The value is scored as it serializes, with its default for a field that `Serialize` skips. One that
    /// breaks a rule of its type is `Invalid`. A `serde_json::Value` is a free value with no schema. The report
    /// has no tokens and no confidences, and marks no quotes.
    ///
    /// ```
    /// use structout::eval::{Eval, Sample};
    /// # #[derive(serde::Deserialize, serde::Serialize, structout::StructuredOutput)]
    /// # struct Review { stars: u8 }
    ///
    /// # let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    /// # runtime.unwrap().block_on(async {
    /// let samples = Sample::<Review>::parse_all(r#"{"id":"a","input":"Superb!","expected":{"stars":5}}"#)?;
    ///
    /// let report = Eval::without_client()
    ///     .run_fn(&samples, async |text| Ok(Review { stars: if text.ends_with('!') { 5 } else { 3 } }))
    ///     .await?;
    /// assert_eq!(report.score(), 1.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(()) }).unwrap();
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`run_with_client`](Self::run_with_client), and [`Eval`](ErrorKind::Eval) if the
    /// evaluation is to record or replay, as it does not see this function's calls.
    pub async fn run_fn<'a, T, I, F>(
        &self,
        samples: &'a [Sample<T, I>],
        mut function: impl FnMut(&'a I) -> F,
    ) -> Result<Report, Error>
    where
        T: StructuredOutput + Serialize,
        F: Future<Output = Result<T, Error>>,
    {
        if !matches!(self.settings.source, Source::Live) {
            return Err(fault(
                "`run_fn` cannot record or replay the calls of its function".into(),
                "use `run_with_client`, and send with the client that it gives",
            ));
        }
        let mut runner = Runner::new(&self.settings, Sample::cases(samples))?;
        runner.run(|index, _| timed(call(function(samples[index].input())))).await?;
        Ok(runner.into_report(&|_, _| None))
    }
}

async fn send<A: Api, T, M: Mode<T, A::Provider>>(
    client: Client<A>,
    request: Request<T, NoTools, M>,
) -> Outcome {
    match client.send(&request.with_tree()).await {
        Ok(reply) => Outcome {
            result: Ok(reply.tree().expect("the request asks for a tree").clone()),
            usage: reply.usage,
            confidence: reply.confidences().clone(),
            quotes: reply.quotes,
            elapsed: None,
        },
        Err(error) => Outcome {
            usage: error.usage().unwrap_or_default(),
            result: Err(error),
            quotes: Vec::new(),
            confidence: Confidence::default(),
            elapsed: None,
        },
    }
}

async fn call<T: StructuredOutput + Serialize>(
    value: impl Future<Output = Result<T, Error>>,
) -> Outcome {
    let result = value.await.and_then(|value| tree_of(&value));
    Outcome {
        result,
        usage: Usage::default(),
        quotes: Vec::new(),
        confidence: Confidence::default(),
        elapsed: None,
    }
}

async fn timed(outcome: impl Future<Output = Outcome>) -> Outcome {
    let began = Instant::now();
    let outcome = outcome.await;
    Outcome { elapsed: Some(began.elapsed()), ..outcome }
}

/// The tree of a function's value. One that breaks a rule is invalid, as a model's answer would be.
fn tree_of<T: StructuredOutput + Serialize>(value: &T) -> Result<Tree, Error> {
    value.validate().map_err(|violations| {
        Error::new(ErrorKind::Invalid, "the value breaks a rule", "correct the function")
            .with_violations(violations)
    })?;
    let json = serde_json::to_string(value).map_err(|source| {
        fault("the value cannot be serialized".into(), "correct its `Serialize`")
            .with_source(source)
    })?;
    Tree::of_value::<T>(&json).map_err(|violations| {
        let problem = "the value does not serialize as its type is read".into();
        fault(problem, "make its `Serialize` agree with its `Deserialize`")
            .with_violations(violations)
    })
}
