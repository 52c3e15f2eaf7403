//! What the decision APIs share: an output's questions, and the answer that their results make.

mod answer;
mod questions;
#[cfg(any(feature = "blocking", feature = "client"))]
pub(super) mod script;

pub(super) use self::answer::{Picked, complete};
pub(super) use self::questions::{Kind, Question, of as questions};
use super::plan::Plan;
use super::stream::{Assembler, Events, Flow};
use crate::Error;

/// Finds what the plan holds that no decision API takes.
pub(super) fn check(plan: &Plan<'_>) -> Result<(), Error> {
    let conversation = plan.conversation;
    let (lack, next_step) = if plan.enforced.is_none() {
        ("writes no text", "ask for a type, without prompted() or tags()")
    } else if !plan.tools.is_empty() || plan.history.calls().next().is_some() {
        ("has no tools", "ask about the result with no tools")
    } else if conversation.effort.is_some() || conversation.temperature.is_some() {
        ("has no effort and no temperature", "remove that setting")
    } else {
        return questions_of(plan).map(drop);
    };
    Err(Error::bad_request(format!("a decision API {lack}"), next_step))
}

pub(super) fn questions_of(plan: &Plan<'_>) -> Result<Vec<Question>, Error> {
    questions(plan.enforced.expect("the plan has been checked"), &plan.conversation.choices)
}

/// A decision API is never asked for a stream. If a gateway sends one even so, its last event is the body.
#[derive(Default)]
pub(super) struct LastEvent(String);

impl Assembler for LastEvent {
    fn take(&mut self, json: &str, _: &mut Events) -> serde_json::Result<Flow> {
        json.clone_into(&mut self.0);
        Ok(Flow::Whole)
    }

    fn body(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.0).into_bytes()
    }
}
