//! One run of a job: its steps, and what becomes of each outcome.

use futures_util::Stream;
use http::StatusCode;
use serde_json::value::RawValue;
use structout_core::json;

use super::input::Item;
use super::journal::Journal;
use super::record::{BAD_INPUT, Record, Rounds, VERSION};
use super::recorded::{Answered, Typed};
use super::resume::Standing;
use super::{Journaled, Limits, Outcome, Stopped, Summary};
use crate::api::Any;
use crate::call::Query;
use crate::error::Finding;
use crate::{Client, Error, ErrorKind, Reply, Usage};

pub(super) struct Run<T, E> {
    pub(super) client: Client<Any>,
    pub(super) limits: Limits,
    pub(super) typed: Typed<T>,
    each: E,
    pub(super) journal: Option<Journal>,
    answer_key: String,
    pub(super) summary: Summary,
    /// The number of inputs in the longest pass over them so far.
    inputs: u64,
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
        || matches!(error.0.finding, Some(Finding::QuotaSpent))
        || error.status() == Some(StatusCode::NOT_FOUND)
}

impl<T, E> Run<T, E> {
    pub(super) fn new(mut client: Client<Any>, limits: Limits, typed: Typed<T>, each: E) -> Self {
        client.options.is_in_job = true;
        let (journal, answer_key, summary) = Default::default();
        Self { client, limits, typed, each, journal, answer_key, summary, inputs: 0 }
    }

    pub(super) async fn journaled<I, S>(
        &mut self,
        options: &Journaled,
        mut inputs: impl FnMut() -> S,
    ) -> Result<(), Error>
    where
        S: Stream<Item = Result<Item<I>, Error>>,
        E: FnMut(Outcome<I, T>),
    {
        if !Record::is_free(&options.answer_key) {
            let problem =
                format!("a record uses the key `{}` for something else", options.answer_key);
            return Err(Error::bad_request(problem, "choose another answer_key"));
        }
        self.answer_key.clone_from(&options.answer_key);
        let journal = self.journal.insert(Journal::open(&options.path)?);
        self.summary.usage = journal.usage;
        let (is_new, has_batches) = (journal.start == 0, !journal.batches.is_empty());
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
            return Err(Error::bad_request(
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
        let (spent, most) = (self.summary.usage.total(), self.limits.max_total_tokens);
        if self.limits.is_canceled() {
            Err(Error::new(ErrorKind::Canceled, "it was canceled", "run it again to go on"))
        } else if spent.saturating_add(promised) >= most {
            let problem = format!("{spent} tokens are spent, of at most {most}");
            Err(Error::new(ErrorKind::TokenLimit, problem, "raise max_total_tokens to go on"))
        } else {
            Ok(())
        }
    }

    pub(super) fn replay<I>(&mut self, item: Item<I>, record: &Record) -> Result<(), Error>
    where
        E: FnMut(Outcome<I, T>),
    {
        let kind =
            record.outcome.as_deref().and_then(ErrorKind::named).unwrap_or(ErrorKind::BadRequest);
        let result = match &record.error {
            Some(text) => Err(Error::new(kind, text.clone(), "this is from the journal")),
            None => Ok(self.value(&item, record)?),
        };
        self.give(item, result, record.usage.unwrap_or_default(), true);
        Ok(())
    }

    /// Records an input that goes into another batch.
    pub(super) fn postpone<I>(&mut self, item: &Item<I>, progress: Progress) -> Result<(), Error> {
        let record =
            Record { rounds: Some(progress.rounds), usage: Some(progress.usage), ..about(item) };
        self.journal().append(record)
    }

    /// Records an outcome, and gives it to the user. `usage` is that of all its attempts.
    pub(super) fn finish<I>(
        &mut self,
        item: Item<I>,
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
                    let value =
                        (self.typed.to_json)(&reply.value).unwrap_or_else(|_| "null".to_owned());
                    let [own, raw] =
                        [&*value, reply.raw_output()].map(|text| json::parse(text).ok());
                    let is_same = own.zip(raw).is_some_and(|(own, raw)| own.root() == raw.root());
                    record.raw_output = (!is_same).then(|| reply.raw_output().to_owned());
                    (record.outcome, record.value) = (Some(self.answer_key.clone()), Some(value));
                    record.model = Some(reply.answered_by.model.clone());
                }
                Err(error) => {
                    record.outcome = Some(label(&item, error).to_owned());
                    record.error = Some(
                        item.query.as_ref().err().cloned().unwrap_or_else(|| error.to_string()),
                    );
                    record.can_retry = Some(can_retry);
                }
            }
            journal.append(record)?;
        }
        self.summary.can_retry += u64::from(can_retry);
        self.give(item, result.map(|reply| (reply.value, reply.quotes)), usage, false);
        Ok(())
    }

    fn give<I>(
        &mut self,
        item: Item<I>,
        result: Result<Answered<T>, Error>,
        usage: Usage,
        is_from_journal: bool,
    ) where
        E: FnMut(Outcome<I, T>),
    {
        match &result {
            Ok(_) => self.summary.answered += 1,
            Err(error) => *self.summary.failed.entry(label(&item, error)).or_default() += 1,
        }
        let (result, quotes) =
            result.map_or_else(|it| (Err(it), Vec::new()), |(value, quotes)| (Ok(value), quotes));
        (self.each)(Outcome { id: item.id, result, quotes, usage, is_from_journal });
    }

    /// Returns the task for an input that must be sent. Any other input is skipped or gets its
    /// outcome here.
    pub(super) fn take_up<I>(
        &mut self,
        item: Item<I>,
        replays: bool,
    ) -> Result<Option<Task<I>>, Error>
    where
        E: FnMut(Outcome<I, T>),
    {
        match (self.standing(&item)?, &item.query) {
            (Standing::Replay(record), _) if replays => self.replay(item, &record)?,
            (Standing::Replay(_) | Standing::Nothing, _) => {}
            (Standing::Asking(_), Err(problem)) => {
                let error = Error::bad_request(problem.clone(), "correct the input");
                self.finish(item, Err(error), Usage::default())?;
            }
            (Standing::Asking(progress), Ok(first)) => {
                return Ok(Some(Task { query: self.next_query(first, &progress), item, progress }));
            }
        }
        Ok(None)
    }
}

/// An input that has to be asked.
pub(super) struct Task<I> {
    pub(super) item: Item<I>,
    pub(super) query: Query<'static>,
    pub(super) progress: Progress,
}

fn about<I>(item: &Item<I>) -> Record {
    let hash = |hash: String| Some(hash).filter(|hash| !hash.is_empty());
    // The text of such an answer has the markers of that version.
    let is_of_version_1 = item.query.as_ref().is_ok_and(|it| it.conversation.was_sent_by_version_1);
    Record {
        version: Some(if is_of_version_1 { 1 } else { VERSION }),
        line: Some(item.line),
        input_hash: hash(item.fingerprint()),
        output_hash: hash(item.output()),
        settings_hash: hash(item.settings()),
        ..Record::new()
    }
}

fn label<I>(item: &Item<I>, error: &Error) -> &'static str {
    if item.query.is_err() { BAD_INPUT } else { error.kind().as_str() }
}
