//! Gives keys to the records of versions 1 and 2, which know an input by its line.
//!
//! The records stay as they are, and a link is appended for each. If the run ends before the last step
//! is written, the next one starts over and passes over what is done.

use std::pin::pin;

use futures_util::{Stream, TryStreamExt};

use super::index::Index;
use super::input::{Item, Key};
use super::journal::{Entry, Journal, OpenBatch};
use super::record::{BatchRequest, MigrationStep, Record};
use super::resume::progress;
use super::run::{about, used_up};
use crate::Error;
use crate::stored::StableHash;

const SAME_INPUTS: &str =
    "run it once with the inputs that it was written for, or name a new journal";

/// The hashes of a batch's inputs, as a plan of those versions has them.
#[derive(Clone, Copy, Default)]
struct Hashes {
    inputs: StableHash,
    outputs: StableHash,
    settings: StableHash,
}

impl Hashes {
    fn add<I, T, M>(&mut self, item: &Item<I, T, M>) {
        let Some(own) = &item.hashes else { return };
        self.inputs = self.inputs.number(item.line).text(&item.key.id).text(&own.input);
        self.outputs = self.outputs.text(&own.output);
        self.settings = self.settings.text(&own.settings);
    }

    /// What is wrong, if the `batch` is not for the inputs that these hashes are of.
    fn mismatch(&self, batch: &OpenBatch) -> Option<&'static str> {
        let planned = batch.plan.hashes.as_ref()?;
        if planned.input_hash != self.inputs.to_string() {
            Some("has an open batch of other inputs")
        } else if planned.output_hash != self.outputs.to_string() {
            Some("has an open batch for another output type or other choices")
        } else if planned.settings_hash != self.settings.to_string() {
            Some("has an open batch for another model or other settings")
        } else {
            None
        }
    }
}

/// Returns whether there were any inputs.
pub(super) async fn migrate<I, T, M, S>(
    journal: &mut Journal,
    inputs: &mut impl FnMut() -> S,
) -> Result<bool, Error>
where
    S: Stream<Item = Result<Item<I, T, M>, Error>>,
{
    let mut linked = Index::new(journal.folder());
    let mut hashes = vec![Hashes::default(); journal.batches.len()];
    let mut has_inputs = false;
    let mut items = pin!(inputs());
    while let Some(item) = items.try_next().await? {
        has_inputs = true;
        if journal.last_of_line(item.line)?.is_some_and(|entry| is_about(&entry.record, &item)) {
            linked.insert(item.line, 0).map_err(|error| journal.unusable(error))?;
            link(journal, &item.key, item.line)?;
        }
        for (batch, hash) in journal.batches.iter().zip(&mut hashes) {
            if batch.plan.holds(item.line) {
                hash.add(&item);
            }
        }
    }
    if let Some(problem) = journal.batches.iter().zip(hashes).find_map(|(it, own)| own.mismatch(it))
    {
        return Err(journal.fault(problem, SAME_INPUTS));
    }
    link_moved(journal, &mut linked)?;

    let done = Record { migration_step: Some(MigrationStep::Done), ..Record::new() };
    if journal.batches.is_empty() {
        return journal.append_later(done).map(|()| has_inputs);
    }
    let mut items = pin!(inputs());
    let mut count = 0;
    while let Some(item) = items.try_next().await? {
        count += 1;
        note_if_waiting(journal, &item)?;
    }
    if has_inputs && count == 0 {
        return Err(used_up());
    }
    journal.append(done)?;
    Ok(has_inputs)
}

/// Whether `record`, which has the line of `item`, was written for it. One with no outcome has no id.
fn is_about<I, T, M>(record: &Record, item: &Item<I, T, M>) -> bool {
    match record.outcome {
        Some(_) => record.key().id == item.key.id,
        None => item.hashes.as_ref().map(|own| &own.input) == record.input_hash.as_ref(),
    }
}

fn link(journal: &mut Journal, key: &Key, line: u64) -> Result<(), Error> {
    if journal.last_of(key)?.is_some() {
        return Ok(());
    }
    journal
        .append_later(Record { migration_step: Some(MigrationStep::Link), ..Record::of(key, line) })
}

/// Links the outcomes of inputs that have been moved or removed, by their ids alone.
fn link_moved(journal: &mut Journal, linked: &mut Index) -> Result<(), Error> {
    let mut next = 0;
    while let Some(Entry { offset, end, record }) = journal.entry_at(Some(next))? {
        next = end;
        let is_outcome = record.is_known_by_line() && record.outcome.is_some();
        let Some(line) = record.line.filter(|_| is_outcome) else { continue };
        let is_linked = linked.get(line).map_err(|error| journal.unusable(error))?.is_some();
        if is_linked || journal.last_of_line(line)?.is_some_and(|last| last.offset != offset) {
            continue;
        }
        let key = record.key();
        if record.id.is_some() && journal.last_of(&key)?.is_none_or(|own| own.offset == offset) {
            link(journal, &key, line)?;
        } else if record.value.is_some() {
            let problem = format!(
                "knows the answer for line {line} only by its place, where another input is now"
            );
            return Err(journal.fault(&problem, SAME_INPUTS));
        }
    }
    Ok(())
}

/// Writes the record that this version has for an input in a batch, if `item` waits in one.
fn note_if_waiting<I, T, M>(journal: &mut Journal, item: &Item<I, T, M>) -> Result<(), Error> {
    let (offset, record) = journal.last_of(&item.key)?.map(|it| (it.offset, it.record)).unzip();
    let has_no_result =
        |batch: &&OpenBatch| batch.plan.holds(item.line) && offset < Some(batch.offset);
    let Some(batch) = journal.batches.iter().rfind(has_no_result) else { return Ok(()) };
    let mut progress = progress(record.as_ref(), item);
    progress.cost.model = item.request.as_ref().ok().map(|request| request.model().to_owned());
    journal.append(Record {
        rounds: Some(progress.rounds),
        in_batch: Some(BatchRequest { tag: batch.plan.tag.clone(), number: item.line }),
        sent_by_version: batch.is_from_version_1.then_some(1),
        ..about(item).with_cost(&progress.cost)
    })
}
