use std::marker::PhantomData;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use std::num::NonZero;
use std::path::{Path, PathBuf};

use super::{leaf, parsed};
use crate::rule::{Constant, Number, Rules};
use crate::shape::{Kind, Link, Shape};
use crate::validate::Inspector;
use crate::{StructuredOutput, Targets};

type AnyObject = serde_json::Map<String, serde_json::Value>;

leaf!((), Shape::new("()", Kind::Null), |_, _, _| ());
leaf!(bool, Shape::new("bool", Kind::Bool), |value, _, inspector| inspector
    .text(if *value { "true" } else { "false" }, &Rules::NONE));
leaf!(f32, Shape::new("f32", Kind::Float { max: f32::MAX as f64 }), |value, rules, inspector| {
    inspector.float(*value, rules)
});
leaf!(f64, Shape::new("f64", Kind::Float { max: f64::MAX }), |value, rules, inspector| inspector
    .float(*value, rules));
leaf!(str, Shape::new("str", Kind::Text), |value, rules, inspector| inspector.text(value, rules));
leaf!(String, Shape::new("String", Kind::Text), |value, rules, inspector| inspector
    .text(value, rules));
leaf!(Path, Shape::new("Path", Kind::Text), |value, rules, inspector| inspector
    .text(&value.to_string_lossy(), rules));
leaf!(PathBuf, Shape::new("PathBuf", Kind::Text), |value, rules, inspector| value
    .as_path()
    .inspect(rules, inspector));
leaf!(
    char,
    Shape::new("char", Kind::Text)
        .rules(&Rules::NONE.min_length(1).max_length(1))
        .read_by::<char>(),
    |value, rules, inspector| inspector.text(value.encode_utf8(&mut [0; 4]), rules)
);
leaf!(serde_json::Value, Shape::new("Value", Kind::Any), |value, _, inspector| inspector
    .opaque(value));

leaf!(AnyObject, Shape::new("Map", Kind::Any).read_by::<AnyObject>(), |value, _, inspector| {
    inspector.opaque(value)
});

leaf!(
    serde_json::Number,
    Shape { keeps_integers: true, ..Shape::new("Number", Kind::Float { max: f64::MAX }) },
    |value, rules, inspector| {
        match (value.as_i64(), value.as_u64()) {
            (Some(whole), _) => whole.inspect(rules, inspector),
            (_, Some(whole)) => whole.inspect(rules, inspector),
            _ => StructuredOutput::inspect(&value.as_f64(), rules, inspector),
        }
    }
);

parsed!(
    SocketAddrV4,
    "SocketAddrV4",
    description("An IPv4 address and a port, such as 192.0.2.1:80.")
);
parsed!(
    SocketAddrV6,
    "SocketAddrV6",
    description("An IPv6 address and a port, such as [2001:db8::1]:80.")
);
parsed!(Ipv4Addr, "Ipv4Addr", rules(&Rules::NONE.format("ipv4")));
parsed!(Ipv6Addr, "Ipv6Addr", rules(&Rules::NONE.format("ipv6")));
parsed!(
    IpAddr,
    "IpAddr",
    description("An IPv4 or IPv6 address, such as 192.0.2.1 or 2001:db8::1.")
);
parsed!(
    SocketAddr,
    "SocketAddr",
    description("An IP address and a port, such as 192.0.2.1:80 or [2001:db8::1]:80.")
);

#[diagnostic::do_not_recommend]
impl<T: ?Sized> StructuredOutput for PhantomData<T> {
    const SHAPE: Link = <()>::SHAPE;

    fn inspect<I: Inspector>(&self, _: &Rules, _: &mut I) {}
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized, P> Targets<P> for PhantomData<T> {}

/// The bounds of an integer type that the schema states. Those of wider types would tell a model
/// nothing and break some servers, so only reading checks them.
const fn told(min: i128, max: u128) -> Rules {
    let mut rules = Rules { is_of_width: true, ..Rules::NONE };
    if min >= i16::MIN as i128 {
        rules = rules.min(Constant::integer(min));
    }
    if max <= u16::MAX as u128 {
        rules = rules.max(Constant::integer(max as i128));
    }
    rules
}

const fn integer(name: &'static str, min: i128, max: u128, told: &'static Rules) -> Shape {
    let shape =
        Shape::new(name, Kind::Integer { min: Number::signed(min), max: Number::unsigned(max) });
    if told.min.is_some() { shape.rules(told) } else { shape }
}

macro_rules! integers {
    ($number:ident, $nonzero_min:expr, $nonzero_words:literal: $($ty:ident)*) => {$(
        leaf!(
            $ty,
            integer(stringify!($ty), $ty::MIN as i128, $ty::MAX as u128, &told($ty::MIN as i128, $ty::MAX as u128)),
            |value, rules, inspector| inspector.number(Number::$number(*value as _), rules)
        );
        leaf!(
            NonZero<$ty>,
            integer(
                concat!("NonZero<", stringify!($ty), ">"),
                $ty::MIN as i128 + $nonzero_min,
                $ty::MAX as u128,
                &told($ty::MIN as i128 + $nonzero_min, $ty::MAX as u128),
            )
            .description($nonzero_words)
            .read_by::<NonZero<$ty>>(),
            |value, rules, inspector| value.get().inspect(rules, inspector)
        );
    )*};
}

integers!(unsigned, 1, "": u8 u16 u32 u64 u128 usize);
integers!(signed, 0, "Must not be 0.": i8 i16 i32 i64 i128 isize);
