//! What the journal says of each input: whether its answer still holds, and what it needs.

use std::collections::BTreeMap;
use std::pin::pin;

use futures_util::{Stream, TryStreamExt};

use super::index::Index;
use super::input::{Item, Key};
use super::journal::{Entry, no_room};
use super::record::{Record, kind_named};
use super::recorded;
use super::run::{Progress, Run};
use super::streak::in_a_row;
use crate::Error;
use crate::api::Api;
use crate::mode::Mode;
use crate::stored::Reread;

/// What an input still needs.
pub(super) enum Standing<T> {
    /// The input needs nothing now, as this run has given its outcome or it waits in a batch.
    Nothing,
    /// An earlier run has recorded its answer, or a failure that is final.
    Answered(Box<Record>, Reread<T>),
    Failed(Box<Record>),
    /// A batch has given its result while the input was away.
    Unread(Box<Record>),
    Asking(Progress),
}

/// Why an answer that has been paid for does not hold for its input any more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Change {
    Prompt,
    /// As `Prompt`, for one of several inputs with an id. The answer may be another one's.
    PromptOfSharedId,
    Model,
    Output,
    Unreadable,
    Check,
}

impl Change {
    fn can_be_kept(self) -> bool {
        !matches!(self, Self::PromptOfSharedId | Self::Unreadable)
    }

    fn words(self) -> &'static str {
        match self {
            Self::Prompt => "for another prompt",
            Self::PromptOfSharedId => "for another prompt under an id that inputs share",
            Self::Model => "for another model or other settings",
            Self::Output => "for another output type or other choices",
            Self::Unreadable => {
                "that the output's type does not take as it is, or with a false quote"
            }
            Self::Check => "that a check refuses",
        }
    }
}

/// What the pass that verifies the inputs has found, for the passes after it.
pub(super) struct Findings(Index);

#[derive(Hash)]
enum Finding<'a> {
    /// More than one input has this id.
    SharedId(&'a str),
    /// The first input with this id is to keep an answer that was for another prompt.
    KeptPrompt(&'a str),
    /// This input's answer is to be asked again.
    Outdated(&'a Key),
}

impl Findings {
    fn add(&mut self, finding: Finding<'_>) -> Result<(), Error> {
        self.0.insert(finding, 0).map(drop).map_err(no_room)
    }
}

/// The number of inputs with each kind of change, and the id of the first.
type Changes = BTreeMap<Change, (u64, String)>;

impl<A: Api, T, M: Mode<T, A::Provider>, E> Run<A, T, M, E> {
    /// Checks, before anything is sent, that each answer and each request in a batch holds for its input.
    pub(super) async fn verify<I>(
        &mut self,
        inputs: impl Stream<Item = Result<Item<I, T, M>, Error>>,
    ) -> Result<(), Error> {
        let mut inputs = pin!(inputs);
        let mut count = 0;
        let mut changes = Changes::new();
        self.findings = Some(Findings(Index::new(self.journal().folder())));
        while let Some(item) = inputs.try_next().await? {
            count += 1;
            let id = &item.key.id;
            let mut outdated = Vec::new();
            if item.key.occurrence == 1 {
                self.note(Finding::SharedId(id))?;
                let was_kept = self.has_found(Finding::KeptPrompt(id))?;
                outdated.extend(was_kept.then_some(Change::PromptOfSharedId));
            }
            outdated.extend(self.verify_one(&item).await?);
            for change in outdated.into_iter().filter(|_| !self.options().asks_again) {
                changes.entry(change).or_insert_with(|| (0, id.clone())).0 += 1;
            }
        }
        self.passed(count)?;
        if changes.is_empty() { Ok(()) } else { Err(self.outdated(&changes)) }
    }

    async fn verify_one<I>(&mut self, item: &Item<I, T, M>) -> Result<Option<Change>, Error> {
        let (Ok(request), Some(Entry { record, .. })) = (&item.request, self.entry_for(item)?)
        else {
            return Ok(None);
        };
        let refused = if let Some(batch) = self.journal().batch_of(&record) {
            batch.headers.clone_from(request.http_headers());
            self.refused_change(item, &record)?
        } else if record.value.is_some() {
            let refused = self.answer(item, &record, true).await?.err();
            self.has_answers |= refused.is_none();
            refused
        } else {
            return Ok(None);
        };
        match (refused, change(&record, item)) {
            (Some(Change::Check), _) => self.note(Finding::Outdated(&item.key))?,
            (None, Some(Change::Prompt)) => self.note(Finding::KeptPrompt(&item.key.id))?,
            _ => {}
        }
        Ok(refused)
    }

    fn note(&mut self, finding: Finding<'_>) -> Result<(), Error> {
        self.findings.as_mut().expect("the inputs are being verified").add(finding)
    }

    fn has_found(&mut self, finding: Finding<'_>) -> Result<bool, Error> {
        let Some(Findings(index)) = &mut self.findings else { return Ok(false) };
        Ok(index.get(finding).map_err(no_room)?.is_some())
    }

    /// The input's last record. But if that is for another request and has no answer, an answer from
    /// before it still holds for an input that has been changed back.
    fn entry_for<I>(&mut self, item: &Item<I, T, M>) -> Result<Option<Entry>, Error> {
        let journal = self.journal();
        let last = journal.last_of(&item.key)?;
        let is_for_item = |entry: &Entry| change(&entry.record, item).is_none();
        if last.as_ref().is_none_or(|last| last.record.value.is_some() || is_for_item(last)) {
            return Ok(last);
        }
        Ok(journal.earlier_answer(&item.key)?.filter(is_for_item).or(last))
    }

    /// The error for an input that has changed since this run began.
    pub(super) fn changed_during_run(&mut self, change: Change, key: &Key) -> Error {
        let problem = format!(
            "has an answer {} for the input {}, which has changed during the run",
            change.words(),
            key.id
        );
        let next_step = "make the same request each time, or use keep_changed_answers()";
        self.journal().fault(&problem, next_step)
    }

    fn outdated(&mut self, changes: &Changes) -> Error {
        let count: u64 = changes.values().map(|(count, _)| count).sum();
        let kinds = changes.iter().map(|(change, (count, id))| {
            format!("{count} {} (such as for the input {id})", change.words())
        });
        let kinds = Vec::from_iter(kinds).join(", and ");
        let inputs = if count == 1 { "input" } else { "inputs" };
        let next_step = match changes.keys().all(|change| change.can_be_kept()) {
            true => "use keep_changed_answers() to take them as they are, or ask_changed_again()",
            false => "use ask_changed_again(), or the requests that it was written for",
        };
        let problem = format!("has outdated answers for {count} {inputs}: {kinds}");
        self.journal().fault(&problem, next_step)
    }

    /// Outcomes from the journal are given only by the pass that `replays` them.
    pub(super) async fn standing<I>(
        &mut self,
        item: &Item<I, T, M>,
        replays: bool,
    ) -> Result<Standing<T>, Error> {
        let entry = if self.journal.is_some() { self.entry_for(item)? } else { None };
        let Some(Entry { offset, record, .. }) = entry else {
            return Ok(Standing::Asking(Progress::default()));
        };
        let is_from_this_run = offset >= self.journal().start;
        let is_given = record.outcome.is_some() && is_from_this_run;
        if is_given || self.journal().batch_of(&record).is_some() {
            return Ok(Standing::Nothing);
        }
        if record.value.is_some() {
            let asks_again = self.options().asks_again;
            if !replays && !asks_again {
                return Ok(Standing::Nothing);
            }
            if asks_again && self.has_found(Finding::Outdated(&item.key))? {
                return Ok(Standing::Asking(Progress::default()));
            }
            return match self.answer(item, &record, false).await? {
                Ok(_) if !replays => Ok(Standing::Nothing),
                Ok(answer) => Ok(Standing::Answered(Box::new(record), answer)),
                Err(_) if asks_again => Ok(Standing::Asking(Progress::default())),
                Err(change) => Err(self.changed_during_run(change, &item.key)),
            };
        }
        // Rounds that started again with each change would never end for a prompt that holds the time.
        if is_from_this_run && record.batch_response.is_none() {
            let rounds = record.rounds.clone().unwrap_or_default();
            return Ok(Standing::Asking(Progress { rounds, cost: record.cost(), failure: None }));
        }
        let kind = record.outcome.as_deref().and_then(kind_named);
        let is_expected = kind.is_some_and(|kind| self.settings.expected_failures.contains(&kind));
        let is_retried = self.options().retries_failures && !is_expected;
        let is_final = record.error.is_some() && !record.can_retry() && !is_retried;
        Ok(match is_asked_alike(&record, item) {
            true if is_final && !replays => Standing::Nothing,
            true if is_final => Standing::Failed(Box::new(record)),
            true if record.batch_response.is_some() => Standing::Unread(Box::new(record)),
            _ => Standing::Asking(progress(Some(&record), item)),
        })
    }

    /// The answer that `record` holds for `item`, or why it holds none.
    async fn answer<I>(
        &mut self,
        item: &Item<I, T, M>,
        record: &Record,
        runs_checks: bool,
    ) -> Result<Result<Reread<T>, Change>, Error> {
        let Ok(request) = &item.request else { return Ok(Err(Change::Unreadable)) };
        if let Some(change) = self.refused_change(item, record)? {
            return Ok(Err(change));
        }
        let runs_checks = runs_checks && !self.options().keeps_changed;
        let answer = recorded::answer(record, &self.client, request, self.to_json, runs_checks);
        answer.await.map_err(|error| in_a_row(error, 1, &item.key.id))
    }

    /// How `item` has changed since `record` was written, unless the user has said to keep its answer.
    pub(super) fn refused_change<I>(
        &mut self,
        item: &Item<I, T, M>,
        record: &Record,
    ) -> Result<Option<Change>, Error> {
        let mut change = change(record, item);
        if change == Some(Change::Prompt) {
            let second = Key { id: item.key.id.clone(), occurrence: 1 };
            if item.key.occurrence > 0
                || self.journal().last_of(&second)?.is_some()
                || self.has_found(Finding::SharedId(&item.key.id))?
            {
                change = Some(Change::PromptOfSharedId);
            }
        }
        Ok(change.filter(|change| !(self.options().keeps_changed && change.can_be_kept())))
    }
}

pub(super) fn change<I, T, M>(record: &Record, item: &Item<I, T, M>) -> Option<Change> {
    let Some(own) = &item.hashes else { return Some(Change::Unreadable) };
    // Earlier versions have one hash for the model and all settings.
    let has_other_model = match record.model_hash {
        Some(_) => differs(&record.model_hash, &own.model),
        None => differs(&record.settings_hash, &own.settings),
    };
    if differs(&record.input_hash, &own.input) {
        Some(Change::Prompt)
    } else if differs(&record.output_hash, &own.output) {
        Some(Change::Output)
    } else {
        has_other_model.then_some(Change::Model)
    }
}

/// What an input has had so far, by its last record. If its request has changed, only the cost stays.
pub(super) fn progress<I, T, M>(record: Option<&Record>, item: &Item<I, T, M>) -> Progress {
    let Some(record) = record else { return Progress::default() };
    let is_alike = is_asked_alike(record, item);
    match &record.rounds {
        Some(rounds) => Progress {
            rounds: if is_alike { rounds.clone() } else { Default::default() },
            cost: record.cost(),
            failure: None,
        },
        None => {
            let failure = record.outcome.as_deref().and_then(kind_named).filter(|_| is_alike);
            Progress { failure, ..Progress::default() }
        }
    }
}

fn is_asked_alike<I, T, M>(record: &Record, item: &Item<I, T, M>) -> bool {
    let has_same_settings =
        item.hashes.as_ref().is_some_and(|own| !differs(&record.settings_hash, &own.settings));
    has_same_settings && change(record, item).is_none() && !record.is_bad_input()
}

/// Whether a recorded hash differs from `own`. The first `triage` recorded none, which counts as
/// the same.
fn differs(recorded: &Option<String>, own: &str) -> bool {
    recorded.as_ref().is_some_and(|recorded| recorded != own)
}
