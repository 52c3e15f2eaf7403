//! Lets serde read a text as serde_json would, but refuses what can give a wrong value: an unknown
//! key, an array in place of a struct, a number that is too large for an `f32`, and an error that a
//! type swallows.
//!
//! Each function here is compiled for every type that is read. So it leaves the work to the
//! `Reader`, and has no closure, adapter or `?`, which would each be one more function.

use serde::de::value::{BorrowedStrDeserializer, MapAccessDeserializer};
use serde::de::{Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Error;
use structout_core::json::Content;

use super::reader::{Number, Reader};

/// Gives a visitor's result, and makes the reader fail if it is an error.
macro_rules! visit {
    ($reader:ident, $result:expr) => {{
        let result = $result;
        if let Err(_) = &result {
            $reader.fail();
        }
        result
    }};
}

/// Visits the members of a list or an object.
macro_rules! visit_members {
    ($reader:ident, $opening:literal, $closing:literal, $result:expr) => {{
        let Some(index) = $reader.open($opening) else { return Err($reader.error()) };
        let result = visit!($reader, $result);
        $reader.close($closing, index);
        result
    }};
}

/// Defines methods that all have one body.
macro_rules! methods {
    ($($($method:ident($($ty:ty),*))+ => |$reader:ident, $visitor:ident| $body:expr;)*) => {$($(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $(_: $ty,)* $visitor: V) -> Result<V::Value, Error> {
            let $reader = self;
            $body
        }
    )+)*};
}

type Name = &'static str;

#[allow(clippy::redundant_pattern_matching, reason = "`is_err` would be compiled for each type")]
impl<'de> Deserializer<'de> for &mut Reader<'de> {
    type Error = Error;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.peek() {
            Some(b'"') => self.deserialize_str(visitor),
            Some(b'{') => self.deserialize_map(visitor),
            Some(b'[') => self.deserialize_seq(visitor),
            Some(b't' | b'f') => self.deserialize_bool(visitor),
            Some(b'n') => self.deserialize_unit(visitor),
            _ => match self.number() {
                Some(Number::Unsigned(value)) => visit!(self, visitor.visit_u64(value)),
                Some(Number::Signed(value)) => visit!(self, visitor.visit_i64(value)),
                Some(Number::Float(digits)) => match self.any_float(digits) {
                    Some(number) => visit!(self, number.deserialize_any(visitor)),
                    None => Err(self.error()),
                },
                None => Err(self.error()),
            },
        }
    }

    methods! {
        deserialize_map() deserialize_struct(Name, &'static [Name])
        => |reader, visitor| visit_members!(reader, b'{', b'}', visitor.visit_map(&mut *reader));

        deserialize_seq() deserialize_tuple(usize) deserialize_tuple_struct(Name, usize)
        => |reader, visitor| visit_members!(reader, b'[', b']', visitor.visit_seq(&mut *reader));

        deserialize_str() deserialize_string() deserialize_char() deserialize_identifier()
        => |reader, visitor| visit!(reader, match reader.string() {
            Some(Content::Borrowed(text)) => visitor.visit_borrowed_str(text),
            Some(Content::Unescaped(text)) => visitor.visit_str(text),
            None => Err(reader.error()),
        });

        deserialize_bytes() deserialize_byte_buf()
        => |reader, visitor| match reader.peek() {
            Some(b'[') => reader.deserialize_seq(visitor),
            _ => visit!(reader, match reader.string() {
                Some(Content::Borrowed(text)) => visitor.visit_borrowed_bytes(text.as_bytes()),
                Some(Content::Unescaped(text)) => visitor.visit_bytes(text.as_bytes()),
                None => Err(reader.error()),
            }),
        };

        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_f64()
        => |reader, visitor| visit!(reader, match reader.number() {
            Some(Number::Unsigned(value)) => visitor.visit_u64(value),
            Some(Number::Signed(value)) => visitor.visit_i64(value),
            Some(Number::Float(digits)) => match reader.double(digits) {
                Some(value) => visitor.visit_f64(value),
                None => Err(reader.error()),
            },
            None => Err(reader.error()),
        });

        deserialize_i128() => |reader, visitor| match reader.wide_integer().map(str::parse) {
            Some(Ok(value)) => visit!(reader, visitor.visit_i128(value)),
            _ => Err(reader.error()),
        };

        deserialize_u128() => |reader, visitor| match reader.wide_integer().map(str::parse) {
            Some(Ok(value)) => visit!(reader, visitor.visit_u128(value)),
            _ => Err(reader.error()),
        };

        deserialize_f32() => |reader, visitor| match reader.single() {
            Some(value) => visit!(reader, visitor.visit_f32(value)),
            None => Err(reader.error()),
        };

        deserialize_bool() => |reader, visitor| match reader.bool() {
            Some(value) => visit!(reader, visitor.visit_bool(value)),
            None => Err(reader.error()),
        };

        deserialize_unit() deserialize_unit_struct(Name) => |reader, visitor| {
            visit!(reader, if reader.null() { visitor.visit_unit() } else { Err(reader.error()) })
        };

        deserialize_option() => |reader, visitor| {
            if reader.null() { visit!(reader, visitor.visit_none()) } else { visitor.visit_some(reader) }
        };

        deserialize_newtype_struct(Name) => |reader, visitor| {
            visit!(reader, visitor.visit_newtype_struct(&mut *reader))
        };

        deserialize_enum(Name, &'static [Name]) => |reader, visitor| match reader.peek() {
            Some(b'{') => visit_members!(reader, b'{', b'}', {
                visitor.visit_enum(MapAccessDeserializer::new(&mut *reader))
            }),
            // A label with escapes is rare, and is left to the guided path.
            _ => match reader.string() {
                Some(Content::Borrowed(name)) => {
                    visit!(reader, visitor.visit_enum(BorrowedStrDeserializer::new(name)))
                }
                _ => Err(reader.error()),
            },
        };

        // serde asks for this to skip the value of an unknown key.
        deserialize_ignored_any() => |reader, _visitor| Err(reader.error());
    }
}

/// Reads a member if there is one.
macro_rules! read_if {
    ($exists:expr, $read:expr) => {
        if $exists {
            match $read {
                Ok(value) => Ok(Some(value)),
                Err(error) => Err(error),
            }
        } else {
            Ok(None)
        }
    };
}

impl<'de> SeqAccess<'de> for &mut Reader<'de> {
    type Error = Error;

    #[inline]
    fn next_element<T: Deserialize<'de>>(&mut self) -> Result<Option<T>, Error> {
        read_if!(self.has_item(), T::deserialize(&mut **self))
    }

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        read_if!(self.has_item(), seed.deserialize(&mut **self))
    }
}

impl<'de> MapAccess<'de> for &mut Reader<'de> {
    type Error = Error;

    #[inline]
    fn next_key<K: Deserialize<'de>>(&mut self) -> Result<Option<K>, Error> {
        read_if!(self.has_key(), K::deserialize(&mut **self))
    }

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        read_if!(self.has_key(), seed.deserialize(&mut **self))
    }

    #[inline]
    fn next_value<V: Deserialize<'de>>(&mut self) -> Result<V, Error> {
        self.colon();
        V::deserialize(&mut **self)
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        self.colon();
        seed.deserialize(&mut **self)
    }
}
