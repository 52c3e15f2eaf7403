//! Tags that were passed over, but may have held a field. Each is a fault unless the field is given
//! elsewhere, since an optional one would be lost without a word.

use super::element::{Element, Flaw};
use super::layout::Layout;

#[derive(Default)]
pub(super) struct Doubts<'a> {
    /// The fields that came before a `</think>` that may be a word of a sentence.
    maybe_thought: Vec<Element<'a>>,
    /// The first tag that holds a value and names no field.
    pub(super) stranger: Option<Element<'a>>,
}

impl<'a> Doubts<'a> {
    /// Notes an element that may be thinking. Only one is kept for each field, which bounds the
    /// list.
    pub(super) fn add(&mut self, element: Element<'a>, layout: &Layout<'_>) {
        let is_new = |name: &&str| self.maybe_thought.iter().all(|known| known.name != *name);
        if let Some(name) = field_of(&element, layout).filter(is_new) {
            self.maybe_thought.push(Element { name, flaw: Some(Flaw::MaybeThought), ..element });
        }
    }

    /// Adds the doubtful elements to `children`, where they will be reported as faults. An element
    /// that may be thinking is left out if `children` already gives its field.
    pub(super) fn settle(mut self, children: &mut Vec<Element<'a>>, layout: &Layout<'_>) {
        let is_given = |name| children.iter().any(|child| field_of(child, layout) == Some(name));
        self.maybe_thought.retain(|doubt| !is_given(doubt.name));
        children.extend(self.maybe_thought.into_iter().chain(self.stranger));
    }
}

fn field_of(element: &Element<'_>, layout: &Layout<'_>) -> Option<&'static str> {
    layout.keys_named(element.name).next().map(|key| key.name)
}
