//! Finds where the JSON starts in a text that is still arriving.

use super::scan::is_fence;
use super::thinking;

/// Only thinking and a fence are passed over. After other prose, the first brace need not be the answer's.
#[derive(Default)]
pub(crate) struct Preamble {
    held: String,
    state: State,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Before,
    Thinking,
    Past,
    Lost,
}

/// No fence or think tag is longer.
const LONGEST_MARK: usize = 32;

impl Preamble {
    /// Gives `json` whatever part of `text` is past the preamble.
    pub(crate) fn push(&mut self, text: &str, json: impl FnOnce(&str)) {
        match self.state {
            State::Past => return json(text),
            State::Lost => return json(""),
            State::Before | State::Thinking => self.held.push_str(text),
        }
        let mut rest = self.held.as_str();
        loop {
            rest = rest.trim_start();
            (self.state, rest) = match (self.state, rest.split_once('\n')) {
                (State::Thinking, _) => match thinking::end(rest.as_bytes()) {
                    Some(end) => (State::Before, &rest[end..]),
                    None => {
                        let latest = rest.len().saturating_sub(LONGEST_MARK);
                        rest = (0..=latest).rev().find_map(|at| rest.get(at..)).unwrap_or(rest);
                        break;
                    }
                },
                (State::Before, _) if rest.starts_with(['{', '[', '"', '\u{feff}']) => {
                    (State::Past, rest)
                }
                (State::Before, _) if thinking::tag(rest.as_bytes()).is_some() => {
                    (State::Thinking, rest)
                }
                (State::Before, Some((line, after))) if is_fence(line) => (State::Before, after),
                (State::Before, _) if rest.len() > LONGEST_MARK => (State::Lost, ""),
                _ => break,
            };
        }
        json(if self.state == State::Past { rest } else { "" });
        self.held = if self.state == State::Past { String::new() } else { rest.to_owned() };
    }
}
