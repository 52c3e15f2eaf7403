//! A `wire` type that serde could not read into its field.

use super::Member;
use crate::shape::{Kind, Link};

/// A type around a field's value that serde reads in one known way.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum Wrapper {
    Option,
    List,
    Map,
}

/// Panics with `message` unless the wire type's shape has these wrappers, from the outside in. The
/// derive knows the field's wrappers, but cannot see through an alias or a newtype in the wire
/// type.
#[track_caller]
pub const fn wire(
    owner: Link,
    variant: Option<usize>,
    index: usize,
    mut wrappers: &[Wrapper],
    message: &str,
) {
    let mut link = Member::at(owner, variant, index).field.link;
    while let [wrapper, rest @ ..] = wrappers {
        link = match (wrapper, link.bare().kind) {
            (_, Kind::Unknown | Kind::Any | Kind::Enclosing { .. })
            | (Wrapper::List, Kind::Tuple(_))
            | (Wrapper::Map, Kind::Struct(_)) => return,
            (Wrapper::Option, Kind::Optional(inner))
            | (Wrapper::List, Kind::List(inner) | Kind::Set(inner)) => inner,
            (Wrapper::Map, Kind::Map(entry)) => entry.shape().fields()[1].link,
            _ => panic!("{}", message),
        };
        wrappers = rest;
    }
}
