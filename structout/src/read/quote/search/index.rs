//! A source, prepared for searching both as it is written and as a reader sees it.

use std::ops::Range;

use super::boundaries::Boundaries;
use super::characters::is_combining;
use super::fold::{LINE_BREAKS, fold, is_gap};
use super::markup::Markup;
use super::rewrite::Rewritten;
use super::scan::{Filter, Matches, Pattern, scan};
use super::signs::Layout;
use crate::read::quote::occurrence::Extent;

pub(in crate::read::quote) struct Index {
    markup: Markup,
    written: View,
    /// The source without its markup, if it has any.
    rendered: Option<View>,
}

struct View {
    /// The text that was folded, unless that is the source itself.
    rendering: Option<Rewritten>,
    folded: Rewritten,
    boundaries: Boundaries,
}

impl Index {
    pub(in crate::read::quote) fn new(source: &str) -> Self {
        let markup = Markup::of(source);
        let rendered = markup.render(source).map(|rendering| View::new(source, Some(rendering)));
        Self { markup, written: View::new(source, None), rendered }
    }

    /// The occurrences of the patterns in each view of the source.
    pub(super) fn search(&self, patterns: &[Pattern<'_>], extent: Extent) -> Vec<Matches> {
        let views = [&self.written].into_iter().chain(&self.rendered);
        let search =
            |view: &View| scan(&view.folded.text, patterns, &Edges { index: self, view, extent });
        views.map(search).collect()
    }

    /// Whether a reader sees a word begin or end at the offset `at` of the source. None does before
    /// the `5` of `&minus;5`.
    fn is_visible_boundary(&self, at: usize) -> bool {
        !self.markup.is_divided_at(at)
            && self.rendered.as_ref().is_none_or(|view| view.boundaries.contains(view.offset(at)))
    }
}

impl View {
    fn new(source: &str, rendering: Option<Rewritten>) -> Self {
        let text = rendering.as_ref().map_or(source, |rendering| &rendering.text);
        let folded = fold(text);
        let boundaries = Boundaries::new(&folded.text, &Lines { text, folded: &folded });
        Self { rendering, folded, boundaries }
    }

    fn source_range(&self, folded: Range<usize>) -> Range<usize> {
        let range = self.folded.original_range(folded);
        match &self.rendering {
            Some(rendering) => rendering.original_range(range),
            None => range,
        }
    }

    /// Where the offset `at` of the source is in the folded text.
    fn offset(&self, at: usize) -> usize {
        let at = self.rendering.as_ref().map_or(at, |rendering| rendering.rewritten_offset(at));
        self.folded.rewritten_offset(at)
    }
}

/// A text with its folded form.
struct Lines<'a> {
    text: &'a str,
    folded: &'a Rewritten,
}

impl Layout for Lines<'_> {
    fn is_bullet(&self, at: usize) -> bool {
        let (before, rest) = self.text.split_at(self.folded.original_range(at..at + 1).start);
        let is_indent = |letter| letter == '>' || is_gap(letter) && !LINE_BREAKS.contains(&letter);
        let before = before.trim_end_matches(is_indent);
        (before.is_empty() || before.ends_with(LINE_BREAKS))
            && rest.strip_prefix('-').is_some_and(|item| item.starts_with(char::is_whitespace))
    }

    fn separates(&self, gap: Range<usize>) -> bool {
        if gap.is_empty() {
            return false;
        }
        let gap = &self.text[self.folded.original_range(gap)];
        gap.contains('\t') || gap.matches('\n').nth(1).is_some()
    }
}

/// Accepts a match in one view by where it begins and ends.
struct Edges<'a> {
    index: &'a Index,
    view: &'a View,
    extent: Extent,
}

impl Filter for Edges<'_> {
    fn can_end_at(&self, at: usize) -> bool {
        match self.extent {
            Extent::WholeWords => self.view.boundaries.contains(at),
            // Folding splits `é` into `e` and its accent, and `cafe` is not in `café`.
            Extent::AnyPart => !self.view.folded.text[at..].starts_with(is_combining),
        }
    }

    fn accept(&self, folded: Range<usize>) -> Option<Range<usize>> {
        let starts_word = self.view.boundaries.contains(folded.start);
        let range = self.view.source_range(folded);
        let is_whole = starts_word
            && self.index.is_visible_boundary(range.start)
            && self.index.is_visible_boundary(range.end);
        (is_whole || self.extent == Extent::AnyPart).then_some(range)
    }
}
