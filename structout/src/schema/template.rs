//! A schema with holes for the values of its `choice` fields and for defaults.

use super::dialect::Dialect;
use super::totals::Totals;
use crate::shape::Link;

/// Stands on both sides of a hole, whose first letter says what goes in it and whose rest is the
/// list's name or a field's id. JSON has no raw control characters.
pub(super) const HOLE: &str = "\u{1}";
pub(super) const VALUES: &str = "v";
pub(super) const DESCRIPTIONS: &str = "d";
/// These stand around the schema of a field whose default is computed, and in its description.
pub(super) const FIELD: &str = "f";
pub(super) const NULLABLE_FIELD: &str = "n";
pub(super) const FIELD_END: &str = "e";
pub(super) const DEFAULT: &str = "t";

/// The constant part of a schema.
#[derive(Clone, Copy)]
pub struct Template {
    pub(crate) name: &'static str,
    pub(crate) link: Link,
    pub(crate) json: &'static str,
    pub(crate) totals: &'static Totals,
    pub(crate) dialect: &'static Dialect,
    /// The provider takes it in no request. For a derived type that is a compile error.
    pub(crate) is_refused: bool,
}
