//! The rounds of one run: read the parts, halve those that are too large, and settle what is in doubt.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use serde::de::DeserializeOwned;

use super::copies::{self, Copies, Counts, Findings};
use super::disagreement::{self, Question, united};
use super::merge::{Merged, Written, merge};
use super::node::Reading;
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
    /// The parts that have failed for good, with their errors.
    failures: Vec<(Range<usize>, Error)>,
}

struct Meter<'a> {
    progress: Progress,
    /// The most bytes that were read at any time, as a part can be read again.
    most_bytes: usize,
    report: Option<&'a (dyn Fn(Progress) + Send + Sync)>,
}

impl Meter<'_> {
    fn add(&mut self, read_bytes: usize, usage: Usage) {
        self.progress.read_bytes += read_bytes;
        self.progress.usage += usage;
        self.most_bytes = self.most_bytes.max(self.progress.read_bytes);
        if let Some(report) = self.report {
            report(Progress { read_bytes: self.most_bytes, ..self.progress });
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
            meter: Meter { progress, most_bytes: 0, report: extract.on_progress.as_deref() },
            readings: Vec::new(),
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
        let (copies, mut ended) = self.read_until_clear(&mut waiting).await;
        self.failures.sort_by_key(|(range, _)| range.start);
        let failed = self.failures.iter().map(|(range, _)| range.clone());
        let unread = united(failed.chain(waiting.into_iter().map(|part| part.own)).collect());
        let first_failure = std::mem::take(&mut self.failures).into_iter().next();
        ended =
            ended.and(first_failure.map_or(Ok(()), |(range, error)| Err(in_part(error, &range))));

        let (parts, mut merged) =
            merge(std::mem::take(&mut self.readings), &copies, self.excerpts.name());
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

    /// Reads the `waiting` parts, and whatever else it takes to know which items are copies.
    async fn read_until_clear(&mut self, waiting: &mut Vec<Part>) -> (Copies, Result<(), Error>) {
        let mut counts = Counts::new();
        let mut ended = Ok(());
        loop {
            if ended.is_ok() && self.failures.is_empty() {
                ended = self.read_all(waiting).await;
            }
            self.readings.sort_by_key(|reading| reading.part.own.start);
            let Findings { copies, uncounted, unclear } =
                copies::find(&self.readings, &counts, self.excerpts.name());
            if ended.is_err()
                || !self.failures.is_empty()
                || uncounted.is_empty() && unclear.is_empty()
            {
                return (copies, ended);
            }
            if uncounted.is_empty() {
                waiting.extend(
                    unclear.into_iter().rev().map(|it| self.take_back(it).asking_for_all()),
                );
            } else {
                ended = self.count_items(uncounted, &mut counts, waiting).await;
            }
        }
    }

    /// Drops the reading at `index`, whose part must be read again.
    fn take_back(&mut self, index: usize) -> Part {
        let Reading { part, .. } = self.readings.remove(index);
        self.meter.progress.read_bytes -= part.own.len();
        part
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
                    Some(Ok(reading)) => self.readings.push(reading),
                    Some(Err(error)) => self.halve_or_fail(part, error, waiting),
                    None => waiting.push(part),
                }
            }
            waiting.sort_by_key(|part| part.own.start);
            ended?;
        }
        Ok(())
    }

    fn halve_or_fail(&mut self, part: Part, error: Error, waiting: &mut Vec<Part>) {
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
    ) -> (Vec<Option<Result<Reading, Error>>>, Result<(), Error>) {
        let Self { excerpts, hash, meter, .. } = self;
        let input = |index: usize| {
            let (own, shown) = (parts[index].asked(), &parts[index].shown);
            let part = Some([own, shown].map(|range| [range.start, range.end]));
            (
                Id { document: hash.to_string(), part, index },
                excerpts.request(own.clone(), shown.clone()),
            )
        };
        let mut results = Vec::from_iter(parts.iter().map(|_| None));
        let each = |Outcome { id: Id { index, .. }, result, usage, .. }: Outcome<Id, Piece>| {
            let result = result.map(|piece| Reading::new(parts[index].clone(), piece));
            let is_read = counts_bytes && result.is_ok();
            meter.add(if is_read { parts[index].own.len() } else { 0 }, usage);
            results[index] = Some(result);
        };
        let ended = self.runner.send(parts.len(), input, each).await;
        (results, ended)
    }

    /// Reads the texts that count the items in doubt. A part that is too large for that is halved, and
    /// `waiting` gets the halves.
    async fn count_items(
        &mut self,
        uncounted: BTreeMap<usize, [Range<usize>; 2]>,
        counts: &mut Counts,
        waiting: &mut Vec<Part>,
    ) -> Result<(), Error> {
        let mut texts = Vec::from_iter(uncounted.values().flatten().cloned());
        texts.retain(|text| !counts.contains_key(text));
        texts.sort_by_key(|text| (text.start, text.end));
        texts.dedup();
        let is_blank = |part: &Part| self.excerpts.text()[part.own.clone()].trim().is_empty();
        let (blank, parts): (Vec<_>, Vec<_>) =
            texts.into_iter().map(Part::alone).partition(is_blank);
        for part in blank {
            counts.insert(part.own.clone(), Reading::new(part, Piece::Absent { is_null: true }));
        }
        if parts.is_empty() {
            return Ok(());
        }
        let (results, ended) = self.read_round(&parts, false).await;
        let mut errors = HashMap::new();
        for (part, result) in parts.into_iter().zip(results) {
            match result {
                Some(Ok(reading)) => _ = counts.insert(part.own, reading),
                Some(Err(error)) => _ = errors.insert(part.own, error),
                None => {}
            }
        }
        for (index, texts) in uncounted.into_iter().rev() {
            if let Some(error) = texts.iter().find_map(|text| errors.remove(text)) {
                let part = self.take_back(index);
                self.halve_or_fail(part, error, waiting);
            }
        }
        ended
    }

    async fn settle(&mut self, merged: &mut Merged, parts: &[Part]) -> Result<(), Error> {
        let all = disagreement::find(merged)
            .map_err(|at| disagreement::cannot_join(&self.excerpts.printable(&at)))?;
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
        let answer = answer.map_err(|error| {
            let keys = Vec::from_iter(all.iter().take(3).map(|it| excerpts.printable(&it.key)));
            within(
                error,
                &format!("asked about values on which parts disagree ({})", keys.join(", ")),
            )
        })?;
        let settled = question.settle(all, answer, excerpts.name());
        settled.map_err(|at| disagreement::unsettled(&excerpts.printable(&at)))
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
