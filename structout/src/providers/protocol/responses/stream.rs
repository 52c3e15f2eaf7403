use std::collections::HashMap;

use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;

use crate::providers::protocol::loose::{Count, Loose, is_error};
use crate::providers::protocol::openai::Tokens;
use crate::providers::protocol::responses::{self, is_hosted_call, is_own_call};
use crate::providers::protocol::stream::{
    Assembler, Event, Events, Flow, Members, overlay, raw, to_body, usage,
};

/// Puts a Responses stream together. Its last event should hold the whole response, but some
/// servers leave the output out of that, so the items are gathered too.
#[derive(Default)]
pub(super) struct ResponsesStream {
    items: Vec<Item>,
    /// The item that each of the server's indices now stands for.
    by_index: HashMap<Option<u64>, usize>,
    by_id: HashMap<String, usize>,
    calls: usize,
    response: Members,
}

#[derive(Default)]
struct Item {
    kind: String,
    id: Option<String>,
    members: Members,
    is_answer: bool,
    call: Option<usize>,
    /// A message's text, or a call's arguments.
    text: String,
    /// Those of the text's deltas, for a server that does not repeat them in the item.
    logprobs: Vec<Box<RawValue>>,
    refusal: String,
    is_done: bool,
}

#[derive(Deserialize)]
struct Data<'a> {
    r#type: Loose<String>,
    output_index: Count,
    item_id: Loose<String>,
    #[serde(borrow)]
    delta: Option<&'a RawValue>,
    item: Option<&'a RawValue>,
    response: Option<&'a RawValue>,
    error: Option<&'a RawValue>,
    text: Option<&'a RawValue>,
    arguments: Option<&'a RawValue>,
    logprobs: Loose<Vec<Box<RawValue>>>,
}

impl Assembler for ResponsesStream {
    fn knows(&self, name: &str) -> bool {
        matches!(
            name,
            "" | "message"
                | "response.output_item.added"
                | "response.output_item.done"
                | "response.output_text.delta"
                | "response.output_text.done"
                | "response.refusal.delta"
                | "response.function_call_arguments.delta"
                | "response.function_call_arguments.done"
                | "response.completed"
                | "response.incomplete"
                | "response.failed"
        )
    }

    fn take(&mut self, json: &str, events: &mut Events) -> serde_json::Result<Flow> {
        let data: Data<'_> = serde_json::from_str(json)?;
        let (kind, index) = (data.r#type.0.unwrap_or_default(), data.output_index.0);
        let id = data.item_id.0;
        match (&*kind, data.delta.or(data.item).or(data.text).or(data.arguments)) {
            // The SDKs' types put an error's members at the top of the event, but the server has
            // also sent them under `error`. Both forms are read.
            ("error" | "", _) if is_error(data.error) => return Ok(Flow::Failed(json.to_owned())),
            ("error", _) => return Ok(Flow::Failed(format!(r#"{{"error":{json}}}"#))),
            ("response.output_item.added", Some(item)) => self.add(index, item, events)?,
            ("response.output_item.done", Some(item)) => self.complete(index, item, events)?,
            ("response.output_text.delta" | "response.output_text.done", Some(text)) => {
                let message = self.message(index, id, events)?;
                if kind.ends_with(".delta") || message.logprobs.is_empty() {
                    message.logprobs.extend(data.logprobs.0.into_iter().flatten());
                }
                message.add(&kind, text, events)?;
            }
            ("response.refusal.delta", Some(text)) => {
                let text = String::deserialize(text)?;
                self.message(index, id, events)?.refusal.push_str(&text);
                events.push(Event::Refusal(text));
            }
            (
                "response.function_call_arguments.delta" | "response.function_call_arguments.done",
                Some(text),
            ) => {
                let found = self.find(index, id.as_ref(), "function_call");
                if let Some(at) = found.or_else(|| self.last_open("function_call")) {
                    self.items[at].add(&kind, text, events)?;
                }
            }
            ("response.completed" | "response.incomplete" | "response.failed", _) => {
                self.response.insert("status".into(), raw(kind.trim_start_matches("response.")));
                let response = data.response.map(Members::deserialize).transpose()?;
                overlay(&mut self.response, response.unwrap_or_default());
                events.extend(self.response.get("usage").and_then(|json| usage::<Tokens>(json)));
                return Ok(Flow::Ended);
            }
            _ => {}
        }
        Ok(Flow::Open)
    }

    fn body(&mut self) -> Vec<u8> {
        let listed = self.response.get("output").and_then(|json| Vec::deserialize(&**json).ok());
        let listed: Vec<&RawValue> = listed.unwrap_or_default();
        let streamed = self.items.iter().filter(|item| item.says_something()).count();
        let is_call = |json: &&&RawValue| {
            responses::Item::deserialize(**json).is_ok_and(|item| is_own_call(item.kind()))
        };
        let lacks_logprobs = self.items.iter().any(|item| !item.logprobs.is_empty())
            && !listed.iter().any(|json| has_logprobs(json));
        if listed.iter().filter(|json| says_something(json)).count() < streamed
            || lacks_logprobs
            || listed.iter().filter(is_call).count() < self.calls
        {
            let items: Vec<_> = self.items.drain(..).map(Item::into_members).collect();
            self.response.insert("output".into(), raw(&items));
        }
        to_body(&self.response)
    }
}

impl ResponsesStream {
    /// Finds the item of this kind that an event is about. Servers leave out or reuse indices and
    /// ids, so both are tried.
    fn find(&self, index: Option<u64>, id: Option<&String>, kind: &str) -> Option<usize> {
        let fitting = |at: Option<&usize>| at.copied().filter(|at| self.items[*at].kind == kind);
        let by_index = fitting(self.by_index.get(&index));
        let by_both = by_index.filter(|at| self.items[*at].id.as_ref() == id);
        by_both.or(fitting(id.and_then(|id| self.by_id.get(id)))).or(by_index)
    }

    fn last_open(&self, kind: &str) -> Option<usize> {
        let last = self.items.last()?;
        (last.kind == kind && !last.is_done).then(|| self.items.len() - 1)
    }

    fn add(
        &mut self,
        index: Option<u64>,
        json: &RawValue,
        events: &mut Events,
    ) -> serde_json::Result<()> {
        let head = responses::Item::deserialize(json)?;
        let mut item = Item {
            kind: head.kind().to_owned(),
            id: head.id.0.clone(),
            members: Members::deserialize(json)?,
            is_answer: head.is_answer(),
            ..Item::default()
        };
        if is_own_call(&item.kind) {
            item.call = Some(self.calls);
            events.push(Event::ToolCall { index: self.calls, name: head.name().to_owned() });
            self.calls += 1;
        } else if is_hosted_call(&item.kind) {
            events.push(Event::Restart);
        }
        events.end_passage();
        self.by_index.insert(index, self.items.len());
        self.by_id.extend(head.id.0.map(|id| (id, self.items.len())));
        self.items.push(item);
        Ok(())
    }

    fn complete(
        &mut self,
        index: Option<u64>,
        json: &RawValue,
        events: &mut Events,
    ) -> serde_json::Result<()> {
        let head = responses::Item::deserialize(json)?;
        let mut members = Members::new();
        overlay(&mut members, Members::deserialize(json)?);
        let at = match self.find(index, head.id.0.as_ref(), head.kind()) {
            Some(at) if !self.items[at].is_done || self.items[at].is_repeated_by(&members) => at,
            _ => {
                self.add(index, json, events)?;
                self.items.len() - 1
            }
        };
        self.items[at].members.extend(members);
        self.items[at].is_done = true;
        Ok(())
    }

    /// Finds the message that an event is about, or begins one, as a server may send text for a
    /// message that it never announced.
    fn message(
        &mut self,
        index: Option<u64>,
        id: Option<String>,
        events: &mut Events,
    ) -> serde_json::Result<&mut Item> {
        let unplaced = self.last_open("message").filter(|_| index.is_none());
        let at = self.find(index, id.as_ref(), "message").or(unplaced).unwrap_or(self.items.len());
        if at == self.items.len() {
            self.add(index, &raw(&json!({"type": "message", "role": "assistant"})), events)?;
            self.by_id.extend(id.map(|id| (id, at)));
        }
        Ok(&mut self.items[at])
    }
}

impl Item {
    /// Adds an event's text. A `.done` event repeats the deltas, so it counts only if there were
    /// none.
    fn add(&mut self, event: &str, json: &RawValue, events: &mut Events) -> serde_json::Result<()> {
        if event.ends_with(".done") && !self.text.is_empty() {
            return Ok(());
        }
        let text = String::deserialize(json)?;
        self.text.push_str(&text);
        match self.call {
            Some(index) => events.push(Event::ToolArguments { index, text }),
            None => events.extend(self.is_answer.then_some(Event::Text(text))),
        }
        Ok(())
    }

    fn is_repeated_by(&self, members: &Members) -> bool {
        let own = |key| self.members.get(key).map(|json| json.get());
        members.contains_key("id") && members.iter().all(|(key, json)| own(key) == Some(json.get()))
    }

    fn says_something(&self) -> bool {
        !self.text.is_empty() || !self.refusal.is_empty() || says_something(&raw(&self.members))
    }

    fn into_members(mut self) -> Members {
        let whole = raw(&self.members);
        if self.is_done
            && says_something(&whole)
            && (self.logprobs.is_empty() || has_logprobs(&whole))
        {
            return self.members;
        }
        if self.call.is_some() && !self.text.is_empty() {
            self.members.insert("arguments".into(), raw(&self.text));
        } else if !self.refusal.is_empty() {
            let part = json!({"type": "refusal", "refusal": self.refusal});
            self.members.insert("content".into(), raw(&[part]));
        } else if !self.text.is_empty() {
            let mut part = Members::from([
                ("type".into(), raw("output_text")),
                ("text".into(), raw(&self.text)),
                ("annotations".into(), raw(&json!([]))),
            ]);
            part.extend(
                (!self.logprobs.is_empty()).then(|| ("logprobs".into(), raw(&self.logprobs))),
            );
            self.members.insert("content".into(), raw(&[part]));
        }
        self.members.retain(|key, json| key != "status" || json.get() != r#""in_progress""#);
        self.members
    }
}

fn says_something(item: &RawValue) -> bool {
    responses::Item::deserialize(item).is_ok_and(|item| item.says_something())
}

fn has_logprobs(item: &RawValue) -> bool {
    responses::Item::deserialize(item).is_ok_and(|item| item.has_logprobs())
}
