//! Cuts a text into parts, each with its context.

use std::ops::Range;

use text_splitter::{ChunkConfig, TextSplitter};

const LEAST_CONTEXT: usize = 1000;
const MOST_CONTEXT: usize = 2000;
/// A model that gives the items of the context too needs less of it, if its answer is to get shorter.
const LEAST_CONTEXT_OF_A_HALF: usize = 500;
/// A part of no more characters is not halved.
const SMALLEST_PART: usize = 100;

/// A part of the text, in bytes.
#[derive(Clone)]
pub(super) struct Part {
    pub(super) own: Range<usize>,
    /// The part with its context.
    pub(super) shown: Range<usize>,
    /// How many characters of context it may have on each side.
    context: usize,
}

/// Where a place is, as a part sees it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Before,
    Own,
    After,
}

impl Part {
    pub(super) fn side_of(&self, place: &Range<usize>) -> Side {
        match place.start {
            start if start < self.own.start => Side::Before,
            start if start < self.own.end => Side::Own,
            _ => Side::After,
        }
    }

    pub(super) fn showing(&self, shown: Range<usize>) -> Self {
        Self { shown, ..self.clone() }
    }

    /// Two or three smaller parts, or `None` if this one is as small as a part gets.
    pub(super) fn halves(&self, text: &str) -> Option<Vec<Self>> {
        let chars = text[self.own.clone()].chars().count();
        // Room for a little over half lets the cut fall between paragraphs.
        let size = chars * 3 / 5;
        let context = self.context.min(LEAST_CONTEXT_OF_A_HALF.max(size / 2));
        (chars > SMALLEST_PART).then(|| cut(text, self.own.clone(), size, context))
    }
}

/// The parts of `text`, each of at most `size` characters.
pub(super) fn parts(text: &str, size: usize, context: Option<usize>) -> Vec<Part> {
    cut(text, 0..text.len(), size, context.unwrap_or((size / 4).clamp(LEAST_CONTEXT, MOST_CONTEXT)))
}

/// The whole of `text` as one part.
pub(super) fn whole(text: &str, context: Option<usize>) -> Part {
    Part { own: 0..text.len(), shown: 0..text.len(), context: context.unwrap_or(MOST_CONTEXT) }
}

/// Blank stretches are in no part.
fn cut(text: &str, range: Range<usize>, size: usize, context: usize) -> Vec<Part> {
    let splitter = TextSplitter::new(ChunkConfig::new(size).with_trim(false));
    let mut parts = Vec::new();
    let mut start = range.start;
    while start < range.end {
        // The splitter looks through all that it is given, so it gets only a little more than a part.
        let rest = &text[start..range.end];
        let near = &rest[..bytes_of_first(rest, size.saturating_mul(2))];
        let length = splitter.chunks(near).next().map_or(near.len(), str::len);
        let own = start..start + length;
        start = own.end;
        if !text[own.clone()].trim().is_empty() {
            parts.push(Part { shown: widened(text, &own, context), own, context });
        }
    }
    parts
}

/// `range` with up to `chars` characters on each side, which end at white space if they have any.
pub(super) fn widened(text: &str, range: &Range<usize>, chars: usize) -> Range<usize> {
    let before = text[..range.start].char_indices().rev().take(chars).last();
    let mut start = before.map_or(range.start, |(at, _)| at);
    if start > 0 {
        start += text[start..range.start].find(char::is_whitespace).unwrap_or(0);
    }
    let mut end = range.end + bytes_of_first(&text[range.end..], chars);
    if end < text.len() {
        end = text[range.end..end].rfind(char::is_whitespace).map_or(end, |at| range.end + at);
    }
    start..end
}

/// The length of the first `chars` characters of `text`.
pub(super) fn bytes_of_first(text: &str, chars: usize) -> usize {
    text.char_indices().nth(chars).map_or(text.len(), |(at, _)| at)
}
