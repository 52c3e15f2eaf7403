use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::json;
use serde_json::value::RawValue;

use super::{Tokens, ToolUse, stop};
use crate::providers::protocol::calls::unquoted;
use crate::providers::protocol::completion::Stop;
use crate::providers::protocol::loose::{Count, Words};
use crate::providers::protocol::stream::{
    Assembler, Event, Events, Flow, Members, overlay, raw, to_body, usage,
};

const REASON: &str = "stopReason";

#[derive(Default)]
pub(super) struct ConverseStream {
    /// The members of the response, except for `output`.
    response: Members,
    /// The blocks in the order in which they began.
    blocks: Vec<Block>,
    /// The index in `blocks` for each of the server's indices. The kind is part of the key, so that
    /// thinking can never be added to the answer's text.
    places: HashMap<(u64, Kind), usize>,
    calls: usize,
    /// A stop reason has come, and no more of the answer has followed it.
    is_whole: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Text,
    Reasoning,
    ToolUse,
    ToolResult,
    Image,
}

struct Block {
    kind: Kind,
    /// The members that the block's start event gave.
    members: Members,
    /// The text, the thinking or a call's arguments.
    text: String,
    signature: Option<String>,
    /// Redacted thinking, or an image.
    bytes: Vec<u8>,
    /// A text's citations, or the content of a hosted tool's result.
    items: Vec<Box<RawValue>>,
    call: Option<usize>,
}

/// An event, in the form `{"<name>": payload}` that `Frames` gives it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Data<'a> {
    #[serde(rename_all = "camelCase")]
    ContentBlockStart {
        content_block_index: Count,
        #[serde(borrow)]
        start: Start<'a>,
    },
    #[serde(rename_all = "camelCase")]
    ContentBlockDelta {
        content_block_index: Count,
        delta: Delta,
    },
    MessageStop(Members),
    Metadata(Members),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Start<'a> {
    #[serde(borrow)]
    tool_use: Option<&'a RawValue>,
    tool_result: Option<Members>,
    image: Option<Members>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Delta {
    text: Option<String>,
    citation: Option<Box<RawValue>>,
    reasoning_content: Option<Reasoning>,
    tool_use: Option<Arguments>,
    tool_result: Option<Vec<Box<RawValue>>>,
    image: Option<Image>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reasoning {
    text: Words,
    signature: Option<String>,
    redacted_content: Option<Blob>,
}

#[derive(Deserialize)]
struct Arguments {
    input: String,
}

#[derive(Deserialize)]
struct Image {
    source: Option<ImageSource>,
}

#[derive(Deserialize)]
struct ImageSource {
    bytes: Option<Blob>,
}

/// Bytes from base64. Each piece has its own padding, so pieces cannot be joined as text.
struct Blob(Vec<u8>);

impl<'de> Deserialize<'de> for Blob {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        BASE64_STANDARD.decode(text).map(Self).map_err(D::Error::custom)
    }
}

impl Assembler for ConverseStream {
    /// `messageStart` and `contentBlockStop` add nothing to a response.
    fn knows(&self, name: &str) -> bool {
        matches!(name, "contentBlockStart" | "contentBlockDelta" | "messageStop" | "metadata")
    }

    fn take(&mut self, json: &str, events: &mut Events) -> serde_json::Result<Flow> {
        match serde_json::from_str(json)? {
            Data::ContentBlockStart { content_block_index, start } => {
                self.start(content_block_index.or_zero(), start, events)?;
            }
            Data::ContentBlockDelta { content_block_index, delta } => {
                if self.add(content_block_index.or_zero(), delta, events).is_none() {
                    // The block's start was lost, and with it perhaps some of the answer.
                    return Ok(Flow::Failed(json.to_owned()));
                }
            }
            Data::MessageStop(mut members) => {
                // A second stop must not undo a cut-off or a refusal.
                let reason = self.response.get(REASON).map(|json| stop(&unquoted(json)));
                if matches!(reason, Some(Stop::Early(_))) {
                    members.remove(REASON);
                }
                self.keep(members);
                self.is_whole = self.response.contains_key(REASON);
            }
            Data::Metadata(members) => {
                events.extend(members.get("usage").and_then(|json| usage::<Tokens>(json)));
                self.keep(members);
                if self.is_whole {
                    return Ok(Flow::Ended);
                }
            }
        }
        Ok(if self.is_whole { Flow::Whole } else { Flow::Open })
    }

    fn body(&mut self) -> Vec<u8> {
        let content: Vec<_> = self.blocks.drain(..).map(Block::into_json).collect();
        let message = object([("role", raw("assistant")), ("content", raw(&content))]);
        self.response.insert("output".into(), object([("message", message)]));
        to_body(&self.response)
    }
}

impl ConverseStream {
    fn keep(&mut self, mut members: Members) {
        // Every event is padded with this member, to hide its length.
        members.remove("p");
        overlay(&mut self.response, members);
    }

    fn start(
        &mut self,
        index: u64,
        start: Start<'_>,
        events: &mut Events,
    ) -> serde_json::Result<()> {
        if let Some(json) = start.tool_use {
            let call = ToolUse::deserialize(json)?;
            let members = Members::deserialize(json)?;
            let place = (!call.is_hosted()).then_some(self.calls);
            self.begin(index, Kind::ToolUse, members, events).call = place;
            if let Some(index) = place {
                let name = call.name.0.map(|name| name.into_string()).unwrap_or_default();
                events.push(Event::ToolCall { index, name });
                self.calls += 1;
            }
        } else if let Some(members) = start.tool_result {
            events.push(Event::Restart);
            self.begin(index, Kind::ToolResult, members, events);
        } else if let Some(members) = start.image {
            self.begin(index, Kind::Image, members, events);
        }
        Ok(())
    }

    /// Adds a delta to its block. Returns `None` if that block needs a start event and has had
    /// none.
    fn add(&mut self, index: u64, delta: Delta, events: &mut Events) -> Option<()> {
        if let Some(reasoning) = delta.reasoning_content {
            let block = self.block(index, Kind::Reasoning, events)?;
            block.text.extend(reasoning.text.0);
            if let Some(piece) = reasoning.signature {
                block.signature.get_or_insert_default().push_str(&piece);
            }
            block.bytes.extend(reasoning.redacted_content.into_iter().flat_map(|blob| blob.0));
        }
        if let Some(text) = delta.text.filter(|text| !text.is_empty()) {
            self.block(index, Kind::Text, events)?.text.push_str(&text);
            self.is_whole = false;
            events.push(Event::Text(text));
        }
        if let Some(citation) = delta.citation {
            self.block(index, Kind::Text, events)?.items.push(citation);
        }
        if let Some(Arguments { input: text }) = delta.tool_use {
            self.is_whole &= text.is_empty();
            let block = self.block(index, Kind::ToolUse, events)?;
            block.text.push_str(&text);
            events.extend(block.call.map(|index| Event::ToolArguments { index, text }));
        }
        if let Some(content) = delta.tool_result {
            self.block(index, Kind::ToolResult, events)?.items.extend(content);
        }
        if let Some(Blob(bytes)) = delta.image.and_then(|image| image.source?.bytes) {
            self.block(index, Kind::Image, events)?.bytes.extend(bytes);
        }
        Some(())
    }

    /// Finds a block. Text and thinking have no start event, so their first delta begins one.
    fn block(&mut self, index: u64, kind: Kind, events: &mut Events) -> Option<&mut Block> {
        match self.places.get(&(index, kind)) {
            Some(&place) => self.blocks.get_mut(place),
            None => matches!(kind, Kind::Text | Kind::Reasoning)
                .then(|| self.begin(index, kind, Members::new(), events)),
        }
    }

    fn begin(
        &mut self,
        index: u64,
        kind: Kind,
        members: Members,
        events: &mut Events,
    ) -> &mut Block {
        let place = self.blocks.len();
        events.end_passage();
        self.is_whole = false;
        self.places.insert((index, kind), place);
        let (text, signature, bytes, items, call) = Default::default();
        self.blocks.push(Block { kind, members, text, signature, bytes, items, call });
        &mut self.blocks[place]
    }
}

impl Block {
    fn into_json(self) -> Box<RawValue> {
        let Self { mut members, text, bytes, items, .. } = self;
        let mut with = |key: &str, json| {
            members.insert(key.to_owned(), json);
            raw(&members)
        };
        let base64 = BASE64_STANDARD.encode(&bytes);
        object([match self.kind {
            Kind::Text if items.is_empty() => ("text", raw(&text)),
            Kind::Text => {
                let content = raw(&json!([{"text": text}]));
                ("citationsContent", object([("content", content), ("citations", raw(&items))]))
            }
            Kind::Reasoning if bytes.is_empty() => {
                let signature = self.signature.map(|signature| ("signature", raw(&signature)));
                let thought = object([("text", raw(&text))].into_iter().chain(signature));
                ("reasoningContent", object([("reasoningText", thought)]))
            }
            Kind::Reasoning => ("reasoningContent", object([("redactedContent", raw(&base64))])),
            Kind::ToolUse => {
                // A tool with no arguments may stream none, and broken ones are kept as a string.
                let input = if text.trim().is_empty() { "{}" } else { &text };
                let input = serde_json::from_str(input).unwrap_or_else(|_| raw(input));
                ("toolUse", with("input", input))
            }
            Kind::ToolResult => ("toolResult", with("content", raw(&items))),
            Kind::Image => ("image", with("source", object([("bytes", raw(&base64))]))),
        }])
    }
}

fn object(members: impl IntoIterator<Item = (&'static str, Box<RawValue>)>) -> Box<RawValue> {
    raw(&Members::from_iter(members.into_iter().map(|(key, json)| (key.to_owned(), json))))
}
