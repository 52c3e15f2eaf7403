//! The rules that a field can carry, as constant data.

mod constant;
mod constraint;
mod demand;
mod format;
mod number;
mod pattern;

pub use self::constant::Constant;
pub use self::constraint::{Constraint, Constraints, Keyword, Layers};
pub use self::demand::{Demand, Unit};
pub use self::format::Format;
pub use self::number::Number;
pub use self::pattern::{Matcher, Pattern, Syntax};
use crate::text::{each, mix, mix_text};

/// Defines builder methods that each set one field.
macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident($($argument:ident: $ty:ty)?) => $field:ident = $value:expr;)*) => {$(
        $(#[$doc])*
        pub const fn $name(mut self $(, $argument: $ty)?) -> Self {
            self.$field = $value;
            self
        }
    )*};
}
pub(crate) use setters;

/// What a value must obey beyond its type: the constant form of `#[structout(range(…), …)]`.
///
/// ```
/// use structout::manual::Rules;
///
/// const TAGS: Rules = Rules::NONE.max_length(5).unique().inner(&Rules::NONE.min_length(1));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    #[doc(hidden)]
    pub min: Option<Constant>,
    #[doc(hidden)]
    pub exclusive_min: Option<Constant>,
    #[doc(hidden)]
    pub max: Option<Constant>,
    #[doc(hidden)]
    pub exclusive_max: Option<Constant>,
    #[doc(hidden)]
    pub multiple_of: Option<Constant>,
    #[doc(hidden)]
    pub min_length: Option<Constant>,
    #[doc(hidden)]
    pub max_length: Option<Constant>,
    #[doc(hidden)]
    pub pattern: Option<&'static Pattern>,
    #[doc(hidden)]
    pub format: Option<Format>,
    /// The name of a list of values that a request gives.
    #[doc(hidden)]
    pub choice: Option<&'static str>,
    /// The only numbers that a run-time schema allows.
    #[doc(hidden)]
    pub numbers: &'static [Number],
    #[doc(hidden)]
    pub unique: bool,
    #[doc(hidden)]
    pub inner: Option<&'static Rules>,
    pub(crate) enforced: bool,
    /// The bounds are those of an integer type, and no rule of the user's.
    pub(crate) is_of_width: bool,
    #[doc(hidden)]
    pub demands: &'static [Demand],
    /// The keys of the rules that came from another crate's attribute, which `ignore` can leave out.
    #[doc(hidden)]
    pub foreign: &'static [&'static str],
    /// The keys in `foreign` that come from garde or validator. These rules also hold for a value
    /// after its conversion.
    pub(crate) on_value: &'static [&'static str],
    /// The key of a rule whose meaning the derive took from the number of `Option`s that are
    /// spelled around the value, with that number. A type alias can hide more.
    pub(crate) spelled_options: Option<(&'static str, usize)>,
}

impl Rules {
    /// No rule at all.
    pub const NONE: Self = Self {
        min: None,
        exclusive_min: None,
        max: None,
        exclusive_max: None,
        multiple_of: None,
        min_length: None,
        max_length: None,
        pattern: None,
        format: None,
        choice: None,
        numbers: &[],
        unique: false,
        inner: None,
        enforced: false,
        is_of_width: false,
        demands: &[],
        foreign: &[],
        on_value: &[],
        spelled_options: None,
    };

    setters! {
        /// A number must be at least `bound`.
        min(bound: Constant) => min = Some(bound);
        /// A number must be greater than `bound`.
        exclusive_min(bound: Constant) => exclusive_min = Some(bound);
        /// A number must be at most `bound`.
        max(bound: Constant) => max = Some(bound);
        /// A number must be less than `bound`.
        exclusive_max(bound: Constant) => exclusive_max = Some(bound);
        /// A number must be a whole multiple of `step`.
        multiple_of(step: Constant) => multiple_of = Some(step);
    }

    /// A string must have at least so many code points, or a list so many items.
    pub const fn min_length(self, length: usize) -> Self {
        self.length_min(Constant::integer(length as i128))
    }

    /// A string must have at most so many code points, or a list so many items.
    pub const fn max_length(self, length: usize) -> Self {
        self.length_max(Constant::integer(length as i128))
    }

    setters! {
        /// A string must match what [`pattern!`](crate::manual::pattern) has made.
        pattern(pattern: &'static Pattern) => pattern = Some(pattern);
        /// A string must have the named format, such as `"date"`.
        format(name: &'static str) => format = Some(Format::named(name));
        /// The items of a list must differ.
        unique() => unique = true;
        /// Each item of a list, or value of a map, must obey `rules`.
        inner(rules: &'static Rules) => inner = Some(rules);
    }

    #[inline]
    #[doc(hidden)]
    pub const fn is_empty(&self) -> bool {
        matches!(
            self,
            Self {
                min: None,
                exclusive_min: None,
                max: None,
                exclusive_max: None,
                multiple_of: None,
                min_length: None,
                max_length: None,
                pattern: None,
                format: None,
                choice: None,
                numbers: [],
                unique: false,
                inner: None,
                enforced: _,
                demands: [],
                foreign: _,
                on_value: _,
                is_of_width: _,
                spelled_options: _
            }
        )
    }

    #[inline]
    #[doc(hidden)]
    pub const fn for_items(&self) -> &'static Rules {
        match self.inner {
            Some(rules) => rules,
            None => &Self::NONE,
        }
    }

    #[doc(hidden)]
    pub const fn has_choice(&self) -> bool {
        self.choice.is_some() || matches!(self.inner, Some(inner) if inner.has_choice())
    }

    #[doc(hidden)]
    pub const fn has_quote(&self) -> bool {
        each!(demand in self.demands => {
            if let Demand::Quote(_) = demand {
                return true;
            }
        });
        matches!(self.inner, Some(inner) if inner.has_quote())
    }

    /// The names of the sources that the string itself must occur in.
    #[doc(hidden)]
    pub fn quoted_sources(&self) -> impl Iterator<Item = &'static str> + use<> {
        let name =
            |demand: &Demand| if let Demand::Quote(name) = *demand { Some(name) } else { None };
        self.demands.iter().filter_map(name)
    }

    pub(crate) const fn mix_into(&self, mut hash: u64) -> u64 {
        let Self {
            min,
            exclusive_min,
            max,
            exclusive_max,
            multiple_of,
            min_length,
            max_length,
            pattern,
            format,
            choice,
            unique,
            inner,
            demands,
            // Only run-time shapes have `numbers`, and their ids come from their arena and not from
            // this hash.
            numbers: _,
            // Only the derive sets the fields below, and they are the same for all instances of a
            // type.
            enforced: _,
            foreign: _,
            on_value: _,
            is_of_width: _,
            spelled_options: _,
        } = *self;
        each!(value in &[min, exclusive_min, max, exclusive_max, multiple_of, min_length, max_length] => {
            hash = match value {
                Some(value) => mix(mix(hash, value.float.to_bits()), value.exact.digits as u64),
                None => mix(hash, unique as u64),
            };
        });
        if let Some(pattern) = pattern {
            hash = mix_text(hash, pattern.source);
        }
        if let Some(format) = format {
            hash = mix_text(hash, format.name);
        }
        if let Some(name) = choice {
            hash = mix_text(hash, name);
        }
        each!(demand in demands => {
            hash = demand.mix_into(hash);
        });
        match inner {
            Some(inner) => inner.mix_into(hash),
            None => hash,
        }
    }
}

/// What only the derive can use.
#[doc(hidden)]
impl Rules {
    setters! {
        length_min(length: Constant) => min_length = Some(length);
        length_max(length: Constant) => max_length = Some(length);
        min_u64(bound: u64) => min = Some(Constant::unsigned(bound));
        exclusive_min_u64(bound: u64) => exclusive_min = Some(Constant::unsigned(bound));
        max_u64(bound: u64) => max = Some(Constant::unsigned(bound));
        exclusive_max_u64(bound: u64) => exclusive_max = Some(Constant::unsigned(bound));
        multiple_of_u64(bound: u64) => multiple_of = Some(Constant::unsigned(bound));
        length_min_u64(bound: u64) => min_length = Some(Constant::unsigned(bound));
        length_max_u64(bound: u64) => max_length = Some(Constant::unsigned(bound));
        choice(name: &'static str) => choice = Some(name);
        enforced() => enforced = true;
        demands(demands: &'static [Demand]) => demands = demands;
        foreign(keys: &'static [&'static str]) => foreign = keys;
        on_value(keys: &'static [&'static str]) => on_value = keys;
        spelled_options(count: (&'static str, usize)) => spelled_options = Some(count);
    }
}
