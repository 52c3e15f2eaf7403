//! What generated code calls, beyond what `structout-core` has. Nothing here is stable.

pub use structout_core::__private::*;

#[cfg(feature = "parse")]
pub use crate::read::stream::partial::{
    Edit, Ended, MaybeStreamable, Nested, NotStreamable, Select, View, duplicate, edit, end, view,
};
#[cfg(feature = "request")]
pub use crate::request::tools::Parameters;
#[cfg(feature = "parse")]
pub use crate::{__partial_traits as partial_traits, __root as root};
