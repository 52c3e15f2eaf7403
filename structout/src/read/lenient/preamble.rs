//! Finds where the JSON starts in a text that is still arriving.

use crate::read::placement::is_fence;
use crate::read::thinking::{self, LONGEST};

/// Skips thinking and a code fence at the start of a stream. It gives up at other prose, after
/// which the first brace need not be the answer's.
#[derive(Default)]
pub(crate) struct Preamble {
    held: String,
    state: State,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Before,
    Thinking(&'static str),
    Past,
    Lost,
}

impl Preamble {
    /// Gives `json` whatever part of `text` is past the preamble.
    pub(crate) fn push(&mut self, text: &str, json: impl FnOnce(&str)) {
        match self.state {
            State::Past => return json(text),
            State::Lost => return json(""),
            State::Before | State::Thinking(_) => self.held.push_str(text),
        }
        let mut rest = self.held.as_str();
        let is_half_a_word = |text: &str| {
            text.len() < LONGEST && text.bytes().all(|byte| byte.is_ascii_alphabetic())
        };
        while !matches!(self.state, State::Past | State::Lost) {
            rest = rest.trim_start();
            let opening = thinking::mark(rest.as_bytes(), 0).filter(|mark| !mark.closes);
            (self.state, rest) = match (self.state, opening, rest.split_once('\n')) {
                (State::Thinking(stem), ..) => match thinking::end(rest.as_bytes(), stem) {
                    Some(end) => (State::Before, &rest[end..]),
                    None => {
                        let latest = rest.len().saturating_sub(LONGEST);
                        rest = (0..=latest).rev().find_map(|at| rest.get(at..)).unwrap_or(rest);
                        break;
                    }
                },
                (_, Some(mark), _) => (State::Thinking(mark.stem), &rest[mark.length..]),
                // A text such as `[TH` may yet become `[THINK]`, so it waits for more.
                _ if rest.strip_prefix('[').is_some_and(is_half_a_word) => break,
                _ if rest.starts_with(['{', '[', '"', '\u{feff}']) => (State::Past, rest),
                (.., Some((line, after))) if is_fence(line) => (State::Before, after),
                _ if rest.len() > LONGEST => (State::Lost, ""),
                _ => break,
            };
        }
        json(if self.state == State::Past { rest } else { "" });
        self.held = if self.state == State::Past { String::new() } else { rest.to_owned() };
    }
}
