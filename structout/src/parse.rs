use serde::de::DeserializeOwned;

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
/// [`Error::violations`] gives each fault with its JSON Pointer.
pub fn parse<T: StructuredOutput + DeserializeOwned>(text: &str) -> Result<T, Error> {
    crate::read::read(text).map_err(|violations| {
        let mut error = invalid(violations);
        error.0.raw_output = Some(text.to_owned());
        error
    })
}

pub(crate) fn invalid(violations: Violations) -> Error {
    let next_step = if is_not_json(&violations) {
        "check that the server enforces the schema"
    } else {
        "ask again with these violations"
    };
    let mut error = Error::new(ErrorKind::Invalid, "the output is invalid", next_step);
    error.0.violations = Some(violations);
    error
}

pub(crate) fn is_not_json(violations: &Violations) -> bool {
    violations.iter().any(|violation| violation.rule() == Rule::Syntax)
}
