//! Finds a source that the model would never see.
//!
//! A program may number a source's lines, escape it, or send only a part, so this looks for traces
//! of the text. It only refuses a request: each quote is still checked against the source.

use std::collections::HashSet;

use super::Conversation;
use crate::Error;
use crate::error::letters;

/// Body fields with which a provider adds text of its own: tools, searches and stored context.
const FETCHING_FIELDS: [&str; 13] = [
    "tools",
    "toolConfig",
    "mcp_servers",
    "plugins",
    "web_search_options",
    "search_parameters",
    "data_sources",
    "cachedContent",
    "cached_content",
    "container",
    "conversation",
    "previous_response_id",
    "prompt",
];

/// A prompt that shares this many bytes of letters in a row with a source holds a passage of it.
const PASSAGE_BYTES: usize = 32;

impl Conversation {
    /// Fails if a source is not in the prompt, and no attachment or field can bring it.
    pub(crate) fn check_sources_are_shown(&self) -> Result<(), Error> {
        // An excerpt divides its source among frames, and the whole request has been checked.
        #[cfg(feature = "excerpt")]
        if self.excerpt.is_some() {
            return Ok(());
        }
        let is_verbatim = |source: &str| self.texts().any(|text| text.contains(source));
        let mut others = self.sources.iter().filter(|(_, source)| !is_verbatim(source)).peekable();
        if others.peek().is_none()
            || self.history.attachments().next().is_some()
            || FETCHING_FIELDS.iter().any(|key| self.fields.get(key).is_some())
        {
            return Ok(());
        }
        let fields = serde_json::to_string(&self.fields).unwrap_or_default();
        let prompt = Words::of(self.texts().chain([&*fields]));
        match others.find(|(_, source)| !prompt.shows(&Words::of([*source]))) {
            Some((name, _)) => Err(Error::bad_request(
                format!("the source \"{name}\" is not in the prompt, so the model cannot quote it"),
                "add it with .document(…) in place of .source(…)",
            )),
            None => Ok(()),
        }
    }
}

/// The words of some texts, with escapes decoded and ASCII letters in lower case.
struct Words {
    /// Every word in order, with nothing between them.
    joined: Vec<u8>,
    distinct: HashSet<Vec<u8>>,
}

impl Words {
    fn of<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut joined = Vec::new();
        let mut distinct = HashSet::new();
        for text in texts {
            let mut word = Vec::new();
            let mut end = 0;
            for (byte, place) in letters::placed(text) {
                if place.start > end && !word.is_empty() {
                    distinct.insert(std::mem::take(&mut word));
                }
                word.push(byte.to_ascii_lowercase());
                joined.push(byte.to_ascii_lowercase());
                end = place.end;
            }
            if !word.is_empty() {
                distinct.insert(word);
            }
        }
        Self { joined, distinct }
    }

    /// Whether these words hold two thirds of those of `source`, or a passage of it.
    fn shows(&self, source: &Self) -> bool {
        let shared = source.distinct.intersection(&self.distinct).count();
        if 3 * shared >= 2 * source.distinct.len() {
            return true;
        }
        let length = PASSAGE_BYTES.min(source.joined.len());
        let passages: HashSet<&[u8]> = source.joined.chunks_exact(length).collect();
        self.joined.windows(length).any(|window| passages.contains(window))
    }
}
