//! The frame that sets a document apart from the rest of a prompt.

use structout_core::text::{mix, mix_text};

use super::{Conversation, Part};

impl Conversation {
    /// Adds `text` as a part of its own, which can be found again: it is the [`frame`] of its source.
    pub(crate) fn push_document(&mut self, name: &str, text: String) {
        self.push_user(Part::text(frame(name, &text)));
        self.sources.add(name, text);
    }

    /// The name and the text of the longest document, with its turn and its place in that.
    #[cfg(feature = "excerpt")]
    pub(crate) fn longest_document(&self) -> Option<(&str, &str, (usize, usize))> {
        let place = |framed: String| {
            self.history.messages.iter().enumerate().find_map(|(turn, message)| {
                let super::Message::User(parts) = message else { return None };
                Some((turn, parts.iter().position(|part| part.as_str() == framed)?))
            })
        };
        let sources = self.sources.iter();
        let documents =
            sources.filter_map(|(name, text)| Some((name, text, place(frame(name, text))?)));
        documents.max_by_key(|(_, text, _)| text.len())
    }
}

/// `text` between two tags that it does not contain.
///
/// Escaping the text would change what the model quotes. As in a MIME message, the boundary is
/// chosen to fit the text instead. It is a hash, so that equal requests have equal bodies.
pub(crate) fn frame(name: &str, text: &str) -> String {
    let mut hash = mix_text(mix_text(0, name), text);
    let mut attempts = 0;
    let tag = loop {
        let tag = format!("document-{hash:016x}");
        if !text.contains(&tag) && !name.contains(&tag) {
            break tag;
        }
        attempts += 1;
        hash = mix(hash, attempts);
    };
    let name = html_escape::encode_double_quoted_attribute(name);
    format!("<{tag} name=\"{name}\">\n{text}\n</{tag}>")
}
