use ::rust_decimal::Decimal;
use serde::de::Error;

use super::{leaf, matching};
use crate::shape::rule::Number;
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

crate::read::stream::partial::whole!(Decimal, |json| is_exact(json)
    .ok()
    .and_then(|()| serde_json::from_str(json).ok()));

/// `Decimal` rounds the digits that it has no room for, and says nothing.
fn is_exact(json: &str) -> Result<(), serde_json::Error> {
    let value: Decimal = serde_json::from_str(json)?;
    let [written, kept] = [json.trim_matches('"'), &value.to_string()].map(Number::parse);
    match (written, kept) {
        (Some(written), Some(kept)) if written.compare(kept).is_eq() => Ok(()),
        _ => Err(Error::custom("it must be a plain decimal number of at most 28 digits")),
    }
}
