//! Gives the results of batches to their inputs.

use std::pin::pin;

use futures_util::{Stream, TryStreamExt};

use super::Outcome;
use super::blame::Blame;
use super::cost::{self, Cost};
use super::download::{Download, Response};
use super::input::{Hashes, Item};
use super::journal::Entry;
use super::poll::line_to_give_up;
use super::record::{BatchStep, Record};
use super::resume::change;
use super::run::{Progress, Run};
use super::streak::{MOST_FAILURES, in_a_row};
use super::submit::Batches;
use crate::api::Api;
use crate::batch::{Call, Service, Step};
use crate::mode::Mode;
use crate::{Error, ErrorKind, Reply, Request, Usage};

/// The failures of a job that has no answer yet. They become final only if one follows.
struct Unproven<I, T, M> {
    held: Vec<(Item<I, T, M>, Error, Cost)>,
    count: usize,
    /// Why the job stops if none does.
    last: Option<Error>,
}

/// What is known of the batch request that a result is for.
#[derive(Clone, Copy)]
struct Origin {
    /// The provider has taken some request of the batch.
    has_success: bool,
    /// An earlier run has sent it, for the input as it was then.
    is_outdated: bool,
}

/// An input's outcome, or `None` if it goes into another batch.
type Received<T> = (Option<Result<Reply<T>, Error>>, Progress);

impl<A: Api, T, M: Mode<T, A::Provider>, E> Run<A, T, M, E> {
    /// Records each result of the `downloads`, and closes the batches whose results are all there.
    pub(super) async fn collect<I>(
        &mut self,
        batches: &mut Batches<A>,
        mut downloads: Vec<Download>,
        inputs: impl Stream<Item = Result<Item<I, T, M>, Error>>,
    ) -> Result<(), Error>
    where
        E: FnMut(Outcome<I, T>),
    {
        let mut inputs = pin!(inputs);
        let mut unproven = Unproven { held: Vec::new(), count: batches.failures, last: None };
        let service = &batches.service;
        let mut ended = Ok(());
        let mut count = 0;
        while let Some(item) = inputs.try_next().await? {
            count += 1;
            self.stop.check()?;
            let Some(Entry { offset, record, .. }) = self.journal().last_of(&item.key)? else {
                continue;
            };
            let Some(request) = &record.in_batch else { continue };
            let Some(download) = downloads.iter_mut().find(|it| it.tag == request.tag) else {
                continue;
            };
            let is_from_this_run = offset >= self.journal().start;
            match self.refused_change(&item, &record)? {
                // Buying it again would have no end if its request differs each time.
                Some(change) if is_from_this_run && item.request.is_ok() => {
                    return Err(self.changed_during_run(change, &item.key));
                }
                Some(_) => continue,
                None => {}
            }
            if let Some(result) = download.result(service, request.number)? {
                let is_outdated = !is_from_this_run && change(&record, &item).is_some();
                let batch = Origin { has_success: download.has_success(), is_outdated };
                let taken = self.take_result(item, &record, result, batch, &mut unproven);
                ended = ended.and(taken.await?);
            }
        }
        self.passed(count)?;
        self.release(&mut unproven)?;

        for mut download in downloads {
            self.keep_unclaimed(service, &mut download)?;
            self.summary.repeated_results += download.repeated;
            self.summary.stray_results += download.stray;
            match download.shortfall() {
                None => self.journal().append_step(BatchStep::Closed { tag: download.tag })?,
                Some(found) => ended = ended.and(Err(incomplete(&download, &found))),
            }
        }
        batches.failures = unproven.count;
        batches.has_collected = true;
        let has_failed = !self.has_answers && unproven.count >= self.most_failures();
        ended.and(unproven.last.filter(|_| has_failed).map_or(Ok(()), Err))
    }

    pub(super) fn most_failures(&self) -> usize {
        self.settings.max_failures_in_a_row.unwrap_or(MOST_FAILURES)
    }

    /// Decodes and records one result. The inner error stops the job once the batch is recorded.
    async fn take_result<I>(
        &mut self,
        mut item: Item<I, T, M>,
        record: &Record,
        result: Result<Response, Error>,
        origin: Origin,
        unproven: &mut Unproven<I, T, M>,
    ) -> Result<Result<(), Error>, Error>
    where
        E: FnMut(Outcome<I, T>),
    {
        let (outcome, mut progress, usage) = self.receive_result(&item, record, result).await?;
        self.add_attempt(&mut progress.cost, usage);
        let error = match outcome {
            Some(Ok(reply)) => {
                let has_cap = self.settings.max_total_tokens < u64::MAX;
                let is_uncounted = has_cap && !reply.is_usage_complete;
                // The record is to say what was asked, which the input may no longer do.
                item.hashes = Hashes::of_record(record);
                item.is_from_version_1 = record.is_sent_by_version_1();
                self.finish(item, Ok(reply), progress.cost, false)?;
                self.release(unproven)?;
                return Ok(if is_uncounted { Err(cost::cap_cannot_be_kept()) } else { Ok(()) });
            }
            // What went wrong for the input as it was says nothing of it as it is.
            _ if origin.is_outdated => {
                let progress = Progress { cost: progress.cost, ..Progress::default() };
                return self.postpone(&item, progress).map(Ok);
            }
            None => return self.postpone(&item, progress).map(Ok),
            Some(Err(error)) if self.settings.expected_failures.contains(&error.kind()) => {
                return self.finish(item, Err(error), progress.cost, true).map(Ok);
            }
            Some(Err(error)) => error,
        };

        let blame = Blame::of(&error);
        if blame == Blame::Account
            || blame == Blame::Setup && !origin.has_success && !self.has_answers
        {
            self.postpone(&item, progress)?;
            return Ok(Err(in_a_row(error, 1, &item.key.id)));
        }
        if !self.has_answers {
            unproven.count += 1;
            let copy = Error::new(error.kind(), error.problem().to_owned(), error.next_step());
            unproven.last = Some(in_a_row(copy, unproven.count, &item.key.id));
        }
        if blame != Blame::Output {
            self.finish(item, Err(error), progress.cost, origin.has_success)?;
            return Ok(Ok(()));
        }
        unproven.held.push((item, error, progress.cost));
        if self.has_answers || unproven.held.len() >= MOST_FAILURES {
            self.release(unproven)?;
        }
        Ok(Ok(()))
    }

    fn release<I>(&mut self, unproven: &mut Unproven<I, T, M>) -> Result<(), Error>
    where
        E: FnMut(Outcome<I, T>),
    {
        for (item, error, cost) in unproven.held.drain(..) {
            self.finish(item, Err(error), cost, self.has_answers)?;
        }
        Ok(())
    }

    /// Decodes the result of the request that `record` is for, and returns its usage too.
    async fn receive_result<I>(
        &mut self,
        item: &Item<I, T, M>,
        record: &Record,
        result: Result<Response, Error>,
    ) -> Result<(Option<Result<Reply<T>, Error>>, Progress, Usage), Error> {
        let request = item.request.as_ref().expect("an unusable input gets no result");
        let rounds = record.rounds.clone().unwrap_or_default();
        let mut call = match record.is_sent_by_version_1() {
            true => Call::new(&self.client, &request.clone().sent_by_version_1(), rounds),
            false => Call::new(&self.client, request, rounds),
        };
        let (outcome, usage) = match call.receive(result).await {
            // The batch stays open, so the next run checks its results and does not pay again.
            Step::Done(Err(error)) if error.kind() == ErrorKind::Check => {
                return Err(in_a_row(error, 1, &item.key.id));
            }
            Step::Done(result) => {
                let usage = result.as_ref().map_or_else(Error::usage, |reply| Some(reply.usage));
                (Some(result), usage.unwrap_or_default())
            }
            Step::Again(usage) => (None, usage),
        };
        let progress =
            Progress { rounds: call.rounds().clone(), cost: record.cost(), failure: None };
        Ok((outcome, progress, usage))
    }

    /// Counts a result for the model that its request named.
    fn add_attempt(&mut self, cost: &mut Cost, usage: Usage) {
        let mut attempt = Cost::default();
        attempt.add_attempt(cost.model.as_deref().unwrap_or_default(), usage);
        self.summary.add_cost(&attempt);
        cost.extend(attempt);
    }

    /// Puts the answers for inputs that have been removed or changed into the journal as they came. They
    /// have been paid for, and their inputs may come back.
    fn keep_unclaimed(
        &mut self,
        service: &Service<A>,
        download: &mut Download,
    ) -> Result<(), Error> {
        let mut next = self.journal().waiting_from(&download.tag);
        while let Some(Entry { offset, end, mut record }) = self.journal().entry_at(next)? {
            next = Some(end);
            let Some(request) = record.in_batch.take().filter(|it| it.tag == download.tag) else {
                continue;
            };
            if self.journal().last_of(&record.key())?.is_some_and(|last| last.offset == offset)
                && let Some(Ok(response)) = download.result(service, request.number)?
                && response.status().is_success()
            {
                let mut cost = record.cost();
                let as_text = Request::text(cost.model.clone().unwrap_or_default());
                let decoded = self.client.api().decode(&as_text, &response);
                let usage = decoded.map_or_else(|error| error.usage(), |reply| Some(reply.usage));
                self.add_attempt(&mut cost, usage.unwrap_or_default());
                let body = String::from_utf8_lossy(response.body()).into_owned();
                record.batch_response = Some((response.status().as_u16(), body));
                self.journal().append(record.with_cost(&cost))?;
            }
        }
        Ok(())
    }

    /// Decodes a result that was kept so. Its cost has been counted.
    pub(super) async fn read_kept_result<I>(
        &mut self,
        item: &Item<I, T, M>,
        record: &Record,
    ) -> Result<Received<T>, Error> {
        let (status, body) = record.batch_response.clone().unwrap_or_default();
        let mut response = Response::new(body.into_bytes());
        *response.status_mut() = status.try_into().unwrap_or_default();
        let (outcome, progress, _) = self.receive_result(item, record, Ok(response)).await?;
        Ok((outcome, progress))
    }
}

fn incomplete(download: &Download, found: &str) -> Error {
    let problem = format!(
        "only {found} could be read for the batch {}, whose others the line {} would give up",
        download.id,
        line_to_give_up(&download.tag)
    );
    let next_step =
        "run it again to download them, or add that line to the journal to buy them again";
    Error::new(ErrorKind::Protocol, problem, next_step)
}
