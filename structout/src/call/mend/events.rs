//! What a stream shows of a response that may be a patch. A patch is no answer, so its text is held back
//! until it is whole, and the mended answer is shown in its place. If it is of no use, the draft stays.

use std::sync::Arc;

use super::whole_answer;
use crate::call::Query;
use crate::providers::protocol::stream::Event;
use crate::read::{Choices, Context};
use crate::request::conversation::Draft;

pub(in crate::call) struct Mending {
    draft: Arc<Draft>,
    is_lenient: bool,
    has_held_text: bool,
}

impl Mending {
    pub(in crate::call) fn of(query: &Query<'_>) -> Option<Self> {
        let draft = Arc::clone(query.draft()?);
        Some(Self { draft, is_lenient: query.shows_type(query.mode()), has_held_text: false })
    }

    /// Takes the text out of the newest `events`. `whole` is all of the text, once it has ended.
    pub(in crate::call) fn revise(&mut self, events: &mut Vec<Event>, whole: Option<&str>) {
        let count = events.len();
        events.retain(|event| !matches!(event, Event::Text(_) | Event::Restart));
        self.has_held_text |= events.len() < count;
        let Some(text) = whole.filter(|text| self.has_held_text && !text.is_empty()) else {
            return;
        };
        self.has_held_text = false;
        let context = Context::strict(Choices::NONE);
        let context = if self.is_lenient { context.lenient() } else { context };
        if let Ok(answer) = whole_answer(&self.draft, text, &context) {
            let answer =
                answer.map_or_else(|| text.to_string(), |it| it.document.root().to_string());
            events.extend([Event::Restart, Event::Text(answer)]);
        }
    }
}
