//! Types that the derive names in place of a field's own. None of them is ever made.

use std::marker::PhantomData;

use serde::de::DeserializeOwned;

use super::leaf;
use crate::rule::Rules;
use crate::shape::{Kind, Link, Shape};
use crate::validate::Inspector;
use crate::{StructuredOutput, Targets};

/// A type that depends on a generic parameter, while the rest of its struct is checked.
pub enum Unknown {}

leaf!(Unknown, Shape::new("_", Kind::Unknown), |_, _, _| ());

/// The generic type `T` where it occurs inside itself.
pub struct Enclosing<T: ?Sized, const FAMILY: u64>(PhantomData<T>);

impl<T: StructuredOutput + ?Sized, const FAMILY: u64> StructuredOutput for Enclosing<T, FAMILY> {
    const SHAPE: Link =
        Link::new(&Shape::new("Self", Kind::Enclosing { family: FAMILY, link: || T::SHAPE }));

    fn inspect<I: Inspector>(&self, _: &Rules, _: &mut I) {}
}

/// A field that is written in JSON as `W` is.
pub struct Wire<W>(PhantomData<W>);

impl<W: StructuredOutput + DeserializeOwned> StructuredOutput for Wire<W> {
    const SHAPE: Link = Link::new(&Shape::wire::<W>("wire"));

    fn inspect<I: Inspector>(&self, _: &Rules, _: &mut I) {}
}

impl<W: Targets<P> + DeserializeOwned, P> Targets<P> for Wire<W> {}
