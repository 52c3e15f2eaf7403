//! Tolerant readers for the members of a response that the answer does not depend on. A member in
//! an unknown form counts as absent, so that it cannot fail a good answer.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

/// Replaces bytes that are not UTF-8. serde_json can skip a string with these lone surrogates but
/// cannot read it, so damage fails only a string that is needed. There are two, as a high surrogate
/// just before them would pair with the first.
const DAMAGE: &str = r"\udc00\udc00";

/// A body as text, with [`DAMAGE`] in place of any bytes that are not UTF-8.
pub(crate) fn marking_damage(body: &[u8]) -> Cow<'_, str> {
    let mark =
        |chunk: std::str::Utf8Chunk<'_>| if chunk.invalid().is_empty() { "" } else { DAMAGE };
    str::from_utf8(body).map_or_else(
        |_| {
            body.utf8_chunks()
                .flat_map(|chunk| [chunk.valid(), mark(chunk)])
                .collect::<String>()
                .into()
        },
        Cow::from,
    )
}

/// JSON with the replacement character for each damaged place, so that a server can read it.
pub(crate) fn mended(json: &str) -> String {
    json.replace(DAMAGE, r"\ufffd")
}

/// The text of thinking or of a refusal. Damage in it is mended, as such text must not go
/// unnoticed.
#[derive(Default)]
pub(crate) struct Words(pub Option<String>);

impl Words {
    pub(crate) fn of(json: &RawValue) -> Self {
        Self(String::deserialize(json).or_else(|_| serde_json::from_str(&mended(json.get()))).ok())
    }
}

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Option::<&RawValue>::deserialize(deserializer)?.map(Self::of).unwrap_or_default())
    }
}

/// A member that is `None` if it is missing or is not a `T`.
pub(crate) struct Loose<T>(pub Option<T>);

impl<T> Default for Loose<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Loose<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Option::<&RawValue>::deserialize(deserializer)?;
        Ok(Self(json.and_then(|json| T::deserialize(json).ok())))
    }
}

/// A count or an index, which servers also write as `5.0` and as `"5"`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Count(pub Option<u64>);

impl Count {
    pub(crate) fn of(json: &RawValue) -> Self {
        let number = json.get().trim_matches('"');
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        Self(whole.parse().ok().filter(|_| fraction.bytes().all(|digit| digit == b'0')))
    }

    pub(crate) fn or_zero(self) -> u64 {
        self.0.unwrap_or(0)
    }
}

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Option::<&RawValue>::deserialize(deserializer)?.map(Self::of).unwrap_or_default())
    }
}

/// The first of a list of choices or candidates. The others are not read.
pub(crate) struct First<T>(pub Option<T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for First<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Items<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Items<T> {
            type Value = First<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a list")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<First<T>, A::Error> {
                let first = items.next_element()?;
                while items.next_element::<IgnoredAny>()?.is_some() {}
                Ok(First(first))
            }
        }
        deserializer.deserialize_seq(Items(PhantomData))
    }
}

/// Whether an `error` member reports one. Some servers send a blank one with every answer.
pub(crate) fn is_error(member: Option<&RawValue>) -> bool {
    fn is_blank(value: &Value) -> bool {
        match value {
            Value::Null => true,
            Value::Bool(is_set) => !is_set,
            Value::Number(number) => number.as_u64() == Some(0),
            Value::String(text) => text.is_empty(),
            Value::Array(items) => items.is_empty(),
            Value::Object(members) => members.values().all(is_blank),
        }
    }
    member.is_some_and(|json| !Value::deserialize(json).is_ok_and(|value| is_blank(&value)))
}
