//! Rewrites a document, by its type's shape, into the one that serde reads.

mod collections;
mod enums;
mod objects;
mod plain;
mod scalars;
mod values;

pub(super) use self::enums::variant_of;
pub(super) use self::plain::{Holder, plain, rewritten};
pub(super) use self::scalars::{has_its_form, literal};
pub(super) use self::values::{Guide, Pass, Place, reason};
