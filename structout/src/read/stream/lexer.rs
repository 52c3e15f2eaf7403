//! Splits JSON into tokens as it arrives. It stops where the text does and goes on from there, so
//! no byte is read twice.

use std::ops::Range;

use crate::read::json::{DEEPEST, Problem, is_special, number_length};

pub(super) enum Token {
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
enum State {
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

pub(super) struct Lexer {
    pub(super) at: usize,
    state: State,
    /// Where the key, number or word that is being read starts.
    start: usize,
    has_escapes: bool,
    depth: usize,
    /// A bit for each open bracket, set for an object.
    objects: u128,
}

/// `Ok(None)` is a need for more text. After an error, `at` is its offset.
type Lexed = Result<Option<Token>, Problem>;

impl Lexer {
    /// Reads the one value at `at`.
    pub(super) fn at(at: usize) -> Self {
        Self { at, state: State::Value, start: at, has_escapes: false, depth: 0, objects: 0 }
    }

    pub(super) fn is_done(&self) -> bool {
        self.depth == 0 && self.state == State::AfterValue
    }

    #[inline]
    pub(super) fn is_in_string(&self) -> bool {
        self.state == State::InString
    }

    #[inline]
    pub(super) fn next(&mut self, text: &[u8]) -> Lexed {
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
                    (self.state, self.start, self.has_escapes) = (State::InKey, self.at, false);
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
        // A number or a word is read from its first byte, which keeps the loop from stopping here.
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
    fn end(&mut self, at: usize) -> Option<Token> {
        (self.state, self.at) = (State::AfterValue, at);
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
            Ok(self.escape(text)?.map(Token::Escaped))
        }
    }

    #[inline]
    fn key(&mut self, text: &[u8]) -> Lexed {
        loop {
            self.skip_plain(text);
            match text.get(self.at) {
                Some(b'"') => break,
                Some(_) if self.escape(text)?.is_some() => self.has_escapes = true,
                _ => return Ok(None),
            }
        }
        (self.state, self.at) = (State::Colon, self.at + 1);
        Ok(Some(Token::Key(self.start..self.at, self.has_escapes)))
    }

    /// Reads the escape at `at`, if all of it is there.
    fn escape(&mut self, text: &[u8]) -> Result<Option<char>, Problem> {
        const INVALID: Problem = Problem::Expected("a valid escape");
        let unit = |digits: &[u8]| {
            digits
                .iter()
                .try_fold(0, |sum, digit| Some(sum << 4 | char::from(*digit).to_digit(16)? as u16))
                .ok_or(INVALID)
        };
        let (letter, length) = match text[self.at..] {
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
        self.at += length;
        Ok(Some(letter))
    }

    #[inline]
    fn number(&mut self, text: &[u8]) -> Lexed {
        let is_part = |byte: &&u8| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E');
        self.at += text[self.at..].iter().take_while(is_part).count();
        if self.at == text.len() {
            return Ok(None);
        }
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

/// How many bytes at the start stand for themselves in a string. It tests eight at a time.
#[inline]
pub(super) fn plain_length(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 0xFF;
    // Marks each byte that is below `bound`. A borrow can mark others, but only after the first.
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
    words.len() * 8 + tail.iter().take_while(|byte| !is_special(**byte)).count()
}
