//! A schema with holes for the values of its `choice` fields and for defaults.

use super::dialect::Dialect;
use super::totals::Totals;
use crate::shape::Link;

/// Marks both ends of a hole. A hole's first letter says what goes in it, and the rest is a list's
/// name or a field's id. JSON has no raw control characters, so the mark is unambiguous.
pub(super) const HOLE: &str = "\u{1}";
pub(super) const VALUES: &str = "v";
pub(super) const DESCRIPTIONS: &str = "d";
/// `FIELD` or `NULLABLE_FIELD` opens the schema of a field whose default is computed, and
/// `FIELD_END` closes it. `DEFAULT` stands in the field's description.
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
    /// The provider would refuse this schema in any request. For a derived type that is a compile
    /// error instead.
    pub(crate) is_refused: bool,
}
