//! The value of a numeric rule, from a constant expression of any numeric type.

use super::Number;

/// A bound or a step.
///
/// ```
/// use structout::manual::{Constant, Rules};
///
/// const PERCENT: Rules = Rules::NONE.min(Constant::integer(0)).max(Constant::float(99.5));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Constant {
    #[doc(hidden)]
    pub exact: Number,
    /// The bound as a float. Float values are compared with this, so that a value of `0.1` equals a
    /// bound of `0.1`.
    #[doc(hidden)]
    pub float: f64,
}

impl Constant {
    /// A whole number.
    pub const fn integer(value: i128) -> Self {
        Self { exact: Number::signed(value), float: value as f64 }
    }

    /// As [`integer`](Self::integer), which costs the const evaluator three more calls.
    pub(crate) const fn unsigned(value: u64) -> Self {
        let exact = Number { negative: false, digits: value as u128, exponent: 0 };
        Self { exact, float: value as f64 }
    }

    /// The shortest decimal that reads as `value`.
    pub const fn float(value: f64) -> Self {
        let bits = value.to_bits();
        let exact =
            shortest(value < 0.0, bits & ((1 << 52) - 1), (bits >> 52) as i32 & 0x7ff, 52, 1023);
        Self { exact, float: value }
    }

    const fn single(value: f32) -> Self {
        let bits = value.to_bits() as u64;
        let exact =
            shortest(value < 0.0, bits & ((1 << 23) - 1), (bits >> 23) as i32 & 0xff, 23, 127);
        let float = match 10u64.checked_pow(exact.exponent.unsigned_abs()) {
            Some(power) if exact.exponent < 0 => {
                (exact.digits as f64 / power as f64).copysign(value as f64)
            }
            _ => value as f64,
        };
        Self { exact, float }
    }

    /// The tighter of two lower bounds, or of two upper bounds.
    #[doc(hidden)]
    pub const fn tighter(self, other: Self, are_lower: bool) -> Self {
        if other.exact.compare(self.exact).is_gt() == are_lower { other } else { self }
    }

    /// Returns `cast`, which is the value as its own type. If that is no number, the type stays
    /// unknown, so the compiler reports `Numeric` once and not each cast that follows.
    #[doc(hidden)]
    pub const fn checked<T: Numeric<Itself = U>, U: Copy>(_: T, cast: U) -> U {
        cast
    }

    /// The caller casts the value to both `integer` and `float`, since a generic `const fn` cannot
    /// cast.
    #[doc(hidden)]
    pub const fn of<T: Numeric>(_: T, integer: i128, float: f64) -> Self {
        match T::CLASS {
            Class::Signed => Self::integer(integer),
            Class::Unsigned => Self { exact: Number::unsigned(integer as u128), float },
            Class::Single => Self::single(float as f32),
            Class::Double => Self::float(float),
        }
    }
}

/// The decimal with the fewest digits that is nearer to a binary float than to its neighbours.
const fn shortest(negative: bool, fraction: u64, biased: i32, bits: i32, bias: i32) -> Number {
    let (mantissa, mut twos) = match biased {
        0 if fraction == 0 => return Number::ZERO,
        0 => (fraction as u128, 1 - bias - bits),
        _ => ((fraction | 1 << bits) as u128, biased - bias - bits),
    };
    // Trade powers of two for powers of ten. Over 30 digits are kept, far more than are needed.
    let mut digits = mantissa;
    let mut exponent = 0;
    loop {
        while digits < 1 << 112 {
            digits *= 10;
            exponent -= 1;
        }
        if twos == 0 {
            break;
        }
        let shift = if twos.abs() > 8 { 8 } else { twos.abs() };
        digits = if twos > 0 { digits << shift } else { digits >> shift };
        twos -= shift * twos.signum();
        while digits >= 1 << 116 {
            digits /= 10;
            exponent += 1;
        }
    }
    // The neighbour below a power of two is half as far away.
    let slack = digits / mantissa / if fraction == 0 { 4 } else { 2 };
    let mut unit = 10u128.pow(36);
    loop {
        let rounded = (digits + unit / 2) / unit * unit;
        if rounded.abs_diff(digits) < slack - (slack >> 40) {
            return Number { negative, digits: rounded, exponent }.reduced();
        }
        unit /= 10;
    }
}

#[doc(hidden)]
pub enum Class {
    Signed,
    Unsigned,
    Single,
    Double,
}

/// A primitive number.
#[diagnostic::on_unimplemented(
    message = "the value of this rule must be a number, but it is a `{Self}`",
    label = "not a number",
    note = "for a `Decimal`, write the bound as a plain number, as in `range(min = 0.01)`",
    note = "to limit a date or any other value, replace the rule with #[structout(custom = check)], add `fn check(value: &{Self}) -> Result<(), String>`, and tell the model the limit in the doc comment",
    note = "if the rule is in another crate's attribute, #[structout(ignore(range))] leaves it to that crate"
)]
pub trait Numeric: Copy {
    #[doc(hidden)]
    const CLASS: Class;

    #[doc(hidden)]
    type Itself;
}

macro_rules! numeric {
    ($class:ident: $($ty:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Numeric for $ty {
            const CLASS: Class = Class::$class;
            type Itself = Self;
        }
    )*};
}

numeric!(Signed: i8 i16 i32 i64 i128 isize);
numeric!(Unsigned: u8 u16 u32 u64 u128 usize);
numeric!(Single: f32);
numeric!(Double: f64);

/// Makes a [`Constant`] of an expression of any numeric type.
#[doc(hidden)]
#[macro_export]
macro_rules! __constant {
    (@checked $value:expr) => {
        $crate::manual::Constant::checked($value, ($value) as _)
    };
    ($value:expr) => {
        $crate::manual::Constant::of(
            $crate::__constant!(@checked $value),
            $crate::__constant!(@checked $value) as ::core::primitive::i128,
            $crate::__constant!(@checked $value) as ::core::primitive::f64,
        )
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_are_written_as_they_were_typed() {
        for (value, text) in
            [(0.1, "0.1"), (-2.5, "-2.5"), (100.0, "100"), (1e-7, "0.0000001"), (1e300, "1e300")]
        {
            assert_eq!(Constant::float(value).exact.to_string(), text);
        }
        assert_eq!(Constant::single(0.1).exact.to_string(), "0.1");
        assert_eq!(Constant::single(-0.1).float, -0.1);
    }

    #[test]
    fn every_float_reads_back() {
        let mut bits = 1;
        let random = std::iter::repeat_with(|| {
            bits = crate::text::mix(bits, 1);
            bits
        });
        let edges = [f64::MAX, f64::MIN_POSITIVE, f64::EPSILON, 5e-324, 1e23].map(f64::to_bits);
        for bits in random.take(5000).chain(edges) {
            let double = f64::from_bits(bits);
            let single = f32::from_bits(bits as u32);
            if double.is_finite() {
                assert_eq!(Constant::float(double).exact.to_string().parse(), Ok(double));
            }
            if single.is_finite() {
                assert_eq!(Constant::single(single).exact.to_string().parse(), Ok(single));
            }
        }
    }
}
