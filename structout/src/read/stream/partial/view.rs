//! A partial as plain data. Printing and serializing are written once, for this, so that they ask
//! nothing of the user's types and add little to the derive's output.

use std::fmt;

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::StructuredOutput;
use crate::shape::{Kind, Shape, Tagging, Variant};

#[doc(hidden)]
pub enum View<'a> {
    Text(&'a str),
    Signed(i128),
    Unsigned(u128),
    Single(f32),
    Other(serde_json::Value),
    Optional(Option<Box<View<'a>>>),
    List(Vec<View<'a>>),
    Map(Vec<(View<'a>, View<'a>)>),
    Fields(Fields<'a>),
    Variant(Tagging, &'static Variant, Fields<'a>),
}

#[doc(hidden)]
pub struct Fields<'a> {
    shape: &'static Shape,
    values: Vec<Option<View<'a>>>,
}

impl<'a> View<'a> {
    pub(crate) fn of(value: &impl Serialize) -> Self {
        Self::Other(serde_json::to_value(value).unwrap_or_default())
    }

    pub fn fields<T: StructuredOutput>(values: impl IntoIterator<Item = Option<Self>>) -> Self {
        Self::Fields(Fields { shape: T::SHAPE.shape(), values: values.into_iter().collect() })
    }

    pub fn variant<T: StructuredOutput>(
        index: usize,
        values: impl IntoIterator<Item = Option<Self>>,
    ) -> Self {
        let Kind::Enum(tagging, variants) = T::SHAPE.shape().kind else {
            unreachable!("only an enum has variants")
        };
        let variant = &variants[index];
        Self::Variant(
            tagging,
            variant,
            Fields { shape: variant.link().shape(), values: values.into_iter().collect() },
        )
    }

    /// Writes what it adds to an object that it is merged into.
    fn entries<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        match self {
            Self::Fields(fields) => fields.entries(map),
            Self::Variant(_, variant, fields) if variant.untagged => fields.entries(map),
            Self::Variant(Tagging::External, variant, fields) => {
                map.serialize_entry(variant.name, fields)
            }
            Self::Variant(Tagging::Internal(tag), variant, fields) => {
                map.serialize_entry(tag, variant.name)?;
                fields.entries(map)
            }
            Self::Variant(Tagging::Adjacent(tag, content), variant, fields) => {
                map.serialize_entry(tag, variant.name)?;
                let has_content = matches!(fields.shape.kind, Kind::Struct(_))
                    || fields.values.iter().any(Option::is_some);
                if has_content { map.serialize_entry(content, fields) } else { Ok(()) }
            }
            _ => Ok(()),
        }
    }
}

impl Fields<'_> {
    fn entries<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        let is_newtype = matches!(self.shape.kind, Kind::Newtype(_));
        self.shape.fields().iter().zip(&self.values).try_for_each(|(field, value)| match value {
            Some(value) if field.flatten || is_newtype => value.entries(map),
            Some(value) => map.serialize_entry(field.name, value),
            None => Ok(()),
        })
    }
}

fn object<S: Serializer>(
    serializer: S,
    entries: impl FnOnce(&mut S::SerializeMap) -> Result<(), S::Error>,
) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(None)?;
    entries(&mut map)?;
    map.end()
}

impl Serialize for View<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Text(text) => text.serialize(serializer),
            // Not every format has integers of 128 bits.
            Self::Signed(value) => match i64::try_from(*value) {
                Ok(narrow) => narrow.serialize(serializer),
                Err(_) => value.serialize(serializer),
            },
            Self::Unsigned(value) => match u64::try_from(*value) {
                Ok(narrow) => narrow.serialize(serializer),
                Err(_) => value.serialize(serializer),
            },
            Self::Single(value) => value.serialize(serializer),
            Self::Other(value) => value.serialize(serializer),
            Self::Optional(value) => value.serialize(serializer),
            Self::List(items) => items.serialize(serializer),
            Self::Map(entries) => {
                serializer.collect_map(entries.iter().map(|(key, value)| (key, value)))
            }
            Self::Fields(fields) => fields.serialize(serializer),
            Self::Variant(_, variant, fields) if variant.untagged => fields.serialize(serializer),
            Self::Variant(tagging, variant, _) if variant.is_label(*tagging) => {
                variant.name.serialize(serializer)
            }
            Self::Variant(..) => object(serializer, |map| self.entries(map)),
        }
    }
}

impl Serialize for Fields<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.shape.kind {
            Kind::Struct(_) => object(serializer, |map| self.entries(map)),
            Kind::Tuple(_) => self.values.serialize(serializer),
            _ => self.values.first().serialize(serializer),
        }
    }
}

impl fmt::Debug for View<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => text.fmt(f),
            Self::Signed(value) => value.fmt(f),
            Self::Unsigned(value) => value.fmt(f),
            Self::Single(value) => value.fmt(f),
            Self::Other(value) => write!(f, "{value}"),
            Self::Optional(value) => value.fmt(f),
            Self::List(items) => items.fmt(f),
            Self::Map(entries) => {
                f.debug_map().entries(entries.iter().map(|(key, value)| (key, value))).finish()
            }
            Self::Fields(fields) => {
                fields.print(if fields.shape.family == 0 { "" } else { fields.shape.name }, f)
            }
            Self::Variant(_, variant, fields) => fields.print(variant.ident, f),
        }
    }
}

impl Fields<'_> {
    fn print(&self, name: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Kind::Struct(fields) = self.shape.kind {
            let named = fields.iter().zip(&self.values);
            return named
                .fold(&mut f.debug_struct(name), |all, (field, value)| {
                    all.field(field.ident, value)
                })
                .finish();
        }
        self.values.iter().fold(&mut f.debug_tuple(name), |all, value| all.field(value)).finish()
    }
}
