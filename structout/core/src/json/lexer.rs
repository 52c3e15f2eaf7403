//! Splits JSON into tokens as it arrives. It stops where the text does and goes on from there, so
//! no byte is read twice.

use std::borrow::Cow;
use std::ops::Range;

/// How deep lists and objects can nest, which is as deep as serde_json reads.
pub const DEEPEST: usize = 127;

/// Why text is not JSON.
#[derive(Clone, Copy)]
pub enum Problem {
    Expected(&'static str),
    Ended,
    TooDeep,
}

pub enum Token {
    /// A value starts at this offset.
    Begin(usize),
    /// A key, with its quotes, and whether it has escapes.
    Key(Range<usize>, bool),
    /// Part of a string value that stands for itself.
    Run(Range<usize>),
    /// An escape in a string value.
    Escaped(char),
    /// The innermost open value ends before this offset.
    End(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    Value,
    ValueOrClose,
    Key,
    KeyOrClose,
    Colon,
    AfterValue,
    InKey,
    InString,
    InNumber,
    InWord,
}

pub struct Lexer {
    pub at: usize,
    pub(super) state: State,
    /// Where the key, number or word that is being read starts.
    start: usize,
    has_escapes: bool,
    depth: usize,
    /// A bit for each open bracket, set for an object.
    objects: u128,
}

/// `Ok(None)` means that more text is needed. After an error, the lexer's `at` is the error's
/// offset.
type Lexed = Result<Option<Token>, Problem>;

impl Lexer {
    /// Reads the one value at `at`.
    pub fn at(at: usize) -> Self {
        Self { at, state: State::Value, start: at, has_escapes: false, depth: 0, objects: 0 }
    }

    #[inline]
    pub fn is_done(&self) -> bool {
        self.depth == 0 && self.state == State::AfterValue
    }

    pub(super) fn is_in_list(&self) -> bool {
        self.depth > 0 && self.objects & 1 == 0
    }

    #[inline]
    pub fn is_in_string(&self) -> bool {
        self.state == State::InString
    }

    #[inline]
    pub fn next(&mut self, text: &[u8]) -> Lexed {
        loop {
            let Some(&byte) = text.get(self.at) else { return Ok(None) };
            match (self.state, byte) {
                (State::InString, _) => return self.string(text),
                (State::InKey, _) => return self.key(text),
                (State::InNumber, _) => return self.number(text),
                (State::InWord, _) => return self.word(text),
                (_, b' ' | b'\n' | b'\r' | b'\t') => {}
                (State::ValueOrClose, b']') | (State::KeyOrClose, b'}') => return Ok(self.close()),
                (State::Value | State::ValueOrClose, _) => return self.begin(byte),
                (State::Key | State::KeyOrClose, b'"') => {
                    self.state = State::InKey;
                    self.start = self.at;
                    self.has_escapes = false;
                }
                (State::Key | State::KeyOrClose, _) => {
                    return Err(Problem::Expected("a key in double quotes"));
                }
                (State::Colon, b':') => self.state = State::Value,
                (State::Colon, _) => return Err(Problem::Expected("`:`")),
                (State::AfterValue, _) => match (self.depth > 0, self.objects & 1 == 1, byte) {
                    (false, ..) => return Err(Problem::Expected("the end")),
                    (_, true, b',') => self.state = State::Key,
                    (_, false, b',') => self.state = State::Value,
                    (_, true, b'}') | (_, false, b']') => return Ok(self.close()),
                    (_, true, _) => return Err(Problem::Expected("`,` or `}`")),
                    (_, false, _) => return Err(Problem::Expected("`,` or `]`")),
                },
            }
            self.at += 1;
        }
    }

    #[inline]
    fn begin(&mut self, byte: u8) -> Lexed {
        self.state = match byte {
            b'"' => State::InString,
            b'-' | b'0'..=b'9' => State::InNumber,
            b't' | b'f' | b'n' => State::InWord,
            b'[' | b'{' if self.depth == DEEPEST => return Err(Problem::TooDeep),
            b'[' | b'{' => {
                self.depth += 1;
                self.objects = self.objects << 1 | u128::from(byte == b'{');
                if byte == b'{' { State::KeyOrClose } else { State::ValueOrClose }
            }
            _ => return Err(Problem::Expected("a value")),
        };
        self.start = self.at;
        // The lexer stays on the first byte of a number or a word, so that the next call has a byte
        // to read even if the text ends there.
        self.at += usize::from(!matches!(self.state, State::InNumber | State::InWord));
        Ok(Some(Token::Begin(self.start)))
    }

    #[inline]
    fn close(&mut self) -> Option<Token> {
        self.depth -= 1;
        self.objects >>= 1;
        self.end(self.at + 1)
    }

    #[inline]
    pub(super) fn end(&mut self, at: usize) -> Option<Token> {
        self.state = State::AfterValue;
        self.at = at;
        Some(Token::End(at))
    }

    #[inline]
    fn skip_plain(&mut self, text: &[u8]) {
        self.at += plain_length(&text[self.at..]);
    }

    #[inline]
    fn string(&mut self, text: &[u8]) -> Lexed {
        let from = self.at;
        self.skip_plain(text);
        if self.at > from {
            Ok(Some(Token::Run(from..self.at)))
        } else if text[from] == b'"' {
            Ok(self.end(from + 1))
        } else {
            Ok(escape(text, &mut self.at)?.map(Token::Escaped))
        }
    }

    #[inline]
    fn key(&mut self, text: &[u8]) -> Lexed {
        loop {
            self.skip_plain(text);
            match text.get(self.at) {
                Some(b'"') => break,
                Some(_) if escape(text, &mut self.at)?.is_some() => self.has_escapes = true,
                _ => return Ok(None),
            }
        }
        self.state = State::Colon;
        self.at += 1;
        Ok(Some(Token::Key(self.start..self.at, self.has_escapes)))
    }

    #[inline]
    fn number(&mut self, text: &[u8]) -> Lexed {
        let is_part = |byte: &&u8| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E');
        self.at += text[self.at..].iter().take_while(is_part).count();
        if self.at == text.len() { Ok(None) } else { self.end_number(text) }
    }

    /// Tells the lexer that the text has ended. That completes a number at the top level, and is an
    /// error anywhere else.
    pub(super) fn finish(&mut self, text: &[u8]) -> Lexed {
        let is_bare_number = self.state == State::InNumber && self.depth == 0;
        let end = if is_bare_number { self.end_number(text) } else { Err(Problem::Ended) };
        if end.is_err() && (!is_bare_number || self.at == text.len()) {
            self.at = text.len();
            return Err(Problem::Ended);
        }
        end
    }

    #[inline]
    fn end_number(&mut self, text: &[u8]) -> Lexed {
        match number_length(&text[self.start..self.at]) {
            Ok(length) if self.start + length == self.at => Ok(self.end(self.at)),
            Ok(length) | Err(length) => {
                self.at = self.start + length;
                Err(Problem::Expected("a well-formed number"))
            }
        }
    }

    fn word(&mut self, text: &[u8]) -> Lexed {
        let word: &[u8] = match text[self.start] {
            b't' => b"true",
            b'f' => b"false",
            _ => b"null",
        };
        let shared = text[self.start..].iter().zip(word).take_while(|(a, b)| a == b).count();
        self.at = self.start + shared;
        if shared == word.len() {
            Ok(self.end(self.at))
        } else if self.at == text.len() {
            Ok(None)
        } else {
            Err(Problem::Expected("a value"))
        }
    }
}

/// Reads the escape at `at` and moves past it, if all of it is there.
pub(super) fn escape(text: &[u8], at: &mut usize) -> Result<Option<char>, Problem> {
    const INVALID: Problem = Problem::Expected("a valid escape");
    let unit = |digits: &[u8]| {
        digits
            .iter()
            .try_fold(0, |sum, digit| Some(sum << 4 | char::from(*digit).to_digit(16)? as u16))
            .ok_or(INVALID)
    };
    let (letter, length) = match text[*at..] {
        [b'\\', b'u', a, b, c, d, ref rest @ ..] => match (unit(&[a, b, c, d])?, rest) {
            (high @ 0xD800..0xDC00, &[b'\\', b'u', e, f, g, h, ..]) => {
                (char::decode_utf16([high, unit(&[e, f, g, h])?]).next().and_then(Result::ok), 12)
            }
            (0xD800..0xDC00, [] | [b'\\'] | [b'\\', b'u', ..]) => return Ok(None),
            (single, _) => (char::from_u32(single.into()), 6),
        },
        [b'\\'] | [b'\\', b'u', ..] => return Ok(None),
        [b'\\', short, ..] => (br#""\/bfnrt"#.iter().position(|known| *known == short).map(|index| b"\"\\/\x08\x0c\n\r\t"[index].into()), 2),
        _ => return Err(Problem::Expected("an escape such as \\n")),
    };
    let letter = letter.ok_or(INVALID)?;
    *at += length;
    Ok(Some(letter))
}

/// Unescapes a string, given with its quotes, that the lexer has already accepted.
#[inline]
pub fn unquote(quoted: &str, has_escapes: bool) -> Cow<'_, str> {
    if !has_escapes {
        return Cow::Borrowed(&quoted[1..quoted.len() - 1]);
    }
    let mut lexer = Lexer::at(0);
    let mut text = String::new();
    while let Ok(Some(token)) = lexer.next(quoted.as_bytes()) {
        match token {
            Token::Run(span) => text.push_str(&quoted[span]),
            Token::Escaped(letter) => text.push(letter),
            _ => {}
        }
    }
    Cow::Owned(text)
}

pub fn is_number(text: &str) -> bool {
    number_length(text.as_bytes()) == Ok(text.len())
}

/// The length of the number that `bytes` start with, or else the offset of the fault.
#[inline]
pub(super) fn number_length(bytes: &[u8]) -> Result<usize, usize> {
    let digits =
        |from: usize| match bytes[from..].iter().take_while(|byte| byte.is_ascii_digit()).count() {
            0 => Err(from),
            count => Ok(from + count),
        };
    let mut at = usize::from(bytes.first() == Some(&b'-'));
    at = if bytes.get(at) == Some(&b'0') { at + 1 } else { digits(at)? };
    if bytes.get(at) == Some(&b'.') {
        at = digits(at + 1)?;
    }
    if let Some(b'e' | b'E') = bytes.get(at) {
        at = digits(at + 1 + usize::from(matches!(bytes.get(at + 1), Some(b'+' | b'-'))))?;
    }
    Ok(at)
}

/// How many bytes at the start of a string need no escape. Eight bytes are tested at a time.
#[inline]
pub fn plain_length(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 0xFF;
    // Sets the top bit of each byte below `bound`. The subtraction's borrow can mark later bytes
    // too, but only the first mark is used.
    let below =
        |word: u64, bound: u8| word.wrapping_sub(ONES * u64::from(bound)) & !word & (ONES << 7);
    let equal = |word: u64, byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
    let (words, tail) = bytes.as_chunks();
    for (index, word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(*word);
        let marks = below(word, b' ') | equal(word, b'"') | equal(word, b'\\');
        if marks != 0 {
            return index * 8 + marks.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + tail.iter().take_while(|byte| !matches!(byte, b'"' | b'\\' | ..b' ')).count()
}
