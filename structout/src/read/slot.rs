//! Lends an answer to the checks of its request.
//!
//! A check is stored with no type, and `dyn Any` cannot carry the value to it: `Request::check` knows
//! that the output is `'static`, but the code that decodes a response does not.

use std::any::TypeId;
use std::marker::PhantomData;
use std::ptr::NonNull;

/// A `&mut Option<T>` with no `T`.
pub(crate) struct Slot<'a> {
    place: NonNull<()>,
    /// The id of `T`, with any lifetime in it taken as `'static`.
    id: TypeId,
    borrow: PhantomData<&'a mut ()>,
}

impl<'a> Slot<'a> {
    /// `T` must be the output of the request whose checks get this.
    pub(crate) fn new<T>(place: &'a mut Option<T>) -> Self {
        Self { place: NonNull::from(place).cast(), id: typeid::of::<T>(), borrow: PhantomData }
    }

    #[allow(unsafe_code)]
    pub(super) fn get<T: 'static>(&mut self) -> &mut Option<T> {
        assert_eq!(self.id, TypeId::of::<T>(), "a request's checks are for its output");
        // SAFETY: the ids show that the types differ at most in lifetimes. They do not differ in
        // those either, as `Request` is invariant in its output and took the check for this `T`.
        unsafe { self.place.cast().as_mut() }
    }
}
