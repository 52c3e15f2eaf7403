use crate::json::Step;
use crate::rule::Rules;
use crate::shape::{Field, Link, Shape};
use crate::validate::Inspector;
use crate::{StructuredOutput, Targets};

/// Calls a macro with the indices and parameters of each tuple, of up to twelve.
#[doc(hidden)]
#[macro_export]
macro_rules! __tuples {
    ($each:ident) => {
        $crate::__tuples!($each [] 0 T0 1 T1 2 T2 3 T3 4 T4 5 T5 6 T6 7 T7 8 T8 9 T9 10 T10 11 T11);
    };
    ($each:ident $done:tt) => {};
    ($each:ident [$($done:tt)*] $index:tt $ty:ident $($later:tt)*) => {
        $each!($($done)* $index $ty);
        $crate::__tuples!($each [$($done)* $index $ty] $($later)*);
    };
}

macro_rules! tuple {
    ($($index:tt $ty:ident)*) => {
        impl<$($ty: StructuredOutput),*> StructuredOutput for ($($ty,)*) {
            const SHAPE: Link = Link::new(&Shape::tuple("tuple", &[$(Field::new(stringify!($index), $ty::SHAPE)),*]));

            fn inspect<I: Inspector>(&self, _: &Rules, inspector: &mut I) {
                $(inspector.at(Step::Index($index), |inspector| self.$index.inspect(&Rules::NONE, inspector));)*
            }
        }

        impl<P, $($ty: Targets<P>),*> Targets<P> for ($($ty,)*) {}
    };
}

__tuples!(tuple);
