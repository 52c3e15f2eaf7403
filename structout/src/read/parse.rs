use serde::de::DeserializeOwned;
#[cfg(not(doc))]
use structout_core::obstacle::{Proof, Str};
use structout_core::schema::agreement;
use structout_core::shape::Link;
use structout_core::validate::Violations;

use super::context::Context;
use super::value::read;
use crate::{Error, StructuredOutput};

/// Reads a model's JSON into `T` and validates it.
///
/// For JSON in a code fence or among prose, use [`lenient::parse`](crate::lenient::parse). A type with
/// a `choice` or a `quote` needs its request, so read that with `Request::parse`.
///
/// ```
/// #[derive(serde::Deserialize, structout::StructuredOutput)]
/// struct Review {
///     #[structout(range(min = 1, max = 5))]
///     stars: u8,
/// }
///
/// let review: Review = structout::parse(r#"{"stars":4}"#)?;
/// assert_eq!(review.stars, 4);
/// # Ok::<(), structout::Error>(())
/// ```
///
#[doc = include_str!("docs/parse.md")]
///
/// # Errors
///
/// [`Invalid`](crate::ErrorKind::Invalid) if the text is not JSON, does not fit `T` or breaks a rule.
/// [`Error::violations`] gives each fault with its JSON Pointer.
/// [`TooLarge`](crate::ErrorKind::TooLarge) if it nests more than 127 levels deep.
/// [`BadRequest`](crate::ErrorKind::BadRequest) if a `Deserialize` in `T` does not read what its schema offers.
pub fn parse<T: StructuredOutput + DeserializeOwned>(
    #[cfg(doc)] text: &str,
    #[cfg(not(doc))] text: &Str<T, impl Proof<T>>,
) -> Result<T, Error> {
    // This is `alone` without its closures, each of which would be compiled for every output.
    if let Err(how) = agreement::check(T::SHAPE) {
        return Err(Error::disagreement(how));
    }
    match read(text, &Context::alone::<T>()) {
        Ok(value) => Ok(value),
        Err(violations) => Err(Error::invalid_text(violations, text, Some(T::SHAPE))),
    }
}

/// Runs `read` on a text that comes with no request. It first checks that the type's `Deserialize`
/// agrees with its shape, which `encode` would otherwise have done.
#[inline]
pub(crate) fn alone<T>(
    output: Link,
    text: &str,
    read: impl FnOnce() -> Result<T, Violations>,
) -> Result<T, Error> {
    agreement::check(output).map_err(Error::disagreement)?;
    read().map_err(|violations| Error::invalid_text(violations, text, Some(output)))
}
