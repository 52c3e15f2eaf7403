//! What belongs to a number in a folded text, besides its digits.

use super::characters::{is_currency, is_han_digit, is_han_multiplier, is_numeral};
use super::fold::{SPACE, SPACES, WIDE_SPACE, WRAP};

/// Japanese accounts mark a negative amount with a triangle.
pub(super) const SIGNS: [char; 12] = ['-', '+', '±', '∓', '⁻', '⁺', '负', '負', '▲', '△', '▼', '▽'];
/// The full stop, the comma and the Arabic decimal separator.
const DECIMAL_POINTS: [char; 3] = ['.', ',', '\u{66b}'];

/// What makes one number of the numerals on its two sides, besides a decimal point.
const SEPARATORS: [&[&str]; 4] = [
    // Groups and decimals. U+066C and U+060C are the Arabic thousands separator and comma.
    &["'", "`", "´", "_", "\u{66c}", "\u{60c}", "{,}", "\\,", "·", "・", "点", "點"],
    // Fractions, times, dates, ranges and angles.
    &["/", "分之", "分の", ":", "∶", "-", "—", "~", "〜", "°", "′"],
    // Products and powers.
    &["*", "**", "^", "^{", "^(", "<sup>"],
    // Negative powers.
    &["⁻", "⁺", "^-", "^+", "^{-", "^(-", "**-", "<sup>-"],
];

/// Currencies that are written in small letters, as they are spelled after folding.
const CURRENCY_NAMES: [&str; 7] = ["Rs", "Rp", "kr", "Fr", "Ft", "zł", "Kc\u{30c}"];

/// The Korean powers of ten, from 100 up, as they are spelled after folding.
const HANGUL_MULTIPLIERS: [&str; 5] = [
    "\u{1107}\u{1162}\u{11a8}",
    "\u{110e}\u{1165}\u{11ab}",
    "\u{1106}\u{1161}\u{11ab}",
    "\u{110b}\u{1165}\u{11a8}",
    "\u{110c}\u{1169}",
];

const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹";

/// If `text` starts with a number that has a sign or a leading point, the text from its first digit.
pub(super) fn strip_prefix<'a>(before: &str, text: &'a str) -> Option<&'a str> {
    let digits = match text.strip_prefix(SIGNS) {
        Some(signed) => {
            let amount = strip_currency(signed.strip_prefix(WRAP).unwrap_or(signed));
            amount.strip_prefix(DECIMAL_POINTS).unwrap_or(amount)
        }
        None if before.is_empty() || before.ends_with(SPACES) => {
            text.strip_prefix(DECIMAL_POINTS).or(text.strip_prefix('·'))?
        }
        None => {
            let digits = text.strip_prefix(['.', '\u{66b}'])?;
            // The points in `No.5` and `Total.....5` are punctuation.
            if before.ends_with(|letter: char| letter.is_alphabetic() || letter == '.') {
                return None;
            }
            digits
        }
    };
    (digits.starts_with(is_numeral) && !is_footnote(digits)).then_some(digits)
}

/// Whether the `digits` after a point are raised, as the mark of a footnote is.
fn is_footnote(digits: &str) -> bool {
    digits.starts_with(|digit| SUPERSCRIPTS.contains(digit))
}

/// Skips a mark such as `$`, `R$ ` or `USD `, if there is one.
fn strip_currency(text: &str) -> &str {
    let code_length = text.bytes().take(3).take_while(u8::is_ascii_uppercase).count();
    let rest = match CURRENCY_NAMES.iter().find_map(|name| text.strip_prefix(name)) {
        Some(rest) => rest.strip_prefix('.').unwrap_or(rest),
        None => text[code_length..].trim_start_matches(is_currency),
    };
    if rest.len() == text.len() {
        return text;
    }
    rest.strip_prefix([SPACE, WIDE_SPACE]).unwrap_or(rest)
}

/// The length of a sign that follows `token`, as in the `1,250.00-` of a bank statement.
pub(super) fn suffix_length(token: &str, rest: &str) -> usize {
    let ends_here = |after: &str| after.is_empty() || after.starts_with(SPACES);
    usize::from(rest.strip_prefix('-').is_some_and(ends_here) && token.ends_with(char::is_numeric))
}

/// Whether `token` ends with a decimal point and digits. A hyphen after it that ends a line is a
/// sign, where that of `10-⏎year` is not.
pub(super) fn has_decimals(token: &str) -> bool {
    let head = token.trim_end_matches(char::is_numeric);
    head.len() < token.len() && head.ends_with(DECIMAL_POINTS)
}

/// If `number` goes on in `rest`, the text from its next numeral on.
pub(super) fn continuation<'a>(number: &str, rest: &'a str) -> Option<&'a str> {
    let unwrapped = rest.strip_prefix(WRAP).unwrap_or(rest);
    let next = unwrapped.chars().next()?;
    if is_numeral(next) {
        // `100万` is one number, but in `100一等奖` a word follows it.
        let follows_digits =
            number.ends_with(|last: char| last.is_numeric() && !is_han_digit(last));
        let is_word = follows_digits && is_han_digit(next);
        return (!is_word).then_some(unwrapped);
    }
    let separators = SEPARATORS.into_iter().flatten();
    let separated = separators.filter_map(|separator| unwrapped.strip_prefix(separator));
    separated
        .chain(unwrapped.strip_prefix(DECIMAL_POINTS).filter(|digits| !is_footnote(digits)))
        .find(|after| after.starts_with(is_numeral))
        .or_else(|| power_of_ten(rest))
        .or_else(|| group_on_next_line(number, rest))
        .or_else(|| rest.strip_prefix(SPACE).filter(|after| continues_after_space(number, after)))
}

/// The text from the last group on, in `1,250,⏎000`.
fn group_on_next_line<'a>(number: &str, rest: &'a str) -> Option<&'a str> {
    let group = rest.strip_prefix(',')?.strip_prefix(WIDE_SPACE)?;
    let digits = group.chars().take_while(|digit| digit.is_numeric()).count();
    (digits == 3 && number.trim_end_matches(char::is_numeric).ends_with(',')).then_some(group)
}

/// The text from the `5000` on, in `1万 5000` and `1만 5000`.
pub(super) fn after_multiplier<'a>(token: &str, rest: &'a str) -> Option<&'a str> {
    let digits = rest.strip_prefix(SPACE).filter(|it| it.starts_with(char::is_numeric))?;
    let mut head = token.trim_end_matches(is_han_multiplier);
    while let Some(shorter) = HANGUL_MULTIPLIERS.iter().find_map(|it| head.strip_suffix(it)) {
        head = shorter;
    }
    (head.len() < token.len() && head.ends_with(char::is_numeric)).then_some(digits)
}

/// The digits after the sign in `1e+5`, where `token` is `1e`.
pub(super) fn exponent<'a>(token: &str, rest: &'a str) -> Option<&'a str> {
    let digits = rest.strip_prefix('+').filter(|digits| digits.starts_with(char::is_numeric))?;
    token.strip_suffix(['e', 'E'])?.ends_with(char::is_numeric).then_some(digits)
}

/// The text from the `10` on, if `rest` starts as ` × 10³` does.
fn power_of_ten(rest: &str) -> Option<&str> {
    let power = rest.trim_start_matches(SPACE).strip_prefix(['×', 'x', '*', '·', '⋅'])?;
    let power = power.trim_start_matches(SPACE);
    let exponent = power.strip_prefix("10")?;
    let is_raised =
        exponent.starts_with(|letter| "^⁻⁺".contains(letter) || SUPERSCRIPTS.contains(letter));
    (is_raised || exponent.starts_with("<sup>")).then_some(power)
}

/// Whether `after` is more of `number` although a space is between: `1 250`, `3.141 59`, `1 1/2`
/// or `100 万`.
fn continues_after_space(number: &str, after: &str) -> bool {
    let head = number.trim_end_matches(char::is_numeric);
    let tail = after.trim_start_matches(char::is_numeric);
    let left_digits = number[head.len()..].chars().count();
    let right_digits = after[..after.len() - tail.len()].chars().count();
    if after.starts_with(is_han_multiplier) {
        return left_digits > 0;
    }
    if is_start_of_date(head) {
        return false;
    }
    if head.ends_with(DECIMAL_POINTS) {
        // In `1,250 3,000` and `0.125 4.5`, a second number begins.
        let has_point =
            tail.strip_prefix(DECIMAL_POINTS).is_some_and(|it| it.starts_with(char::is_numeric));
        let is_fraction_part = head.ends_with('.') || right_digits == 3;
        return left_digits == 3
            && (1..=3).contains(&right_digits)
            && is_fraction_part
            && !has_point;
    }
    let is_group = (1..=3).contains(&left_digits) && right_digits == 3;
    is_group || left_digits > 0 && starts_with_fraction(after)
}

/// Whether `head` ends as `2030-01-` or `10:30:` does, so that the digits after it are the last of a
/// date or a time.
fn is_start_of_date(head: &str) -> bool {
    ['-', '/', ':'].into_iter().any(|separator| {
        let Some(middle) = head.strip_suffix(separator) else { return false };
        let first = middle.trim_end_matches(char::is_numeric).strip_suffix(separator);
        first.is_some_and(|first| first.ends_with(char::is_numeric))
    })
}

/// Whether `text` starts as `½` or `1/2` does, and not as the date `1/2/2030`.
fn starts_with_fraction(text: &str) -> bool {
    let tail = text.trim_start_matches(char::is_numeric);
    let Some(denominator) = tail.strip_prefix('/').filter(|_| tail.len() < text.len()) else {
        return text.starts_with(|letter| matches!(letter, '¼'..='¾' | '⅐'..='⅞'));
    };
    denominator.starts_with(char::is_numeric)
        && !denominator.trim_start_matches(char::is_numeric).starts_with('/')
}
