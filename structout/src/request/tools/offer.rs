//! The part of the builder that is about tools.

use crate::Tools;
use crate::request::mode::Budget;
use crate::request::tools::{History, NoTools, Results, ToolChoice};
use crate::request::{Conversation, Message, Request};
use crate::schema::check;

impl<T, M: Budget<T>> Request<T, NoTools, M> {
    /// Offers the model the variants of `K` as strict tools. See [`tools`](crate::tools).
    pub fn tools<K: Tools>(self) -> Request<T, K, M> {
        const {
            if M::ENFORCED.is_some() {
                check::tool_budgets(K::SHAPE, M::ENFORCED);
            }
        }
        Request::holding(self.conversation)
    }
}

impl<T, K: Tools, M> Request<T, K, M> {
    /// Says whether the model must call a tool. A call is only ever forced once: with its results,
    /// the choice goes back to [`Auto`](ToolChoice::Auto).
    pub fn tool_choice(mut self, choice: ToolChoice) -> Self {
        self.conversation.tool_choice = choice;
        self
    }

    /// Adds the model's turn as it came, thinking and signatures included, and the results of its calls.
    pub fn with_results(mut self, results: Results) -> Self {
        self.conversation.push_results(results);
        self
    }

    /// Takes the turns of a tool loop that failed in place of its own, to go on from there.
    pub fn resume(mut self, history: &History) -> Self {
        self.conversation.messages.clone_from(&history.0);
        self.conversation.paused = None;
        if history.calls().next().is_some() {
            self.conversation.stop_forcing();
        }
        self
    }
}

impl Conversation {
    pub(crate) fn push_results(&mut self, results: Results) {
        if let Some(mistake) = results.mistake() {
            self.note_mistake(mistake.to_owned());
        }
        self.has_fallen_back |= results.has_fallen_back;
        self.refused = results.refused;
        self.messages.extend(results.turns);
        self.push(Message::Results(results.records));
        self.stop_forcing();
    }

    fn stop_forcing(&mut self) {
        if self.tool_choice != ToolChoice::None {
            self.tool_choice = ToolChoice::Auto;
        }
    }
}
