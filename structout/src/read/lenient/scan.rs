//! Finds the JSON in a text. The scan only moves forward, and never looks for an answer inside
//! something that began as a document: a part of a broken one must not pass for the whole.

use std::ops::Range;

use structout_core::json::{self, Comments, Document, Fault, Problem, RepairKind, Repairs};
use structout_core::text::names::Likeness;

use crate::read::context::Context;
use crate::read::guide::literal;
use crate::read::placement::{self, has_fence, is_fence};
use crate::read::table::{Forms, Table};
use crate::read::{thinking, variants};

pub(super) struct Found {
    pub(super) span: Range<usize>,
    pub(super) document: Result<(Document, Repairs), Fault>,
}

#[derive(Default)]
pub(super) struct Scan {
    pub(super) found: Vec<Found>,
    /// The think blocks, in order.
    thoughts: Vec<Range<usize>>,
    pub(super) ends_in_a_thought: bool,
}

impl Scan {
    pub(super) fn of(text: &str, wanted: &Forms, context: &Context<'_>) -> Self {
        let bytes = text.as_bytes();
        let mut scan = Self::default();
        let mut at = 0;
        let may_start = |byte: &u8| *byte == b'{' || thinking::may_start(*byte);
        while let Some(skipped) = bytes[at..].iter().position(may_start) {
            let start = at + skipped;
            at = match thinking::mark(bytes, start) {
                // Some chat templates open the block themselves, so that only its end is in the text.
                Some(mark)
                    if mark.closes
                        && !thinking::is_from_a_template(mark.stem)
                        && !context.was_accepted =>
                {
                    start + mark.length
                }
                Some(mark) if mark.closes => {
                    scan = Self::default();
                    scan.thoughts.push(0..start + mark.length);
                    start + mark.length
                }
                Some(mark) => {
                    let length = thinking::end(&bytes[start..], mark.stem);
                    let end = length.map_or(text.len(), |length| start + length);
                    scan.ends_in_a_thought = length.is_none();
                    scan.thoughts.push(start..end);
                    end
                }
                None if starts_a_document(&text[start..], wanted) => {
                    scan.document(text, start, context.comments())
                }
                None => start + 1,
            };
        }
        scan
    }

    /// Reads the document at `start`, whole or broken, and returns where it ends.
    fn document(&mut self, text: &str, start: usize, comments: Comments) -> usize {
        let (end, document) = match json::parse_loosely(text, start, 0, comments) {
            Ok((document, repairs, end)) => (end, Ok((document, repairs))),
            Err(fault @ Fault { problem: Problem::Expected(_), .. }) => {
                let read = (fault.offset..text.len()).find(|&at| text.is_char_boundary(at));
                (balanced_end(text.as_bytes(), start).max(read.unwrap_or(text.len())), Err(fault))
            }
            Err(fault) => (text.len(), Err(fault)),
        };
        self.found.push(Found { span: start..end, document });
        end
    }

    pub(super) fn has_thoughts(&self) -> bool {
        !self.thoughts.is_empty()
    }

    /// The text of `span` that is outside think blocks.
    pub(super) fn spoken(&self, text: &str, span: Range<usize>) -> String {
        placement::outside(text, span, &self.thoughts)
    }

    /// The repairs for what surrounds the answer: thinking, and the prose and fences in `gaps`.
    pub(super) fn surroundings(&self, gaps: &[String]) -> Repairs {
        let lines = || gaps.iter().flat_map(|gap| gap.lines()).filter(|it| !it.trim().is_empty());
        let mut repairs = Repairs::default();
        for (is_there, kind) in [
            (self.has_thoughts(), RepairKind::ThinkBlock),
            (!lines().all(is_fence), RepairKind::Prose),
            (lines().any(has_fence), RepairKind::CodeFence),
        ] {
            if is_there {
                repairs.add(kind);
            }
        }
        repairs
    }
}

/// Whether the bracket that `text` starts with begins JSON. Unless a list is `wanted`, `[` does so
/// only if its first item is an object.
fn starts_a_document(text: &str, wanted: &Forms) -> bool {
    let Some(rest) = text.strip_prefix(['{', '[']).map(str::trim_ascii_start) else { return false };
    // A comment is not JSON, but one right after a bracket shows that a document has begun.
    if ["//", "/*", "# "].iter().any(|comment| rest.starts_with(comment)) {
        return true;
    }
    if text.starts_with('{') {
        return rest.is_empty() || rest.starts_with(['"', '}']) || first_key(text).is_some();
    }
    let word = rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next();
    let is_label = |word| {
        let labels = wanted.items.iter().flat_map(|item| &Table::of(*item).forms.labels);
        variants::find(labels.copied(), word, Likeness::Case).one().is_some()
    };
    rest.starts_with('{')
        || !wanted.items.is_empty()
            && (rest.chars().next().is_none_or(|first| "[]\"'“‘-+.0123456789".contains(first))
                || word.is_some_and(|word| literal(word).is_some() || is_label(word)))
}

/// The first key in the members of an object that may not be JSON, with any kind of quotes or none.
fn first_key(members: &str) -> Option<&str> {
    const LONGEST: usize = 200;
    const QUOTES: [char; 6] = ['"', '\'', '“', '”', '‘', '’'];
    let rest = members.strip_prefix('{').unwrap_or(members).trim_ascii_start();
    let end =
        rest.bytes().take(LONGEST).position(|byte| matches!(byte, b':' | b'{' | b'}' | b'\n'))?;
    let key = rest[..end].trim_end();
    let is_name = key.starts_with(QUOTES)
        || (!key.is_empty() && key.chars().all(|it| it.is_alphanumeric() || "_-$".contains(it)));
    (is_name && rest.as_bytes()[end] == b':').then(|| key.trim_matches(QUOTES))
}

/// The offset past the bracket that closes the one at `start`, or else the end of the think block
/// or of the text.
fn balanced_end(text: &[u8], start: usize) -> usize {
    let mut depth = 0usize;
    let mut in_string = false;
    let mut escaped = false;
    for (at, byte) in text.iter().enumerate().skip(start) {
        match byte {
            _ if std::mem::take(&mut escaped) => {}
            b'\\' => escaped = in_string,
            b'"' => in_string = !in_string,
            _ if in_string => {}
            _ if at > start && thinking::mark(text, at).is_some_and(|mark| mark.closes) => {
                return at;
            }
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return at + 1,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
    }
    text.len()
}
