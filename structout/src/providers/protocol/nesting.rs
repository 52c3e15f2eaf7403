//! Tells whether pieces of text add up to a JSON object.

use serde::de::IgnoredAny;

pub(crate) fn is_object(text: &str) -> bool {
    opens_object(text) && serde_json::from_str::<IgnoredAny>(text).is_ok()
}

pub(crate) fn opens_object(text: &str) -> bool {
    text.trim_start().starts_with('{')
}

/// The offset of the block from which on `text` is one JSON object. `starts` has the offsets of all
/// blocks but the first. Citations split an object into several blocks.
pub(crate) fn last_object(text: &str, starts: &[usize]) -> Option<usize> {
    // Each try can read the rest of the text, so their number is bounded.
    const MOST_TRIES: usize = 16;
    let openings = starts.iter().rev().copied().filter(|start| opens_object(&text[*start..]));
    openings.take(MOST_TRIES).find(|start| is_object(&text[*start..]))
}

/// Follows the braces of a text as it grows, so that no piece is read twice.
#[derive(Default)]
pub(crate) struct Nesting {
    depth: usize,
    has_opened: bool,
    is_in_string: bool,
    is_escaped: bool,
    /// How many bytes of white space outside strings the text ends in.
    blanks: usize,
    has_run_away: bool,
}

/// No layout has this much white space in a row. A model that is held to a schema can write it until
/// its token limit, as a grammar allows any amount.
const MOST_BLANKS: usize = 1000;

impl Nesting {
    pub(crate) fn push(&mut self, text: &str) {
        for byte in text.bytes() {
            let is_blank = byte.is_ascii_whitespace() && !self.is_in_string;
            self.blanks = if is_blank { self.blanks + 1 } else { 0 };
            self.has_run_away |= self.blanks > MOST_BLANKS;
            match byte {
                _ if self.is_escaped => self.is_escaped = false,
                b'\\' => self.is_escaped = self.is_in_string,
                b'"' if self.depth > 0 => self.is_in_string = !self.is_in_string,
                _ if self.is_in_string => {}
                b'{' => (self.depth, self.has_opened) = (self.depth + 1, true),
                b'}' => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
        }
    }

    pub(crate) fn has_run_away(&self) -> bool {
        self.has_run_away
    }

    /// Whether the text ends inside an object.
    pub(crate) fn is_open(&self) -> bool {
        self.depth > 0
    }

    /// Whether an object has begun and ended.
    pub(crate) fn is_closed(&self) -> bool {
        self.has_opened && self.depth == 0
    }
}
