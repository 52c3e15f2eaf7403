//! The formats of request and response bodies, one file each. Several hosts can share one.

pub(super) mod chat;
pub(super) mod gemini;
pub(super) mod messages;
pub(super) mod openai;
pub(super) mod responses;
mod turn;

pub(super) use self::chat::Chat;
pub(super) use self::gemini::GenerateContent;
pub(super) use self::messages::Messages;
pub(super) use self::responses::Responses;
use super::body::Object;
use super::completion::Completion;
use super::plan::Plan;
use super::stream::Assembler;
use crate::Error;
use crate::request::mode::Format;
use crate::request::tools::RawCall;

pub(crate) trait Protocol: Sync {
    /// Turns that are echoed can only go back to a protocol of the same name.
    fn name(&self) -> &'static str;

    /// Finds what the plan holds that this protocol has no way to send.
    fn check(&self, _: &Plan<'_>) -> Result<(), Error> {
        Ok(())
    }

    fn write_body(&self, body: &mut Object<'_>, plan: &Plan<'_>);

    fn write_format(&self, object: &mut Object<'_>, format: &Format);

    fn read_body<'a>(&self, body: &'a str) -> serde_json::Result<Completion<'a>>;

    fn assembler(&self) -> Box<dyn Assembler>;

    /// The model's turn in a response, as the next request must repeat it. It is read apart from
    /// the completion, so that an answer that ends the conversation does not pay for it.
    /// `calls` are its calls as they were settled, which the results will answer.
    fn echo(&self, body: &str, calls: &[RawCall<'_>]) -> Option<String>;

    /// What a request needs in order to go on, if the response is a paused turn.
    fn sequel(&self, _body: &str) -> Option<String> {
        None
    }

    /// The response that went on with a paused one, with the whole turn in it.
    fn join(&self, _paused: &str, _body: &str) -> Option<String> {
        None
    }
}
