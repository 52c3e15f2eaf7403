//! Asks the model about the single values on which parts disagree.

use std::fmt::Write;
use std::ops::Range;

use super::merge::{Candidate, Merged, pointer_to, quoted};
use super::split::{Part, widened};
use crate::excerpt::{Excerpt, Excerpts, Piece, Single};
use crate::tools::NoTools;
use crate::{Error, ErrorKind, Request};

/// How many characters of the text are shown on each side of a candidate's evidence.
const MARGIN: usize = 200;
const GAP: &str = "\n[…]\n";

pub(super) struct Disagreement<'a> {
    /// The pointer, or `value` for the root, whose pointer is empty.
    pub(super) key: String,
    candidates: &'a mut Vec<Candidate>,
}

/// Fails with the pointer of one that the model cannot be asked about.
pub(super) fn find(merged: &mut Merged) -> Result<Vec<Disagreement<'_>>, String> {
    let mut found = Vec::new();
    collect(merged, "", &mut found)?;
    Ok(found)
}

/// The error for the value at `pointer`, about which the model cannot be asked.
pub(super) fn cannot_join(pointer: &str) -> Error {
    Error::new(
        ErrorKind::Invalid,
        format!(
            "parts give different variants, or lists that cannot be joined, for {}",
            key(pointer)
        ),
        "ask for a list of such values, or for lists of quotes or structs in structs that do not hold themselves",
    )
}

/// The error for the value at `pointer`, for which the model has given none.
pub(super) fn unsettled(pointer: &str) -> Error {
    Error::new(
        ErrorKind::Invalid,
        format!(
            "parts give different values for {}, and the model could not tell which holds",
            key(pointer)
        ),
        "say which is meant in its doc comment, or make it a list",
    )
}

fn key(pointer: &str) -> String {
    if pointer.is_empty() { "value" } else { pointer }.to_owned()
}

fn collect<'a>(
    merged: &'a mut Merged,
    pointer: &str,
    found: &mut Vec<Disagreement<'a>>,
) -> Result<(), String> {
    match merged {
        Merged::Absent { .. } => Ok(()),
        Merged::Single(candidates) if candidates.len() == 1 => Ok(()),
        Merged::Single(candidates) if candidates.iter().all(|it| it.value.slot.is_some()) => {
            found.push(Disagreement { key: key(pointer), candidates });
            Ok(())
        }
        Merged::Single(_) | Merged::Mixed(_) => Err(pointer.to_owned()),
        Merged::Object(members) => {
            // The fields of an inner struct, such as an amount and its currency, can hold only together.
            let disputed = members.iter().filter_map(|(_, member)| match member {
                Merged::Single(all) if all.len() > 1 && !pointer.is_empty() => Some(all),
                _ => None,
            });
            let rivals = Vec::from_iter(disputed.flatten().flat_map(|it| it.parts.iter().copied()));
            for (key, member) in members {
                let key = pointer_to(pointer, key);
                let is_at_stake =
                    matches!(member, Merged::Single(all) if is_from_some_of(all, &rivals));
                match (member, is_at_stake) {
                    (Merged::Single(candidates), true) => {
                        found.push(Disagreement { key, candidates })
                    }
                    (member, _) => collect(member, &key, found)?,
                }
            }
            Ok(())
        }
        Merged::List(items) => (items.iter_mut().enumerate())
            .try_for_each(|(index, item)| collect(item, &format!("{pointer}/{index}"), found)),
    }
}

/// Whether there is one value, which some of the `parts` give and others do not.
fn is_from_some_of(candidates: &[Candidate], parts: &[usize]) -> bool {
    let [only] = candidates else { return false };
    let gives = |part: &usize| only.parts.binary_search(part).is_ok();
    only.value.slot.is_some() && parts.iter().any(gives) && !parts.iter().all(gives)
}

/// The request that settles some disagreements, and what reading its answer needs.
pub(super) struct Question {
    pub(super) request: Request<Piece, NoTools, Excerpt>,
    /// Each passage's start in what the model is shown, and its range in the text.
    passages: Vec<(usize, Range<usize>)>,
}

impl Question {
    pub(super) fn new<T>(
        all: &[Disagreement<'_>],
        parts: &[Part],
        excerpts: &Excerpts<'_, T>,
    ) -> Self {
        let text = excerpts.text();
        let mut question = format!(
            "The document \"{}\" was read in {} parts, which gave different values for the fields below. \
             Give the value that holds for the whole document, under each field's path. Give no value for \
             one that cannot be told. A part may have seen only some entries of a list. Any text after the list is the passages that the values come from.\n",
            excerpts.name(),
            parts.len()
        );
        let mut ranges = Vec::new();
        for Disagreement { key, candidates } in all {
            question += &format!("\n{key}:\n");
            for candidate in candidates.iter() {
                let numbers =
                    Vec::from_iter(candidate.parts.iter().map(|part| (part + 1).to_string()));
                writeln!(question, "- {} in part {}", candidate.value.json, numbers.join(", "))
                    .expect("a string takes any text");
                let evidence = evidence(candidate, parts, excerpts);
                ranges.extend(evidence.iter().map(|range| widened(text, range, MARGIN)));
            }
        }
        let mut shown = String::new();
        let mut passages = Vec::new();
        for range in united(ranges) {
            shown += if shown.is_empty() { "" } else { GAP };
            passages.push((shown.len(), range.clone()));
            shown += &text[range];
        }
        let slots =
            all.iter().filter_map(|it| Some((&*it.key, it.candidates[0].value.slot.as_ref()?)));
        Self {
            request: excerpts.request_values(&Vec::from_iter(slots), &question, &shown),
            passages,
        }
    }

    /// Leaves each disagreement with the one value that `answer` has for it. It fails with the key of one that has none.
    pub(super) fn settle(
        &self,
        all: Vec<Disagreement<'_>>,
        answer: Piece,
        document: &str,
    ) -> Result<(), String> {
        let members = if let Piece::Object(members) = answer { members } else { Vec::new() };
        let mut members = std::collections::HashMap::<_, _>::from_iter(members);
        let mut unsettled = None;
        for Disagreement { key, candidates } in all {
            let value = match members.remove(&key) {
                Some(Piece::Single(value)) => self.placed(value, candidates, document),
                _ => None,
            };
            match value {
                Some(value) => {
                    *candidates = vec![Candidate { value, parts: Vec::new(), evidence: Vec::new() }]
                }
                None => _ = unsettled.get_or_insert(key),
            }
        }
        unsettled.map_or(Ok(()), Err)
    }

    /// `value` with its quotes' ranges in the whole text. It is `None` if one spans two passages.
    fn placed(
        &self,
        mut value: Single,
        candidates: &[Candidate],
        document: &str,
    ) -> Option<Single> {
        if let Some(chosen) = candidates.iter().find(|candidate| candidate.value.json == value.json)
        {
            return Some(chosen.value.clone());
        }
        let quotes = value.citations.iter_mut().map(|citation| &mut citation.quote);
        for quote in quotes.filter(|quote| quote.source == document) {
            let (offset, passage) =
                self.passages.iter().rfind(|(offset, _)| *offset <= quote.range.start)?;
            let start = passage.start + quote.range.start - offset;
            quote.range =
                Some(start..start + quote.range.len()).filter(|it| it.end <= passage.end)?;
        }
        Some(value)
    }
}

/// What a candidate quotes, or else the fields beside it, or else the first place where its part spells it.
fn evidence<T>(
    candidate: &Candidate,
    parts: &[Part],
    excerpts: &Excerpts<'_, T>,
) -> Vec<Range<usize>> {
    let mut ranges = Vec::from_iter(quoted(&candidate.value, excerpts.name()));
    if ranges.is_empty() {
        let json = &candidate.value.json;
        let spelled = serde_json::from_str::<String>(json).unwrap_or_else(|_| json.clone());
        let shown = &parts[candidate.parts[0]].shown;
        let start = excerpts.text()[shown.clone()].find(&spelled).map(|at| shown.start + at);
        ranges.extend(start.map(|start| start..start + spelled.len()));
        ranges.extend(candidate.evidence.iter().cloned());
    }
    ranges
}

/// The ranges in order, with those that touch made one.
pub(super) fn united(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|later, earlier| {
        let touches = later.start <= earlier.end;
        if touches {
            earlier.end = earlier.end.max(later.end);
        }
        touches
    });
    ranges
}
