//! The partial of a type that does not derive `Streamable`.

use std::fmt::{self, Debug};
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};
use structout_core::maybe::{Maybe, read_faithfully};
use structout_core::rule::Rules;
use structout_core::shape::{Link, Own, Redebug, Reserialize, Showing};
use structout_core::validate::Inspector;

use super::ended::Written;
use super::streamable::{Edit, Streamable};
use super::view::View;
use crate::read::guide::Pass;
use crate::read::table::Guard;
use crate::{__root, StructuredOutput};

/// A value that appears in a [`Partial`](crate::Partial) all at once, as its type does not derive
/// [`Streamable`]. It dereferences to that value, which is not validated yet.
///
/// ```
/// use structout::{Streamable, StructuredOutput, stream::Parser};
///
/// #[derive(StructuredOutput, Streamable)]
/// struct Ticket { level: Level }
///
/// #[derive(Debug, PartialEq, serde::Deserialize, StructuredOutput)]
/// enum Level { Low, High }
///
/// let mut parser = Parser::<Ticket>::new();
/// parser.push(br#"{"level":"High""#)?;
/// assert_eq!(parser.partial().level.as_deref(), Some(&Level::High));
/// # Ok::<(), structout::Error>(())
/// ```
pub struct Whole<T> {
    value: Arc<T>,
    written: Arc<Written>,
    showing: Showing,
}

impl<T> Whole<T> {
    fn view(&self) -> View<'_> {
        View::Written(&self.written).guarded(self.showing)
    }
}

impl<T> Deref for Whole<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> Clone for Whole<T> {
    fn clone(&self) -> Self {
        Self { value: self.value.clone(), written: self.written.clone(), showing: self.showing }
    }
}

impl<T> Debug for Whole<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}

impl<T> Serialize for Whole<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.view().serialize(serializer)
    }
}

/// Tells a derive whether a type is [`Streamable`], in the way that [`Maybe`] does for other traits.
#[doc(hidden)]
pub struct MaybeStreamable<T>(PhantomData<T>);

#[doc(hidden)]
impl<T: Streamable> MaybeStreamable<T> {
    pub const STREAMS: bool = true;
}

#[doc(hidden)]
pub trait NotStreamable {
    const STREAMS: bool = false;
}

impl<T> NotStreamable for MaybeStreamable<T> {}

/// The type of a field, with which traits it has. A derive learns those only as constants.
pub struct Nested<T, const STREAMS: bool, const SERIALIZES: bool, const DEBUGS: bool>(
    PhantomData<fn() -> T>,
);

/// The type that streams in place of a [`Nested`].
pub trait Select {
    /// The nested type itself, if it can be streamed.
    type Type;
}

impl<T, const S: bool, const D: bool> Select for Nested<T, true, S, D> {
    type Type = T;
}

impl<T, const S: bool, const D: bool> Select for Nested<T, false, S, D> {
    type Type = Self;
}

impl<T, const S: bool, const D: bool> Clone for Nested<T, false, S, D> {
    fn clone(&self) -> Self {
        Self(PhantomData)
    }
}

impl<T: StructuredOutput, const S: bool, const D: bool> StructuredOutput
    for Nested<T, false, S, D>
{
    const SHAPE: Link = T::SHAPE;

    fn inspect<I: Inspector>(&self, _: &Rules, _: &mut I) {}
}

/// Says whether a type has a trait.
pub enum Has<const TRAIT: bool> {}

pub trait Serializing<T> {
    const FUNCTION: Option<Reserialize> = None;
}

impl<T> Serializing<T> for Has<false> {}

impl<T: Serialize + StructuredOutput + DeserializeOwned> Serializing<T> for Has<true> {
    const FUNCTION: Option<Reserialize> = Maybe::<T>::RESERIALIZE;
}

pub trait Debugging<T> {
    const FUNCTION: Option<Redebug> = None;
}

impl<T> Debugging<T> for Has<false> {}

impl<T: Debug + StructuredOutput + DeserializeOwned> Debugging<T> for Has<true> {
    const FUNCTION: Option<Redebug> = Maybe::<T>::REDEBUG;
}

#[diagnostic::do_not_recommend]
impl<T, const S: bool, const D: bool> Streamable for Nested<T, false, S, D>
where
    T: StructuredOutput + DeserializeOwned,
    Has<S>: Serializing<T>,
    Has<D>: Debugging<T>,
{
    type Partial = Whole<T>;

    __root!();

    fn start(edit: Edit<'_>) -> Option<Whole<T>> {
        let Edit::End(written) = edit else { return None };
        let written = Arc::new(written());
        let value = read_faithfully(written.plain(Pass::Quick)?.root())?;
        let reserialize = <Has<S> as Serializing<T>>::FUNCTION;
        let redebug = <Has<D> as Debugging<T>>::FUNCTION;
        let showing = with_parts(Showing::new(S, reserialize, D, redebug), T::SHAPE);
        Some(Whole { value: Arc::new(value), written, showing })
    }

    fn update(_: &mut Whole<T>, _: &[usize], _: Edit<'_>) {}

    fn duplicate(whole: &Whole<T>) -> Whole<T> {
        whole.clone()
    }

    fn view(whole: &Whole<T>) -> View<'_> {
        whole.view()
    }
}

/// A type with no impl of its own is shown as its JSON, unless a part of it may have something to hide.
fn with_parts(mut showing: Showing, link: Link) -> Showing {
    let conceals = Guard::of(link).conceals;
    if !showing.serialize.may_exist() && conceals {
        showing.serialize = Own::Unknown;
    }
    let has_own_parts = || link.reachable().skip(1).any(|shape| shape.showing.is_some());
    if !showing.debug.may_exist() && (conceals || has_own_parts()) {
        showing.debug = Own::Unknown;
    }
    showing
}
