//! What the text on either side of some JSON says about it.

use std::ops::Range;

/// Whether it is part of a larger, broken document, or was closed before its last members.
pub(super) fn is_a_member(text: &str, span: &Range<usize>) -> bool {
    let (before, after) = (text[..span.start].trim_end(), text[span.end..].trim_start());
    let follows_a_key = before.strip_suffix(':').is_some_and(|key| key.ends_with(['"', '\'', '”']));
    let goes_on = after.strip_prefix(',').is_some_and(|rest| {
        rest.trim_start().starts_with(|next: char| matches!(next, '"' | '{' | '[' | '0'..='9'))
    });
    goes_on || (follows_a_key && after.starts_with([',', '}']))
}

/// As in `rows[0]`, `row["name"]` and `vec![1]`.
pub(super) fn is_an_index(text: &str, span: &Range<usize>) -> bool {
    let before = &text[..span.start];
    let inside = text[span.clone()].strip_prefix('[');
    inside.is_some_and(|inside| !inside.contains(['{', ',', '\n']))
        && (before.ends_with(|last: char| last.is_ascii_alphanumeric() || last == '_')
            || before.ends_with("vec!"))
        && !before.ends_with("```json")
}

/// As in "see [1] for more": one number in brackets, in a sentence that does not announce it.
pub(super) fn may_be_a_citation(text: &str, span: &Range<usize>) -> bool {
    let inside = &text[span.start + 1..span.end - 1];
    let before = text[..span.start].trim_end_matches([' ', '\t', '`', '*']);
    let after = text[span.end..].trim_start_matches([' ', '\t', '\r', '`', '*', '.']);
    let starts_alone =
        before.is_empty() || before.ends_with(['\n', ':', '>']) || before.ends_with("```json");
    !inside.is_empty()
        && inside.bytes().all(|byte| byte.is_ascii_digit())
        && !(starts_alone && (after.is_empty() || after.starts_with('\n')))
}
