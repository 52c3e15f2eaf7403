//! What a user's check says of a value.

use std::error::Error;
use std::fmt::{self, Display};

use structout_core::inference::Prefer;
use structout_core::validate::{Rule, Validator, Violations};

use crate::sealed::Sealed;

/// Why a [check](crate::Request::check) does not pass a value: the value has faults, or the check
/// itself has failed.
///
/// `?` gives a [failure](Self::failed), so nothing reaches the model unless you send it. It takes any
/// error that is `Send` and `Sync`, an `anyhow::Error`, or a text. For a plain `Box<dyn Error>`, write
/// `.map_err(|error| error.to_string())?`.
///
/// A closure has one type of error. So beside `?`, report a fault with `Err(CheckError::at("", "…"))` and not
/// with `Err("…")`. If the compiler asks for a type, end with `Ok::<(), CheckError>(())`.
///
/// ```
/// use structout::CheckError;
///
/// fn is_known(vendor: &str) -> Result<(), CheckError> {
///     let vendors = std::fs::read_to_string("vendors.txt")?;
///     match vendors.lines().any(|known| known == vendor) {
///         true => Ok(()),
///         false => Err(CheckError::at("/vendor", "must be a vendor that we know")),
///     }
/// }
/// ```
#[derive(Debug)]
pub struct CheckError(pub(crate) Objection);

#[derive(Debug)]
pub(crate) enum Objection {
    Faults(Violations),
    Failure(Box<dyn Error + Send + Sync>),
}

impl CheckError {
    /// One fault, which the model is told. `pointer` is a JSON Pointer, such as `/lines/2/sku`.
    pub fn at(pointer: impl Display, message: impl Display) -> Self {
        let mut faults = Faults::new();
        faults.add(pointer, message);
        faults.finish().expect_err("it has a fault")
    }

    /// The check could not be made. The call ends with an error of the kind
    /// [`Check`](crate::ErrorKind::Check), whose source this is, and the model is told nothing.
    ///
    /// Nothing is retried, and a job stops. The error's [`raw_output`](crate::Error::raw_output) is the
    /// unchecked answer.
    pub fn failed(error: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        // `Violations`, as from `validate()?`, are faults of the value and not a failure of the
        // check.
        Self(error.into().downcast().map_or_else(Objection::Failure, |it| Objection::Faults(*it)))
    }
}

impl<E: Failure> From<E> for CheckError {
    fn from(error: E) -> Self {
        Self::failed(error.boxed())
    }
}

/// What `?` takes in a check or a tool's handler.
// On a `?`, rustc shows only the label.
#[diagnostic::on_unimplemented(
    label = "this is not an error that is `Send` and `Sync`; to keep its text, write `.map_err(|error| error.to_string())?`"
)]
pub trait Failure {
    fn boxed(self) -> Box<dyn Error + Send + Sync>;
}

#[diagnostic::do_not_recommend]
impl<E: Into<Box<dyn Error + Send + Sync>>> Failure for E {
    fn boxed(self) -> Box<dyn Error + Send + Sync> {
        self.into()
    }
}

/// Makes a check's error `E` a [`CheckError`] if its code leaves that open, as a closure with only
/// `?` and `Ok(())` does. It is a bound on the closure's type, so that rustc has read the code by then.
pub trait InfersError<E> {}

impl<F, E> InfersError<E> for F where dyn Prefer<CheckError, Output = ()>: Prefer<E, Output = ()> {}

/// Gathers several faults in a [check](crate::Request::check).
///
/// ```
/// use structout::{CheckError, Faults};
///
/// fn are_in_stock(skus: &[String]) -> Result<(), CheckError> {
///     let mut faults = Faults::new();
///     for (index, _) in skus.iter().enumerate().filter(|(_, sku)| !sku.starts_with("A-")) {
///         faults.add(format!("/skus/{index}"), "must be a product that we sell");
///     }
///     faults.finish()
/// }
/// ```
#[must_use = "the faults count only once `finish` has returned them"]
pub struct Faults(Validator);

impl Faults {
    /// No fault so far.
    pub fn new() -> Self {
        Self(Validator::new())
    }

    /// Adds a fault at a JSON Pointer, which is empty for the whole value.
    pub fn add(&mut self, pointer: impl Display, message: impl Display) {
        let mut pointer = pointer.to_string();
        if !pointer.is_empty() && !pointer.starts_with('/') {
            pointer.insert(0, '/');
        }
        self.0.report_at(pointer, Rule::Check, message);
    }

    /// What the check returns.
    ///
    /// # Errors
    ///
    /// The faults, if any was added.
    pub fn finish(self) -> Result<(), CheckError> {
        self.0.finish().map_err(|violations| CheckError(Objection::Faults(violations)))
    }
}

impl Default for Faults {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Faults").field("count", &self.0.mark()).finish()
    }
}

/// What a [check](crate::Request::check) can give as its error: a [`CheckError`], or a text, which is
/// a fault of the whole value. This crate alone implements it.
#[diagnostic::on_unimplemented(
    message = "a check cannot return `{Self}` as its error",
    note = "return a `&str`, a `String` or `CheckError::at(…)` to tell the model of a fault",
    note = "use `?` or `CheckError::failed(…)` for an error of the check itself"
)]
pub trait IntoCheckError: Sealed {
    #[doc(hidden)]
    fn into_check_error(self) -> CheckError;
}

impl Sealed for CheckError {}

impl IntoCheckError for CheckError {
    fn into_check_error(self) -> CheckError {
        self
    }
}

impl Sealed for &str {}

impl IntoCheckError for &str {
    fn into_check_error(self) -> CheckError {
        CheckError::at("", self)
    }
}

impl Sealed for String {}

impl IntoCheckError for String {
    fn into_check_error(self) -> CheckError {
        CheckError::at("", self)
    }
}
