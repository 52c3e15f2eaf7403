//! What models write in place of JSON, where it has only one reading. Each form is a way to go on
//! from an error of the lexer.

use super::lexer::{Lexer, Problem, State, escape, is_number};
use super::repair::RepairKind;

/// Each opening quote but JSON's own, with its closing one.
const QUOTES: [(char, char); 3] = [('\'', '\''), ('“', '”'), ('‘', '’')];

/// Which comments are skipped.
#[derive(Clone, Copy, PartialEq)]
pub enum Comments {
    /// Those that can be no part of a string, and cannot stand for what the model left out.
    Unambiguous,
    All,
}

/// What was read where the lexer stopped.
pub(super) enum Mended<'a> {
    Skipped,
    Key(String),
    /// More of the string that is open.
    MoreText(&'static str),
    Text(String),
    Number(String),
    Word(&'a str),
}

/// Moves the lexer past the loose form at which it met `problem`, and names the repairs.
pub(super) fn mend<'a>(
    lexer: &mut Lexer,
    text: &'a str,
    problem: Problem,
    comments: Comments,
) -> Result<(Mended<'a>, [Option<RepairKind>; 2]), Problem> {
    use State::{AfterValue, Colon, InString, Key, KeyOrClose, Value, ValueOrClose};
    let rest = &text[lexer.at..];
    let (mended, kind) = match (lexer.state, problem) {
        (_, Problem::Ended | Problem::TooDeep) => return Err(problem),
        (InString, _) => {
            let (more, length, kind) = raw(rest).ok_or(problem)?;
            lexer.at += length;
            (Mended::MoreText(more), kind)
        }
        (Value | ValueOrClose | Key | KeyOrClose | Colon | AfterValue, _)
            if rest.starts_with(['/', '#']) =>
        {
            let before = &text[..lexer.at];
            let comment = comment(rest, before).ok_or(problem)?;
            match comments {
                Comments::All => {}
                _ if may_be_text(comment, before) => return Err(problem),
                _ if lexer.is_in_list() => {
                    return Err(Problem::Expected("an item in place of the comment"));
                }
                Comments::Unambiguous => {}
            }
            lexer.at += comment.len();
            (Mended::Skipped, RepairKind::Comment)
        }
        (Value, _) if rest.starts_with(']') && lexer.is_in_list() => {
            lexer.state = ValueOrClose;
            (Mended::Skipped, RepairKind::TrailingComma)
        }
        (Key, _) if rest.starts_with('}') => {
            lexer.state = KeyOrClose;
            (Mended::Skipped, RepairKind::TrailingComma)
        }
        (Key | KeyOrClose, _) => {
            let (key, kind) = match (quoted(lexer, text)?, bare(rest)) {
                (Some((key, _)), _) => (key, RepairKind::OtherQuotes),
                (None, key) if key.contains(char::is_alphanumeric) => {
                    lexer.at += key.len();
                    (key.to_owned(), RepairKind::UnquotedKey)
                }
                _ => return Err(problem),
            };
            lexer.state = Colon;
            (Mended::Key(key), kind)
        }
        (Value | ValueOrClose, _) => {
            let word = bare(rest);
            let start = lexer.at;
            let read = if let Some((text, raw)) = quoted(lexer, text)? {
                (Mended::Text(text), [Some(RepairKind::OtherQuotes), raw])
            } else if word.starts_with(|first: char| first.is_alphabetic() || first == '_') {
                // Only the type can say what a word means, so its reader reports the repair.
                (Mended::Word(word), [None; 2])
            } else {
                let digits = number(word).ok_or(problem)?;
                (Mended::Number(digits), [Some(RepairKind::LooseNumber), None])
            };
            lexer.end(lexer.at.max(start + word.len()));
            return Ok(read);
        }
        _ => return Err(problem),
    };
    Ok((mended, [Some(kind), None]))
}

/// Whether the whole word at the start of `text` is a JSON number, `true`, `false` or `null`.
pub(super) fn is_strict_scalar(text: &str) -> bool {
    let word = bare(text);
    matches!(word, "true" | "false" | "null") || is_number(word)
}

/// The word or number that `text` starts with.
fn bare(text: &str) -> &str {
    let is_part = |letter: char| letter.is_alphanumeric() || "_-+.$".contains(letter);
    &text[..text.len() - text.trim_start_matches(is_part).len()]
}

/// Spells `.25`, `5.` and `+1` as JSON does.
fn number(word: &str) -> Option<String> {
    let (sign, digits) = match word.strip_prefix('-') {
        Some(digits) => ("-", digits),
        None => ("", word.strip_prefix('+').unwrap_or(word)),
    };
    let before = if digits.starts_with('.') { "0" } else { "" };
    let after = if digits.ends_with('.') { "0" } else { "" };
    let has_digit =
        digits.trim_start_matches('.').starts_with(|first: char| first.is_ascii_digit());
    Some([sign, before, digits, after].concat()).filter(|number| has_digit && is_number(number))
}

/// If `text` starts with something that a JSON string may not hold, gives its meaning, its length
/// and the repair.
fn raw(text: &str) -> Option<(&'static str, usize, RepairKind)> {
    Some(match text.as_bytes() {
        [b'\r', b'\n', ..] => ("\n", 2, RepairKind::RawWhiteSpace),
        [b'\n', ..] => ("\n", 1, RepairKind::RawWhiteSpace),
        [b'\t', ..] => ("\t", 1, RepairKind::RawWhiteSpace),
        [b'\\', b'\'', ..] => ("'", 2, RepairKind::OtherQuotes),
        _ => return None,
    })
}

/// The comment that `text` starts with, if it does.
fn comment<'a>(text: &'a str, before: &str) -> Option<&'a str> {
    let length = match text.as_bytes() {
        [b'/', b'*', ..] => text[2..].find("*/").map_or(text.len(), |at| at + 4),
        // Right after a letter or a digit, `//` and `#` are part of a value, as in `C#` and `7//2`.
        [b'/', b'/', ..] | [b'#', b' ', ..] if !before.ends_with(char::is_alphanumeric) => {
            text.find(['\n', '\r']).unwrap_or(text.len())
        }
        _ => return None,
    };
    Some(&text[..length])
}

/// Whether the string before a comment may go on to a quote in it, as in `"the "# of users" column"`.
fn may_be_text(comment: &str, before: &str) -> bool {
    let is_between = |letter: char| letter.is_whitespace() || ",:]}".contains(letter);
    let last = before.trim_end_matches(is_between).chars().next_back();
    let is_closing =
        |last: &char| *last == '"' || QUOTES.iter().any(|(_, closing)| closing == last);
    last.filter(is_closing).is_some_and(|quote| comment.contains(quote))
}

/// Reads a string in other quotes, if one starts here, with any further repair that it needed.
fn quoted(lexer: &mut Lexer, text: &str) -> Result<Option<(String, Option<RepairKind>)>, Problem> {
    let starts = |(opening, _): &&(char, char)| text[lexer.at..].starts_with(*opening);
    let Some(&(opening, closing)) = QUOTES.iter().find(starts) else { return Ok(None) };
    let mut content = String::new();
    let mut repair = None;
    lexer.at += opening.len_utf8();
    while let Some(letter) = text[lexer.at..].chars().next() {
        if let Some((more, length, kind)) = raw(&text[lexer.at..]) {
            content.push_str(more);
            lexer.at += length;
            repair = repair.or((kind == RepairKind::RawWhiteSpace).then_some(kind));
        } else if letter == '\\' {
            let Some(letter) = escape(text.as_bytes(), &mut lexer.at)? else { break };
            content.push(letter);
        } else if letter == closing {
            lexer.at += letter.len_utf8();
            return Ok(Some((content, repair)));
        // In a quoted string, a second opening quote, or a straight quote after a curly one, may be
        // the end that the model meant.
        } else if letter < ' ' || letter == opening || (letter == '"' && opening == '“') {
            return Err(Problem::Expected("the closing quote"));
        } else {
            content.push(letter);
            lexer.at += letter.len_utf8();
        }
    }
    lexer.at = text.len();
    Err(Problem::Ended)
}
