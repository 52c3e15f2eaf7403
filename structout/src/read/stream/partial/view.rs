//! A partial as plain data. Printing and serializing are written once, for this, so that they ask
//! nothing of the user's types and add little to the derive's output.

use std::{fmt, mem};

use serde::ser::{Serialize, Serializer};
use structout_core::json::{self, Document, Value};
use structout_core::shape::{Field, Kind, Link, Own, Redebug, Reserialize, Showing};

use super::ended::{Ended, Written};
use crate::StructuredOutput;
use crate::read::choices::Choices;
use crate::read::context::{Context, Purpose};
use crate::read::guide::{Holder, Pass, Place, plain};
use crate::read::stream::guard::Redebugged;
use crate::read::table::{Group, Holds, Table};

#[doc(hidden)]
pub enum View<'a> {
    Text(&'a str),
    Single(f32),
    /// A whole value of any other type, as JSON.
    Json(String),
    /// A whole value of a type that has no partial.
    Written(&'a Written),
    Optional(Option<Box<View<'a>>>),
    List(Vec<View<'a>>),
    Map(Vec<(View<'a>, View<'a>)>),
    /// The fields of a type, or of its variant at this index.
    Fields(Link, Option<usize>, Vec<Option<View<'a>>>),
    Guarded(Box<Guarded<'a>>),
}

/// A value that the user's own code may show, which can run only once the value is whole.
pub struct Guarded<'a> {
    inner: View<'a>,
    showing: Showing,
    is_whole: bool,
    /// What the value must be read as first, for its rules or its variants, unless the stream has done that.
    unchecked: Option<Holder>,
    /// The text of a struct that is whole, or of a type with no partial.
    written: Option<&'a Written>,
}

impl Guarded<'_> {
    /// The JSON to make the real value from.
    fn json(&self) -> Option<Document> {
        if let Some(written) = self.written {
            return written.plain(Pass::Quick);
        }
        let mut writer = Writer { as_read: true, ..Writer::default() };
        writer.value(&self.inner)?;
        let Some(holder) = self.unchecked else { return Some(writer.out) };
        let context = Context::strict(Choices::NONE).meant_for(Purpose::ExpectedValue);
        plain(writer.out.root(), holder, &context)
    }
}

impl<'a> View<'a> {
    pub(crate) fn of(value: &impl Serialize) -> Self {
        Self::Json(serde_json::to_string(value).unwrap_or_default())
    }

    pub fn fields<T: StructuredOutput>(values: impl IntoIterator<Item = Option<Self>>) -> Self {
        Self::Fields(T::SHAPE, None, values.into_iter().collect())
    }

    pub fn variant<T: StructuredOutput>(
        index: usize,
        values: impl IntoIterator<Item = Option<Self>>,
    ) -> Self {
        Self::Fields(T::SHAPE, Some(index), values.into_iter().collect())
    }

    /// Guards the field at `position` in `T`, or in its variant, which the stream holds back until it
    /// is whole.
    pub fn guard_field<T: StructuredOutput>(
        view: Option<Self>,
        (variant, position): (Option<usize>, usize),
        reserialize: Reserialize,
        debugs: bool,
        redebug: Redebug,
    ) -> Option<Self> {
        let owner = variant.map_or(T::SHAPE, |index| T::SHAPE.shape().variants()[index].link());
        let field = &owner.shape().fields()[position];
        let showing = Showing::new(field.guarded, Some(reserialize), debugs, Some(redebug));
        let holder = Holder::Field(field, Place::PLAIN);
        Some(view?.guard_whole(showing, holder.has_own_reader().then_some(holder)))
    }

    /// Guards a value that is whole.
    pub fn guarded(self, showing: Showing) -> Self {
        self.guard_whole(showing, None)
    }

    fn guard_whole(self, showing: Showing, unchecked: Option<Holder>) -> Self {
        let written = if let Self::Written(written) = self { Some(written) } else { None };
        let guarded = Guarded { inner: self, showing, is_whole: true, unchecked, written };
        Self::Guarded(Box::new(guarded))
    }

    /// Guards a newtype's value or an enum's.
    pub fn guard<T: StructuredOutput>(self, is_whole: bool) -> Self {
        self.guard_derived(T::SHAPE, is_whole, None)
    }

    pub fn guard_struct<T: StructuredOutput>(self, ended: &'a Ended) -> Self {
        self.guard_derived(T::SHAPE, ended.0.is_some(), ended.0.as_deref())
    }

    fn guard_derived(self, link: Link, is_whole: bool, written: Option<&'a Written>) -> Self {
        let shape = link.shape();
        let own = shape.showing.filter(|showing| showing.may_hide());
        Self::Guarded(Box::new(Guarded {
            inner: self,
            showing: own.copied().unwrap_or(Showing::new(false, None, false, None)),
            is_whole: is_whole || shape.hides,
            unchecked: Some(Holder::Value(link, Place::PLAIN)),
            written,
        }))
    }

    fn is_empty(&self) -> bool {
        match self {
            Self::Text(text) => text.is_empty(),
            Self::List(items) => items.is_empty(),
            Self::Map(entries) => entries.is_empty(),
            Self::Guarded(guarded) => guarded.inner.is_empty(),
            other => matches!(other, Self::Optional(None)),
        }
    }
}

/// Writes views as JSON. Each method gives `None` for a value that must be left out.
#[derive(Default)]
struct Writer {
    out: Document,
    /// Whether to write the form that serde reads, and not the one that it would serialize.
    as_read: bool,
    /// A struct around this place is whole, and so everything in it is.
    is_in_whole: bool,
}

impl Writer {
    fn value(&mut self, view: &View<'_>) -> Option<()> {
        match view {
            View::Text(text) => _ = self.out.push(Value::Text(text)),
            View::Single(value) => self.out.push_single(*value),
            View::Json(text) => self.out.copy(json::parse(text).ok()?.root()),
            View::Written(written) => self.out.copy(written.plain(Pass::Quick)?.root()),
            View::Optional(None) => _ = self.out.push(Value::Null),
            View::Optional(Some(inner)) if matches!(**inner, View::Optional(None)) => {
                self.out.push_some_null();
            }
            View::Optional(Some(inner)) => self.value(inner)?,
            View::List(items) => self.within(Value::List, |writer| {
                for item in items {
                    writer.or_nothing(|writer| writer.value(item));
                }
            }),
            View::Map(entries) => self.within(Value::Object, |writer| {
                for (key, value) in entries {
                    writer.or_nothing(|writer| {
                        let start = writer.out.mark().index;
                        writer.value(key)?;
                        let key = writer.out.at(start).value();
                        matches!(key, Value::Text(_) | Value::Number(_) | Value::Bool(_))
                            .then_some(())?;
                        writer.out.make_key();
                        writer.value(value)
                    });
                }
            }),
            View::Fields(link, None, values) => self.fields(*link, values)?,
            View::Fields(link, Some(index), values) => {
                self.variant(&Table::of(*link).group, *index, values)?
            }
            View::Guarded(guarded) if self.as_read => self.value(&guarded.inner)?,
            View::Guarded(guarded) => self.guarded(guarded)?,
        }
        Some(())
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
            Own::Runs(reserialize) if is_whole => {
                let serialize = || reserialize(guarded.json()?.root());
                self.value(&View::Json(match guarded.written {
                    Some(written) => written.serialized.get_or_init(serialize).clone()?,
                    None => serialize()?,
                }))
            }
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

    fn field(&mut self, field: &Field, view: Option<&View<'_>>) -> Option<()> {
        self.value(view.filter(|view| self.as_read || !(field.omits_empty && view.is_empty()))?)
    }

    /// Writes the entries of a value into the object that is open.
    fn merged(&mut self, write: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let mut own = Self { out: Document::default(), ..*self };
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
                for &(name, field, view) in &shown {
                    writer.or_nothing(|writer| match field.flatten {
                        true => writer.merged(|own| own.field(field, view)),
                        false => {
                            writer.out.push_key(name);
                            writer.field(field, view)
                        }
                    });
                }
            }),
            (Kind::Tuple(_), _) => self.within(Value::List, |writer| {
                for &(_, field, view) in &shown {
                    // An item that is not shown is null, so that later ones keep their places.
                    let shown = writer.or_nothing(|writer| writer.field(field, view));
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

impl Serialize for View<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut writer = Writer::default();
        match writer.value(self) {
            Some(()) => writer.out.root().serialize(serializer),
            None => serializer.serialize_none(),
        }
    }
}

impl fmt::Debug for View<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, shape, values) = match self {
            Self::Text(text) => return text.fmt(f),
            Self::Single(value) => return value.fmt(f),
            Self::Json(text) => return f.write_str(text),
            Self::Written(written) => {
                let Some(plain) = written.plain(Pass::Quick) else { return f.write_str("..") };
                return write!(f, "{}", plain.root());
            }
            Self::Optional(value) => return value.fmt(f),
            Self::List(items) => return items.fmt(f),
            Self::Guarded(guarded) => return guarded.fmt(f),
            Self::Map(entries) => {
                return f.debug_map().entries(entries.iter().map(|(key, it)| (key, it))).finish();
            }
            Self::Fields(link, None, values) => {
                let shape = link.shape();
                (if shape.family == 0 { "" } else { shape.name }, shape, values)
            }
            Self::Fields(link, Some(index), values) => {
                let variant = &link.shape().variants()[*index];
                (variant.ident, variant.link().shape(), values)
            }
        };
        if let Kind::Struct(fields) = shape.kind {
            let mut all = f.debug_struct(name);
            for (field, value) in fields.iter().zip(values) {
                all.field(field.ident, value);
            }
            return all.finish();
        }
        values.iter().fold(&mut f.debug_tuple(name), |all, value| all.field(value)).finish()
    }
}

impl fmt::Debug for Guarded<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.showing.debug, &self.inner) {
            (Own::Absent, inner) => inner.fmt(f),
            (Own::Runs(redebug), _) if self.is_whole => match self.json() {
                Some(json) => Redebugged(redebug, json.root()).fmt(f),
                None => f.write_str(".."),
            },
            (_, View::Fields(link, ..)) => {
                f.debug_struct(link.shape().name).finish_non_exhaustive()
            }
            _ => f.write_str(".."),
        }
    }
}
