//! A schema with holes for the values of its `choice` fields and for defaults.

use super::dialect::Dialect;
use super::totals::Totals;
use crate::shape::Link;

/// Marks both ends of a hole. A hole's first letter says what goes in it, and the rest is a list's
/// name or a field's id. JSON has no raw control characters, so the mark is unambiguous.
pub const HOLE: &str = "\u{1}";
pub const VALUES: &str = "v";
pub const DESCRIPTIONS: &str = "d";
/// `FIELD` or `NULLABLE_FIELD` opens the schema of a field whose default is computed, and
/// `FIELD_END` closes it. `DEFAULT` stands in the field's description.
pub const FIELD: &str = "f";
pub const NULLABLE_FIELD: &str = "n";
pub const FIELD_END: &str = "e";
pub const DEFAULT: &str = "t";

/// The constant part of a schema.
#[derive(Clone, Copy)]
pub struct Template {
    pub name: &'static str,
    pub link: Link,
    pub json: &'static str,
    pub totals: &'static Totals,
    pub dialect: &'static Dialect,
    /// The provider would refuse this schema in any request. For a derived type that is a compile
    /// error instead.
    pub is_refused: bool,
}

impl Template {
    pub fn has_list_bounds(&self) -> bool {
        self.json.contains(r#""minItems":"#) || self.json.contains(r#""maxItems":"#)
    }
}
