//! Quick checks for the fields that the derive has found sound by their spelling. The full check
//! runs only if a type's name may have been shadowed.

use super::rules::ANY_TYPE;
use super::{Member, field, field_rules};
use crate::shape::{Kind, Link, Shape, scalar};
use crate::text::same;

/// Checks a struct's field that has a plain name, and is spelled as a scalar or as `Option`s and
/// lists of one.
#[track_caller]
pub const fn plain_field(owner: Link, index: usize) {
    let mut shape = owner.shape().fields()[index].link.shape();
    while let Kind::Optional(inner) | Kind::List(inner) = &shape.kind {
        shape = inner.shape();
    }
    if !matches!(shape, Shape { kind: scalar!(), providers: None, .. }) {
        field(owner, None, index);
    }
}

/// Checks bounds that suit the standard type called `spelled`.
#[track_caller]
pub const fn bounds(owner: Link, variant: Option<usize>, index: usize, spelled: &str) {
    let mut shape = match (variant, &owner.shape().kind) {
        (None, Kind::Struct(fields)) => fields[index].link.shape(),
        _ => Member::at(owner, variant, index).field.link.shape(),
    };
    if let Kind::Optional(inner) = shape.kind {
        shape = inner.shape();
    }
    let is_standard = matches!(
        shape.kind,
        Kind::Integer { .. } | Kind::Float { .. } | Kind::Text | Kind::List(_)
    );
    if !is_standard || !same(shape.name, spelled) {
        field_rules(owner, variant, index, ANY_TYPE);
    }
}
