//! Writes a document in any of serde's formats.

use serde::ser::{Error as _, Serialize, Serializer};

use super::document::{Json, Kind, Value};

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.value() {
            Value::Null => serializer.serialize_none(),
            Value::Bool(value) => serializer.serialize_bool(value),
            Value::Text(text) | Value::Word(text) => serializer.serialize_str(text),
            // The children are collected first, as some formats must write the length before the
            // items.
            Value::List => serializer.collect_seq(Vec::from_iter(self.children())),
            Value::Object => serializer.collect_map(Vec::from_iter(self.entries())),
            Value::Number(digits) if self.kind() == Kind::Single => {
                serializer.serialize_f32(digits.parse().map_err(S::Error::custom)?)
            }
            // The 64-bit types are tried first, as not every format has 128-bit integers.
            Value::Number(digits) => match (digits.parse(), digits.parse()) {
                (Ok(unsigned), _) => serializer.serialize_u64(unsigned),
                (_, Ok(signed)) => serializer.serialize_i64(signed),
                _ => match (digits.parse(), digits.parse()) {
                    (Ok(unsigned), _) => serializer.serialize_u128(unsigned),
                    (_, Ok(signed)) => serializer.serialize_i128(signed),
                    _ => serializer.serialize_f64(digits.parse().map_err(S::Error::custom)?),
                },
            },
        }
    }
}
