//! Finds the inline Markdown and HTML that converters put in a text.
//!
//! A source is not known to be Markdown, so this is stricter than CommonMark, which reads `2*3*4` as
//! `234`. What is not clearly a mark stays in the text.

mod emphasis;
mod html;
mod links;
mod parser;

use std::ops::Range;

use super::rewrite::Rewritten;

#[derive(Default)]
pub(super) struct Markup {
    /// Each mark's bytes and what a reader sees in its place, in order.
    edits: Vec<(Range<usize>, String)>,
    /// Entities and struck-out text, which mean something else if only a part is quoted. They are in
    /// order and do not overlap.
    indivisible: Vec<Range<usize>>,
    /// Whether a mark has words of its own, as the address of a link does.
    pub(super) hides_words: bool,
}

impl Markup {
    pub(super) fn of(text: &str) -> Self {
        parser::parse(text)
    }

    /// The `text` that this markup was found in, as a reader sees it. `None` if that is no different.
    pub(super) fn render(&self, text: &str) -> Option<Rewritten> {
        if self.edits.is_empty() {
            return None;
        }
        let mut rendered = Rewritten::with_capacity(text.len());
        let mut copied = 0;
        for (range, replacement) in &self.edits {
            rendered.text.push_str(&text[copied..range.start]);
            let start = rendered.text.len();
            rendered.text.push_str(replacement);
            rendered.record_change(start, range.clone());
            copied = range.end;
        }
        rendered.text.push_str(&text[copied..]);
        Some(rendered)
    }

    /// Whether the offset `at` is inside an entity or struck-out text.
    pub(super) fn is_divided_at(&self, at: usize) -> bool {
        let count = self.indivisible.partition_point(|range| range.start < at);
        self.indivisible[..count].last().is_some_and(|range| at < range.end)
    }

    fn remove(&mut self, range: Range<usize>) {
        self.edits.push((range, String::new()));
    }

    /// Adds `range`, which ends after every range so far, and takes in those that it overlaps.
    fn keep_whole(&mut self, mut range: Range<usize>) {
        while let Some(inner) = self.indivisible.pop_if(|inner| inner.end > range.start) {
            range.start = range.start.min(inner.start);
        }
        self.indivisible.push(range);
    }
}
