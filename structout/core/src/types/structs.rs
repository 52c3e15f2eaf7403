//! Types of the standard library that serde reads as objects, each beside a struct of that form.

use std::ops::{Range, RangeInclusive};
use std::time::{Duration, SystemTime};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::leaf;
use crate::rule::Rules;
use crate::shape::{Link, Shape};
use crate::validate::Inspector;
use crate::{StructuredOutput, Targets};

#[derive(Deserialize, StructuredOutput)]
#[structout(crate = crate)]
struct Elapsed {
    secs: u64,
    #[structout(range(max = 999_999_999))]
    nanos: u32,
}

#[derive(Deserialize, StructuredOutput)]
#[structout(crate = crate, description = "A time, counted from 1970-01-01T00:00:00Z.")]
struct SinceEpoch {
    secs_since_epoch: u64,
    #[structout(range(max = 999_999_999))]
    nanos_since_epoch: u32,
}

#[derive(Deserialize, StructuredOutput)]
#[structout(crate = crate)]
struct Ends<T> {
    start: T,
    end: T,
}

leaf!(Duration, Shape::like::<Elapsed>("Duration"), |value, _, inspector| inspector.opaque(value));
leaf!(
    SystemTime,
    Shape::like::<SinceEpoch>("SystemTime").read_by::<SystemTime>(),
    |value, _, inspector| inspector.opaque(value)
);

macro_rules! range {
    ($name:ident, $description:literal, |$range:ident| $ends:expr) => {
        #[diagnostic::do_not_recommend]
        impl<T: StructuredOutput + DeserializeOwned> StructuredOutput for $name<T> {
            const SHAPE: Link =
                Link::new(&Shape::like::<Ends<T>>(stringify!($name)).description($description));

            fn inspect<I: Inspector>(&self, _: &Rules, inspector: &mut I) {
                let $range = self;
                let (start, end) = $ends;
                inspector.reread(|inspector| {
                    inspector.field("start", start, &Rules::NONE);
                    inspector.field("end", end, &Rules::NONE);
                });
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: Targets<P> + DeserializeOwned, P> Targets<P> for $name<T> {}
    };
}

range!(Range, "The end is not included.", |range| (&range.start, &range.end));
range!(RangeInclusive, "The end is included.", |range| (range.start(), range.end()));
