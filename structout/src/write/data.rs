//! A value as serde serializes it. JSON text would lose `Some(None)`, NaN and the type of a key.

use serde::ser::{self, Serialize, Serializer};
use serde_json::Error;
use structout_core::json::{self, DEEPEST};

#[derive(PartialEq, PartialOrd)]
pub(super) enum Data {
    Unit,
    None,
    Some(Box<Data>),
    Bool(bool),
    /// A number's approximate value, to sort by, and its exact digits.
    Number(f64, String),
    Text(String),
    List(Vec<Data>),
    Map(Vec<(Data, Data)>),
    /// A value that cannot be written, with the reason. It stays in the tree, so that the error can
    /// point to it.
    Unwritable(&'static str),
}

const TOO_DEEP: Data = Data::Unwritable("nests too deeply");

impl Data {
    pub(super) fn of<T: Serialize + ?Sized>(value: &T) -> Self {
        Capture { depth: 0 }.of(value)
    }

    pub(super) fn parse(text: &str) -> Option<Self> {
        Some(Self::of(&json::parse(text).ok()?.root()))
    }

    pub(super) fn is_null(&self) -> bool {
        matches!(self, Self::Unit | Self::None)
    }

    pub(super) fn is_empty(&self) -> bool {
        match self {
            Self::List(items) => items.is_empty(),
            Self::Map(entries) => entries.is_empty(),
            other => other.is_null(),
        }
    }

    /// The content of a variant, under its name.
    fn under(self, variant: &str) -> Self {
        Self::Map(vec![(Self::Text(variant.into()), self)])
    }

    fn float(value: f64, digits: String) -> Self {
        match value.is_finite() {
            true => Self::Number(value, digits),
            false => Self::Unwritable("is not a finite number"),
        }
    }
}

#[derive(Clone, Copy)]
struct Capture {
    depth: usize,
}

/// A list or a map that is being serialized. A map's keys and values come in turn.
struct Open {
    inside: Capture,
    parts: Vec<Data>,
    variant: Option<&'static str>,
    /// This struct is serde_json's way of passing JSON text, for a `RawValue` or a number of any
    /// precision.
    is_raw: bool,
}

impl Capture {
    fn of<T: Serialize + ?Sized>(self, value: &T) -> Data {
        if self.depth > DEEPEST {
            return TOO_DEEP;
        }
        // The serializer's own error is dropped, as it could quote the value.
        value.serialize(self).unwrap_or(Data::Unwritable("is refused by its `Serialize`"))
    }

    fn open(self, variant: Option<&'static str>) -> Open {
        Open { inside: Self { depth: self.depth + 1 }, parts: Vec::new(), variant, is_raw: false }
    }
}

impl Open {
    fn add<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        self.parts.push(self.inside.of(value));
        Ok(())
    }

    fn close(self, is_map: bool) -> Data {
        if self.inside.depth > DEEPEST {
            return TOO_DEEP;
        }
        if let (true, [_, Data::Text(text)]) = (self.is_raw, &*self.parts) {
            return Data::parse(text).unwrap_or(Data::Unwritable("is not JSON"));
        }
        let mut parts = self.parts.into_iter();
        let data = match is_map {
            true => Data::Map(std::iter::from_fn(|| parts.next().zip(parts.next())).collect()),
            false => Data::List(parts.collect()),
        };
        match self.variant {
            Some(variant) => data.under(variant),
            None => data,
        }
    }
}

/// Defines the methods of `Serializer`, each as its arguments and what it gives.
macro_rules! methods {
    ($this:ident -> $out:ty: $($method:ident$(<$ty:ident>)?($($name:tt: $argument:ty),*) $value:expr;)*) => {$(
        fn $method$(<$ty: Serialize + ?Sized>)?($this, $($name: $argument),*) -> Result<$out, Error> {
            Ok($value)
        }
    )*};
}

macro_rules! integers {
    ($($method:ident $ty:ty)*) => {
        methods!(self -> Data: $($method(value: $ty) Data::Number(value as f64, value.to_string());)*);
    };
}

type Name = &'static str;

impl Serializer for Capture {
    type Ok = Data;
    type Error = Error;
    type SerializeSeq = Open;
    type SerializeTuple = Open;
    type SerializeTupleStruct = Open;
    type SerializeTupleVariant = Open;
    type SerializeMap = Open;
    type SerializeStruct = Open;
    type SerializeStructVariant = Open;

    integers! {
        serialize_i8 i8 serialize_i16 i16 serialize_i32 i32 serialize_i64 i64 serialize_i128 i128
        serialize_u8 u8 serialize_u16 u16 serialize_u32 u32 serialize_u64 u64 serialize_u128 u128
    }

    methods! { self -> Data:
        serialize_bool(value: bool) Data::Bool(value);
        serialize_f32(value: f32) Data::float(value.into(), serde_json::to_string(&value)?);
        serialize_f64(value: f64) Data::float(value, serde_json::to_string(&value)?);
        serialize_char(value: char) Data::Text(value.into());
        serialize_str(value: &str) Data::Text(value.into());
        serialize_bytes(value: &[u8]) self.of(value);
        serialize_none() Data::None;
        serialize_some<T>(value: &T) Data::Some(Box::new(self.of(value)));
        serialize_unit() Data::Unit;
        serialize_unit_struct(_: Name) Data::Unit;
        serialize_unit_variant(_: Name, _: u32, variant: Name) Data::Text(variant.into());
        serialize_newtype_struct<T>(_: Name, value: &T) self.of(value);
        serialize_newtype_variant<T>(_: Name, _: u32, variant: Name, value: &T)
            Self { depth: self.depth + 1 }.of(value).under(variant);
    }

    methods! { self -> Open:
        serialize_seq(_: Option<usize>) self.open(None);
        serialize_tuple(_: usize) self.open(None);
        serialize_tuple_struct(_: Name, _: usize) self.open(None);
        serialize_tuple_variant(_: Name, _: u32, variant: Name, _: usize) self.open(Some(variant));
        serialize_map(_: Option<usize>) self.open(None);
        serialize_struct(name: Name, _: usize)
            Open { is_raw: name.starts_with("$serde_json::"), ..self.open(None) };
        serialize_struct_variant(_: Name, _: u32, variant: Name, _: usize) self.open(Some(variant));
    }
}

macro_rules! containers {
    ($($kind:ident, is_map: $is_map:literal, $($method:ident($($key:ident)?))*;)*) => {$(
        impl ser::$kind for Open {
            type Ok = Data;
            type Error = Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($key: Name,)? value: &T) -> Result<(), Error> {
                $(self.add($key)?;)?
                self.add(value)
            })*

            fn end(self) -> Result<Data, Error> {
                Ok(self.close($is_map))
            }
        }
    )*};
}

containers! {
    SerializeSeq, is_map: false, serialize_element();
    SerializeTuple, is_map: false, serialize_element();
    SerializeTupleStruct, is_map: false, serialize_field();
    SerializeTupleVariant, is_map: false, serialize_field();
    SerializeMap, is_map: true, serialize_key() serialize_value();
    SerializeStruct, is_map: true, serialize_field(key);
    SerializeStructVariant, is_map: true, serialize_field(key);
}
