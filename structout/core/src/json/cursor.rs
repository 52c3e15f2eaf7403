//! Takes the tokens of a whole text one at a time, for a caller that knows which it expects.
//!
//! It accepts only what the lexer does, but it does not say what is wrong with anything else.

use super::lexer::{escape, number_length, plain_length};

/// A place in a JSON text. Each method skips the white space before its token.
pub struct Cursor<'a> {
    text: &'a str,
    at: usize,
    /// The last string that had escapes.
    unescaped: String,
}

/// The content of a string.
pub enum Content<'a, 'cursor> {
    Borrowed(&'a str),
    Unescaped(&'cursor str),
}

impl<'a> Cursor<'a> {
    #[inline]
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, unescaped: String::new() }
    }

    /// The first byte of the next token, or `None` at the end of the text.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b' ' | b'\n' | b'\r' | b'\t' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    /// How many bytes have been taken or skipped.
    pub fn position(&self) -> usize {
        self.at
    }

    /// Takes a bracket, a comma or a colon, if it comes next.
    #[inline]
    pub fn take(&mut self, punctuation: u8) -> bool {
        let is_next = self.peek() == Some(punctuation);
        if is_next {
            self.at += 1;
        }
        is_next
    }

    /// Takes `true`, `false` or `null`, if it comes next.
    #[inline]
    pub fn take_word(&mut self, word: &str) -> bool {
        self.peek();
        let is_next = self.text.as_bytes()[self.at..].starts_with(word.as_bytes());
        if is_next {
            self.at += word.len();
        }
        is_next
    }

    /// Takes a number, as it is written.
    #[inline]
    pub fn number(&mut self) -> Option<&'a str> {
        self.peek();
        let start = self.at;
        self.at += number_length(&self.text.as_bytes()[start..]).ok()?;
        self.text.get(start..self.at)
    }

    #[inline]
    pub fn string(&mut self) -> Option<Content<'a, '_>> {
        if !self.take(b'"') {
            return None;
        }
        let run = self.plain_run()?;
        if self.take_closing_quote() {
            return Some(Content::Borrowed(run));
        }
        self.unescape(run).map(Content::Unescaped)
    }

    /// Moves to the end of the text, so that no token follows.
    pub fn skip_to_end(&mut self) {
        self.at = self.text.len();
    }

    /// Takes the rest of a string whose `first_run` has ended at an escape.
    fn unescape(&mut self, first_run: &str) -> Option<&str> {
        self.unescaped.clear();
        self.unescaped.push_str(first_run);
        while !self.take_closing_quote() {
            let letter = escape(self.text.as_bytes(), &mut self.at).ok()??;
            self.unescaped.push(letter);
            let run = self.plain_run()?;
            self.unescaped.push_str(run);
        }
        Some(&self.unescaped)
    }

    #[inline]
    fn plain_run(&mut self) -> Option<&'a str> {
        let start = self.at;
        self.at += plain_length(&self.text.as_bytes()[start..]);
        self.text.get(start..self.at)
    }

    #[inline]
    fn take_closing_quote(&mut self) -> bool {
        let is_next = self.text.as_bytes().get(self.at) == Some(&b'"');
        if is_next {
            self.at += 1;
        }
        is_next
    }
}
