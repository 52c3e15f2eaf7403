//! Rewrites a history into what one API takes, whichever APIs its turns came from.

use std::collections::HashSet;
use std::fmt::Write;
use std::mem;

use super::Protocol;
use super::calls::{echoed_arguments, echoed_name};
use super::plan::Plan;
use crate::request::conversation::{
    Ability, Content, History, Message, ModelTurn, Original, Outcome, Part,
};

/// The Chat API's limit on the length of a call's id, which is the lowest of any API.
const LONGEST_ID: usize = 40;

impl Plan<'_> {
    /// Whether a turn can be sent to this protocol and host in its original bytes.
    pub(crate) fn can_read(&self, original: &Original, protocol: &dyn Protocol) -> bool {
        original.protocol == protocol.name()
            && (original.host == self.host || protocol.has_portable_thinking())
    }

    pub(super) fn carried(&self, protocol: &dyn Protocol) -> History {
        let mut history = self.history.clone();
        if !self.can(Ability::Breakpoints) && history.breakpoints().next().is_some() {
            history.clear_breakpoints();
        }
        let is_foreign = |turn: &ModelTurn| match &turn.original {
            Some(it) => !(self.can_read(it, protocol) && protocol.takes_back(turn, &it.json, self)),
            None => !turn.calls.is_empty(),
        };
        if history.messages.iter().any(|it| matches!(it, Message::Model(turn) if is_foreign(turn)))
        {
            let (foreign, own): (Vec<_>, Vec<_>) =
                history.turns_mut().partition(|turn| is_foreign(turn));
            let taken = own.iter().flat_map(|turn| &turn.calls).map(|call| call.id.clone());
            self.translate(foreign, taken.collect());
        }
        if history.calls().next().is_some() && !protocol.takes_earlier_calls(self) {
            follow_turns(&mut history, tell_calls);
        } else if history
            .calls()
            .flat_map(|call| &call.attachments)
            .any(|file| !protocol.takes_in_result(file, self.profile))
        {
            follow_turns(&mut history, move_attachments);
        }
        history
    }

    /// Drops the original bytes of `turns`, which only another API can read, and gives their calls
    /// ids, names and arguments that every API takes.
    fn translate(&self, turns: Vec<&mut ModelTurn>, mut taken: HashSet<String>) {
        let is_taken_anywhere = |id: &str| {
            let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
            self.can(Ability::AnyCallIds) && id.len() <= LONGEST_ID && id.bytes().all(is_allowed)
        };
        // A new id has nine letters and digits, as Mistral takes no other.
        let mut new_ids = (0..).map(|number| format!("call{number:05}"));
        for turn in turns {
            turn.original = None;
            for call in &mut turn.calls {
                if !(is_taken_anywhere(&call.id) && taken.insert(call.id.clone())) {
                    call.id = new_ids.find(|id| taken.insert(id.clone())).expect("they never end");
                }
                call.name = echoed_name(&call.name);
                call.arguments = echoed_arguments(&call.arguments).to_owned();
            }
        }
    }
}

/// After each turn of the model's, adds a user's turn with the parts that `take` removes from it.
fn follow_turns(history: &mut History, take: fn(&mut ModelTurn) -> Vec<Part>) {
    let messages = history.messages_mut();
    for mut message in mem::take(messages) {
        let parts = if let Message::Model(turn) = &mut message { take(turn) } else { Vec::new() };
        match (messages.last_mut(), message) {
            (Some(Message::User(before)), Message::User(more)) => before.extend(more),
            (_, message) => messages.push(message),
        }
        messages.extend((!parts.is_empty()).then_some(Message::User(parts)));
    }
}

fn tell_calls(turn: &mut ModelTurn) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut text = turn.text.as_str().to_owned();
    for call in mem::take(&mut turn.calls) {
        let id = &call.id;
        let name = &call.name;
        write!(text, "\n[Called the tool {name} ({id}) with: {}]", call.arguments)
            .expect("a string takes any text");
        let result = format!("[The tool {name} ({id}) gave: {}]", call.result_text());
        parts.push(Part { content: Content::Text(result), cache: call.cache });
        parts.extend(call.attachments.into_iter().map(Part::attachment));
    }
    if !parts.is_empty() {
        *turn = ModelTurn::saying(text.trim_start().to_owned());
    }
    parts
}

fn move_attachments(turn: &mut ModelTurn) -> Vec<Part> {
    let mut parts = Vec::new();
    for call in turn.calls.iter_mut().filter(|call| !call.attachments.is_empty()) {
        if call.result_text().trim().is_empty() {
            call.outcome = Outcome::Text("The output is attached to the next message.".into());
        }
        parts.push(Part::text(format!("From the tool {} ({}):", call.name, call.id)));
        parts.extend(call.attachments.drain(..).map(Part::attachment));
    }
    parts
}
