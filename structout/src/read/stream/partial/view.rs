//! A partial as plain data. Printing and serializing are written once, for this, so that they ask
//! nothing of the user's types and add little to the derive's output.

use std::fmt;

use serde::ser::{Serialize, Serializer};
use structout_core::json::Document;
use structout_core::shape::{Kind, Link, Own, Redebug, Reserialize, Showing};

use super::ended::{Ended, Written};
use crate::StructuredOutput;
use crate::read::choices::Choices;
use crate::read::context::{Context, Purpose};
use crate::read::guide::{Holder, Pass, Place, plain};
use crate::read::stream::guard::Redebugged;

#[doc(hidden)]
pub enum View<'a> {
    Text(&'a str),
    Single(f32),
    /// A whole value of any other type, as JSON.
    Json(String),
    /// A whole value of a type that has no partial.
    Written(&'a Written),
    Optional(Option<Box<View<'a>>>),
    List(Items<'a>),
    /// Each item has the two fields of an entry.
    Map(Items<'a>),
    /// The fields of a type, or of its variant at this index.
    Fields(Link, Option<usize>, Vec<Option<View<'a>>>),
    Guarded(Box<Guarded<'a>>),
}

/// The items of a list, each of which is viewed only if it is needed.
pub struct Items<'a> {
    pub(super) len: usize,
    view: Box<dyn Fn(usize) -> View<'a> + 'a>,
}

impl<'a> Items<'a> {
    pub(super) fn new<P>(items: &'a [P], view: fn(&'a P) -> View<'a>) -> Self {
        Self { len: items.len(), view: Box::new(move |index| view(&items[index])) }
    }

    pub(super) fn get(&self, index: usize) -> View<'a> {
        (self.view)(index)
    }

    fn iter(&self) -> impl Iterator<Item = View<'a>> {
        (0..self.len).map(&self.view)
    }
}

/// A value that the user's own code may show, which can run only once the value is whole.
pub struct Guarded<'a> {
    pub(super) inner: View<'a>,
    pub(super) showing: Showing,
    pub(super) is_whole: bool,
    /// What the value must be read as first, for its rules or its variants, unless the stream has done that.
    unchecked: Option<Holder>,
    /// The text of a struct that is whole, or of a type with no partial.
    pub(super) written: Option<&'a Written>,
}

impl Guarded<'_> {
    /// The JSON to make the real value from.
    pub(super) fn json(&self) -> Option<Document> {
        if let Some(written) = self.written {
            return written.plain(Pass::Quick);
        }
        let json = self.inner.as_read()?;
        let Some(holder) = self.unchecked else { return Some(json) };
        let context = Context::strict(Choices::NONE).meant_for(Purpose::ExpectedValue);
        plain(json.root(), holder, &context)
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

    /// The halves of a map's entry, if both have begun.
    pub(super) fn key_and_value(&self) -> Option<(&Self, &Self)> {
        let Self::Fields(_, _, halves) = self else { return None };
        let [Some(key), Some(value)] = &**halves else { return None };
        Some((key, value))
    }

    pub(super) fn is_empty(&self) -> bool {
        match self {
            Self::Text(text) => text.is_empty(),
            Self::List(items) => items.len == 0,
            Self::Map(entries) => entries.iter().all(|entry| entry.key_and_value().is_none()),
            Self::Guarded(guarded) => guarded.inner.is_empty(),
            other => matches!(other, Self::Optional(None)),
        }
    }
}

impl Serialize for View<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.serialized() {
            Some(json) => json.root().serialize(serializer),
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
            Self::List(items) => return f.debug_list().entries(items.iter()).finish(),
            Self::Guarded(guarded) => return guarded.fmt(f),
            Self::Map(entries) => {
                let entries = Vec::from_iter(entries.iter());
                return f
                    .debug_map()
                    .entries(entries.iter().filter_map(Self::key_and_value))
                    .finish();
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
