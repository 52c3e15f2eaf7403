//! Finds values that the user's own code serializes in a way that no reader undoes, as when it
//! masks a secret.

use std::ptr;

use super::{Field, Kind, Link, Shape};

pub fn is_one_way(field: &Field) -> bool {
    field_hides(field, &mut Vec::new())
}

/// Whether such one-way code serializes the type, or a part of it that has no field of its own to
/// answer for it.
pub fn holds_one_way(link: Link) -> bool {
    hides(link, &mut Vec::new())
}

fn is_converted(field: &Field) -> bool {
    field.converted || matches!(field.link.shape().kind, Kind::Wire(..))
}

fn field_hides(field: &Field, seen: &mut Vec<*const Shape>) -> bool {
    !is_converted(field) && (field.guarded || hides(field.link, seen))
}

fn hides(link: Link, seen: &mut Vec<*const Shape>) -> bool {
    let shape = link.shape();
    if shape.converted || seen.contains(&ptr::from_ref(shape)) {
        return false;
    }
    seen.extend((shape.family != 0).then_some(ptr::from_ref(shape)));
    match shape.kind {
        Kind::Optional(inner) | Kind::List(inner) | Kind::Set(inner) => hides(inner, seen),
        Kind::Newtype([field]) if is_converted(field) => false,
        _ if shape.hides => true,
        Kind::Newtype([field]) => field_hides(field, seen),
        Kind::Enum(_, variants) => variants.iter().any(|variant| hides(variant.link(), seen)),
        _ => shape.fields().iter().any(|field| field.flatten && field_hides(field, seen)),
    }
}
