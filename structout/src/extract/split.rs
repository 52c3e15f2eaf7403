//! Cuts a text into parts, each with its context.

use std::ops::Range;

use text_splitter::{ChunkConfig, TextSplitter};

const LEAST_CONTEXT: usize = 1000;
const MOST_CONTEXT: usize = 2000;
/// A model that gives the items of the context too needs less of it, if its answer is to get shorter.
const LEAST_CONTEXT_OF_A_HALF: usize = 500;
/// A part of no more characters is not halved.
const SMALLEST_PART: usize = 100;
/// Context gives up no more characters than this to end between words, as some scripts have few spaces.
const LONGEST_WORD: usize = 40;

/// A part of the text, in bytes.
#[derive(Clone)]
pub(super) struct Part {
    pub(super) own: Range<usize>,
    /// The part with its context.
    pub(super) shown: Range<usize>,
    /// The model is told that the context belongs to the part, so that it gives those items too.
    pub(super) asks_for_all: bool,
    /// How many characters of context it may have on each side.
    context: usize,
}

pub(super) fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

impl Part {
    /// This part, asked for with its context.
    pub(super) fn asking_for_all(self) -> Self {
        Self { asks_for_all: true, ..self }
    }

    /// What the model is told is the part.
    pub(super) fn asked(&self) -> &Range<usize> {
        if self.asks_for_all { &self.shown } else { &self.own }
    }

    /// The bytes `own` as a part with no context.
    pub(super) fn alone(own: Range<usize>) -> Self {
        Self { shown: own.clone(), own, asks_for_all: false, context: 0 }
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
    Part { context: context.unwrap_or(MOST_CONTEXT), ..Part::alone(0..text.len()) }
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
            let shown =
                if context == 0 { whole_lines(text, &own) } else { widened(text, &own, context) };
            parts.push(Part { shown, own, asks_for_all: false, context });
        }
    }
    parts
}

/// `range` with the rest of any line that it cuts, as far as context goes.
fn whole_lines(text: &str, range: &Range<usize>) -> Range<usize> {
    let most = widened(text, range, MOST_CONTEXT);
    let start =
        text[most.start..range.start].rfind('\n').map_or(most.start, |at| most.start + at + 1);
    let end = text[range.end..most.end].find('\n').map_or(most.end, |at| range.end + at);
    let is_blank = |range: Range<usize>| text[range].trim().is_empty();
    let starts_a_line =
        text[range.clone()].starts_with(['\r', '\n']) || is_blank(start..range.start);
    let ends_a_line = text[range.clone()].ends_with('\n') || is_blank(range.end..end);
    (if starts_a_line { range.start } else { start })..(if ends_a_line { range.end } else { end })
}

/// `range` with up to `chars` characters on each side, which end at white space if any is near.
pub(super) fn widened(text: &str, range: &Range<usize>, chars: usize) -> Range<usize> {
    let is_space = |(_, character): &(usize, char)| character.is_whitespace();
    let before = text[..range.start].char_indices().rev().take(chars).last();
    let mut start = before.map_or(range.start, |(at, _)| at);
    if start > 0 {
        let space = text[start..range.start].char_indices().take(LONGEST_WORD).find(is_space);
        start += space.map_or(0, |(at, _)| at);
    }
    let mut end = range.end + bytes_of_first(&text[range.end..], chars);
    if end < text.len() {
        let space = text[range.end..end].char_indices().rev().take(LONGEST_WORD).find(is_space);
        end = space.map_or(end, |(at, _)| range.end + at);
    }
    start..end
}

/// The length of the first `chars` characters of `text`.
pub(super) fn bytes_of_first(text: &str, chars: usize) -> usize {
    text.char_indices().nth(chars).map_or(text.len(), |(at, _)| at)
}
