use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{FALLBACK, Tokens, is_hosted_result};
use crate::providers::protocol::loose::{Count, Loose, is_error};
use crate::providers::protocol::stream::{
    Assembler, Event, Events, Flow, Members, overlay, overlay_ending, raw, to_body, usage,
};

const REASON: &str = "stop_reason";
/// How many text blocks a server may take back. The whole text is announced again after each, so
/// there must be a limit.
const MOST_LOST_TEXTS: usize = 64;

#[derive(Default)]
pub(super) struct MessagesStream {
    message: Members,
    usage: Members,
    /// The blocks by the order in which they began, as a gateway may give several one index.
    blocks: BTreeMap<usize, Block>,
    by_index: HashMap<u64, usize>,
    begun: usize,
    calls: usize,
    /// A text block that was announced has been taken back, so the rest must be announced again.
    has_lost_text: bool,
    lost_texts: usize,
    /// A stop reason has come, and no more of the answer has followed it.
    is_whole: bool,
}

#[derive(Default)]
struct Block {
    kind: String,
    members: Members,
    /// The strings that deltas add to, by their keys.
    texts: BTreeMap<&'static str, String>,
    input: String,
    citations: Vec<Box<RawValue>>,
    call: Option<usize>,
}

#[derive(Deserialize)]
struct Data<'a> {
    r#type: Loose<String>,
    index: Count,
    #[serde(borrow)]
    message: Option<&'a RawValue>,
    content_block: Option<&'a RawValue>,
    delta: Option<&'a RawValue>,
    usage: Option<&'a RawValue>,
    error: Option<&'a RawValue>,
    incomplete: Loose<bool>,
}

/// The start of a block, or an addition to one.
#[derive(Default, Deserialize)]
struct Piece {
    r#type: String,
    name: Loose<String>,
    text: Option<String>,
    thinking: Loose<String>,
    signature: Loose<String>,
    partial_json: Option<String>,
    citation: Option<Box<RawValue>>,
}

impl Piece {
    fn is_output(&self) -> bool {
        [&self.text, &self.partial_json].into_iter().flatten().any(|text| !text.is_empty())
    }

    /// Reads a piece. Of an unknown type only the name is read, as it may use the same keys for
    /// other things.
    fn read(json: &RawValue) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct Kind {
            r#type: String,
        }
        let Kind { r#type } = Kind::deserialize(json)?;
        match r#type.trim_end_matches("_delta") {
            "text" | "thinking" | "signature" | "tool_use" | "input_json" | "citations" => {
                Self::deserialize(json)
            }
            _ => Ok(Self { r#type, ..Self::default() }),
        }
    }
}

impl Assembler for MessagesStream {
    fn knows(&self, name: &str) -> bool {
        matches!(
            name,
            "" | "message"
                | "message_start"
                | "message_delta"
                | "message_stop"
                | "content_block_start"
                | "content_block_delta"
                | "content_block_stop"
        )
    }

    fn take(&mut self, json: &str, events: &mut Events) -> serde_json::Result<Flow> {
        let data: Data<'_> = serde_json::from_str(json)?;
        let (kind, index) = (data.r#type.0.unwrap_or_default(), data.index.or_zero());
        match (&*kind, data.message.or(data.content_block).or(data.delta)) {
            ("error", _) => return Ok(Flow::Failed(json.to_owned())),
            ("", _) if is_error(data.error) => return Ok(Flow::Failed(json.to_owned())),
            // An event with content and no type cannot be placed, and skipping it could lose text.
            ("", Some(_)) => return Ok(Flow::Failed(json.to_owned())),
            ("message_stop", _) if self.message.contains_key(REASON) => return Ok(Flow::Ended),
            ("message_stop", _) => return Ok(Flow::Cut),
            ("message_start" | "message_delta", Some(members)) => {
                let mut members = Members::deserialize(members)?;
                let own_usage = members.remove("usage");
                let [old, new] =
                    [&self.message, &members].map(|it| it.get("id").map(|id| id.get()));
                if kind == "message_start" && self.begun > 0 && old != new {
                    // A gateway has started over, and the blocks so far are another reply's.
                    return Ok(Flow::Cut);
                }
                let has_reason = overlay_ending(&mut self.message, members, REASON, self.is_whole);
                self.is_whole |= has_reason && kind == "message_delta";
                let counts = data.usage.or(own_usage.as_deref()).map(Members::deserialize);
                if let Some(Ok(counts)) = counts {
                    overlay(&mut self.usage, counts);
                    events.extend(usage::<Tokens>(&raw(&self.usage)));
                }
            }
            ("content_block_start", Some(block)) => self.start(index, block, events)?,
            ("content_block_delta", Some(delta)) => {
                let piece = Piece::read(delta)?;
                self.is_whole &= !piece.is_output();
                if let Some(block) = self.block_for(index, &piece) {
                    if piece.r#type == "compaction_delta" {
                        // This delta has the block's members whole, and not in pieces.
                        let mut members = Members::deserialize(delta)?;
                        members.remove("type");
                        overlay(&mut block.members, members);
                    }
                    block.add(piece, events);
                } else {
                    // The block's start was lost, and with it perhaps some of the answer.
                    return Ok(Flow::Failed(json.to_owned()));
                }
            }
            ("content_block_stop", _) if data.incomplete.0 == Some(true) => {
                self.discard(index);
                if self.lost_texts > MOST_LOST_TEXTS {
                    return Ok(Flow::Failed(json.to_owned()));
                }
            }
            _ => {}
        }
        Ok(if self.is_whole { Flow::Whole } else { Flow::Open })
    }

    fn body(&mut self) -> Vec<u8> {
        let blocks: Vec<_> =
            std::mem::take(&mut self.blocks).into_values().map(Block::into_members).collect();
        self.message.extend([("content".into(), raw(&blocks)), ("usage".into(), raw(&self.usage))]);
        to_body(&self.message)
    }
}

impl MessagesStream {
    /// The block that `piece` adds to: the one at `index`, or else the latest. A gateway may give a
    /// piece the index of an earlier block of another kind.
    fn block_for(&mut self, index: u64, piece: &Piece) -> Option<&mut Block> {
        let places = [*self.by_index.get(&index)?, self.begun - 1];
        let fits = |at: &usize| self.blocks.get(at).is_some_and(|block| block.takes(piece));
        let at = places.into_iter().find(fits)?;
        self.blocks.get_mut(&at)
    }

    fn start(
        &mut self,
        index: u64,
        json: &RawValue,
        events: &mut Events,
    ) -> serde_json::Result<()> {
        let mut piece = Piece::read(json)?;
        let mut block = Block {
            kind: piece.r#type.clone(),
            members: Members::deserialize(json)?,
            ..Block::default()
        };
        if std::mem::take(&mut self.has_lost_text) {
            self.announce_again(events);
        }
        if piece.r#type == "tool_use" {
            events.push(Event::ToolCall {
                index: self.calls,
                name: piece.name.0.take().unwrap_or_default(),
            });
            block.call = Some(self.calls);
            self.calls += 1;
        } else if is_hosted_result(&piece.r#type) {
            events.push(Event::Restart);
        } else if piece.r#type == FALLBACK {
            self.calls = 0;
            let to = block.members.get("to").and_then(|json| Members::deserialize(&**json).ok());
            self.message.extend(to.and_then(|mut to| to.remove_entry("model")));
        }
        events.end_passage();
        block.add(piece, events);
        self.by_index.insert(index, self.begun);
        self.blocks.insert(self.begun, block);
        self.begun += 1;
        self.is_whole = false;
        Ok(())
    }

    /// Forgets a block that was cut short, which a whole response would not hold.
    fn discard(&mut self, index: u64) {
        if let Some(block) = self.by_index.remove(&index).and_then(|at| self.blocks.remove(&at)) {
            self.calls = block.call.unwrap_or(self.calls);
            if block.kind == "text" {
                self.has_lost_text = true;
                self.lost_texts += 1;
            }
        }
    }

    fn announce_again(&self, events: &mut Events) {
        let answer = self.blocks.values().rev().take_while(|block| !is_hosted_result(&block.kind));
        let texts: Vec<_> = answer.filter_map(|block| block.texts.get("text")).collect();
        events.extend([
            Event::Restart,
            Event::Text(texts.into_iter().rev().map(String::as_str).collect()),
        ]);
    }
}

impl Block {
    fn takes(&self, piece: &Piece) -> bool {
        !piece.is_output()
            || !matches!(
                (&*self.kind, &*piece.r#type),
                ("thinking" | "tool_use", "text_delta") | ("thinking" | "text", "input_json_delta")
            )
    }

    fn add(&mut self, piece: Piece, events: &mut Events) {
        self.texts.extend(piece.signature.0.map(|whole| ("signature", whole)));
        for (key, text) in [("text", &piece.text), ("thinking", &piece.thinking.0)] {
            if let Some(text) = text {
                self.texts.entry(key).or_default().push_str(text);
            }
        }
        if piece.r#type.starts_with("text") {
            events.extend(piece.text.map(Event::Text));
        }
        if let Some(text) = piece.partial_json {
            self.input.push_str(&text);
            events.extend(self.call.map(|index| Event::ToolArguments { index, text }));
        }
        self.citations.extend(piece.citation);
    }

    fn into_members(mut self) -> Members {
        self.members.extend(self.texts.iter().map(|(key, text)| ((*key).to_owned(), raw(text))));
        // A tool with no arguments streams none, and keeps the `{}` that it started with.
        if !self.input.trim().is_empty() {
            let input = serde_json::from_str(&self.input).unwrap_or_else(|_| raw(&self.input));
            self.members.insert("input".into(), input);
        }
        if !self.citations.is_empty() {
            self.members.insert("citations".into(), raw(&self.citations));
        }
        self.members
    }
}
