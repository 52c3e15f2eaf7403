//! Reads JSON that a model wrote with no grammar to hold it.

mod answer;
mod neighbours;
#[cfg(any(feature = "blocking", feature = "client"))]
pub(crate) mod preamble;
mod scan;

pub(crate) use self::answer::read;
