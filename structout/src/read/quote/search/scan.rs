//! Looks for many folded quotes in one pass over a folded text.

use std::ops::Range;

use aho_corasick::Anchored;
use aho_corasick::automaton::Automaton;
use aho_corasick::nfa::contiguous::NFA;

use super::joints::{match_start, without_joints};

/// The work that a search may do for each byte of its text and its quotes. Prose needs about one
/// step. Only a text and quotes that all repeat the same few letters come near the limit.
const STEPS_PER_BYTE: usize = 64;

pub(super) struct Pattern<'a> {
    pub(super) text: &'a str,
    /// How many occurrences are of use.
    pub(super) limit: usize,
}

/// Decides which matches count.
pub(super) trait Filter {
    /// A quick test of where a match ends, which spares comparing the quotes that end there.
    fn can_end_at(&self, at: usize) -> bool;

    /// The bytes of the source that a match stands for, if it counts.
    fn accept(&self, range: Range<usize>) -> Option<Range<usize>>;
}

pub(super) struct Matches {
    /// The first occurrences of each pattern.
    pub(super) ranges: Vec<Vec<Range<usize>>>,
    /// False if the search ran out of steps, so that a pattern can have more occurrences.
    pub(super) is_complete: bool,
}

pub(super) fn scan(text: &str, patterns: &[Pattern<'_>], filter: &impl Filter) -> Matches {
    let bytes = |it: &Pattern<'_>| it.text.len().saturating_mul(it.limit);
    let quoted_bytes = patterns.iter().map(bytes).fold(0, usize::saturating_add);
    let mut scanner = Scanner {
        text,
        patterns,
        ranges: vec![Vec::new(); patterns.len()],
        steps_left: text.len().saturating_add(quoted_bytes).saturating_mul(STEPS_PER_BYTE),
    };
    let is_complete = loop {
        match scanner.pass(filter) {
            Some(Pass::Finished) => break true,
            Some(Pass::Restart) => {}
            None => break false,
        }
    };
    Matches { ranges: scanner.ranges, is_complete }
}

enum Pass {
    Finished,
    /// Patterns that have reached their limit keep matching, as `a`, `a a` and `a a a` do in a row
    /// of that word. The next pass leaves them out.
    Restart,
}

struct Scanner<'a> {
    text: &'a str,
    patterns: &'a [Pattern<'a>],
    ranges: Vec<Vec<Range<usize>>>,
    steps_left: usize,
}

impl Scanner<'_> {
    /// Searches for the patterns that are below their limit. Returns `None` if it has to give up.
    fn pass(&mut self, filter: &impl Filter) -> Option<Pass> {
        let open = Vec::from_iter((0..self.patterns.len()).filter(|index| !self.is_full(*index)));
        let automaton = self.automaton(&open)?;
        let mut state = automaton.start_state(Anchored::No).ok()?;
        let mut unfilled = open.len();
        let mut spare_repeats = self.text.len();
        for (at, byte) in without_joints(self.text) {
            if unfilled == 0 {
                break;
            }
            state = automaton.next_state(Anchored::No, state, byte);
            if !automaton.is_match(state) || !filter.can_end_at(at + 1) {
                continue;
            }
            for hit in 0..automaton.match_len(state) {
                let index = open[automaton.match_pattern(state, hit).as_usize()];
                if !self.is_full(index) {
                    self.try_match(index, at + 1, filter)?;
                    unfilled -= usize::from(self.is_full(index));
                } else if spare_repeats > 0 {
                    spare_repeats -= 1;
                } else {
                    self.spend(self.text.len())?;
                    return Some(Pass::Restart);
                }
            }
        }
        Some(Pass::Finished)
    }

    fn automaton(&mut self, open: &[usize]) -> Option<NFA> {
        let mut keys = Vec::new();
        for index in open {
            let text = self.patterns[*index].text;
            self.spend(text.len())?;
            keys.push(Vec::from_iter(without_joints(text).map(|(_, byte)| byte)));
        }
        // This fails only past two thousand million states.
        NFA::builder().prefilter(false).build(keys).ok()
    }

    fn try_match(&mut self, index: usize, end: usize, filter: &impl Filter) -> Option<()> {
        let quote = self.patterns[index].text;
        self.spend(quote.len())?;
        let range = match_start(self.text, end, quote).and_then(|start| filter.accept(start..end));
        // After a restart, the first occurrences are met again.
        let found = &mut self.ranges[index];
        let is_new = |range: &Range<usize>| found.last().is_none_or(|last| last.end < range.end);
        found.extend(range.filter(is_new));
        Some(())
    }

    fn is_full(&self, index: usize) -> bool {
        self.ranges[index].len() >= self.patterns[index].limit
    }

    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(steps)?;
        Some(())
    }
}
