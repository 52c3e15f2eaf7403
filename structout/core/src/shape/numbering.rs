//! The numbers of an enum that is read from its discriminant.

use super::ReadVariant;

/// The numbers that the shape's description lists, each with its variant.
pub struct Numbering {
    /// Each number as JSON, with the name of its variant in Rust.
    pub variants: &'static [(&'static str, &'static str)],
    /// Shows whether the type's reader agrees.
    pub read: ReadVariant,
}
