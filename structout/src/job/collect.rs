//! Downloads the results of batches, and matches them to their inputs.

use std::fs::File;
use std::io::{self, BufReader, Seek, SeekFrom};
use std::pin::pin;

use futures_util::{Stream, TryStreamExt};

use super::Outcome;
use super::index::Index;
use super::input::Item;
use super::record::{BatchStep, Plan, Record};
use super::resume::progress;
use super::run::{Progress, Run, is_fatal};
use super::submit::Batches;
use crate::api::Api;
use crate::batch::{Call, Line, Results, Service, Step};
use crate::mode::Mode;
use crate::{Error, ErrorKind};

/// A batch that has ended.
pub(super) struct Finished {
    pub(super) tag: String,
    pub(super) id: String,
    pub(super) results: Results,
}

/// A batch whose results have been downloaded.
struct Downloaded {
    plan: Plan,
    /// The offset of its plan in the journal.
    planned_at: u64,
    is_from_version_1: bool,
    results: Results,
}

/// Rewords a 404 for a batch to say how to give the batch up, since every later run would meet the
/// same 404. Giving up pays for the requests again, so it is left to the user.
pub(super) fn if_gone(error: Error, id: &str, tag: &str) -> Error {
    if error.status() != Some(http::StatusCode::NOT_FOUND) {
        return error;
    }
    let closed = Record { batch: Some(BatchStep::Closed { tag: tag.to_owned() }), ..Record::new() };
    let problem = format!(
        "the provider does not have the batch {id} or its results, which the line {} would give up",
        closed.to_line().trim_end()
    );
    error.reworded(problem, "use the account that created it, or add that line to the journal")
}

type Response = http::Response<Vec<u8>>;

impl<A: Api, T, M: Mode<T, A::Provider>, E> Run<A, T, M, E> {
    /// Gives each input of the `finished` batches its result. Results come in any order and inputs
    /// can only be read in theirs, so the results wait in a temporary file.
    pub(super) async fn collect<I>(
        &mut self,
        batches: &mut Batches<A>,
        finished: Vec<Finished>,
        inputs: impl Stream<Item = Result<Item<I, T, M>, Error>>,
    ) -> Result<(), Error>
    where
        E: FnMut(Outcome<I, T>),
    {
        let service = &batches.service;
        let journal = self.journal();
        let mut spool = tempfile::tempfile_in(journal.folder()).map_err(no_room)?;
        let mut index = Index::new(journal.folder()).map_err(no_room)?;
        let mut ended = Vec::new();
        for Finished { tag, id, results } in finished {
            let batch = journal.batch(&tag);
            let downloaded =
                service.with_headers(&batch.headers).download(&results, &mut spool).await;
            downloaded.map_err(|error| if_gone(error, &id, &tag))?;
            ended.push(Downloaded {
                plan: batch.plan.clone(),
                planned_at: batch.offset,
                is_from_version_1: batch.is_from_version_1,
                results,
            });
        }
        let plans = Vec::from_iter(ended.iter().map(|batch| &batch.plan));
        self.index_results(service, &mut spool, &plans, &mut index).map_err(no_room)?;

        let mut inputs = pin!(inputs);
        let mut stop = Ok(());
        let mut left: u64 = plans.iter().map(|plan| plan.len()).sum();
        while let Some(mut item) = inputs.try_next().await? {
            let line = item.line;
            let holders = || ended.iter().filter(|batch| batch.plan.holds(line));
            left -= holders().count() as u64;
            let Some(batch) = holders().next_back() else { continue };
            // An earlier run that was killed while collecting has recorded this result already.
            let (offset, record) = self.record(&item)?.unzip();
            if offset > Some(batch.planned_at) {
                continue;
            }
            let result = match result_of(line, service, &spool, &mut index).map_err(no_room)? {
                Some(result) => result.response,
                None => Err(batch.results.missing()),
            };
            let progress = progress(record, &item);
            if batch.is_from_version_1 {
                item.is_from_version_1 = true;
                item.request = item.request.map(|request| request.sent_by_version_1());
            }
            if let Some(reason) = self.take_result(item, progress, result).await? {
                stop = stop.and(Err(reason));
            }
        }
        if left > 0 {
            return self.passed(0);
        }
        for Downloaded { plan, .. } in ended {
            self.journal().append_step(BatchStep::Closed { tag: plan.tag })?;
        }
        stop
    }

    fn index_results(
        &mut self,
        service: &Service<A>,
        spool: &mut File,
        plans: &[&Plan],
        index: &mut Index,
    ) -> io::Result<()> {
        spool.rewind()?;
        let mut source = BufReader::new(spool);
        let mut offset = 0;
        while let Some(Line { custom_id: id, .. }) = service.read_line(0, &mut source)? {
            let own = |(at, plan): (usize, &&Plan)| Some((at, plan.line_of(id.as_ref()?)?));
            match plans.iter().enumerate().find_map(own) {
                // The input is in a later batch too, so a run that was killed has used this result
                // already.
                Some((at, input)) if plans[at + 1..].iter().any(|it| it.holds(input)) => {}
                Some((_, input)) if index.get(input)?.is_none() => index.set(input, offset)?,
                Some(_) => self.summary.repeated_results += 1,
                None => self.summary.stray_results += 1,
            }
            offset = source.stream_position()?;
        }
        Ok(())
    }

    /// Decodes and records one result. Returns the result's error if that must stop the job.
    async fn take_result<I>(
        &mut self,
        item: Item<I, T, M>,
        mut progress: Progress,
        result: Result<Response, Error>,
    ) -> Result<Option<Error>, Error>
    where
        E: FnMut(Outcome<I, T>),
    {
        let Ok(request) = &item.request else { return self.passed(0).map(|()| None) };
        let mut call = Call::new(&self.client, request, progress.rounds);
        let step = match call.receive(result).await {
            // A check could not be made. The batch stays open, so the next run checks its results and
            // does not pay again.
            Step::Done(Err(error)) if error.kind() == ErrorKind::Check => return Err(error),
            step => step,
        };
        let usage = match &step {
            Step::Done(Ok(reply)) => reply.usage,
            Step::Done(Err(error)) => error.usage().unwrap_or_default(),
            Step::Again(usage) => *usage,
        };
        self.summary.usage += usage;
        progress.usage += usage;
        progress.rounds = call.rounds().clone();
        match step {
            Step::Again(_) => self.postpone(&item, progress).map(|()| None),
            // As in a live call, a fatal error is not the input's fault, so the input gets no
            // outcome.
            Step::Done(Err(error)) if is_fatal(&error) => {
                self.postpone(&item, progress).map(|()| Some(error))
            }
            Step::Done(reply) => self.finish(item, reply, progress.usage).map(|()| None),
        }
    }
}

/// The result for the input with this `line`, if the spool has one.
fn result_of<A: Api>(
    line: u64,
    service: &Service<A>,
    mut spool: &File,
    index: &mut Index,
) -> io::Result<Option<Line>> {
    let Some(offset) = index.get(line)? else { return Ok(None) };
    spool.seek(SeekFrom::Start(offset))?;
    service.read_line(line, &mut BufReader::with_capacity(1024, spool))
}

fn no_room(error: io::Error) -> Error {
    let problem = format!("a batch's results cannot be kept beside the journal ({error})");
    Error::new(ErrorKind::Journal, problem, "check its folder and the disk").with_source(error)
}
