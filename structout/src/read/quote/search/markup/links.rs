//! Markdown's links and images.

use std::collections::HashSet;

use super::super::characters::is_word_character;

/// The labels that lines such as `[terms]: https://example.com` define.
pub(super) fn defined_labels(text: &str) -> HashSet<&str> {
    let definitions = text.lines().filter_map(|line| line.strip_prefix('[')?.split_once("]:"));
    definitions.map(|(label, _)| label).collect()
}

/// Whether a link can come right after `before`. `rows[0](x)` is not one, and without its brackets
/// the footnote in `costs 5.[1](#note)` would change the number.
pub(super) fn can_follow(before: &str) -> bool {
    let number = before.strip_suffix(['.', ',']).unwrap_or(before);
    !before.ends_with(is_word_character)
        && !before.ends_with([')', ']'])
        && !number.ends_with(char::is_numeric)
}

/// The length of the `(address "title")` or `[label]` at the start of `text`.
pub(super) fn target_length(text: &str, labels: &HashSet<&str>) -> Option<usize> {
    // Every search stops at the next bracket, so that no text is searched twice.
    let inside = text.strip_prefix(['(', '['])?;
    let (inside, after) = inside.split_at(inside.find(['[', ']']).unwrap_or(inside.len()));
    if text.starts_with('[') {
        return (after.starts_with(']') && labels.contains(inside)).then_some(inside.len() + 2);
    }
    let mut rest = &inside[address_length(inside)?..];
    if let Some(title) = rest.strip_prefix(" \"") {
        rest = title.split_once('"')?.1;
    }
    rest.starts_with(')').then_some(inside.len() - rest.len() + 2)
}

/// An address has no white space, and its parentheses are balanced.
fn address_length(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    for (at, letter) in text.char_indices() {
        match letter {
            '(' => depth += 1,
            ')' if depth > 0 => depth -= 1,
            _ if letter == ')' || letter.is_whitespace() => return Some(at),
            _ => {}
        }
    }
    None
}
