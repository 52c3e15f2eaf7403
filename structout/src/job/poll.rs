//! Waits for batches to end, and searches for a batch whose creation was never confirmed.

use std::pin::pin;
use std::time::Duration;

use futures_util::future::select;

use super::blame::Blame;
use super::download::Download;
use super::record::{BatchStep, Record};
use super::run::Run;
use super::submit::Batches;
use crate::api::Api;
use crate::batch::{Results, Search, Service, Status};
use crate::mode::Mode;
use crate::{Error, ErrorKind};

const FIRST_POLL: Duration = Duration::from_millis(500);
const LONGEST_POLL: Duration = Duration::from_secs(60);

/// A provider can create a batch well after the connection has gone, and can call one ended before its
/// results are there. Each is waited for this long, and then the job stops.
const PATIENCE: Duration = Duration::from_secs(120);

/// OpenAI's code for a batch that does not fit into the account's queue.
const QUEUE_IS_FULL: &str = "token_limit_exceeded";

impl<A: Api, T, M: Mode<T, A::Provider>, E> Run<A, T, M, E> {
    /// Polls until a batch has ended or has been found.
    pub(super) async fn await_any(
        &mut self,
        batches: &mut Batches<A>,
    ) -> Result<Vec<Download>, Error> {
        let mut wait = FIRST_POLL;
        let was_unconfirmed = self.has_unconfirmed_batch();
        loop {
            self.stop.check()?;
            let was_canceled = self.stop.is_canceled();
            let open = &self.journal().batches;
            let tags = Vec::from_iter(open.iter().map(|batch| batch.plan.tag.clone()));
            let mut downloads = Vec::new();
            for tag in &tags {
                downloads.extend(self.poll(batches, tag).await?);
            }
            let is_found = was_unconfirmed && !self.has_unconfirmed_batch();
            if is_found || !downloads.is_empty() || self.journal().batches.len() < tags.len() {
                return Ok(downloads);
            }
            let sleep = pin!(self.client.sleep(wait));
            if was_canceled {
                sleep.await;
            } else {
                select(sleep, pin!(self.stop.wait())).await;
            }
            batches.rested += wait;
            wait = wait.mul_f64(1.5).min(LONGEST_POLL);
        }
    }

    pub(super) fn has_unconfirmed_batch(&mut self) -> bool {
        self.journal().batches.iter().any(|batch| batch.id.is_none())
    }

    async fn poll(
        &mut self,
        batches: &mut Batches<A>,
        tag: &str,
    ) -> Result<Option<Download>, Error> {
        let Some(id) = self.id_of(batches, tag).await? else { return Ok(None) };
        let service = batches.service.with_headers(&self.journal().batch(tag).headers);
        let status = service.status(&id).await.map_err(|error| if_gone(error, &id, tag))?;
        match status {
            Status::Running if self.stop.is_canceled() && !batches.canceled.contains(tag) => {
                match service.cancel(&id).await {
                    Ok(()) => _ = batches.canceled.insert(tag.to_owned()),
                    Err(error) if Blame::of(&error).is_shared() => return Err(error),
                    // The batch may have ended in the meantime. If it has not, the next poll
                    // cancels it again.
                    Err(_) => {}
                }
                Ok(None)
            }
            Status::Running => Ok(None),
            Status::Ended(results) => {
                let download = self.download(&service, tag, &id, results).await?;
                let is_done = download.shortfall().is_none() || batches.is_overdue(&id);
                Ok(is_done.then_some(download))
            }
            Status::Failed(error) => self.failed(batches, tag, error).map(|()| None),
        }
    }

    async fn download(
        &mut self,
        service: &Service<A>,
        tag: &str,
        id: &str,
        results: Results,
    ) -> Result<Download, Error> {
        let journal = self.journal();
        let plan = journal.batch(tag).plan.clone();
        let folder = journal.folder().to_owned();
        let download = Download::new(service, &plan, id, results, &folder).await;
        download.map_err(|error| if_gone(error, id, tag))
    }

    /// The provider's id for a batch. One whose creation was never confirmed is searched for.
    async fn id_of(
        &mut self,
        batches: &mut Batches<A>,
        tag: &str,
    ) -> Result<Option<String>, Error> {
        let is_canceled = self.stop.is_canceled();
        let journal = self.journal();
        let batch = journal.batch(tag);
        if batch.id.is_some() {
            return Ok(batch.id.clone());
        }
        let service = batches.service.with_headers(&batch.headers);
        let requests = batch.plan.len();
        match service.find(tag, requests, &journal.batch_ids).await? {
            Search::Found(id) => {
                journal.append_step(BatchStep::Created { tag: tag.to_owned(), id: id.clone() })?;
                Ok(Some(id))
            }
            Search::Absent if batches.is_overdue(tag) => Err(unconfirmed(tag, requests)),
            // A running batch may be somebody else's, so it must not be canceled. A later run looks
            // again.
            _ if is_canceled && journal.batches.iter().all(|it| it.id.is_none()) => {
                self.may_submit(0).map(|()| None)
            }
            _ => Ok(None),
        }
    }

    /// Closes a batch of which nothing ran. That stops the job, unless the provider's queue was
    /// over its token limit and a smaller batch may fit.
    fn failed(&mut self, batches: &mut Batches<A>, tag: &str, error: Error) -> Result<(), Error> {
        let journal = self.journal();
        let queued = journal.queued();
        journal.append_step(BatchStep::Closed { tag: tag.to_owned() })?;
        if error.code() == Some(QUEUE_IS_FULL) && queued > 1 {
            batches.most_requests = Some(batches.most_requests.unwrap_or(u64::MAX).min(queued / 2));
            return Ok(());
        }
        Err(error)
    }
}

impl<A> Batches<A> {
    /// Whether what has this `name` has been missing for long enough, since it was first asked for here.
    fn is_overdue(&mut self, name: &str) -> bool {
        let since = *self.missed.entry(name.to_owned()).or_insert(self.rested);
        self.rested - since >= PATIENCE
    }
}

/// The journal's line that closes a batch. That can pay for its requests again, so it is left to the user.
pub(super) fn line_to_give_up(tag: &str) -> String {
    let closed = Record { batch: Some(BatchStep::Closed { tag: tag.to_owned() }), ..Record::new() };
    closed.to_line().trim_end().to_owned()
}

fn unconfirmed(tag: &str, requests: u64) -> Error {
    let problem = format!(
        "the provider has not said whether it has created a batch of {requests} requests whose ids \
         start with {tag}, and lists none yet, which the line {} would give up",
        line_to_give_up(tag)
    );
    let next_step = "run it again to look once more, and add that line to the journal only if the \
                     provider's console does not show the batch either";
    Error::new(ErrorKind::Protocol, problem, next_step)
}

/// Rewords a 404 for a batch to say how to give the batch up, since every later run would meet the
/// same 404.
fn if_gone(error: Error, id: &str, tag: &str) -> Error {
    if error.status() != Some(http::StatusCode::NOT_FOUND) {
        return error;
    }
    let problem = format!(
        "the provider does not have the batch {id} or its results, which the line {} would give up",
        line_to_give_up(tag)
    );
    error.reworded(problem, "use the account that created it, or add that line to the journal")
}
