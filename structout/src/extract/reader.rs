//! The rounds of one run: read the parts, halve those that are too large, and settle what is in doubt.

use std::collections::HashMap;
use std::ops::Range;

use serde::de::DeserializeOwned;

use super::disagreement::{self, Question, united};
use super::merge::{Merged, Written, merge};
use super::node::Node;
use super::placement::{Placed, Sequel, place};
use super::repeats::{self, Reading};
use super::runner::{Id, Runner};
use super::split::{self, Part, bytes_of_first};
use super::{Extract, Extracted, Progress, Unfinished};
use crate::api::Api;
use crate::excerpt::{Excerpts, Piece};
use crate::job::Outcome;
use crate::mode::Mode;
use crate::stored::StableHash;
use crate::tools::NoTools;
use crate::{Error, ErrorKind, Request, StructuredOutput, Usage};

const LONGEST_TEXT: usize = 256 << 20;

pub(super) struct Reader<'a, A, J, T, M, R> {
    extract: &'a Extract<A, J>,
    request: &'a Request<T, NoTools, M>,
    excerpts: Excerpts<'a, T>,
    hash: StableHash,
    runner: R,
    meter: Meter<'a>,
    readings: Vec<Reading>,
    /// The readings that wait for one with less context, by their parts' own bytes.
    in_doubt: HashMap<Range<usize>, Reading>,
    /// The parts that have failed for good, with their errors.
    failures: Vec<(Range<usize>, Error)>,
}

struct Meter<'a> {
    progress: Progress,
    report: Option<&'a (dyn Fn(Progress) + Send + Sync)>,
}

impl Meter<'_> {
    fn add(&mut self, read_bytes: usize, usage: Usage) {
        self.progress.read_bytes += read_bytes;
        self.progress.usage += usage;
        if let Some(report) = self.report {
            report(self.progress);
        }
    }
}

fn is_too_much(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Truncated | ErrorKind::TooLarge)
}

impl<'a, A: Api, J, T, M, R> Reader<'a, A, J, T, M, R>
where
    T: StructuredOutput + DeserializeOwned,
    M: Mode<T, A::Provider>,
    R: Runner<A, T> + Runner<A, Piece>,
{
    pub(super) fn new(
        extract: &'a Extract<A, J>,
        request: &'a Request<T, NoTools, M>,
        runner: R,
    ) -> Result<Self, Unfinished> {
        let excerpts = request.excerpts(extract.job.client().api());
        let excerpts = excerpts.map_err(|error| Unfinished::at_start(error, 0))?;
        let total_bytes = excerpts.text().len();
        if total_bytes > LONGEST_TEXT {
            let error =
                Error::new(ErrorKind::TooLarge, "the document is over 256 MiB", "divide it");
            return Err(Unfinished::at_start(error, total_bytes));
        }
        let progress = Progress { read_bytes: 0, total_bytes, usage: Usage::default() };
        Ok(Self {
            extract,
            request,
            hash: StableHash::default().text(excerpts.text()),
            excerpts,
            runner,
            meter: Meter { progress, report: extract.on_progress.as_deref() },
            readings: Vec::new(),
            in_doubt: HashMap::new(),
            failures: Vec::new(),
        })
    }

    pub(super) async fn run(mut self) -> Result<Extracted<T>, Unfinished> {
        let text = self.excerpts.text();
        let Extract { part_chars, context_chars, .. } = *self.extract;
        self.meter.add(0, Usage::default());
        let parts = if bytes_of_first(text, part_chars.get()) == text.len() {
            let error = match self.read_at_once().await {
                Ok(whole) => return Ok(whole),
                Err(error) => error,
            };
            let halves = split::whole(text, context_chars).halves(text);
            let Some(halves) = halves.filter(|_| is_too_much(&error)) else {
                let usage = Box::new(self.meter.progress.usage);
                return Err(Unfinished { usage, ..Unfinished::at_start(error, text.len()) });
            };
            halves
        } else {
            split::parts(text, part_chars.get(), context_chars)
        };
        self.read_in_parts(parts).await
    }

    /// Sends the request as it is.
    async fn read_at_once(&mut self) -> Result<Extracted<T>, Error> {
        let Self { request, hash, meter, .. } = self;
        let input = |index| (Id { document: hash.to_string(), part: None, index }, request.clone());
        let mut whole = None;
        let each = |Outcome { result, quotes, usage, .. }| {
            meter.add(if result.is_ok() { meter.progress.total_bytes } else { 0 }, usage);
            whole = Some(result.map(|value| Extracted { value, quotes, usage, parts: 1 }));
        };
        self.runner.send(1, input, each).await?;
        whole.expect("a job that has not stopped gives each outcome")
    }

    async fn read_in_parts(mut self, mut waiting: Vec<Part>) -> Result<Extracted<T>, Unfinished> {
        let blank_bytes =
            self.excerpts.text().len() - waiting.iter().map(|it| it.own.len()).sum::<usize>();
        self.meter.progress.read_bytes = blank_bytes;
        if waiting.is_empty() {
            // A model can still say that a blank text holds nothing.
            waiting.push(split::whole("", None));
        }
        let mut ended = Ok(());
        while ended.is_ok() && self.failures.is_empty() && !waiting.is_empty() {
            ended = self.read_all(&mut waiting).await;
            self.readings.sort_by_key(|reading| reading.part.own.start);
            if ended.is_ok() {
                ended = self.count_repeats(&mut waiting).await;
            }
        }
        self.failures.sort_by_key(|(range, _)| range.start);
        let failed = self.failures.iter().map(|(range, _)| range.clone());
        let unread = united(failed.chain(waiting.into_iter().map(|part| part.own)).collect());
        let first_failure = std::mem::take(&mut self.failures).into_iter().next();
        ended =
            ended.and(first_failure.map_or(Ok(()), |(range, error)| Err(in_part(error, &range))));

        let (parts, mut merged) =
            merge(std::mem::take(&mut self.readings), self.excerpts.name(), self.excerpts.text());
        if ended.is_ok() {
            ended = self.settle(&mut merged, &parts).await;
        }
        let Written { json, quotes } = Written::of(merged);
        let usage = self.meter.progress.usage;
        let value = match ended {
            Ok(()) => self.validate(&json).await,
            Err(reason) => Err(reason),
        };
        match value {
            Ok(value) => Ok(Extracted { value, quotes, usage, parts: parts.len() }),
            Err(reason) => {
                Err(Unfinished { reason, unread, read: json, quotes, usage: Box::new(usage) })
            }
        }
    }

    /// Reads the `waiting` parts, and those that come of them. It leaves there the ones that it has not read.
    async fn read_all(&mut self, waiting: &mut Vec<Part>) -> Result<(), Error> {
        let mut is_first_round = true;
        let mut has_answer = !self.readings.is_empty();
        while !waiting.is_empty() {
            // Until some part is small enough, only one is halved, as a model that never stops would
            // otherwise be paid for at every size.
            let is_probing = !is_first_round && !has_answer;
            if is_probing && !self.failures.is_empty() {
                break;
            }
            is_first_round = false;
            let later = waiting.split_off(if is_probing { 1 } else { waiting.len() });
            let round = std::mem::replace(waiting, later);
            let (results, ended) = self.read_round(&round, true).await;
            has_answer |= results.iter().flatten().any(Result::is_ok);
            for (part, result) in round.into_iter().zip(results) {
                match result {
                    Some(Ok(Placed { node, sequel })) => match sequel {
                        None => self.keep(Reading { part, node }, false),
                        Some(Sequel::FromStart(again)) => waiting.push(again),
                        Some(Sequel::WithLessContext(again)) => {
                            waiting.push(again);
                            self.keep(Reading { part, node }, true);
                        }
                    },
                    Some(Err(error)) => self.halve_or_fail(part, error, waiting),
                    None => waiting.push(part),
                }
            }
            waiting.sort_by_key(|part| part.own.start);
            ended?;
        }
        Ok(())
    }

    fn keep(&mut self, mut reading: Reading, is_in_doubt: bool) {
        if let Some(Reading { part, node }) = self.in_doubt.remove(&reading.part.own) {
            reading = Reading { part, node: node.settled_by(reading.node, self.excerpts.name()) };
        }
        if is_in_doubt {
            self.in_doubt.insert(reading.part.own.clone(), reading);
        } else {
            self.readings.push(reading);
        }
    }

    fn halve_or_fail(&mut self, part: Part, error: Error, waiting: &mut Vec<Part>) {
        self.in_doubt.remove(&part.own);
        match part.halves(self.excerpts.text()).filter(|_| is_too_much(&error)) {
            Some(halves) => {
                let in_halves: usize = halves.iter().map(|half| half.own.len()).sum();
                self.meter.progress.read_bytes += part.own.len() - in_halves;
                waiting.extend(halves);
            }
            None => self.failures.push((part.own, error)),
        }
    }

    /// The result of each of `parts`, which has none if the job has stopped before it.
    async fn read_round(
        &mut self,
        parts: &[Part],
        counts_bytes: bool,
    ) -> (Vec<Option<Result<Placed, Error>>>, Result<(), Error>) {
        let Self { excerpts, hash, meter, .. } = self;
        let input = |index: usize| {
            let (own, shown) = (&parts[index].asked(), &parts[index].shown);
            let part = Some([own, shown].map(|range| [range.start, range.end]));
            (
                Id { document: hash.to_string(), part, index },
                excerpts.request(own.clone(), shown.clone()),
            )
        };
        let mut results = Vec::from_iter(parts.iter().map(|_| None));
        let each = |Outcome { id: Id { index, .. }, result, usage, .. }: Outcome<Id, Piece>| {
            let result = result.map(|piece| place(piece, &parts[index], excerpts.name()));
            let is_read = counts_bytes && result.as_ref().is_ok_and(|it| it.sequel.is_none());
            meter.add(if is_read { parts[index].own.len() } else { 0 }, usage);
            results[index] = Some(result);
        };
        let ended = self.runner.send(parts.len(), input, each).await;
        (results, ended)
    }

    /// Counts the items of each part that shares one with no quote with a neighbour. A part that is too large
    /// for that is halved, and `waiting` gets the halves.
    async fn count_repeats(&mut self, waiting: &mut Vec<Part>) -> Result<(), Error> {
        let doubtful = repeats::find(&mut self.readings);
        let text = self.excerpts.text();
        let has_words = |part: &Part| !text[part.own.clone()].trim().is_empty();
        let counting = |index: usize| repeats::counting_parts(&self.readings[index].part);
        let pairs = Vec::from_iter(doubtful.iter().map(|(index, _)| counting(*index)));
        let parts = Vec::from_iter(pairs.iter().flatten().filter(|it| has_words(it)).cloned());
        if parts.is_empty() {
            return Ok(());
        }
        let (results, ended) = self.read_round(&parts, false).await;
        let mut results = results.into_iter();
        let mut answer = |part: &Part| match has_words(part) {
            true => Some(results.next()??.map(|placed| placed.node)),
            false => Some(Ok(Node::Absent { is_null: true })),
        };
        let mut failed = Vec::new();
        for ((index, shared), pair) in doubtful.into_iter().zip(&pairs) {
            match pair.each_ref().map(&mut answer) {
                [Some(Ok(mut from_start)), Some(Ok(mut from_end))] => {
                    let node = &mut self.readings[index].node;
                    repeats::mark_strays(node, &shared, [&mut from_start, &mut from_end]);
                }
                [Some(Err(error)), _] | [_, Some(Err(error))] => failed.push((index, error)),
                _ => {}
            }
        }
        for (index, error) in failed.into_iter().rev() {
            let Reading { part, .. } = self.readings.remove(index);
            self.meter.progress.read_bytes -= part.own.len();
            self.halve_or_fail(part, error, waiting);
        }
        ended
    }

    async fn settle(&mut self, merged: &mut Merged, parts: &[Part]) -> Result<(), Error> {
        let all = disagreement::find(merged)?;
        if all.is_empty() {
            return Ok(());
        }
        let Self { excerpts, meter, .. } = self;
        let question = Question::new(&all, parts, excerpts);
        let hash = question.request.fingerprint(self.extract.job.client().api()).prompt;
        let input = |index| {
            (Id { document: hash.to_string(), part: None, index }, question.request.clone())
        };
        let mut answer = None;
        let each = |outcome: Outcome<Id, Piece>| {
            meter.add(0, outcome.usage);
            answer = Some(outcome.result);
        };
        self.runner.send(1, input, each).await?;
        let answer = answer.expect("a job that has not stopped gives each outcome");
        let answer =
            answer.map_err(|error| within(error, "asked about values on which parts disagree"))?;
        question.settle(all, answer, excerpts.name())
    }

    async fn validate(&self, json: &str) -> Result<T, Error> {
        let checked = async {
            let copy = || self.excerpts.whole(json).ok();
            self.extract.job.client().check(self.request, self.excerpts.whole(json)?, copy).await
        };
        checked.await.map_err(|error| match error.kind() {
            ErrorKind::Invalid => error.reworded(
                "the value of the whole document is invalid",
                "make a field optional if the text may lack it, or loosen the rule",
            ),
            _ => error,
        })
    }
}

fn in_part(error: Error, range: &Range<usize>) -> Error {
    within(error, &format!("for the bytes {}..{} of the document", range.start, range.end))
}

fn within(error: Error, place: &str) -> Error {
    let problem = format!("{place}, {}", error.problem());
    let next_step = error.next_step();
    error.reworded(problem, next_step)
}
