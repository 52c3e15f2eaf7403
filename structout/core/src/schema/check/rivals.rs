//! Finds untagged enums that take exponential time to read. serde reads each variant until it
//! fails, so if two variants hold the enum under the same key, each level of nesting doubles the
//! work.

use super::fail;
use super::merge::has_key;
use super::untagged::{answers_to, reads_none};
use crate::schema::branch::{Branch, Branches, Form};
use crate::schema::node::Node;
use crate::schema::object::{Object, Property, Value};
use crate::shape::graph::{Goal, reaches};
use crate::shape::{Kind, Link, Shape, Variant};
use crate::text::{Text, each};

/// A key that `rival` reads and `meant` does not. The guide writes this key twice at the start of
/// an object for `meant`, so that serde gives up on the rival before it reads anything else.
pub const fn decoy(rival: &Variant, meant: &Variant) -> Option<&'static str> {
    let own = rival.link().bare();
    let other = meant.link().bare();
    if let (Kind::Struct(fields), Kind::Struct(_), false) =
        (own.kind, other.kind, other.denies_unknown_fields || collects(other))
    {
        each!(field in fields => {
            if !field.flatten && !has_key(meant.link(), field.name, 0) {
                return Some(field.name);
            }
        });
    }
    None
}

/// Whether a hidden map, in the struct or flattened into it, may take the decoy.
const fn collects(shape: &Shape) -> bool {
    each!(field in shape.fields() => {
        if field.flatten && reaches(field.link, Goal::Withholding) {
            return true;
        }
    });
    shape.collects
}

/// Checks that serde gives up on an earlier variant before it reads the recursive part of a later
/// one's JSON.
pub(super) const fn check(
    owner: Link,
    (earlier, tried): (&Variant, &Branch),
    (later, written): (&Variant, &Branch),
    out: &mut Text,
) {
    let has_a_decoy = earlier.untagged && decoy(earlier, later).is_some();
    if holds(earlier.link(), owner)
        && holds(later.link(), owner)
        && !has_a_decoy
        && descends(tried, written, owner)
    {
        let name = owner.shape().name;
        fail!(
            out,
            "serde reads what `",
            name,
            "::",
            later.ident,
            "` holds before it can tell it from `",
            name,
            "::",
            earlier.ident,
            "`, so each level of nesting would double the time\nhelp: give the enum a tag in place of `untagged`",
        );
    }
}

/// Whether serde reaches the recursive part of JSON that was `written` for one branch, while it
/// reads that JSON as `tried`.
const fn descends(tried: &Branch, written: &Branch, owner: Link) -> bool {
    match (&tried.form, &written.form, tried.node.item(), written.node.item()) {
        (Form::Object(reader), Form::Object(object), ..) if is_list(tried) == is_list(written) => {
            reads_a_recursive_key(reader, object, owner)
        }
        (.., Some(own), Some(item))
            if is_list(tried)
                && is_list(written)
                && is_one_struct(&own)
                && is_one_struct(&item) =>
        {
            match (Branches::of(&own).next(), Branches::of(&item).next()) {
                (Some(own), Some(item)) => descends(&own, &item, owner),
                _ => false,
            }
        }
        // serde also fills a struct from a list, and a map from any object.
        _ => is_list(tried) == is_list(written) || is_list(written),
    }
}

const fn is_one_struct(node: &Node) -> bool {
    matches!(node.shape.kind, Kind::Struct(_)) && !Branches::several(node)
}

const fn holds(link: Link, owner: Link) -> bool {
    reaches(link, Goal::Type(owner))
}

const fn is_list(branch: &Branch) -> bool {
    matches!(branch.node.shape.kind, Kind::List(_) | Kind::Set(_) | Kind::Tuple(_))
}

const fn is_recursive(property: &Property, owner: Link) -> bool {
    matches!(&property.value, Value::Node(node) if holds(node.link, owner))
}

/// Whether `reader` reaches a recursive key of `written` before another key makes it fail. The keys
/// are taken in the order in which serde gets them.
const fn reads_a_recursive_key(reader: &Object, written: &Object, owner: Link) -> bool {
    let mut properties = written.properties();
    'keys: while let Some(property) = properties.next() {
        let mut known = reader.properties();
        while let Some(own) = known.next() {
            if !answers_to(&own, property.name) {
                continue;
            }
            if is_recursive(&own, owner) && is_recursive(&property, owner) {
                return true;
            }
            if reads_none(&own, &property) {
                return false;
            }
            continue 'keys;
        }
        if reader.denies_unknown_fields {
            return false;
        }
    }
    false
}
