//! One run of a job: its steps, and what becomes of each outcome.

use std::marker::PhantomData;

use futures_util::Stream;
use http::StatusCode;
use serde_json::value::RawValue;

use super::input::Item;
use super::journal::Journal;
use super::record::{BAD_INPUT, Record, VERSION, kind_named};
use super::recorded::{ToJson, is_same_json};
use super::resume::Standing;
use super::{Journaled, Limits, Outcome, Stopped, Summary};
use crate::api::Api;
use crate::batch::{Call, Rounds};
use crate::mode::Mode;
use crate::tools::NoTools;
use crate::{Client, Error, ErrorKind, Reply, Request, Usage};

pub(super) struct Run<A, T, M, E> {
    pub(super) client: Client<A>,
    pub(super) limits: Limits,
    pub(super) to_json: ToJson<T>,
    each: E,
    pub(super) journal: Option<Journal>,
    answer_key: String,
    pub(super) summary: Summary,
    /// The number of inputs in the longest pass over them so far.
    inputs: u64,
    mode: PhantomData<fn() -> M>,
}

/// The rounds and the tokens that one input has taken so far.
#[derive(Default)]
pub(super) struct Progress {
    pub(super) rounds: Rounds,
    pub(super) usage: Usage,
    /// Whether the input failed in an earlier run.
    pub(super) has_failed: bool,
}

/// Whether `error` would meet every other input too, as a bad key would, and so stops the job.
pub(super) fn is_fatal(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Auth | ErrorKind::SchemaRejected | ErrorKind::Check)
        || error.is_quota_spent()
        || error.status() == Some(StatusCode::NOT_FOUND)
}

impl<A: Api, T, M: Mode<T, A::Provider>, E> Run<A, T, M, E> {
    pub(super) fn new(client: &Client<A>, limits: Limits, to_json: ToJson<T>, each: E) -> Self {
        Self {
            // The job's own calls make the queue, so waiting in it is no reason to give one up.
            client: client.clone().map_options(|options| options.deadline_excludes_queue(true)),
            limits,
            to_json,
            each,
            journal: None,
            answer_key: String::new(),
            summary: Summary::default(),
            inputs: 0,
            mode: PhantomData,
        }
    }

    pub(super) async fn journaled<I, S>(
        &mut self,
        options: &Journaled,
        mut inputs: impl FnMut() -> S,
    ) -> Result<(), Error>
    where
        S: Stream<Item = Result<Item<I, T, M>, Error>>,
        E: FnMut(Outcome<I, T>),
    {
        if !Record::is_free(&options.answer_key) {
            let problem =
                format!("a record uses the key `{}` for something else", options.answer_key);
            return Err(Error::new(ErrorKind::BadRequest, problem, "choose another answer_key"));
        }
        self.answer_key.clone_from(&options.answer_key);
        let journal = self.journal.insert(Journal::open(&options.path)?);
        self.summary.usage = journal.usage;
        let is_new = journal.start == 0;
        let has_batches = !journal.batches.is_empty();
        if !is_new {
            self.verify(inputs()).await?;
        }
        // Open batches have been paid for, so they are collected even if the job now makes live
        // calls.
        if options.in_batches || has_batches {
            self.in_batches(&mut inputs, options.in_batches).await?;
        }
        if options.in_batches { Ok(()) } else { self.live(inputs()).await }
    }

    pub(super) fn end(self, ended: Result<(), Error>) -> Result<Summary, Stopped> {
        match ended.and(self.journal.as_ref().map_or(Ok(()), Journal::sync)) {
            Ok(()) => Ok(self.summary),
            Err(reason) => Err(Stopped { reason, summary: Box::new(self.summary) }),
        }
    }

    pub(super) fn journal(&mut self) -> &mut Journal {
        self.journal.as_mut().expect("only a job with a journal gets here")
    }

    /// Notes the end of a pass over the inputs. It fails if there were fewer than before, as when
    /// they come from a pipe that the first pass emptied.
    pub(super) fn passed(&mut self, count: u64) -> Result<(), Error> {
        if count < self.inputs {
            let problem = format!("there were {} inputs, and are now {count}", self.inputs);
            return Err(Error::new(
                ErrorKind::BadRequest,
                problem,
                "give the same inputs each time, from a file and not a pipe",
            ));
        }
        self.inputs = count;
        Ok(())
    }

    /// Fails if the job is canceled or its tokens are spent. `promised` counts the tokens that open
    /// batches are expected to cost.
    pub(super) fn may_start(&self, promised: u64) -> Result<(), Error> {
        let spent = self.summary.usage.total();
        let most = self.limits.max_total_tokens;
        if self.limits.is_canceled() {
            Err(Error::new(ErrorKind::Canceled, "it was canceled", "run it again to go on"))
        } else if spent.saturating_add(promised) >= most {
            let problem = format!("{spent} tokens are spent, of at most {most}");
            Err(Error::new(ErrorKind::TokenLimit, problem, "raise max_total_tokens to go on"))
        } else {
            Ok(())
        }
    }

    pub(super) fn replay<I>(&mut self, item: Item<I, T, M>, record: &Record) -> Result<(), Error>
    where
        E: FnMut(Outcome<I, T>),
    {
        let kind = record.outcome.as_deref().and_then(kind_named).unwrap_or(ErrorKind::BadRequest);
        let (result, quotes) = match &record.error {
            Some(text) => {
                (Err(Error::new(kind, text.clone(), "this is from the journal")), Vec::new())
            }
            None => self.answer(&item, record).map(|answer| (Ok(answer.value), answer.quotes))?,
        };
        self.count(&item, result.as_ref().err());
        (self.each)(Outcome {
            id: item.id,
            result,
            quotes,
            #[cfg(feature = "tree")]
            tree: None,
            usage: record.usage.unwrap_or_default(),
            is_from_journal: true,
        });
        Ok(())
    }

    /// Records an input that goes into another batch.
    pub(super) fn postpone<I>(
        &mut self,
        item: &Item<I, T, M>,
        progress: Progress,
    ) -> Result<(), Error> {
        let record =
            Record { rounds: Some(progress.rounds), usage: Some(progress.usage), ..about(item) };
        self.journal().append(record)
    }

    /// Records an outcome, and gives it to the user. `usage` is that of all its attempts.
    pub(super) fn finish<I>(
        &mut self,
        item: Item<I, T, M>,
        result: Result<Reply<T>, Error>,
        usage: Usage,
    ) -> Result<(), Error>
    where
        E: FnMut(Outcome<I, T>),
    {
        let can_retry = result.as_ref().is_err_and(|error| {
            error.is_transient()
                || is_fatal(error)
                || matches!(error.kind(), ErrorKind::Canceled | ErrorKind::Protocol)
        });
        if let Some(journal) = &mut self.journal {
            let id = RawValue::from_string(item.id_json.clone()).ok();
            let mut record =
                Record { id, usage: Some(usage).filter(|it| it.total() > 0), ..about(&item) };
            match &result {
                Ok(reply) => {
                    // A value that fails to serialize is recorded as null. The model's text is then
                    // kept, so the answer is not lost.
                    let value = (self.to_json)(&reply.value).unwrap_or_else(|_| "null".to_owned());
                    let is_same = is_same_json(&value, reply.raw_output());
                    record.raw_output = (!is_same).then(|| reply.raw_output().to_owned());
                    record.outcome = Some(self.answer_key.clone());
                    record.value = Some(value);
                    record.model = Some(reply.answered_by.model.clone());
                }
                Err(error) => {
                    record.outcome = Some(label(&item, error).to_owned());
                    record.error = Some(
                        item.request.as_ref().err().cloned().unwrap_or_else(|| error.to_string()),
                    );
                    record.can_retry = Some(can_retry);
                }
            }
            journal.append(record)?;
        }
        self.summary.can_retry += u64::from(can_retry);
        self.count(&item, result.as_ref().err());
        #[cfg(feature = "tree")]
        let tree = result.as_ref().ok().and_then(Reply::tree).cloned();
        let (result, quotes) = match result {
            Ok(reply) => (Ok(reply.value), reply.quotes),
            Err(error) => (Err(error), Vec::new()),
        };
        (self.each)(Outcome {
            id: item.id,
            result,
            quotes,
            #[cfg(feature = "tree")]
            tree,
            usage,
            is_from_journal: false,
        });
        Ok(())
    }

    fn count<I>(&mut self, item: &Item<I, T, M>, error: Option<&Error>) {
        match error {
            None => self.summary.answered += 1,
            Some(error) => *self.summary.failed.entry(label(item, error)).or_default() += 1,
        }
    }

    /// Returns the task for an input that must be sent. Any other input is skipped or gets its
    /// outcome here.
    pub(super) fn take_up<I>(
        &mut self,
        item: Item<I, T, M>,
        replays: bool,
    ) -> Result<Option<Task<I, T, M>>, Error>
    where
        E: FnMut(Outcome<I, T>),
    {
        match (self.standing(&item)?, &item.request) {
            (Standing::Replay(record), _) if replays => self.replay(item, &record)?,
            (Standing::Replay(_) | Standing::Nothing, _) => {}
            (Standing::Asking(_), Err(problem)) => {
                let error = Error::new(ErrorKind::BadRequest, problem.clone(), "correct the input");
                self.finish(item, Err(error), Usage::default())?;
            }
            (Standing::Asking(progress), Ok(first)) => {
                let request = Call::new(&self.client, first, progress.rounds.clone()).request();
                return Ok(Some(Task { item, request, progress }));
            }
        }
        Ok(None)
    }
}

/// An input that has to be asked.
pub(super) struct Task<I, T, M> {
    pub(super) item: Item<I, T, M>,
    /// The input's request, with the turns that earlier rounds of asking again have added.
    pub(super) request: Request<T, NoTools, M>,
    pub(super) progress: Progress,
}

fn about<I, T, M>(item: &Item<I, T, M>) -> Record {
    let hash = |hash: String| Some(hash).filter(|hash| !hash.is_empty());
    Record {
        // The text of such an answer has the markers of that version.
        version: Some(if item.is_from_version_1 { 1 } else { VERSION }),
        line: Some(item.line),
        input_hash: hash(item.input_hash()),
        output_hash: hash(item.output_hash()),
        settings_hash: hash(item.settings_hash()),
        ..Record::new()
    }
}

fn label<I, T, M>(item: &Item<I, T, M>, error: &Error) -> &'static str {
    if item.request.is_err() { BAD_INPUT } else { error.kind().as_str() }
}
