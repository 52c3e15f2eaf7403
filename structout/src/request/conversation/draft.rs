//! An invalid answer of which only some places are asked for again.

use structout_core::json::Repair;
use structout_core::schema::variety::Variety;

use super::{Conversation, History, Message, Part};

pub(crate) struct Draft {
    /// The whole answer, as compact JSON.
    pub(crate) json: String,
    /// What lenient reading had to repair to get that.
    pub(crate) repairs: Vec<Repair>,
    /// None of them lies in another.
    pub(crate) places: Vec<Place>,
    /// What asks for the patch. The history asks for the whole answer, so that it holds without the draft.
    pub(crate) question: String,
    /// The variety of schema that the answer follows. The draft means nothing to a host with another.
    pub(crate) variety: Variety,
    /// The schema of the patch, if the provider is to enforce one.
    pub(crate) schema: Option<String>,
    /// How many turns came before the answer.
    pub(crate) earlier_turns: usize,
}

pub(crate) struct Place {
    /// A JSON Pointer into the answer, which is also the place's key in a patch.
    pub(crate) pointer: String,
    /// The place is an item that a null takes out of its list.
    pub(crate) may_be_withdrawn: bool,
    /// How many strings, numbers and booleans the draft has there.
    pub(crate) values: usize,
}

impl Draft {
    /// Asks for the patch where `history` asks for the whole answer again.
    pub(crate) fn ask_in(&self, history: &mut History) {
        if let Some(turn) = history.messages_mut().get_mut(self.earlier_turns + 1) {
            *turn = Message::User(vec![Part::text(self.question.clone())]);
        }
    }
}

impl Conversation {
    /// The history that a mended answer follows. That answer takes the place of the draft and of the
    /// question about it, unless a tool's result would go with them. Any of the body's fields may have
    /// turned on a hosted tool, whose results are in the draft's turn.
    pub(crate) fn history_before_draft(&self) -> History {
        let mut history = self.history.clone();
        if let Some(draft) = &self.draft
            && self.fields.iter().next().is_none()
            && let Some(later) = history.messages.get(draft.earlier_turns..)
            && later.iter().map(Message::calls).all(<[_]>::is_empty)
        {
            history.messages_mut().truncate(draft.earlier_turns);
        }
        history
    }
}
