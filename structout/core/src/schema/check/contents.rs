//! Finds the shapes inside a type that has none, such as a foreign container behind an alias.
//!
//! A derive sees only the alias. But the compiler knows what the type iterates over or dereferences
//! to, and a path such as `Item<Target<Root<T>>>` names that.

use std::marker::PhantomData;
use std::ops::Deref;

use crate::StructuredOutput;
use crate::shape::Link;

/// A path from a type to one whose values it holds.
pub trait Path {
    type End: ?Sized;
}

pub struct Root<T: ?Sized>(PhantomData<T>);
pub struct Item<P>(PhantomData<P>);
pub struct Target<P>(PhantomData<P>);
pub struct Key<P>(PhantomData<P>);
pub struct Value<P>(PhantomData<P>);

impl<T: ?Sized> Path for Root<T> {
    type End = T;
}

impl<P: Path<End: IntoIterator>> Path for Item<P> {
    type End = <P::End as IntoIterator>::Item;
}

impl<P: Path<End: Deref>> Path for Target<P> {
    type End = <P::End as Deref>::Target;
}

impl<K, V, P: Path<End: IntoIterator<Item = (K, V)>>> Path for Key<P> {
    type End = K;
}

impl<K, V, P: Path<End: IntoIterator<Item = (K, V)>>> Path for Value<P> {
    type End = V;
}

/// The shape at the end of a path. As with `Maybe`, Rust falls back on [`NoShape`] if the path leads
/// nowhere, or to a type with no shape.
pub struct ShapeAt<P>(PhantomData<P>);

impl<P: Path<End: StructuredOutput>> ShapeAt<P> {
    pub const LINK: Option<Link> = Some(<P::End as StructuredOutput>::SHAPE);
}

pub trait NoShape {
    const LINK: Option<Link> = None;
}

impl<P> NoShape for ShapeAt<P> {}
