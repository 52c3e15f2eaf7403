//! Downloads the results of batches, and matches them to their inputs.

use std::fs::File;
use std::io::{self, BufReader, Seek};
use std::pin::pin;
use std::time::Duration;

use futures_util::{Stream, TryStreamExt};

use super::Outcome;
use super::index::{Index, line_at};
use super::input::Item;
use super::record::{BatchStep, Plan, Record};
use super::remote::no_room;
use super::resume::progress;
use super::run::{Progress, Run, is_fatal};
use super::submit::Batches;
use crate::batch::LineReader;
use crate::call::Query;
use crate::call::machine::retry;
use crate::client::Attempt;
use crate::client::asynchronous::verdict_within;
use crate::providers::protocol::completion::Cause;
use crate::{Error, ErrorKind};

const MISSING: Cause =
    Cause(ErrorKind::Protocol, "the batch has no result for this request", "run the job again");

/// A batch that has ended.
pub(super) struct Finished {
    pub(super) tag: String,
    pub(super) id: String,
    pub(super) files: Vec<String>,
    pub(super) unfinished: Option<Cause>,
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

impl<T, E> Run<T, E> {
    /// Gives each input of the `finished` batches its result. Results come in any order and inputs
    /// can only be read in theirs, so the results wait in a temporary file.
    pub(super) async fn collect<I>(
        &mut self,
        batches: &mut Batches,
        finished: Vec<Finished>,
        inputs: impl Stream<Item = Result<Item<I>, Error>>,
    ) -> Result<(), Error>
    where
        E: FnMut(Outcome<I, T>),
    {
        let reader = LineReader {
            format: batches.service.format(),
            max_bytes: self.client.options.max_response_bytes,
        };
        let journal = self.journal();
        let mut spool = tempfile::tempfile_in(journal.folder()).map_err(no_room)?;
        let (mut index, mut ended) = (Index::new(journal.folder()).map_err(no_room)?, Vec::new());
        for Finished { tag, id, files, unfinished } in finished {
            let batch =
                journal.batches.iter().find(|batch| batch.plan.tag == tag).expect("it is open");
            batches.remote.headers.clone_from(&batch.headers);
            for path in &files {
                let downloaded = batches.remote.download(path, &mut spool, false).await;
                downloaded.map_err(|error| if_gone(error, &id, &tag))?;
            }
            ended.push((batch.plan.clone(), batch.offset, unfinished, batch.is_from_version_1));
        }
        let plans = Vec::from_iter(ended.iter().map(|(plan, ..)| plan));
        self.index_results(&reader, &mut spool, &plans, &mut index).map_err(no_room)?;

        let (mut inputs, mut stop) = (pin!(inputs), Ok(()));
        let mut left: u64 = plans.iter().map(|plan| plan.len()).sum();
        while let Some(mut item) = inputs.try_next().await? {
            let line = item.line;
            let holders = || ended.iter().filter(|(plan, ..)| plan.holds(line));
            left -= holders().count() as u64;
            let Some((_, planned, unfinished, is_from_version_1)) = holders().next_back() else {
                continue;
            };
            // An earlier run that was killed while collecting has recorded this result already.
            let (offset, record) = self.record(&item)?.unzip();
            if offset > Some(*planned) {
                continue;
            }
            let line =
                index.get(item.line).and_then(|at| at.map(|at| line_at(&spool, at)).transpose());
            let result = line.map_err(no_room)?.and_then(|line| reader.read(item.line, &line));
            let result = result
                .map_or_else(|| Err(unfinished.unwrap_or(MISSING).into()), |(_, result)| result);
            let progress = progress(record, &item);
            if let (true, Ok(query)) = (is_from_version_1, &mut item.query) {
                query.conversation.to_mut().was_sent_by_version_1 = true;
            }
            if let Some(reason) = self.take_result(item, progress, result).await? {
                stop = stop.and(Err(reason));
            }
        }
        if left > 0 {
            return self.passed(0);
        }
        for (plan, ..) in ended {
            self.journal().append_step(BatchStep::Closed { tag: plan.tag })?;
        }
        stop
    }

    fn index_results(
        &mut self,
        reader: &LineReader,
        spool: &mut File,
        plans: &[&Plan],
        index: &mut Index,
    ) -> io::Result<()> {
        spool.rewind()?;
        let (mut source, mut line, mut offset) = (BufReader::new(spool), Vec::new(), 0);
        while reader.fill(&mut source, &mut line)? {
            if let Some((id, _)) = reader.read(0, &line) {
                let own = |(at, plan): (usize, &&Plan)| Some((at, plan.line_of(id.as_ref()?)?));
                match plans.iter().enumerate().find_map(own) {
                    // The input is in a later batch too, so a run that was killed has used this
                    // result already.
                    Some((at, input)) if plans[at + 1..].iter().any(|it| it.holds(input)) => {}
                    Some((_, input)) if index.get(input)?.is_none() => index.set(input, offset)?,
                    Some(_) => self.summary.repeated_results += 1,
                    None => self.summary.stray_results += 1,
                }
            }
            offset = source.stream_position()?;
        }
        Ok(())
    }

    /// Decodes and records one result. Returns the result's error if that must stop the job.
    async fn take_result<I>(
        &mut self,
        item: Item<I>,
        mut progress: Progress,
        result: Result<Response, Error>,
    ) -> Result<Option<Error>, Error>
    where
        E: FnMut(Outcome<I, T>),
    {
        let Ok(first) = &item.query else { return self.passed(0).map(|()| None) };
        let query = Query { is_batched: true, ..self.next_query(first, &progress) };
        let (response, reply) = match result {
            Ok(response) => {
                let (decode, limit) = (self.typed.decode, self.client.options.call_limit());
                let mut reply = decode(&query, &response);
                if let Some(checks) = reply.as_mut().err().and_then(Error::take_checks)
                    && let Err(unchecked) = reply
                {
                    reply = query.decode_checked(
                        &response,
                        unchecked,
                        verdict_within(limit, checks).await,
                        decode,
                    );
                }
                // A check could not be made. The batch stays open, so the next run checks its
                // results and does not pay again.
                if reply.as_ref().is_err_and(|error| error.kind() == ErrorKind::Check) {
                    return reply.map(|_| None);
                }
                (Some(response), reply)
            }
            Err(error) => (None, Err(query.hide(error))),
        };
        let usage = retry::reported_usage(&reply).unwrap_or_default();
        self.summary.usage += usage;
        progress.usage += usage;
        let (options, rounds, error) =
            (&self.client.options, &mut progress.rounds, reply.as_ref().err());
        let (number, may_reask) = (
            1 + rounds.retries + rounds.responses.len() as u32,
            rounds.responses.len() < options.reasks as usize,
        );
        let goes_on = match (error, &response) {
            (Some(error), Some(response)) if may_reask && query.again(error).is_some() => {
                rounds.add(response, error);
                true
            }
            (Some(error), _) if error.is_transient() && rounds.retries < options.retries => {
                rounds.retries += 1;
                true
            }
            _ => false,
        };
        options.observe(&Attempt {
            number,
            host: query.endpoint.service.name,
            model: &query.conversation.model,
            error,
            status: response.as_ref().map(Response::status),
            usage,
            duration: Duration::ZERO,
            is_perhaps_billed: match response {
                Some(_) => retry::has_unknown_cost(&reply),
                None => error.is_some_and(|it| it.kind() == ErrorKind::Protocol),
            },
            is_retried: goes_on,
        });
        match reply {
            _ if goes_on => self.postpone(&item, progress).map(|()| None),
            // As in a live call, a fatal error is not the input's fault, so the input gets no
            // outcome.
            Err(error) if is_fatal(&error) => self.postpone(&item, progress).map(|()| Some(error)),
            reply => self.finish(item, reply, progress.usage).map(|()| None),
        }
    }
}
