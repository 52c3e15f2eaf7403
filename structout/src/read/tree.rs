//! Makes the [`Tree`] of a value from its JSON and its shape.

use std::collections::BTreeSet;
use std::fmt;

use serde::de::DeserializeOwned;
use structout_core::json::{self, Document, Json, Value};
use structout_core::rule::{Layers, Number};
use structout_core::shape::{Absence, Field, Kind, Link, Marker, Shape};
use structout_core::validate::Violations;

use super::context::{Context, Purpose};
use super::guide::{Guide, Pass, Place, variant_of};
use super::table::{Group, Holds, Key, Part, Table, null_is_free};
use super::value::{meaning, read_guided};
use super::variants;
use crate::StructuredOutput;
use crate::read::choices::Choices;
use crate::read::quote::quoted_words;

/// A value whose parts know what they are. It prints as compact JSON. [The module](crate::tree) has
/// an example.
#[derive(Clone, Debug)]
pub enum Tree {
    /// Null, or a field with no value and no default.
    Null,
    /// A value with no parts.
    #[non_exhaustive]
    Leaf {
        /// The value as JSON.
        json: String,
        /// A normal form, which is equal for two leaves that mean the same, such as `1.0` and `1`.
        meaning: String,
        /// The name of a variant, or the value of a choice.
        label: Option<String>,
    },
    /// A list or an object.
    #[non_exhaustive]
    Branch {
        /// What holds the parts.
        kind: Container,
        /// The name of a variant that is the key of its content.
        label: Option<String>,
        /// The children by key. The items of a list or a tuple have their positions as keys.
        parts: Vec<(String, Tree)>,
        /// The keys that count as a map's although the branch is a struct. A run-time schema can
        /// allow other properties beside those that it lists.
        map_keys: BTreeSet<String>,
    },
}

/// What a [`Tree`]'s parts are in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    /// The keys are the names of fields.
    Struct,
    /// Each position has a meaning of its own, as in a tuple or an array.
    Tuple,
    /// The keys are data.
    Map,
    /// A list or a set.
    List,
}

impl Tree {
    /// The tree of an answer, from the JSON that serde has read.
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

    /// The tree of a value that has no shape.
    pub(crate) fn free_form(json: Json<'_>) -> Self {
        Self::of_answer(json, <serde_json::Value as StructuredOutput>::SHAPE)
    }

    /// The tree of a variant's name, or of a choice.
    pub(crate) fn of_label(json: Json<'_>) -> Self {
        let label = if let Value::Text(name) = json.value() { Some(name) } else { None };
        Self::leaf(json, meaning(json), label)
    }

    /// The children by key. Only a branch has any.
    pub fn parts(&self) -> &[(String, Self)] {
        match self {
            Self::Branch { parts, .. } => parts,
            _ => &[],
        }
    }

    /// What the part under `key` counts as a part of.
    pub fn container_of(&self, key: &str) -> Container {
        match self {
            Self::Branch { map_keys, .. } if map_keys.contains(key) => Container::Map,
            Self::Branch { kind, .. } => *kind,
            _ => Container::Struct,
        }
    }

    /// A normal form, which is equal for two trees that differ only in the order of keys and in how
    /// their leaves are spelled.
    pub fn meaning(&self) -> String {
        match self {
            Self::Null => "null".to_owned(),
            Self::Leaf { meaning, .. } => meaning.clone(),
            Self::Branch { kind: Container::List | Container::Tuple, parts, .. } => {
                let items = Vec::from_iter(parts.iter().map(|(_, item)| item.meaning()));
                format!("[{}]", items.join(","))
            }
            Self::Branch { parts, .. } => {
                let member = |(key, part): &(String, Self)| format!("{key:?}:{}", part.meaning());
                let mut members = Vec::from_iter(parts.iter().map(member));
                members.sort();
                format!("{{{}}}", members.join(","))
            }
        }
    }

    /// The name of a variant, or the value of a choice.
    pub fn label(&self) -> Option<&str> {
        match self {
            Self::Null => None,
            Self::Leaf { label, .. } | Self::Branch { label, .. } => label.as_deref(),
        }
    }

    fn leaf(json: Json<'_>, meaning: String, label: Option<&str>) -> Self {
        Self::Leaf { json: json.to_string(), meaning, label: label.map(str::to_owned) }
    }

    pub(crate) fn branch(
        kind: Container,
        parts: impl Iterator<Item = (impl ToString, Self)>,
    ) -> Self {
        let parts = parts.map(|(key, part)| (key.to_string(), part)).collect();
        Self::Branch { kind, label: None, parts, map_keys: BTreeSet::new() }
    }
}

/// The value that the expectation `text` stands for, if it names all that a `T` needs.
pub(crate) fn expected_value<T: StructuredOutput + DeserializeOwned>(
    text: &str,
) -> Result<T, Violations> {
    let context = Context::strict(Choices::NONE).meant_for(Purpose::ExpectedValue);
    read_guided(json::parse(text)?.root(), false, &context)
}

fn expecting() -> Context<'static> {
    Context::strict(Choices::NONE).meant_for(Purpose::Expectation)
}

#[derive(Clone, Copy)]
struct Walk {
    /// Whether a missing field gets its default, as in an answer. In an expectation it is left out,
    /// and so is not scored.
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
                // A list type with rules of its own is an array, `[T; N]`, which is scored by
                // position.
                let is_array = shape.rules.is_some() && matches!(shape.kind, Kind::List(_));
                let kind = if is_array { Container::Tuple } else { Container::List };
                Tree::branch(kind, json.children().map(|it| item(it, link)).enumerate())
            }
            (Kind::Map(entry), Value::Object) => {
                let [key, value] = entry.shape().fields() else {
                    unreachable!("an entry is a pair")
                };
                let entry = |(name, json)| (map_key(name, key.link), item(json, value.link));
                Tree::branch(Container::Map, json.entries().map(entry))
            }
            (Kind::Tuple(fields), Value::List) => {
                let part = |(json, field): (_, &Field)| self.field(Some(json), field);
                Tree::branch(Container::Tuple, json.children().zip(fields).map(part).enumerate())
            }
            (Kind::Struct(_), Value::Object) => self.object(json, &Table::of(link).group),
            (Kind::Enum(..), _) => self.whole_enum(json, &Table::of(link).group),
            (_, Value::List) => {
                Tree::branch(Container::List, json.children().map(Tree::free_form).enumerate())
            }
            (_, Value::Object) => {
                // A free-form object is scored by its expected keys. An empty one has none, so it
                // is scored as a map, in which extra keys count as invented.
                let kind = if json.size() == 1 { Container::Map } else { Container::Struct };
                Tree::branch(kind, json.entries().map(|(key, it)| (key, Tree::free_form(it))))
            }
            _ => scalar(json, shape, rules),
        }
    }

    fn whole_enum(self, json: Json<'_>, group: &'static Group) -> Tree {
        match (untagged_variant(json, group, None), json.value()) {
            (Some(variant), _) => self.value(json, variant.link, Layers::NONE),
            (None, Value::Object) => match self.object(json, group) {
                // serde reads `{"a":null}` as the label `a`.
                Tree::Branch { parts, .. }
                    if group.key().is_none()
                        && tagged_variant(json, group).is_some_and(|it| it.is_label) =>
                {
                    let name = &*parts[0].0;
                    let json = serde_json::Value::from(name).to_string();
                    Tree::Leaf { meaning: json.clone(), json, label: Some(name.into()) }
                }
                Tree::Branch { kind, parts, map_keys, .. } if group.key().is_none() => {
                    let label = parts.first().map(|(key, _)| key.clone());
                    Tree::Branch { kind, label, parts, map_keys }
                }
                tagged => tagged,
            },
            _ => Tree::of_label(json),
        }
    }

    fn object(self, json: Json<'_>, group: &'static Group) -> Tree {
        let mut parts = Vec::new();
        self.members(json, group.link, group, &mut parts);
        Tree::branch(Container::Struct, parts.into_iter())
    }

    /// Adds to `out` the members of `json` that belong to `group`. `object` is the shape of all of
    /// `json`.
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
            (Holds::Tag, json) => json.map(Tree::of_label),
            // A variant such as `{"stop":null}` has only its key, so its null must not count as an
            // absent value.
            (Holds::Content(variant), Some(json))
                if variant.name == key.name && json.value() == Value::Null =>
            {
                Some(Tree::leaf(json, String::new(), Some(variant.name)))
            }
            (_, json) => json.map(|json| self.value(json, key.link, Layers::NONE)),
        }
    }

    fn field(self, json: Option<Json<'_>>, field: &Field) -> Tree {
        let rules = Layers::NONE.and(field.rules);
        let value = json.map(Json::value);
        let marker = json.and_then(Marker::of);
        let cleared = || Tree::Leaf {
            json: Marker::Clear.json(),
            meaning: Marker::Clear.json(),
            label: None,
        };
        match (field.absence(), value) {
            (Absence::Marked(Marker::Unchanged), Some(Value::Null)) => cleared(),
            (Absence::Marked(_), _) if json.is_some_and(Json::is_some_null) => cleared(),
            (Absence::Marked(_), _) if marker == Some(Marker::Unchanged) => Tree::Null,
            (Absence::Marked(_), _) if marker == Some(Marker::Clear) => cleared(),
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

/// A field's default as JSON. It is `None` if there is none, or if code gives it and it cannot be
/// serialized.
fn default_of(field: &Field) -> Option<Document> {
    let text = match (field.absence(), field.link.shape().kind) {
        (Absence::Told(_), Kind::List(_) | Kind::Set(_)) => "[]".into(),
        (Absence::Told(_), Kind::Map(_)) => "{}".into(),
        (Absence::Told(_), Kind::Text) => r#""""#.into(),
        (Absence::Told(name), Kind::Enum(..)) => serde_json::Value::from(name).to_string(),
        (Absence::Told(literal), _) => literal.into(),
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

/// Normalizes a map's key by parsing and serializing it, if its type parses a string.
fn map_key(name: &str, link: Link) -> String {
    let shape = link.bare();
    let mut key = Document::default();
    key.push(Value::Text(name));
    let reserialize = shape.reserialize.filter(|_| matches!(shape.kind, Kind::Parsed));
    let written = reserialize.and_then(|write| serde_json::from_str(&write(key.root())?).ok());
    written.unwrap_or_else(|| name.to_owned())
}

fn scalar(json: Json<'_>, shape: &Shape, rules: Layers) -> Tree {
    let same = match (shape.kind, json.value()) {
        (Kind::Text, _) if rules.choice().is_some() => return Tree::of_label(json),
        (Kind::Text, Value::Text(text)) if rules.iter().any(|rules| rules.has_quote()) => {
            Some(quoted_words(text))
        }
        (Kind::Float { max }, Value::Number(digits)) if !shape.keeps_integers => {
            let double = digits.parse::<f64>().ok();
            // Adding zero makes -0 the same as 0.
            double
                .map(|it| if max < f64::MAX { f64::from(it as f32) } else { it } + 0.0)
                .map(|it| it.to_string())
        }
        (Kind::Decimal, Value::Text(digits)) => Number::parse(digits).map(|it| it.to_string()),
        // Serializing normalizes a parsed type, so two spellings of one value compare as equal.
        (Kind::Parsed, _) => shape.reserialize.and_then(|reserialize| reserialize(json)),
        _ => None,
    };
    Tree::leaf(json, same.unwrap_or_else(|| meaning(json)), None)
}

/// Writes the tree as compact JSON.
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
