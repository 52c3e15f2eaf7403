//! Numbers, often at the ends of their range.

use fastrand::Rng;
use serde_json::Value;

/// Stands for a bound that the schema leaves out. Every type of 32 bits or more can hold it.
pub const WIDE: i128 = 1_000_000;

pub fn integer(schema: &Value, unbounded: i128, rng: &mut Rng) -> Value {
    let read = |keyword: &str| schema[keyword].as_number().and_then(|number| number.as_i128());
    let min = read("minimum").max(read("exclusiveMinimum").map(|bound| bound + 1));
    let max =
        read("maximum").into_iter().chain(read("exclusiveMaximum").map(|bound| bound - 1)).min();
    let min = min.unwrap_or(max.unwrap_or(0).min(0) - unbounded);
    let max = max.unwrap_or(if min < unbounded { unbounded } else { min + unbounded });
    let step = read("multipleOf").unwrap_or(1);
    loop {
        let value = between(-(-min).div_euclid(step), max.div_euclid(step), rng) * step;
        if value != 0 || schema.get("not").is_none() {
            return serde_json::to_value(value).expect("the bounds fit 64 bits");
        }
    }
}

/// Hundredths with few digits, which an `f32` prints back as they were.
pub fn float(schema: &Value, rng: &mut Rng) -> Value {
    let read =
        |keyword: &str| schema[keyword].as_f64().map(|number| (number * 100.0).round() as i64);
    let mut hundredths = serde_json::json!({});
    for keyword in ["minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf"] {
        hundredths[keyword] = read(keyword).into();
    }
    (integer(&hundredths, WIDE, rng).as_f64().expect("a number") / 100.0).into()
}

fn between(min: i128, max: i128, rng: &mut Rng) -> i128 {
    match rng.u8(0..6) {
        0 => min,
        1 => max,
        2 => 0.clamp(min, max),
        _ => rng.i128(min..=max),
    }
}
