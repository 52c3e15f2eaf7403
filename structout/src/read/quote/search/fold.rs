//! Folds texts to one spelling where they differ only in ways that a model changes when it copies,
//! such as spaces and quote marks.
//!
//! Each run of white space becomes one of [`SPACE`], [`WIDE_SPACE`] and [`WRAP`].

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::decompose_compatible;

use super::characters::{is_combining, is_unspaced, is_word_character};
use super::rewrite::Rewritten;

/// A single space, which can separate the groups of a number, as in `1 250`.
pub(super) const SPACE: char = ' ';
/// Several spaces, a tab or a line break. It matches a single space, but always ends a number.
pub(super) const WIDE_SPACE: char = '\t';
/// A line break where the text may have no space: after a hyphen in a word, and in a script that is
/// written without spaces. A model can copy it either way, as it can the space after a minus sign.
pub(super) const WRAP: char = '\n';
pub(super) const SPACES: [char; 3] = [SPACE, WIDE_SPACE, WRAP];

const SOFT_HYPHEN: char = '\u{ad}';
const MINUS: char = '\u{2212}';
pub(super) const LINE_BREAKS: [char; 7] =
    ['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];

pub(super) fn fold(original: &str) -> Rewritten {
    let mut folded = Rewritten::with_capacity(original.len());
    let mut rest = original;
    let mut previous = ' ';
    while let Some(first) = rest.chars().next() {
        let start = folded.text.len();
        let at = original.len() - rest.len();
        let continues = if is_gap(first) { is_gap } else { is_combining };
        let end = rest.char_indices().skip(1).find(|(_, letter)| !continues(*letter));
        let piece;
        (piece, rest) = rest.split_at(end.map_or(rest.len(), |(end, _)| end));
        if first == '¬' && previous.is_alphabetic() && rest.starts_with(LINE_BREAKS) {
            // OCR gives this for the hyphen at the end of a line.
            folded.text.push('-');
        } else if !is_gap(first) {
            push_letter(piece, &mut folded.text);
        } else if let Some(next) = rest.chars().next() {
            folded.text.extend(space_for(piece, &folded.text, previous, next));
        }
        previous = first;
        if folded.text[start..] != *piece {
            folded.record_change(start, at..at + piece.len());
        }
    }
    folded
}

/// White space, or a character that takes no room and changes no word, such as a mark of direction.
pub(super) fn is_gap(letter: char) -> bool {
    letter.is_whitespace()
        || matches!(letter, SOFT_HYPHEN | '\u{200b}' | '\u{2060}' | '\u{feff}')
        // PDFium's marks for a hyphen that ends a line, and the stroke that stretches Arabic words.
        || matches!(letter, '\u{2}' | '\u{fffe}' | '\u{640}')
        || matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202c}' | '\u{2066}'..='\u{2069}')
}

/// What stands for `gap` after the text `folded`. Its neighbours in the original are `previous` and
/// `next`.
fn space_for(gap: &str, folded: &str, previous: char, next: char) -> Option<char> {
    let width = gap.matches(char::is_whitespace).count();
    if width == 0 || folded.is_empty() || folded.ends_with(SPACES) {
        return None;
    }
    if previous == MINUS && next.is_numeric() {
        return Some(WRAP);
    }
    if !gap.contains(LINE_BREAKS) {
        return Some(if width == 1 && !gap.contains('\t') { SPACE } else { WIDE_SPACE });
    }
    let follows_hyphen = gap.starts_with(SOFT_HYPHEN)
        || folded.strip_suffix('-').is_some_and(|word| word.ends_with(is_word_character));
    let is_wrap = follows_hyphen && next.is_alphanumeric() || needs_no_space(previous, next);
    Some(if is_wrap { WRAP } else { WIDE_SPACE })
}

/// Whether two characters that a line break separates may have had no space between them.
fn needs_no_space(previous: char, next: char) -> bool {
    let is_wide_latin = |letter| matches!(letter, '０'..='９' | 'Ａ'..='Ｚ' | 'ａ'..='ｚ');
    match (is_unspaced(previous), is_unspaced(next)) {
        // Digits on two lines are two numbers, in any script.
        _ if previous.is_numeric() && next.is_numeric() => false,
        (true, true) => true,
        (true, false) => !is_wide_latin(previous),
        (false, true) => !is_wide_latin(next),
        (false, false) => false,
    }
}

/// Adds one letter with its accents.
fn push_letter(piece: &str, out: &mut String) {
    if piece.is_ascii() {
        return out.push_str(piece);
    }
    for letter in piece.nfd() {
        match letter {
            '‘' | '’' | '‚' | '‛' | 'ʼ' => out.push('\''),
            '“' | '”' | '„' | '‟' => out.push('"'),
            // These two variation selectors only say how a symbol is drawn.
            '\u{fe0e}' | '\u{fe0f}' => {}
            // The hyphens, the figure dash, the en dash and the minus signs. An em dash separates
            // words where a hyphen joins them, so it stays.
            '\u{2010}'..='\u{2013}' | MINUS | '➖' | '\u{fe63}' => out.push('-'),
            // The fraction slash and the division slash.
            '\u{2044}' | '\u{2215}' => out.push('/'),
            // The increment sign, which many fonts give for a capital delta.
            '\u{2206}' => out.push('Δ'),
            _ if is_presentation_form(letter) => {
                decompose_compatible(letter, |plain| out.push(plain));
            }
            _ => out.push(letter),
        }
    }
}

/// Whether `letter` is only another way to draw its compatibility decomposition. Unicode's other
/// compatibility forms can change a meaning: 10² is not 102.
fn is_presentation_form(letter: char) -> bool {
    matches!(
        letter,
        '…' | '\u{b5}' | '℃' | '℉' // U+00B5 is the micro sign.
            | 'Ĳ' | 'ĳ' | '\u{fb00}'..='\u{fdff}' | '\u{fe80}'..='\u{fefc}' // Ligatures, joined forms
            | '\u{2f00}'..='\u{2fd5}' // Radicals, which PDFs give for the same Han characters
            | '\u{ff01}'..='\u{ff9f}' | '\u{ffe0}'..='\u{ffe6}' // Other widths
    )
}
