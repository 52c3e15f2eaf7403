use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};

use crate::rule::Rules;
use crate::shape::{Kind, Shape};

/// Shows a collection to an inspector, in the way that its layout allows.
macro_rules! show {
    (contiguous, $items:ident, $rules:ident, $inspector:ident) => {
        $inspector.slice($items, $rules)
    };
    (ordered, $items:ident, $rules:ident, $inspector:ident) => {
        $inspector.list($items.iter(), true, $rules)
    };
    (unordered, $items:ident, $rules:ident, $inspector:ident) => {
        $inspector.list($items.iter(), false, $rules)
    };
}
pub(super) use show;

/// Implements the traits for a collection of `T`.
macro_rules! list {
    ([$($generics:tt)*] $ty:ty, $shape:expr, $layout:ident $(, clone: $clone:expr)?) => {
        impl<T: $crate::StructuredOutput, $($generics)*> $crate::StructuredOutput for $ty {
            const SHAPE: $crate::shape::Link = $crate::shape::Link::new(&$shape);

            $(const CLONE: Option<$crate::output::Cloner<Self>> = match T::CLONE {
                Some(_) => Some($clone),
                None => None,
            };)?

            #[inline]
            fn inspect<I: $crate::validate::Inspector>(&self, rules: &$crate::rule::Rules, inspector: &mut I) {
                $crate::types::collections::show!($layout, self, rules, inspector);
            }
        }

        impl<P, T: $crate::Targets<P>, $($generics)*> $crate::Targets<P> for $ty {}

        #[diagnostic::do_not_recommend]
        impl<T, $($generics)*> $crate::validate::custom::Items for $ty {
            type Item = T;

            fn size(&self) -> usize {
                self.len()
            }

            fn each<I: $crate::validate::Inspector>(&self, inspector: &mut I, inspect: impl Fn(&mut I, &T)) {
                for (index, item) in self.iter().enumerate() {
                    inspector.at($crate::json::Step::Index(index), |inspector| inspect(inspector, item));
                }
            }
        }
    };
}

/// Implements the traits for a map from `K` to `V`.
macro_rules! map {
    ([$($generics:tt)*] $ty:ty, $name:literal, keeps_order: $keeps_order:literal) => {
        impl<K: $crate::StructuredOutput, V: $crate::StructuredOutput, $($generics)*> $crate::StructuredOutput for $ty {
            const SHAPE: $crate::shape::Link = {
                use $crate::shape::{Field, Kind, Link, Shape};
                Link::new(&Shape {
                    keeps_order: $keeps_order,
                    ..Shape::new(
                        $name,
                        Kind::Map(Link::new(
                            &Shape::entry(&[Field::new("key", K::SHAPE), Field::new("value", V::SHAPE)]),
                        )),
                    )
                })
            };

            fn inspect<I: $crate::validate::Inspector>(&self, rules: &$crate::rule::Rules, inspector: &mut I) {
                inspector.map(self.iter(), rules);
            }
        }

        impl<P, K: $crate::Targets<P>, V: $crate::Targets<P>, $($generics)*> $crate::Targets<P> for $ty {}

        #[diagnostic::do_not_recommend]
        impl<K: $crate::StructuredOutput, V, $($generics)*> $crate::validate::custom::Items for $ty {
            type Item = V;

            fn size(&self) -> usize {
                self.len()
            }

            fn each<I: $crate::validate::Inspector>(&self, inspector: &mut I, inspect: impl Fn(&mut I, &V)) {
                for (index, (key, value)) in self.iter().enumerate() {
                    inspector.entry(index, key, |inspector| inspect(inspector, value));
                }
            }
        }
    };
}

#[cfg(feature = "indexmap")]
pub(super) use {list, map};

pub(super) const fn set(name: &'static str, item: crate::shape::Link) -> Shape {
    Shape::new(name, Kind::Set(item)).rules(const { &Rules::NONE.unique() })
}

/// Marks a collection whose items have an order of their own.
const fn sorted(shape: Shape) -> Shape {
    Shape { keeps_order: false, ..shape }
}

list!([][T], Shape::new("slice", Kind::List(T::SHAPE)), contiguous);
list!([] Vec<T>, Shape::new("Vec", Kind::List(T::SHAPE)), contiguous,
    clone: |items| Box::new(items.iter().filter_map(crate::output::cloned).collect()));
list!([] VecDeque<T>, Shape::new("VecDeque", Kind::List(T::SHAPE)), ordered);
list!([] LinkedList<T>, Shape::new("LinkedList", Kind::List(T::SHAPE)), ordered);
list!([] BinaryHeap<T>, sorted(Shape::new("BinaryHeap", Kind::List(T::SHAPE))), unordered);
list!([const N: usize] [T; N], Shape::new("array", Kind::List(T::SHAPE)).rules(&Rules::NONE.min_length(N).max_length(N)), contiguous);
list!([] BTreeSet<T>, sorted(set("BTreeSet", T::SHAPE)), unordered);
list!([S] HashSet<T, S>, sorted(set("HashSet", T::SHAPE)), unordered);

map!([] BTreeMap<K, V>, "BTreeMap", keeps_order: false);
map!([S] HashMap<K, V, S>, "HashMap", keeps_order: false);
