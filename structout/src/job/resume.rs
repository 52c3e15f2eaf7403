//! What the journal says of each input: whether it is the same one, and what it still needs.

use std::pin::pin;

use futures_util::{Stream, TryStreamExt};
use serde_json::value::RawValue;

use super::input::{Hashes, Item};
use super::journal::OpenBatch;
use super::record::{BAD_INPUT, Record};
use super::recorded;
use super::run::{Progress, Run};
use crate::Error;
use crate::api::Api;
use crate::mode::Mode;
use crate::stored::Reread;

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

impl<A: Api, T, M: Mode<T, A::Provider>, E> Run<A, T, M, E> {
    /// Checks that every record and every open batch is about these very inputs.
    pub(super) async fn verify<I>(
        &mut self,
        inputs: impl Stream<Item = Result<Item<I, T, M>, Error>>,
    ) -> Result<(), Error> {
        let mut inputs = pin!(inputs);
        let mut count = 0;
        let mut recorded = 0;
        let mut hashes = vec![Hashes::default(); self.journal().batches.len()];
        while let Some(item) = inputs.try_next().await? {
            count += 1;
            if let Some((_, record)) = self.record(&item)? {
                recorded += 1;
                if record.value.is_some() {
                    self.answer(&item, &record)?;
                }
            }
            for (batch, hash) in self.journal().batches.iter_mut().zip(&mut hashes) {
                if batch.plan.holds(item.line)
                    && let Ok(request) = &item.request
                {
                    hash.add(&item);
                    batch.headers.clone_from(request.http_headers());
                }
            }
        }
        self.passed(count)?;
        let journal = self.journal();
        for (OpenBatch { plan, .. }, hash) in journal.batches.iter().zip(hashes) {
            if plan.input_hash != hash.inputs.to_string() {
                return Err(journal.fault("has an open batch of other inputs", OTHER_INPUTS));
            } else if plan.output_hash != hash.outputs.to_string() {
                return Err(journal.fault(&format!("has an open batch {OTHER_OUTPUT}"), OWN_TYPE));
            } else if plan.settings_hash != hash.settings.to_string() {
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
    pub(super) fn record<I>(
        &mut self,
        item: &Item<I, T, M>,
    ) -> Result<Option<(u64, Record)>, Error> {
        let Some(journal) = &mut self.journal else { return Ok(None) };
        let Some((offset, record)) = journal.record(item.line)? else { return Ok(None) };
        let has_same_id = record.id.as_deref().map_or("null", RawValue::get) == item.id_json;
        let is_same = (has_same_id || record.rounds.is_some())
            && item.request.is_ok()
            && !differs(&record.input_hash, || item.input_hash());
        // Nothing was sent for a bad input, so the user may correct it between runs.
        if is_same || record.outcome.as_deref() == Some(BAD_INPUT) {
            return Ok(Some((offset, record)));
        }
        let what = if has_same_id || record.rounds.is_some() { "prompt" } else { "id" };
        Err(journal.fault(&format!("has another {what} for input {}", item.line), OTHER_INPUTS))
    }

    pub(super) fn standing<I>(&mut self, item: &Item<I, T, M>) -> Result<Standing, Error> {
        let (offset, record) = self.record(item)?.unzip();
        let Some(journal) = &self.journal else { return Ok(Standing::Asking(Progress::default())) };
        if journal.batches.iter().any(|it| it.plan.holds(item.line) && offset < Some(it.offset)) {
            return Ok(Standing::Nothing);
        }
        let is_final = |record: &Record| match record.outcome.as_deref() {
            None => false,
            Some(BAD_INPUT) => item.request.is_err(),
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

    /// The answer that `record` holds for `item`.
    pub(super) fn answer<I>(
        &mut self,
        item: &Item<I, T, M>,
        record: &Record,
    ) -> Result<Reread<T>, Error> {
        let problem = if differs(&record.output_hash, || item.output_hash()) {
            OTHER_OUTPUT
        } else if let Ok(request) = &item.request
            && let Some(answer) = recorded::answer(record, self.client.api(), request, self.to_json)
        {
            return Ok(answer);
        } else {
            "that the output's type does not take as it is, or with a false quote"
        };
        let problem = format!("has an answer for input {} {problem}", item.line);
        Err(self.journal().fault(&problem, OWN_TYPE))
    }
}

/// What an input has had so far, by its last record.
pub(super) fn progress<I, T, M>(record: Option<Record>, item: &Item<I, T, M>) -> Progress {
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

fn is_asked_alike<I, T, M>(record: &Record, item: &Item<I, T, M>) -> bool {
    !differs(&record.settings_hash, || item.settings_hash())
        && !differs(&record.output_hash, || item.output_hash())
}

/// Whether a recorded hash differs from `own`. The first `triage` recorded none, which counts as
/// the same.
fn differs(recorded: &Option<String>, own: impl FnOnce() -> String) -> bool {
    recorded.as_ref().is_some_and(|recorded| *recorded != own())
}
