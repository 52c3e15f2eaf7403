//! Finds the JSON in a text. The scan only moves forward, and never looks for an answer inside
//! something that began as a document: a part of a broken one must not pass for the whole.

use std::ops::Range;

use super::{Repair, RepairKind, thinking};
use crate::read::json::{Fault, Json, Problem};

pub(super) struct Found<'a> {
    pub(super) span: Range<usize>,
    pub(super) document: Result<(Json<'a>, Vec<Repair>), Fault>,
}

#[derive(Default)]
pub(super) struct Scan<'a> {
    pub(super) found: Vec<Found<'a>>,
    /// The think blocks, in order.
    thoughts: Vec<Range<usize>>,
    pub(super) ends_in_a_thought: bool,
}

impl<'a> Scan<'a> {
    /// Without `wants_list`, a bracket starts a document only if an object is its first item.
    pub(super) fn of(text: &'a str, wants_list: bool) -> Self {
        let (bytes, mut scan, mut at) = (text.as_bytes(), Self::default(), 0);
        while let Some(skipped) =
            bytes[at..].iter().position(|byte| matches!(byte, b'{' | b'[' | b'<'))
        {
            let start = at + skipped;
            at = match thinking::tag(&bytes[start..]) {
                Some((_, false)) => {
                    let length = thinking::end(&bytes[start..]);
                    let end = length.map_or(text.len(), |length| start + length);
                    scan.ends_in_a_thought = length.is_none();
                    scan.thoughts.push(start..end);
                    end
                }
                // Some chat templates open the block themselves, so that only its end is in the text.
                Some((length, true)) => {
                    scan = Self::default();
                    scan.thoughts.push(0..start + length);
                    start + length
                }
                None if starts_a_document(&text[start..], wants_list) => scan.document(text, start),
                None => start + 1,
            };
        }
        scan
    }

    /// Returns where it ends.
    fn document(&mut self, text: &'a str, start: usize) -> usize {
        let (end, document) = match Json::parse_loosely(text, start, 0) {
            Ok((json, end, repairs)) => (end, Ok((json, repairs))),
            Err(fault @ Fault { problem: Problem::Expected(_), .. }) => {
                let read = (fault.offset..text.len()).find(|&at| text.is_char_boundary(at));
                (balanced_end(text.as_bytes(), start).max(read.unwrap_or(text.len())), Err(fault))
            }
            Err(fault) => (text.len(), Err(fault)),
        };
        self.found.push(Found { span: start..end, document });
        end
    }

    /// The text that is not thinking.
    pub(super) fn spoken(
        &self,
        text: &'a str,
        span: Range<usize>,
    ) -> impl Iterator<Item = &'a str> {
        let inside = || {
            self.thoughts
                .iter()
                .filter(move |thought| span.start <= thought.start && thought.end <= span.end)
        };
        let (starts, ends) =
            (inside().map(|thought| thought.end), inside().map(|thought| thought.start));
        std::iter::once(span.start)
            .chain(starts)
            .zip(ends.chain([span.end]))
            .map(move |(start, end)| &text[start..end])
    }

    /// What lies around the answer at `span`.
    pub(super) fn surroundings(&self, text: &'a str, span: &Range<usize>) -> Vec<Repair> {
        let around =
            self.spoken(text, 0..span.start).chain(self.spoken(text, span.end..text.len()));
        let lines = around.flat_map(str::lines).map(str::trim).filter(|line| !line.is_empty());
        let (fence, prose) = lines.fold((false, false), |(fence, prose), line| {
            (fence || has_fence(line), prose || !is_fence(line))
        });
        [
            (!self.thoughts.is_empty(), RepairKind::ThinkBlock),
            (prose, RepairKind::Prose),
            (fence, RepairKind::CodeFence),
        ]
        .into_iter()
        .filter_map(|(is_there, kind)| is_there.then_some(Repair::new(kind)))
        .collect()
    }
}

fn has_fence(line: &str) -> bool {
    line.contains("```") || line.contains("~~~")
}

pub(crate) fn is_fence(line: &str) -> bool {
    has_fence(line) && line.trim_start_matches(['`', '~']).trim().chars().all(char::is_alphanumeric)
}

fn starts_a_document(text: &str, wants_list: bool) -> bool {
    match (text.as_bytes()[0], text[1..].trim_ascii_start().as_bytes().first()) {
        (b'{', None | Some(b'"' | b'}')) | (b'[', Some(b'{')) => true,
        // A comment is not JSON, but what follows it is inside a document.
        (b'{' | b'[', Some(b'/')) => {
            ["//", "/*"].iter().any(|mark| text[1..].trim_ascii_start().starts_with(mark))
        }
        (b'{', _) => first_key(text).is_some(),
        (b'[', None | Some(b'[' | b']' | b'"' | b'-' | b'0'..=b'9')) => wants_list,
        (b'[', _) => {
            wants_list
                && ["true", "false", "null"]
                    .iter()
                    .any(|word| text[1..].trim_ascii_start().starts_with(word))
        }
        _ => false,
    }
}

/// The first key of an object that may not be JSON, with any kind of quotes or none.
pub(super) fn first_key(object: &str) -> Option<&str> {
    const LONGEST: usize = 200;
    let rest = object.strip_prefix('{')?.trim_ascii_start();
    let end =
        rest.bytes().take(LONGEST).position(|byte| matches!(byte, b':' | b'{' | b'}' | b'\n'))?;
    let key = rest[..end].trim_end();
    let is_name = key.starts_with(['"', '\''])
        || (!key.is_empty() && key.chars().all(|letter| letter.is_alphanumeric() || letter == '_'));
    (is_name && rest.as_bytes()[end] == b':').then(|| key.trim_matches(['"', '\'']))
}

/// Where the bracket at `start` is closed, or else where the thinking that it is in or the text ends.
fn balanced_end(text: &[u8], start: usize) -> usize {
    let (mut depth, mut in_string, mut escaped) = (0usize, false, false);
    for (at, byte) in text.iter().enumerate().skip(start) {
        match byte {
            _ if std::mem::take(&mut escaped) => {}
            b'\\' => escaped = in_string,
            b'"' => in_string = !in_string,
            _ if in_string => {}
            b'<' if thinking::tag(&text[at..]).is_some_and(|(_, closes)| closes) => return at,
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return at + 1,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
    }
    text.len()
}
