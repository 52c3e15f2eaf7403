//! The type of a value that has partly arrived, and the edits that fill it in.

mod abridging;
mod containers;
mod ended;
mod foreign;
mod leaves;
mod streamable;
mod view;
mod whole;
mod writer;

pub(super) use self::abridging::{Cursors, Omission};
pub use self::ended::{Ended, Written};
pub(crate) use self::leaves::whole;
pub use self::streamable::{Edit, Partial, Streamable, duplicate, edit, end, view};
pub use self::view::View;
pub use self::whole::{MaybeStreamable, Nested, NotStreamable, Select, Whole};
