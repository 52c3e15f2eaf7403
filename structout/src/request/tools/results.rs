use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::{self, Display};

use serde::Serialize;

use super::RawCall;
use crate::request::{Cache, Conversation, Extra, Message};

/// The results of one turn's calls, to be sent back with
/// [`Request::with_results`](crate::Request::with_results).
///
/// Every call needs exactly one. If one is missing, given twice or given for an unknown id,
/// `encode` says so.
#[derive(Clone, Default)]
pub struct Results {
    /// The turns since the request: the model's own, after any that asked it again.
    pub(crate) turns: Vec<Message>,
    pub(crate) records: Vec<CallRecord>,
    /// The schema was refused on the way, and would be again.
    pub(crate) has_fallen_back: bool,
    pub(super) refused: Vec<Extra>,
    /// The records that wait for a result.
    waiting: HashMap<String, usize>,
    mistake: Option<&'static str>,
}

/// A call that a model made, and what it was told. `Debug` prints neither arguments nor result.
#[derive(Clone)]
pub struct CallRecord {
    id: String,
    has_own_id: bool,
    name: String,
    arguments: String,
    pub(crate) outcome: Outcome,
    pub(crate) cache: Option<Cache>,
}

#[derive(Clone)]
pub(crate) enum Outcome {
    Waiting,
    Text(String),
    /// Any other value.
    Json(String),
    Error(String),
    /// An error, for a call that no handler saw.
    NotRun(String),
}

impl Results {
    /// Gives the call its output. A string is sent as it is, and any other value as JSON.
    pub fn ok(&mut self, id: &str, output: impl Serialize) {
        if self.try_ok(id, output).is_err() {
            self.mistake.get_or_insert("a tool's output cannot be written as JSON");
        }
    }

    pub(crate) fn try_ok(&mut self, id: &str, output: impl Serialize) -> serde_json::Result<()> {
        let json = serde_json::to_string(&output)?;
        self.set(id, serde_json::from_str(&json).map_or(Outcome::Json(json), Outcome::Text));
        Ok(())
    }

    /// Tells the model that the call failed, and why.
    pub fn error(&mut self, id: &str, message: impl Display) {
        self.set(id, Outcome::Error(message.to_string()));
    }

    /// Every call of the turn, in order, with those that were rejected.
    pub fn records(&self) -> &[CallRecord] {
        &self.records
    }

    pub(crate) fn after(turn: Message, conversation: &Conversation) -> Self {
        Self {
            turns: vec![turn],
            has_fallen_back: conversation.has_fallen_back,
            refused: conversation.refused.clone(),
            ..Self::default()
        }
    }

    /// Adds a call, with the reason if it is rejected, and returns its id.
    pub(super) fn expect(&mut self, call: &RawCall<'_>, rejection: Option<&str>) -> String {
        let id = call.id.to_string();
        if rejection.is_none() {
            self.waiting.insert(id.clone(), self.records.len());
        }
        self.records.push(CallRecord {
            id: id.clone(),
            cache: None,
            has_own_id: call.has_own_id,
            name: call.name.to_string(),
            arguments: call.arguments.to_string(),
            outcome: rejection
                .map_or(Outcome::Waiting, |reason| Outcome::NotRun(reason.to_owned())),
        });
        id
    }

    pub(crate) fn set(&mut self, id: &str, outcome: Outcome) {
        match self.waiting.remove(id) {
            Some(index) => self.records[index].outcome = outcome,
            None => drop(
                self.mistake.get_or_insert("a tool result is for no call that was waiting for one"),
            ),
        }
    }

    pub(crate) fn mistake(&self) -> Option<&'static str> {
        self.mistake.or((!self.waiting.is_empty()).then_some("a tool call has no result"))
    }
}

impl fmt::Debug for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(&self.records).finish()
    }
}

impl CallRecord {
    /// The call's id.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The name that the model called, which may be no tool's.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The arguments as the model wrote them.
    pub fn arguments(&self) -> &str {
        &self.arguments
    }

    /// The output or the error that the model is told, once there is one.
    pub fn result(&self) -> Option<Result<&str, &str>> {
        match &self.outcome {
            Outcome::Waiting => None,
            Outcome::Text(output) | Outcome::Json(output) => Some(Ok(output)),
            Outcome::Error(message) | Outcome::NotRun(message) => Some(Err(message)),
        }
    }

    /// Whether the result came from your code, so that the call may have had an effect.
    pub fn was_run(&self) -> bool {
        !matches!(self.outcome, Outcome::Waiting | Outcome::NotRun(_))
    }

    /// The id, unless it was made up here.
    pub(crate) fn own_id(&self) -> Option<&str> {
        self.has_own_id.then_some(&self.id)
    }

    /// The result for an API that cannot mark an error.
    pub(crate) fn result_text(&self) -> Cow<'_, str> {
        match self.result().unwrap_or(Ok("")) {
            Ok(output) => output.into(),
            Err(message) => format!("Error: {message}").into(),
        }
    }
}

impl fmt::Debug for CallRecord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CallRecord")
            .field("id", &self.id)
            .field("name", &self.name)
            .field("was_run", &self.was_run())
            .finish_non_exhaustive()
    }
}
