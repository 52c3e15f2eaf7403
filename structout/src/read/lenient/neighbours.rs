//! What the text on either side of some JSON says about it.

use std::ops::Range;

use super::scan::{Found, first_key};
use crate::read::cues::{self, SENTENCE_ENDS};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stance {
    /// The JSON is presented as an answer: on its own, or at the end of a sentence that leads into
    /// it.
    Stands,
    /// The JSON is inside a sentence.
    Mentioned,
    /// The prose calls the JSON an example or a draft.
    Disowned,
    /// The brackets are part of some code, as in `rows[0]`.
    Index,
}

pub(super) fn stance(text: &str, Found { span, prose, .. }: &Found, previous: Stance) -> Stance {
    const MARKUP: [char; 6] = [' ', '\t', '\r', '`', '*', '_'];
    if is_an_index(text, span) {
        return Stance::Index;
    }
    let (lead_in, sequel) = (&text[*prose..span.start], &text[span.end..]);
    let before = lead_in.trim_end_matches(MARKUP);
    let label = before.trim_end_matches(|letter: char| letter.is_ascii_alphanumeric());
    let before = label.strip_suffix("```").unwrap_or(before).trim_end_matches(MARKUP);
    let starts = before.is_empty()
        || before.ends_with(['\n', ':', '：', '>'])
        || before.ends_with(SENTENCE_ENDS)
        || (cues::announces(before) && !may_be_a_citation(&text[span.clone()]));
    let after = sequel.trim_start_matches(MARKUP);
    let next = after.trim_start_matches(['.', '!', '。']).trim_start_matches(MARKUP);
    // Lists are common in prose, as in "[1] Smith, 2020" and "[ ] Retry", so a list of scalars must end its line.
    let is_new_sentence = (next.len() < after.len()
        || next.starts_with(|first: char| first.is_uppercase() || "(-—".contains(first)))
        && text[span.clone()].contains('{');
    let ends = next.is_empty() || next.starts_with(['\n', '<', '{', '[']) || is_new_sentence;
    let follows_suit = previous == Stance::Disowned && cues::only_joins(lead_in);
    match follows_suit || cues::lead_in_disowns(lead_in) || cues::sequel_disowns(sequel) {
        true => Stance::Disowned,
        false if starts && ends => Stance::Stands,
        false => Stance::Mentioned,
    }
}

/// Whether the JSON at `span` is part of a larger, broken document, or was closed before its last
/// members.
pub(super) fn is_a_member(text: &str, span: &Range<usize>) -> bool {
    let (before, after) = (text[..span.start].trim_end(), text[span.end..].trim_start());
    let goes_on = after.strip_prefix(',').is_some_and(|rest| {
        rest.trim_start()
            .starts_with(|next: char| matches!(next, '"' | '\'' | '“' | '{' | '[' | '0'..='9'))
            || (text[span.clone()].starts_with('{') && first_key(rest).is_some())
    });
    goes_on || (before.ends_with(':') && after.starts_with([',', '}']))
}

/// Whether the brackets at `span` are code, as in `rows[0]`, `row["name"]` and `vec![1]`.
fn is_an_index(text: &str, span: &Range<usize>) -> bool {
    let mut before = &text[..span.start];
    // Steps back over earlier indices, as in `grid[1][2]`. Only a few short ones are tried, which
    // bounds the work.
    for _ in 0..3 {
        let opening = before.bytes().rev().take(32).position(|byte| byte == b'[');
        if let Some(back) = opening.filter(|_| before.ends_with(']')) {
            before = &before[..before.len() - back - 1];
        }
    }
    let inside = text[span.clone()].strip_prefix('[');
    inside.is_some_and(|inside| !inside.contains(['{', ',', '\n']))
        && (before.ends_with(|last: char| last.is_ascii_alphanumeric() || last == '_')
            || before.ends_with("vec!"))
        && !before.ends_with("```json")
}

/// Whether `json` is one number in brackets, as in "see [1] for more".
fn may_be_a_citation(json: &str) -> bool {
    let inside = json.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    inside.is_some_and(|inside| inside.parse::<u32>().is_ok())
}
