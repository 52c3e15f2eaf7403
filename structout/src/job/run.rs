//! One run of a job: its steps, and what becomes of each outcome.

use std::marker::PhantomData;

use futures_util::Stream;

use super::blame::Blame;
use super::cost::{self, Cost};
use super::input::Item;
use super::journal::Journal;
use super::migration::migrate;
use super::record::{BAD_INPUT, Record, kind_named};
use super::recorded::{ToJson, is_same_json};
use super::resume::{Findings, Standing};
use super::stop::{self, Stop};
use super::{Journaled, Outcome, Settings, Summary};
use crate::api::Api;
use crate::batch::{Call, Rounds};
use crate::mode::Mode;
use crate::tools::NoTools;
use crate::{Client, Confidence, Error, ErrorKind, Quote, Reply, Request};

pub(super) struct Run<A, T, M, E> {
    pub(super) client: Client<A>,
    pub(super) settings: Settings,
    pub(super) stop: Stop,
    pub(super) to_json: ToJson<T>,
    each: E,
    pub(super) journal: Option<Journal>,
    options: Option<Journaled>,
    pub(super) findings: Option<Findings>,
    pub(super) summary: Summary,
    /// Whether any input has an answer, from this run or an earlier one.
    pub(super) has_answers: bool,
    /// Whether a pass over the inputs has found any.
    has_inputs: bool,
    mode: PhantomData<fn() -> M>,
}

/// What one input has had so far.
#[derive(Default)]
pub(super) struct Progress {
    pub(super) rounds: Rounds,
    pub(super) cost: Cost,
    /// How the same request has failed in an earlier run.
    pub(super) failure: Option<ErrorKind>,
}

/// An input that has to be asked.
pub(super) struct Task<I, T, M> {
    pub(super) item: Item<I, T, M>,
    /// The input's request, with the turns that earlier rounds of asking again have added.
    pub(super) request: Request<T, NoTools, M>,
    pub(super) progress: Progress,
    /// Its call has failed in this run, and is being made once more.
    pub(super) is_repeat: bool,
}

impl<A: Api, T, M: Mode<T, A::Provider>, E> Run<A, T, M, E> {
    pub(super) fn new(
        client: &Client<A>,
        settings: &Settings,
        stop: &Stop,
        to_json: ToJson<T>,
        each: E,
    ) -> Self {
        Self {
            // The job's own calls make the queue, so waiting in it is no reason to give one up.
            client: client.clone().map_options(|options| options.deadline_excludes_queue(true)),
            settings: settings.clone(),
            stop: stop.clone(),
            to_json,
            each,
            journal: None,
            options: None,
            findings: None,
            summary: Summary::default(),
            has_answers: false,
            has_inputs: false,
            mode: PhantomData,
        }
    }

    /// Does the whole run. Without a journal, `inputs` is called only once.
    pub(super) async fn complete<I, S>(
        mut self,
        journal: Option<&Journaled>,
        mut inputs: impl FnMut() -> S,
    ) -> (Summary, Result<(), Error>)
    where
        S: Stream<Item = Result<Item<I, T, M>, Error>>,
        E: FnMut(Outcome<I, T>),
    {
        let ended = match journal {
            Some(options) => self.journaled(options, &mut inputs).await,
            None => self.live(&mut inputs).await,
        };
        let synced = self.journal.as_ref().map_or(Ok(()), Journal::sync);
        (self.summary, ended.and(synced))
    }

    async fn journaled<I, S>(
        &mut self,
        options: &Journaled,
        inputs: &mut impl FnMut() -> S,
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
        self.options = Some(options.clone());
        let journal = self.journal.insert(Journal::open(&options.path)?);
        self.summary.add_cost(&Cost { by_model: journal.usage.clone(), ..Cost::default() });
        let has_batches = !journal.batches.is_empty();
        if journal.needs_migration {
            self.has_inputs = migrate(journal, inputs).await?;
        }
        if journal.start > 0 {
            self.verify(inputs()).await?;
        }
        // Open batches have been paid for, so they are collected even if the job now makes live
        // calls.
        if options.in_batches || has_batches {
            self.in_batches(inputs, options.in_batches).await?;
        }
        if options.in_batches { Ok(()) } else { self.live(inputs).await }
    }

    pub(super) fn journal(&mut self) -> &mut Journal {
        self.journal.as_mut().expect("only a job with a journal gets here")
    }

    pub(super) fn options(&self) -> &Journaled {
        self.options.as_ref().expect("only a job with a journal gets here")
    }

    /// Notes the end of a pass over `count` inputs. It fails if an earlier pass has used them up.
    pub(super) fn passed(&mut self, count: u64) -> Result<(), Error> {
        if count == 0 && self.has_inputs {
            return Err(used_up());
        }
        self.has_inputs = count > 0;
        Ok(())
    }

    /// Fails if the job is canceled or its tokens are spent. `promised` counts the tokens that open
    /// batches are expected to cost.
    pub(super) fn may_submit(&self, promised: u64) -> Result<(), Error> {
        let spent = self.summary.usage.total();
        let cap = self.settings.max_total_tokens;
        if self.stop.is_due() {
            Err(stop::canceled())
        } else if spent.saturating_add(promised) >= cap {
            Err(cost::cap_reached(spent, cap))
        } else {
            Ok(())
        }
    }

    /// Returns the task for an input that must be sent. Any other input gets its outcome here, if this
    /// is the pass that `replays` those.
    pub(super) async fn take_up<I>(
        &mut self,
        item: Item<I, T, M>,
        replays: bool,
    ) -> Result<Option<Task<I, T, M>>, Error>
    where
        E: FnMut(Outcome<I, T>),
    {
        let Ok(first) = &item.request else {
            return if replays { self.reject(item).map(|()| None) } else { Ok(None) };
        };
        let progress = match self.standing(&item, replays).await? {
            Standing::Nothing => return Ok(None),
            Standing::Answered(record, answer) => {
                let cost = record.cost();
                let confidence = record.confidence_by_pointer.unwrap_or_default();
                self.give(item, Ok((answer.value, answer.quotes, confidence)), cost, true);
                return Ok(None);
            }
            Standing::Failed(record) => {
                let kind = record.outcome.as_deref().and_then(kind_named);
                let text = record.error.clone().unwrap_or_default();
                let kind = kind.unwrap_or(ErrorKind::BadRequest);
                let error = Error::new(kind, text, "this is from the journal");
                self.give(item, Err(error), record.cost(), true);
                return Ok(None);
            }
            Standing::Unread(record) => match self.read_kept_result(&item, &record).await? {
                (Some(result), progress) => {
                    return self.finish(item, result, progress.cost, false).map(|()| None);
                }
                (None, progress) => progress,
            },
            Standing::Asking(progress) => progress,
        };
        let request = Call::new(&self.client, first, progress.rounds.clone()).request();
        Ok(Some(Task { item, request, progress, is_repeat: false }))
    }

    /// Gives an unusable input its outcome. That replaces no record, as the input may be mended.
    fn reject<I>(&mut self, item: Item<I, T, M>) -> Result<(), Error>
    where
        E: FnMut(Outcome<I, T>),
    {
        let problem = item.request.as_ref().err().cloned().unwrap_or_default();
        let mut is_from_journal = false;
        if let Some(journal) = &mut self.journal {
            match journal.last_of(&item.key)? {
                Some(entry) => is_from_journal = entry.record.is_bad_input(),
                None => journal.append(Record {
                    outcome: Some(BAD_INPUT.to_owned()),
                    error: Some(problem.clone()),
                    can_retry: Some(false),
                    ..about(&item)
                })?,
            }
        }
        let error = Error::new(ErrorKind::BadRequest, problem, "correct the input");
        self.give(item, Err(error), Cost::default(), is_from_journal);
        Ok(())
    }

    /// Records an input that has no outcome yet.
    pub(super) fn postpone<I>(
        &mut self,
        item: &Item<I, T, M>,
        progress: Progress,
    ) -> Result<(), Error> {
        let record = about(item).with_cost(&progress.cost);
        self.journal().append(Record { rounds: Some(progress.rounds), ..record })
    }

    /// Records an outcome, and gives it to the user. A failure can be final only if it `is_own`.
    pub(super) fn finish<I>(
        &mut self,
        item: Item<I, T, M>,
        result: Result<Reply<T>, Error>,
        cost: Cost,
        is_own: bool,
    ) -> Result<(), Error>
    where
        E: FnMut(Outcome<I, T>),
    {
        let can_retry = result.as_ref().is_err_and(|it| !(is_own && Blame::of(it).can_be_final()));
        if self.journal.is_some() {
            let mut record = about(&item).with_cost(&cost);
            match &result {
                Ok(reply) => {
                    // A value that fails to serialize is recorded as null. The model's text is then
                    // kept, so the answer is not lost.
                    let value = (self.to_json)(&reply.value).unwrap_or_else(|_| "null".to_owned());
                    let is_same = is_same_json(&value, reply.raw_output());
                    record.raw_output = (!is_same).then(|| reply.raw_output().to_owned());
                    record.outcome = Some(self.options().answer_key.clone());
                    record.value = Some(value);
                    record.confidence_by_pointer =
                        Some(reply.confidences().clone()).filter(|it| !it.is_empty());
                }
                Err(error) => {
                    record.outcome = Some(error.kind().as_str().to_owned());
                    record.error = Some(error.to_string());
                    record.can_retry = Some(can_retry);
                }
            }
            self.journal().append(record)?;
        }
        self.summary.can_retry += u64::from(can_retry);
        match result {
            Ok(reply) => {
                let confidence = reply.confidences().clone();
                self.give(item, Ok((reply.value, reply.quotes, confidence)), cost, false);
            }
            Err(error) => self.give(item, Err(error), cost, false),
        }
        Ok(())
    }

    fn give<I>(
        &mut self,
        item: Item<I, T, M>,
        result: Result<(T, Vec<Quote>, Confidence), Error>,
        cost: Cost,
        is_from_journal: bool,
    ) where
        E: FnMut(Outcome<I, T>),
    {
        match &result {
            Ok(_) => self.summary.answered += 1,
            Err(error) => {
                let label = if item.request.is_err() { BAD_INPUT } else { error.kind().as_str() };
                *self.summary.failed.entry(label).or_default() += 1;
            }
        }
        self.has_answers |= result.is_ok();
        let (result, quotes, confidence) = match result {
            Ok((value, quotes, confidence)) => (Ok(value), quotes, confidence),
            Err(error) => (Err(error), Vec::new(), Confidence::default()),
        };
        let usage = cost.usage();
        let Cost { attempts, model, .. } = cost;
        (self.each)(Outcome {
            id: item.id,
            result,
            quotes,
            confidence,
            model,
            attempts,
            usage,
            is_from_journal,
        });
    }
}

pub(super) fn used_up() -> Error {
    let next_step = "give the inputs each time, from a file and not a pipe";
    Error::new(ErrorKind::BadRequest, "there were inputs, and are now none", next_step)
}

/// A record that says what `item` asks.
pub(super) fn about<I, T, M>(item: &Item<I, T, M>) -> Record {
    let hashes = item.hashes.as_ref();
    Record {
        input_hash: hashes.map(|it| it.input.clone()),
        output_hash: hashes.map(|it| it.output.clone()),
        model_hash: hashes.map(|it| it.model.clone()),
        settings_hash: hashes.map(|it| it.settings.clone()),
        sent_by_version: item.is_from_version_1.then_some(1),
        ..Record::of(&item.key, item.line)
    }
}
