//! A value as a tree that knows its lists, maps and enums, so that it can be scored.

use std::fmt;

use super::context::{Context, Purpose};
use super::guide::{Guide, Pass, Place, variant_of};
use super::table::{Group, Holds, Key, Part, Table, null_is_free};
use super::value::meaning;
use super::variants;
use crate::json::{self, Document, Json, Value};
use crate::shape::rule::{Choices, Layers, Number};
use crate::shape::{Absence, Field, Kind, Link, Marker, Shape};
use crate::validate::{Folded, Violations};

#[derive(Clone)]
pub(crate) enum Tree {
    Null,
    Leaf {
        json: String,
        /// Two leaves that mean the same have the same text here.
        meaning: String,
        /// The name of a variant, or the value of a choice.
        label: Option<String>,
    },
    Branch {
        kind: Container,
        /// The name of a variant that is the key of its content.
        label: Option<String>,
        /// The items of a list or a tuple have their positions as keys.
        parts: Vec<(String, Tree)>,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Container {
    Struct,
    Tuple,
    Map,
    List,
}

impl Tree {
    /// `plain` is what serde has read.
    pub(crate) fn of_answer(plain: Json<'_>, link: Link) -> Self {
        Walk { is_whole: true }.value(plain, link, Layers::NONE)
    }

    /// Checks the fields that `json` names against their types and rules, and leaves the others out.
    pub(crate) fn of_expectation(json: Json<'_>, link: Link) -> Result<Self, Violations> {
        let context = expecting();
        let mut guide = Guide::new(json, &context, Pass::Thorough);
        guide.value(json, link, &Place::PLAIN);
        guide.validator.finish()?;
        Ok(Walk { is_whole: false }.value(guide.out.root(), link, Layers::NONE))
    }

    pub(crate) fn label(&self) -> Option<&str> {
        match self {
            Self::Null => None,
            Self::Leaf { label, .. } | Self::Branch { label, .. } => label.as_deref(),
        }
    }

    fn leaf(json: Json<'_>, meaning: String, label: Option<&str>) -> Self {
        Self::Leaf { json: json.to_string(), meaning, label: label.map(str::to_owned) }
    }

    fn branch(kind: Container, parts: impl Iterator<Item = (impl ToString, Self)>) -> Self {
        let parts = parts.map(|(key, part)| (key.to_string(), part)).collect();
        Self::Branch { kind, label: None, parts }
    }
}

fn expecting() -> Context<'static> {
    Context::strict(Choices::NONE).meant_for(Purpose::Expectation)
}

#[derive(Clone, Copy)]
struct Walk {
    /// A field that is missing has its default. In an expectation, it is not scored.
    is_whole: bool,
}

impl Walk {
    fn value(self, json: Json<'_>, link: Link, outer: Layers) -> Tree {
        let shape = link.shape();
        let rules = outer.and(shape.rules);
        let item = |json, link| self.value(json, link, rules.for_items());
        match (shape.kind, json.value()) {
            (_, Value::Null) => Tree::Null,
            (Kind::Optional(inner) | Kind::Wire(inner, _), _) => self.value(json, inner, rules),
            (Kind::Enclosing { link, .. }, _) => self.value(json, link(), rules),
            (Kind::Newtype([only]), _) => self.value(json, only.link, rules.and(only.rules)),
            (Kind::List(link) | Kind::Set(link), Value::List) => {
                Tree::branch(Container::List, json.children().map(|it| item(it, link)).enumerate())
            }
            (Kind::Map(entry), Value::Object) => {
                let link = entry.shape().fields()[1].link;
                Tree::branch(Container::Map, json.entries().map(|(key, it)| (key, item(it, link))))
            }
            (Kind::Tuple(fields), Value::List) => {
                let part = |(json, field): (_, &Field)| self.field(Some(json), field);
                Tree::branch(Container::Tuple, json.children().zip(fields).map(part).enumerate())
            }
            (Kind::Struct(_), Value::Object) => self.object(json, &Table::of(link).group),
            (Kind::Enum(..), _) => self.whole_enum(json, &Table::of(link).group),
            (_, Value::List) => {
                Tree::branch(Container::List, json.children().map(|it| self.any(it)).enumerate())
            }
            (_, Value::Object) => {
                Tree::branch(Container::Struct, json.entries().map(|(key, it)| (key, self.any(it))))
            }
            _ => scalar(json, shape, rules),
        }
    }

    fn any(self, json: Json<'_>) -> Tree {
        self.value(json, <serde_json::Value as crate::StructuredOutput>::SHAPE, Layers::NONE)
    }

    fn whole_enum(self, json: Json<'_>, group: &'static Group) -> Tree {
        match (untagged_variant(json, group, None), json.value()) {
            (Some(variant), _) => self.value(json, variant.link, Layers::NONE),
            (None, Value::Object) => match self.object(json, group) {
                Tree::Branch { kind, parts, .. } if group.key().is_none() => {
                    let label = parts.first().map(|(key, _)| key.clone());
                    Tree::Branch { kind, label, parts }
                }
                tagged => tagged,
            },
            _ => label(json),
        }
    }

    fn object(self, json: Json<'_>, group: &'static Group) -> Tree {
        let mut parts = Vec::new();
        self.members(json, group.link, group, &mut parts);
        Tree::Branch { kind: Container::Struct, label: None, parts }
    }

    /// Adds the keys that `group` gives to `json`, which is an `object`.
    fn members(
        self,
        json: Json<'_>,
        object: Link,
        group: &'static Group,
        out: &mut Vec<(String, Tree)>,
    ) {
        let untagged = untagged_variant(json, group, Some(object));
        for part in group.parts.iter().filter(|_| untagged.is_none()) {
            match part {
                Part::Key(key) => {
                    out.extend(self.member(json, key).map(|it| (key.name.into(), it)))
                }
                Part::Merged(.., inner) => self.members(json, object, inner, out),
            }
        }
        if let Some(variant) = untagged.or_else(|| tagged_variant(json, group)) {
            self.members(json, object, variant, out);
        }
    }

    fn member(self, object: Json<'_>, key: &Key) -> Option<Tree> {
        match (key.holds, object.get(key.name)) {
            (Holds::Field(_, field), json) if self.is_whole || json.is_some() => {
                Some(self.field(json, field))
            }
            (Holds::Tag, json) => json.map(label),
            (_, json) => json.map(|json| self.value(json, key.link, Layers::NONE)),
        }
    }

    fn field(self, json: Option<Json<'_>>, field: &Field) -> Tree {
        let (rules, value) = (Layers::NONE.and(field.rules), json.map(Json::value));
        let cleared = || {
            let text = Marker::Clear.text();
            Tree::Leaf { json: format!("\"{text}\""), meaning: text.into(), label: None }
        };
        match (field.absence(), value) {
            (Absence::Marked(Marker::Unchanged), Some(Value::Null)) => cleared(),
            (Absence::Marked(_), _) if json.is_some_and(Json::is_some_null) => cleared(),
            (Absence::Marked(marker), Some(Value::Text(text))) if marker.is(text) => {
                if marker == Marker::Unchanged { Tree::Null } else { cleared() }
            }
            (Absence::Computed(_), Some(Value::Null)) if null_is_free(field, false) => {
                self.field(None, field)
            }
            _ => {
                let default = json.is_none().then(|| default_of(field)).flatten();
                let json = json.or(default.as_ref().map(Document::root));
                json.map_or(Tree::Null, |json| self.value(json, field.link, rules))
            }
        }
    }
}

/// `None` also where only code gives the default, and its type cannot be serialized.
fn default_of(field: &Field) -> Option<Document> {
    let text = match (field.absence(), field.link.shape().kind) {
        (Absence::Told(_), Kind::List(_) | Kind::Set(_)) => "[]".into(),
        (Absence::Told(_), Kind::Map(_)) => "{}".into(),
        (Absence::Told(name), Kind::Enum(..)) => serde_json::Value::from(name).to_string(),
        _ => (field.default?.write?)(None)?,
    };
    json::parse(&text).ok()
}

fn untagged_variant(
    json: Json<'_>,
    group: &'static Group,
    merged_into: Option<Link>,
) -> Option<&'static Group> {
    let index =
        group.has_untagged().then(|| variant_of(json, group, merged_into, &expecting()))??;
    group.variant(index).untagged.then(|| &group.variants[index])
}

fn tagged_variant(json: Json<'_>, group: &'static Group) -> Option<&'static Group> {
    let index = match group.key().filter(|key| matches!(key.holds, Holds::Tag)) {
        Some(tag) => {
            let Value::Text(name) = json.get(tag.name)?.value() else { return None };
            variants::named(group.link.shape().variants(), name)
        }
        None => json.entries().find_map(|(key, _)| group.variant_keyed(key)),
    };
    index.map(|index| &group.variants[index])
}

fn label(json: Json<'_>) -> Tree {
    Tree::leaf(
        json,
        meaning(json),
        if let Value::Text(name) = json.value() { Some(name) } else { None },
    )
}

fn scalar(json: Json<'_>, shape: &Shape, rules: Layers) -> Tree {
    let same = match (shape.kind, json.value()) {
        (Kind::Text, _) if rules.choice().is_some() => return label(json),
        (Kind::Text, Value::Text(text)) if rules.iter().any(|rules| rules.has_quote()) => {
            Some(Folded::new(text).text)
        }
        (Kind::Decimal, Value::Text(digits)) => Number::parse(digits).map(|it| it.to_string()),
        // A type that parses a string writes each of its values in one way.
        (Kind::Parsed, _) => shape.reserialize.and_then(|reserialize| reserialize(json)),
        _ => None,
    };
    Tree::leaf(json, same.unwrap_or_else(|| meaning(json)), None)
}

/// Compact JSON.
impl fmt::Display for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, parts) = match self {
            Self::Null => return f.write_str("null"),
            Self::Leaf { json, .. } => return f.write_str(json),
            Self::Branch { kind, parts, .. } => (kind, parts),
        };
        let has_keys = matches!(kind, Container::Struct | Container::Map);
        f.write_str(if has_keys { "{" } else { "[" })?;
        for (index, (key, part)) in parts.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { "," })?;
            if has_keys {
                write!(f, "{}:", serde_json::Value::from(&**key))?;
            }
            part.fmt(f)?;
        }
        f.write_str(if has_keys { "}" } else { "]" })
    }
}
