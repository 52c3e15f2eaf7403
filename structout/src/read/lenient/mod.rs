//! Reads JSON that a model wrote with no schema enforced.

mod answer;
#[cfg(any(feature = "blocking", feature = "client"))]
pub(crate) mod preamble;
mod scan;

#[cfg(feature = "request")]
pub(super) use self::answer::find;
pub(crate) use self::answer::read;
