//! The traits that the derive implements.

use crate::rule::Rules;
use crate::shape::Link;
use crate::validate::{Inspector, Validator, Violations};

/// A type that a model can be asked for.
///
/// Derive it, or see [`manual`](crate::manual) to implement it by hand.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no schema, so a model cannot be asked for it",
    label = "no schema",
    note = "if the type is yours, add #[derive(StructuredOutput)] to it",
    note = "if it is from uuid, url, jiff, chrono, time, rust_decimal or indexmap, turn on structout's feature of that name",
    note = "otherwise say what the whole field looks like in JSON, with its `Option`s and lists: if `Id` is read from a string, an `Option<Vec<Id>>` takes #[structout(wire = Option<Vec<String>>)]"
)]
pub trait StructuredOutput {
    /// What the type looks like in JSON.
    const SHAPE: Link;

    /// Clones a value, if the type is known to be `Clone`.
    #[doc(hidden)]
    const CLONE: Option<Cloner<Self>> = None;

    /// Shows the value to `inspector`, with the `rules` of the field that holds it.
    ///
    /// An implementation by hand passes both on to the value that it wraps.
    fn inspect<I: Inspector>(&self, rules: &Rules, inspector: &mut I);

    /// Checks the rules of this value and of all that it holds.
    ///
    /// It cannot check `choice` and `quote`, which need a request, nor the rules on the JSON of a
    /// converted value. Reading a reply checks those too.
    ///
    /// ```
    /// use structout::StructuredOutput;
    ///
    /// #[derive(StructuredOutput)]
    /// struct Review {
    ///     #[structout(range(min = 1, max = 5))]
    ///     stars: u8,
    /// }
    ///
    /// let violations = Review { stars: 9 }.validate().unwrap_err();
    /// assert_eq!(violations.to_string(), "/stars: must be at most 5");
    /// ```
    #[inline]
    fn validate(&self) -> Result<(), Violations> {
        let mut validator = Validator::new();
        self.inspect(&Rules::NONE, &mut validator);
        validator.finish_as(Self::SHAPE)
    }
}

/// The box lets the type be unsized.
pub type Cloner<T> = fn(&T) -> Box<T>;

pub fn cloned<T: StructuredOutput>(value: &T) -> Option<T> {
    T::CLONE.map(|clone| *clone(value))
}

/// Says that a type can be used with provider `P`.
///
/// The derive implements it for every provider, or for those in `#[structout(providers(…))]`.
/// Generic code takes it as a bound:
///
/// ```
/// use structout::{Targets, provider::Gemini};
///
/// fn schema_size<T: Targets<Gemini>>() -> usize {
///     structout::schema::<T, Gemini>().as_str().len()
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used with `{P}`",
    label = "not an output for this provider",
    note = "an output needs #[derive(StructuredOutput)], and its #[structout(providers(…))], if it has one, must list the provider",
    note = "Request::prompted and Request::tags take any output to any provider",
    note = "in generic code, add the bound `structout::Targets<{P}>`"
)]
pub trait Targets<P>: StructuredOutput {}

/// Checks an instance of a generic type during `cargo check`.
///
/// The derive checks any other type whole. It cannot see what a parameter will be, so without
/// this a fault in an instance shows only in `cargo build`, where its schema is written.
///
/// ```
/// # use structout::StructuredOutput;
/// #[derive(StructuredOutput)]
/// struct Page<T> { items: Vec<T> }
///
/// const _: () = structout::assert_output::<Page<String>>();
/// ```
#[track_caller]
pub const fn assert_output<T: StructuredOutput + ?Sized>() {
    crate::schema::check::instance(T::SHAPE);
}
