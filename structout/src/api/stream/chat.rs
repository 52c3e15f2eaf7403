use std::collections::HashMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::reasoning::Reasoning;
use super::{Assembler, Event, Flow, Members, overlay, raw, to_body, usage};
use crate::api::protocol::openai::{Tokens, arguments_text};

#[derive(Default)]
pub(crate) struct ChatStream {
    model: Option<String>,
    usage: Option<Box<RawValue>>,
    finish_reason: Option<String>,
    message: Message,
    reasoning: Reasoning,
    calls: Vec<Call>,
    /// The call that each of the server's indices now stands for.
    by_index: HashMap<Option<u64>, usize>,
}

/// A delta, or the sum of them.
#[derive(Default, Deserialize, Serialize)]
struct Message {
    content: Option<String>,
    refusal: Option<String>,
    reasoning: Option<String>,
    reasoning_content: Option<String>,
    reasoning_details: Option<Vec<Members>>,
    tool_calls: Option<Vec<Members>>,
}

#[derive(Default)]
struct Call {
    /// The id and the type, and any signature that a server adds.
    members: Members,
    name: String,
    arguments: String,
}

#[derive(Deserialize)]
struct Chunk {
    model: Option<String>,
    choices: Option<Vec<Choice>>,
    usage: Option<Box<RawValue>>,
    error: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Choice {
    index: Option<u64>,
    delta: Option<Message>,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize, Serialize)]
struct Function {
    name: Option<String>,
    arguments: Option<Box<RawValue>>,
}

impl Assembler for ChatStream {
    fn take(&mut self, json: &str, events: &mut Vec<Event>) -> serde_json::Result<Flow> {
        if json.trim() == "[DONE]" {
            return Ok(Flow::Ended);
        }
        let chunk: Chunk = serde_json::from_str(json)?;
        self.model = chunk.model.filter(|model| !model.is_empty()).or(self.model.take());
        if let Some(counts) = chunk.usage {
            events.push(usage::<Tokens>(&counts)?);
            self.usage = Some(counts);
        }
        if chunk.error.is_some() {
            return Ok(Flow::Failed(json.to_owned()));
        }
        for choice in
            chunk.choices.into_iter().flatten().filter(|choice| choice.index.unwrap_or(0) == 0)
        {
            self.finish_reason = choice
                .finish_reason
                .filter(|reason| !reason.is_empty())
                .or(self.finish_reason.take());
            self.add(choice.delta.unwrap_or_default(), events)?;
        }
        Ok(Flow::Open)
    }

    fn body(&mut self) -> Vec<u8> {
        let calls = self.calls.drain(..).map(|Call { mut members, name, arguments }| {
            members.insert(
                "function".into(),
                raw(&Function { name: Some(name), arguments: Some(raw(&arguments)) }),
            );
            members.entry("type".into()).or_insert_with(|| raw("function"));
            members
        });
        self.message.reasoning_details = Some(self.reasoning.take());
        self.message.tool_calls = Some(calls.collect());
        let choice = Members::from([
            ("message".into(), raw(&self.message)),
            ("finish_reason".into(), raw(&self.finish_reason)),
        ]);
        to_body(&Members::from([
            ("model".into(), raw(&self.model)),
            ("usage".into(), raw(&self.usage)),
            ("choices".into(), raw(&[choice])),
        ]))
    }
}

impl ChatStream {
    fn add(&mut self, delta: Message, events: &mut Vec<Event>) -> serde_json::Result<()> {
        let Message { content, refusal, reasoning, reasoning_content, .. } = &mut self.message;
        for (sum, more) in [
            (content, &delta.content),
            (refusal, &delta.refusal),
            (reasoning, &delta.reasoning),
            (reasoning_content, &delta.reasoning_content),
        ] {
            if let Some(more) = more {
                sum.get_or_insert_default().push_str(more);
            }
        }
        delta.reasoning_details.into_iter().flatten().for_each(|detail| self.reasoning.add(detail));
        events.extend(
            delta.content.map(Event::Text).into_iter().chain(delta.refusal.map(Event::Refusal)),
        );
        delta.tool_calls.into_iter().flatten().try_for_each(|call| self.add_call(call, events))
    }

    fn add_call(
        &mut self,
        mut members: Members,
        events: &mut Vec<Event>,
    ) -> serde_json::Result<()> {
        let own_index = members.remove("index").and_then(|json| json.get().parse().ok());
        let function = members
            .remove("function")
            .map(|json| Option::<Function>::deserialize(&*json))
            .transpose()?;
        let Function { name, arguments } = function.flatten().unwrap_or_default();
        members.retain(|_, value| !matches!(value.get(), "null" | "\"\""));
        // Some servers give every call the same index or none, and then only a new id tells them apart.
        let is_same =
            |index: &usize| match (members.get("id"), self.calls[*index].members.get("id")) {
                (Some(new), Some(old)) => new.get() == old.get(),
                _ => true,
            };
        let index =
            self.by_index.get(&own_index).copied().filter(is_same).unwrap_or(self.calls.len());
        if index == self.calls.len() {
            self.by_index.insert(own_index, index);
            self.calls.push(Call::default());
        }
        let call = &mut self.calls[index];
        overlay(&mut call.members, members);
        if let Some(name) = name.filter(|name| !name.is_empty() && call.name.is_empty()) {
            call.name.clone_from(&name);
            events.push(Event::ToolCall { index, name });
        }
        if let Some(json) = arguments {
            let text = arguments_text(&json).into_owned();
            call.arguments.push_str(&text);
            events.push(Event::ToolArguments { index, text });
        }
        Ok(())
    }
}
