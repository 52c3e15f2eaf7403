//! Uses a type's `Deserialize`, `Serialize` or other impl if it has one, which a derive cannot see.
//!
//! Rust chooses an inherent item of `Maybe<T>` if `T` meets its bounds, and otherwise falls back on
//! the item of that name in the trait `Otherwise`.

use std::fmt::{self, Debug, Formatter};
use std::marker::PhantomData;

use serde::de::DeserializeOwned;
use serde::ser::{Error as _, Serialize, Serializer};

use crate::StructuredOutput;
use crate::json::Json;
use crate::output::Cloner;
use crate::schema::agreement::{self, Agreement};
use crate::shape::{Link, Misreading, Probe, Redebug, Reserialize, Showing, probe};
use crate::validate::comparison::if_faithful;
use crate::validate::custom::Items;

#[doc(hidden)]
pub struct Maybe<T: ?Sized>(PhantomData<T>);

impl<T: DeserializeOwned> Maybe<T> {
    pub const PROBE: Option<Probe> = Some(probe::<T>);
    pub const MISREADING: Option<Misreading> =
        Some(|link| agreement::misreading(link, |asking| T::deserialize(asking).is_ok()));

    pub fn read(json: Json<'_>) -> Option<T> {
        T::deserialize(json).ok()
    }
}

impl<T: StructuredOutput + DeserializeOwned> Maybe<T> {
    pub const AGREEMENT: Option<Agreement> = Some(agreement::of::<T>);
}

impl<T: Serialize> Maybe<T> {
    pub const SERIALIZES: bool = true;

    pub fn write<S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
        Serialize::serialize(value, serializer)
    }
}

impl<T: Serialize + StructuredOutput + DeserializeOwned> Maybe<T> {
    pub const RESERIALIZE: Option<Reserialize> =
        Some(|json| serde_json::to_string(&read_faithfully::<T>(json)?).ok());
}

impl<T: StructuredOutput> Maybe<T> {
    pub const LINK: Option<Link> = Some(T::SHAPE);

    /// The JSON of a unit variant, whose enum need not be `Serialize`.
    pub fn label(value: &T) -> Option<String> {
        serde_json::to_string(&crate::validate::Fingerprint::variant_name(value)?).ok()
    }
}

impl<T: Debug> Maybe<T> {
    pub const DEBUGS: bool = true;

    pub fn debug(value: &T, f: &mut Formatter<'_>) -> Option<fmt::Result> {
        Some(value.fmt(f))
    }
}

impl<T: Debug + StructuredOutput + DeserializeOwned> Maybe<T> {
    pub const REDEBUG: Option<Redebug> = Some(|json, f| Some(read_faithfully::<T>(json)?.fmt(f)));
}

impl<T: Clone> Maybe<T> {
    pub const CLONE: Option<Cloner<T>> = Some(|value| Box::new(value.clone()));
}

/// The derive of `Streamable` implements this, so that the type's shape can have its [`Showing`].
pub trait Streamed {
    const SHOWING: &'static Showing;
}

impl<T: Streamed> Maybe<T> {
    pub const SHOWING: Option<&'static Showing> = Some(T::SHOWING);
}

impl<T: Items> Maybe<T> {
    pub fn size(value: &T) -> Option<usize> {
        Some(value.size())
    }
}

#[doc(hidden)]
pub trait Otherwise<T: ?Sized> {
    const RESERIALIZE: Option<Reserialize> = None;
    const PROBE: Option<Probe> = None;
    const MISREADING: Option<Misreading> = None;
    const AGREEMENT: Option<Agreement> = None;
    const SERIALIZES: bool = false;
    const LINK: Option<Link> = None;
    const DEBUGS: bool = false;
    const REDEBUG: Option<Redebug> = None;
    const SHOWING: Option<&'static Showing> = None;
    const CLONE: Option<Cloner<T>> = None;

    fn read(_: Json<'_>) -> Option<T>
    where
        T: Sized,
    {
        None
    }

    fn label(_: &T) -> Option<String> {
        None
    }

    fn debug(_: &T, _: &mut Formatter<'_>) -> Option<fmt::Result> {
        None
    }

    fn size(_: &T) -> Option<usize> {
        None
    }

    fn write<S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
        serialize(value, serializer)
    }
}

impl<T: ?Sized> Otherwise<T> for Maybe<T> {}

/// The value of `json`, unless a reader that is written by hand changes one of its variants.
pub fn read_faithfully<T: StructuredOutput + DeserializeOwned>(json: Json<'_>) -> Option<T> {
    if_faithful(json, T::deserialize(json).ok()?)
}

/// Stands in for `serialize` where the module in a `with` attribute has none.
pub fn serialize<T: ?Sized, S: Serializer>(_: &T, _: S) -> Result<S::Ok, S::Error> {
    Err(S::Error::custom("it has no serializer"))
}

/// Stands in for `serialize` where the type in a `with` attribute has none.
#[doc(hidden)]
pub trait OnlyReads {
    fn serialize<T: ?Sized, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
        serialize(value, serializer)
    }
}

impl<T: ?Sized> OnlyReads for T {}

/// The JSON that `write` gives.
pub fn written(
    write: impl FnOnce(&mut serde_json::Serializer<Vec<u8>>) -> serde_json::Result<()>,
) -> Option<String> {
    let mut serializer = serde_json::Serializer::new(Vec::new());
    write(&mut serializer).ok()?;
    String::from_utf8(serializer.into_inner()).ok()
}
