//! One run: from samples, through a job, to a report.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError};

use structout_core::json::Json;
use structout_core::shape::Link;

use super::recording::{self, Writer};
use super::report::{Failure, Marked, Report, Scored};
use super::sample::{Case, Sample};
use super::score::{Rubric, to_value};
use super::tape::{Origin, Tape};
use super::{Eval, Source, fault};
use crate::api::Api;
use crate::job::{Job, Outcome};
use crate::mode::Mode;
use crate::read::tree::Tree;
use crate::read::{Sources, Untyped};
use crate::request::conversation::{Conversation, Watch};
use crate::tools::NoTools;
use crate::{Error, ErrorKind, Quote, Request, StructuredOutput, Usage};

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
    /// [`Eval`](ErrorKind::Eval) if there are no samples, a comparison fits none of them, one does
    /// not fit its request's run-time schema, or the recording cannot be used or lacks a request. The
    /// error of a request that cannot be encoded, and whatever [stops a job](crate::job::Stopped). Any
    /// other failure of a sample is in the report.
    pub async fn run<T: StructuredOutput, I, M: Mode<T, A::Provider>>(
        &self,
        samples: &[Sample<T, I>],
        mut request: impl FnMut(&I) -> Request<T, NoTools, M>,
    ) -> Result<Report, Error> {
        let requests = Vec::from_iter(samples.iter().map(|sample| request(sample.input())));
        let cases = samples.iter().map(|sample| &sample.case).collect();
        let schemas = requests.iter().map(|request| request.conversation.untyped()).collect();
        let mut run = Run::new(self, cases, schemas, T::SHAPE)?;
        let watched =
            |mut request: Request<T, NoTools, M>| (run.watch(&mut request.conversation), request);
        let requests = Vec::from_iter(requests.into_iter().map(watched));
        let mut job = Job::new(&self.client.clone().transport(run.tape.clone()));
        if let Some(calls) = self.concurrency {
            job = job.concurrency(calls);
        }
        let mut stop = Ok(());
        let each = |Outcome { id, result, usage, quotes, .. }| {
            if let (Err(error), true) =
                (run.score(id, result.map(drop), usage, quotes), stop.is_ok())
            {
                stop = Err(error);
                job.cancel();
            }
        };
        let ended = job.run(requests, each).await;
        if let Some(id) = run.tape.unrecorded() {
            let problem = format!("the recording lacks a request of the sample {id:?}");
            return Err(fault(
                problem,
                "record it again, as its model, prompt, type or checks have changed",
            ));
        }
        stop.and(ended.map_err(|stopped| stopped.reason))?;
        Ok(run.into_report())
    }
}

/// The state of a run. It does not depend on the output type, and so is compiled once.
struct Run<'a> {
    cases: Vec<Cow<'a, Case>>,
    /// The run-time schema of each sample's request, which takes the place of `output`.
    schemas: Vec<Option<Arc<dyn Untyped>>>,
    output: Link,
    rubric: Rubric<'a>,
    tape: Tape,
    is_replayed: bool,
    writer: Option<Writer<'a>>,
    watches: Vec<(Arc<Watch>, Sources)>,
    /// Each sample that has ended, with its quotes.
    scored: Vec<Option<(Scored, Vec<Quote>)>>,
}

impl<'a> Run<'a> {
    fn new<A>(
        eval: &'a Eval<A>,
        cases: Vec<&'a Case>,
        schemas: Vec<Option<Arc<dyn Untyped>>>,
        output: Link,
    ) -> Result<Self, Error> {
        let mut ids = HashSet::new();
        if cases.is_empty() {
            return Err(fault("there are no samples".into(), "give at least one"));
        } else if let Some(Case { id, .. }) = cases.iter().find(|case| !ids.insert(&case.id)) {
            return Err(fault(format!("two samples have the id {id:?}"), "give each its own"));
        }
        let cases =
            cases.into_iter().zip(&schemas).map(|(case, it)| case.for_schema(it.as_deref()));
        let cases = cases.collect::<Result<Vec<_>, _>>()?;
        let rubric = Rubric::new(&cases, &eval.comparisons)?;
        let server = Origin::Server(Arc::clone(&eval.client.transport.0));
        let (origin, writer) = match &eval.source {
            Source::Live => (server, None),
            Source::Recorded(path) => (server, Some(Writer::open(path)?)),
            Source::Replayed(path) => (Origin::Recording(recording::read(path)?), None),
        };
        let is_replayed = matches!(origin, Origin::Recording(_));
        let tape = Tape::new(origin, cases.iter().map(|case| case.id.clone()).collect());
        let (watches, scored) = (Vec::new(), vec![None; cases.len()]);
        Ok(Self { cases, schemas, output, rubric, tape, is_replayed, writer, watches, scored })
    }

    /// Attaches a watch to the next sample's request, and returns that sample's index.
    fn watch(&mut self, conversation: &mut Conversation) -> usize {
        let sample = self.watches.len();
        let watch =
            Arc::new(Watch { sample, is_replayed: self.is_replayed, plain: Mutex::default() });
        conversation.watch = Some(Arc::clone(&watch));
        self.watches.push((watch, conversation.sources.clone()));
        sample
    }

    /// Scores a sample that has ended. An error means that the whole run must stop.
    fn score(
        &mut self,
        sample: usize,
        result: Result<(), Error>,
        usage: Usage,
        quotes: Vec<Quote>,
    ) -> Result<(), Error> {
        let case = &self.cases[sample];
        let failure = match result {
            // The request could not be encoded. That is the user's mistake, and must not lower the
            // model's score.
            Err(error) if error.kind() == ErrorKind::BadRequest && error.attempts() == 0 => {
                let (problem, next_step) =
                    (format!("sample {:?}: {}", case.id, error.0.problem), error.0.next_step);
                return Err(error.reworded(problem, next_step));
            }
            result => result.err().map(|error| Failure {
                kind: error.kind().as_str().to_owned(),
                message: error.to_string(),
                output: error
                    .refusal()
                    .or(error.raw_output())
                    .map(|text| self.tape.without_keys(sample, text)),
            }),
        };
        let exchanges = self.tape.take(sample);
        let latency_ms = exchanges.iter().map(|it| it.latency_ms).fold(0, u64::saturating_add);
        self.writer.as_mut().map(|writer| writer.add(&case.id, exchanges)).transpose()?;

        let plain =
            self.watches[sample].0.plain.lock().unwrap_or_else(PoisonError::into_inner).take();
        let answer =
            plain.filter(|_| failure.is_none()).map(|it| self.answer_tree(sample, it.root()));
        let (values, counts) = self.rubric.score(&case.expected, answer.as_ref());
        let scored = Scored {
            id: case.id.clone(),
            fingerprint: case.fingerprint.clone(),
            input: serde_json::from_str(&case.input).unwrap_or_else(|_| case.input.clone().into()),
            expected: to_value(&case.expected),
            answer: answer.as_ref().map(to_value).unwrap_or_default(),
            failure,
            counts,
            values,
            usage,
            latency_ms,
            quotes: Vec::new(),
        };
        self.scored[sample] = Some((scored, quotes));
        Ok(())
    }

    fn answer_tree(&self, sample: usize, plain: Json<'_>) -> Tree {
        match &self.schemas[sample] {
            // The schema itself has validated the answer, and has the last word.
            Some(schema) => schema.tree(plain).0,
            None => Tree::of_answer(plain, self.output),
        }
    }

    fn into_report(self) -> Report {
        let (mut texts, mut places, mut samples) = (Vec::new(), HashMap::new(), Vec::new());
        for (scored, (_, sources)) in self.scored.into_iter().zip(&self.watches) {
            let (mut scored, quotes) = scored.expect("a job that ends gives every outcome");
            let mut own = HashMap::new();
            for Quote { pointer, source: name, range, .. } in quotes {
                let source = *own.entry(name).or_insert_with(|| {
                    let text = sources.text(name).expect("the quote was found in it");
                    *places.entry(text).or_insert_with(|| {
                        texts.push(text.to_owned());
                        texts.len() - 1
                    })
                });
                scored.quotes.push(Marked { pointer, name: name.to_owned(), source, range });
            }
            samples.push(scored);
        }
        Report::new(samples, texts)
    }
}
