//! Marks that stand apart from a number and may still be its sign: `(1,250)`, `- $500`, `minus 5`.
//!
//! The same marks are also asides and pauses, and nothing tells which. So each counts as a sign, which
//! can only refuse a quote.

use std::ops::Range;
use std::sync::LazyLock;

use super::characters::{is_currency, is_word_character};
use super::fold::{SPACE, SPACES, WIDE_SPACE, fold};
use super::numbers::{CURRENCY_NAMES, SIGNS};

const SIGN_WORDS: &str = "minus negative moins menos meno negativo negativ négatif miinus mínus eksi \
    минус мінус μείον ناقص سالب منفی מינוס माइनस ऋण ลบ âm 零下 マイナス 마이너스 영하";

/// The bytes of `text` that hold the `number` with all that may be its sign. `is_bullet` says whether
/// the dash at an offset begins an item of a list.
pub(super) fn with_sign(
    text: &str,
    number: Range<usize>,
    is_bullet: &dyn Fn(usize) -> bool,
) -> Range<usize> {
    let before = without_currency(&text[..number.start]).trim_end_matches(SPACES);
    let after = &text[number.end..];
    if let Some(before) = before.strip_suffix('(')
        && let Some(after) = without_unit(after).trim_start_matches(SPACE).strip_prefix(')')
    {
        return before.len()..text.len() - after.len();
    }
    let start = start_of_symbol(before, is_bullet).or_else(|| start_of_word(before));
    let ends_a_cell = |rest: &&str| rest.is_empty() || rest.starts_with(WIDE_SPACE);
    let rest = after.strip_prefix(" -").filter(ends_a_cell).unwrap_or(after);
    start.unwrap_or(number.start)..text.len() - rest.len()
}

/// Where the sign begins that `before` ends with. A row of dashes is a line, and no sign.
fn start_of_symbol(before: &str, is_bullet: &dyn Fn(usize) -> bool) -> Option<usize> {
    let rest = before.strip_suffix(|sign| sign != '+' && SIGNS.contains(&sign))?;
    let is_attached = rest.ends_with(|last| last == '-' || is_word_character(last));
    (!is_attached && !is_bullet(rest.len())).then_some(rest.len())
}

/// Where the word for a minus sign begins that `before` ends with.
fn start_of_word(before: &str) -> Option<usize> {
    static FOLDED: LazyLock<String> = LazyLock::new(|| fold(SIGN_WORDS).text);
    FOLDED.split(SPACES).find_map(|word| {
        let start = before.len().checked_sub(word.len())?;
        let (rest, last) = before.split_at_checked(start)?;
        let is_whole = !word.starts_with(is_word_character) || !rest.ends_with(is_word_character);
        let is_equal = || last.chars().flat_map(char::to_lowercase).eq(word.chars());
        (is_whole && is_equal()).then_some(start)
    })
}

/// `before` without a mark such as `$`, `R$ ` or `USD ` at its end.
fn without_currency(before: &str) -> &str {
    let before = before.trim_end_matches(SPACES);
    let name = before.strip_suffix('.').unwrap_or(before);
    let rest =
        CURRENCY_NAMES.iter().find_map(|known| name.strip_suffix(known)).unwrap_or_else(|| {
            let code = before.trim_end_matches(is_currency);
            let length = code.bytes().rev().take(3).take_while(u8::is_ascii_uppercase).count();
            &code[..code.len() - length]
        });
    if rest.ends_with(is_word_character) { before } else { rest }
}

/// `after` without a `%`, a currency's symbol or its code at its start.
fn without_unit(after: &str) -> &str {
    let unit = after.trim_start_matches(SPACE);
    let length = unit.bytes().take(3).take_while(u8::is_ascii_uppercase).count();
    unit[length..].trim_start_matches(|symbol| symbol == '%' || is_currency(symbol))
}
