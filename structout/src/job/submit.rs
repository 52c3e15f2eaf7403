//! Runs a job in batches: fills them, and has each created once.

use std::collections::{HashMap, HashSet};
use std::pin::pin;
use std::time::Duration;

use futures_util::{Stream, TryStreamExt};
use http::HeaderMap;

use super::Outcome;
use super::input::Item;
use super::record::{BatchRequest, BatchStep, Plan, Record};
use super::run::{Run, Task, about};
use crate::api::Api;
use crate::batch::{CreateError, Draft, Service};
use crate::mode::Mode;
use crate::{Error, ErrorKind};

/// A batch is sent at this size. That is below every provider's limit, as it is held in memory
/// until then.
const LARGEST_BATCH: usize = 64 << 20;
/// What an answer is taken to cost until its batch has ended, if the request has no limit.
const USUAL_OUTPUT_TOKENS: u32 = 1000;

pub(super) struct Batches<A> {
    pub(super) service: Service<A>,
    /// The most requests that may be in open batches at a time. It is set once the provider has
    /// refused a batch because its queue is full.
    pub(super) most_requests: Option<u64>,
    /// The total time slept between polls. It stands in for a clock, as a transport need not really
    /// sleep.
    pub(super) rested: Duration,
    /// The value of `rested` when a batch or its results were first missed, by its tag or its id.
    pub(super) missed: HashMap<String, Duration>,
    pub(super) canceled: HashSet<String>,
    has_dropped_a_draft: bool,
    pub(super) has_collected: bool,
    /// How many inputs have failed while the job had no answer.
    pub(super) failures: usize,
}

/// A batch that is being filled, with what the journal will say of it.
struct Planned<A> {
    draft: Draft<A>,
    plan: Plan,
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
            // A batch that an earlier run has planned has had all the time since then to appear.
            rested: journal.age,
            missed: journal
                .batches
                .iter()
                .map(|it| (it.plan.tag.clone(), Duration::ZERO))
                .collect(),
            canceled: HashSet::new(),
            has_dropped_a_draft: false,
            has_collected: false,
            failures: 0,
        };
        let mut is_first_pass = true;
        loop {
            let held_back =
                if submits { self.fill(batches, inputs(), is_first_pass).await? } else { Ok(()) };
            if self.journal().batches.is_empty() {
                // After canceling, no batch is open and yet the job is not done, so it ends as
                // canceled.
                let was_cut_short =
                    (!is_first_pass || batches.has_dropped_a_draft) && self.stop.is_canceled();
                return if was_cut_short { self.may_submit(0) } else { held_back };
            }
            is_first_pass = false;
            let downloads = self.await_any(batches).await?;
            if !downloads.is_empty() {
                self.collect(batches, downloads, inputs()).await?;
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
            self.stop.check()?;
            let Some(task) = self.take_up(item, replays).await? else { continue };
            let is_unsure = self.has_unconfirmed_batch();
            let plans = || self.journal.iter().flat_map(|it| &it.batches).map(|batch| &batch.plan);
            let plans = || plans().chain(drafts.iter().map(|draft| &draft.plan));
            // After a batch with no answer, a few inputs show whether the others are worth buying.
            let trial =
                (batches.has_collected && !self.has_answers).then(|| self.most_failures() as u64);
            let most = batches.most_requests.into_iter().chain(trial).min();
            let is_full = most.is_some_and(|most| plans().map(Plan::len).sum::<u64>() >= most);
            held_back =
                held_back.and_then(|()| self.may_submit(plans().map(|plan| plan.tokens).sum()));
            if held_back.is_ok() && !is_full && !is_unsure {
                self.add(batches, &mut drafts, task).await?;
            }
        }
        self.passed(count)?;
        for draft in drafts {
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
        let Task { item, request, mut progress, .. } = task;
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
            Planned { draft, plan, headers }
        });
        let number = planned.plan.len() + 1;
        match planned.draft.push(number, &request) {
            Ok(()) => {
                let output = request.token_limit().unwrap_or(USUAL_OUTPUT_TOKENS);
                planned.plan.tokens += request.estimated_input_tokens() + u64::from(output);
                planned.plan.numbers = vec![(1, number)];
                progress.cost.model = Some(request.model().to_owned());
                self.journal().append(Record {
                    rounds: Some(progress.rounds),
                    in_batch: Some(BatchRequest { tag: planned.plan.tag.clone(), number }),
                    ..about(&item).with_cost(&progress.cost)
                })?;
            }
            // Nothing was sent, so it costs nothing to try again.
            Err(error) => self.finish(item, Err(error), progress.cost, false)?,
        }
        if !planned.plan.numbers.is_empty() {
            drafts.push(planned);
        }
        if drafts.iter().map(|planned| planned.draft.bytes()).sum::<usize>() >= LARGEST_BATCH {
            for planned in std::mem::take(drafts) {
                self.submit(batches, planned).await?;
            }
        }
        Ok(())
    }

    /// Has a batch created, unless the job is stopping or does not know what became of the last one.
    async fn submit(&mut self, batches: &mut Batches<A>, planned: Planned<A>) -> Result<(), Error> {
        let Planned { draft, plan, headers } = planned;
        let tag = plan.tag.clone();
        if self.stop.is_due() || self.has_unconfirmed_batch() {
            batches.has_dropped_a_draft = true;
            return Ok(());
        }
        let upload = batches.service.upload(draft).await?;
        if self.stop.is_due() {
            batches.has_dropped_a_draft = true;
            return Ok(());
        }
        let journal = self.journal();
        journal.append_step(BatchStep::Planned(plan))?;
        journal.batches.last_mut().expect("it has been planned").headers = headers;
        match batches.service.create(&upload).await {
            Ok(id) => journal.append_step(BatchStep::Created { tag, id }),
            // The batch stays planned, so it is searched for and not sent again.
            Err(CreateError::Unconfirmed(_)) => Ok(()),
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
