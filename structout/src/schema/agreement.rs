//! Finds a `Deserialize` that reads something else than the derive described.
//!
//! A macro cannot see whether `Deserialize` is derived, so this runs before the first request. serde
//! tells a deserializer which kind of value and which names it expects.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use serde::de::{DeserializeOwned, Deserializer, Error as _, Visitor};
use serde_json::Error;

use super::node::Node;
use crate::StructuredOutput;
use crate::shape::{Kind, Link, Shape, Tagging};
use crate::validate::Fingerprint;

/// Checks a type and all that it holds.
pub(crate) fn check(output: Link) -> Result<(), String> {
    thread_local!(static AGREED: RefCell<BTreeSet<u64>> = const { RefCell::new(BTreeSet::new()) });
    if AGREED.with_borrow(|agreed| agreed.contains(&output.id)) {
        return Ok(());
    }
    let (mut seen, mut waiting) = (BTreeSet::new(), vec![output.shape()]);
    while let Some(shape) = waiting.pop() {
        if seen.insert(std::ptr::from_ref(shape)) {
            shape.agrees.map_or(Ok(()), |agrees| agrees())?;
            waiting.extend((0..).map_while(|index| Some(shape.edge(index)?.link.shape())));
        }
    }
    AGREED.with_borrow_mut(|agreed| agreed.insert(output.id));
    Ok(())
}

/// Checks `T` alone.
pub(crate) fn of<T: StructuredOutput + DeserializeOwned>() -> Result<(), String> {
    let name = T::SHAPE.shape().name;
    match difference(T::SHAPE, |asking| Fingerprint::key_name(&T::deserialize(asking).ok()?)) {
        Some(how) => Err(format!("the `Deserialize` of `{name}` {how}")),
        None => Ok(()),
    }
}

/// `read` deserializes the type, and gives the name of the variant that it makes.
fn difference(link: Link, read: fn(Asking<'_>) -> Option<String>) -> Option<String> {
    let (shape, asked) = (link.shape(), Cell::new(Asked::Anything));
    read(Asking { label: None, asked: &asked });
    let (kind, known): (_, &[_]) = match asked.get() {
        Asked::Anything => ("", &[]),
        Asked::Kind(kind) => (kind, &[]),
        Asked::Fields(names) => (OBJECT, names),
        Asked::Variants(names) => ("", names),
    };
    let offered = kinds(Node::root(link).shape);
    if !kind.is_empty() && !offered.is_empty() && !offered.contains(&kind) {
        return Some(format!("reads {kind}, but its schema asks for {}", offered[0]));
    }
    let fields = shape.fields().iter().filter(|field| !field.flatten).map(|field| field.name);
    let names: Vec<_> = match (shape.kind, asked.get()) {
        (Kind::Struct(_), _) => fields.collect(),
        (Kind::Enum(Tagging::Internal(tag) | Tagging::Adjacent(tag, _), _), Asked::Fields(_)) => {
            vec![tag]
        }
        _ => shape.variants().iter().map(|variant| variant.name).collect(),
    };
    if !known.is_empty() {
        let name = names.iter().find(|name| !known.contains(name))?;
        return Some(format!("does not know the name {name:?}, which its schema has"));
    }
    let Kind::Enum(tagging, variants) = shape.kind else { return None };
    let labels = variants.iter().filter(|variant| variant.is_label(tagging));
    let label = labels.map(|variant| variant.name).find(|label| {
        read(Asking { label: Some(label), asked: &asked }).as_deref() != Some(label)
    })?;
    Some(format!("does not read {label:?} as the variant that its schema offers by that name"))
}

const TEXT: &str = "a string";
const NUMBER: &str = "a number";
const BOOLEAN: &str = "a boolean";
const LIST: &str = "a list";
const OBJECT: &str = "an object";

/// The kinds of value that serde can be given for a shape. It is empty where any may do.
fn kinds(shape: &Shape) -> &'static [&'static str] {
    match shape.kind {
        Kind::Text | Kind::Parsed | Kind::Decimal => &[TEXT],
        Kind::Integer { .. } | Kind::Float { .. } => &[NUMBER],
        Kind::Bool => &[BOOLEAN],
        Kind::List(_) | Kind::Set(_) | Kind::Tuple(_) => &[LIST],
        Kind::Struct(_) | Kind::Map(_) => &[OBJECT],
        Kind::Enum(..) => &[TEXT, OBJECT],
        _ => &[],
    }
}

#[derive(Clone, Copy)]
enum Asked {
    Anything,
    Kind(&'static str),
    Fields(&'static [&'static str]),
    Variants(&'static [&'static str]),
}

/// Notes what it is asked for. The only value that it ever gives is `label`.
struct Asking<'a> {
    label: Option<&'static str>,
    asked: &'a Cell<Asked>,
}

impl Asking<'_> {
    fn refuse(&self, asked: Asked) -> Error {
        self.asked.set(asked);
        Error::custom("no value")
    }
}

macro_rules! refuse {
    ($($kind:ident: $($method:ident($($ty:ty),*))*;)*) => {$($(
        fn $method<V: Visitor<'de>>(self, $(_: $ty,)* _: V) -> Result<V::Value, Error> {
            Err(self.refuse(Asked::Kind($kind)))
        }
    )*)*};
}

impl<'de> Deserializer<'de> for Asking<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_borrowed_str(self.label.ok_or_else(|| Error::custom("no value"))?)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.asked.set(Asked::Kind(TEXT));
        self.deserialize_any(visitor)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.label.is_some() { visitor.visit_some(self) } else { Err(Error::custom("no value")) }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        _: V,
    ) -> Result<V::Value, Error> {
        Err(self.refuse(Asked::Fields(fields)))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        _: V,
    ) -> Result<V::Value, Error> {
        Err(self.refuse(Asked::Variants(variants)))
    }

    refuse! {
        BOOLEAN: deserialize_bool();
        NUMBER: deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
            deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
            deserialize_f32() deserialize_f64();
        LIST: deserialize_seq() deserialize_tuple(usize) deserialize_tuple_struct(&'static str, usize);
        OBJECT: deserialize_map();
    }

    serde::forward_to_deserialize_any! {
        char bytes byte_buf unit unit_struct newtype_struct identifier ignored_any
    }
}
