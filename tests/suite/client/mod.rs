//! Both clients, against a script and against servers on loopback.

mod concurrency;
mod connections;
mod deadlines;
pub mod drivers;
mod environment;
mod reask;
mod retry;
pub mod secrets;
pub mod server;
mod spans;
#[path = "../../../examples/ureq/transport.rs"]
mod ureq_transport;

use structout::api::{self, Any};
use structout::blocking::Client;
use structout::client::Options;
use structout::testing::Script;

use crate::api::KEY;

pub fn apis() -> [Any; 4] {
    [
        api::Anthropic::new(KEY).into(),
        api::OpenAiChat::new(KEY).into(),
        api::OpenAiResponses::new(KEY).into(),
        api::Gemini::new(KEY).into(),
    ]
}

pub fn scripted(api: impl Into<Any>, script: &Script) -> Client<Any> {
    Client::with_options(api.into(), Options::new()).transport(script.clone())
}
