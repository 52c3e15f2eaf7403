//! Makes `cargo check` refuse a type where it cannot be read, with a message of ours.
//!
//! `cargo check` evaluates no constant in a generic function, so the refusal must be a bound. But a
//! bound that some type fails would have to be repeated by all generic code that calls `parse`.
//! [`Usable`] therefore holds for every type, and a type with an [`Obstacle`] only leads inference to
//! a proof that fails:
//!
//! 1. [`Inferred`] waits until the type is known.
//! 2. [`Admits`] leaves only the verdict [`Clear`] for most types, and for a type parameter. For a type
//!    with an obstacle it leaves [`Blocked`] too.
//! 3. [`Settled`] picks `Blocked` if the verdict is still open.
//! 4. [`Passes`] then asks for [`Explained`], which fails with the message.
//!
//! Without step 3 the same programs are refused, but as needing a type annotation. What no bound can
//! see, such as a quote in a generic type's argument, is still refused by `cargo build`.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, LinkedList, VecDeque};
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::Arc;

use crate::inference::Prefer;

/// What may keep a type from being read. The derive implements it where there can be something.
pub trait Obstacle {
    /// A [`Needs`] or a [`Borrows`].
    type Reason;
}

macro_rules! holders {
    ($([$($generics:tt)*] $ty:ty),* $(,)?) => {$(
        impl<T: Obstacle, $($generics)*> Obstacle for $ty {
            type Reason = T::Reason;
        }
    )*};
}

holders! {
    [] Option<T>, [] Box<T>, [] Rc<T>, [] Arc<T>,
    [] Vec<T>, [] VecDeque<T>, [] LinkedList<T>, [] Box<[T]>, [const N: usize] [T; N],
    [] BTreeSet<T>, [S] HashSet<T, S>, [K] BTreeMap<K, T>, [K, S] HashMap<K, T, S>,
}

/// The type needs what only a request has. `NEED` is a `shape::Need`.
pub enum Needs<const NEED: u8> {}

type NeedsSource = Needs<{ crate::shape::Need::Source as u8 }>;
type NeedsChoices = Needs<{ crate::shape::Need::Choices as u8 }>;

/// The type borrows from the text that it is read from, if `DOES` holds. `Fields` is the derive's
/// own type, which has the message.
pub struct Borrows<Fields, const DOES: bool>(PhantomData<Fields>);

/// Reading a whole value with no request.
pub enum Parsing {}

/// Filling in a partial with no request.
pub enum Streaming {}

/// Asking for a value with a request.
pub enum Requesting {}

/// A reason that rules out `Use`.
pub trait Hinders<Use> {}

impl Hinders<Parsing> for NeedsSource {}
impl Hinders<Parsing> for NeedsChoices {}
impl Hinders<Streaming> for NeedsSource {}
impl Hinders<Streaming> for NeedsChoices {}
impl<Fields> Hinders<Parsing> for Borrows<Fields, true> {}
impl<Fields> Hinders<Requesting> for Borrows<Fields, true> {}

/// Never holds. Each impl asks for a trait whose only job is its message.
pub trait Explained<T> {}

impl<T> Explained<T> for NeedsSource where Self: HasNoQuote<T> {}
impl<T> Explained<T> for NeedsChoices where Self: HasNoChoice<T> {}
impl<T, Fields: Explained<T>> Explained<T> for Borrows<Fields, true> {}

#[diagnostic::on_unimplemented(
    message = "`{T}` has a `quote` field, whose source is on the request",
    label = "this has no request",
    note = "read it with `request.parse(text)`, where `request` is a `Request::<{T}>::new(model).source(name, source)`",
    note = "for a stream use `Parser::for_request(&request)`, and for a batch `Reader::like(&api, &request)`"
)]
pub trait HasNoQuote<T> {}

#[diagnostic::on_unimplemented(
    message = "`{T}` has a `choice` field, whose values are on the request",
    label = "this has no request",
    note = "read it with `request.parse(text)`, where `request` is a `Request::<{T}>::new(model).choices(name, values)`",
    note = "for a stream use `Parser::for_request(&request)`, and for a batch `Reader::like(&api, &request)`"
)]
pub trait HasNoChoice<T> {}

/// Holds for every type, in generic code too, unless the compiler can see that the type cannot be
/// read here. `Proof` is always inferred.
pub trait Usable<Use, Proof> {}

impl<T: Inferred<Proof>, Use, Proof: Judges<T, Use>> Usable<Use, Proof> for T {}

/// Gives `Proof` its form once the type has no part that is still to be inferred.
pub trait Inferred<Proof> {}

/// A proof whose verdict is `V`.
pub struct Verdict<V>(PhantomData<V>);

/// Nothing hinders this.
pub enum Undecided {}

impl<T, V> Inferred<Verdict<V>> for T {}

// This never applies, but rustc cannot rule it out while `T` is a `Vec<_>`.
impl<T: Obstacle<Reason: Hinders<Undecided>>> Inferred<Undecided> for T {}

pub trait Judges<T, Use> {}

impl<T: Admits<Use, V>, Use, V> Judges<T, Use> for Verdict<V>
where
    Self: Settled,
    V: Passes<T>,
{
}

pub enum Clear {}
pub enum Blocked {}

pub trait Admits<Use, V> {}

impl<T, Use> Admits<Use, Clear> for T {}
impl<T: Obstacle<Reason: Hinders<Use>>, Use> Admits<Use, Blocked> for T {}

/// This is a trait of its own, as rustc would try its bound before `Admits` if they stood together.
pub trait Settled {}

impl<V> Settled for Verdict<V> where dyn Prefer<Blocked, Output = ()>: Prefer<V, Output = ()> {}

pub trait Passes<T> {}

impl<T> Passes<T> for Clear {}
impl<T: Obstacle<Reason: Explained<T>>> Passes<T> for Blocked {}

/// `str`, by way of the bound `T: Usable<Parsing, P>`.
///
/// A second type parameter would break `parse::<T>`, and an `impl Trait` has no name for a `where`
/// clause. So the bound comes with the type of an argument.
pub type Str<T, P> = <Gate<T> as Opens<P>>::Str;

pub struct Gate<T>(PhantomData<T>);

pub trait Opens<P> {
    type Str: ?Sized;
}

impl<T: Usable<Parsing, P>, P> Opens<P> for Gate<T> {
    type Str = str;
}

/// The bound `Gate<T>: Opens<Self>`, in a form that an `impl Trait` can state.
pub trait Proof<T>:
    Sized + Names<T, Gate = Gate<T>> + Names<T, Gate: Opens<Self, Str = str>>
{
}

impl<P, T> Proof<T> for P where Gate<T>: Opens<P, Str = str> {}

pub trait Names<T> {
    type Gate;
}

impl<P, T> Names<T> for P {
    type Gate = Gate<T>;
}
