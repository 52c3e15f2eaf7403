//! Calls a `custom` function on whatever part of a field it takes.

use std::fmt::Display;
use std::ops::Deref;

use super::Inspector;

/// A field that holds a `T`: itself, or inside any `Option`s and pointers. `Route` is inferred.
#[diagnostic::on_unimplemented(
    message = "this `custom` function takes a `&{T}`, but the value is a `{Self}`",
    label = "takes another type",
    note = "write it as fn(&{Self}) -> Result<(), E>, where E implements Display"
)]
pub trait Holds<T: ?Sized, Route> {
    /// The `T`, unless an `Option` on the way is `None`.
    fn held(&self) -> Option<&T>;
}

pub struct Itself;
pub struct InOption<Route>(Route);
pub struct Behind<Route>(Route);

#[diagnostic::do_not_recommend]
impl<T: ?Sized> Holds<T, Itself> for T {
    fn held(&self) -> Option<&T> {
        Some(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized, Route, U: Holds<T, Route>> Holds<T, InOption<Route>> for Option<U> {
    fn held(&self) -> Option<&T> {
        self.as_ref()?.held()
    }
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized, Route, U: Deref<Target: Holds<T, Route>>> Holds<T, Behind<Route>> for U {
    fn held(&self) -> Option<&T> {
        <U::Target as Holds<T, Route>>::held(self)
    }
}

/// Runs `check` on the part of `value` that it takes.
#[inline]
pub fn custom<T: ?Sized, E: Display, Route, V: Holds<T, Route> + ?Sized>(
    inspector: &mut impl Inspector,
    // `check` comes before `value`, so that `T` is inferred from it and a mismatch gets the message
    // of `Holds`.
    check: impl FnOnce(&T) -> Result<(), E>,
    value: &V,
) {
    if let Some(value) = value.held() {
        inspector.check(|| check(value));
    }
}

/// A list or a map, inside any `Option`s and pointers.
#[diagnostic::on_unimplemented(
    message = "`inner(custom = …)` needs a list or a map, but the value is a `{Self}`",
    label = "has no items",
    note = "put `custom` on the field itself to check the whole value"
)]
pub trait Items {
    /// An item of the list, or a value of the map.
    type Item;

    /// The number of items.
    fn size(&self) -> usize;

    /// Calls `inspect` on each item, under its index or key.
    fn each<I: Inspector>(&self, inspector: &mut I, inspect: impl Fn(&mut I, &Self::Item));
}
