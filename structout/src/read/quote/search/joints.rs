//! Compares folded texts whose line breaks can each be read in several ways.
//!
//! `well-⏎known termi-⏎nation` is quoted with its first hyphen and without its second, so no one
//! spelling of a source fits every true quote. A joint is white space, or a hyphen between letters.
//! The search skips joints, and [`match_start`] then checks those of each candidate.

use super::characters::is_letter;
use super::fold::{SPACES, WRAP};

/// Whether the byte at `at` is part of a joint.
pub(super) fn is_joint(text: &str, at: usize) -> bool {
    match char::from(text.as_bytes()[at]) {
        '-' => {
            text[..at].ends_with(is_letter)
                && text[at + 1..].trim_start_matches(SPACES).starts_with(is_letter)
        }
        other => SPACES.contains(&other),
    }
}

/// The bytes of `text` that are not in a joint, each with its offset.
pub(super) fn without_joints(text: &str) -> impl Iterator<Item = (usize, u8)> {
    text.bytes().enumerate().filter(|(at, _)| !is_joint(text, *at))
}

/// Where `quote` starts in `source`, if their joints agree. Without joints, the two are known to be
/// equal up to the offset `end`.
pub(super) fn match_start(source: &str, end: usize, quote: &str) -> Option<usize> {
    let mut in_source = end.checked_sub(1)?;
    let mut in_quote = quote.len().checked_sub(1)?;
    while in_quote > 0 {
        let source_joint = joint_before(source, in_source);
        let quote_joint = joint_before(quote, in_quote);
        if source_joint != quote_joint && !can_be_read_alike(source_joint, quote_joint) {
            return None;
        }
        in_source = in_source.checked_sub(source_joint.len() + 1)?;
        in_quote = in_quote.checked_sub(quote_joint.len() + 1)?;
    }
    Some(in_source)
}

fn joint_before(text: &str, end: usize) -> &str {
    let length = (0..end).rev().take_while(|at| is_joint(text, *at)).count();
    // `end` can be inside a character, where there is no joint.
    text.get(end - length..end).unwrap_or_default()
}

fn can_be_read_alike(one: &str, other: &str) -> bool {
    readings(one).iter().any(|reading| readings(other).contains(reading))
}

fn readings(joint: &str) -> &'static [&'static str] {
    match (joint.starts_with('-'), joint.chars().last()) {
        (_, None) => &[""],
        (true, Some('-')) => &["-"],
        (true, Some(WRAP)) => &["", "-", "- "],
        (true, Some(_)) => &["- "],
        (false, Some(WRAP)) => &["", " "],
        (false, Some(_)) => &[" "],
    }
}
