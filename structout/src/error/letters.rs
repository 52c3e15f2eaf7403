//! A text's letters, whatever escapes a server has written them in.
//!
//! A server repeats a key or a prompt as JSON, as Python prints it, in a URL or in HTML. With the
//! escapes read and the spaces and punctuation left out, all of these compare as equal.

use std::iter;
use std::ops::Range;

/// Two texts that share this many bytes of letters do not do so by chance.
pub(super) const RUN: usize = 16;

/// A form of numeric escape: its prefix, its number of digits if that is fixed, and its radix.
type Form = (&'static str, Option<usize>, u32);

const CODE_POINTS: [Form; 5] = [
    ("\\u{", None, 16),
    ("\\u", Some(4), 16),
    ("\\U", Some(8), 16),
    ("&#x", None, 16),
    ("&#", None, 10),
];
const BYTES: [Form; 3] = [("\\x", Some(2), 16), ("%", Some(2), 16), ("\\", Some(3), 8)];
const PUNCTUATION: [&str; 10] =
    ["\\n", "\\r", "\\t", "\\b", "\\f", "&quot;", "&apos;", "&amp;", "&lt;", "&gt;"];

/// The UTF-8 of the letters, digits and non-ASCII symbols in `text`, with its escapes decoded.
pub(super) fn of(text: &str) -> Vec<u8> {
    placed(text).map(|(byte, _)| byte).collect()
}

/// The same bytes as [`of`], each with the range of `text` in which its letter is written.
pub(crate) fn placed(text: &str) -> impl Iterator<Item = (u8, Range<usize>)> {
    let mut rest = text;
    let characters = iter::from_fn(move || {
        let start = text.len() - rest.len();
        let character = take_character(&mut rest)?;
        Some((character, start..text.len() - rest.len()))
    });
    let is_letter = |c: char| c.is_alphanumeric() || !(c.is_ascii() || c.is_whitespace());
    characters.filter(move |(c, _)| is_letter(*c)).flat_map(|(c, place)| {
        let mut bytes = [0; 4];
        let length = c.encode_utf8(&mut bytes).len();
        bytes.into_iter().take(length).zip(iter::repeat(place))
    })
}

fn take_character(rest: &mut &str) -> Option<char> {
    *rest = with_one_backslash(rest);
    let plain = rest.chars().next()?;
    let escape = matches!(plain, '\\' | '%' | '&').then(|| escaped(rest)).flatten();
    let (character, after) = escape.unwrap_or((plain, &rest[plain.len_utf8()..]));
    *rest = after;
    Some(character)
}

/// Skips all but one of the leading backslashes, since text that was escaped twice has `\\n` for
/// `\n`.
fn with_one_backslash(text: &str) -> &str {
    let backslashes = text.len() - text.trim_start_matches('\\').len();
    &text[backslashes.saturating_sub(1)..]
}

/// The character that the escape at the start of `text` stands for, and the text after it.
fn escaped(text: &str) -> Option<(char, &str)> {
    if let Some((first, rest)) = number(text, &CODE_POINTS) {
        return char::from_u32(first).map(|c| (c, rest)).or_else(|| {
            let (second, rest) = number(rest, &CODE_POINTS)?;
            let pair = [first.try_into().ok()?, second.try_into().ok()?];
            Some((char::decode_utf16(pair).next()?.ok()?, rest))
        });
    }
    let mut bytes = Vec::new();
    for (byte, rest) in
        iter::successors(number(text, &BYTES), |(_, rest)| number(rest, &BYTES)).take(4)
    {
        bytes.push(u8::try_from(byte).ok()?);
        if let Ok(character) = str::from_utf8(&bytes) {
            return Some((character.chars().next()?, rest));
        }
    }
    // Python writes `é` as `\xe9`, which is not UTF-8.
    let latin = number(text, &BYTES).and_then(|(byte, rest)| Some((char::from_u32(byte)?, rest)));
    latin.or_else(|| PUNCTUATION.iter().find_map(|escape| Some((' ', text.strip_prefix(escape)?))))
}

fn number<'a>(text: &'a str, forms: &[Form]) -> Option<(u32, &'a str)> {
    forms.iter().find_map(|&(opening, length, radix)| {
        let rest = with_one_backslash(text).strip_prefix(opening)?;
        let (digits, rest) = match length {
            Some(length) => rest.split_at_checked(length)?,
            None => {
                let (digits, rest) = rest.split_at(rest.find(|c: char| !c.is_digit(radix))?);
                (digits, rest.strip_prefix(['}', ';'])?)
            }
        };
        Some((u32::from_str_radix(digits, radix).ok()?, rest))
    })
}
