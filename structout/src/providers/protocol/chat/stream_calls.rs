//! Puts the tool calls of a Chat stream together.
//!
//! By the standard, `index` says which call a delta belongs to. Servers give all calls one index or
//! one call several, and repeat or change ids. So the index and the id only find the likely call,
//! and the name and the state of its arguments say whether the delta goes on with it.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::providers::protocol::calls::{Arguments, unquoted};
use crate::providers::protocol::loose::Count;
use crate::providers::protocol::nesting::{Nesting, is_object, opens_object};
use crate::providers::protocol::stream::{Event, Events, Members, raw};

#[derive(Default)]
pub(super) struct Calls {
    calls: Vec<GrowingCall>,
    /// The call that each of the server's indices now stands for.
    by_index: HashMap<Option<u64>, usize>,
    by_id: HashMap<String, usize>,
    announced: usize,
}

#[derive(Default)]
struct GrowingCall {
    index: Option<u64>,
    id: Option<String>,
    /// The call's other members: its type, and any signature that a server adds.
    members: Members,
    name: String,
    arguments: String,
    nesting: Nesting,
    /// Where the last piece of the arguments begins.
    last_piece: usize,
    /// Some piece of the arguments did not start with the piece before it. So the server sends
    /// increments, and not all of the arguments so far each time.
    has_increments: bool,
    /// An earlier call with this id and name, of which this may be a repeat.
    twin: Option<usize>,
    /// The call's index in events, once it has been announced.
    place: Option<usize>,
}

struct Delta {
    index: Option<u64>,
    id: Option<String>,
    members: Members,
    name: Option<String>,
    arguments: String,
}

#[derive(Default, Deserialize, Serialize)]
struct Function {
    name: Option<String>,
    arguments: Option<Box<RawValue>>,
}

impl Delta {
    fn read(mut members: Members) -> serde_json::Result<Self> {
        members.retain(|_, value| !matches!(value.get(), "null" | "\"\""));
        let function = members.remove("function").map(|json| Function::deserialize(&*json));
        let Function { name, arguments } = function.transpose()?.unwrap_or_default();
        Ok(Self {
            index: members.remove("index").and_then(|json| Count::of(&json).0),
            id: members.remove("id").map(|json| unquoted(&json).into_owned()),
            members,
            name: name.filter(|name| !name.is_empty()),
            arguments: arguments.map(|json| unquoted(&json).into_owned()).unwrap_or_default(),
        })
    }
}

impl Calls {
    pub(super) fn add(&mut self, delta: Members, events: &mut Events) -> serde_json::Result<()> {
        let delta = Delta::read(delta)?;
        let at = match self.likely(&delta) {
            Some(at) if self.goes_on(at, &delta) => at,
            likely => self.begin(likely, &delta),
        };
        self.by_index.insert(delta.index, at);
        self.by_id.extend(delta.id.clone().map(|id| (id, at)));
        let call = &mut self.calls[at];
        call.id = call.id.take().or(delta.id);
        call.members.extend(delta.members);
        if let Some(name) = delta.name.filter(|name| *name != call.name) {
            call.name.push_str(&name);
        }
        let was_compared = call.twin.is_some() && call.nesting.is_closed();
        call.add_arguments(&delta.arguments);
        match call.place {
            Some(index) => events.push(Event::ToolArguments { index, text: delta.arguments }),
            None if was_compared => {}
            None => self.announce(at, events),
        }
        Ok(())
    }

    fn likely(&self, delta: &Delta) -> Option<usize> {
        let by_index = self.by_index.get(&delta.index).copied();
        let by_id = delta.id.as_ref().and_then(|id| self.by_id.get(id)).copied();
        let by_both = by_index.filter(|at| self.calls[*at].id == delta.id);
        by_both.or(by_id).or(by_index).or(self.calls.len().checked_sub(1))
    }

    fn goes_on(&self, at: usize, delta: &Delta) -> bool {
        let call = &self.calls[at];
        let is_known_id = delta.id.as_ref().is_some_and(|id| self.by_id.contains_key(id));
        let is_new_id = delta.id.is_some() && call.id.is_some() && !is_known_id;
        let is_other_index = delta.index.is_some() && self.by_index.get(&delta.index) != Some(&at);
        let is_blank = delta.arguments.trim().is_empty();
        let opens = opens_object(&delta.arguments);
        let is_closed = call.nesting.is_closed();
        match &delta.name {
            // An id can come ahead of its name.
            None if delta.arguments.is_empty() && is_new_id => !is_other_index && !is_closed,
            None => !(is_other_index && !is_known_id && is_closed && opens),
            Some(_) if call.name.is_empty() => !is_other_index,
            // A name can come in pieces too.
            Some(name) if *name != call.name => {
                call.id.is_some() && !is_new_id && !is_other_index && call.arguments.is_empty()
            }
            Some(_) if call.nesting.is_open() && !is_blank && !opens => true,
            Some(_) if is_other_index || is_closed => false,
            Some(_) if call.nesting.is_open() => !(is_new_id && opens),
            Some(_) => !(is_new_id && Arguments::of(&delta.arguments) == Arguments::Empty),
        }
    }

    fn begin(&mut self, likely: Option<usize>, delta: &Delta) -> usize {
        let twin = likely.filter(|at| {
            let call = &self.calls[*at];
            // A server that gives ids would have given one to a call that is new.
            let is_same_id = call.id.is_some() && (delta.id.is_none() || call.id == delta.id);
            is_same_id && delta.name.as_ref() == Some(&call.name)
        });
        let id = twin.and_then(|at| self.calls[at].id.clone());
        self.calls.push(GrowingCall { index: delta.index, id, twin, ..GrowingCall::default() });
        self.calls.len() - 1
    }

    /// Sends the events that begin a call. A call that may be a repeat is held back until its
    /// arguments show whether it is one.
    fn announce(&mut self, at: usize, events: &mut Events) {
        let call = &self.calls[at];
        if call.name.is_empty() || (call.twin.is_some() && !call.nesting.is_closed()) {
            return;
        }
        let mut place = None;
        if let Some(twin) = call.twin.map(|at| &self.calls[at]) {
            match [call, twin].map(|call| Arguments::of(&call.arguments)) {
                [Arguments::Empty, _] => return,
                [own, earlier] if own == earlier => return,
                [_, Arguments::Empty] => place = twin.place,
                _ => {}
            }
        }
        let index = place.unwrap_or_else(|| {
            events.push(Event::ToolCall { index: self.announced, name: call.name.clone() });
            self.announced += 1;
            self.announced - 1
        });
        events.push(Event::ToolArguments { index, text: call.arguments.clone() });
        self.calls[at].place = Some(index);
    }

    /// Takes out the calls in the form of a whole response. An empty call that only repeats the
    /// index and the name of a real one is left out.
    pub(super) fn take(&mut self) -> Vec<Members> {
        let slot = |call: &GrowingCall| (call.index, call.name.clone());
        let has_arguments =
            |call: &&GrowingCall| Arguments::of(&call.arguments) != Arguments::Empty;
        let filled: HashSet<_> = self.calls.iter().filter(has_arguments).map(slot).collect();
        let is_call =
            |call: &GrowingCall| !call.arguments.trim().is_empty() || !filled.contains(&slot(call));
        self.calls.drain(..).filter(is_call).map(GrowingCall::into_members).collect()
    }
}

impl GrowingCall {
    fn add_arguments(&mut self, piece: &str) {
        if !piece.is_empty() {
            self.has_increments |= !piece.starts_with(&self.arguments[self.last_piece..]);
            self.last_piece = self.arguments.len();
            self.arguments.push_str(piece);
            self.nesting.push(piece);
        }
    }

    fn into_members(mut self) -> Members {
        // Some servers send all of the arguments so far in each delta.
        let last = &self.arguments[self.last_piece..];
        let arguments =
            if !self.has_increments && is_object(last) { last } else { &self.arguments };
        let function = Function { name: Some(self.name), arguments: Some(raw(arguments)) };
        self.members.insert("function".into(), raw(&function));
        self.members.extend(self.id.map(|id| ("id".into(), raw(&id))));
        self.members
    }
}
