//! Folds texts to one spelling where they differ only in ways that a model changes when it copies,
//! such as spaces and quote marks.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// A folded text, with what is needed to map its ranges back to the original.
pub(super) struct Folded {
    pub(super) text: String,
    /// Each piece that was respelled: its bytes in `text`, and its bytes in the original.
    changes: Vec<(Range<usize>, Range<usize>)>,
}

/// What to make of a line break at a place where the text may have no space: after a hyphen in a word,
/// and in a script that is written without spaces. A model can copy it either way.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wraps {
    Spaced,
    Joined,
}

impl Folded {
    pub(super) fn new(original: &str, wraps: Wraps) -> Self {
        let mut folded = Self { text: String::with_capacity(original.len()), changes: Vec::new() };
        let (mut rest, mut last_two) = (original, [' '; 2]);
        while let Some(first) = rest.chars().next() {
            let (start, at) = (folded.text.len(), original.len() - rest.len());
            let goes_on = if is_gap(first) { is_gap } else { joins_the_last };
            let end = rest.char_indices().skip(1).find(|(_, letter)| !goes_on(*letter));
            let piece;
            (piece, rest) = rest.split_at(end.map_or(rest.len(), |(end, _)| end));
            if !is_gap(first) {
                push_letter(piece, &mut folded.text);
            } else if let Some(next) = rest.chars().next().filter(|_| start > 0)
                && piece.contains(char::is_whitespace)
                && !(wraps == Wraps::Joined && may_be_a_wrap(last_two, piece, next))
            {
                folded.text.push(' ');
            }
            last_two = [last_two[1], first];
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

/// Whether `letter` is part of the letter before it, as an accent or the vowel of a Korean syllable
/// is.
pub(super) fn joins_the_last(letter: char) -> bool {
    !letter.is_ascii() && (is_combining_mark(letter) || matches!(letter, '\u{1160}'..='\u{11ff}'))
}

const SOFT_HYPHEN: char = '\u{ad}';

/// White space, or a character that takes no room and changes no word, such as a mark of direction.
fn is_gap(letter: char) -> bool {
    letter.is_whitespace()
        || matches!(letter, SOFT_HYPHEN | '\u{200b}' | '\u{2060}' | '\u{feff}')
        || matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202c}' | '\u{2066}'..='\u{2069}')
}

fn may_be_a_wrap([earlier, last]: [char; 2], gap: &str, next: char) -> bool {
    let follows_a_hyphen = gap.starts_with(SOFT_HYPHEN)
        || matches!(last, '-' | '‐' | '‑') && earlier.is_alphanumeric();
    gap.contains(['\n', '\r', '\u{2028}'])
        && (follows_a_hyphen && next.is_alphanumeric() || is_unspaced(last) || is_unspaced(next))
}

/// Thai, Lao, Khmer, Han and kana, and the punctuation that goes with the last two.
fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{eff}' | '\u{1780}'..='\u{17ff}' | '\u{3001}'..='\u{30ff}')
        || matches!(letter, '\u{3400}'..='\u{9fff}' | '\u{ff01}'..='\u{ff9f}' | '\u{20000}'..='\u{3ffff}')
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
            // These two variation selectors only say how a symbol is drawn.
            '\u{fe0e}' | '\u{fe0f}' => {}
            '‐' | '‑' => out.push('-'),
            // These are ligatures, joined forms and other widths. Unicode's other compatibility forms
            // can change a meaning: 10² is not 102.
            '…' | '\u{fb00}'..='\u{fdff}' | '\u{fe80}'..='\u{fefc}' | '\u{ff01}'..='\u{ff9f}' => {
                decompose_compatible(letter, |plain| out.push(plain));
            }
            _ => out.push(letter),
        }
    }
}
