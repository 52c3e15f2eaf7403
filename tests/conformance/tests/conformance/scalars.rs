//! The standard library's single values.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::num::{NonZeroI8, NonZeroI64, NonZeroU8, NonZeroU32};
use std::{borrow::Cow, marker::PhantomData, path::PathBuf, rc::Rc, sync::Arc};
use structout_conformance::case;

types! { struct Basics { text: String, flag: bool, single: f32, double: f64, nothing: (), marker: PhantomData<u8> } }
case!(basics: Basics, writes([Basics { text: "".into(), flag: true, single: f32::MAX, double: -1e300, nothing: (), marker: PhantomData }]));

types! { struct Narrow { a: u8, b: i8, c: u16, d: i16 } }
case!(narrow_integers_carry_both_bounds_and_no_format: Narrow,
    has_in(("OpenAi", r#""a":{"type":"integer","minimum":0,"maximum":255}"#)),
    has_in(("Anthropic", r#""a":{"description":"Must be at least 0.","type":"integer"}"#)),
    writes([Narrow { a: u8::MAX, b: i8::MIN, c: u16::MAX, d: i16::MIN }]));

#[test]
fn an_overflow_is_an_error_at_its_field() {
    let error = structout::parse::<Narrow>(r#"{"a":300,"b":0,"c":0,"d":0}"#).unwrap_err();
    assert!(error.to_string().contains("/a: must be at most 255"), "{error}");
}

types! { struct Wide { a: u32, b: i32, c: u64, d: i64, e: u128, f: i128, g: usize, h: isize } }
case!(wide_bounds_stay_off_the_wire: Wide,
    has_in(("OpenAi", r#""c":{"type":"integer","minimum":0},"d":{"type":"integer"}"#)),
    writes([Wide { a: u32::MAX, b: i32::MIN, c: u64::MAX, d: i64::MIN, e: 0, f: -1, g: usize::MAX, h: isize::MIN }]));

types! { struct NonZeros { a: NonZeroU8, b: NonZeroU32, c: NonZeroI8, d: Option<NonZeroI64> } }
case!(non_zero_integers_exclude_zero: NonZeros, has("Must not be 0."));

types! { struct Initial { letter: char } }
case!(a_char_is_one_code_point: Initial, writes([Initial { letter: '🦀' }]));

types! { struct Hosts { four: Ipv4Addr, six: Ipv6Addr, either: IpAddr, socket: SocketAddr } }
case!(addresses: Hosts, has_in(("OpenAi", r#""format":"ipv6""#)));

types! { struct Pointers { boxed: Box<str>, counted: Rc<u8>, shared: Arc<[bool]>, cow: Cow<'static, str>, path: PathBuf } }
case!(pointers_are_what_they_hold: Pointers, has(r#""cow":{"type":"string"},"path":{"type":"string"}"#));
