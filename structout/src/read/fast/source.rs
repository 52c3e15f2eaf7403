//! The two things that serde reads an output from, as one type.
//!
//! The visitors that serde derives are the largest functions in a user's crate, and each is compiled
//! once for every type of deserializer. This way the fast path and the guided one share those of
//! structs, lists and options. Any other value is left to the deserializer of its source.

use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, IntoDeserializer, MapAccess, SeqAccess, Visitor,
};
use serde_json::Error;
use structout_core::json::{Children, Content, Json};

use super::reader::Reader;

/// Where a value is read from.
pub(super) enum Source<'a, 'de> {
    /// The fast path reads the next value of a text.
    Text(&'a mut Reader<'de>),
    /// The guided path reads a value that it has rewritten.
    Document(Json<'de>),
}

/// What is left of a list or an object.
enum Members<'a, 'de> {
    Text { reader: &'a mut Reader<'de>, index: usize },
    Document(Children<'de>),
}

impl<'a, 'de> Source<'a, 'de> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn open_struct(self, name: &str) -> Result<Members<'a, 'de>, Error> {
        match self {
            Self::Text(reader) => Members::open(reader, b'{'),
            Self::Document(json) => json.open_struct(name).map(Members::Document),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn open_list(self) -> Result<Members<'a, 'de>, Error> {
        match self {
            Self::Text(reader) => Members::open(reader, b'['),
            Self::Document(json) => json.open_list().map(Members::Document),
        }
    }
}

impl<'a, 'de> Members<'a, 'de> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn open(reader: &'a mut Reader<'de>, bracket: u8) -> Result<Self, Error> {
        match reader.open(bracket) {
            Some(index) => Ok(Self::Text { reader, index }),
            None => Err(reader.error()),
        }
    }

    /// Ends the list or object once its visitor has returned. It gives an error for the visitor's
    /// value if that has left members of a document unread.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn close(&mut self, bracket: u8, has_value: bool) -> Option<Error> {
        match self {
            Self::Text { reader, index } if has_value => reader.close(bracket, *index),
            Self::Text { reader, .. } => reader.fail(),
            Self::Document(children) if has_value => return children.finish(),
            Self::Document(_) => {}
        }
        None
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn item(&mut self) -> Option<Source<'_, 'de>> {
        match self {
            Self::Text { reader, .. } => reader.has_item().then_some(Source::Text(reader)),
            Self::Document(children) => children.item().map(Source::Document),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn key(&mut self) -> Option<Source<'_, 'de>> {
        match self {
            Self::Text { reader, .. } => reader.has_key().then_some(Source::Text(reader)),
            Self::Document(children) => children.key().map(Source::Document),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn value(&mut self) -> Source<'_, 'de> {
        match self {
            Self::Text { reader, .. } => {
                reader.colon();
                Source::Text(reader)
            }
            Self::Document(children) => Source::Document(children.value()),
        }
    }
}

/// Gives a visitor the members of the list or object that `$open` opens.
macro_rules! visit_members {
    ($open:expr, $closing:literal, $visitor:ident.$method:ident) => {
        match $open {
            Ok(mut members) => {
                let result = $visitor.$method(&mut members);
                match members.close($closing, matches!(result, Ok(_))) {
                    Some(error) => Err(error),
                    None => result,
                }
            }
            Err(error) => Err(error),
        }
    };
}

/// Defines methods that call the one of the same name on the source.
macro_rules! forward {
    ($($method:ident($($argument:ident: $ty:ty),*))*) => {$(
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn $method<V: Visitor<'de>>(self, $($argument: $ty,)* visitor: V) -> Result<V::Value, Error> {
            match self {
                Self::Text(reader) => reader.$method($($argument,)* visitor),
                Self::Document(json) => json.$method($($argument,)* visitor),
            }
        }
    )*};
}

type Name = &'static str;

#[allow(clippy::redundant_pattern_matching, reason = "`is_ok` would be compiled for each type")]
impl<'de> Deserializer<'de> for Source<'_, 'de> {
    type Error = Error;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: Name,
        _: &'static [Name],
        visitor: V,
    ) -> Result<V::Value, Error> {
        visit_members!(self.open_struct(name), b'}', visitor.visit_map)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visit_members!(self.open_list(), b']', visitor.visit_seq)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self {
            Self::Text(reader) => visit!(
                reader,
                match reader.string() {
                    Some(Content::Borrowed(name)) => visitor.visit_borrowed_str(name),
                    Some(Content::Unescaped(name)) => visitor.visit_str(name),
                    None => Err(reader.error()),
                }
            ),
            Self::Document(json) => match json.identifier() {
                Ok(name) => visitor.visit_borrowed_str(name),
                Err(error) => Err(error),
            },
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self {
            Self::Text(reader) => {
                if reader.null() {
                    visit!(reader, visitor.visit_none())
                } else {
                    visitor.visit_some(Self::Text(reader))
                }
            }
            Self::Document(json) if json.is_some_null() => {
                visitor.visit_some(().into_deserializer())
            }
            Self::Document(json) if json.is_null() => visitor.visit_none(),
            Self::Document(_) => visitor.visit_some(self),
        }
    }

    forward! {
        deserialize_any() deserialize_ignored_any() deserialize_bool() deserialize_unit()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_f32() deserialize_f64() deserialize_char() deserialize_str() deserialize_string()
        deserialize_bytes() deserialize_byte_buf() deserialize_map() deserialize_tuple(len: usize)
        deserialize_unit_struct(name: Name) deserialize_newtype_struct(name: Name)
        deserialize_tuple_struct(name: Name, len: usize)
        deserialize_enum(name: Name, variants: &'static [Name])
    }
}

/// Reads a member if there is one. It avoids `Result::map`, which would be one more function to
/// compile for each type.
macro_rules! read_if_any {
    ($member:expr, |$source:ident| $read:expr) => {
        match $member {
            Some($source) => match $read {
                Ok(value) => Ok(Some(value)),
                Err(error) => Err(error),
            },
            None => Ok(None),
        }
    };
}

impl<'de> SeqAccess<'de> for &mut Members<'_, 'de> {
    type Error = Error;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_element<T: Deserialize<'de>>(&mut self) -> Result<Option<T>, Error> {
        read_if_any!(self.item(), |item| T::deserialize(item))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        read_if_any!(self.item(), |item| seed.deserialize(item))
    }
}

impl<'de> MapAccess<'de> for &mut Members<'_, 'de> {
    type Error = Error;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_key<K: Deserialize<'de>>(&mut self) -> Result<Option<K>, Error> {
        read_if_any!(self.key(), |key| K::deserialize(key))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        read_if_any!(self.key(), |key| seed.deserialize(key))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_value<V: Deserialize<'de>>(&mut self) -> Result<V, Error> {
        V::deserialize(self.value())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(self.value())
    }
}
