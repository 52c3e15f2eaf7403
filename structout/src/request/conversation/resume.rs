//! Continues a conversation from a saved history.

use std::sync::Arc;

use super::{Cache, Conversation, History, Message, Part};

impl Conversation {
    pub(crate) fn resume(&mut self, history: &History) {
        if self.history.system.is_empty() || self.has_inherited_system {
            self.history.system = Arc::clone(&history.system);
            self.has_inherited_system = true;
        }
        self.system_came_last = false;
        self.paused = None;
        self.draft = None;
        // A request with turns of its own is the one that began this history. If the history has a
        // call, any call that the request forces has been made.
        if !self.history.messages.is_empty() && history.calls().next().is_some() {
            self.stop_forcing();
        }
        let own = &self.history.messages;
        // A history from a batch's result holds only the answer, so it goes after the request's
        // turns.
        if let [answer @ Message::Model(_)] = &history.messages[..] {
            if !matches!(own.last(), Some(Message::User(_))) {
                self.note_mistake(
                    "the history has an answer and no question, so it needs the request that was sent".into(),
                );
            }
            return self.push(answer.clone());
        }
        let is_kept = |(index, message): (usize, &Message)| {
            let is_last = index + 1 == own.len();
            history.messages.get(index).is_some_and(|later| is_start_of(message, later, is_last))
        };
        if !own.iter().enumerate().all(is_kept) {
            self.note_mistake(
                "resume() would drop a turn that is not in the history, so add that turn after it"
                    .into(),
            );
        }
        let own = std::mem::replace(&mut self.history.messages, Arc::clone(&history.messages));
        let mut own = History { messages: own, ..History::default() };
        if own.breakpoints().next().is_some() {
            let places = self.history.cache_places().into_iter().zip(own.cache_places());
            for (place, own) in places {
                *place = own.or(*place);
            }
        }
        self.resumed = Some(history.clone());
        self.inherited_breakpoints = Inherited::All;
    }

    /// Makes room for a new cache breakpoint by clearing those that came with a history, which
    /// would otherwise pile up from turn to turn. The last of them marks what is already cached, so
    /// it stays if there is room, until a second new breakpoint is set.
    pub(super) fn clear_inherited_breakpoints(&mut self, lifetime: Cache) {
        let has_room = self.history.system.iter().filter(|part| part.cache.is_some()).count() <= 2;
        let mut places = self.history.cache_places();
        match std::mem::take(&mut self.inherited_breakpoints) {
            Inherited::None => {}
            Inherited::At(index) => {
                for it in places.into_iter().skip(index).take(1) {
                    *it = None;
                }
            }
            Inherited::All => {
                let last = places.iter().rposition(|place| place.is_some());
                let kept = last.filter(|at| {
                    has_room && *places[*at] == Some(lifetime) && at + 1 < places.len()
                });
                for (at, place) in places.iter_mut().enumerate() {
                    **place = place.filter(|_| Some(at) == kept);
                }
                self.inherited_breakpoints = kept.map_or(Inherited::None, Inherited::At);
            }
        }
    }
}

/// Which of the turns' cache breakpoints came with a resumed history.
#[derive(Clone, Copy, Default)]
pub(super) enum Inherited {
    #[default]
    None,
    All,
    At(usize),
}

/// Whether `later` holds all that `earlier` does. `later` may add results of calls and, if
/// `earlier` is the request's last turn, more parts.
fn is_start_of(earlier: &Message, later: &Message, is_last: bool) -> bool {
    let same = |(own, other): (&Part, &Part)| own.content == other.content;
    match (earlier, later) {
        (Message::User(own), Message::User(other)) => {
            (own.len() == other.len() || is_last && own.len() < other.len())
                && own.iter().zip(other).all(same)
        }
        (Message::Model(own), Message::Model(other)) => {
            same((&own.text, &other.text))
                && own.calls.len() == other.calls.len()
                && own.calls.iter().zip(&other.calls).all(|(own, other)| {
                    (&own.id, &own.name, &own.arguments)
                        == (&other.id, &other.name, &other.arguments)
                        && (own.is_waiting()
                            || (&own.outcome, &own.attachments)
                                == (&other.outcome, &other.attachments))
                })
        }
        _ => false,
    }
}
