use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use crate::output::{Cloner, cloned};
use crate::rule::Rules;
use crate::shape::{Kind, Link, Shape};
use crate::validate::Inspector;
use crate::validate::custom::Items;
use crate::{StructuredOutput, Targets};

impl<T: StructuredOutput> StructuredOutput for Option<T> {
    const SHAPE: Link = Link::new(&Shape::new("Option", Kind::Optional(T::SHAPE)));

    const CLONE: Option<Cloner<Self>> = match T::CLONE {
        Some(_) => Some(|value| Box::new(value.as_ref().and_then(cloned))),
        None => None,
    };

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn inspect<I: Inspector>(&self, rules: &Rules, inspector: &mut I) {
        inspector.opaque(&self.is_some());
        if let Some(value) = self {
            value.inspect(rules, inspector);
        }
    }
}

impl<T: Targets<P>, P> Targets<P> for Option<T> {}

#[diagnostic::do_not_recommend]
impl<T: Items> Items for Option<T> {
    type Item = T::Item;

    fn size(&self) -> usize {
        self.as_ref().map_or(0, T::size)
    }

    fn each<I: Inspector>(&self, inspector: &mut I, inspect: impl Fn(&mut I, &T::Item)) {
        if let Some(items) = self {
            items.each(inspector, inspect);
        }
    }
}

macro_rules! pointers {
    ($($ty:ty $(: $bound:ident)?),*) => {$(
        impl<T: StructuredOutput + ?Sized $(+ $bound)?> StructuredOutput for $ty {
            const SHAPE: Link = T::SHAPE;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn inspect<I: Inspector>(&self, rules: &Rules, inspector: &mut I) {
                T::inspect(self, rules, inspector);
            }
        }

        impl<T: Targets<P> + ?Sized $(+ $bound)?, P> Targets<P> for $ty {}

        #[diagnostic::do_not_recommend]
        impl<T: Items + ?Sized $(+ $bound)?> Items for $ty {
            type Item = T::Item;

            fn size(&self) -> usize {
                T::size(self)
            }

            fn each<I: Inspector>(&self, inspector: &mut I, inspect: impl Fn(&mut I, &T::Item)) {
                T::each(self, inspector, inspect);
            }
        }
    )*};
}

pointers!(&T, Box<T>, Rc<T>, Arc<T>, Cow<'_, T>: ToOwned);
