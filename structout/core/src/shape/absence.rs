//! What a model can say of a field for which it has no value.

use super::{Field, Kind, Link};
use crate::json::{Json, Value};
use crate::rule::{Constraint, Constraints, Keyword, Layers, Number};
use crate::text::{each, mix};

/// Given `None`, writes a field's default as JSON. Given JSON, reads the field from it and writes
/// that value.
pub type WriteDefault = fn(Option<Json<'_>>) -> Option<String>;

/// The words for the default of a text or a collection.
pub(crate) const EMPTY: &str = "<empty>";

/// Where the default of a named field comes from.
#[derive(Clone, Copy)]
pub struct DefaultValue {
    /// An id that tells this field from all others.
    pub id: u64,
    /// The default is the `Default` of the field's type.
    is_of_type: bool,
    pub write: Option<WriteDefault>,
}

#[derive(Clone, Copy)]
pub enum Absence {
    /// The model must give a value, or null if the field is optional.
    Plain,
    /// The model is told the default in these words.
    Told(&'static str),
    /// Only running the user's code gives the default.
    Computed(DefaultValue),
    /// An `Option<Option<T>>` has two ways to have no value. This is the one that serde does not
    /// read null as.
    Marked(Marker),
}

/// An object such as `{"set_to":null}`, which stands for an empty state of an `Option<Option<T>>`.
#[derive(Clone, Copy, PartialEq)]
pub enum Marker {
    /// `None`. A schema offers this in place of null where the field's own reader takes null as
    /// `Some(None)`, so that no answer means one thing to a request and another to serde.
    Unchanged,
    /// `Some(None)`.
    Clear,
}

impl Marker {
    pub const ALL: [Self; 2] = [Self::Clear, Self::Unchanged];

    pub const fn key(self) -> &'static str {
        match self {
            Self::Unchanged => "unchanged",
            Self::Clear => "set_to",
        }
    }

    pub fn of(json: Json<'_>) -> Option<Self> {
        let (key, value) = json.entries().next().filter(|_| json.size() == 3)?;
        let is_written = |marker: &Self| key.eq_ignore_ascii_case(marker.key());
        Self::ALL.into_iter().find(is_written).filter(|_| value.value() == Value::Null)
    }

    pub fn json(self) -> String {
        format!(r#"{{"{}":null}}"#, self.key())
    }

    /// Whether `text` stands for this marker in version 1 of a journal or a history.
    pub fn is_in_version_1(self, text: &str) -> bool {
        text.eq_ignore_ascii_case(match self {
            Self::Unchanged => "(unchanged)",
            Self::Clear => "(clear)",
        })
    }

    pub const fn sentence(self) -> &'static str {
        match self {
            Self::Unchanged => {
                r#"Give {"unchanged":null} to leave it as it is, or {"set_to":null} to clear it."#
            }
            Self::Clear => r#"Give null to leave it as it is, or {"set_to":null} to clear it."#,
        }
    }
}

impl Field {
    #[doc(hidden)]
    pub const fn default_value(
        mut self,
        owner: Link,
        place: usize,
        is_of_type: bool,
        write: Option<WriteDefault>,
    ) -> Self {
        self.default = Some(DefaultValue { id: mix(owner.id, place as u64), is_of_type, write });
        self
    }

    /// How a model can give no value for this field, which must have a key of its own.
    #[inline]
    pub const fn absence(&self) -> Absence {
        if let Some(marker) = self.marker() {
            return Absence::Marked(marker);
        }
        let Some(default) = self.default else { return Absence::Plain };
        let shape = self.link.shape();
        let words = match shape.kind {
            _ if !default.is_of_type || self.converted => return Absence::Computed(default),
            Kind::Optional(_) | Kind::Null => return Absence::Plain,
            // Such a type with rules of its own is `char` or an array, whose default is not empty.
            Kind::Text | Kind::List(_) if shape.rules.is_some() => "",
            Kind::Bool => "false",
            Kind::Integer { .. } | Kind::Float { .. } => "0",
            Kind::Text | Kind::List(_) | Kind::Set(_) | Kind::Map(_) => EMPTY,
            Kind::Enum(tagging, variants) => {
                let mut name = "";
                each!(variant in variants => {
                    if variant.is_default && variant.is_label(tagging) {
                        name = variant.name;
                    }
                });
                name
            }
            _ => "",
        };
        if words.is_empty() || !self.admits_nothing() {
            Absence::Computed(default)
        } else {
            Absence::Told(words)
        }
    }

    #[inline]
    pub const fn marker(&self) -> Option<Marker> {
        if !self.twice_optional {
            return None;
        }
        let is_twice = matches!(self.link.shape().kind, Kind::Optional(inner) if matches!(inner.shape().kind, Kind::Optional(_)));
        match (self.converted, self.default) {
            (false, _) if is_twice => Some(Marker::Clear),
            (true, Some(_)) => Some(Marker::Unchanged),
            _ => None,
        }
    }

    /// Whether zero, or an empty value, obeys the field's rules.
    const fn admits_nothing(&self) -> bool {
        let Some(rules) = self.rules else { return true };
        let constraints = Constraints::new(&Layers::NONE.and(Some(rules)), false);
        each!(constraint in constraints.as_slice() => {
            let is_obeyed = match *constraint {
                Constraint::Limit(keyword, bound) => match bound.compare(Number::ZERO) as i8 {
                    0 => !matches!(keyword, Keyword::ExclusiveMinimum | Keyword::ExclusiveMaximum),
                    side => (side < 0) == keyword.is_lower_limit(),
                },
                Constraint::MultipleOf(_) | Constraint::Unique => true,
                Constraint::Pattern(_) | Constraint::Format(_) => false,
            };
            if !is_obeyed {
                return false;
            }
        });
        each!(demand in rules.demands => {
            if demand.length().is_none() {
                return false;
            }
        });
        rules.choice.is_none()
    }
}
