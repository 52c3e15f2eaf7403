use ::rust_decimal::Decimal;
use serde::de::value::StrDeserializer;
use serde::de::{Deserialize, Error};

use super::{leaf, matching};
use crate::json::Json;
use crate::rule::Number;
use crate::shape::{Kind, Shape};

leaf!(
    Decimal,
    Shape {
        probe: Some(is_exact),
        ..Shape::new("Decimal", Kind::Decimal)
            .description("A decimal number of at most 28 digits, such as \"19.99\".")
            .rules(matching!(r"^-?[0-9]+(\.[0-9]+)?$"))
    },
    |value, rules, inspector| {
        inspector.number(
            Number { exponent: -(value.scale() as i32), ..Number::signed(value.mantissa()) },
            rules,
        )
    }
);

/// Parses a decimal only if no digit is lost. `Decimal` itself silently rounds the digits that it
/// has no room for.
pub fn exact(digits: &str) -> Option<Decimal> {
    let value =
        <Decimal as Deserialize>::deserialize(StrDeserializer::<serde_json::Error>::new(digits))
            .ok()?;
    Number::parse(digits)?.compare(Number::parse(&value.to_string())?).is_eq().then_some(value)
}

fn is_exact(json: Json<'_>) -> Result<(), serde_json::Error> {
    exact(<&str>::deserialize(json)?).map(drop).ok_or_else(|| Error::custom("it would be rounded"))
}
