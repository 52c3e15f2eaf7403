//! JSON as it was written: keys in order and repeated, and numbers with all their digits.
//! `serde_json::Value` keeps none of these.

use std::borrow::Cow;

use super::lenient::{self, Repair, RepairKind};
use crate::shape::rule::Number;
use crate::validate::{Rule, Step, Violations, push_step};

/// How deep lists and objects can nest, which is as deep as serde_json reads.
pub(crate) const DEEPEST: usize = 127;

#[derive(Clone, PartialEq)]
pub(crate) enum Json<'a> {
    Null,
    Bool(bool),
    Number(&'a str),
    Text(Cow<'a, str>),
    List(Vec<Json<'a>>),
    Object(Vec<Entry<'a>>),
}

pub(crate) type Entry<'a> = (Cow<'a, str>, Json<'a>);

/// Where text stops being JSON.
pub(crate) struct Fault {
    pub(crate) offset: usize,
    pub(crate) pointer: String,
    pub(crate) problem: Problem,
}

#[derive(Clone, Copy)]
pub(crate) enum Problem {
    Expected(&'static str),
    Ended,
    TooDeep,
}

impl Fault {
    fn under(mut self, step: Step<'_>) -> Self {
        let mut pointer = String::new();
        push_step(&mut pointer, step);
        self.pointer.insert_str(0, &pointer);
        self
    }
}

impl From<Fault> for Violations {
    fn from(Fault { offset, pointer, problem }: Fault) -> Self {
        let (rule, message) = match problem {
            Problem::Expected(what) => (
                Rule::Syntax,
                format!("must be valid JSON, but {what} was expected at byte {offset}"),
            ),
            Problem::Ended => {
                (Rule::Syntax, format!("must be complete JSON, but the text ends at byte {offset}"))
            }
            Problem::TooDeep => {
                (Rule::Nesting, format!("must not nest more than {DEEPEST} levels deep"))
            }
        };
        Self::one(pointer, rule, message)
    }
}

impl<'a> Json<'a> {
    pub(crate) fn parse(text: &'a str) -> Result<Self, Fault> {
        let mut parser = Parser::strict(text);
        let json = parser.value(0)?;
        match parser.peek() {
            None => Ok(json),
            Some(_) => Err(parser.expected("the end")),
        }
    }

    /// Reads the value at `start`, `depth` levels down, through trailing commas. Also returns its end.
    pub(crate) fn parse_loosely(
        text: &'a str,
        start: usize,
        depth: usize,
    ) -> Result<(Self, usize, Vec<Repair>), Fault> {
        let mut parser = Parser { text, at: start, repairs: Some(Vec::new()) };
        let json = parser.value(depth)?;
        Ok((json, parser.at, parser.repairs.unwrap_or_default()))
    }

    /// Equality, whatever the order of keys and the spelling of numbers.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        fn sorted<'e, 'a>(entries: &'e [Entry<'a>]) -> Vec<&'e Entry<'a>> {
            let mut entries: Vec<_> = entries.iter().collect();
            entries.sort_by(|a, b| a.0.cmp(&b.0));
            entries
        }
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => {
                a == b
                    || Number::parse(a)
                        .zip(Number::parse(b))
                        .is_some_and(|(a, b)| a.compare(b).is_eq())
            }
            (Self::List(a), Self::List(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.is_same(b))
            }
            (Self::Object(a), Self::Object(b)) => {
                a.len() == b.len()
                    && sorted(a)
                        .into_iter()
                        .zip(sorted(b))
                        .all(|(a, b)| a.0 == b.0 && a.1.is_same(&b.1))
            }
            _ => self == other,
        }
    }

    /// The text of a string that is known to be valid, given with its quotes.
    pub(crate) fn unquote(quoted: &'a str) -> Cow<'a, str> {
        Parser::strict(quoted).string().unwrap_or_default()
    }

    /// What kind of value it is, for a message.
    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "a boolean",
            Self::Number(_) => "a number",
            Self::Text(_) => "a string",
            Self::List(_) => "a list",
            Self::Object(_) => "an object",
        }
    }

    pub(crate) fn write(&self, out: &mut String) {
        match self {
            Self::Null => out.push_str("null"),
            Self::Bool(value) => out.push_str(if *value { "true" } else { "false" }),
            Self::Number(digits) => out.push_str(digits),
            Self::Text(text) => write_string(text, out),
            Self::List(items) => {
                out.push('[');
                for item in items {
                    item.write(out);
                    out.push(',');
                }
                close(']', out);
            }
            Self::Object(entries) => {
                out.push('{');
                for (key, value) in entries {
                    write_key(key, out);
                    value.write(out);
                    out.push(',');
                }
                close('}', out);
            }
        }
    }
}

pub(crate) fn write_string(text: &str, out: &mut String) {
    if text.bytes().any(is_special) {
        out.push_str(&serde_json::to_string(text).expect("any string can be written"));
    } else {
        out.extend(["\"", text, "\""]);
    }
}

pub(crate) fn write_key(key: &str, out: &mut String) {
    write_string(key, out);
    out.push(':');
}

/// Ends a list or an object whose members were each written with a comma after them.
pub(crate) fn close(bracket: char, out: &mut String) {
    if out.ends_with(',') {
        out.pop();
    }
    out.push(bracket);
}

/// Whether a byte cannot stand for itself in a string.
#[inline]
pub(crate) fn is_special(byte: u8) -> bool {
    matches!(byte, b'"' | b'\\' | ..b' ')
}

/// The length of the JSON number that `bytes` start with, or else the offset of the fault.
pub(crate) fn number_length(bytes: &[u8]) -> Result<usize, usize> {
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

struct Parser<'a> {
    text: &'a str,
    at: usize,
    /// `Some` where trailing commas are read through.
    repairs: Option<Vec<Repair>>,
}

impl<'a> Parser<'a> {
    fn strict(text: &'a str) -> Self {
        Self { text, at: 0, repairs: None }
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// The next byte that is not white space.
    fn peek(&mut self) -> Option<u8> {
        while let [b' ' | b'\n' | b'\r' | b'\t', ..] = self.rest() {
            self.at += 1;
        }
        self.rest().first().copied()
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    fn expected(&self, what: &'static str) -> Fault {
        let problem = if self.rest().is_empty() { Problem::Ended } else { Problem::Expected(what) };
        Fault { offset: self.at, pointer: String::new(), problem }
    }

    fn value(&mut self, depth: usize) -> Result<Json<'a>, Fault> {
        match self.peek() {
            Some(b'[' | b'{') if depth >= DEEPEST => {
                Err(Fault { offset: self.at, pointer: String::new(), problem: Problem::TooDeep })
            }
            Some(b'[') => self.list(depth + 1),
            Some(b'{') => self.object(depth + 1),
            Some(b'"') => self.string().map(Json::Text),
            Some(b'-' | b'0'..=b'9') => self.number(),
            Some(b't') => self.word("true", Json::Bool(true)),
            Some(b'f') => self.word("false", Json::Bool(false)),
            _ => self.word("null", Json::Null),
        }
    }

    fn word(&mut self, word: &str, json: Json<'a>) -> Result<Json<'a>, Fault> {
        let shared = self.rest().iter().zip(word.bytes()).take_while(|(a, b)| *a == b).count();
        self.at += shared;
        if shared == word.len() { Ok(json) } else { Err(self.expected("a value")) }
    }

    fn number(&mut self) -> Result<Json<'a>, Fault> {
        let start = self.at;
        let length = number_length(self.rest());
        let (Ok(advance) | Err(advance)) = length;
        self.at += advance;
        length
            .map(|_| Json::Number(&self.text[start..self.at]))
            .map_err(|_| self.expected("a digit"))
    }

    fn string(&mut self) -> Result<Cow<'a, str>, Fault> {
        let start = self.at;
        let mut escaped = false;
        self.at += 1;
        loop {
            self.at += self.rest().iter().take_while(|byte| !is_special(**byte)).count();
            match self.rest() {
                [b'"', ..] => break,
                [b'\\', after @ ..] => self.at += 1 + usize::from(!after.is_empty()),
                _ => return Err(self.expected("an escape such as \\n")),
            }
            escaped = true;
        }
        self.at += 1;
        if !escaped {
            return Ok(Cow::Borrowed(&self.text[start + 1..self.at - 1]));
        }
        serde_json::from_str(&self.text[start..self.at]).map(Cow::Owned).map_err(|error| {
            self.at = start + error.column().saturating_sub(1);
            self.expected("a valid escape")
        })
    }

    /// Reads members up to `closing`.
    fn members<T>(
        &mut self,
        closing: u8,
        mut member: impl FnMut(&mut Self, usize) -> Result<T, Fault>,
    ) -> Result<Vec<T>, Fault> {
        self.at += 1;
        let mut members = Vec::new();
        if self.eat(closing) {
            return Ok(members);
        }
        loop {
            members.push(member(self, members.len())?);
            if self.eat(closing) {
                return Ok(members);
            }
            if !self.eat(b',') {
                return Err(self.expected(if closing == b']' {
                    "`,` or `]`"
                } else {
                    "`,` or `}`"
                }));
            }
            if self.repairs.is_some() && self.eat(closing) {
                self.repairs.get_or_insert_default().push(Repair::new(RepairKind::TrailingComma));
                return Ok(members);
            }
        }
    }

    fn list(&mut self, depth: usize) -> Result<Json<'a>, Fault> {
        self.members(b']', |parser, index| parser.member(depth, Step::Index(index))).map(Json::List)
    }

    fn object(&mut self, depth: usize) -> Result<Json<'a>, Fault> {
        let entries = self.members(b'}', |parser, _| {
            if parser.peek() != Some(b'"') {
                return Err(parser.expected("a key in double quotes"));
            }
            let key = parser.string()?;
            if !parser.eat(b':') {
                return Err(parser.expected("`:`"));
            }
            let value = parser.member(depth, Step::Key(&key))?;
            Ok((key, value))
        });
        entries.map(Json::Object)
    }

    fn member(&mut self, depth: usize, step: Step<'_>) -> Result<Json<'a>, Fault> {
        let mark = self.repairs.as_ref().map_or(0, Vec::len);
        let value = self.value(depth);
        if let Some(repairs) = &mut self.repairs {
            lenient::nest(&mut repairs[mark..], step);
        }
        match value {
            // A number that the text ends in may itself be cut off.
            Ok(Json::Number(_)) if self.rest().is_empty() => {
                Err(self.expected("a digit").under(step))
            }
            value => value.map_err(|fault| fault.under(step)),
        }
    }
}
