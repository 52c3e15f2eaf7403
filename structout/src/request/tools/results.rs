use std::collections::HashMap;
use std::fmt::{self, Display};
use std::sync::Arc;

use super::{IntoToolOutput, ToolError, ToolOutput};
use crate::request::conversation::{
    CallRecord, Conversation, Draft, File, Message, ModelTurn, Outcome, Refused,
};

/// The results of one turn's calls, to be sent back with
/// [`Request::with_results`](crate::Request::with_results).
///
/// Every call needs exactly one. If one is missing, given twice or given for an unknown id,
/// `encode` says so.
///
/// ```
/// # #[cfg(feature = "blocking")] {
/// use structout::{Request, api, blocking::Client, testing::Script, tools::Turn};
/// # #[derive(serde::Deserialize, structout::Tools)]
/// # enum Desk { /** Find an account. */ FindAccount { email: String } }
///
/// let ada = ("find_account", r#"{"email":"ada@example.com"}"#);
/// let alan = ("find_account", r#"{"email":"alan@example.com"}"#);
/// let script = Script::new().calls([ada, alan]);
/// let client = Client::new(api::Anthropic::new("key")).transport(script);
/// let request = Request::text("claude-opus-5").tools::<Desk>().user("Who is on Pro?");
///
/// let Turn::Calls(calls, mut results) = client.send(&request)?.value else { unreachable!() };
/// results.ok(&calls[0].id, "Pro");
/// results.error(&calls[1].id, "No such account.");
/// assert_eq!(results.records()[1].result(), Some(Err("No such account.")));
///
/// let next = request.with_results(results);
/// # }
/// # Ok::<(), structout::Error>(())
/// ```
#[derive(Clone)]
pub struct Results {
    /// The turns that were added to ask the model again before it made these calls. They must be
    /// kept, as the turn's signatures cover them.
    earlier: Vec<Message>,
    pub(crate) turn: Box<ModelTurn>,
    refused: Refused,
    /// The answer that the model was mending when it made the calls.
    pub(crate) draft: Option<Arc<Draft>>,
    /// The index of each call that waits for a result, by the call's id.
    waiting: HashMap<String, usize>,
    mistake: Option<&'static str>,
}

impl Results {
    /// Gives the call its output. A string is sent as it is, and any other value as JSON.
    pub fn ok(&mut self, id: &str, output: impl IntoToolOutput) {
        if self.try_ok(id, output.into_tool_output()).is_err() {
            self.mistake.get_or_insert("a tool's output cannot be written as JSON, or has an attachment that is empty or of no media type");
        }
    }

    pub(crate) fn try_ok(&mut self, id: &str, output: ToolOutput) -> Result<(), ToolError> {
        let (outcome, attachments) = output.checked().map_err(ToolError::Stop)?;
        self.set(id, outcome, attachments);
        Ok(())
    }

    /// Tells the model that the call failed, and why.
    pub fn error(&mut self, id: &str, message: impl Display) {
        self.set(id, Outcome::Error(message.to_string()), Vec::new());
    }

    /// Every call of the turn, in order, with those that were rejected.
    pub fn records(&self) -> &[CallRecord] {
        &self.turn.calls
    }

    pub(crate) fn new(earlier: &[Message], turn: ModelTurn, refused: Refused) -> Self {
        let calls = turn.calls.iter().zip(0..).filter(|(call, _)| call.is_waiting());
        let waiting = calls.map(|(call, index)| (call.id.clone(), index)).collect();
        Self {
            earlier: earlier.to_vec(),
            turn: Box::new(turn),
            refused,
            draft: None,
            waiting,
            mistake: None,
        }
    }

    pub(crate) fn set(&mut self, id: &str, outcome: Outcome, attachments: Vec<File>) {
        match self.waiting.remove(id) {
            Some(index) => {
                let call = &mut self.turn.calls[index];
                call.outcome = outcome;
                call.attachments = attachments;
            }
            None => drop(
                self.mistake.get_or_insert("a tool result is for no call that was waiting for one"),
            ),
        }
    }

    /// Says why a call goes on waiting.
    pub(crate) fn mark(&mut self, id: &str, reason: Outcome) {
        if let Some(index) = self.waiting.get(id) {
            self.turn.calls[*index].outcome = reason;
        }
    }

    #[cfg(any(feature = "blocking", feature = "client"))]
    pub(crate) fn set_rest(&mut self, outcome: &Outcome) {
        for (_, index) in self.waiting.drain() {
            self.turn.calls[index].outcome = outcome.clone();
        }
    }

    #[cfg(any(feature = "blocking", feature = "client"))]
    pub(crate) fn place(&self, id: &str) -> Option<usize> {
        self.waiting.get(id).copied()
    }

    pub(crate) fn add_to(self, conversation: &mut Conversation) {
        if let Some(mistake) = self.mistake {
            conversation.note_mistake(mistake.to_owned());
        }
        let history = &mut conversation.history;
        if self.refused.thinking {
            history.forget_thinking();
        }
        let ids = |turn: &ModelTurn| Vec::from_iter(turn.calls.iter().map(|call| call.id.clone()));
        if history.waiting().is_some_and(|turn| ids(turn) == ids(&self.turn)) {
            *history.turns_mut().next_back().expect("it is waiting") = *self.turn;
        } else {
            history.messages_mut().extend(self.earlier);
            conversation.push(Message::Model(*self.turn));
        }
        conversation.refused = Refused { thinking: false, ..self.refused };
        conversation.draft = self.draft;
        conversation.stop_forcing();
    }
}

impl fmt::Debug for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.records()).finish()
    }
}
