//! Strings, which grow, and values that appear only when complete.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use structout_core::rule::Number;
use structout_core::types::markers::{Unknown, Wire};

use super::streamable::{Edit, Streamable};
use super::view::View;
use crate::{__root, streamable_like};

impl Streamable for String {
    type Partial = Self;

    __root!(blank);

    #[inline]
    fn start(edit: Edit<'_>) -> Option<Self> {
        matches!(edit, Edit::Open).then(Self::new)
    }

    #[inline]
    fn update(partial: &mut Self, _: &[usize], edit: Edit<'_>) {
        if let Edit::Append(text) = edit {
            // Reserving room now saves growing the string twice in the first few chunks.
            if partial.capacity() == 0 {
                partial.reserve(text.len().max(32));
            }
            partial.push_str(text);
        }
    }

    fn duplicate(partial: &Self) -> Self {
        partial.clone()
    }

    fn view(partial: &Self) -> View<'_> {
        View::Text(partial)
    }
}

macro_rules! strings {
    ($($ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Streamable for $ty {
            streamable_like!(@plain String);
        }
    )*};
}

strings!(&str, Box<str>, Rc<str>, Arc<str>, Cow<'_, str>, PathBuf, Box<Path>, Cow<'_, Path>);

/// Implements the trait for a type that is its own partial, given how its JSON is read.
macro_rules! whole {
    ($ty:ty) => {
        $crate::read::stream::partial::whole!($ty, |json| ::serde_json::from_str(json).ok());
    };
    ($ty:ty, |$json:ident| $read:expr) => {
        $crate::read::stream::partial::whole!(
            $ty,
            |$json| $read,
            $crate::read::stream::partial::View::of
        );
    };
    ($ty:ty, |$json:ident| $read:expr, $view:expr) => {
        #[diagnostic::do_not_recommend]
        impl $crate::Streamable for $ty {
            type Partial = Self;

            $crate::__root!();

            #[inline]
            fn start(edit: $crate::read::stream::partial::Edit<'_>) -> Option<Self> {
                let $crate::read::stream::partial::Edit::Scalar($json) = edit else { return None };
                $read
            }

            #[inline]
            fn update(_: &mut Self, _: &[usize], _: $crate::read::stream::partial::Edit<'_>) {}

            fn duplicate(partial: &Self) -> Self {
                Clone::clone(partial)
            }

            fn view(value: &Self) -> $crate::read::stream::partial::View<'_> {
                $view(value)
            }
        }
    };
}
pub(crate) use whole;

/// Implements the trait for types that serde_json reads from one scalar.
macro_rules! wholes {
    ($($ty:ty),*) => {$($crate::read::stream::partial::whole!($ty);)*};
}
#[cfg(any(feature = "chrono", feature = "jiff", feature = "time"))]
pub(super) use wholes;

whole!(());
whole!(bool, |json| json.parse().ok());
whole!(char);
whole!(
    f32,
    |json| serde_json::from_str(json).ok().filter(|value: &f32| value.is_finite()),
    |value: &f32| View::Single(*value)
);
wholes!(f64, serde_json::Number, serde_json::Value, serde_json::Map<String, serde_json::Value>);
wholes!(IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6);

macro_rules! integers {
    ($($ty:ty)*) => {$(
        whole!($ty, |json| json.parse().ok().or_else(|| respelled(json)));
        whole!(NonZero<$ty>, |json| NonZero::new(<$ty>::start(Edit::Scalar(json))?));
    )*};
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

/// Reads `5.0` and its like.
#[cold]
fn respelled<T: std::str::FromStr>(json: &str) -> Option<T> {
    Number::parse(json)?.to_string().parse().ok()
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> Streamable for PhantomData<T> {
    streamable_like!(@plain ());
}

#[diagnostic::do_not_recommend]
impl Streamable for Unknown {
    streamable_like!(@plain ());
}

impl<W: Streamable + DeserializeOwned> Streamable for Wire<W> {
    streamable_like!(@plain W);
}
