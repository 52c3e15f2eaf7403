//! Gives one spelling to the texts that differ only by what a model changes in copying.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// A text in its one spelling, with the way back to the original.
pub(crate) struct Folded {
    pub(crate) text: String,
    /// Each piece that was respelled: its bytes in `text`, and its bytes in the original.
    changes: Vec<(Range<usize>, Range<usize>)>,
}

impl Folded {
    pub(crate) fn new(original: &str) -> Self {
        let mut folded = Self { text: String::with_capacity(original.len()), changes: Vec::new() };
        let mut rest = original;
        while let Some(first) = rest.chars().next() {
            let (start, at) = (folded.text.len(), original.len() - rest.len());
            let goes_on = if is_gap(first) { is_gap } else { joins_the_last };
            let end = rest.char_indices().skip(1).find(|(_, letter)| !goes_on(*letter));
            let piece;
            (piece, rest) = rest.split_at(end.map_or(rest.len(), |(end, _)| end));
            if !is_gap(first) {
                push_letter(piece, &mut folded.text);
            } else if separates(&folded.text, piece, rest) {
                folded.text.push(' ');
            }
            if folded.text[start..] != *piece {
                folded.changes.push((start..folded.text.len(), at..at + piece.len()));
            }
        }
        folded
    }

    /// The bytes of the original that `range` of the folded text stands for.
    pub(super) fn original(&self, range: Range<usize>) -> Range<usize> {
        let last_before = |limit: usize| {
            self.changes[..self.changes.partition_point(|(own, _)| own.start < limit)].last()
        };
        let start = match last_before(range.start + 1) {
            Some((own, original)) if range.start < own.end => original.start,
            Some((own, original)) => original.end + (range.start - own.end),
            None => range.start,
        };
        let end = last_before(range.end)
            .map_or(range.end, |(own, original)| original.end + range.end.saturating_sub(own.end));
        start..end
    }
}

/// Whether it is part of the letter before it, as an accent or the vowel of a Korean syllable is.
pub(super) fn joins_the_last(letter: char) -> bool {
    !letter.is_ascii() && (is_combining_mark(letter) || matches!(letter, '\u{1160}'..='\u{11ff}'))
}

const SOFT_HYPHEN: char = '\u{ad}';

/// White space, or a character that takes no room and changes no word.
fn is_gap(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, SOFT_HYPHEN | '\u{200b}' | '\u{2060}' | '\u{feff}')
}

/// Whether `gap` counts as a space. A line can also break where the text has none: after a hyphen in
/// a word, and anywhere in Chinese or Japanese.
fn separates(before: &str, gap: &str, after: &str) -> bool {
    let mut earlier = before.chars().rev().filter(|letter| !joins_the_last(*letter));
    let (Some(last), Some(next)) = (earlier.next(), after.chars().next()) else { return false };
    let follows_a_hyphen = gap.starts_with(SOFT_HYPHEN)
        || last == '-' && earlier.next().is_some_and(char::is_alphabetic);
    gap.contains(char::is_whitespace)
        && !(follows_a_hyphen && next.is_alphabetic())
        && !(is_written_unspaced(last) && is_written_unspaced(next))
}

/// Han, kana, and the punctuation that goes with them.
fn is_written_unspaced(letter: char) -> bool {
    matches!(letter, '\u{3001}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{3ffff}')
        || "！（），：；？".contains(letter)
}

/// Adds one letter with its accents.
fn push_letter(piece: &str, out: &mut String) {
    if piece.is_ascii() {
        return out.push_str(piece);
    }
    for letter in piece.nfd() {
        match letter {
            '‘' | '’' | '‚' | '‛' => out.push('\''),
            '“' | '”' | '„' | '‟' => out.push('"'),
            // These two only say how a symbol is drawn.
            '\u{fe0e}' | '\u{fe0f}' => {}
            // Unicode's other compatibility forms can change a meaning: 10² is not 102.
            '…' | 'ﬀ'..='ﬆ' | '０'..='９' | 'Ａ'..='Ｚ' | 'ａ'..='ｚ' => {
                decompose_compatible(letter, |plain| out.push(plain));
            }
            _ => out.push(letter),
        }
    }
}
