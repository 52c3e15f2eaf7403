//! Picks the one document in a text that is the answer.

use serde::de::DeserializeOwned;
use structout_core::json::{
    self, Comments, Document, Fault, Json, Problem, RepairKind, Repairs, Value,
};
use structout_core::schema::is_wrapped;
use structout_core::shape::Link;
use structout_core::validate::{Rule, Violations};

use super::scan::{Found, Scan};
use crate::StructuredOutput;
use crate::read::context::Context;
use crate::read::placement::{self, Notation, Placement, is_fence};
use crate::read::table::Table;
use crate::read::value::{read_fast, read_guided, unwrap};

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
    let output = Output { table: Table::of(link), is_wrapped, context };
    let (document, mut repairs) = output.answer(text)?;
    if output.is_a_schema(document.root()) {
        return Err(syntax("must be a value that follows the schema, but is a schema itself"));
    }
    let (json, wrapped) = output.unwrap(document.root(), &mut repairs)?;
    context.note(repairs);
    read(json, wrapped)
}

/// The output type that the answer must fit.
struct Output<'a> {
    table: &'static Table,
    is_wrapped: bool,
    context: &'a Context<'a>,
}

impl Output<'_> {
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
        let mut scan = Scan::of(text, &self.table.forms, self.context);
        if scan.ends_in_a_thought {
            return Err(syntax("must be complete, but the text ends in a think block"));
        }
        if let Some(scalar) =
            self.is_wrapped.then(|| lone_scalar(text, &scan, self.context)).flatten()
        {
            return Ok(scalar);
        }
        let Found { span, document } = self.only_candidate(&mut scan)?;
        let (document, own) = document?;
        let gaps = [0..span.start, span.end..text.len()].map(|gap| scan.spoken(text, gap));
        if !self.context.was_accepted {
            self.check_placement(&gaps)?;
        }
        let mut repairs = scan.surroundings(&gaps);
        repairs.append(own);
        Ok((document, repairs))
    }

    fn only_candidate(&self, scan: &mut Scan) -> Result<Found, Violations> {
        if self.context.was_accepted {
            scan.found.sort_by_key(|found| (found.document.is_ok(), found.span.len()));
        }
        match scan.found.pop() {
            // The fault in a broken document tells the model more than that it has a rival.
            Some(last)
                if scan.found.is_empty() || last.document.is_err() || self.context.was_accepted =>
            {
                Ok(last)
            }
            Some(_) => {
                let message = "must be one answer, but the text has other JSON too";
                Err(Violations::one(String::new(), Rule::Unique, message))
            }
            None if scan.has_thoughts() => {
                Err(syntax("must be JSON after the thinking, but the text has none there"))
            }
            None => Err(syntax("must be JSON with the keys in the schema, but the text has none")),
        }
    }

    fn check_placement(&self, gaps: &[String; 2]) -> Result<(), Violations> {
        let [before, after] = gaps;
        if self.is_a_member(before, after) {
            return Err(syntax("must be one JSON document, but its brackets do not match"));
        }
        let name = self.table.group.link.shape().name;
        if placement::of(gaps, name, Notation::Json) != [Placement::Answer] {
            return Err(syntax(
                "must be JSON and nothing else, but the text has it inside a sentence or among prose",
            ));
        }
        Ok(())
    }

    /// Whether the JSON between two texts is part of a larger, broken document, or was closed before
    /// its last members.
    fn is_a_member(&self, before: &str, after: &str) -> bool {
        let label = before.trim_end().strip_suffix(':').and_then(|rest| rest.lines().next_back());
        let is_a_key = |label: &str| {
            label.ends_with(['"', '\''])
                || self.table.spelling(label.trim(), 0) == Some(label.trim())
        };
        label.is_some_and(is_a_key)
            || before.rfind('{') > before.rfind('}')
            || before.trim_end().ends_with(['[', ','])
            || after.trim_start().starts_with(['}', ']'])
            || (after.trim_start().starts_with(',') && after.trim_end().ends_with(['}', ']']))
    }

    /// Whether `json` is a schema, which a model can copy from its prompt. Its `description` or
    /// `title` would be read as a field of that name.
    fn is_a_schema(&self, json: Json<'_>) -> bool {
        const KEYWORDS: [&str; 4] = ["type", "properties", "required", "additionalProperties"];
        let has = |name, value| json.entries().any(|(key, it)| key == name && it.value() == value);
        let is_foreign = |key| KEYWORDS.contains(&key) && self.table.spelling(key, 0).is_none();
        has("properties", Value::Object)
            && (has("type", Value::Text("object")) || has("required", Value::List))
            && json.entries().any(|(key, _)| is_foreign(key))
            && !self.context.was_accepted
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
fn lone_scalar(text: &str, scan: &Scan, context: &Context<'_>) -> Option<(Document, Repairs)> {
    // Version 1 of a journal has answers in fences with any label.
    let is_fence = |line: &str| {
        is_fence(line)
            || (context.was_accepted && ["```", "~~~"].iter().any(|it| line.starts_with(it)))
    };
    let spoken = scan.spoken(text, 0..text.len());
    let mut lines =
        spoken.lines().map(str::trim).filter(|line| !line.is_empty() && !is_fence(line));
    let offset = |line: &str| line.as_ptr().addr() - spoken.as_ptr().addr();
    let first = lines.next()?;
    let last = lines.next_back().unwrap_or(first);
    let span = offset(first)..offset(last) + last.len();
    let (document, own, end) =
        json::parse_loosely(&spoken[..span.end], span.start, 0, Comments::Unambiguous).ok()?;
    // A mark of thinking that is inside a string is part of it, and must not be cut out.
    let is_as_written = text.contains(&spoken[span.clone()]);
    let is_scalar = !matches!(document.root().value(), Value::List | Value::Object);
    let mut repairs = scan.surroundings(&[spoken[..span.start].into(), spoken[span.end..].into()]);
    repairs.append(own);
    (is_scalar && is_as_written && end == span.end).then_some((document, repairs))
}
