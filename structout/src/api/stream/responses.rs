use std::collections::HashMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Assembler, Event, Flow, usage};
use crate::api::protocol::openai::Tokens;
use crate::api::protocol::responses::{COMMENTARY, is_hosted_call, is_own_call};

/// The last event holds the whole response, so the others only make events.
#[derive(Default)]
pub(crate) struct ResponsesStream {
    items: HashMap<Option<u64>, Item>,
    calls: usize,
    response: String,
}

enum Item {
    Commentary,
    Call(usize),
}

#[derive(Deserialize)]
struct Data<'a> {
    #[serde(default)]
    r#type: String,
    output_index: Option<u64>,
    #[serde(borrow)]
    delta: Option<&'a RawValue>,
    item: Option<&'a RawValue>,
    response: Option<&'a RawValue>,
    error: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Added {
    r#type: String,
    phase: Option<String>,
    name: Option<String>,
}

#[derive(Deserialize)]
struct Last<'a> {
    #[serde(borrow)]
    usage: Option<&'a RawValue>,
}

impl Assembler for ResponsesStream {
    fn knows(&self, name: &str) -> bool {
        matches!(
            name,
            "" | "message"
                | "response.output_item.added"
                | "response.output_text.delta"
                | "response.refusal.delta"
                | "response.function_call_arguments.delta"
                | "response.completed"
                | "response.incomplete"
                | "response.failed"
        )
    }

    fn take(&mut self, json: &str, events: &mut Vec<Event>) -> serde_json::Result<Flow> {
        let data: Data<'_> = serde_json::from_str(json)?;
        let item = self.items.get(&data.output_index);
        match (&*data.r#type, data.delta.or(data.item).or(data.response)) {
            // The SDKs' types have an error's members at the top, and the server has nested them.
            ("error" | "", _) if data.error.is_some() => return Ok(Flow::Failed(json.to_owned())),
            ("error", _) => return Ok(Flow::Failed(format!(r#"{{"error":{json}}}"#))),
            ("response.output_item.added", Some(item)) => {
                self.add(data.output_index, Added::deserialize(item)?, events)
            }
            ("response.output_text.delta", Some(text))
                if !matches!(item, Some(Item::Commentary)) =>
            {
                events.push(Event::Text(String::deserialize(text)?));
            }
            ("response.refusal.delta", Some(text)) => {
                events.push(Event::Refusal(String::deserialize(text)?))
            }
            ("response.function_call_arguments.delta", Some(text)) => {
                if let Some(&Item::Call(index)) = item {
                    events.push(Event::ToolArguments { index, text: String::deserialize(text)? });
                }
            }
            ("response.completed" | "response.incomplete" | "response.failed", Some(response)) => {
                events.extend(Last::deserialize(response)?.usage.map(usage::<Tokens>).transpose()?);
                self.response = response.get().to_owned();
                return Ok(Flow::Ended);
            }
            _ => {}
        }
        Ok(Flow::Open)
    }

    fn body(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.response).into_bytes()
    }
}

impl ResponsesStream {
    fn add(&mut self, at: Option<u64>, added: Added, events: &mut Vec<Event>) {
        self.items.remove(&at);
        if is_own_call(&added.r#type) {
            self.items.insert(at, Item::Call(self.calls));
            events
                .push(Event::ToolCall { index: self.calls, name: added.name.unwrap_or_default() });
            self.calls += 1;
        } else if is_hosted_call(&added.r#type) {
            events.push(Event::Restart);
        } else if added.phase.as_deref() == Some(COMMENTARY) {
            self.items.insert(at, Item::Commentary);
        }
    }
}
