use serde::de::DeserializeOwned;

use crate::read::{self, Context};
use crate::{Error, ErrorKind, Rule, StructuredOutput, Violations};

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
/// [`ErrorKind::Invalid`] if the text is not JSON, does not fit `T` or breaks a rule.
/// [`Error::violations`] gives each fault with its JSON Pointer. [`ErrorKind::TooLarge`] if it
/// nests more than 127 levels deep.
pub fn parse<T: StructuredOutput + DeserializeOwned>(text: &str) -> Result<T, Error> {
    read::read(text, &Context::alone::<T>()).map_err(|violations| invalid_text(violations, text))
}

pub(crate) fn invalid_text(violations: Violations, text: &str) -> Error {
    let mut error = invalid(violations);
    error.0.raw_output = Some(text.to_owned());
    error
}

pub(crate) fn invalid(violations: Violations) -> Error {
    let mut error = if violations.iter().any(|violation| violation.rule() == Rule::Nesting) {
        Error::new(
            ErrorKind::TooLarge,
            "the output nests too deeply",
            "limit the type with max_depth",
        )
    } else {
        Error::new(ErrorKind::Invalid, "the output is invalid", "ask again with these violations")
    };
    error.0.violations = Some(violations);
    error
}

pub(crate) fn is_not_json(violations: &Violations) -> bool {
    violations.iter().any(|violation| violation.rule() == Rule::Syntax)
}
