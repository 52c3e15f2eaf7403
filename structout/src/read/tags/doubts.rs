//! Tags that were passed over, but may have held a field. Each is a fault unless the field is given
//! elsewhere, since an optional one would be lost without a word.

use super::names::keys_named;
use super::tree::{Element, Flaw};
use crate::read::layout::Layout;

#[derive(Default)]
pub(super) struct Doubts<'a>(Vec<Element<'a>>);

impl<'a> Doubts<'a> {
    /// Keeps one for each field, so that there are never more than the type has.
    pub(super) fn add(&mut self, element: Element<'a>, flaw: Flaw, layout: &Layout) {
        let is_new = |name: &&str| self.0.iter().all(|known| known.name != *name);
        if let Some(name) = field_of(&element, layout).filter(is_new) {
            self.0.push(Element { name, flaw: Some(flaw), ..element });
        }
    }

    /// Adds to `children` those that none of them answers. A tag around other fields is a wrapper.
    pub(super) fn settle(mut self, children: &mut Vec<Element<'a>>, layout: &Layout) {
        self.0.retain(|doubt| {
            !children.iter().any(|child| {
                doubt.whole.contains(&child.whole.start)
                    || field_of(child, layout) == Some(doubt.name)
            })
        });
        children.append(&mut self.0);
    }
}

fn field_of(element: &Element<'_>, layout: &Layout) -> Option<&'static str> {
    keys_named(layout, element.name).next().map(|key| key.name)
}
