use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserializer as _, Serialize, Serializer};
use serde_json::value::RawValue;

/// Objects that nest more deeply than this are not merged but replaced, which bounds the recursion.
const MERGED_LEVELS: usize = 16;

/// Where the APIs have the limit on an answer's tokens.
const TOKEN_LIMITS: [&[&str]; 5] = [
    &["generationConfig", "maxOutputTokens"],
    &["inferenceConfig", "maxTokens"],
    &["max_tokens"],
    &["max_completion_tokens"],
    &["max_output_tokens"],
];

/// The body fields that the user set. Not a `serde_json::Value`, which sorts keys: a field may
/// hold a tool's schema, whose order matters.
#[derive(Clone, Default)]
pub(crate) struct Fields(Vec<(String, Field)>);

#[derive(Clone, Serialize)]
#[serde(untagged)]
pub(crate) enum Field {
    Object(Fields),
    Other(Box<RawValue>),
}

impl Fields {
    pub(crate) const NONE: &Self = &Self(Vec::new());

    pub(super) fn set(&mut self, dotted_name: &str, json: Box<RawValue>) {
        let mut keys = dotted_name.splitn(MERGED_LEVELS, '.');
        let outermost = keys.next().unwrap_or_default();
        let keys: Vec<_> = keys.collect();
        let field = keys.iter().rfold(Field::new(json, keys.len()), |field, &key| {
            Field::Object(Self(vec![(key.to_owned(), field)]))
        });
        self.merge(outermost.to_owned(), field);
    }

    fn merge(&mut self, key: String, field: Field) {
        let existing = self.0.iter_mut().find(|(name, _)| *name == key);
        match (existing, field) {
            (Some((_, Field::Object(old))), Field::Object(new)) => {
                for (key, field) in new.0 {
                    old.merge(key, field);
                }
            }
            (Some((_, old)), new) => *old = new,
            (None, new) => self.0.push((key, new)),
        }
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Field> {
        self.iter().find_map(|(name, field)| (name == key).then_some(field))
    }

    /// The JSON of a field that is not an object.
    pub(crate) fn json(&self, key: &str) -> Option<&str> {
        match self.get(key)? {
            Field::Other(json) => Some(json.get()),
            Field::Object(_) => None,
        }
    }

    /// The value of a field that is a string, where `path` leads through objects to it.
    pub(crate) fn text_at(&self, path: &[&str]) -> Option<String> {
        self.value_at(path)
    }

    pub(crate) fn value_at<V: serde::de::DeserializeOwned>(&self, path: &[&str]) -> Option<V> {
        let (key, rest) = path.split_first()?;
        match self.get(key)? {
            Field::Object(inner) => inner.value_at(rest),
            Field::Other(json) if rest.is_empty() => serde_json::from_str(json.get()).ok(),
            Field::Other(_) => None,
        }
    }

    pub(crate) fn token_limit(&self) -> Option<u32> {
        TOKEN_LIMITS.into_iter().find_map(|path| self.value_at(path))
    }

    pub(crate) fn remove_token_limit(&mut self) {
        for path in TOKEN_LIMITS {
            self.remove(path);
        }
    }

    /// Removes a seed, and a temperature of 0, wherever an API has them.
    #[cfg(all(feature = "confidence", any(feature = "blocking", feature = "client")))]
    pub(crate) fn remove_fixed_sampling(&mut self) {
        for name in ["generationConfig", "inferenceConfig", "options", ""] {
            let path = |key| Vec::from_iter([name, key].into_iter().filter(|it| !it.is_empty()));
            self.remove(&path("seed"));
            if self.value_at(&path("temperature")) == Some(0.0) {
                self.remove(&path("temperature"));
            }
        }
    }

    /// Removes the field at `path`, and any object that this leaves empty.
    fn remove(&mut self, path: &[&str]) {
        self.0.retain_mut(|(name, field)| match (path, field) {
            ([key], _) => name != key,
            ([key, rest @ ..], Field::Object(inner)) if name == key => {
                inner.remove(rest);
                !inner.0.is_empty()
            }
            _ => true,
        });
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &Field)> {
        self.0.iter().map(|(name, field)| (name.as_str(), field))
    }

    pub(crate) fn size_hint(&self) -> usize {
        let value_size = |field: &Field| match field {
            Field::Object(fields) => fields.size_hint(),
            Field::Other(json) => json.get().len(),
        };
        self.iter().map(|(name, field)| name.len() + r#""":{},"#.len() + value_size(field)).sum()
    }
}

impl Field {
    fn new(json: Box<RawValue>, level: usize) -> Self {
        if level < MERGED_LEVELS
            && let Ok(fields) = json.deserialize_map(Members { level })
        {
            return Self::Object(fields);
        }
        Self::Other(json)
    }
}

impl Serialize for Fields {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

/// Reads an object's members in their order.
struct Members {
    level: usize,
}

impl<'de> Visitor<'de> for Members {
    type Value = Fields;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Fields, A::Error> {
        let mut fields = Fields::default();
        while let Some((key, json)) = map.next_entry()? {
            fields.merge(key, Field::new(json, self.level + 1));
        }
        Ok(fields)
    }
}
