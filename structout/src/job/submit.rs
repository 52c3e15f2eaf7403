//! Runs a job in batches: fills them, and has each created once.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::pin::pin;
use std::time::Duration;

use futures_util::{Stream, TryStreamExt};
use http::HeaderMap;

use super::Outcome;
use super::input::{Hashes, Item};
use super::record::{BatchStep, Plan};
use super::remote::{Remote, Tries};
use super::run::{Run, Task};
use super::service::{self, Service, unreadable};
use crate::api::Sealed;
use crate::batch::Payload;
use crate::call::machine::retry;
use crate::{Error, ErrorKind};

/// A batch is sent at this size. That is below every provider's limit, as it is held in memory
/// until then.
const LARGEST_BATCH: usize = 64 << 20;
/// What an answer is taken to cost until its batch has ended, if the request has no limit.
const USUAL_OUTPUT_TOKENS: u32 = 1000;
/// How often in a row a batch may turn out not to have been created.
const MOST_LOST: u32 = 5;

pub(super) struct Batches {
    pub(super) service: Box<dyn Service>,
    pub(super) remote: Remote,
    /// The most requests that may be in open batches at a time. It is set once the provider has
    /// refused a batch because its queue is full.
    pub(super) most_requests: Option<u64>,
    pub(super) lost: u32,
    /// The total time slept between polls. It stands in for a clock, as a transport need not really
    /// sleep.
    pub(super) rested: Duration,
    /// The value of `rested` when each missing batch was first looked for, by the batch's tag.
    pub(super) missed: HashMap<String, Duration>,
    pub(super) canceled: Vec<String>,
}

/// A batch that is being filled. Its requests have one model and one set of headers.
struct Draft {
    plan: Plan,
    hash: Hashes,
    model: String,
    headers: HeaderMap,
    payload: Payload,
}

impl<T, E> Run<T, E> {
    /// Submits batches and collects them until the job is done. If `submits` is false, it only
    /// collects the batches that are open.
    pub(super) async fn in_batches<I, S>(
        &mut self,
        inputs: &mut impl FnMut() -> S,
        submits: bool,
    ) -> Result<(), Error>
    where
        S: Stream<Item = Result<Item<I>, Error>>,
        E: FnMut(Outcome<I, T>),
    {
        let service = service::of(self.client.api().endpoint());
        let (journal, own) = (self.journal(), service.as_ref().map_or("", |it| it.name()));
        if let Some(other) = journal.batches.iter().find(|batch| batch.plan.service != own) {
            let problem = format!("has an open batch at {}", other.plan.service);
            return Err(journal.fault(&problem, "finish it with that API first"));
        }
        let remote =
            Remote { client: self.client.clone(), headers: HeaderMap::new(), has_answered: false };
        let (rested, missed, canceled) = Default::default();
        let batches = &mut Batches {
            service: service?,
            remote,
            most_requests: None,
            lost: 0,
            rested,
            missed,
            canceled,
        };
        let mut is_first_pass = true;
        loop {
            let held_back =
                if submits { self.fill(batches, inputs(), is_first_pass).await? } else { Ok(()) };
            if self.journal().batches.is_empty() {
                // After canceling, no batch is open and yet the job is not done, so it ends as
                // canceled.
                let was_cut_short = !is_first_pass && self.limits.is_canceled();
                return if was_cut_short { self.may_start(0) } else { held_back };
            }
            is_first_pass = false;
            let finished = self.await_any(batches).await?;
            if !finished.is_empty() {
                // The inputs are checked again, as they may have been edited in the hours that the
                // batch took.
                self.verify(inputs()).await?;
                self.collect(batches, finished, inputs()).await?;
            }
        }
    }

    /// Submits each input that is neither done nor in a batch. The inner error says why some were
    /// held back.
    async fn fill<I>(
        &mut self,
        batches: &mut Batches,
        inputs: impl Stream<Item = Result<Item<I>, Error>>,
        replays: bool,
    ) -> Result<Result<(), Error>, Error>
    where
        E: FnMut(Outcome<I, T>),
    {
        let (mut inputs, mut count) = (pin!(inputs), 0);
        let (mut drafts, mut held_back) = (Vec::<Draft>::new(), Ok(()));
        while let Some(item) = inputs.try_next().await? {
            count += 1;
            let Some(task) = self.take_up(item, replays)? else { continue };
            let plans = || self.journal.iter().flat_map(|it| &it.batches).map(|batch| &batch.plan);
            let plans = || plans().chain(drafts.iter().map(|draft| &draft.plan));
            let is_full = batches
                .most_requests
                .is_some_and(|most| plans().map(Plan::len).sum::<u64>() >= most);
            held_back =
                held_back.and_then(|()| self.may_start(plans().map(|plan| plan.tokens).sum()));
            if held_back.is_ok() && !is_full {
                self.add(batches, &mut drafts, task).await?;
            }
        }
        self.passed(count)?;
        for draft in drafts {
            if self.limits.is_canceled() {
                return Ok(self.may_start(0));
            }
            self.submit(batches, draft).await?;
        }
        Ok(held_back)
    }

    async fn add<I>(
        &mut self,
        batches: &mut Batches,
        drafts: &mut Vec<Draft>,
        task: Task<I>,
    ) -> Result<(), Error>
    where
        E: FnMut(Outcome<I, T>),
    {
        let Task { item, mut query, progress } = task;
        // A request's headers go on the calls that create and poll its batch.
        let headers = std::mem::take(&mut query.conversation.to_mut().headers);
        let (conversation, format) = (&query.conversation, batches.service.format());
        let own = drafts
            .iter()
            .position(|draft| draft.model == conversation.model && draft.headers == headers);
        let mut draft = own.map(|index| drafts.swap_remove(index));
        if let Some(full) = draft.take_if(|draft| draft.payload.ids.len() == format.max_requests) {
            self.submit(batches, full).await?;
        }
        let mut draft = draft.unwrap_or_else(|| {
            let (tag, service) = (
                format!("s{:016x}", RandomState::new().hash_one(item.line)),
                batches.service.name().to_owned(),
            );
            Draft {
                plan: Plan { tag, service, ..Plan::default() },
                hash: Hashes::default(),
                model: conversation.model.clone(),
                headers,
                payload: Payload::new(format),
            }
        });
        match draft.payload.push(&draft.plan.request_id(item.line), &query) {
            Ok(()) => {
                match draft.plan.lines.last_mut() {
                    Some((_, last)) if *last + 1 == item.line => *last = item.line,
                    _ => draft.plan.lines.push((item.line, item.line)),
                }
                let output = conversation.token_limit().unwrap_or(USUAL_OUTPUT_TOKENS);
                draft.plan.tokens += conversation.input_tokens() + u64::from(output);
                draft.hash.add(&item);
            }
            Err(error) => self.finish(item, Err(error), progress.usage)?,
        }
        drafts.extend((!draft.plan.lines.is_empty()).then_some(draft));
        if drafts.iter().map(|draft| draft.payload.size()).sum::<usize>() >= LARGEST_BATCH {
            for draft in std::mem::take(drafts) {
                self.submit(batches, draft).await?;
            }
        }
        Ok(())
    }

    async fn submit(&mut self, batches: &mut Batches, draft: Draft) -> Result<(), Error> {
        let Draft { mut plan, hash, model, headers, payload } = draft;
        let (Batches { service, remote, .. }, tag) = (&mut *batches, plan.tag.clone());
        plan.input_hash = hash.inputs();
        (plan.output_hash, plan.settings_hash) = (Some(hash.outputs()), Some(hash.settings()));
        remote.headers.clone_from(&headers);
        let create = service.prepare(remote, &tag, &model, payload.into_bytes()).await?;
        let journal = self.journal();
        journal.append_step(BatchStep::Planned(plan))?;
        journal.batches.last_mut().expect("it has been planned").headers = headers;
        let mut tries = Tries::default();
        let refusal = loop {
            let error = match remote.once(&create).await {
                Ok(batch) => match service.id(batch.body()) {
                    Some(id) => {
                        batches.lost = 0;
                        return journal.append_step(BatchStep::Created { tag, id: id.to_owned() });
                    }
                    None => unreadable("id for the batch"),
                },
                Err(error) => error,
            };
            // Only a clear refusal is safe to retry. After any other failure the batch may exist,
            // so it is searched for and not sent again.
            let is_refused = match error.status() {
                Some(status) => status.is_client_error() && !matches!(status.as_u16(), 408 | 409),
                None => !retry::is_perhaps_billed(&error) && error.kind() != ErrorKind::Protocol,
            };
            if !is_refused {
                batches.lost += 1;
                return if batches.lost < MOST_LOST { Ok(()) } else { Err(error) };
            } else if let Err(error) = remote.wait(error, &mut tries).await {
                break error;
            }
        };
        journal.append_step(BatchStep::Closed { tag })?;
        // The provider's queue may be full of this job's own batches, which will make room.
        let queued: u64 = journal.batches.iter().map(|batch| batch.plan.len()).sum();
        if refusal.kind() == ErrorKind::RateLimited && queued > 0 {
            batches.most_requests = Some(queued);
            return Ok(());
        }
        Err(refusal)
    }
}
