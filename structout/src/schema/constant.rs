//! Makes a `&'static str` of a schema whose length depends on a generic type.

use std::marker::PhantomData;

use super::Schema;
use super::survey::Survey;
use super::write::write;
use crate::provider::Provider;
use crate::text::Text;
use crate::{StructuredOutput, check};

/// A constant may only run for so long, so each pass over a type is a constant of its own.
struct Surveyed<T: ?Sized>(PhantomData<T>);

impl<T: StructuredOutput + ?Sized> Surveyed<T> {
    const SURVEY: &Survey = &Survey::of(T::SHAPE);
}

pub(super) struct Written<T: ?Sized, P>(PhantomData<(P, T)>);

impl<T: StructuredOutput + ?Sized, P: Provider> Written<T, P> {
    pub(super) const SCHEMA: Schema =
        Schema { name: T::SHAPE.shape().schema_name, json: fitting::<T, P>(Self::LEN) };

    const LEN: usize = {
        let () = Self::CHECKED;
        let len = Text::len(&written::<T, P, 0>());
        assert!(
            len <= 768 << 10,
            "this schema is larger than 768 KiB, the most that structout writes\nhelp: shorten its descriptions, or split the output into smaller types"
        );
        len
    };

    const CHECKED: () = check::output(T::SHAPE, P::DIALECT);
}

/// An array's length cannot depend on `T`, so the schema is measured and then written into the
/// smallest of these sizes that holds it. Only the constant of that size is ever evaluated.
const fn fitting<T: StructuredOutput + ?Sized, P: Provider>(len: usize) -> &'static str {
    macro_rules! first_that_fits {
        ($($bits:literal)*) => {$(
            if len <= 2 << $bits {
                return stored::<T, P, { 2 << $bits }>();
            }
            if len <= 3 << $bits {
                return stored::<T, P, { 3 << $bits }>();
            }
        )*};
    }
    first_that_fits!(6 7 8 9 10 11 12 13 14 15 16 17 18);
    unreachable!()
}

const fn stored<T: StructuredOutput + ?Sized, P: Provider, const N: usize>() -> &'static str {
    // Two constants, as each may only run for so long.
    const { Text::as_str(const { &written::<T, P, N>() }) }
}

const fn written<T: StructuredOutput + ?Sized, P: Provider, const N: usize>() -> Text<[u8; N]> {
    let mut text = Text::new();
    write(T::SHAPE, P::DIALECT, Surveyed::<T>::SURVEY, &mut text);
    text
}
