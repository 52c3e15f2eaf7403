//! Runs a job in batches: fills them, and has each created once.

use std::collections::{HashMap, HashSet};
use std::pin::pin;
use std::time::Duration;

use futures_util::{Stream, TryStreamExt};
use http::HeaderMap;

use super::Outcome;
use super::input::{Hashes, Item};
use super::record::{BatchStep, Plan};
use super::run::{Run, Task};
use crate::api::Api;
use crate::batch::{CreateError, Draft, Service};
use crate::mode::Mode;
use crate::{Error, ErrorKind};

/// A batch is sent at this size. That is below every provider's limit, as it is held in memory
/// until then.
const LARGEST_BATCH: usize = 64 << 20;
/// What an answer is taken to cost until its batch has ended, if the request has no limit.
const USUAL_OUTPUT_TOKENS: u32 = 1000;
/// How often in a row a batch may turn out not to have been created.
const MOST_LOST: u32 = 5;

pub(super) struct Batches<A> {
    pub(super) service: Service<A>,
    /// The most requests that may be in open batches at a time. It is set once the provider has
    /// refused a batch because its queue is full.
    pub(super) most_requests: Option<u64>,
    pub(super) lost: u32,
    /// The total time slept between polls. It stands in for a clock, as a transport need not really
    /// sleep.
    pub(super) rested: Duration,
    /// The value of `rested` when each missing batch was first looked for, by the batch's tag.
    pub(super) missed: HashMap<String, Duration>,
    pub(super) canceled: HashSet<String>,
}

/// A batch that is being filled, with what the journal will say of it.
struct Planned<A> {
    draft: Draft<A>,
    plan: Plan,
    hashes: Hashes,
    headers: HeaderMap,
}

impl<A: Api, T, M: Mode<T, A::Provider>, E> Run<A, T, M, E> {
    /// Submits batches and collects them until the job is done. If `submits` is false, it only
    /// collects the batches that are open.
    pub(super) async fn in_batches<I, S>(
        &mut self,
        inputs: &mut impl FnMut() -> S,
        submits: bool,
    ) -> Result<(), Error>
    where
        S: Stream<Item = Result<Item<I, T, M>, Error>>,
        E: FnMut(Outcome<I, T>),
    {
        let service = Service::new(&self.client);
        let journal = self.journal();
        let own = service.as_ref().map_or("", Service::name);
        if let Some(other) = journal.batches.iter().find(|batch| batch.plan.service != own) {
            let problem = format!("has an open batch at {}", other.plan.service);
            return Err(journal.fault(&problem, "finish it with that API first"));
        }
        let batches = &mut Batches {
            service: service?,
            most_requests: None,
            lost: 0,
            rested: Duration::ZERO,
            missed: HashMap::new(),
            canceled: HashSet::new(),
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
        batches: &mut Batches<A>,
        inputs: impl Stream<Item = Result<Item<I, T, M>, Error>>,
        replays: bool,
    ) -> Result<Result<(), Error>, Error>
    where
        E: FnMut(Outcome<I, T>),
    {
        let mut inputs = pin!(inputs);
        let mut count = 0;
        let mut drafts = Vec::<Planned<A>>::new();
        let mut held_back = Ok(());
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
        batches: &mut Batches<A>,
        drafts: &mut Vec<Planned<A>>,
        task: Task<I, T, M>,
    ) -> Result<(), Error>
    where
        E: FnMut(Outcome<I, T>),
    {
        let Task { item, request, progress } = task;
        let own = drafts.iter().position(|planned| planned.draft.is_for(&request));
        let mut planned = own.map(|index| drafts.swap_remove(index));
        if let Some(full) = planned.take_if(|planned| planned.draft.is_full()) {
            self.submit(batches, full).await?;
        }
        let mut planned = planned.unwrap_or_else(|| {
            let draft = batches.service.draft(&request);
            let service = batches.service.name().to_owned();
            let plan = Plan { tag: draft.tag().to_owned(), service, ..Plan::default() };
            let headers = request.http_headers().clone();
            Planned { draft, plan, hashes: Hashes::default(), headers }
        });
        match planned.draft.push(item.line, &request) {
            Ok(()) => {
                match planned.plan.lines.last_mut() {
                    Some((_, last)) if *last + 1 == item.line => *last = item.line,
                    _ => planned.plan.lines.push((item.line, item.line)),
                }
                let output = request.token_limit().unwrap_or(USUAL_OUTPUT_TOKENS);
                planned.plan.tokens += request.estimated_input_tokens() + u64::from(output);
                planned.hashes.add(&item);
            }
            Err(error) => self.finish(item, Err(error), progress.usage)?,
        }
        if !planned.plan.lines.is_empty() {
            drafts.push(planned);
        }
        if drafts.iter().map(|planned| planned.draft.bytes()).sum::<usize>() >= LARGEST_BATCH {
            for planned in std::mem::take(drafts) {
                self.submit(batches, planned).await?;
            }
        }
        Ok(())
    }

    async fn submit(&mut self, batches: &mut Batches<A>, planned: Planned<A>) -> Result<(), Error> {
        let Planned { draft, mut plan, hashes, headers } = planned;
        let tag = plan.tag.clone();
        plan.input_hash = hashes.inputs.to_string();
        plan.output_hash = hashes.outputs.to_string();
        plan.settings_hash = hashes.settings.to_string();
        let upload = batches.service.upload(draft).await?;
        let journal = self.journal();
        journal.append_step(BatchStep::Planned(plan))?;
        journal.batches.last_mut().expect("it has been planned").headers = headers;
        match batches.service.create(&upload).await {
            Ok(id) => {
                batches.lost = 0;
                journal.append_step(BatchStep::Created { tag, id })
            }
            // The batch stays planned, so it is searched for and not sent again.
            Err(CreateError::Unconfirmed(error)) => {
                batches.lost += 1;
                if batches.lost < MOST_LOST { Ok(()) } else { Err(error) }
            }
            Err(CreateError::Refused(error)) => {
                journal.append_step(BatchStep::Closed { tag })?;
                // The provider's queue may be full of this job's own batches, which will make room.
                if error.kind() == ErrorKind::RateLimited && journal.queued() > 0 {
                    batches.most_requests = Some(journal.queued());
                    return Ok(());
                }
                Err(error)
            }
        }
    }
}
