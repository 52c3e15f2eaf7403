//! Waits for batches to end, and searches for a batch whose creation was never confirmed.

use std::time::Duration;

use super::collect::{Finished, if_gone};
use super::record::BatchStep;
use super::run::{Run, is_fatal};
use super::submit::Batches;
use crate::Error;
use crate::api::Api;
use crate::batch::{Search, Status};
use crate::mode::Mode;

const FIRST_POLL: Duration = Duration::from_millis(500);
const LONGEST_POLL: Duration = Duration::from_secs(60);

/// A provider can create a batch well after the connection has gone, so the search lasts this long.
const LANDING: Duration = Duration::from_secs(30);

/// OpenAI's code for a batch that does not fit into the account's queue.
const QUEUE_IS_FULL: &str = "token_limit_exceeded";

impl<A: Api, T, M: Mode<T, A::Provider>, E> Run<A, T, M, E> {
    /// Polls until a batch has ended, or is known never to have been created.
    pub(super) async fn await_any(
        &mut self,
        batches: &mut Batches<A>,
    ) -> Result<Vec<Finished>, Error> {
        let mut wait = FIRST_POLL;
        loop {
            let open = &self.journal().batches;
            let tags = Vec::from_iter(open.iter().map(|batch| batch.plan.tag.clone()));
            let mut finished = Vec::new();
            for tag in &tags {
                finished.extend(self.poll(batches, tag).await?);
            }
            if !finished.is_empty() || self.journal().batches.len() < tags.len() {
                return Ok(finished);
            }
            // The wait is split into seconds, so that canceling takes effect soon.
            let was_canceled = self.limits.is_canceled();
            let mut left = wait;
            while !left.is_zero() && self.limits.is_canceled() == was_canceled {
                let step = left.min(Duration::from_secs(1));
                self.client.sleep(step).await;
                left -= step;
                batches.rested += step;
            }
            wait = wait.mul_f64(1.5).min(LONGEST_POLL);
        }
    }

    async fn poll(
        &mut self,
        batches: &mut Batches<A>,
        tag: &str,
    ) -> Result<Option<Finished>, Error> {
        let is_canceled = self.limits.is_canceled();
        let Some(id) = self.id_of(batches, tag).await? else { return Ok(None) };
        let service = batches.service.with_headers(&self.journal().batch(tag).headers);
        let status = service.status(&id).await.map_err(|error| if_gone(error, &id, tag))?;
        match status {
            Status::Running if is_canceled && !batches.canceled.contains(tag) => {
                match service.cancel(&id).await {
                    Ok(()) => _ = batches.canceled.insert(tag.to_owned()),
                    Err(error) if is_fatal(&error) => return Err(error),
                    // The batch may have ended in the meantime. If it has not, the next poll
                    // cancels it again.
                    Err(_) => {}
                }
                Ok(None)
            }
            Status::Running => Ok(None),
            Status::Ended(results) => Ok(Some(Finished { tag: tag.to_owned(), id, results })),
            Status::Failed(error) => self.failed(batches, tag, error).map(|()| None),
        }
    }

    /// The provider's id for a batch. One whose creation was never confirmed is searched for, and
    /// closed once it has stayed absent for long enough.
    async fn id_of(
        &mut self,
        batches: &mut Batches<A>,
        tag: &str,
    ) -> Result<Option<String>, Error> {
        let is_canceled = self.limits.is_canceled();
        let journal = self.journal();
        let batch = journal.batch(tag);
        if batch.id.is_some() {
            return Ok(batch.id.clone());
        }
        let service = batches.service.with_headers(&batch.headers);
        let tag = tag.to_owned();
        match service.find(&tag, batch.plan.len(), &journal.batch_ids).await? {
            Search::Found(id) => {
                batches.lost = 0;
                journal.append_step(BatchStep::Created { tag, id: id.clone() })?;
                return Ok(Some(id));
            }
            // The running batch may be somebody else's, so it must not be canceled. A later run looks
            // again.
            Search::Undecided
                if is_canceled && journal.batches.iter().all(|it| it.id.is_none()) =>
            {
                self.may_start(0)?;
            }
            Search::Undecided => {}
            Search::Absent => {
                let since = *batches.missed.entry(tag.clone()).or_insert(batches.rested);
                if batches.rested - since >= LANDING {
                    journal.append_step(BatchStep::Closed { tag })?;
                }
            }
        }
        Ok(None)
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
