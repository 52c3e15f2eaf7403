//! The content of a chat message, which is a string or a list of parts.

use std::fmt;

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::providers::protocol::completion::Text;
use crate::providers::protocol::loose::Loose;

pub(super) struct Pieces<'a>(pub Vec<Piece<'a>>);

pub(super) enum Piece<'a> {
    Text(Text<'a>),
    /// Thinking, or anything else that is not the answer.
    Other(&'a RawValue),
}

impl<'a> Piece<'a> {
    fn of(json: &'a RawValue) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        #[serde(bound(deserialize = "'de: 'a"))]
        struct Part<'a> {
            r#type: Loose<Text<'a>>,
            text: Option<&'a RawValue>,
            thought: Loose<bool>,
        }
        let text = if json.get().starts_with('{') {
            let part = Part::deserialize(json)?;
            let is_text = matches!(part.r#type.0.as_deref(), None | Some("text" | "output_text"));
            part.text.filter(|_| is_text && part.thought.0 != Some(true))
        } else {
            Some(json)
        };
        text.map_or(Ok(Self::Other(json)), |text| Text::deserialize(text).map(Self::Text))
    }
}

/// This impl is written by hand so that the usual content, one long string, is read only once.
impl<'de: 'a, 'a> Deserialize<'de> for Pieces<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Content)
    }
}

struct Content;

impl<'de> Visitor<'de> for Content {
    type Value = Pieces<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string or a list of parts")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Pieces<'de>, E> {
        Ok(Pieces(vec![Piece::Text(text.to_owned().into())]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> Result<Pieces<'de>, A::Error> {
        let mut pieces = Vec::new();
        while let Some(part) = parts.next_element::<Option<&RawValue>>()? {
            pieces.extend(part.map(Piece::of).transpose().map_err(Error::custom)?);
        }
        Ok(Pieces(pieces))
    }
}
