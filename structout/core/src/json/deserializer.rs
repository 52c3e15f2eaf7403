//! Lets serde read a document as it would read the same JSON from serde_json.

use std::iter;

use serde::de::value::{BorrowedStrDeserializer, MapAccessDeserializer, MapDeserializer};
use serde::de::{Deserializer, Error as _, Expected, IntoDeserializer, Unexpected, Visitor};
use serde_json::Error;

use super::access::Children;
use super::document::{Json, Kind, Value};

impl<'de> Json<'de> {
    /// Records the value as the place of any error that follows.
    #[inline]
    pub(super) fn visited(self) -> Self {
        self.document.last_read.set(self.index());
        self
    }

    /// Visits a `u64` or an `i64`, as serde_json does. A hand-written visitor may take no other
    /// width.
    #[inline]
    fn visit_integer<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.text().parse() {
            Ok(unsigned) => visitor.visit_u64(unsigned),
            Err(_) => visitor.visit_i64(self.text().parse().map_err(Error::custom)?),
        }
    }

    #[cold]
    fn not_a_struct(self, name: &str) -> Error {
        self.unexpected(&format!("struct {name}").as_str())
    }

    #[cold]
    fn unexpected(self, expected: &dyn Expected) -> Error {
        Error::invalid_type(Unexpected::Other(self.value().in_words()), expected)
    }
}

/// The errors of these do not ask a visitor what it expects, as that would compile two more
/// functions for each visitor.
impl<'de> Json<'de> {
    #[inline]
    pub fn open_struct(self, name: &str) -> Result<Children<'de>, Error> {
        match self.visited().kind() {
            Kind::Object => Ok(Children::of(self)),
            _ => Err(self.not_a_struct(name)),
        }
    }

    #[inline]
    pub fn open_list(self) -> Result<Children<'de>, Error> {
        match self.visited().kind() {
            Kind::List => Ok(Children::of(self)),
            _ => Err(self.unexpected(&"a sequence")),
        }
    }

    /// The name of a field or a variant.
    #[inline]
    pub fn identifier(self) -> Result<&'de str, Error> {
        match self.visited().kind() {
            Kind::Text | Kind::Key => Ok(self.text()),
            _ => Err(self.unexpected(&"a name")),
        }
    }
}

/// Gives the children of a list or an object to a visitor. It is a macro because each function
/// here is compiled for every type that is read.
macro_rules! visit {
    ($children:expr, $visitor:ident.$method:ident) => {{
        let mut children = $children;
        let value = $visitor.$method(&mut children);
        if let Ok(_) = &value
            && let Some(error) = children.finish()
        {
            return Err(error);
        }
        value
    }};
}

/// The methods that take one kind of value, so that a visitor is compiled for that kind alone.
macro_rules! only {
    ($($kind:pat => |$json:ident, $visitor:ident| $visit:expr, for $($method:ident($($ty:ty),*))*;)*) => {$($(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $(_: $ty,)* $visitor: V) -> Result<V::Value, Error> {
            let $json = self.visited();
            match $json.kind() {
                $kind => $visit,
                _ => Err(self.unexpected(&$visitor)),
            }
        }
    )*)*};
}

/// Defines the methods for scalars that are parsed from their text, so that a map's key can give
/// them too.
macro_rules! spelled {
    ($($method:ident $visit:ident)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            let has_digits = matches!(self.visited().kind(), Kind::Number | Kind::Key);
            match has_digits.then(|| self.text().parse()) {
                Some(Ok(value)) => visitor.$visit(value),
                _ => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for Json<'de> {
    type Error = Error;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.visited().value() {
            Value::Null if self.kind() == Kind::SomeNull => {
                visitor.visit_some(().into_deserializer())
            }
            Value::Null => visitor.visit_unit(),
            Value::Bool(value) => visitor.visit_bool(value),
            Value::Number(digits) => match digits.parse() {
                Ok(whole) => visitor.visit_u64(whole),
                _ if self.kind() != Kind::Number => {
                    visitor.visit_f64(serde_json::from_str(digits)?)
                }
                _ => digits.parse::<serde_json::Number>()?.deserialize_any(visitor),
            },
            Value::Text(text) | Value::Word(text) => visitor.visit_borrowed_str(text),
            Value::List => visit!(Children::of(self), visitor.visit_seq),
            Value::Object => visit!(Children::of(self), visitor.visit_map),
        }
    }

    #[inline]
    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.visited().value() {
            Value::Number(digits) => visitor.visit_f32(serde_json::from_str(digits)?),
            _ => Err(self.unexpected(&visitor)),
        }
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.kind() {
            Kind::Null => visitor.visit_none(),
            Kind::SomeNull => visitor.visit_some(().into_deserializer()),
            _ => visitor.visit_some(self),
        }
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        // `RawValue` asks for the text under such a name, and takes it as a map with one entry.
        if name.starts_with("$serde_json::") {
            return visitor.visit_map(MapDeserializer::new(iter::once((name, self.to_string()))));
        }
        visitor.visit_newtype_struct(self)
    }

    #[inline]
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.visited().value() {
            Value::Text(name) => visitor.visit_enum(BorrowedStrDeserializer::new(name)),
            Value::Object => {
                visitor.visit_enum(MapAccessDeserializer::new(&mut Children::of(self)))
            }
            _ => Err(self.unexpected(&visitor)),
        }
    }

    only! {
        Kind::Object => |json, visitor| visit!(Children::of(json), visitor.visit_map),
        for deserialize_map();
        Kind::List => |json, visitor| visit!(Children::of(json), visitor.visit_seq),
        for deserialize_tuple(usize) deserialize_tuple_struct(&'static str, usize);
        Kind::Text | Kind::Key => |json, visitor| visitor.visit_borrowed_str(json.text()),
        for deserialize_str() deserialize_string() deserialize_char();
    }

    #[inline]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.open_struct(name) {
            Ok(children) => visit!(children, visitor.visit_map),
            Err(error) => Err(error),
        }
    }

    #[inline]
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.open_list() {
            Ok(children) => visit!(children, visitor.visit_seq),
            Err(error) => Err(error),
        }
    }

    #[inline]
    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.identifier() {
            Ok(name) => visitor.visit_borrowed_str(name),
            Err(error) => Err(error),
        }
    }

    spelled! {
        deserialize_bool visit_bool
        deserialize_i128 visit_i128 deserialize_u128 visit_u128
    }

    only! {
        Kind::Number | Kind::Float | Kind::Key => |json, visitor| json.visit_integer(visitor),
        for deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64()
            deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64();
    }

    serde::forward_to_deserialize_any!(f64 bytes byte_buf unit unit_struct ignored_any);
}

impl<'de> IntoDeserializer<'de, Error> for Json<'de> {
    type Deserializer = Self;

    #[inline]
    fn into_deserializer(self) -> Self {
        self
    }
}
