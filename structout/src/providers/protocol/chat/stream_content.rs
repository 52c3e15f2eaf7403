//! Puts the `content` of a Chat stream together. It is a string, or for a model that thinks on
//! Mistral and some gateways, a list of thinking and text parts.

use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;

use super::pieces::{Piece, Pieces};
use crate::providers::protocol::stream::{Event, Events, Members, overlay, raw};

#[derive(Default)]
pub(super) struct Content(Vec<Part>);

enum Part {
    Text(String),
    /// The members of the part, and the items of its `thinking`.
    Thinking(Members, Vec<Box<RawValue>>),
    Other(Box<RawValue>),
}

impl Content {
    pub(super) fn add(&mut self, json: &RawValue, events: &mut Events) -> serde_json::Result<()> {
        for piece in Pieces::deserialize(json)?.0 {
            match piece {
                Piece::Text(text) => {
                    match self.0.last_mut() {
                        Some(Part::Text(sum)) => sum.push_str(&text),
                        Some(_) if text.is_empty() => {}
                        _ => self.0.push(Part::Text(text.to_string())),
                    }
                    events.push(Event::Text(text.0.into_owned()));
                }
                Piece::Other(json) => {
                    self.add_other(json);
                    events.end_passage();
                }
            }
        }
        Ok(())
    }

    fn add_other(&mut self, json: &RawValue) {
        self.0.pop_if(|last| matches!(last, Part::Text(text) if text.is_empty()));
        let mut members = Members::deserialize(json).unwrap_or_default();
        let items = members.remove("thinking").and_then(|json| Vec::deserialize(&*json).ok());
        match (items, self.0.last_mut()) {
            (Some(items), Some(Part::Thinking(old, sum))) => {
                overlay(old, members);
                sum.extend(items);
            }
            (Some(items), _) => self.0.push(Part::Thinking(members, items)),
            (None, _) => self.0.push(Part::Other(json.to_owned())),
        }
    }

    pub(super) fn take(&mut self) -> Box<RawValue> {
        let whole = |part| match part {
            Part::Text(text) => raw(&json!({"type": "text", "text": text})),
            Part::Thinking(mut members, items) => {
                members.insert("thinking".into(), raw(&items));
                raw(&members)
            }
            Part::Other(json) => json,
        };
        match &self.0[..] {
            [] => raw(&()),
            [Part::Text(text)] => raw(text),
            _ => raw(&self.0.drain(..).map(whole).collect::<Vec<_>>()),
        }
    }
}
