//! The classes of characters that words and numbers are made of.

use unicode_normalization::char::is_combining_mark;

/// Whether `letter` is part of the letter before it, as an accent or the vowel of a Korean syllable
/// is.
pub(super) fn is_combining(letter: char) -> bool {
    !letter.is_ascii() && (is_combining_mark(letter) || matches!(letter, '\u{1160}'..='\u{11ff}'))
}

/// The zero-width non-joiner and joiner, which are part of a word's spelling in Persian and Hindi.
pub(super) fn is_joiner(letter: char) -> bool {
    matches!(letter, '\u{200c}' | '\u{200d}')
}

/// Whether `letter` is from a script that has no spaces between words, or is its punctuation.
pub(super) fn is_unspaced(letter: char) -> bool {
    matches!(
        letter,
        '\u{e00}'..='\u{fff}' // Thai, Lao and Tibetan
            | '\u{1000}'..='\u{109f}' | '\u{a9e0}'..='\u{a9ff}' | '\u{aa60}'..='\u{aa7f}' // Myanmar
            | '\u{1780}'..='\u{17ff}' // Khmer
            | '\u{1950}'..='\u{19df}' | '\u{1a20}'..='\u{1aaf}' | '\u{aa80}'..='\u{aadf}' // Tai
            | '\u{1b00}'..='\u{1b7f}' | '\u{a980}'..='\u{a9df}' // Balinese and Javanese
            | '\u{3001}'..='\u{312f}' | '\u{31a0}'..='\u{31ff}' // Kana and Bopomofo
            | '\u{2e80}'..='\u{2fdf}' | '\u{3400}'..='\u{9fff}' // Han
            | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}' // Rare Han
            | '\u{a000}'..='\u{a4cf}' // Yi
            | '\u{ff01}'..='\u{ff9f}' // Full-width and half-width forms
    )
}

/// A letter, digit or accent from a script that has spaces between words.
pub(super) fn is_word_character(letter: char) -> bool {
    if letter.is_ascii() {
        return letter.is_ascii_alphanumeric();
    }
    !is_unspaced(letter) && (letter.is_alphanumeric() || is_combining(letter))
}

/// A word character that is not a digit.
pub(super) fn is_letter(letter: char) -> bool {
    is_word_character(letter) && !letter.is_numeric()
}

/// A digit of any script, a fraction such as `½`, or a Han numeral.
pub(super) fn is_numeral(letter: char) -> bool {
    letter.is_numeric() || is_han_digit(letter) || is_han_multiplier(letter)
}

pub(super) fn is_han_digit(letter: char) -> bool {
    !letter.is_ascii()
        && "〇零一二三四五六七八九两兩廿卅壹贰貳叁參肆伍陆陸柒捌玖壱弐".contains(letter)
}

/// A Han power of ten, which can also follow digits, as in `100万`.
pub(super) fn is_han_multiplier(letter: char) -> bool {
    !letter.is_ascii() && "十百千万萬亿億兆拾佰仟".contains(letter)
}

/// A currency symbol, as it is spelled after folding.
pub(super) fn is_currency(letter: char) -> bool {
    matches!(letter, '$' | '¢'..='¥' | '\u{20a0}'..='\u{20cf}' | '֏' | '؋' | '৲' | '৳')
        || matches!(letter, '૱' | '௹' | '฿' | '៛')
}
