//! serde tries untagged variants in order and ignores keys that it does not know, so an earlier
//! variant can take what was written for a later one.

use super::{fail, rivals};
use crate::rule::Layers;
use crate::schema::branch::{Branch, Branches, Form};
use crate::schema::node::{Docs, Node};
use crate::schema::object::{Object, Property, Value};
use crate::shape::graph::{Goal, reaches};
use crate::shape::{Kind, Link, Shape, Tagging, Variant};
use crate::text::names::same_but_for_case;
use crate::text::{Text, each, lists, same, say};

/// Past this depth, two values are not compared but are assumed to overlap in part.
const DEEPEST: usize = 5;

/// Which of the documents written for one type another type reads.
#[derive(Clone, Copy)]
enum Reads {
    None,
    /// The reader takes only documents that fit its own schema too.
    Some,
    All,
    /// The reader takes some documents that it does not describe, so data is lost or changes its
    /// meaning.
    Wrongly,
    /// The reader takes some documents that set a field or a variant that is hidden from the model.
    Hidden,
}

impl Reads {
    const fn when(all: bool) -> Self {
        if all { Self::All } else { Self::Some }
    }

    const fn or(self, other: Self) -> Self {
        if other as u8 > self as u8 { other } else { self }
    }

    /// Combines the results for two parts of one value, both of which must be read.
    const fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::None, _) | (_, Self::None) => Self::None,
            (Self::Wrongly | Self::Hidden, _) | (_, Self::Wrongly | Self::Hidden) => self.or(other),
            (Self::All, Self::All) => Self::All,
            _ => Self::Some,
        }
    }
}

pub(super) const fn check(owner: Link, index: usize, out: &mut Text) {
    let root = Node { last_level: false, ..Node::root(owner) };
    let variants = owner.shape().variants();
    let later = Node::new(variants[index].link(), &root.scope, Layers::NONE, Docs::NONE, false);
    let mut later_branches = Branches::of(&later);
    while let Some(branch) = later_branches.next() {
        if picks_hidden(owner.shape(), index, &branch, 0) {
            return hidden(owner, index, out);
        }
    }
    let mut earlier_branches = Branches::of(&root);
    while let Some(earlier) = earlier_branches.next() {
        let earlier_index = earlier_branches.first_choice();
        if earlier_index >= index {
            return;
        }
        let mut later_branches = Branches::of(&later);
        while let Some(branch) = later_branches.next() {
            let name = owner.shape().name;
            let help = match forms(&earlier, &branch, 0) {
                Reads::Hidden => return hidden(owner, index, out),
                Reads::All | Reads::Wrongly
                    if is_swappable(&earlier, &branch, &variants[earlier_index]) =>
                {
                    "move this variant above that one, or give"
                }
                Reads::All | Reads::Wrongly => "give",
                _ => {
                    let tried = (&variants[earlier_index], &earlier);
                    rivals::check(owner, tried, (&variants[index], &branch), out);
                    continue;
                }
            };
            fail!(
                out,
                "what is written for `",
                name,
                "::",
                variants[index].ident,
                "` would be read as `",
                name,
                "::",
                variants[earlier_index].ident,
                "`, which serde tries first\nhelp: ",
                help,
                " the enum a tag in place of `untagged`",
            );
        }
    }
}

const fn hidden(owner: Link, index: usize, out: &mut Text) {
    say!(
        out,
        "serde tries the other variants before `",
        owner.shape().name,
        "::",
        owner.shape().variants()[index].ident,
        "`, so what is written for it could set what schemars' `skip` hides\nhelp: add #[serde(skip_deserializing)] to what is hidden, or give the enum a tag in place of `untagged`",
    );
}

const fn is_swappable(earlier: &Branch, later: &Branch, variant: &Variant) -> bool {
    variant.untagged && matches!(forms(later, earlier, 0), Reads::None | Reads::Some)
}

const fn values(reader: &Node, written: &Node, depth: usize) -> Reads {
    if reader.link.id == written.link.id && reader.shape.family != 0 {
        return Reads::when(reader.nullable || !written.nullable);
    }
    if depth == DEEPEST || reader.tangled || written.tangled {
        return Reads::Some;
    }
    let takes_null = reader.nullable || matches!(reader.shape.kind, Kind::Null);
    let mut total = if written.nullable {
        Some(if takes_null { Reads::All } else { Reads::None })
    } else {
        None
    };
    let mut written_branches = Branches::of(written);
    while let Some(branch) = written_branches.next() {
        let mut best = if takes_null && is_null(&branch) { Reads::All } else { Reads::None };
        if picks_hidden(reader.shape, usize::MAX, &branch, 0) {
            return Reads::Hidden;
        }
        let mut reader_branches = Branches::of(reader);
        while let Some(candidate) = reader_branches.next() {
            best = best.or(forms(&candidate, &branch, depth + 1));
        }
        total = Some(match (total, best) {
            (Some(so_far @ (Reads::Wrongly | Reads::Hidden)), _) => so_far,
            (_, Reads::Wrongly | Reads::Hidden) => best,
            (Some(so_far), _) if so_far as u8 != best as u8 => Reads::Some,
            _ => best,
        });
    }
    match total {
        Some(total) => total,
        None => Reads::None,
    }
}

const fn is_null(branch: &Branch) -> bool {
    matches!((&branch.form, branch.node.shape.kind), (Form::Null, _) | (Form::Plain, Kind::Null))
}

const fn forms(reader: &Branch, written: &Branch, depth: usize) -> Reads {
    if is_null(reader) || is_null(written) {
        return if is_null(reader) && is_null(written) { Reads::All } else { Reads::None };
    }
    let own = reader.node.shape;
    let other = written.node.shape;
    match (&reader.form, own.kind, &written.form, other.kind) {
        (_, Kind::Unknown, ..) | (.., Kind::Unknown) => Reads::None,
        (_, Kind::Any, Form::Object(_), Kind::Struct(_) | Kind::Enum(..))
        | (_, Kind::Any, _, Kind::Map(_)) => Reads::All,
        (_, Kind::Any, ..) => Reads::when(!own.is_any_object()),
        _ if sets_hidden(reader, written) => Reads::Hidden,
        (.., Kind::Any) => Reads::Some,
        (Form::Labels(known), _, Form::Labels(labels), _) => label_sets(known, labels),
        (Form::Labels(_), _, Form::Plain, Kind::Text) => Reads::when(has_other(own.variants())),
        (Form::Object(_), Kind::Tuple(_), Form::Object(_), Kind::Struct(_) | Kind::Enum(..)) => {
            Reads::None
        }
        (Form::Object(_), _, _, Kind::List(_) | Kind::Set(_) | Kind::Tuple(_))
        | (_, Kind::List(_) | Kind::Set(_), _, Kind::Tuple(_)) => {
            by_position(reader, written, depth)
        }
        (Form::Object(known), _, Form::Object(object), _) => objects(known, object, depth),
        (Form::Object(known), Kind::Struct(_), _, Kind::Map(_)) => {
            match (written.node.item(), known.properties().next()) {
                (Some(entry), Some(first)) if !is_omittable(&first) => match first.value {
                    Value::Node(node) => {
                        values(&node, &map_value(&entry), depth).and(Reads::Wrongly)
                    }
                    Value::Tag(_) => Reads::Some,
                },
                _ => Reads::Wrongly,
            }
        }
        (_, Kind::Map(_), Form::Object(object), Kind::Struct(_) | Kind::Enum(..)) => {
            let Some(entry) = reader.node.item() else { unreachable!() };
            each_property(&map_value(&entry), object, depth)
        }
        (Form::Plain, Kind::List(_) | Kind::Set(_), _, Kind::List(_) | Kind::Set(_))
        | (_, Kind::Map(_), _, Kind::Map(_)) => {
            let (Some(item), Some(written_item)) = (reader.node.item(), written.node.item()) else {
                unreachable!()
            };
            // Two lists or maps always overlap, as each type reads an empty one.
            values(&item, &written_item, depth).or(Reads::Some)
        }
        (Form::Plain, Kind::Text, Form::Labels(_), _)
        | (_, Kind::Text, _, Kind::Text | Kind::Parsed | Kind::Decimal) => {
            Reads::when(own.probe.is_none() || same(own.name, other.name))
        }
        (_, Kind::Parsed | Kind::Decimal, _, Kind::Text | Kind::Parsed | Kind::Decimal) => {
            Reads::when(same(own.name, other.name))
        }
        (_, Kind::Bool, _, Kind::Bool)
        | (_, Kind::Float { .. }, _, Kind::Float { .. } | Kind::Integer { .. }) => Reads::All,
        (_, Kind::Integer { min, max }, _, Kind::Integer { min: low, max: high }) => {
            Reads::when(min.compare(low).is_le() && max.compare(high).is_ge())
        }
        (_, Kind::Integer { .. }, _, Kind::Float { .. }) => Reads::Some,
        _ => Reads::None,
    }
    .unless_fallible(reader)
}

impl Reads {
    /// A conversion may refuse what its wire type reads, as `try_from` is meant to.
    const fn unless_fallible(self, reader: &Branch) -> Self {
        if reader.node.fallible && matches!(self, Self::All) { Self::Some } else { self }
    }
}

/// Whether serde could read a hidden field from what is written.
const fn sets_hidden(reader: &Branch, written: &Branch) -> bool {
    let own = reader.node.shape;
    match (own.kind, written.node.shape.kind) {
        // The keys of a `Value` or a map reach serde unchanged, so they can name a hidden field.
        (_, Kind::Any) | (Kind::Struct(_), Kind::Map(_)) => {
            reaches(reader.node.link, Goal::Withholding)
        }
        (Kind::Struct(_), Kind::List(_) | Kind::Set(_) | Kind::Tuple(_)) => !own.hidden.is_empty(),
        // Without `deny_unknown_fields`, `objects` reports the extra key anyway, as data that is
        // lost.
        (Kind::Struct(_), _) => own.denies_unknown_fields && names_any(written, None, own.hidden),
        _ => false,
    }
}

/// Whether `written` could choose a variant that is hidden or that hides something. A hidden
/// variant has no branch to compare, so this looks at the enum itself, up to the variant at index
/// `end`.
const fn picks_hidden(own: &Shape, end: usize, written: &Branch, depth: usize) -> bool {
    let Kind::Enum(tagging, variants) = own.kind else { return false };
    let tag = match tagging {
        Tagging::External => None,
        Tagging::Internal(tag) | Tagging::Adjacent(tag, _) => Some(tag),
    };
    let picks_any = match written.node.shape.kind {
        Kind::Any | Kind::Map(_) => true,
        // serde also takes a list's first item as the tag.
        Kind::List(_) | Kind::Set(_) | Kind::Tuple(_) => tag.is_some(),
        _ => matches!(tag, Some(tag) if names_any(written, None, &[tag])),
    };
    let is_name = tag.is_none() && matches!(written.node.shape.kind, Kind::Text | Kind::Parsed);
    if (picks_any || is_name) && !own.hidden.is_empty() || names_any(written, tag, own.hidden) {
        return true;
    }
    let mut index = 0;
    each!(variant in variants => {
        if index == end {
            return false;
        }
        index += 1;
        let link = variant.link();
        let is_reached = match variant.untagged {
            true => depth < DEEPEST && picks_hidden(Node::root(link).shape, usize::MAX, written, depth + 1),
            false => picks_any && reaches(link, Goal::Withholding),
        };
        if is_reached {
            return true;
        }
    });
    // Nothing is known of a hidden, untagged variant, so it may read anything.
    own.collects
}

/// Whether one of `names` is written as the value of `tag`. With no tag, it looks among the labels
/// and the keys, except for keys that are tags.
const fn names_any(written: &Branch, tag: Option<&str>, names: &[&str]) -> bool {
    match &written.form {
        Form::Labels(labels) if tag.is_none() => each!(label in *labels => {
            if lists(Some(names), label.name) {
                return true;
            }
        }),
        Form::Object(object) => {
            let mut properties = object.properties();
            while let Some(Property { name, value, .. }) = properties.next() {
                let name = match (tag, value) {
                    (None, Value::Node(_)) => name,
                    (Some(tag), Value::Tag(variant)) if same(tag, name) => variant.name,
                    _ => continue,
                };
                if lists(Some(names), name) {
                    return true;
                }
            }
        }
        _ => {}
    }
    false
}

const fn map_value(entry: &Node) -> Node {
    Node::of_field(&entry.shape.fields()[1], &entry.scope, Layers::NONE, false)
}

const fn has_other(variants: &[Variant]) -> bool {
    each!(variant in variants => {
        if variant.other {
            return true;
        }
    });
    false
}

const fn reads_label(variant: &Variant, label: &str) -> Reads {
    each!(alias in variant.aliases => {
        if same(alias, label) {
            return Reads::Wrongly;
        }
    });
    if same(variant.name, label) {
        Reads::All
    } else if variant.other || same_but_for_case(variant.name, label) {
        Reads::Wrongly
    } else {
        Reads::None
    }
}

const fn label_sets(known: &[Variant], labels: &[Variant]) -> Reads {
    let mut any = Reads::None;
    let mut all = true;
    each!(label in labels => {
        let mut reads = Reads::None;
        each!(variant in known => {
            if variant.is_label(Tagging::External) && !matches!(reads, Reads::All) {
                reads = match reads_label(variant, label.name) {
                    Reads::None => reads,
                    found => found,
                };
            }
        });
        all &= matches!(reads, Reads::All);
        any = any.or(reads);
    });
    if matches!(any, Reads::All) { Reads::when(all) } else { any }
}

const fn is_omittable(property: &Property) -> bool {
    matches!(property.field, Some(field) if field.is_omittable())
}

const fn objects(reader: &Object, written: &Object, depth: usize) -> Reads {
    let mut reads = Reads::All;
    let mut matched = 0;
    let mut known = reader.properties();
    while let Some(property) = known.next() {
        let mut found = if is_omittable(&property) { Reads::All } else { Reads::None };
        let mut candidates = written.properties();
        while let Some(candidate) = candidates.next() {
            if answers_to(&property, candidate.name) {
                matched += 1;
                found = properties(&property, &candidate, depth);
            }
        }
        reads = reads.and(found);
        if let Reads::None = reads {
            return reads;
        }
    }
    match (matched < count(written), reader.denies_unknown_fields) {
        (true, true) => Reads::None,
        (true, false) => Reads::Wrongly,
        (false, _) => reads,
    }
}

const fn properties(property: &Property, candidate: &Property, depth: usize) -> Reads {
    match (&property.value, &candidate.value) {
        (Value::Node(node), Value::Node(other)) => values(node, other, depth),
        (Value::Tag(variant), Value::Tag(other)) => reads_label(variant, other.name),
        (Value::Node(node), Value::Tag(_)) if matches!(node.shape.kind, Kind::Text) => Reads::All,
        (Value::Tag(variant), Value::Node(node)) if matches!(node.shape.kind, Kind::Enum(..)) => {
            let mut any = Reads::None;
            each!(label in node.shape.variants() => {
                any = any.or(reads_label(variant, label.name).and(Reads::Some));
            });
            any
        }
        _ => Reads::Some,
    }
}

pub(super) const fn reads_none(property: &Property, written: &Property) -> bool {
    matches!(properties(property, written, 0), Reads::None)
}

pub(super) const fn answers_to(property: &Property, key: &str) -> bool {
    same(property.name, key)
        || matches!(property.field, Some(field) if lists(Some(field.aliases), key))
}

const fn count(object: &Object) -> usize {
    let mut properties = object.properties();
    let mut count = 0;
    while properties.next().is_some() {
        count += 1;
    }
    count
}

/// How `reader` reads all the properties of an object, as a map's value type must.
const fn each_property(reader: &Node, written: &Object, depth: usize) -> Reads {
    let mut properties = written.properties();
    let mut reads = Reads::All;
    while let Some(property) = properties.next() {
        reads = reads.and(match &property.value {
            Value::Node(node) => values(reader, node, depth),
            Value::Tag(_) if matches!(reader.shape.kind, Kind::Text) => Reads::All,
            Value::Tag(_) => Reads::None,
        });
    }
    reads
}

/// Compares two forms item by item. Tuples are arrays to serde, and it also fills a struct's fields
/// from an array, in order.
const fn by_position(reader: &Branch, written: &Branch, depth: usize) -> Reads {
    let Form::Object(known) = &reader.form else {
        let (Some(item), Form::Object(tuple)) = (reader.node.item(), &written.form) else {
            unreachable!()
        };
        return each_property(&item, tuple, depth);
    };
    let is_tuple = matches!(reader.node.shape.kind, Kind::Tuple(_));
    let is_struct =
        matches!(reader.node.shape.kind, Kind::Struct(_)) && reader.node.shape.family != 0;
    if !is_tuple && !is_struct {
        return Reads::None;
    }
    let mut reads =
        if is_tuple { Reads::when(written.node.item().is_none()) } else { Reads::Wrongly };
    let item = written.node.item();
    let mut elements = match &written.form {
        Form::Object(tuple) if count(tuple) != count(known) => return Reads::None,
        Form::Object(tuple) => Some(tuple.properties()),
        _ => None,
    };
    let mut properties = known.properties();
    while let Some(Property { value: Value::Node(node), field, .. }) = properties.next() {
        let next = match &mut elements {
            Some(elements) => elements.next(),
            None => None,
        };
        reads = reads.and(match (&next, &item) {
            (Some(Property { value: Value::Node(element), .. }), _) => {
                values(&node, element, depth)
            }
            _ if matches!(field, Some(field) if field.has_default) => Reads::All,
            (_, Some(item)) => values(&node, item, depth),
            _ => Reads::None,
        });
    }
    reads
}
