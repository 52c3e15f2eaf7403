//! The part of the builder that is about tools.

use super::offer::valid_calls;
use crate::request::mode::Budget;
use crate::request::tools::{Call, Callable, NoTools, Results, ToolChoice};
use crate::schema::check;
use crate::{Request, Tools};

impl<T, M: Budget<T>> Request<T, NoTools, M> {
    /// Offers the model the variants of `K` as strict tools. See [`tools`](crate::tools).
    pub fn tools<K: Tools>(self) -> Request<T, K, M> {
        const {
            if M::ENFORCED.is_some() {
                check::tool_budgets(K::SHAPE, M::ENFORCED);
            }
        }
        Request::holding(self.conversation, self.prompted)
    }
}

impl<T, K: Callable, M> Request<T, K, M> {
    /// Says whether the model must call a tool. A call is only ever forced once: with its results,
    /// the choice goes back to [`Auto`](ToolChoice::Auto).
    pub fn tool_choice(mut self, choice: ToolChoice) -> Self {
        self.conversation.tool_choice = choice;
        #[cfg(feature = "dynamic")]
        super::dynamic::rename_choice(&mut self.conversation);
        self
    }

    /// Adds the model's turn as it came, thinking and signatures included, and the results of its calls.
    pub fn with_results(mut self, results: Results) -> Self {
        results.add_to(&mut self.conversation);
        self
    }

    /// The calls that wait in a [resumed](Self::resume) history, as [`Turn::Calls`](super::Turn::Calls) has them, for a
    /// loop that you run by hand. Their arguments are validated anew.
    pub fn waiting_calls(&self) -> Option<(Vec<Call<K>>, Results)> {
        let conversation = &self.conversation;
        // No tool may run for a request that is known to fail.
        let turn =
            conversation.history.waiting().filter(|_| conversation.first_mistake.is_none())?;
        let mut results = Results::new(&[], turn.clone(), conversation.refused);
        // The server that they came from may have been read leniently.
        let context = conversation.context().lenient();
        Some((valid_calls(&mut results, conversation, &context), results))
    }
}
