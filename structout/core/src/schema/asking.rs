//! Finds out what a `Deserialize` expects, without giving it a value.

use std::any::type_name;
use std::cell::Cell;

use serde::de::value::SeqDeserializer;
use serde::de::{Deserializer, Error as _, IntoDeserializer, Visitor};
use serde_json::Error;

pub(super) const TEXT: &str = "a string";
pub(super) const NUMBER: &str = "a number";
pub(super) const BOOLEAN: &str = "a boolean";
pub(super) const LIST: &str = "a list";
pub(super) const OBJECT: &str = "an object";

#[derive(Clone, Copy)]
pub(super) enum Asked {
    Anything,
    Optional,
    Newtype,
    Kind(&'static str),
    Fields(&'static [&'static str]),
    Variants(&'static [&'static str]),
}

/// A deserializer that notes what it is asked for, and gives no value.
pub struct Asking<'a> {
    pub(super) asked: &'a Cell<Asked>,
    /// The type of the visitor that the reader has asked with.
    pub(super) visitor: &'a Cell<&'static str>,
    /// How many options, newtypes and lists to let the reader into first.
    pub(super) depth: usize,
}

impl Asking<'_> {
    fn refuse(&self, asked: Asked, visitor: &'static str) -> Error {
        self.visitor.set(visitor);
        self.asked.set(asked);
        Error::custom("no value")
    }

    fn inside(&self) -> Option<Self> {
        Some(Self { depth: self.depth.checked_sub(1)?, ..*self })
    }
}

impl IntoDeserializer<'_, Error> for Asking<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! refuse {
    ($($kind:ident: $($method:ident($($ty:ty),*))*;)*) => {$($(
        fn $method<V: Visitor<'de>>(self, $(_: $ty,)* _: V) -> Result<V::Value, Error> {
            Err(self.refuse(Asked::Kind($kind), type_name::<V>()))
        }
    )*)*};
}

impl<'de> Deserializer<'de> for Asking<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(self.refuse(Asked::Anything, type_name::<V>()))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(
            self.inside().ok_or_else(|| self.refuse(Asked::Optional, type_name::<V>()))?,
        )
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(
            self.inside().ok_or_else(|| self.refuse(Asked::Newtype, type_name::<V>()))?,
        )
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let item = self.inside().ok_or_else(|| self.refuse(Asked::Kind(LIST), type_name::<V>()))?;
        visitor.visit_seq(SeqDeserializer::new(std::iter::once(item)))
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        _: V,
    ) -> Result<V::Value, Error> {
        Err(self.refuse(Asked::Fields(fields), type_name::<V>()))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        _: V,
    ) -> Result<V::Value, Error> {
        Err(self.refuse(Asked::Variants(variants), type_name::<V>()))
    }

    refuse! {
        TEXT: deserialize_str() deserialize_string();
        BOOLEAN: deserialize_bool();
        NUMBER: deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
            deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
            deserialize_f32() deserialize_f64();
        LIST: deserialize_tuple_struct(&'static str, usize);
        OBJECT: deserialize_map();
    }

    serde::forward_to_deserialize_any! {
        char bytes byte_buf unit unit_struct identifier ignored_any
    }
}
