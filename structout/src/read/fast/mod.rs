//! Reads a document in one pass of serde, where that gives what the guided path would.
//!
//! Most types only need serde to be `strict`. But serde reads a tagged or flattened value from a
//! buffer of its own, where nothing can make it strict. For those types a `recorder` notes what
//! serde is given, and the value counts only if that `outline` is exactly what the shape asks for.

mod outline;
mod recorder;
mod strict;

use std::marker::PhantomData;

use serde::de::{Deserialize, DeserializeOwned, DeserializeSeed};
use structout_core::schema::is_wrapped;
use structout_core::shape::graph::{Care, care_of};

use self::outline::Outline;
use self::recorder::Recorder;
use self::strict::Strict;
use crate::StructuredOutput;

#[derive(serde::Deserialize)]
#[serde(bound = "T: Deserialize<'de>")]
struct Wrapped<T> {
    // Naming the function keeps serde from reading a missing key as `None`.
    #[serde(deserialize_with = "T::deserialize")]
    result: T,
}

pub(super) fn read<T: StructuredOutput + DeserializeOwned>(text: &str) -> Option<T> {
    // The compiler would instantiate the readers in the other arms of a plain `match`, only to drop them.
    let read: fn(&str) -> Option<T> = const {
        match (care_of::<T>(), is_wrapped(T::SHAPE)) {
            (Care::Serde, false) => strictly::<T>,
            (Care::Serde, true) => {
                |text| strictly::<Wrapped<T>>(text).map(|wrapped| wrapped.result)
            }
            (Care::Outline, false) => outlined::<T, T>,
            (Care::Outline, true) => {
                |text| outlined::<T, Wrapped<T>>(text).map(|wrapped| wrapped.result)
            }
            (Care::Guide, _) => |_| None,
        }
    };
    read(text)
}

fn strictly<Whole: DeserializeOwned>(text: &str) -> Option<Whole> {
    read_with(text, Strict(PhantomData))
}

/// `Whole` is the output `T`, in its wrapper if it has one.
fn outlined<T: StructuredOutput, Whole: DeserializeOwned>(text: &str) -> Option<Whole> {
    let mut outline = Outline::sized_for(text);
    let whole = read_with(text, Recorder::new(PhantomData, &mut outline))?;
    outline.is_exactly(T::SHAPE, const { is_wrapped(T::SHAPE) }).then_some(whole)
}

fn read_with<'de, S: DeserializeSeed<'de>>(text: &'de str, seed: S) -> Option<S::Value> {
    let mut deserializer = serde_json::Deserializer::from_str(text);
    let value = seed.deserialize(&mut deserializer).ok()?;
    deserializer.end().ok().map(|()| value)
}
