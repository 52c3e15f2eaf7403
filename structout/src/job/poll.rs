//! Waits for batches to end, and searches for a batch whose creation was never confirmed.

use std::time::Duration;

use http::StatusCode;
use serde_json::Value;

use super::collect::{Finished, if_gone};
use super::record::{BatchStep, Plan};
use super::remote::no_room;
use super::run::{Run, is_fatal};
use super::service::{State, unreadable};
use super::submit::Batches;
use crate::Error;
use crate::call::machine::retry;

const LONGEST_POLL: Duration = Duration::from_secs(60);

/// A provider can create a batch well after the connection has gone, so the search lasts this long.
const LANDING: Duration = Duration::from_secs(30);

const MOST_PAGES: usize = 100;

enum Search {
    Found(String),
    /// A batch that is still running may be ours, which only its results will show.
    Undecided,
    Absent,
}

impl<T, E> Run<T, E> {
    /// Polls until a batch has ended, or is known never to have been created.
    pub(super) async fn await_any(
        &mut self,
        batches: &mut Batches,
    ) -> Result<Vec<Finished>, Error> {
        let mut wait = Duration::from_millis(500);
        loop {
            let (mut finished, open) = (Vec::new(), self.journal().batches.len());
            let tags =
                Vec::from_iter(self.journal().batches.iter().map(|batch| batch.plan.tag.clone()));
            for tag in tags {
                finished.extend(self.poll(batches, tag).await?);
            }
            if !finished.is_empty() || self.journal().batches.len() < open {
                return Ok(finished);
            }
            // The wait is split into seconds, so that canceling takes effect soon.
            let (mut left, was_canceled) =
                (retry::spread(wait, Duration::MAX), self.limits.is_canceled());
            while !left.is_zero() && self.limits.is_canceled() == was_canceled {
                let step = left.min(Duration::from_secs(1));
                self.client.transport.0.sleep(step).await;
                (left, batches.rested) = (left - step, batches.rested + step);
            }
            wait = wait.mul_f64(1.5).min(LONGEST_POLL);
        }
    }

    async fn poll(
        &mut self,
        batches: &mut Batches,
        tag: String,
    ) -> Result<Option<Finished>, Error> {
        let is_canceled = self.limits.is_canceled();
        let journal = self.journal();
        let batch = journal.batches.iter().find(|batch| batch.plan.tag == tag).expect("it is open");
        batches.remote.headers.clone_from(&batch.headers);
        let id = match batch.id.clone() {
            Some(id) => id,
            None => {
                match batches.search(&batch.plan, &journal.batch_ids, journal.folder()).await? {
                    Search::Found(id) => {
                        batches.lost = 0;
                        journal
                            .append_step(BatchStep::Created { tag: tag.clone(), id: id.clone() })?;
                        id
                    }
                    // The running batch may be somebody else's, so it must not be canceled. A later
                    // run looks again.
                    Search::Undecided
                        if is_canceled && journal.batches.iter().all(|it| it.id.is_none()) =>
                    {
                        return self.may_start(0).map(|()| None);
                    }
                    Search::Undecided => return Ok(None),
                    Search::Absent => {
                        let since = *batches.missed.entry(tag.clone()).or_insert(batches.rested);
                        if batches.rested - since >= LANDING {
                            journal.append_step(BatchStep::Closed { tag })?;
                        }
                        return Ok(None);
                    }
                }
            }
        };
        let Batches { service, remote, canceled, .. } = batches;
        let batch = remote.patiently(&remote.get(&service.path(&id))?).await;
        let batch = batch.map_err(|error| if_gone(error, &id, &tag))?;
        match service.state(batch.body()).ok_or_else(|| unreadable("state for the batch"))? {
            State::Running if is_canceled && !canceled.contains(&tag) => {
                match remote.once(&remote.post(&service.cancel_path(&id), Vec::new())?).await {
                    Ok(_) => canceled.push(tag),
                    Err(error) if is_fatal(&error) => return Err(error),
                    // The batch may have ended in the meantime. If it has not, the next poll
                    // cancels it again.
                    Err(_) => {}
                }
                Ok(None)
            }
            State::Running => Ok(None),
            State::Ended(files, unfinished) => Ok(Some(Finished { tag, id, files, unfinished })),
            State::Failed(fault) => self.failed(batches, tag, &id, &fault).map(|()| None),
        }
    }

    /// Closes a batch of which nothing ran. That stops the job, unless the provider's queue was
    /// over its token limit and a smaller batch may fit.
    fn failed(
        &mut self,
        batches: &mut Batches,
        tag: String,
        id: &str,
        fault: &Value,
    ) -> Result<(), Error> {
        let journal = self.journal();
        let queued: u64 = journal.batches.iter().map(|batch| batch.plan.len()).sum();
        journal.append_step(BatchStep::Closed { tag })?;
        let code = fault["code"].as_str().map_or_else(|| fault["code"].to_string(), str::to_owned);
        if code == "token_limit_exceeded" && queued > 1 {
            batches.most_requests = Some(batches.most_requests.unwrap_or(u64::MAX).min(queued / 2));
            return Ok(());
        }
        let problem = format!("the provider did not run the batch {id} (code {code})");
        let mut error = Error::bad_request(problem, "correct that, and run it again");
        (error.0.code, error.0.provider_message) =
            (Some(code), fault["message"].as_str().map(str::to_owned));
        Err(batches.remote.hide(error))
    }
}

impl Batches {
    /// Looks among the account's batches for the one that `plan` describes, whose creation was
    /// never confirmed.
    async fn search(
        &mut self,
        plan: &Plan,
        known: &[String],
        folder: &std::path::Path,
    ) -> Result<Search, Error> {
        let Self { service, remote, .. } = self;
        let (mut path, mut result) = (service.next_page(None), Search::Absent);
        for _ in 0..MOST_PAGES {
            let Some(own) = &path else { break };
            let page = remote.patiently(&remote.get(own)?).await?.into_body();
            for batch in service.listed(&page).as_array().into_iter().flatten() {
                let Some(id) = service.id(batch).filter(|id| !known.iter().any(|it| it == id))
                else {
                    continue;
                };
                match (service.is_from(batch, plan), service.state(batch)) {
                    (Some(true), _) => return Ok(Search::Found(id.to_owned())),
                    (None, Some(State::Running)) => result = Search::Undecided,
                    (None, Some(State::Ended(files, _))) => {
                        let mut spool = tempfile::tempfile_in(folder).map_err(no_room)?;
                        match remote.download(&files[0], &mut spool, true).await {
                            // The batch's owner has deleted it since it was listed.
                            Err(error) if error.status() == Some(StatusCode::NOT_FOUND) => continue,
                            other => other?,
                        }
                        let first = super::index::line_at(&spool, 0).map_err(no_room)?;
                        if String::from_utf8_lossy(&first).contains(&format!("\"{}-", plan.tag)) {
                            return Ok(Search::Found(id.to_owned()));
                        }
                    }
                    _ => {}
                }
            }
            path = service.next_page(Some(&page));
        }
        Ok(result)
    }
}
