//! What the journal says of each input: whether it is the same one, and what it still needs.

use std::borrow::Cow;
use std::pin::pin;

use futures_util::{Stream, TryStreamExt};
use serde_json::value::RawValue;

use super::input::{Hashes, Item};
use super::journal::OpenBatch;
use super::record::{BAD_INPUT, Record};
use super::recorded::Answered;
use super::run::{Progress, Run};
use crate::Error;
use crate::call::{Checking, Query};

const OTHER_INPUTS: &str = "give the inputs that it was written for, or name a new journal";
const OTHER_OUTPUT: &str = "for another output type or other choices";
const OWN_TYPE: &str = "use the type that it was written for, or a new journal";

/// What an input still needs.
pub(super) enum Standing {
    /// The input needs nothing now, as this run has given its outcome or it waits in a batch.
    Nothing,
    /// An earlier run has recorded the input's final outcome.
    Replay(Box<Record>),
    Asking(Progress),
}

impl<T, E> Run<T, E> {
    /// Checks that every record and every open batch is about these very inputs.
    pub(super) async fn verify<I>(
        &mut self,
        inputs: impl Stream<Item = Result<Item<I>, Error>>,
    ) -> Result<(), Error> {
        let (mut inputs, mut count, mut recorded) = (pin!(inputs), 0, 0);
        let mut hashes = vec![Hashes::default(); self.journal().batches.len()];
        while let Some(item) = inputs.try_next().await? {
            count += 1;
            if let Some((_, record)) = self.record(&item)? {
                recorded += 1;
                record.value.as_ref().map(|_| self.value(&item, &record)).transpose()?;
            }
            for (batch, hash) in self.journal().batches.iter_mut().zip(&mut hashes) {
                if let (true, Ok(query)) = (batch.plan.holds(item.line), &item.query) {
                    hash.add(&item);
                    batch.headers.clone_from(&query.conversation.headers);
                }
            }
        }
        self.passed(count)?;
        let journal = self.journal();
        for (OpenBatch { plan, .. }, hash) in journal.batches.iter().zip(hashes) {
            if plan.input_hash != hash.inputs() {
                return Err(journal.fault("has an open batch of other inputs", OTHER_INPUTS));
            } else if differs(&plan.output_hash, || hash.outputs()) {
                return Err(journal.fault(&format!("has an open batch {OTHER_OUTPUT}"), OWN_TYPE));
            } else if differs(&plan.settings_hash, || hash.settings()) {
                // The batch's results would be recorded as the new model's, and its failures as
                // final.
                return Err(journal.fault(
                    "has an open batch for another model or other settings",
                    "finish or cancel it with those first",
                ));
            }
        }
        if recorded < journal.inputs {
            return Err(
                journal.fault("has records for inputs that are no longer there", OTHER_INPUTS)
            );
        }
        Ok(())
    }

    /// The offset and the content of an input's last record. It fails if that record was written
    /// for another id or prompt.
    pub(super) fn record<I>(&mut self, item: &Item<I>) -> Result<Option<(u64, Record)>, Error> {
        let Some(journal) = &mut self.journal else { return Ok(None) };
        let Some((offset, record)) = journal.record(item.line)? else { return Ok(None) };
        let has_same_id = record.id.as_deref().map_or("null", RawValue::get) == item.id_json;
        let is_same = (has_same_id || record.rounds.is_some())
            && item.query.is_ok()
            && !differs(&record.input_hash, || item.fingerprint());
        // Nothing was sent for a bad input, so the user may correct it between runs.
        if is_same || record.outcome.as_deref() == Some(BAD_INPUT) {
            return Ok(Some((offset, record)));
        }
        let what = if has_same_id || record.rounds.is_some() { "prompt" } else { "id" };
        Err(journal.fault(&format!("has another {what} for input {}", item.line), OTHER_INPUTS))
    }

    pub(super) fn standing<I>(&mut self, item: &Item<I>) -> Result<Standing, Error> {
        let (offset, record) = self.record(item)?.unzip();
        let Some(journal) = &self.journal else { return Ok(Standing::Asking(Progress::default())) };
        if journal.batches.iter().any(|it| it.plan.holds(item.line) && offset < Some(it.offset)) {
            return Ok(Standing::Nothing);
        }
        let is_final = |record: &Record| match record.outcome.as_deref() {
            None => false,
            Some(BAD_INPUT) => item.query.is_err(),
            _ => record.error.is_none() || (!record.can_retry() && is_asked_alike(record, item)),
        };
        Ok(match record {
            Some(Record { outcome: Some(_), .. }) if offset >= Some(journal.start) => {
                Standing::Nothing
            }
            Some(record) if is_final(&record) => Standing::Replay(Box::new(record)),
            record => Standing::Asking(progress(record, item)),
        })
    }

    /// The query to send next: `first`, with the turns that earlier rounds of asking again have
    /// added.
    pub(super) fn next_query(&self, first: &Query<'static>, progress: &Progress) -> Query<'static> {
        let mut query = first.clone();
        for (round, (status, body)) in progress.rounds.responses.iter().enumerate() {
            // The recorded faults are used. A check may judge otherwise by now, but those are what
            // the model was told.
            query.checking = Checking::Done(progress.rounds.faults_in(round), None);
            let response =
                http::Response::builder().status(*status).body(body.clone().into_bytes());
            let error = response
                .ok()
                .and_then(|response| (self.typed.decode)(&query.batched(), &response).err());
            if let Some(next) = error.and_then(|error| query.again(&error)) {
                query.conversation = Cow::Owned(next);
            }
        }
        Query { checking: Checking::Awaited, ..query }
    }

    pub(super) fn value<I>(
        &mut self,
        item: &Item<I>,
        record: &Record,
    ) -> Result<Answered<T>, Error> {
        let problem = if differs(&record.output_hash, || item.output()) {
            OTHER_OUTPUT
        } else if let Ok(query) = &item.query
            && let Some(value) = self.typed.value(record, &query.conversation)
        {
            return Ok(value);
        } else {
            "that the output's type does not take as it is, or with a false quote"
        };
        let problem = format!("has an answer for input {} {problem}", item.line);
        Err(self.journal().fault(&problem, OWN_TYPE))
    }
}

/// What an input has had so far, by its last record.
pub(super) fn progress<I>(record: Option<Record>, item: &Item<I>) -> Progress {
    match record {
        Some(record) if record.rounds.is_some() => {
            // Another model, API or output type starts again from the first question.
            let goes_on = is_asked_alike(&record, item);
            Progress {
                rounds: record.rounds.filter(|_| goes_on).unwrap_or_default(),
                usage: record.usage.unwrap_or_default(),
                has_failed: false,
            }
        }
        other => Progress { has_failed: other.is_some(), ..Progress::default() },
    }
}

fn is_asked_alike<I>(record: &Record, item: &Item<I>) -> bool {
    !differs(&record.settings_hash, || item.settings())
        && !differs(&record.output_hash, || item.output())
}

/// Whether a recorded hash differs from `own`. A hash that an older record lacks counts as the
/// same.
fn differs(recorded: &Option<String>, own: impl FnOnce() -> String) -> bool {
    recorded.as_ref().is_some_and(|recorded| *recorded != own())
}
