//! What the compiler works out once for a derived type, so that the types that hold it need not.

use super::graph::Care;
use super::totals::Totals;

/// The facts about one type. Each derived output that is not generic has its summary in a static.
///
/// A static that needs its own value is a compile error. So a summary is made from those of the
/// type's parts only once the type is known not to hold itself.
#[doc(hidden)]
pub struct Summary {
    pub(crate) may_recur: bool,
    /// The sizes of the type's own schema. A type that may recur has none.
    pub(crate) as_output: Option<Totals>,
    /// What the type adds to a schema that holds it, if it is a definition that holds no cycle.
    pub(crate) as_part: Option<Part>,
    /// A type inside it would go in `$defs` if it were used twice, so a survey must look inside.
    pub(crate) has_large_part: bool,
    pub need: Need,
    /// The most care that any part needs, or `None` if only a search can tell.
    pub(crate) care: Option<Care>,
}

/// What a type cannot be read without, which only a request has.
#[derive(Clone, Copy)]
pub enum Need {
    Nothing,
    Source,
    Choices,
}

/// What a type adds to a schema that holds it.
#[derive(Clone, Copy)]
pub struct Part {
    pub totals: Totals,
    pub is_union: bool,
}
