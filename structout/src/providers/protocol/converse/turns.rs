//! Arranges a history into the turns that Converse takes, in which the roles alternate.

use serde_json::value::RawValue;

use super::Message;
use crate::providers::protocol::model::ConverseStyle;
use crate::providers::protocol::plan::{Entry, Plan};
use crate::request::conversation::{Cache, CallRecord, Content, File, Part};

/// A filler turn for the model, between tool results and a user's turn that cannot be merged with
/// them.
const AFTER_RESULTS: &str = "[Received the results.]";
/// A filler turn for the user, as most models refuse a conversation that the model opens.
const OPENING: &str = "[The conversation begins.]";
/// A filler text for a document, as the API refuses one that has no text beside it.
pub(super) const BESIDE_DOCUMENT: &str = "[A document is attached.]";

const USER: &str = "user";
const ASSISTANT: &str = "assistant";

pub(super) struct Turn<'a> {
    pub(super) role: &'static str,
    pub(super) pieces: Vec<Piece<'a>>,
}

/// What becomes one content block.
pub(super) enum Piece<'a> {
    Text(&'a str),
    File(&'a File),
    CachePoint(Cache),
    Call(&'a CallRecord),
    Result(&'a CallRecord),
    /// A block as the API sent it.
    Original(&'a RawValue),
}

pub(super) fn of<'a>(plan: &'a Plan<'_>) -> Vec<Turn<'a>> {
    let style = plan.profile.converse_style;
    let mut turns: Vec<Turn<'_>> = Vec::new();
    for entry in plan.entries() {
        let next = Turn::of(entry);
        match turns.last_mut() {
            Some(last) if last.role == next.role => {
                if last.can_take(&next, style) {
                    last.pieces.extend(next.pieces);
                } else {
                    let between =
                        Turn { role: ASSISTANT, pieces: vec![Piece::Text(AFTER_RESULTS)] };
                    turns.extend([between, next]);
                }
            }
            None if next.role == ASSISTANT && style != ConverseStyle::Claude => {
                turns.extend([Turn { role: USER, pieces: vec![Piece::Text(OPENING)] }, next]);
            }
            _ => turns.push(next),
        }
    }
    for turn in &mut turns {
        if turn.has_document() && !turn.pieces.iter().any(|it| matches!(it, Piece::Text(_))) {
            turn.pieces.insert(0, Piece::Text(BESIDE_DOCUMENT));
        }
    }
    turns
}

pub(super) fn pieces(parts: &[Part]) -> impl Iterator<Item = Piece<'_>> {
    parts.iter().flat_map(|part| {
        let content = match &part.content {
            Content::Text(_) if part.is_blank() => None,
            Content::Text(text) => Some(Piece::Text(text)),
            Content::Attachment(file) => Some(Piece::File(file)),
        };
        content.into_iter().chain(part.cache.map(Piece::CachePoint))
    })
}

impl<'a> Turn<'a> {
    fn of(entry: Entry<'a>) -> Self {
        let (role, pieces) = match entry {
            Entry::User(parts) => (USER, pieces(parts).collect()),
            Entry::Original(json) => {
                let blocks = Message::blocks(json).into_iter().flatten();
                (ASSISTANT, blocks.map(Piece::Original).collect())
            }
            Entry::Model(said) => {
                let text = pieces(std::slice::from_ref(&said.text));
                (ASSISTANT, text.chain(said.calls.iter().map(Piece::Call)).collect())
            }
            Entry::Results(records) => {
                let with_mark = |record: &'a CallRecord| {
                    [Piece::Result(record)].into_iter().chain(record.cache.map(Piece::CachePoint))
                };
                (USER, records.iter().flat_map(with_mark).collect())
            }
        };
        Self { role, pieces }
    }

    /// Whether `next` can be merged into this turn. Claude takes text and images beside tool
    /// results, and other models want the results alone.
    fn can_take(&self, next: &Self, style: ConverseStyle) -> bool {
        let has_results = matches!(self.pieces.first(), Some(Piece::Result(_)));
        !has_results || (style == ConverseStyle::Claude && !next.has_document())
    }

    fn has_document(&self) -> bool {
        self.pieces.iter().any(|piece| matches!(piece, Piece::File(file) if file.is_pdf()))
    }
}
