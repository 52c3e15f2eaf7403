//! Requests that go out again with no fault of the model's: to let a paused turn go on, or without
//! a field that the server does not know.

use std::sync::Arc;

use super::Conversation;
use crate::Error;

/// How often one turn may go on. A model that pauses more often is not coming to an end.
const MOST_PAUSES: u32 = 10;

/// What the next request must change.
#[derive(Clone)]
pub(crate) enum Resend {
    GoOn(Paused),
    Without(Extra),
}

/// A turn that the provider has paused.
#[derive(Clone)]
pub(crate) struct Paused {
    pub(crate) protocol: &'static str,
    /// The body of a response that holds all of the turn so far.
    pub(crate) body: Arc<str>,
    /// What the protocol puts in the request to go on, as JSON.
    pub(crate) sequel: Arc<str>,
    pub(crate) pauses: u32,
}

/// A field that we add unasked, which some servers and models refuse.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extra {
    /// Asks a Chat stream for its usage.
    StreamUsage,
    /// Asks for reasoning in a form that can go back when the response is not stored.
    EncryptedReasoning,
    /// Lets Gemini use hosted tools beside ours.
    HostedInvocations,
    /// Marks OpenAI's cache breakpoints.
    Breakpoints,
}

impl Conversation {
    /// The conversation to send after `error`, if that only asks for a change to the request.
    pub(crate) fn resending(&self, error: &Error) -> Option<Self> {
        match error.0.resend.as_ref()? {
            Resend::GoOn(paused) => (paused.pauses <= MOST_PAUSES)
                .then(|| Self { paused: Some(paused.clone()), ..self.clone() }),
            Resend::Without(extra) => {
                Some(Self { refused: [&self.refused[..], &[*extra]].concat(), ..self.clone() })
            }
        }
    }
}
