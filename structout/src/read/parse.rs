use serde::de::DeserializeOwned;

use crate::read::{self, Context};
use crate::{Error, StructuredOutput};

/// Reads a model's JSON into `T` and validates it.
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
/// # Errors
///
/// [`Invalid`](crate::ErrorKind::Invalid) if the text is not JSON, does not fit `T` or breaks a rule.
/// [`Error::violations`] gives each fault with its JSON Pointer.
/// [`TooLarge`](crate::ErrorKind::TooLarge) if it nests more than 127 levels deep.
pub fn parse<T: StructuredOutput + DeserializeOwned>(text: &str) -> Result<T, Error> {
    read::read(text, &Context::alone::<T>())
        .map_err(|violations| Error::invalid_text(violations, text))
}
