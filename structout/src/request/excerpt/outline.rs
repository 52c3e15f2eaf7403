//! Relaxes an output's shape to what one excerpt can hold, and notes how that divides into pieces.

use std::collections::HashMap;
use std::sync::Arc;

use structout_core::json::{Step, pointer_of};
use structout_core::rule::{Layers, Rules};
use structout_core::schema::node::Node;
use structout_core::shape::arena::Arena;
use structout_core::shape::{Field, Kind, Link, Presence, Shape, Tagging, Variant};
use structout_core::text::mix;

use super::piece::Slot;
use crate::Error;

/// How a value divides.
pub(super) enum Outline {
    Single(Option<Slot>),
    /// A struct. A key that is not listed is a single value.
    Fields(Vec<Member>),
    Map(Box<Outline>),
    List {
        item: Box<Outline>,
        is_set: bool,
        /// The key by which an item says that it began before the excerpt.
        continued: Option<&'static str>,
    },
    /// Each variant's name, with the outline of its content.
    Variants(Tagging, Vec<(&'static str, Outline)>),
}

pub(super) struct Member {
    pub(super) key: &'static str,
    pub(super) outline: Outline,
    /// A whole value can do without it, so one with nothing in it counts as absent.
    pub(super) is_optional: bool,
    /// Its key is needed even so, with null.
    pub(super) needs_null: bool,
}

/// An output as an excerpt is asked for it.
pub(super) struct Relaxed {
    pub(super) link: Link,
    pub(super) outline: Outline,
    pub(super) is_optional: bool,
    pub(super) slots: HashMap<Arc<str>, Field>,
    /// Some list's items are relaxed too, so the shape does not check all their rules.
    pub(super) has_open_items: bool,
}

pub(super) fn of_output(output: Link, arena: &mut Arena) -> Result<Relaxed, Error> {
    let mut relaxer = Relaxer {
        arena,
        slots: HashMap::new(),
        open: Vec::new(),
        has_open_items: false,
        mistake: None,
    };
    let (link, outline) = relaxer.divided(output, Layers::NONE, "").unwrap_or_else(|| {
        let outline = relaxer.single(Field::new("", output).reshape(), "");
        (optional(output, relaxer.arena), outline)
    });
    let Relaxer { slots, has_open_items, mistake, .. } = relaxer;
    if let Some(name) = mistake {
        let problem = format!("each part would have to make up the flattened enum `{name}`");
        return Err(Error::bad_request(problem, "give it a key of its own"));
    }
    let link = as_root(link, output.shape().schema_name, arena);
    Ok(Relaxed { link, outline, is_optional: Node::root(output).nullable, slots, has_open_items })
}

/// An object with these values of `output`, each under the key that comes with it.
pub(super) fn of_slots(output: &Relaxed, values: &[(&str, &Slot)], arena: &mut Arena) -> Relaxed {
    let mut fields = Vec::new();
    let mut members = Vec::new();
    for (key, slot) in values {
        // A run-time schema can have a slot in one provider's form alone.
        let Some(field) = output.slots.get(&slot.0) else { continue };
        let key = arena.text(*key);
        let field = Field { name: key, aliases: &[], serialized: Some(key), ..*field };
        fields.push(omittable(&field, arena));
        members.push(Member {
            key,
            outline: Outline::Single(None),
            is_optional: true,
            needs_null: false,
        });
    }
    let object = Shape::object("", arena.keep(fields)).deny_unknown_fields();
    let link = arena.link(object);
    Relaxed {
        link: as_root(link, "values", arena),
        outline: Outline::Fields(members),
        is_optional: false,
        slots: HashMap::new(),
        has_open_items: false,
    }
}

struct Relaxer<'a> {
    arena: &'a mut Arena,
    slots: HashMap<Arc<str>, Field>,
    /// The ids of the types around the current one. A type inside itself is not divided again.
    open: Vec<u64>,
    has_open_items: bool,
    mistake: Option<&'static str>,
}

impl Relaxer<'_> {
    /// The relaxed form of a value that several excerpts can add to, or `None` for a single value.
    /// `rules` are those that reach it, and `path` tells it from all other places in the output.
    fn divided(&mut self, link: Link, rules: Layers, path: &str) -> Option<(Link, Outline)> {
        let shape = link.shape();
        if self.open.contains(&link.id) || shape.names_itself {
            return None;
        }
        self.open.push(link.id);
        let divided = self.contents(shape, rules.and(shape.rules), path);
        self.open.pop();
        let (kind, outline) = divided?;
        Some((self.arena.link(without_checks(shape, kind)), outline))
    }

    fn contents(&mut self, shape: &Shape, rules: Layers, path: &str) -> Option<(Kind, Outline)> {
        match shape.kind {
            Kind::Optional(inner) => {
                let (link, outline) = self.divided(inner, rules, path)?;
                Some((Kind::Optional(link), outline))
            }
            Kind::Wire(inner, _) => self.wrapper(&Field::new("0", inner), rules, path),
            Kind::Newtype([only]) => self.wrapper(only, rules, path),
            // A list type with rules of its own and no arena is an array, whose places have meanings.
            Kind::List(_) if shape.rules.is_some() && shape.memo.is_none() => None,
            Kind::List(item) | Kind::Set(item) => {
                let is_set = matches!(shape.kind, Kind::Set(_)) || rules.iter().any(|it| it.unique);
                let (link, item, continued) = self.item(item, rules.for_items(), path);
                Some((Kind::List(link), Outline::List { item: Box::new(item), is_set, continued }))
            }
            Kind::Map(entry) => Some(self.map(entry.shape(), rules.for_items(), path)),
            Kind::Struct([only]) if only.presence == Presence::Whole => None,
            Kind::Struct(fields) => {
                let (fields, members) = self.fields(fields, path);
                Some((Kind::Struct(self.arena.keep(fields)), Outline::Fields(members)))
            }
            Kind::Enum(tagging, variants) => self.variants(tagging, variants, path),
            _ => None,
        }
    }

    fn wrapper(&mut self, only: &Field, rules: Layers, path: &str) -> Option<(Kind, Outline)> {
        let (link, outline) = self.divided(only.link, rules.and(only.rules), path)?;
        Some((Kind::Newtype(self.arena.keep([holding(only, link)])), outline))
    }

    fn fields(&mut self, fields: &[Field], path: &str) -> (Vec<Field>, Vec<Member>) {
        let mut relaxed = Vec::new();
        let mut members = Vec::new();
        for field in fields {
            if field.presence == Presence::Others {
                relaxed.push(*field);
                continue;
            }
            let path = format!("{path}{}", pointer_of([Step::Key(field.name)]));
            let is_nullable = Node::root(field.link).nullable;
            let is_optional = is_nullable || field.has_default;
            let divided = self.divided(field.link, Layers::NONE.and(field.rules), &path);
            let outline = match divided.filter(|_| field.marker().is_none()) {
                Some((link, Outline::Fields(inner))) if field.flatten => {
                    relaxed.push(holding(field, link));
                    members.extend(inner);
                    continue;
                }
                _ if field.flatten => {
                    self.mistake.get_or_insert(field.link.bare().name);
                    continue;
                }
                Some((link, outline)) => {
                    let field = holding(field, link);
                    let can_be_empty = !is_nullable && !matches!(outline, Outline::Variants(..));
                    relaxed.push(if can_be_empty { field } else { omittable(&field, self.arena) });
                    outline
                }
                None => {
                    relaxed.push(omittable(field, self.arena));
                    self.single(*field, &path)
                }
            };
            let needs_null = is_nullable && !field.is_omittable();
            members.push(Member { key: field.name, outline, is_optional, needs_null });
        }
        (relaxed, members)
    }

    fn single(&mut self, field: Field, path: &str) -> Outline {
        let slot = Slot(path.into());
        self.slots.insert(Arc::clone(&slot.0), field);
        Outline::Single(Some(slot))
    }

    /// A list's item, with the key by which it says that it is continued if it can be.
    fn item(
        &mut self,
        item: Link,
        rules: Layers,
        path: &str,
    ) -> (Link, Outline, Option<&'static str>) {
        let node = Node::root(item);
        let (Kind::Struct(fields), false) = (node.shape.kind, node.nullable) else {
            return self.undivided_item(item, rules, path);
        };
        let is_repeat = self.open.contains(&node.link.id) || node.shape.names_itself;
        if is_repeat || !fields.iter().any(|field| holds_records(field, &mut Vec::new())) {
            return self.undivided_item(item, rules, path);
        }
        self.has_open_items = true;
        self.open.push(node.link.id);
        let (mut fields, members) = self.fields(fields, &format!("{path}/*"));
        self.open.pop();
        let mut key = "continued".to_owned();
        while members.iter().any(|member| member.key.eq_ignore_ascii_case(&key)) {
            key.push('_');
        }
        let key = self.arena.text(key);
        let description =
            "True if this item began before the part. Then give only what the part adds to it.";
        let flag = Field::described(key, <bool as crate::StructuredOutput>::SHAPE, description);
        fields.insert(0, flag.with_default());
        let shape = without_checks(node.shape, Kind::Struct(self.arena.keep(fields)));
        (self.arena.link(shape), Outline::Fields(members), Some(key))
    }

    fn undivided_item(
        &mut self,
        item: Link,
        rules: Layers,
        path: &str,
    ) -> (Link, Outline, Option<&'static str>) {
        let link = self.with_rules(item, rules);
        (link, self.single(Field::new("", link).reshape(), &format!("{path}/*")), None)
    }

    fn map(&mut self, entry: &Shape, rules: Layers, path: &str) -> (Kind, Outline) {
        let [key, value] = entry.fields() else { unreachable!("an entry is a pair") };
        let path = format!("{path}/*");
        let divided = holds_list(value.link).then(|| self.divided(value.link, rules, &path));
        let (value, outline) = match divided.flatten() {
            Some((link, outline)) => (holding(value, link), outline),
            None => {
                let value = Field { link: self.with_rules(value.link, rules), ..*value };
                (value, self.single(value.reshape(), &path))
            }
        };
        let entry = Shape::entry(self.arena.keep([*key, value]));
        (Kind::Map(self.arena.link(entry)), Outline::Map(Box::new(outline)))
    }

    /// Divides an enum whose variants hold lists. Relaxed variants with no tags could not be told apart.
    fn variants(
        &mut self,
        tagging: Tagging,
        all: &[Variant],
        path: &str,
    ) -> Option<(Kind, Outline)> {
        if all.iter().any(|it| it.untagged) || !all.iter().any(|it| holds_list(it.link())) {
            return None;
        }
        let mut variants = Vec::new();
        let mut outlines = Vec::new();
        for variant in all {
            let path = format!("{path}{}", pointer_of([Step::Key(variant.name)]));
            let divided = variant.content.and_then(|it| self.divided(it, Layers::NONE, &path));
            let content = divided.as_ref().map(|(link, _)| *link).or(variant.content);
            variants.push(Variant { content, ..*variant });
            outlines.push((variant.name, divided.map_or(Outline::Single(None), |it| it.1)));
        }
        Some((Kind::Enum(tagging, self.arena.keep(variants)), Outline::Variants(tagging, outlines)))
    }

    /// Puts on `link` itself the rules that reached it through a collection.
    fn with_rules(&mut self, mut link: Link, rules: Layers) -> Link {
        for rules in rules.iter().filter(|rules| !rules.is_empty()) {
            let only = self.arena.keep([Field::new("0", link).rules(rules)]);
            link = self.arena.link(Shape::newtype("", only));
        }
        link
    }
}

/// A shape with the words of `shape`, and none of its rules or code.
fn without_checks(shape: &Shape, kind: Kind) -> Shape {
    Shape {
        schema_name: shape.schema_name,
        description: shape.description,
        has_own_description: shape.has_own_description,
        // The type can occur as it is too, and must then count as another.
        family: if shape.family == 0 { 0 } else { mix(shape.family, 1) },
        reshape: shape.reshape,
        denies_unknown_fields: shape.denies_unknown_fields,
        hidden: shape.hidden,
        collects: shape.collects,
        ..Shape::new(shape.name, kind)
    }
}

/// A field like `field` for the relaxed `link`, with no rules or code.
fn holding(field: &Field, link: Link) -> Field {
    Field {
        aliases: field.aliases,
        description: field.description,
        flatten: field.flatten,
        reshape: field.reshape,
        has_default: field.has_default,
        ..Field::new(field.name, link)
    }
}

/// `field` such that null, or no key, says that the excerpt does not hold it.
fn omittable(field: &Field, arena: &mut Arena) -> Field {
    if field.marker().is_some() {
        return *field;
    }
    Field {
        link: optional(field.link, arena),
        presence: Presence::Optional,
        has_default: true,
        default: None,
        serialized: Some(field.name),
        ..*field
    }
}

fn optional(link: Link, arena: &mut Arena) -> Link {
    match link.shape().kind {
        Kind::Optional(_) => link,
        _ => arena.link(Shape::new("Option", Kind::Optional(link))),
    }
}

/// Each value that may be null is a union, so the relaxed form can be past a budget that the type is within.
fn as_root(link: Link, schema_name: &'static str, arena: &mut Arena) -> Link {
    let root = Shape::newtype("", arena.keep([Field::new("0", link)])).oversized();
    arena.link(Shape { schema_name, ..root })
}

fn holds_list(link: Link) -> bool {
    link.reachable().any(|shape| matches!(shape.kind, Kind::List(_) | Kind::Set(_) | Kind::Map(_)))
}

/// Whether the field is a list of objects or of quotes, or a struct that has one.
fn holds_records(field: &Field, seen: &mut Vec<u64>) -> bool {
    let node = Node::root(field.link);
    match node.shape.kind {
        Kind::List(item) | Kind::Set(item) => {
            let has_keys = |shape: &Shape| matches!(shape.kind, Kind::Struct(_));
            let has_quote = |shape: &Shape| {
                let of_fields = shape.fields().iter().map(|field| field.rules);
                of_fields.chain([shape.rules]).flatten().any(Rules::has_quote)
            };
            node.rules.and(field.rules).iter().any(Rules::has_quote)
                || item.reachable().any(|shape| has_keys(shape) || has_quote(shape))
        }
        Kind::Struct(fields) if !seen.contains(&node.link.id) => {
            seen.push(node.link.id);
            fields.iter().any(|field| holds_records(field, seen))
        }
        _ => false,
    }
}
