//! What one excerpt holds of a value.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::Quote;

/// What an excerpt holds of a value, divided as far as other excerpts can add to it. It prints and
/// serializes as the JSON that serde would read.
#[derive(Clone, Debug)]
pub enum Piece {
    /// The excerpt holds nothing of it.
    Absent {
        /// Whether a whole value with nothing here has null, and does not just lack the key.
        is_null: bool,
    },
    /// A value that is not divided.
    Single(Single),
    /// A struct, a map or a variant, by its keys.
    Object(Vec<(String, Piece)>),
    /// A list or a set.
    List {
        /// The items, as the model ordered them.
        items: Vec<Item>,
        /// Whether the type takes no two equal items.
        is_set: bool,
    },
}

/// An item of a list. It is a [`Single`], unless it is a struct with a list of objects or of quotes, as a
/// chapter is. Such an item can be longer than an excerpt.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Item {
    /// What the excerpt holds of it.
    pub piece: Piece,
    /// Whether the model says that it began before the excerpt.
    pub is_continued: bool,
}

/// A value that is not divided.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Single {
    /// The value as JSON.
    pub json: String,
    /// A normal form, which ignores the order of keys and the spelling of numbers.
    pub meaning: String,
    /// The strings in it that have a `quote` rule.
    pub citations: Vec<Citation>,
    /// How to [ask](super::Excerpts::request_values) for it alone. There is none for a variant's
    /// tag, or for a field with a list in it, which a model could shorten.
    pub slot: Option<Slot>,
}

/// A quote, with every place where its words stand.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Citation {
    /// The quote at its first place. Its pointer starts at the [`Single`].
    pub quote: Quote,
    /// The places, in the order of the text.
    pub occurrences: Arc<[Range<usize>]>,
}

/// The place of a single value in an output's type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slot(pub(super) Arc<str>);

impl Piece {
    /// Whether `steps` lead into a value that no other excerpt can add to.
    pub(super) fn is_complete_at(&self, steps: &[String]) -> bool {
        match (self, steps) {
            (Self::Single(_), _) => true,
            (Self::Object(members), [step, rest @ ..]) => {
                members.iter().any(|(key, member)| key == step && member.is_complete_at(rest))
            }
            (Self::List { items, .. }, [step, rest @ ..]) => {
                step.parse().is_ok_and(|index: usize| {
                    let is_inner = 0 < index && index + 1 < items.len();
                    let is_complete = |item: &Item| {
                        is_inner && !item.is_continued || item.piece.is_complete_at(rest)
                    };
                    items.get(index).is_some_and(is_complete)
                })
            }
            _ => false,
        }
    }
}

impl fmt::Display for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absent { .. } => f.write_str("null"),
            Self::Single(single) => f.write_str(&single.json),
            Self::Object(members) => {
                let given =
                    members.iter().filter(|it| !matches!(it.1, Self::Absent { is_null: false }));
                let member = |(key, piece): &(String, Self)| {
                    format!("{}:{piece}", serde_json::Value::from(&**key))
                };
                write!(f, "{{{}}}", Vec::from_iter(given.map(member)).join(","))
            }
            Self::List { items, .. } => {
                let items = Vec::from_iter(items.iter().map(|item| item.piece.to_string()));
                write!(f, "[{}]", items.join(","))
            }
        }
    }
}

impl Serialize for Piece {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = RawValue::from_string(self.to_string()).map_err(serde::ser::Error::custom)?;
        json.serialize(serializer)
    }
}
