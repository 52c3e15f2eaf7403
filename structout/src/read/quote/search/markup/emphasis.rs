//! Pairs the `*` and `_` that mark emphasis, and leaves those of `2*3*4` and `snake_case_name`.

use std::ops::Range;

use super::super::characters::is_word_character;
use super::Markup;

/// The delimiters that wait for their closing one: `*`, `**`, `_` and `__`.
#[derive(Default)]
pub(super) struct Emphasis([Option<Opening>; 4]);

struct Opening {
    range: Range<usize>,
    starts_word: bool,
}

impl Emphasis {
    /// Reads a `run` of one to three `*` or `_`, and removes from `text` each pair that it closes.
    pub(super) fn read(&mut self, text: &str, run: Range<usize>, markup: &mut Markup) {
        let before = text[..run.start].chars().next_back().unwrap_or(' ');
        let after = text[run.end..].chars().next().unwrap_or(' ');
        if before.is_numeric() && after.is_numeric() {
            return;
        }
        let is_star = text[run.clone()].starts_with('*');
        // A run of three is a single delimiter and a double one.
        let middle = run.start + run.len() % 2;
        for range in [run.start..middle, middle..run.end] {
            if range.is_empty() {
                continue;
            }
            let slot = &mut self.0[2 * usize::from(is_star) + range.len() - 1];
            let is_bold = is_star && range.len() == 2;
            // One `*` between Han characters can be a product, but two are not a power.
            let is_operand = if is_bold { is_word_character } else { char::is_alphanumeric };
            let starts_word = !is_operand(before) && !matches!(before, ')' | ']');
            let ends_word = !is_operand(after) && !matches!(after, '(' | '[');
            // Bold may cover one end of a word, as in `**non**refundable`, but `x**2 + y**2` has none.
            let is_closed = |opening: &mut Opening| {
                let fits = ends_word || is_bold && opening.starts_word;
                fits && !before.is_whitespace()
            };
            if let Some(opening) = slot.take_if(is_closed) {
                markup.remove(opening.range);
                markup.remove(range);
            } else if !after.is_whitespace() && (starts_word || is_bold) {
                *slot = Some(Opening { range, starts_word });
            }
        }
    }
}
