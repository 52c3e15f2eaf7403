//! The events that a streamed tool loop adds to those of the model's turns.

use std::collections::VecDeque;

use crate::providers::protocol::calls::Arguments;
use crate::providers::protocol::stream::Event;
use crate::request::conversation::CallRecord;

#[derive(Default)]
pub(super) struct ToolEvents {
    /// The events that the caller has yet to get.
    queue: VecDeque<Event>,
    /// The name and the arguments of each call of the turn, as the stream's events gave them.
    announced: Vec<(String, String)>,
    /// The index that those events gave to each record.
    indices: Vec<usize>,
}

impl ToolEvents {
    pub(super) fn pop(&mut self) -> Option<Event> {
        self.queue.pop_front()
    }

    /// Notes an event of the model's turn.
    pub(super) fn observe(&mut self, event: &Event) {
        match event {
            Event::ToolCall { index, name } => {
                self.announced.resize(*index, Default::default());
                self.announced.push((name.clone(), String::new()));
            }
            Event::ToolArguments { index, text } => {
                if let Some((_, arguments)) = self.announced.get_mut(*index) {
                    arguments.push_str(text);
                }
            }
            _ => {}
        }
    }

    /// Takes the calls of a turn that has ended, and adds the results of those that were not valid.
    ///
    /// A record can have another index than its events had, as a call that a server repeats is
    /// announced twice and has one record.
    pub(super) fn turn_ended(&mut self, records: &[CallRecord]) {
        if self.announced.len() > records.len() {
            let mut announced = self.announced.iter().enumerate();
            let find = |record: &CallRecord| {
                let own = Arguments::of(record.arguments());
                let found = announced
                    .find(|(_, (name, text))| name == record.name() && Arguments::of(text) == own);
                found.map(|(index, _)| index)
            };
            self.indices = records.iter().map_while(find).collect();
        }
        for position in 0..records.len() {
            self.add_result(records, position);
        }
    }

    /// Adds the result of the call at `position`, if it has one.
    pub(super) fn add_result(&mut self, records: &[CallRecord], position: usize) {
        let call = &records[position];
        if !call.is_waiting() {
            let index = self.indices.get(position).copied().unwrap_or(position);
            self.queue.push_back(Event::ToolResult { index, call: call.clone() });
        }
    }

    /// Marks the start of the model's next turn.
    pub(super) fn restart(&mut self) {
        self.announced.clear();
        self.indices.clear();
        self.queue.push_back(Event::Restart);
    }
}
