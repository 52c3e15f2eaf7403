//! A partial as plain data. Printing and serializing are written once, for this, so that they ask
//! nothing of the user's types and add little to the derive's output.

use std::fmt;

use serde::ser::{Serialize, Serializer};

use crate::StructuredOutput;
use crate::json::{self, Document, Value};
use crate::read::table::{Group, Guard, Holds, Table};
use crate::shape::{Field, Kind, Link, Reserialize};

#[doc(hidden)]
pub enum View<'a> {
    Text(&'a str),
    Single(f32),
    /// A whole value of any other type, as JSON.
    Json(String),
    Optional(Option<Box<View<'a>>>),
    List(Vec<View<'a>>),
    Map(Vec<(View<'a>, View<'a>)>),
    /// The fields of a type, or of its variant at this index.
    Fields(Link, Option<usize>, Vec<Option<View<'a>>>),
    /// A value that the user's own code serializes, which the stream has held back until it was
    /// whole.
    Guarded(Box<View<'a>>, Reserialize),
}

impl View<'_> {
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

    /// Guards the field at `position` in `T`, or in its variant, if the shape says so.
    pub fn guard_field<T: StructuredOutput>(
        view: Option<Self>,
        (variant, position): (Option<usize>, usize),
        reserialize: Reserialize,
    ) -> Option<Self> {
        let owner = variant.map_or(T::SHAPE, |index| T::SHAPE.shape().variants()[index].link());
        let is_guarded = owner.shape().fields()[position].guarded;
        view.map(|view| if is_guarded { Self::Guarded(Box::new(view), reserialize) } else { view })
    }

    pub fn guard<T: StructuredOutput>(self) -> Self {
        let shape = T::SHAPE.shape();
        let masks = Guard::of(T::SHAPE).masks;
        let reserialize = shape.reserialize.unwrap_or(|_| None);
        if shape.guarded || masks { Self::Guarded(Box::new(self), reserialize) } else { self }
    }

    fn is_empty(&self) -> bool {
        match self {
            Self::Text(text) => text.is_empty(),
            Self::List(items) => items.is_empty(),
            Self::Map(entries) => entries.is_empty(),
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
}

impl Writer {
    fn value(&mut self, view: &View<'_>) -> Option<()> {
        match view {
            View::Text(text) => _ = self.out.push(Value::Text(text)),
            View::Single(value) => self.out.push_single(*value),
            View::Json(text) => self.out.copy(json::parse(text).ok()?.root()),
            View::Optional(None) => _ = self.out.push(Value::Null),
            View::Optional(Some(inner)) => self.value(inner)?,
            View::List(items) => self.within(Value::List, |writer| {
                items.iter().for_each(|item| _ = writer.or_nothing(|writer| writer.value(item)));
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
            View::Guarded(inner, _) if self.as_read => self.value(inner)?,
            View::Guarded(inner, reserialize) => {
                let mut reader = Self { as_read: true, ..Self::default() };
                reader.value(inner)?;
                self.value(&View::Json(reserialize(reader.out.root())?))?;
            }
        }
        Some(())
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
        let mut own = Self { as_read: self.as_read, ..Self::default() };
        write(&mut own)?;
        match own.out.root().value() {
            Value::Object => own.out.root().children().for_each(|member| self.out.copy(member)),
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
                    // An item that has not arrived is null, so that later ones keep their places.
                    if view.is_none() {
                        writer.out.push(Value::Null);
                    }
                    writer.or_nothing(|writer| writer.field(field, view));
                }
            }),
            (_, &[(.., Some(view))]) => self.value(view)?,
            _ => _ = self.out.push(Value::Null),
        }
        Some(())
    }

    fn variant(&mut self, group: &Group, index: usize, values: &[Option<View<'_>>]) -> Option<()> {
        let (variant, content) = (group.variant(index), group.variants[index].key());
        let (name, link) = (self.name(variant.name, variant.serialized)?, variant.link());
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
            Self::Optional(value) => return value.fmt(f),
            Self::List(items) => return items.fmt(f),
            Self::Guarded(inner, _) => return inner.fmt(f),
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
            fields.iter().zip(values).for_each(|(field, value)| _ = all.field(field.ident, value));
            return all.finish();
        }
        values.iter().fold(&mut f.debug_tuple(name), |all, value| all.field(value)).finish()
    }
}
