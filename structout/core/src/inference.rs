//! Gives an inferred type a default, which Rust has no syntax for.

/// Holds for every `T`, and settles a `T` that is not yet inferred.
///
/// With the bound `dyn Prefer<D, Output = ()>: Prefer<T, Output = ()>`, rustc tries the trait
/// object's own `D` for `T` before it tries the blanket impl. A compiler with no such preference
/// takes the same bound, and asks for `T` to be named.
pub trait Prefer<T> {
    /// The preference holds only where an associated type is looked up.
    type Output;
}

impl<Any: ?Sized, T> Prefer<T> for Any {
    type Output = ();
}
