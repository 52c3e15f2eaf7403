//! Where the words and numbers of a folded text begin and end.
//!
//! Unicode's word boundaries (UAX #29) are not enough: they split `non-refundable`, `-5`, `1 250`,
//! `10:30` and `三百`. Where a text can be read as one token or as two, it is one here, as that can
//! only refuse a quote.

use super::characters::{is_combining, is_joiner, is_numeral, is_word_character};
use super::fold::{SPACES, WRAP};
use super::numbers;
use super::signs::{self, Layout};

/// What makes one word of the letters on its two sides. The last three are Hebrew's hyphen,
/// apostrophe and mark of an abbreviation.
const WORD_CONNECTORS: [char; 8] = ['-', '\'', '_', '&', '·', '\u{5be}', '\u{5f3}', '\u{5f4}'];

/// For each offset of a text, whether a quote may begin or end there.
pub(super) struct Boundaries(Vec<bool>);

impl Boundaries {
    pub(super) fn new(text: &str, layout: &dyn Layout) -> Self {
        let mut offsets = vec![false; text.len() + 1];
        let mut at = 0;
        while at < text.len() {
            offsets[at] = true;
            let (before, rest) = text.split_at(at);
            let digits = numbers::strip_prefix(before, rest).unwrap_or(rest);
            let mut token = at..at + token_length(rest, digits);
            if digits.starts_with(is_numeral) || signs::starts_with_amount(rest) {
                token = signs::with_sign(text, token, layout);
                offsets[token.start + 1..token.end].fill(false);
            }
            at = token.end;
        }
        offsets[at] = true;
        Self(offsets)
    }

    pub(super) fn contains(&self, at: usize) -> bool {
        self.0[at]
    }
}

/// The length of the word, number or single other character at the start of `text`. `rest` is that text
/// without a number's sign or leading point.
fn token_length<'a>(text: &'a str, mut rest: &'a str) -> usize {
    loop {
        let after_run = rest.trim_start_matches(|letter: char| letter.is_ascii_alphanumeric());
        rest = if after_run.len() < rest.len() { after_run } else { skip_character(rest) };
        let token = &text[..text.len() - rest.len()];
        match continuation(token, rest) {
            Some(next) => rest = next,
            None => return token.len() + numbers::suffix_length(token, rest),
        }
    }
}

fn skip_character(text: &str) -> &str {
    text.strip_prefix(|_| true).unwrap_or(text)
}

/// If `token` goes on in `rest`, the text from its next letter or digit on.
fn continuation<'a>(token: &str, rest: &'a str) -> Option<&'a str> {
    let is_attached = |letter| is_combining(letter) || is_joiner(letter);
    let next = rest.chars().next()?;
    if token.ends_with(SPACES) {
        return None;
    }
    if is_attached(next) || token.ends_with('\u{200d}') && !SPACES.contains(&next) {
        return Some(rest);
    }
    if let Some(digits) = numbers::after_multiplier(token, rest) {
        return Some(digits);
    }
    let base = token.trim_end_matches(is_attached);
    let is_hyphen_wrap = rest.strip_prefix('-').is_some_and(|after| after.starts_with(WRAP));
    if is_hyphen_wrap && numbers::has_decimals(base) {
        return None;
    }
    if base.ends_with(is_word_character) {
        let after = rest.strip_prefix(WORD_CONNECTORS).unwrap_or(rest);
        let after = after.strip_prefix(WRAP).unwrap_or(after);
        if after.starts_with(is_word_character) {
            return Some(after);
        }
    }
    if base.ends_with(is_numeral) {
        return numbers::continuation(base, rest);
    }
    numbers::exponent(base, rest)
}
