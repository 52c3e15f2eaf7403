//! The type of a value that has partly arrived, and the edits that fill it in.

mod containers;
mod ended;
mod leaves;
mod streamable;
mod view;
mod whole;

#[cfg(feature = "indexmap")]
pub(crate) use self::containers::{list, map};
pub use self::ended::{Ended, Written};
pub(crate) use self::leaves::whole;
pub use self::streamable::{Edit, Partial, Streamable, duplicate, edit, end, view};
pub use self::view::View;
pub use self::whole::{Nested, Select, Whole};
