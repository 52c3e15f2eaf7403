//! Finds where a server's message begins to quote the request, as some quote all of it.

use super::SHOWN_CHARS;
use crate::request::{Conversation, Message, Part};

/// A shorter run in common is likely chance.
const RUN_BYTES: usize = 24;
/// A text that is shorter than a run counts whole, unless it could be any word.
const SHORTEST_TEXT: usize = 8;

/// The offset of the first quote, if that is in the part of `message` that is printed.
pub(super) fn start(message: &str, conversation: &Conversation) -> Option<usize> {
    let turns = conversation.messages.iter();
    let echoes = turns.clone().filter_map(|turn| match turn {
        Message::Echo(echo) => Some(&*echo.json),
        _ => None,
    });
    let results = turns.flat_map(Message::records).filter_map(|record| record.result());
    let texts: Vec<_> = (conversation.parts().map(Part::as_str).chain(echoes))
        .chain(results.map(|(Ok(text) | Err(text))| text))
        .filter(|text| text.len() >= SHORTEST_TEXT)
        .collect();
    message.char_indices().take(SHOWN_CHARS).map(|(at, _)| at).find(|&at| {
        let rest = &message[at..];
        let run = (RUN_BYTES..RUN_BYTES + 4).find_map(|end| rest.get(..end));
        texts.iter().any(|text| rest.starts_with(text) || run.is_some_and(|run| text.contains(run)))
    })
}
