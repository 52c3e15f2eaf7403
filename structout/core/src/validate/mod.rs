//! Checks a value against its rules.
//!
//! A type's `inspect` shows each of its parts to an [`Inspector`]. The [`Validator`] is the one
//! that applies rules. Another takes a value's fingerprint, for `unique`, and a third counts entries.

mod census;
pub mod comparison;
pub mod custom;
mod discretion;
mod fingerprint;
mod validator;
mod violation;

use std::fmt::Display;
use std::hash::Hash;

pub use self::census::Census;
pub use self::discretion::logged_pointer;
pub use self::fingerprint::{Fingerprint, repeats};
pub use self::validator::Validator;
pub use self::violation::{Rule, Violation, Violations};
use crate::StructuredOutput;
use crate::json::Step;
use crate::rule::{Number, Rules};
use crate::sealed::Sealed;

/// What [`StructuredOutput::inspect`] shows a value to. This crate alone implements it.
pub trait Inspector: Sealed + Sized {
    /// Runs a check of your own, and reports its error as a violation here.
    fn check<E: Display>(&mut self, check: impl FnOnce() -> Result<(), E>);

    /// Shows a value that no rule applies to, so that `unique` can compare it.
    fn opaque<T: Hash + ?Sized>(&mut self, value: &T);

    /// Stands for a value that was converted from its wire form, and so cannot be compared.
    #[doc(hidden)]
    fn converted(&mut self);

    /// Shows a value that was converted from JSON of its own type, and so may differ from it.
    #[doc(hidden)]
    #[inline]
    fn reread(&mut self, inspect: impl FnOnce(&mut Self)) {
        inspect(self);
    }

    /// Stands for the `None` of a field that must have a value.
    #[doc(hidden)]
    #[inline]
    fn missing(&mut self) {}

    #[doc(hidden)]
    fn number(&mut self, value: Number, rules: &Rules);

    #[doc(hidden)]
    fn float<F: Float>(&mut self, value: F, rules: &Rules);

    #[doc(hidden)]
    fn text(&mut self, value: &str, rules: &Rules);

    /// `ordered` is false where the items need not come in the order in which they were read.
    #[doc(hidden)]
    fn list<'a, T: StructuredOutput + 'a>(
        &mut self,
        items: impl ExactSizeIterator<Item = &'a T> + Clone,
        ordered: bool,
        rules: &Rules,
    );

    /// As `list`. An iterator would be several more functions to compile for each type of item.
    #[doc(hidden)]
    #[inline]
    fn slice<T: StructuredOutput>(&mut self, items: &[T], rules: &Rules) {
        self.list(items.iter(), true, rules);
    }

    #[doc(hidden)]
    fn map<'a, K, V>(
        &mut self,
        entries: impl ExactSizeIterator<Item = (&'a K, &'a V)>,
        rules: &Rules,
    ) where
        K: StructuredOutput + 'a,
        V: StructuredOutput + 'a;

    /// Starts a part of the value, and returns a mark for `leave`.
    #[doc(hidden)]
    fn enter(&mut self, step: Step<'_>) -> usize;

    #[doc(hidden)]
    fn leave(&mut self, mark: usize, step: Step<'_>);

    #[doc(hidden)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn field<T: StructuredOutput + ?Sized>(&mut self, key: &str, value: &T, rules: &Rules) {
        let mark = self.enter_field(key);
        value.inspect(rules, self);
        self.leave_field(mark, key);
    }

    /// The derive calls this and `leave_field`, as a closure for each field would be slow to compile.
    #[doc(hidden)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn enter_field(&mut self, key: &str) -> usize {
        self.enter(Step::Key(key))
    }

    #[doc(hidden)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn leave_field(&mut self, mark: usize, key: &str) {
        self.leave(mark, Step::Key(key));
    }

    #[doc(hidden)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn at(&mut self, step: Step<'_>, inspect: impl FnOnce(&mut Self)) {
        let mark = self.enter(step);
        inspect(self);
        self.leave(mark, step);
    }

    #[doc(hidden)]
    fn entry<K: StructuredOutput>(
        &mut self,
        index: usize,
        _key: &K,
        inspect: impl FnOnce(&mut Self),
    ) {
        self.at(Step::Index(index), inspect);
    }

    #[doc(hidden)]
    #[inline]
    fn under(&mut self, key: &str, inspect: impl FnOnce(&mut Self)) {
        self.at(Step::Key(key), inspect);
    }

    #[doc(hidden)]
    #[inline]
    fn variant(&mut self, name: &str) {
        self.text(name, &Rules::NONE);
    }

    /// Shows a newtype's value with its own rules, and again with those of the field that holds the
    /// newtype.
    #[doc(hidden)]
    #[inline]
    fn newtype<T: ?Sized>(
        &mut self,
        value: &T,
        outer: &Rules,
        own: &Rules,
        inspect: impl Fn(&T, &Rules, &mut Self),
    ) {
        inspect(value, own, self);
        if !outer.is_empty() {
            inspect(value, outer, self);
        }
    }
}

/// `f32` and `f64`.
pub trait Float: Copy + Into<f64> + std::fmt::LowerExp {
    /// The nearest value of this type.
    fn round_to_self(value: f64) -> f64;
}

impl Float for f32 {
    #[inline]
    fn round_to_self(value: f64) -> f64 {
        (value as f32).into()
    }
}

impl Float for f64 {
    #[inline]
    fn round_to_self(value: f64) -> f64 {
        value
    }
}
