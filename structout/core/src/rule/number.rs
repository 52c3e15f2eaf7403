//! Exact decimal numbers, which hold every integer type and every step such as `0.01`.

use std::cmp::Ordering;
use std::fmt;

use crate::text::{Piece, Text, say};

/// `digits` × 10^`exponent`.
#[derive(Clone, Copy, Debug)]
pub struct Number {
    pub negative: bool,
    pub digits: u128,
    pub exponent: i32,
}

impl Number {
    pub const ZERO: Self = Self::unsigned(0);
    pub(crate) const ONE: Self = Self::unsigned(1);

    #[inline]
    pub const fn unsigned(value: u128) -> Self {
        Self { negative: false, digits: value, exponent: 0 }
    }

    #[inline]
    pub const fn signed(value: i128) -> Self {
        Self { negative: value < 0, digits: value.unsigned_abs(), exponent: 0 }
    }

    /// Reads a number in JSON's syntax. `None` if it has more digits than a `u128`.
    pub fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix('-');
        let (mantissa, exponent) = match unsigned.unwrap_or(text).split_once(['e', 'E']) {
            Some((mantissa, exponent)) => (mantissa, exponent),
            None => (unsigned.unwrap_or(text), "0"),
        };
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let fraction = fraction.trim_end_matches('0');
        let significant = if fraction.is_empty() { whole.trim_end_matches('0') } else { whole };
        let digits =
            significant.chars().chain(fraction.chars()).try_fold(0u128, |sum, digit| {
                sum.checked_mul(10)?.checked_add(digit.to_digit(10)?.into())
            })?;
        if digits == 0 {
            return Some(Self::ZERO);
        }
        let shift = (whole.len() - significant.len()) as i64 - fraction.len() as i64;
        let exponent = i64::from(exponent.parse::<i32>().ok()?) + shift;
        Some(Self { negative: unsigned.is_some(), digits, exponent: exponent.try_into().ok()? })
    }

    /// The same value with the fewest digits.
    pub(crate) const fn reduced(mut self) -> Self {
        if self.digits == 0 {
            return Self::ZERO;
        }
        while self.digits.is_multiple_of(10) {
            self.digits /= 10;
            self.exponent += 1;
        }
        self
    }

    pub const fn is_integer(self) -> bool {
        self.exponent >= 0 || self.reduced().exponent >= 0
    }

    /// The magnitude, if the number is whole and fits a `u128`.
    pub const fn whole(self) -> Option<u128> {
        if self.exponent == 0 {
            return Some(self.digits);
        }
        let reduced = if self.exponent < 0 { self.reduced() } else { self };
        if reduced.exponent < 0 { None } else { scale(reduced.digits, reduced.exponent as u32) }
    }

    /// Whether its magnitude is at most `most`.
    pub(crate) const fn is_within(self, most: u64) -> bool {
        match self.exponent {
            0 => self.digits <= most as u128,
            _ => self.compare_scaled(Self::unsigned(most as u128)).is_le(),
        }
    }

    /// Orders two numbers. An optimised build always inlines this, so that an integer and a
    /// constant bound take one comparison.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub const fn compare(self, other: Self) -> Ordering {
        if self.negative != other.negative {
            return if self.negative { Ordering::Less } else { Ordering::Greater };
        }
        let order = if self.exponent != other.exponent {
            self.compare_scaled(other)
        } else if self.digits < other.digits {
            Ordering::Less
        } else if self.digits > other.digits {
            Ordering::Greater
        } else {
            Ordering::Equal
        };
        if self.negative { order.reverse() } else { order }
    }

    /// Compares magnitudes whose exponents differ.
    #[inline]
    const fn compare_scaled(self, other: Self) -> Ordering {
        let gap = self.exponent.abs_diff(other.exponent);
        let (left, right) = if self.exponent > other.exponent {
            (scale(self.digits, gap), Some(other.digits))
        } else {
            (Some(self.digits), scale(other.digits, gap))
        };
        match (left, right) {
            (Some(left), Some(right)) if left == right => Ordering::Equal,
            (Some(left), Some(right)) if left < right => Ordering::Less,
            (_, None) => Ordering::Less,
            _ => Ordering::Greater,
        }
    }

    #[inline]
    pub(crate) const fn is_multiple_of(self, step: Self) -> bool {
        if self.exponent < step.exponent {
            return match scale(step.digits, step.exponent.abs_diff(self.exponent)) {
                Some(divisor) => self.digits.is_multiple_of(divisor),
                None => self.digits == 0,
            };
        }
        // Each further power of ten in the value cancels a two and a five in the step.
        let mut divisor = step.digits;
        let mut tens = self.exponent.abs_diff(step.exponent);
        while tens > 0 && divisor > 0 && (divisor.is_multiple_of(2) || divisor.is_multiple_of(5)) {
            if divisor.is_multiple_of(2) {
                divisor /= 2;
            }
            if divisor.is_multiple_of(5) {
                divisor /= 5;
            }
            tens -= 1;
        }
        self.digits.is_multiple_of(divisor)
    }

    /// Whether a multiple of this step lies between two bounds, each exclusive or not.
    /// True where the numbers are too large to tell.
    pub(crate) const fn has_multiple_between(self, min: (Self, bool), max: (Self, bool)) -> bool {
        if let (Self { digits: 1, exponent: 0, .. }, (Self { exponent: 0, .. }, false)) =
            (self, min)
        {
            // With a step of 1, a whole lower bound is itself a multiple, so it only has to be
            // within the upper bound.
            return (min.0.compare(max.0) as i8) < !max.1 as i8;
        }
        let exponent = if min.0.exponent < self.exponent { min.0.exponent } else { self.exponent };
        let exponent = if max.0.exponent < exponent { max.0.exponent } else { exponent };
        match (self.in_units(exponent), min.0.in_units(exponent), max.0.in_units(exponent)) {
            (Some(step @ 1..), Some(low), Some(high)) => {
                (high - max.1 as i128).div_euclid(step) * step >= low + min.1 as i128
            }
            _ => true,
        }
    }

    const fn in_units(self, exponent: i32) -> Option<i128> {
        match scale(self.digits, self.exponent.abs_diff(exponent)) {
            Some(units) if units < 1 << 120 => {
                Some(if self.negative { -(units as i128) } else { units as i128 })
            }
            _ => None,
        }
    }
}

#[inline]
const fn scale(digits: u128, tens: u32) -> Option<u128> {
    match 10u128.checked_pow(tens) {
        Some(power) => digits.checked_mul(power),
        None if digits == 0 => Some(0),
        None => None,
    }
}

impl Piece<Number> {
    pub const fn write(self, out: &mut Text) {
        let Number { negative, digits, exponent } = self.0;
        if negative {
            out.push_ascii(b'-');
        }
        if exponent == 0 {
            return out.push_digits(digits, 1);
        }
        let places = exponent.unsigned_abs();
        if let Some(whole) = self.0.whole() {
            out.push_digits(whole, 1);
        } else if exponent < 0 && places <= 20 {
            out.push_digits(digits / 10u128.pow(places), 1);
            out.push(".");
            out.push_digits(digits % 10u128.pow(places), places as usize);
        } else {
            out.push_digits(digits, 1);
            say!(out, if exponent < 0 { "e-" } else { "e" }, places as u64);
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text: &mut Text = &mut Text::<[u8; 64]>::new();
        say!(text, *self);
        f.write_str(text.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(text: &str) -> Number {
        Number::parse(text).unwrap()
    }

    #[test]
    fn spellings_of_one_value_are_equal() {
        for text in ["500", "500.0", "5e2", "5E+2", "0.5e3", "50000e-2"] {
            assert_eq!(number(text).to_string(), "500", "{text}");
        }
        assert_eq!(number("-0").to_string(), "0");
        assert_eq!(number("-0.0250").to_string(), "-0.025");
    }

    #[test]
    fn order_is_exact() {
        let rising = [
            "-1e400",
            "-2",
            "-1.5",
            "0",
            "1e-400",
            "9007199254740992",
            "9007199254740993",
            "1e400",
        ];
        for (i, a) in rising.iter().enumerate() {
            for (j, b) in rising.iter().enumerate() {
                assert_eq!(number(a).compare(number(b)), i.cmp(&j), "{a} and {b}");
            }
        }
    }

    #[test]
    fn multiples_are_exact() {
        for (value, step, expected) in [
            ("0.3", "0.1", true),
            ("19.99", "0.01", true),
            ("19.995", "0.01", false),
            ("1e300", "8", true),
            ("1e300", "3", false),
            ("-15", "2.5", true),
            ("0", "1e300", true),
            ("1e-300", "0.1", false),
        ] {
            assert_eq!(number(value).is_multiple_of(number(step)), expected, "{value} by {step}");
        }
    }
}
