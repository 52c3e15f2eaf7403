//! Notes in an outline each key and value that serde_json gives to a type.

use std::fmt;

use serde::de::value::{BorrowedStrDeserializer, MapAccessDeserializer};
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::outline::{Node, Outline};

/// Wraps serde's deserializers, visitors and seeds, so that it records at every depth. A seed
/// begins a blank node, and the visitor fills it in only once the type has taken the value. So an
/// error that a type swallows still shows, as a blank.
pub(super) struct Recorder<'a, 'de, T> {
    inner: T,
    outline: &'a mut Outline<'de>,
}

/// Drives an enum's visitor from a string or an object, so that the outline shows which it was.
/// serde_json's `deserialize_enum` hides that, and would take `{"stop":null}` for the label
/// `"stop"`.
struct Variants<V>(V);

impl<'a, 'de, T> Recorder<'a, 'de, T> {
    #[inline]
    pub(super) fn new(inner: T, outline: &'a mut Outline<'de>) -> Self {
        Self { inner, outline }
    }
}

macro_rules! forward {
    ($($method:ident($($name:ident: $ty:ty),*))*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $($name: $ty,)* visitor: V) -> Result<V::Value, D::Error> {
            self.inner.$method($($name,)* Recorder::new(visitor, self.outline))
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Recorder<'_, 'de, D> {
    type Error = D::Error;

    forward! {
        deserialize_any() deserialize_bool() deserialize_char() deserialize_str() deserialize_string()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_f32() deserialize_f64() deserialize_bytes() deserialize_byte_buf()
        deserialize_identifier() deserialize_unit() deserialize_unit_struct(name: &'static str)
        deserialize_option() deserialize_seq() deserialize_map() deserialize_tuple(len: usize)
        deserialize_newtype_struct(name: &'static str)
        deserialize_tuple_struct(name: &'static str, len: usize)
        deserialize_struct(name: &'static str, fields: &'static [&'static str])
    }

    #[inline]
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.deserialize_any(Variants(visitor))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, D::Error> {
        Err(Error::custom("unknown key"))
    }
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Variants<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    #[inline]
    fn visit_borrowed_str<E: Error>(self, name: &'de str) -> Result<V::Value, E> {
        self.0.visit_enum(BorrowedStrDeserializer::new(name))
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<V::Value, A::Error> {
        self.0.visit_enum(MapAccessDeserializer::new(map))
    }
}

macro_rules! scalars {
    ($($method:ident($($name:ident: $ty:ty)?) => $node:expr;)*) => {$(
        #[inline]
        fn $method<E: Error>(self $(, $name: $ty)?) -> Result<V::Value, E> {
            let last = self.outline.len() - 1;
            self.inner.$method($($name)?).inspect(|_| self.outline.fill(last, $node))
        }
    )*};
}

macro_rules! containers {
    ($($method:ident($access:ident) => $node:path;)*) => {$(
        #[inline]
        fn $method<A: $access<'de>>(self, access: A) -> Result<V::Value, A::Error> {
            let (last, outline) = (self.outline.len() - 1, self.outline);
            let value = self.inner.$method(Recorder::new(access, outline));
            value.inspect(|_| outline.fill(last, $node(outline.len())))
        }
    )*};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Recorder<'_, 'de, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.expecting(f)
    }

    scalars! {
        visit_unit() => Node::Null;
        visit_none() => Node::Null;
        visit_bool(value: bool) => Node::Bool;
        visit_i64(value: i64) => Node::Integer;
        visit_u64(value: u64) => Node::Integer;
        visit_i128(value: i128) => Node::Integer;
        visit_u128(value: u128) => Node::Integer;
        visit_f64(value: f64) => Node::Float(value);
        visit_borrowed_str(text: &'de str) => Node::Text(text);
        visit_str(text: &str) => Node::Escaped;
    }

    containers! {
        visit_seq(SeqAccess) => Node::List;
        visit_map(MapAccess) => Node::Object;
    }

    #[inline]
    fn visit_some<D: Deserializer<'de>>(self, inner: D) -> Result<V::Value, D::Error> {
        self.inner.visit_some(Recorder::new(inner, self.outline))
    }

    #[inline]
    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<V::Value, D::Error> {
        self.inner.visit_newtype_struct(Recorder::new(inner, self.outline))
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Recorder<'_, 'de, S> {
    type Value = S::Value;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S::Value, D::Error> {
        self.outline.begin();
        self.inner.deserialize(Recorder::new(deserializer, self.outline))
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Recorder<'_, 'de, A> {
    type Error = A::Error;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        self.inner.next_element_seed(Recorder::new(seed, self.outline))
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Recorder<'_, 'de, A> {
    type Error = A::Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        self.inner.next_key_seed(Recorder::new(seed, self.outline))
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.inner.next_value_seed(Recorder::new(seed, self.outline))
    }
}
