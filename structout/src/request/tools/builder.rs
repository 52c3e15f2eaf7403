//! The part of the builder that is about tools.

use structout_core::schema::check;

use super::offer::valid_calls;
use crate::read::Markers;
use crate::request::conversation::Outcome;
use crate::request::mode::Budget;
use crate::request::tools::{Call, Callable, NoTools, Results, ToolChoice};
use crate::{Request, Tools};

impl<T, M: Budget<T>> Request<T, NoTools, M> {
    /// Offers the model the variants of `K` as strict tools. See [`tools`](crate::tools).
    ///
    /// Gemini has no `strict`, so its calling mode is set to `VALIDATED`. It takes tools beside a
    /// schema from Gemini 3 on. Hosted tools that you set with `field("tools", …)` are sent after
    /// these.
    ///
    /// ```
    /// use structout::api::{Anthropic, Api};
    ///
    /// #[derive(serde::Deserialize, structout::Tools)]
    /// enum Desk {
    ///     /// Find an account by its owner's address.
    ///     FindAccount { email: String },
    /// }
    ///
    /// let request = structout::Request::text("claude-opus-5").tools::<Desk>().user("Find Ada.");
    /// let outgoing = Anthropic::new("key").encode(&request)?;
    /// let body: serde_json::Value = serde_json::from_slice(outgoing.body())?;
    /// assert_eq!(body["tools"][0]["name"], "find_account");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
    /// Says whether the model must call a tool. A forced choice holds for one turn: once the
    /// results are added, it goes back to [`Auto`](ToolChoice::Auto).
    ///
    /// ```
    /// use structout::api::{Api, OpenAiResponses};
    /// use structout::{Request, tools::ToolChoice};
    /// # #[derive(serde::Deserialize, structout::Tools)]
    /// # enum Desk { /** Find an account. */ FindAccount { email: String } }
    ///
    /// let request = Request::text("gpt-5.6-terra")
    ///     .tools::<Desk>()
    ///     .tool_choice(ToolChoice::Named("find_account".into()))
    ///     .user("Is a@example.com on Pro?");
    /// let outgoing = OpenAiResponses::new("key").encode(&request)?;
    /// let body: serde_json::Value = serde_json::from_slice(outgoing.body())?;
    /// assert_eq!(body["tool_choice"]["name"], "find_account");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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

    /// Gives the last call with this `id` another output, and drops its files. Use it after
    /// [`resume`](Self::resume), where a result has made the conversation too long for the model.
    pub fn replace_result(mut self, id: &str, text: impl Into<String>) -> Self {
        let mut calls = self.conversation.history.turns_mut().flat_map(|turn| &mut turn.calls);
        let call = calls.rfind(|call| call.id == id && !call.is_waiting());
        let is_found = call.is_some();
        if let Some(call) = call {
            call.outcome = Outcome::Text(text.into());
            call.attachments.clear();
        }
        drop(calls);
        if !is_found {
            self.conversation
                .note_mistake("replace_result() names no call that has a result".to_owned());
        }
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
        // Reading is lenient, as it may have been when the calls first came.
        let mut context = conversation.context().lenient();
        if turn.is_from_version_1 {
            context = context.marked(Markers::Version1);
        }
        Some((valid_calls(&mut results, conversation, &context), results))
    }
}
