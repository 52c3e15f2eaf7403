//! Reads JSON that a model wrote with no schema enforced, and lists the repairs that this took.
//!
//! It never completes a cut-off document, drops an item or invents a value. A repair is made only where
//! the text has no other reading. Prompted replies and those of `api::Compatible` are read this way too.
//!
#![doc = include_str!("read/docs/lenient.md")]

use serde::de::DeserializeOwned;
pub use structout_core::json::{Repair, RepairKind};
#[cfg(not(doc))]
use structout_core::obstacle::{Proof, Str};

use crate::read::{self, Context};
use crate::{Error, StructuredOutput};

/// A validated value, with the repairs that were needed to read it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Repaired<T> {
    /// The value.
    pub value: T,
    /// The repairs. There are none if [`parse`](crate::parse) would have read the text too.
    pub repairs: Vec<Repair>,
}

/// Reads a `T` through a code fence, a short lead-in, think blocks and the loose JSON that models write.
///
/// ```
/// use structout::lenient::{self, RepairKind};
///
/// #[derive(serde::Deserialize, structout::StructuredOutput)]
/// struct Count { n: u8 }
///
/// let read = lenient::parse::<Count>(r#"<think>maybe {"n":1}</think>{"n":"2"}"#)?;
/// assert_eq!(read.value.n, 2);
/// assert_eq!(read.repairs[0].kind(), RepairKind::ThinkBlock);
/// assert_eq!(read.repairs[1].to_string(), "read JSON from a string at /n");
/// # Ok::<(), structout::Error>(())
/// ```
///
/// # Errors
///
/// Those of [`parse`](crate::parse). A document that is cut off or broken is
/// [`Invalid`](crate::ErrorKind::Invalid) even if another is whole, and so is one that has a rival,
/// does not end the text, or follows more than a short lead-in.
pub fn parse<T: StructuredOutput + DeserializeOwned>(
    #[cfg(doc)] text: &str,
    #[cfg(not(doc))] text: &Str<T, impl Proof<T>>,
) -> Result<Repaired<T>, Error> {
    let context = Context::alone::<T>().lenient();
    let value = read::parse::alone(T::SHAPE, text, || read::lenient::read(text, &context))?;
    Ok(Repaired { value, repairs: context.take_repairs().0 })
}
