//! The keys and forms that an element can have. Its name can have another type in each variant, so
//! this is the union of those types.

use std::ops::Deref;
use std::ptr;

use structout_core::shape::Link;
use structout_core::text::names::{Likeness, is_like};

use crate::read::table::{Forms, Group, Holds, Key, Part, Table};
use crate::read::variants;

#[derive(Default)]
pub(super) struct Layout<'k> {
    pub(super) keys: Vec<&'k Key>,
    forms: Forms,
}

/// Gives the value of a tag, where the document has one.
type TagValue<'a> = &'a dyn Fn(&str) -> Option<String>;

impl<'k> Layout<'k> {
    pub(super) fn of(links: &[Link]) -> Self {
        Self::given(links, &|_| None)
    }

    /// Like `of`, but an enum whose tag has a known value gives only the keys of that variant.
    pub(super) fn given(links: &[Link], tag_value: TagValue<'_>) -> Self {
        let mut layout = Self::default();
        for (index, link) in links.iter().enumerate() {
            // A type that several variants share is added once, or its keys would multiply at each
            // level.
            if !links[..index].iter().any(|earlier| ptr::eq(earlier.shape(), link.shape())) {
                let table = Table::of(*link);
                layout.forms.join(&table.forms);
                layout.add(&table.group, tag_value);
            }
        }
        layout
    }

    fn add(&mut self, group: &'k Group, tag_value: TagValue<'_>) {
        for part in group.parts.iter().filter(|_| !group.is_label) {
            match part {
                Part::Key(key) => self.keys.push(key),
                Part::Merged(.., inner) => self.add(inner, tag_value),
            }
        }
        let tag = group.key().filter(|key| matches!(key.holds, Holds::Tag));
        let chosen = tag.and_then(|tag| tag_value(tag.name)).and_then(|name| {
            variants::find(group.link.shape().variants(), &name, Likeness::Case).one()
        });
        let variants = chosen.map_or(&*group.variants, |index| &group.variants[index..=index]);
        for variant in variants.iter() {
            self.add(variant, tag_value);
        }
    }

    pub(super) fn has_key(&self, name: &str) -> bool {
        self.keys_named(name).next().is_some()
    }

    /// The keys that a tag names: as spelled, or else in another case or spacing.
    pub(super) fn keys_named(&self, name: &str) -> impl Iterator<Item = &'k Key> + Clone {
        let is_exact = self.keys.iter().any(|key| key.is(name));
        let likeness = if is_exact { Likeness::Exact } else { Likeness::Spacing };
        let keys = self.keys.iter().copied();
        keys.filter(move |key| key.names().any(|known| is_like(known, name, likeness)))
    }
}

impl Deref for Layout<'_> {
    type Target = Forms;

    fn deref(&self) -> &Forms {
        &self.forms
    }
}

pub(super) fn same_name(a: &str, b: &str) -> bool {
    a == b || is_like(a, b, Likeness::Spacing)
}
