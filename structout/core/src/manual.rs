//! For implementing [`StructuredOutput`](crate::StructuredOutput) by hand.
//!
//! A type with a `Deserialize` of its own says which other type it looks like in JSON. For an
//! object, that can be a private struct with the derive.
//!
//! ```
//! use serde::{Deserialize, Deserializer};
//! use structout::manual::{Inspector, Link, Rules, Shape, pattern};
//! use structout::{StructuredOutput, Targets, provider::OpenAi};
//!
//! #[derive(Debug)]
//! struct Sku(String);
//!
//! impl<'de> Deserialize<'de> for Sku {
//!     fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
//!         Ok(Sku(String::deserialize(deserializer)?.to_uppercase()))
//!     }
//! }
//!
//! const SKU: Rules = Rules::NONE.max_length(12).pattern(pattern!("^[A-Za-z]{3}"));
//!
//! impl StructuredOutput for Sku {
//!     const SHAPE: Link =
//!         Link::new(&Shape::like::<String>("Sku").description("A stock keeping unit.").rules(&SKU));
//!
//!     fn inspect<I: Inspector>(&self, rules: &Rules, inspector: &mut I) {
//!         self.0.inspect(&SKU, inspector);
//!         self.0.inspect(rules, inspector);
//!     }
//! }
//!
//! // Every provider takes it.
//! impl<P> Targets<P> for Sku {}
//!
//! assert!(structout::schema::<Sku, OpenAi>().as_str().contains(r#""maxLength":12"#));
//! assert!(Sku("A".into()).validate().is_err());
//! ```

/// A regular expression for [`Rules::pattern`], from a literal or a constant. It is checked at compile
/// time as `#[structout(pattern = …)]` is.
///
/// ```
/// use structout::manual::{Rules, pattern};
///
/// const SKU: Rules = Rules::NONE.pattern(pattern!(r"^[A-Z]{2}-\d+$"));
/// ```
#[doc(inline)]
pub use crate::__pattern as pattern;
pub use crate::rule::{Constant, Rules};
pub use crate::shape::{Link, Shape};
pub use crate::validate::Inspector;

#[doc(hidden)]
#[macro_export]
macro_rules! __pattern {
    ($expression:expr) => {{
        use $crate::__private;
        $crate::__private::pattern!($expression)
    }};
}
