//! Types that hold others.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

use super::streamable::{Edit, Streamable, edit as edit_slot};
use super::view::{Items, View};
use crate::{__root, streamable_like};

#[diagnostic::do_not_recommend]
impl<T: Streamable> Streamable for Option<T> {
    type Partial = Option<T::Partial>;

    __root!();

    #[inline]
    fn start(edit: Edit<'_>) -> Option<Self::Partial> {
        match edit {
            Edit::Scalar("null") => Some(None),
            Edit::Cleared => T::start(Edit::Scalar("null")).map(Some),
            // A null has been placed already.
            Edit::End(written) => T::start(edit).filter(|_| &*written().text != "null").map(Some),
            _ => T::start(edit).map(Some),
        }
    }

    #[inline]
    fn update(partial: &mut Self::Partial, path: &[usize], edit: Edit<'_>) {
        if let Some(partial) = partial {
            T::update(partial, path, edit);
        }
    }

    fn duplicate(partial: &Self::Partial) -> Self::Partial {
        partial.as_ref().map(T::duplicate)
    }

    fn view(partial: &Self::Partial) -> View<'_> {
        View::Optional(partial.as_ref().map(|partial| Box::new(T::view(partial))))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Streamable> Streamable for Box<T> {
    type Partial = Box<T::Partial>;

    __root!();

    #[inline]
    fn start(edit: Edit<'_>) -> Option<Self::Partial> {
        T::start(edit).map(Box::new)
    }

    #[inline]
    fn update(partial: &mut Self::Partial, path: &[usize], edit: Edit<'_>) {
        T::update(partial, path, edit);
    }

    fn duplicate(partial: &Self::Partial) -> Self::Partial {
        Box::new(T::duplicate(partial))
    }

    fn view(partial: &Self::Partial) -> View<'_> {
        T::view(partial)
    }
}

macro_rules! pointers {
    ($($ty:ty $(: $bound:ident)?),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Streamable $(+ $bound)?> Streamable for $ty {
            streamable_like!(@plain Box<T>);
        }
    )*};
}

pointers!(&T, Rc<T>, Arc<T>, Cow<'_, T>: Clone);

#[diagnostic::do_not_recommend]
impl<T: Streamable> Streamable for Vec<T> {
    type Partial = Vec<T::Partial>;

    __root!(blank);

    #[inline]
    fn start(edit: Edit<'_>) -> Option<Self::Partial> {
        matches!(edit, Edit::Open).then(Vec::new)
    }

    #[inline]
    fn update(items: &mut Self::Partial, path: &[usize], edit: Edit<'_>) {
        let [_, path @ ..] = path else { return };
        if let Some(item) = edit.begins_at(path).then(|| T::start(edit)).flatten() {
            items.push(item);
        } else if let Some(last) = items.last_mut() {
            T::update(last, path, edit);
        }
    }

    fn duplicate(items: &Self::Partial) -> Self::Partial {
        items.iter().map(T::duplicate).collect()
    }

    fn view(items: &Self::Partial) -> View<'_> {
        View::List(Items::new(items, T::view))
    }
}

macro_rules! list {
    ($([$($generics:tt)*] $ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: $crate::Streamable $($generics)*> $crate::Streamable for $ty {
            $crate::streamable_like!(@plain Vec<T>);
        }
    )*};
}

list!([] VecDeque<T>, [] LinkedList<T>, [] BinaryHeap<T>, [] BTreeSet<T>, [, S] HashSet<T, S>, [, const N: usize] [T; N]);
list!([] &[T], [] Box<[T]>, [] Rc<[T]>, [] Arc<[T]>, [+ Clone] Cow<'_, [T]>);

#[diagnostic::do_not_recommend]
impl<K: Streamable, V: Streamable> Streamable for BTreeMap<K, V> {
    type Partial = Vec<(Option<K::Partial>, Option<V::Partial>)>;

    __root!(blank);

    fn start(edit: Edit<'_>) -> Option<Self::Partial> {
        <Vec<(K, V)>>::start(edit)
    }

    fn update(entries: &mut Self::Partial, path: &[usize], edit: Edit<'_>) {
        <Vec<(K, V)>>::update(entries, path, edit);
    }

    fn duplicate(entries: &Self::Partial) -> Self::Partial {
        <Vec<(K, V)>>::duplicate(entries)
    }

    fn view(entries: &Self::Partial) -> View<'_> {
        View::Map(Items::new(entries, <(K, V)>::view))
    }
}

macro_rules! map {
    ($ty:ty) => {
        #[diagnostic::do_not_recommend]
        impl<K: $crate::Streamable, V: $crate::Streamable, S> $crate::Streamable for $ty {
            $crate::streamable_like!(@plain ::std::collections::BTreeMap<K, V>);
        }
    };
}

map!(HashMap<K, V, S>);

#[cfg(feature = "indexmap")]
pub(crate) use {list, map};

macro_rules! tuple {
    ($($index:tt $ty:ident)*) => {
        #[diagnostic::do_not_recommend]
        impl<$($ty: Streamable),*> Streamable for ($($ty,)*) {
            type Partial = ($(Option<$ty::Partial>,)*);

            __root!(blank);

            fn start(edit: Edit<'_>) -> Option<Self::Partial> {
                matches!(edit, Edit::Open).then(Default::default)
            }

            fn update(partial: &mut Self::Partial, path: &[usize], edit: Edit<'_>) {
                match path {
                    $([$index, path @ ..] => edit_slot::<$ty>(&mut partial.$index, path, edit),)*
                    _ => {}
                }
            }

            fn duplicate(partial: &Self::Partial) -> Self::Partial {
                ($(partial.$index.as_ref().map($ty::duplicate),)*)
            }

            fn view(partial: &Self::Partial) -> View<'_> {
                View::fields::<Self>([$(partial.$index.as_ref().map($ty::view)),*])
            }
        }
    };
}

structout_core::__tuples!(tuple);
