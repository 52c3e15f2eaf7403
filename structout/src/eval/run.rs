//! One run: from samples, through a job, to a report.

use std::collections::{HashMap, HashSet};

use super::recording::{self, Writer};
use super::report::{Failure, Marked, Report, Scored};
use super::sample::{Case, Sample};
use super::score::{Rubric, to_value};
use super::tape::{Origin, SampleIndex, Tape};
use super::{Eval, Source, fault};
use crate::api::Api;
use crate::job::{Job, Outcome};
use crate::mode::Mode;
use crate::tools::NoTools;
use crate::tree::Tree;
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
        let cases = samples.iter().zip(&requests);
        let cases = cases.map(|(sample, request)| sample.case.as_expected_by(request));
        let mut run = Run::new(self, cases.collect::<Result<_, _>>()?)?;
        let recording = match &self.source {
            Source::Replayed(path) => Some(recording::read(path)?),
            Source::Live | Source::Recorded(_) => None,
        };
        let client = self.client.clone().wrap_transport(|server| {
            run.tape.playing(recording.map_or(Origin::Server(server), Origin::Recording))
        });
        let mut job = Job::new(&client);
        if let Some(calls) = self.concurrency {
            job = job.concurrency(calls);
        }
        let mut stop = Ok(());
        let each = |Outcome { id, result, tree, usage, quotes, .. }| {
            if let Err(error) = run.score(id, result.map(|_| tree), usage, quotes)
                && stop.is_ok()
            {
                stop = Err(error);
                job.cancel();
            }
        };
        let inputs = Vec::from_iter(requests.iter().enumerate().map(|(sample, request)| {
            (sample, request.clone().with_tree().extension(SampleIndex(sample)))
        }));
        let ended = job.run(inputs, each).await;
        if let Some(id) = run.tape.unrecorded() {
            let problem = format!("the recording lacks a request of the sample {id:?}");
            return Err(fault(
                problem,
                "record it again, as its model, prompt, type or checks have changed",
            ));
        }
        stop.and(ended.map_err(|stopped| stopped.reason))?;
        Ok(run.into_report(&|sample, name| requests[sample].source_text(name)))
    }
}

/// The state of a run. It does not depend on the output type, and so is compiled once.
struct Run<'a> {
    cases: Vec<Case>,
    rubric: Rubric<'a>,
    tape: Tape,
    writer: Option<Writer<'a>>,
    /// Each sample that has ended, with its quotes.
    scored: Vec<Option<(Scored, Vec<Quote>)>>,
}

impl<'a> Run<'a> {
    fn new<A>(eval: &'a Eval<A>, cases: Vec<Case>) -> Result<Self, Error> {
        let mut ids = HashSet::new();
        if cases.is_empty() {
            return Err(fault("there are no samples".into(), "give at least one"));
        } else if let Some(Case { id, .. }) = cases.iter().find(|case| !ids.insert(&case.id)) {
            return Err(fault(format!("two samples have the id {id:?}"), "give each its own"));
        }
        let rubric = Rubric::new(&cases, &eval.comparisons)?;
        let writer = match &eval.source {
            Source::Recorded(path) => Some(Writer::open(path)?),
            Source::Live | Source::Replayed(_) => None,
        };
        let tape = Tape::new(cases.iter().map(|case| case.id.clone()).collect());
        let scored = vec![None; cases.len()];
        Ok(Self { cases, rubric, tape, writer, scored })
    }

    /// Scores a sample that has ended. An error means that the whole run must stop.
    fn score(
        &mut self,
        sample: usize,
        result: Result<Option<Tree>, Error>,
        usage: Usage,
        quotes: Vec<Quote>,
    ) -> Result<(), Error> {
        let case = &self.cases[sample];
        let (answer, failure) = match result {
            Ok(tree) => (tree, None),
            // The request could not be encoded. That is the user's mistake, and must not lower the
            // model's score.
            Err(error) if error.kind() == ErrorKind::BadRequest && error.attempts() == 0 => {
                let problem = format!("sample {:?}: {}", case.id, error.problem());
                let next_step = error.next_step();
                return Err(error.reworded(problem, next_step));
            }
            Err(error) => {
                let output = error.refusal().or(error.raw_output());
                let failure = Failure {
                    kind: error.kind().as_str().to_owned(),
                    message: error.to_string(),
                    output: output.map(|text| self.tape.without_keys(sample, text)),
                };
                (None, Some(failure))
            }
        };
        let exchanges = self.tape.take(sample);
        let latency_ms = exchanges.iter().map(|it| it.latency_ms).fold(0, u64::saturating_add);
        if let Some(writer) = &mut self.writer {
            writer.add(&case.id, exchanges)?;
        }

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

    /// `source_text` gives the text of a sample's source by its name.
    fn into_report<'t>(self, source_text: &dyn Fn(usize, &str) -> Option<&'t str>) -> Report {
        let mut texts = Vec::new();
        let mut places = HashMap::new();
        let mut samples = Vec::new();
        for (sample, scored) in self.scored.into_iter().enumerate() {
            let (mut scored, quotes) = scored.expect("a job that ends gives every outcome");
            let mut own = HashMap::new();
            for Quote { pointer, source: name, range, .. } in quotes {
                let source = *own.entry(name).or_insert_with(|| {
                    let text = source_text(sample, name).expect("the quote was found in it");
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
