//! Where in a reply an answer can stand. The rule is the same for JSON and for tags, and reads
//! punctuation and lines, not words.
//!
//! A candidate is a JSON document, or a run of fields with nothing between their tags. Thinking and
//! a frame around the candidate are set aside. It is then the answer if it is:
//!
//! - the only candidate, and ends the reply after a short lead-in or none; or
//! - tags on lines of their own, where the instructions ask for them. Unless they are the only
//!   ones and end the reply, they stand between whole sentences, and nothing before them may
//!   introduce a quotation, since its end could not be seen.

use std::ops::Range;

use structout_core::text::names::{Likeness, is_like};

use super::cues;
use super::prose::{Prose, begins_anew, ends_a_clause};

/// The most characters in a lead-in, not counting white space.
const LONGEST_LEAD_IN: usize = 200;

/// The tags that can frame an answer, besides one with its type's name. Any other may frame a
/// quotation, as `<email>` does.
const FRAMES: [&str; 5] = ["answer", "json", "output", "response", "result"];

/// The labels that a fence around an answer can have too. Any other may say that it holds thinking
/// or a quotation.
const LANGUAGES: [&str; 14] = [
    "",
    "html",
    "javascript",
    "js",
    "json5",
    "jsonc",
    "plaintext",
    "py",
    "python",
    "text",
    "ts",
    "txt",
    "typescript",
    "xml",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Notation {
    Json,
    Tags,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Placement {
    Answer,
    /// It is in a Markdown block quote, and so is not the model's own statement.
    BlockQuote,
    /// It is inside a sentence, an example or a quotation, or cannot be told from one.
    Elsewhere,
}

/// The text of `span` that is outside the `skipped` ranges, which are in order.
pub(super) fn outside(text: &str, span: Range<usize>, skipped: &[Range<usize>]) -> String {
    let first = skipped.partition_point(|range| range.start < span.start);
    let mut kept = String::new();
    let mut from = span.start;
    for range in skipped[first..].iter().take_while(|range| range.end <= span.end) {
        kept.push_str(&text[from..range.start.max(from)]);
        from = from.max(range.end);
    }
    kept + &text[from..span.end]
}

/// Places each candidate, given the text before, between and after them. `output` is the name of
/// the answer's type.
pub(super) fn of(gaps: &[String], output: &str, notation: Notation) -> Vec<Placement> {
    let mut placements = Vec::new();
    let mut earlier = Prose::default();
    let mut before = gaps[0].as_str();
    let mut has_rival = false;
    for (index, after) in gaps.iter().enumerate().skip(1) {
        let around = Surroundings::new(before, after, output);
        earlier.add(around.before, |name| is_a_frame(name, output));
        let is_first = index == 1;
        let ends_the_reply = index + 1 == gaps.len() && around.after.trim().is_empty();
        let line = around.line_before(is_first);
        let starts_a_line = line.is_some_and(is_blank_or_markup);

        let ends_a_short_reply = is_first
            && ends_the_reply
            && earlier.length <= LONGEST_LEAD_IN
            && (starts_a_line || line.is_some_and(is_a_whole_lead_in));
        let is_indented =
            line.is_some_and(|line| line.starts_with("    ") || line.starts_with('\t'));
        let is_among_prose = !earlier.has_introduction && !earlier.is_in_a_sentence;
        let has_its_own_lines = notation == Notation::Tags
            && starts_a_line
            && around.ends_a_line()
            && !around.is_fenced
            && ((!has_rival && ends_the_reply)
                || (is_among_prose && !is_indented && begins_anew(around.after)));

        placements.push(if line.is_some_and(is_in_a_block_quote) {
            Placement::BlockQuote
        } else if (ends_a_short_reply || has_its_own_lines)
            && !earlier.is_in_a_quotation()
            && !continues_a_block_quote(around.before)
            && !cues::veto(around.before, around.after)
        {
            Placement::Answer
        } else {
            Placement::Elsewhere
        });
        has_rival |= placements.last() != Some(&Placement::BlockQuote);
        before = around.after;
    }
    placements
}

/// Whether what follows `text` is on a line of a Markdown block quote.
pub(super) fn is_in_a_block_quote(text: &str) -> bool {
    text.rsplit('\n').next().is_some_and(|line| line.trim_start().starts_with('>'))
}

/// Whether the line before is in a block quote, which in Markdown goes on until a blank line.
fn continues_a_block_quote(text: &str) -> bool {
    text.rsplit_once('\n').is_some_and(|(earlier, _)| is_in_a_block_quote(earlier))
}

/// Whether a tag of this name can frame the answer.
pub(super) fn is_a_frame(name: &str, output: &str) -> bool {
    FRAMES.iter().chain([&output]).any(|frame| is_like(frame, name, Likeness::Spacing))
}

pub(super) fn has_fence(line: &str) -> bool {
    line.contains("```") || line.contains("~~~")
}

pub(super) fn is_fence(line: &str) -> bool {
    has_fence(line) && is_a_fences_label(line.trim().trim_start_matches(['`', '~']))
}

fn is_a_fences_label(label: &str) -> bool {
    LANGUAGES.iter().chain(&FRAMES).any(|known| known.eq_ignore_ascii_case(label.trim()))
}

/// The text on either side of a candidate, without the candidate's frame.
struct Surroundings<'a> {
    before: &'a str,
    after: &'a str,
    is_fenced: bool,
}

impl<'a> Surroundings<'a> {
    fn new(before: &'a str, after: &'a str, output: &str) -> Self {
        let mut around = Self { before, after, is_fenced: false };
        // A fence can be inside the tags that frame an answer, or around them.
        around.remove_tags(output);
        around.remove_fence();
        around.remove_tags(output);
        around
    }

    fn remove_tags(&mut self, output: &str) {
        // A chat template's token, such as `<|END_RESPONSE|>`, and XML's declaration frame it too.
        let is_frame = |inside: &str| {
            let name = inside.split_whitespace().next().unwrap_or_default();
            inside.starts_with(['|', '?']) || is_a_frame(name, output)
        };
        while let Some(rest) = self.before.trim_end().strip_suffix('>')
            && let Some((before, inside)) = rest.rsplit_once('<')
            && is_frame(inside)
        {
            self.before = before;
        }
        while let Some(rest) = self.after.trim_start().strip_prefix('<')
            && let Some((inside, after)) = rest.split_once('>')
            && is_frame(inside)
        {
            self.after = after;
        }
    }

    /// Either half of a fence can be missing, after a prefill or a stop sequence.
    fn remove_fence(&mut self) {
        const MARKS: [char; 2] = ['`', '~'];
        let unlabelled = self.before.trim_end().trim_end_matches(char::is_alphanumeric);
        let unlabelled = unlabelled.trim_end_matches(' ');
        let before = unlabelled.trim_end_matches(MARKS);
        let after = self.after.trim_start().trim_start_matches(MARKS);
        let opening = &unlabelled[before.len()..];
        let is_closed = self.after.trim_start().starts_with(MARKS);
        let is_only_closed = is_closed && self.before.trim().is_empty() && after.trim().is_empty();
        let is_opened = match opening {
            "`" => is_closed && self.before.ends_with('`'),
            _ if !is_a_fences_label(&self.before[unlabelled.len()..]) => false,
            _ => has_fence(opening) && (is_closed || after.is_empty()),
        };
        if is_opened {
            self.before = before;
        }
        if is_opened || is_only_closed {
            self.after = after;
            self.is_fenced = true;
        }
    }

    /// What precedes the candidate on its line, or `None` if an earlier candidate is on that line.
    fn line_before(&self, is_first: bool) -> Option<&'a str> {
        match self.before.rsplit_once('\n') {
            Some((_, line)) => Some(line),
            None => is_first.then_some(self.before),
        }
    }

    fn ends_a_line(&self) -> bool {
        self.after.lines().next().is_none_or(is_blank_or_markup)
    }
}

/// Whether a part of a line has no text outside whole elements, as in `<note>Fine.</note>`.
fn is_blank_or_markup(line: &str) -> bool {
    let line = line.trim();
    line.is_empty() || (line.starts_with('<') && line.ends_with('>'))
}

/// Whether what precedes a candidate on its line is a sentence or a label, as a list's `1.` is not.
fn is_a_whole_lead_in(line: &str) -> bool {
    line.contains(char::is_alphabetic) && ends_a_clause(line)
}
