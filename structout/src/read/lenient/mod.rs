//! Reads JSON that a model wrote with no grammar to hold it.

mod neighbours;
#[cfg(any(feature = "blocking", feature = "client"))]
pub(crate) mod preamble;
mod repair;
mod scan;
pub(crate) mod thinking;

use serde::de::DeserializeOwned;

pub(crate) use self::repair::nest;
pub use self::repair::{Repair, RepairKind};
use self::scan::{Found, Scan, first_key, is_fence};
use super::Context;
use super::json::{Fault, Json, Problem};
use super::layout::Layout;
use crate::StructuredOutput;
use crate::schema::{WRAPPER, is_wrapped};
use crate::shape::Link;
use crate::validate::{Rule, Violations};

pub(crate) fn read<T: StructuredOutput + DeserializeOwned>(
    text: &str,
    context: &Context<'_>,
) -> Result<T, Violations> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    if let Some(outcome) = super::read_fast(text) {
        return outcome;
    }
    let wrapped = const { is_wrapped(T::SHAPE) };
    let (document, mut repairs) = answer(text, T::SHAPE, wrapped)?;
    let (json, wrapped) = match wrapped.then(|| super::unwrap(&document)) {
        Some(Ok(unwrapped)) => unwrapped,
        Some(Err(violations)) if !has_own_key(&document, &Layout::of([T::SHAPE])) => {
            return Err(violations);
        }
        Some(Err(_)) => {
            repairs.push(Repair::new(RepairKind::MissingWrapper));
            (&document, false)
        }
        None => (&document, false),
    };
    context.note(repairs);
    super::read_guided(json, wrapped, context)
}

/// The one document in `text` that can be meant as the answer.
fn answer(text: &str, output: Link, wrapped: bool) -> Result<(Json<'_>, Vec<Repair>), Violations> {
    match Json::parse(text) {
        Ok(json) => return Ok((json, Vec::new())),
        // What is in a string or a list that is cut off must not pass for the whole.
        Err(fault @ Fault { problem: Problem::Ended, .. }) if !text.trim().is_empty() => {
            return Err(fault.into());
        }
        Err(_) => {}
    }
    let layout = Layout::of([output]);
    let mut scan = Scan::of(text, !layout.items.is_empty());
    let found = std::mem::take(&mut scan.found);
    let (meant, others): (Vec<_>, Vec<_>) =
        found.into_iter().partition(|found| is_meant(found, text, &layout, wrapped));
    let mut answer: Option<(Json<'_>, _, _)> = None;
    // Each is compared with the one before, so that a long one is not read again and again.
    let mut previous: Option<Json<'_>> = None;
    let mut is_certain = false;
    for Found { span, document } in meant {
        let (json, repairs) = document?;
        if neighbours::is_a_member(text, &span) {
            return Err(syntax("must be one JSON document, but its brackets do not match"));
        }
        is_certain |= !neighbours::may_be_a_citation(text, &span);
        let Some((first, ..)) = &answer else {
            answer = Some((json, repairs, span));
            continue;
        };
        if !output_in(previous.as_ref().unwrap_or(first), wrapped)
            .is_same(output_in(&json, wrapped))
        {
            return Err(Violations::one(
                String::new(),
                Rule::Unique,
                "must be one answer, but the text has two that differ".into(),
            ));
        }
        previous = Some(json);
    }
    match answer.filter(|_| is_certain).or_else(|| lone_scalar(text, &scan).filter(|_| wrapped)) {
        Some(_) if scan.ends_in_a_thought => {
            Err(syntax("must be complete, but the text ends in a think block"))
        }
        Some((json, repairs, span)) => {
            Ok((json, [scan.surroundings(text, &span), repairs].concat()))
        }
        None => Err(match others.into_iter().rev().find_map(|found| found.document.err()) {
            Some(fault) => fault.into(),
            None => syntax("must be JSON with the keys in the schema, but the text has none"),
        }),
    }
}

fn syntax(message: &str) -> Violations {
    Violations::one(String::new(), Rule::Syntax, message.into())
}

/// The output, with or without its wrapper.
fn output_in<'j, 'a>(json: &'j Json<'a>, wrapped: bool) -> &'j Json<'a> {
    match json {
        Json::Object(entries)
            if wrapped && entries.len() == 1 && entries[0].0.eq_ignore_ascii_case(WRAPPER) =>
        {
            &entries[0].1
        }
        _ => json,
    }
}

/// Whether a document is an attempt at the answer, right or wrong, and not part of the prose.
fn is_meant(found: &Found<'_>, text: &str, layout: &Layout, wrapped: bool) -> bool {
    let is_key = |key: &str| {
        (wrapped && key.eq_ignore_ascii_case(WRAPPER)) || layout.knows(key) || layout.has_free_keys
    };
    let source = &text[found.span.clone()];
    match &found.document {
        // Whatever is cut off may have been the answer, and whatever came before it a draft.
        Err(fault)
            if !matches!(fault.problem, Problem::Expected(_)) || found.span.end == text.len() =>
        {
            true
        }
        _ if neighbours::is_an_index(text, &found.span) => false,
        Err(_) => first_key(source).is_none_or(is_key),
        Ok((Json::Object(entries), _)) if !entries.is_empty() => {
            entries.iter().any(|(key, _)| is_key(key))
        }
        Ok((Json::List(items), _)) if !items.is_empty() => {
            let item = Layout::of(layout.items.iter().copied());
            items.iter().any(|json| item.admits(json) || has_own_key(json, layout))
        }
        // Empty brackets are common in prose, so they must end a line.
        Ok(_) => text[found.span.end..]
            .trim_start_matches([' ', '\t', '\r', '`', '.'])
            .chars()
            .next()
            .is_none_or(|next| next == '\n'),
    }
}

fn has_own_key(json: &Json<'_>, layout: &Layout) -> bool {
    matches!(json, Json::Object(entries) if layout.has_free_keys || entries.iter().any(|(key, _)| layout.knows(key)))
}

/// A string, a number or the like, with nothing but thinking and fences around it.
fn lone_scalar<'a>(
    text: &'a str,
    scan: &Scan<'a>,
) -> Option<(Json<'a>, Vec<Repair>, std::ops::Range<usize>)> {
    let mut lines = scan
        .spoken(text, 0..text.len())
        .flat_map(str::lines)
        .map(str::trim)
        .filter(|line| !line.is_empty() && !is_fence(line));
    let line = lines.next().filter(|_| lines.next().is_none())?;
    let start = line.as_ptr().addr() - text.as_ptr().addr();
    Some((Json::parse(line).ok()?, Vec::new(), start..start + line.len()))
}
