//! Writes a view as JSON, with no more than its type shows.

use std::cell::RefCell;
use std::mem;

use structout_core::json::{self, Document, Value};
use structout_core::shape::{Field, Kind, Link, Own};
use structout_core::text::mix;

use super::abridging::{Cursor, Cursors, Omission};
use super::ended::Written;
use super::view::{Guarded, Items, View};
use crate::read::guide::Pass;
use crate::read::table::{Group, Holds, Table};

impl View<'_> {
    /// The JSON that the view serializes as, or `None` if nothing of it can be shown.
    pub(super) fn serialized(&self) -> Option<Document> {
        Writer::default().finish(self)
    }

    /// The JSON that serde would read the value from.
    pub(super) fn as_read(&self) -> Option<Document> {
        Writer { as_read: true, ..Writer::default() }.finish(self)
    }

    /// The JSON that the view serializes as, less what `cursors` have passed.
    pub(in crate::read::stream) fn abridged(&self, cursors: &mut Cursors) -> Document {
        let cursors = RefCell::new(cursors);
        Writer { cursors: Some(&cursors), ..Writer::default() }.finish(self).unwrap_or_else(|| {
            let mut null = Document::default();
            null.push(Value::Null);
            null
        })
    }
}

/// Writes views as JSON. Each method gives `None` for a value that must be left out.
#[derive(Default)]
struct Writer<'a, 'c> {
    out: Document,
    /// Whether to write the form that serde reads, and not the one that it would serialize.
    as_read: bool,
    /// A struct around this place is whole, and so everything in it is.
    is_in_whole: bool,
    cursors: Option<&'a RefCell<&'c mut Cursors>>,
    /// A hash of the path to this place in the partial.
    path: u64,
    /// The value's members are to join those of another object, which cannot tell what it lacks.
    is_merged: bool,
}

impl Writer<'_, '_> {
    fn finish(mut self, view: &View<'_>) -> Option<Document> {
        self.value(view)?;
        Some(self.out)
    }

    fn value(&mut self, view: &View<'_>) -> Option<()> {
        match view {
            View::Text(text) => self.text(text),
            View::Single(value) => self.out.push_single(*value),
            View::Json(text) => self.out.copy(json::parse(text).ok()?.root()),
            View::Written(written) => self.whole(|writer| {
                writer.out.copy(written.plain(Pass::Quick)?.root());
                Some(())
            })?,
            View::Optional(None) => _ = self.out.push(Value::Null),
            View::Optional(Some(inner)) if matches!(**inner, View::Optional(None)) => {
                self.out.push_some_null();
            }
            View::Optional(Some(inner)) => self.value(inner)?,
            View::List(items) => self.items(Value::List, items, Self::value),
            View::Map(entries) => self.items(Value::Object, entries, Self::entry),
            View::Fields(link, None, values) => self.fields(*link, values)?,
            View::Fields(link, Some(index), values) => {
                self.at(*index, |writer| writer.variant(&Table::of(*link).group, *index, values))?
            }
            View::Guarded(guarded) if self.as_read => self.value(&guarded.inner)?,
            View::Guarded(guarded) => self.guarded(guarded)?,
        }
        Some(())
    }

    /// How much of the value at this place an earlier writing has had for good.
    fn cursor(&self) -> Option<Cursor> {
        let is_merged_root = self.is_merged && self.out.mark().index == 0;
        let cursor = self.cursors.filter(|_| !is_merged_root)?.borrow().earlier(self.path)?;
        Some(cursor).filter(|cursor| cursor.was_in_whole == self.is_in_whole)
    }

    fn set_cursor(&self, passed: usize, shown: usize) {
        if let Some(cursors) = self.cursors {
            let cursor = Cursor { passed, shown, was_in_whole: self.is_in_whole };
            cursors.borrow_mut().set(self.path, cursor);
        }
    }

    /// Runs `write` for the field, the variant or the item at `index`.
    fn at(&mut self, index: usize, write: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let outer = self.path;
        self.path = mix(outer, index as u64 + 1);
        let written = write(self);
        self.path = outer;
        written
    }

    fn text(&mut self, text: &str) {
        let repeats = self.cursors.is_some_and(|cursors| cursors.borrow().repeats_text);
        let more = self.cursor().and_then(|cursor| text.get(cursor.passed..));
        match more.filter(|more| more.is_empty() || !repeats) {
            Some(more) => {
                let start = self.out.push(Value::List);
                self.out.push(Value::Text(more));
                self.out.close(start, Omission::Text.to_note());
            }
            None => _ = self.out.push(Value::Text(text)),
        }
        self.set_cursor(text.len(), 0);
    }

    /// Runs `write` for a value that can no longer change.
    fn whole(&mut self, write: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        if self.cursor().is_some() {
            let start = self.out.push(Value::List);
            self.out.close(start, Omission::All.to_note());
        } else {
            write(self)?;
        }
        self.set_cursor(0, 0);
        Some(())
    }

    fn items(
        &mut self,
        kind: Value<'_>,
        items: &Items<'_>,
        write: fn(&mut Self, &View<'_>) -> Option<()>,
    ) {
        let first = self.cursor().filter(|cursor| cursor.passed < items.len).unwrap_or_default();
        let start = self.out.push(kind);
        let mut shown = first.shown;
        for index in first.passed..items.len {
            if index + 1 == items.len {
                self.set_cursor(index, shown);
            }
            let item = items.get(index);
            let written = self.or_nothing(|writer| writer.at(index, |writer| write(writer, &item)));
            shown += usize::from(written.is_some());
        }
        let omission = (first.shown > 0).then_some(Omission::Items(first.shown));
        self.out.close(start, omission.map_or(0, Omission::to_note));
    }

    fn entry(&mut self, entry: &View<'_>) -> Option<()> {
        let (key, value) = entry.key_and_value()?;
        let start = self.out.mark().index;
        let cursors = self.cursors.take();
        let written = self.value(key);
        self.cursors = cursors;
        written?;
        let key = self.out.at(start).value();
        matches!(key, Value::Text(_) | Value::Number(_) | Value::Bool(_)).then_some(())?;
        self.out.make_key();
        self.value(value)
    }

    fn guarded(&mut self, guarded: &Guarded<'_>) -> Option<()> {
        let is_whole = guarded.is_whole || self.is_in_whole;
        match guarded.showing.serialize {
            Own::Absent => {
                // An enum inside is rebuilt from its partial, which has all of it only if it is valid.
                let is_valid = |written: &Written| written.plain(Pass::Thorough).is_some();
                let is_whole =
                    self.is_in_whole || (is_whole && guarded.written.is_none_or(is_valid));
                let outer = mem::replace(&mut self.is_in_whole, is_whole);
                let written = self.value(&guarded.inner);
                self.is_in_whole = outer;
                written
            }
            Own::Runs(reserialize) if is_whole => self.whole(|writer| {
                let serialize = || reserialize(guarded.json()?.root());
                writer.value(&View::Json(match guarded.written {
                    Some(written) => written.serialized.get_or_init(serialize).clone()?,
                    None => serialize()?,
                }))
            }),
            Own::Runs(_) | Own::Unknown => None,
        }
    }

    fn within(&mut self, kind: Value<'_>, write: impl FnOnce(&mut Self)) {
        let start = self.out.push(kind);
        write(self);
        self.out.close(start, 0);
    }

    /// Runs `write`, and takes back its output if it cannot finish.
    fn or_nothing(&mut self, write: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let start = self.out.mark();
        write(self).or_else(|| {
            self.out.truncate(start);
            None
        })
    }

    fn name(&self, read: &'static str, written: Option<&'static str>) -> Option<&'static str> {
        if self.as_read { Some(read) } else { written }
    }

    fn field(&mut self, index: usize, field: &Field, view: Option<&View<'_>>) -> Option<()> {
        let view = view.filter(|view| self.as_read || !(field.omits_empty && view.is_empty()))?;
        self.at(index, |writer| writer.value(view))
    }

    /// Writes the entries of a value into the object that is open.
    fn merged(&mut self, write: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let mut own = Self { out: Document::default(), is_merged: true, ..*self };
        write(&mut own)?;
        match own.out.root().value() {
            Value::Object => {
                for member in own.out.root().children() {
                    self.out.copy(member);
                }
            }
            // serde flattens a label as a key.
            Value::Text(label) => _ = (self.out.push_key(label), self.out.push(Value::Null)),
            _ => {}
        }
        Some(())
    }

    fn fields(&mut self, link: Link, values: &[Option<View<'_>>]) -> Option<()> {
        let shown = link.shape().fields().iter().zip(values).filter_map(|(field, view)| {
            Some((self.name(field.name, field.serialized)?, field, view.as_ref()))
        });
        let shown = Vec::from_iter(shown);
        match (link.shape().kind, &*shown) {
            (Kind::Struct(_), _) => self.within(Value::Object, |writer| {
                for (index, &(name, field, view)) in shown.iter().enumerate() {
                    writer.or_nothing(|writer| match field.flatten {
                        true => writer.merged(|own| own.field(index, field, view)),
                        false => {
                            writer.out.push_key(name);
                            writer.field(index, field, view)
                        }
                    });
                }
            }),
            (Kind::Tuple(_), _) => self.within(Value::List, |writer| {
                for (index, &(_, field, view)) in shown.iter().enumerate() {
                    // An item that is not shown is null, so that later ones keep their places.
                    let shown = writer.or_nothing(|writer| writer.field(index, field, view));
                    if shown.is_none() && (view.is_none() || !field.omits_empty) {
                        writer.out.push(Value::Null);
                    }
                }
            }),
            (_, &[(.., Some(view))]) => self.value(view)?,
            _ => _ = self.out.push(Value::Null),
        }
        Some(())
    }

    fn variant(&mut self, group: &Group, index: usize, values: &[Option<View<'_>>]) -> Option<()> {
        let variant = group.variant(index);
        let content = group.variants[index].key();
        let name = self.name(variant.name, variant.serialized)?;
        let link = variant.link();
        // serde writes a newtype variant whose field it skips as a unit variant.
        let is_unit = match link.shape().kind {
            Kind::Newtype([only]) => self.name(only.name, only.serialized).is_none(),
            _ => variant.content.is_none(),
        };
        match group.key().filter(|key| matches!(key.holds, Holds::Tag)) {
            _ if variant.untagged => self.fields(link, values)?,
            None if is_unit => _ = self.out.push(Value::Text(name)),
            tag => self.within(Value::Object, |writer| {
                if let Some(tag) = tag {
                    writer.out.push_key(tag.name);
                    writer.out.push(Value::Text(name));
                }
                let has_begun = tag.is_none()
                    || matches!(link.shape().kind, Kind::Struct(_))
                    || values.iter().any(Option::is_some);
                writer.or_nothing(|writer| match content {
                    _ if is_unit || !has_begun => None,
                    None => writer.merged(|own| own.fields(link, values)),
                    Some(key) => {
                        writer.out.push_key(if tag.is_some() { key.name } else { name });
                        writer.fields(link, values)
                    }
                });
            }),
        }
        Some(())
    }
}
