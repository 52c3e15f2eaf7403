//! What `flatten` and internal tags put into one object, and what serde can read back from it.

use super::{Member, fail};
use crate::shape::graph::{Goal, find};
use crate::shape::{Field, Kind, Link, Shape, Tagging, Variant};
use crate::text::{Text, each, same};

/// Only a type that is merged into itself goes deeper, and the size check reports that.
const DEEPEST: usize = 10;

pub(super) const fn flattened(member: &Member, out: &mut Text) {
    let link = member.field.link;
    if let Some(obstacle) = obstacle(link, 0) {
        let help = match obstacle.kind {
            Kind::Optional(_) => {
                "serde reads a wrong value there as `None`; remove `flatten` or the `Option`"
            }
            Kind::Map(_) => {
                "objects are closed; replace #[serde(flatten)] with #[structout(reshape)], which moves the entries under the field's key for serde too"
            }
            _ => "remove #[serde(flatten)]",
        };
        fail!(
            out,
            member,
            " flattens `",
            obstacle.name,
            "`, which is not a fixed set of fields\nhelp: ",
            help
        );
    }
    if member.parent.denies_unknown_fields {
        fail!(
            out,
            "serde does not support `flatten` with `deny_unknown_fields`\nhelp: remove #[serde(deny_unknown_fields)], as the schema's objects are closed anyway"
        );
    }
    if let Some(closed) = closed_part(link, 0) {
        fail!(
            out,
            member,
            " flattens `",
            closed.name,
            "`, whose `deny_unknown_fields` would refuse the fields beside it\nhelp: remove #[serde(deny_unknown_fields)], as the schema's objects are closed anyway"
        );
    }
    if let Some(key) = Wanted::In(link).among(member.parent.hidden) {
        fail!(
            out,
            member,
            " brings the key \"",
            key,
            "\", which serde would give to the hidden field that has it too\nhelp: give one of them another name or alias in #[serde(…)]"
        );
    }
    let mut index = 0;
    each!(sibling in member.parent.fields() => {
        // When two flattened fields share a key, only the later one reports it.
        if (!sibling.flatten || index < member.index)
            && let Some(key) = shared_key(sibling, link, 0)
        {
            fail!(out, member, " brings the key \"", key, "\", which `", sibling.ident, "` has too\nhelp: rename one of them with #[serde(rename = \"…\")]");
        }
        index += 1;
    });
}

pub(super) const fn tagged(owner: Link, variant: &Variant, tag: &str, out: &mut Text) {
    let name = owner.shape().name;
    let link = variant.link();
    if let Some(obstacle) = obstacle(link, 0) {
        fail!(
            out,
            "the tag \"",
            tag,
            "\" of `",
            name,
            "::",
            variant.ident,
            "` cannot go into `",
            obstacle.name,
            "`, which is not a fixed set of fields\nhelp: give the variant a named field, or add content = \"value\" to #[serde(tag = \"",
            tag,
            "\")]",
        );
    }
    if has_key(link, tag, 0) {
        fail!(
            out,
            "`",
            name,
            "::",
            variant.ident,
            "` has a key \"",
            tag,
            "\", which collides with the tag\nhelp: rename the tag, or the field with #[serde(rename = \"…\")]"
        );
    }
}

/// Reports a type that serde cannot read from the buffer that it keeps for internally tagged,
/// untagged and flattened content.
pub(super) const fn buffered(member: &Member, out: &mut Text) {
    let is_buffered = member.field.flatten
        || match (member.variant, &member.owner.shape().kind) {
            (Some(Variant { untagged: true, .. }), _)
            | (Some(_), Kind::Enum(Tagging::Internal(_), _)) => true,
            (_, Kind::Enum(_, [.., last])) => last.untagged,
            _ => false,
        };
    if is_buffered && let Some(route) = find(member.field.link, Goal::Unbufferable) {
        let (what, help) = match route.end.shape().kind {
            Kind::Map(_) => ("a map whose keys are not strings", "use `String` keys"),
            _ => ("a 128-bit integer", "use a 64-bit integer"),
        };
        fail!(
            out,
            member,
            " holds ",
            what,
            ", which serde cannot read under `flatten`, `untagged` or an internal tag\nhelp: ",
            help
        );
    }
}

/// The first part of a type that cannot be merged into an object.
const fn obstacle(link: Link, depth: usize) -> Option<&'static Shape> {
    let shape = link.bare();
    match shape.kind {
        Kind::Struct(_) | Kind::Null | Kind::Unknown | Kind::Enclosing { .. } => None,
        Kind::Enum(_, variants) => {
            each!(variant in variants => {
                if variant.untagged && depth < DEEPEST {
                    // An untagged unit variant is `null`, which cannot be merged into an object.
                    if let Kind::Null = variant.link().bare().kind {
                        return Some(shape);
                    }
                    if let Some(found) = obstacle(variant.link(), depth + 1) {
                        return Some(found);
                    }
                }
            });
            None
        }
        _ => Some(shape),
    }
}

/// A variant of a flattened enum that has `deny_unknown_fields`. It sees the keys of the fields
/// beside the enum, and would refuse them.
const fn closed_part(link: Link, depth: usize) -> Option<&'static Shape> {
    let shape = link.bare();
    if shape.denies_unknown_fields && depth > 0 {
        return Some(shape);
    }
    let Kind::Enum(tagging, variants) = shape.kind else { return None };
    each!(variant in variants => {
        if is_merged(tagging, variant) && depth < DEEPEST && let Some(closed) = closed_part(variant.link(), depth + 1) {
            return Some(closed);
        }
    });
    None
}

const fn is_merged(tagging: Tagging, variant: &Variant) -> bool {
    variant.untagged || matches!(tagging, Tagging::Internal(_))
}

/// Whether any branch of a type reads the key, including its hidden fields and variants.
pub(super) const fn has_key(link: Link, key: &str, depth: usize) -> bool {
    first_key(link, Wanted::Key(key), depth).is_some()
}

/// A key that both a field and a flattened type read.
const fn shared_key(field: &Field, flattened: Link, depth: usize) -> Option<&'static str> {
    field_key(field, Wanted::In(flattened), depth)
}

#[derive(Clone, Copy)]
enum Wanted<'a> {
    Key(&'a str),
    In(Link),
}

impl Wanted<'_> {
    const fn among(self, names: &[&'static str]) -> Option<&'static str> {
        each!(name in names => {
            let found = match self {
                Self::Key(key) => same(key, name),
                Self::In(link) => has_key(link, name, 0),
            };
            if found {
                return Some(name);
            }
        });
        None
    }
}

const fn field_key(field: &Field, wanted: Wanted<'_>, depth: usize) -> Option<&'static str> {
    if field.flatten {
        return first_key(field.link, wanted, depth + 1);
    }
    match wanted.among(&[field.name]) {
        None => wanted.among(field.aliases),
        found => found,
    }
}

const fn first_key(link: Link, wanted: Wanted<'_>, depth: usize) -> Option<&'static str> {
    let shape = link.bare();
    let mut found = match shape.kind {
        Kind::Struct(_) | Kind::Enum(Tagging::External, _) => wanted.among(shape.hidden),
        _ => None,
    };
    match shape.kind {
        _ if depth >= DEEPEST => {}
        Kind::Struct(fields) => each!(field in fields => {
            if found.is_none() {
                found = field_key(field, wanted, depth);
            }
        }),
        Kind::Enum(tagging, variants) => each!(variant in variants => {
            if found.is_none() && !variant.untagged {
                found = match tagging {
                    Tagging::External => wanted.among(&[variant.name]),
                    Tagging::Internal(tag) => wanted.among(&[tag]),
                    Tagging::Adjacent(tag, content) => wanted.among(&[tag, content]),
                };
            }
            if found.is_none() && is_merged(tagging, variant) {
                found = first_key(variant.link(), wanted, depth + 1);
            }
        }),
        _ => {}
    }
    found
}
