use crate::rule::Rules;
use crate::shape::{Field, Link, Shape};
use crate::validate::{Inspector, Step};
use crate::{StructuredOutput, Targets};

/// Implements the traits for the tuple of the first list, and then for each longer one.
macro_rules! tuples {
    ([$($index:tt $ty:ident)*] $($next_index:tt $next:ident $($later:tt)*)?) => {
        #[diagnostic::do_not_recommend]
        impl<$($ty: StructuredOutput),*> StructuredOutput for ($($ty,)*) {
            const SHAPE: Link = Link::new(&Shape::tuple("tuple", &[$(Field::new(stringify!($index), $ty::SHAPE)),*]));

            fn inspect<I: Inspector>(&self, _: &Rules, inspector: &mut I) {
                $(inspector.at(Step::Index($index), |inspector| self.$index.inspect(&Rules::NONE, inspector));)*
            }
        }

        #[diagnostic::do_not_recommend]
        impl<P, $($ty: Targets<P>),*> Targets<P> for ($($ty,)*) {}

        tuples!(@next [$($index $ty)*] $($next_index $next $($later)*)?);
    };
    (@next $done:tt) => {};
    (@next [$($done:tt)*] $index:tt $ty:ident $($later:tt)*) => {
        tuples!([$($done)* $index $ty] $($later)*);
    };
}

tuples!([0 T0] 1 T1 2 T2 3 T3 4 T4 5 T5 6 T6 7 T7 8 T8 9 T9 10 T10 11 T11);
