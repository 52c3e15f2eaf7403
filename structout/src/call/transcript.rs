//! What a reply keeps of the exchange that gave it.

use std::borrow::Cow;
use std::fmt;
use std::sync::OnceLock;

use super::Response;
use crate::providers::protocol::Protocol;
use crate::providers::protocol::calls::RawCall;
use crate::providers::protocol::completion::Completion;
use crate::providers::protocol::loose::{marking_damage, mended};
use crate::read::after_think_block;
use crate::request::conversation::{
    CallRecord, History, Message, ModelTurn, Original, Outcome, Part,
};

/// The protocol and the host that a response came from.
pub(super) struct Origin {
    pub(super) protocol: &'static dyn Protocol,
    pub(super) host: Cow<'static, str>,
}

pub(super) struct Transcript {
    pub(super) origin: Origin,
    pub(super) asked: History,
    pub(super) response: Response,
    pub(super) text: String,
    #[cfg(feature = "tree")]
    pub(super) tree: Option<crate::tree::Tree>,
    /// The model's turn, if it has been read already.
    pub(super) turn: Option<ModelTurn>,
    /// The history is built on first use, so that a reply whose history nobody wants costs less.
    pub(super) history: OnceLock<History>,
}

impl Origin {
    pub(super) fn original(&self, json: &str) -> Original {
        Original {
            protocol: self.protocol.name().into(),
            host: self.host.clone(),
            json: mended(json).into(),
        }
    }

    pub(super) fn turn(&self, body: &str, completion: &Completion<'_>) -> ModelTurn {
        let record = |call: &RawCall<'_>| CallRecord {
            id: call.id.to_string(),
            has_own_id: call.has_own_id,
            name: call.name.to_string(),
            arguments: call.arguments.to_string(),
            outcome: Outcome::Waiting,
            attachments: Vec::new(),
            cache: None,
        };
        ModelTurn {
            is_from_version_1: false,
            #[cfg(feature = "confidence")]
            weighed: None,
            text: Part::text(after_think_block(&completion.said()).to_owned()),
            calls: completion.calls.iter().map(record).collect(),
            original: self.protocol.echo(body, &completion.calls).map(|json| self.original(&json)),
        }
    }
}

impl Transcript {
    pub(super) fn history(&self) -> &History {
        self.history.get_or_init(|| {
            let turn = self.turn.clone().unwrap_or_else(|| {
                let body = body_text(self.response.body());
                let mut completion = self.origin.protocol.read_body(&body).unwrap_or_default();
                if self.origin.protocol.is_decision() {
                    completion.text = self.text.as_str().into();
                }
                self.origin.turn(&body, &completion)
            });
            let mut history = self.asked.clone();
            // No API takes back a turn that says nothing.
            if !(turn.text.is_blank() && turn.calls.is_empty()) {
                history.messages_mut().push(Message::Model(turn));
            }
            history
        })
    }
}

/// All transcripts are equal, so that two replies compare by their other fields and not by their
/// bytes.
impl PartialEq for Transcript {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for Transcript {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

pub(super) fn body_text(body: &[u8]) -> Cow<'_, str> {
    marking_damage(body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body))
}
