//! OpenRouter's `reasoning_details`, which a stream sends in fragments. A signature is over the
//! whole of a block's text, so fragments that are sent back as they came are refused.

use serde::Deserialize;

use crate::providers::protocol::stream::{Members, overlay, raw};

#[derive(Default)]
pub(super) struct Reasoning(Vec<Detail>);

struct Detail {
    members: Members,
    /// The key, `text` or `summary`, that later fragments add to, and its text so far.
    text: Option<(&'static str, String)>,
}

impl Reasoning {
    pub(super) fn add(&mut self, members: Members) {
        let key = match string(&members, "type").as_deref() {
            Some("reasoning.text") => Some("text"),
            Some("reasoning.summary") => Some("summary"),
            _ => None,
        };
        let text = key.map(|key| (key, string(&members, key).unwrap_or_default()));
        let mut fragment = Detail { members, text };
        match self.0.last_mut().filter(|last| last.goes_on_in(&fragment)) {
            Some(last) => {
                if let (Some((_, sum)), Some((_, more))) = (&mut last.text, fragment.text) {
                    sum.push_str(&more);
                }
                fragment.members.retain(|_, value| value.get() != "\"\"");
                overlay(&mut last.members, fragment.members);
            }
            None => self.0.push(fragment),
        }
    }

    pub(super) fn take(&mut self) -> Vec<Members> {
        let whole = |Detail { mut members, text }| {
            members.extend(text.map(|(key, text)| (key.to_owned(), raw(&text))));
            members
        };
        self.0.drain(..).map(whole).collect()
    }
}

impl Detail {
    fn goes_on_in(&self, next: &Self) -> bool {
        let (Some((key, _)), Some((next_key, more))) = (&self.text, &next.text) else {
            return false;
        };
        let [index, next_index] =
            [self, next].map(|detail| detail.members.get("index").map(|json| json.get()));
        // Blocks can share an index, and then only a signature shows where one ends.
        let is_signed = string(&self.members, "signature").is_some_and(|text| !text.is_empty());
        key == next_key
            && (index == next_index || next_index.is_none())
            && (!is_signed || more.is_empty())
    }
}

fn string(members: &Members, key: &str) -> Option<String> {
    String::deserialize(&**members.get(key)?).ok()
}
