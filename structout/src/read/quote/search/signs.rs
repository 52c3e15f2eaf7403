//! Marks that stand apart from a number and may still be its sign: `(1,250)`, `- $500`, `minus 5`.
//!
//! The same marks are also asides and pauses, and nothing tells which. So each counts as a sign, which
//! can only refuse a quote.

use std::ops::Range;
use std::sync::LazyLock;

use super::characters::{is_combining, is_currency, is_word_character};
use super::fold::{SPACE, SPACES, WIDE_SPACE, fold};
use super::numbers::SIGNS;

static SIGN_WORDS: LazyLock<Words> = LazyLock::new(|| {
    Words::new(
        "minus min negative moins menos meno negativo negativ négatif miinus mínusz eksi минус мінус \
     μείον ناقص سالب منفی منهای מינוס माइनस ऋण মাইনাস ลบ âm 零下 氷点下 マイナス 마이너스 영하",
    )
});

static CURRENCIES: LazyLock<Words> = LazyLock::new(|| {
    Words::new(
        "usd eur gbp jpy cny rmb chf cad aud nzd hkd sgd inr krw brl mxn rub sek nok dkk pln czk huf try \
     zar aed sar ils thb idr myr php vnd twd us$ r$ hk$ nt$ a$ c$ s$ s/ rs. rs rp rm kr. kr fr. fr ft zł \
     kč lei руб. руб грн 元 円 원",
    )
});

/// What may stand between an amount and its closing bracket, besides a currency.
static SCALES: LazyLock<Words> =
    LazyLock::new(|| Words::new("thousand million billion trillion bn mn mio. mio mrd. mrd % ٪ *"));

/// What folding has lost of the lines of a text. Offsets are in the folded text.
pub(super) trait Layout {
    /// Whether the dash at `at` begins an item of a list.
    fn is_bullet(&self, at: usize) -> bool;

    /// Whether the white space in `gap` ends a paragraph or a cell.
    fn separates(&self, gap: Range<usize>) -> bool;
}

/// Whether `text` starts with a currency and digits in one word, as `USD500` does.
pub(super) fn starts_with_amount(text: &str) -> bool {
    let (code, rest) =
        text.split_at(text.bytes().take(3).take_while(u8::is_ascii_alphabetic).count());
    rest.starts_with(char::is_numeric) && CURRENCIES.strip_suffix(code) == Some("")
}

/// The bytes of `text` that hold `number` with all that may be its sign.
pub(super) fn with_sign(text: &str, number: Range<usize>, layout: &dyn Layout) -> Range<usize> {
    let amount = without_currency(&text[..number.start]);
    let before = amount.trim_end_matches(SPACES);
    let after = &text[number.end..];
    // A Han numeral also begins many words, so only a sign in words is taken to belong to it.
    let has_digits = text[number.clone()].contains(|it: char| it.is_numeric());
    if has_digits
        && let Some(before) = before.strip_suffix('(')
        && let Some(after) = without_units(after).trim_start_matches(SPACES).strip_prefix(')')
    {
        return before.len()..text.len() - after.len();
    }
    let has_symbol = has_digits && ends_with_symbol(before, layout);
    let is_signed = (has_symbol || SIGN_WORDS.strip_suffix(before).is_some())
        && !layout.separates(before.len()..amount.len());
    // A quote may end with such a sign, which then proves nothing about the number.
    let start = if is_signed { before.len() - usize::from(before == amount) } else { number.start };
    let rest = after_trailing_sign(after).filter(|_| has_digits).unwrap_or(after);
    start..text.len() - rest.len()
}

/// Whether `before` ends with a symbol for minus. A row of dashes is a line, and no sign.
fn ends_with_symbol(before: &str, layout: &dyn Layout) -> bool {
    let is_kana = |letter| matches!(letter, '\u{3041}'..='\u{30ff}');
    match before.strip_suffix(|sign| sign != '+' && SIGNS.contains(&sign)) {
        Some(rest) => !rest.ends_with('-') && !layout.is_bullet(rest.len()),
        // The mark that lengthens a kana is also typed for a minus.
        None => {
            before.ends_with("(-)")
                || before.strip_suffix('ー').is_some_and(|rest| !rest.ends_with(is_kana))
        }
    }
}

/// The text after a dash that follows an amount and ends its cell or its sentence.
fn after_trailing_sign(after: &str) -> Option<&str> {
    let rest = without_units(after).trim_start_matches(SPACE).strip_prefix('-')?;
    let next = rest.trim_start_matches(SPACE);
    (next.is_empty() || next.starts_with([WIDE_SPACE, '|', '.'])).then_some(rest)
}

/// `before` without marks such as `$`, `R$ ` or `USD ` at its end.
fn without_currency(mut before: &str) -> &str {
    for _ in 0..2 {
        let mark = before.trim_end_matches(SPACES);
        before = CURRENCIES.strip_suffix(mark).or(mark.strip_suffix(is_currency)).unwrap_or(before);
    }
    before
}

/// `after` without a scale and a currency at its start, such as ` million €`.
fn without_units(mut after: &str) -> &str {
    for _ in 0..3 {
        let unit = after.trim_start_matches(SPACE);
        let rest = SCALES.strip_prefix(unit).or_else(|| CURRENCIES.strip_prefix(unit));
        after = rest.or(unit.strip_prefix(is_currency)).unwrap_or(after);
    }
    after
}

/// A list of words, which match in any case and with any accents.
struct Words(Vec<Vec<char>>);

impl Words {
    fn new(list: &str) -> Self {
        let letters = |word: &str| word.chars().filter(|it| !is_combining(*it)).collect();
        Self(fold(list).text.split(SPACES).map(letters).collect())
    }

    fn strip_prefix<'a>(&self, text: &'a str) -> Option<&'a str> {
        let first = next_letter(&mut text.chars())?;
        self.0.iter().filter(|word| word.first() == Some(&first)).find_map(|word| {
            let mut letters = text.chars();
            let is_equal = word.iter().all(|own| next_letter(&mut letters) == Some(*own));
            let rest = letters.as_str().trim_start_matches(is_combining);
            (is_equal && !is_inside_word(word.last(), rest.chars().next())).then_some(rest)
        })
    }

    fn strip_suffix<'a>(&self, text: &'a str) -> Option<&'a str> {
        let last = next_letter(&mut text.chars().rev())?;
        self.0.iter().filter(|word| word.last() == Some(&last)).find_map(|word| {
            let mut letters = text.chars();
            let mut backwards = letters.by_ref().rev();
            let is_equal = word.iter().rev().all(|own| next_letter(&mut backwards) == Some(*own));
            let rest = letters.as_str();
            (is_equal && !is_inside_word(word.first(), rest.chars().next_back())).then_some(rest)
        })
    }
}

fn next_letter(letters: &mut impl Iterator<Item = char>) -> Option<char> {
    letters.find(|letter| !is_combining(*letter))?.to_lowercase().next()
}

/// Whether a match with the letter `own` at its edge is part of a longer word. Scripts with no
/// capitals, such as Arabic, join short words to the next one.
fn is_inside_word(own: Option<&char>, neighbour: Option<char>) -> bool {
    own.is_some_and(|own| own.is_lowercase()) && neighbour.is_some_and(is_word_character)
}
