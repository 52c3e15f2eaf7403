//! The formats of request and response bodies, a folder each, and what they share. Several hosts can
//! serve one format.

pub(crate) mod chat;
#[cfg(feature = "bedrock")]
pub(crate) mod converse;
pub(crate) mod gemini;
#[cfg(feature = "decisions")]
pub(crate) mod gemini_decisions;
pub(crate) mod messages;
pub(crate) mod openai;
#[cfg(feature = "decisions")]
pub(crate) mod openai_decisions;
pub(crate) mod responses;

pub(crate) mod batch;
pub(crate) mod body;
pub(crate) mod calls;
mod carry;
pub(crate) mod completion;
#[cfg(feature = "decisions")]
mod decisions;
pub(crate) mod failure;
#[cfg(feature = "confidence")]
mod logprobs;
pub(crate) mod loose;
pub(crate) mod model;
pub(crate) mod nesting;
pub(crate) mod plan;
#[cfg(any(feature = "blocking", feature = "client"))]
pub(crate) mod script;
mod settings;
pub(crate) mod stream;
mod turn;

use std::panic::RefUnwindSafe;

use structout_core::shape::Link;

use self::body::Object;
use self::calls::RawCall;
use self::completion::Completion;
use self::model::Profile;
use self::plan::Plan;
use self::stream::{Assembler, Framing, Sse};
use crate::Error;
use crate::providers::protocol::plan::Format;
use crate::read::Choices;
use crate::request::conversation::{Abilities, File, ModelTurn};

pub(crate) trait Protocol: Sync + RefUnwindSafe {
    /// The protocol's name. A turn is sent in its original bytes only to a protocol of the same
    /// name. Saved histories hold the name, so it must not change.
    fn name(&self) -> &'static str;

    /// OpenTelemetry's `gen_ai.operation.name`.
    #[cfg(all(feature = "tracing", any(feature = "blocking", feature = "client")))]
    fn operation(&self) -> &'static str {
        "chat"
    }

    /// Whether the model writes no text, and picks the answers to questions.
    fn is_decision(&self) -> bool {
        false
    }

    /// Whether a response can have the probabilities of its tokens or of its answers.
    fn has_probabilities(&self) -> bool {
        self.is_decision()
    }

    /// Whether one host can read the thinking that another has signed.
    fn has_portable_thinking(&self) -> bool {
        false
    }

    /// Whether a turn that this host gave can be sent in its original bytes. If not, it is written
    /// anew, as one from another API is.
    fn takes_back(&self, _: &ModelTurn, _json: &str, _: &Plan<'_>) -> bool {
        true
    }

    /// Whether the request can hold earlier tool calls. If not, they and their results are told as
    /// text.
    fn takes_earlier_calls(&self, _: &Plan<'_>) -> bool {
        true
    }

    /// Whether a tool's result can hold this file. If not, the file follows in a user's turn.
    fn takes_in_result(&self, _: &File, _: &Profile) -> bool {
        true
    }

    /// The abilities that a model lacks in this protocol, whatever its host.
    fn model_lacks(&self, _: &Profile) -> Abilities {
        Abilities::default()
    }

    /// Finds what the plan holds that this protocol has no way to send, or its model refuses.
    fn check(&self, plan: &Plan<'_>) -> Result<(), Error>;

    fn write_body(&self, body: &mut Object<'_>, plan: &Plan<'_>);

    fn write_format(&self, object: &mut Object<'_>, format: &Format);

    fn read_body<'a>(&self, body: &'a str) -> serde_json::Result<Completion<'a>>;

    /// Reads a body for an output that was enforced, where the answer's text cannot be had without its shape.
    fn read_answer<'a>(
        &self,
        body: &'a str,
        _output: Link,
        _: &Choices,
    ) -> serde_json::Result<Completion<'a>> {
        self.read_body(body)
    }

    fn framing(&self) -> Box<dyn Framing> {
        Box::<Sse>::default()
    }

    fn assembler(&self) -> Box<dyn Assembler>;

    #[cfg(any(feature = "blocking", feature = "client"))]
    fn script(&self) -> &'static script::Writer;

    /// The model's turn in a response, as the next request must repeat it. `calls` are its calls
    /// after `calls::settle`, which the results will answer. This is separate from `read_body`, so
    /// that an answer that ends the conversation does not pay for it.
    fn echo(&self, body: &str, calls: &[RawCall<'_>]) -> Option<String>;

    /// What a request needs in order to go on, if the response is a paused turn.
    fn sequel(&self, _body: &str) -> Option<String> {
        None
    }

    /// Joins the bodies of a paused response and of its continuation into one that has the whole
    /// turn.
    fn join(&self, _paused: &str, _body: &str) -> Option<String> {
        None
    }
}
