//! Picks the one document in a text that is the answer.

use std::ops::Range;

use serde::de::DeserializeOwned;

use super::neighbours::{self, Stance};
use super::scan::{Found, Scan, first_key};
use crate::StructuredOutput;
use crate::json::{self, Document, Fault, Json, Problem, RepairKind, Repairs, Value};
use crate::read::context::Context;
use crate::read::cues::is_fence;
use crate::read::table::Table;
use crate::read::value::{meaning, read_fast, read_guided, unwrap};
use crate::schema::{WRAPPER, is_wrapped};
use crate::shape::Link;
use crate::text::names::same_but_for_case;
use crate::validate::{Rule, Violations};

pub(crate) fn read<T: StructuredOutput + DeserializeOwned>(
    text: &str,
    context: &Context<'_>,
) -> Result<T, Violations> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    if let Some(outcome) = read_fast(text, context) {
        return outcome;
    }
    let read = |json: Json<'_>, wrapped| read_guided(json, wrapped, context);
    find(text, T::SHAPE, const { is_wrapped(T::SHAPE) }, context, read)
}

/// Finds the answer in `text`, and gives it to `read` with whether it was in its wrapper.
pub(in crate::read) fn find<T>(
    text: &str,
    link: Link,
    is_wrapped: bool,
    context: &Context<'_>,
    read: impl FnOnce(Json<'_>, bool) -> Result<T, Violations>,
) -> Result<T, Violations> {
    let output = Output { table: Table::of(link), is_wrapped };
    let (document, mut repairs) = output.answer(text)?;
    let (json, wrapped) = output.unwrap(document.root(), &mut repairs)?;
    context.note(repairs);
    read(json, wrapped)
}

/// The output type that the answer must fit.
struct Output {
    table: &'static Table,
    is_wrapped: bool,
}

impl Output {
    fn answer(&self, text: &str) -> Result<(Document, Repairs), Violations> {
        match json::parse(text) {
            Ok(document) => return Ok((document, Repairs::default())),
            // A document that is cut off is an error. JSON inside it must not be taken for the
            // answer.
            Err(fault @ Fault { problem: Problem::Ended, .. }) if !text.trim().is_empty() => {
                return Err(fault.into());
            }
            Err(_) => {}
        }
        let mut scan = Scan::of(text, &self.table.forms);
        let (mut answer, mut meant, mut passed_over) = (None, None, None);
        let (mut stance, mut has_candidate) = (Stance::Mentioned, false);
        let has_rivals = scan.found.len() > 1;
        for found in std::mem::take(&mut scan.found) {
            stance = neighbours::stance(text, &found, stance);
            if !self.is_candidate(&found, stance, text) {
                passed_over = found.document.err().or(passed_over);
                continue;
            }
            let (document, repairs) = found.document?;
            if neighbours::is_a_member(text, &found.span) {
                return Err(syntax("must be one JSON document, but its brackets do not match"));
            }
            has_candidate = true;
            if has_rivals && !self.agrees(document.root(), &mut meant) {
                let message = "must be one answer, but the text has two that differ";
                return Err(Violations::one(String::new(), Rule::Unique, message));
            }
            answer =
                answer.or((stance == Stance::Stands).then_some((document, repairs, found.span)));
        }
        match answer.or_else(|| lone_scalar(text, &scan).filter(|_| self.is_wrapped)) {
            _ if scan.ends_in_a_thought => {
                Err(syntax("must be complete, but the text ends in a think block"))
            }
            Some((document, own, span)) => {
                let mut repairs = scan.surroundings(text, &span);
                repairs.append(own);
                Ok((document, repairs))
            }
            None if has_candidate => Err(syntax(
                "must be JSON on its own, but the text has it only inside a sentence or as an example",
            )),
            None if scan.has_thoughts() && passed_over.is_none() => {
                Err(syntax("must be JSON after the thinking, but the text has none there"))
            }
            None => Err(passed_over.map_or_else(
                || syntax("must be JSON with the keys in the schema, but the text has none"),
                Violations::from,
            )),
        }
    }

    /// Whether a document means the same as the `last` one, with or without its wrapper.
    fn agrees(&self, json: Json<'_>, last: &mut Option<String>) -> bool {
        let own = meaning(unwrap(json).ok().filter(|_| self.is_wrapped).map_or(json, |it| it.0));
        last.replace(own).is_none_or(|earlier| Some(earlier) == *last)
    }

    /// Whether a document may be an attempt at the answer, right or wrong, and not just prose.
    fn is_candidate(&self, found: &Found, stance: Stance, text: &str) -> bool {
        let json = match &found.document {
            // A document that is cut off may have been the answer, and any before it only a draft.
            Err(Fault { problem: Problem::Ended | Problem::TooDeep, .. }) => return true,
            Err(_) if found.span.end == text.len() => return true,
            _ if matches!(stance, Stance::Stands | Stance::Index) => {
                return stance == Stance::Stands;
            }
            Err(_) => {
                return first_key(&text[found.span.clone()]).is_none_or(|key| self.knows(key));
            }
            Ok((document, _)) => document.root(),
        };
        let items = || self.table.forms.items.iter().map(|item| &Table::of(*item).forms);
        // In prose, a list such as `["name"]` is no attempt at a list of objects.
        let is_item = |json: Json<'_>| match json.value() {
            Value::Text(text) if json::parse(text).is_ok() => true,
            Value::Word(_) => true,
            other => items().any(|forms| forms.admit(other)),
        };
        json.all_keys().any(|key| self.knows(key))
            || (json.value() == Value::List && json.children().any(is_item))
    }

    fn knows(&self, key: &str) -> bool {
        (self.is_wrapped && same_but_for_case(key, WRAPPER)) || self.table.knows(key)
    }

    /// The output, and whether it was in its wrapper.
    fn unwrap<'a>(
        &self,
        json: Json<'a>,
        repairs: &mut Repairs,
    ) -> Result<(Json<'a>, bool), Violations> {
        let is_own =
            self.table.forms.has_free_keys || json.entries().any(|(key, _)| self.table.knows(key));
        match self.is_wrapped.then(|| unwrap(json)) {
            Some(Err(_)) if is_own => repairs.add(RepairKind::MissingWrapper),
            Some(unwrapped) => return unwrapped,
            None => {}
        }
        Ok((json, false))
    }
}

fn syntax(message: &str) -> Violations {
    Violations::one(String::new(), Rule::Syntax, message)
}

/// Finds an answer that is a string, a number or a word, with only thinking and fences around it.
fn lone_scalar(text: &str, scan: &Scan) -> Option<(Document, Repairs, Range<usize>)> {
    let lines = scan.spoken(text, 0..text.len()).flat_map(str::lines).map(str::trim);
    let mut lines = lines.filter(|line| !line.is_empty() && !is_fence(line));
    let offset = |line: &str| line.as_ptr().addr() - text.as_ptr().addr();
    let first = lines.next()?;
    let last = lines.last().unwrap_or(first);
    let span = offset(first)..offset(last) + last.len();
    let (document, repairs, end) = json::parse_loosely(&text[..span.end], span.start, 0).ok()?;
    let is_scalar = !matches!(document.root().value(), Value::List | Value::Object);
    (is_scalar && end == span.end).then_some((document, repairs, span))
}
