//! Reads a text's marks from left to right, one paragraph at a time.

use std::collections::HashSet;

use super::super::characters::is_word_character;
use super::emphasis::Emphasis;
use super::html::{self, Tag};
use super::{Markup, links};

/// A longer run of `*`, `_` or backticks is a rule, a blank to fill in or a masked number.
const LONGEST_DELIMITER: usize = 3;

pub(super) fn parse(text: &str) -> Markup {
    let mut parser = Parser {
        text,
        labels: links::defined_labels(text),
        paragraph: Paragraph::default(),
        open_deletion: None,
        markup: Markup::default(),
    };
    let mut start = 0;
    let mut end = 0;
    for line in text.split_inclusive('\n') {
        end += line.len();
        if line.trim_start().is_empty() || end == text.len() {
            parser.text = &text[..end];
            parser.read_paragraph(start);
            start = end;
        }
    }
    parser.markup.edits.sort_by_key(|(range, _)| range.start);
    parser.markup
}

struct Parser<'a> {
    /// The text up to the end of the current paragraph.
    text: &'a str,
    labels: HashSet<&'a str>,
    paragraph: Paragraph,
    /// Where an unclosed `<del>` starts.
    open_deletion: Option<usize>,
    markup: Markup,
}

/// The marks that are open. None of them reaches past a blank line.
#[derive(Default)]
struct Paragraph {
    start: usize,
    emphasis: Emphasis,
    /// Each `[` or `![` that is not closed: where it starts, and its length.
    brackets: Vec<(usize, usize)>,
    /// Where an unclosed `~~` starts.
    open_strike: Option<usize>,
    /// The runs of backticks that do not occur again, so that each is searched for only once.
    unclosed_code: Vec<usize>,
}

impl Parser<'_> {
    fn read_paragraph(&mut self, start: usize) {
        self.paragraph = Paragraph { start, ..Paragraph::default() };
        let mut at = start;
        while let Some(byte) = self.text.as_bytes().get(at) {
            let length = match byte {
                b'\\' => self.escape(at),
                b'&' => self.entity(at),
                b'<' => self.tag(at),
                b'`' => self.code(at),
                b'*' | b'_' => self.emphasis(at),
                b'~' => self.strike(at),
                b'[' | b'!' => self.open_link(at),
                b']' => self.close_link(at),
                b'#' | b'>' => self.line_prefix(at),
                _ => None,
            };
            at += length.unwrap_or(1);
        }
    }

    /// How many times the byte at `at` occurs in a row.
    fn run_length(&self, at: usize) -> usize {
        let bytes = &self.text.as_bytes()[at..];
        bytes.iter().take_while(|byte| **byte == bytes[0]).count()
    }

    // Each method below reads what starts at `at`, and returns how many bytes it has dealt with.

    fn escape(&mut self, at: usize) -> Option<usize> {
        let next = *self.text.as_bytes().get(at + 1)?;
        if matches!(next, b'\r' | b'\n') {
            self.markup.remove(at..at + 1);
            return Some(1);
        }
        if !next.is_ascii_punctuation() {
            return None;
        }
        self.markup.edits.push((at..at + 2, char::from(next).into()));
        Some(2)
    }

    fn entity(&mut self, at: usize) -> Option<usize> {
        let (length, decoded) = html::entity(&self.text[at..])?;
        self.markup.edits.push((at..at + length, decoded));
        self.markup.keep_whole(at..at + length);
        Some(length)
    }

    fn tag(&mut self, at: usize) -> Option<usize> {
        let (length, tag) = html::tag(&self.text[at..])?;
        let end = at + length;
        match tag {
            Tag::Style { has_attributes } => {
                self.markup.hides_words |= has_attributes;
                self.markup.remove(at..end);
            }
            Tag::LineBreak => self.markup.edits.push((at..end, "\n".to_owned())),
            Tag::Autolink => {
                self.markup.remove(at..at + 1);
                self.markup.remove(end - 1..end);
            }
            Tag::OpenDeletion => _ = self.open_deletion.get_or_insert(at),
            Tag::CloseDeletion => self.markup.keep_whole(self.open_deletion.take()?..end),
        }
        Some(length)
    }

    /// Reads a code span, in which nothing else is a mark.
    fn code(&mut self, at: usize) -> Option<usize> {
        let length = self.run_length(at);
        if length > LONGEST_DELIMITER
            || self.paragraph.unclosed_code.contains(&length)
            || self.text[..at].ends_with(is_word_character)
        {
            return Some(length);
        }
        let mut end = at + length;
        while let Some(offset) = self.text[end..].find('`') {
            let closing = end + offset;
            end = closing + self.run_length(closing);
            if end - closing == length {
                self.markup.remove(at..at + length);
                self.markup.remove(closing..end);
                return Some(end - at);
            }
        }
        self.paragraph.unclosed_code.push(length);
        Some(length)
    }

    fn emphasis(&mut self, at: usize) -> Option<usize> {
        let length = self.run_length(at);
        if length <= LONGEST_DELIMITER {
            self.paragraph.emphasis.read(self.text, at..at + length, &mut self.markup);
        }
        Some(length)
    }

    /// Reads `~~`, which stays in the text: without it, struck-out words would seem to hold.
    fn strike(&mut self, at: usize) -> Option<usize> {
        let length = self.run_length(at);
        if length == 2 {
            if let Some(start) = self.paragraph.open_strike.take() {
                self.markup.keep_whole(start..at + length);
            } else if !self.text[at + length..].starts_with(char::is_whitespace) {
                self.paragraph.open_strike = Some(at);
            }
        }
        Some(length)
    }

    fn open_link(&mut self, at: usize) -> Option<usize> {
        let length = ["[", "!["].iter().find(|mark| self.text[at..].starts_with(**mark))?.len();
        self.paragraph.brackets.push((at, length));
        Some(length)
    }

    fn close_link(&mut self, at: usize) -> Option<usize> {
        let (start, opening_length) = self.paragraph.brackets.pop()?;
        if !links::can_follow(&self.text[..start]) {
            return None;
        }
        let length = 1 + links::target_length(&self.text[at + 1..], &self.labels)?;
        self.markup.remove(start..start + opening_length);
        self.markup.remove(at..at + length);
        self.markup.hides_words = true;
        Some(length)
    }

    /// Reads the `#` of a heading, or the `>` that continues a block quote.
    fn line_prefix(&mut self, at: usize) -> Option<usize> {
        let length = self.run_length(at);
        let starts_line = at == 0 || self.text[..at].ends_with('\n');
        // A `>` that starts only one line can be a "greater than".
        let continues_quote =
            at > self.paragraph.start && self.text[self.paragraph.start..].starts_with('>');
        let is_mark = self.text[at..].starts_with('#') || continues_quote;
        if starts_line && is_mark && self.text[at + length..].starts_with(char::is_whitespace) {
            self.markup.remove(at..at + length);
        }
        Some(length)
    }
}
