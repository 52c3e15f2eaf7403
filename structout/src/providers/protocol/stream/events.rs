//! Collects the events of a stream, and what they add up to.

use std::collections::BTreeMap;

use super::Event;
use crate::providers::protocol::nesting::{Nesting, last_object, opens_object};
use crate::{Error, Usage};

#[derive(Default)]
pub(crate) struct Events {
    /// The events that have not been handed on yet.
    pub(crate) new: Vec<Event>,
    /// Whether the answer is JSON. If so, a block of commentary before it is withdrawn by a
    /// `Restart`.
    is_answer_json: bool,
    text: String,
    nesting: Nesting,
    /// The arguments of each tool call, by its index.
    arguments: BTreeMap<usize, Nesting>,
    has_run_away: bool,
    /// The offsets in `text` of the blocks that may be the answer or a part of what came before.
    later_passages: Vec<usize>,
    has_passage_ended: bool,
    usage: Option<Usage>,
}

impl Events {
    pub(crate) fn new(is_answer_json: bool) -> Self {
        Self { is_answer_json, ..Self::default() }
    }

    pub(crate) fn push(&mut self, event: Event) {
        match &event {
            Event::Text(text) | Event::Refusal(text) | Event::ToolArguments { text, .. }
                if text.is_empty() =>
            {
                return;
            }
            Event::Text(text) => self.add_text(text),
            Event::ToolCall { index, .. } => _ = self.arguments.remove(index),
            Event::ToolArguments { index, text } => {
                let nesting = self.arguments.entry(*index).or_default();
                nesting.push(text);
                self.has_run_away |= nesting.has_run_away();
            }
            Event::Restart => {
                self.text.clear();
                self.nesting = Nesting::default();
                self.later_passages.clear();
            }
            Event::Usage(usage) => self.usage = Some(*usage),
            _ => {}
        }
        self.new.push(event);
    }

    pub(crate) fn extend(&mut self, events: impl IntoIterator<Item = Event>) {
        for event in events {
            self.push(event);
        }
    }

    /// Notes that the next text starts a new block. If JSON begins there, the text so far was
    /// commentary.
    pub(crate) fn end_passage(&mut self) {
        self.has_passage_ended = self.is_answer_json && !self.text.is_empty();
    }

    fn add_text(&mut self, text: &str) {
        if self.has_passage_ended && !text.trim_start().is_empty() {
            self.has_passage_ended = false;
            if opens_object(text) && !self.nesting.is_open() {
                self.push(Event::Restart);
            } else {
                self.later_passages.push(self.text.len());
            }
        }
        self.nesting.push(text);
        self.has_run_away |= self.is_answer_json && self.nesting.has_run_away();
        self.text.push_str(text);
    }

    /// The answer so far.
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// Whether the JSON of the answer or of a tool call has run away into white space.
    pub(crate) fn has_run_away(&self) -> bool {
        self.has_run_away
    }

    /// Withdraws the text before a last block of JSON. After a brace that was never closed, only
    /// the end of the reply shows that such a block is the answer.
    pub(crate) fn keep_last_json(&mut self) {
        if let Some(start) = last_object(&self.text, &std::mem::take(&mut self.later_passages)) {
            let last = self.text.split_off(start);
            self.extend([Event::Restart, Event::Text(last)]);
        }
    }

    /// Gives the error of a stream that did not end well the text and the usage so far.
    pub(crate) fn annotate(self, mut error: Error) -> Error {
        if !self.text.is_empty() && error.raw_output().is_none_or(str::is_empty) {
            error.0.response.open_path = Some(structout_core::json::open_pointer(&self.text));
            error.0.raw_output = Some(self.text);
        }
        error.0.call.usage = error.usage().or(self.usage);
        error
    }
}
