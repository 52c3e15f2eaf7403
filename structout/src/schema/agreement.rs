//! Finds a `Deserialize` that reads something else than the derive described.
//!
//! A macro cannot see whether `Deserialize` is derived, so this runs before the first request. serde
//! tells a deserializer which kind of value and which names it expects.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::de::value::SeqDeserializer;
use serde::de::{DeserializeOwned, Deserializer, Error as _, IntoDeserializer, Visitor};
use serde_json::{Error, json};

use super::node::Node;
use crate::StructuredOutput;
use crate::json::{self, Json};
use crate::shape::{Field, Kind, Link, Numbering, ReadVariant, Shape, Tagging, Variant};
use crate::validate::Fingerprint;

/// A walk down lists needs a limit, as a list type can hold itself.
const DEEPEST: usize = 8;

/// Checks a type and all that it holds.
pub(crate) fn check(output: Link) -> Result<(), String> {
    thread_local!(static AGREED: RefCell<BTreeSet<u64>> = const { RefCell::new(BTreeSet::new()) });
    if AGREED.with_borrow(|agreed| agreed.contains(&output.id)) {
        return Ok(());
    }
    for shape in output.reachable() {
        shape.agrees.map_or(Ok(()), |agrees| agrees())?;
        if let Some(how) = shape.numbering.and_then(misread_number) {
            return Err(format!("the `Deserialize` of `{}` {how}", shape.name));
        }
        for field in shape.fields() {
            let how = field.misreading.and_then(|check| check(field.link));
            if let Some(how) = how.or_else(|| misread_label(field)) {
                return Err(format!("the code that reads `{}.{}` {how}", shape.name, field.ident));
            }
        }
    }
    AGREED.with_borrow_mut(|agreed| agreed.insert(output.id));
    Ok(())
}

/// The name of the variant that `value` is, or of the first one in it.
pub fn variant_name<T: StructuredOutput>(value: &T) -> Option<String> {
    Fingerprint::variant_name(value)
}

/// Checks `T` without its parts. This is compiled for every derived type, so it leaves the work to
/// `compare`, which is not generic.
pub(crate) fn of<T: StructuredOutput + DeserializeOwned>() -> Result<(), String> {
    fn ask<T: DeserializeOwned>(asking: Asking<'_>) {
        _ = T::deserialize(asking);
    }
    fn read_variant<T: StructuredOutput + DeserializeOwned>(
        json: Json<'_>,
    ) -> Option<Option<String>> {
        match &T::deserialize(json) {
            Ok(value) => Some(Fingerprint::variant_name(value)),
            Err(_) => None,
        }
    }
    let read_variant = const {
        match T::SHAPE.shape().kind {
            Kind::Enum(..) => Some(read_variant::<T> as ReadVariant),
            _ => None,
        }
    };
    compare(T::SHAPE, ask::<T>, read_variant)
}

fn compare(
    link: Link,
    ask: fn(Asking<'_>),
    read_variant: Option<ReadVariant>,
) -> Result<(), String> {
    let (shape, asks) = (link.shape(), || expectation(link, ask));
    let difference = match read_variant {
        Some(read) => misread_variant(shape, read, 0)
            .map_or_else(|| has_content(shape).then(asks)?, |how| asks().or(Some(how))),
        None => asks(),
    };
    difference.map_or(Ok(()), |how| Err(format!("the `Deserialize` of `{}` {how}", shape.name)))
}

fn has_content(shape: &Shape) -> bool {
    shape.variants().iter().any(|variant| variant.content.is_some())
}

/// Has `read` read `text`. A reader may unwrap, and its panic then counts as a refusal.
fn try_reading(read: ReadVariant, text: &str) -> Option<Option<String>> {
    catch_unwind(|| read(json::parse(text).ok()?.root())).ok()?
}

/// Has an enum's reader read each number that the description lists.
fn misread_number(numbering: &Numbering) -> Option<String> {
    let is_misread = |(number, name): &&(&str, &str)| {
        try_reading(numbering.read, number).flatten().as_deref() != Some(*name)
    };
    let (number, name) = numbering.variants.iter().find(is_misread)?;
    Some(format!("does not read {number} as `{name}`, whose discriminant that is"))
}

/// Has a field's own reader read the name of each variant of the enum that the field holds.
fn misread_label(field: &Field) -> Option<String> {
    let mut node = Node::root(field.link);
    let mut lists = 0;
    while lists < DEEPEST && node.is_list() {
        node = node.item()?;
        lists += 1;
    }
    misread_variant(node.shape, field.read_variant?, lists)
}

/// Has `read` read the name of each variant inside so many `lists`, and describes the first one that
/// it gets wrong.
fn misread_variant(shape: &Shape, read: ReadVariant, lists: usize) -> Option<String> {
    let Kind::Enum(tagging, variants) = shape.kind else { return None };
    let has_fallback = variants.iter().any(|variant| variant.untagged);
    let is_misread = |variant: &&Variant| {
        let text = match tagging {
            _ if variant.is_label(tagging) => json!(variant.name),
            Tagging::Internal(tag) | Tagging::Adjacent(tag, _) if !has_fallback => {
                json!({tag: variant.name})
            }
            _ => return false,
        };
        match try_reading(read, &format!("{}{text}{}", "[".repeat(lists), "]".repeat(lists))) {
            Some(made) => made.as_deref() != Some(variant.name),
            // Failing to read the name alone is a fault only for a variant without content.
            None => variant.content.is_none(),
        }
    };
    let name = variants.iter().find(is_misread)?.name;
    Some(format!("does not read {name:?} as the variant that its schema offers by that name"))
}

/// Finds out from `read` which kind of value and which names the type expects.
fn expectation(link: Link, read: fn(Asking<'_>)) -> Option<String> {
    let (shape, asked) = (link.shape(), Cell::new(Asked::Anything));
    read(Asking { asked: &asked, depth: 0 });
    let (kind, known): (_, &[_]) = match asked.get() {
        Asked::Anything | Asked::Optional | Asked::Newtype => return unproven(shape, asked.get()),
        Asked::Kind(kind) => (kind, &[]),
        Asked::Fields(names) => (OBJECT, names),
        Asked::Variants(names) => ("", names),
    };
    if let Some(how) = other_kind(kind, Node::root(link).shape).or(unproven(shape, asked.get())) {
        return Some(how);
    }
    let fields = shape.fields().iter().filter(|field| !field.flatten).map(|field| field.name);
    let names: Vec<_> = match (shape.kind, asked.get()) {
        (Kind::Struct(_), _) => fields.collect(),
        (Kind::Enum(Tagging::Internal(tag) | Tagging::Adjacent(tag, _), _), Asked::Fields(_)) => {
            vec![tag]
        }
        _ => shape.variants().iter().map(|variant| variant.name).collect(),
    };
    let name = names.iter().find(|name| !known.is_empty() && !known.contains(name))?;
    Some(format!("does not know the name {name:?}, which its schema has"))
}

/// Says so if a reader does not ask what serde's derive would, where nothing else can show that it
/// agrees with the shape.
fn unproven(shape: &Shape, asked: Asked) -> Option<String> {
    let how = match (shape.kind, asked) {
        _ if shape.is_conversion() || shape.withholds() => return None,
        (Kind::Struct(_), Asked::Fields(_)) => return None,
        (Kind::Struct(fields), Asked::Kind(OBJECT)) if fields.iter().any(|it| it.flatten) => {
            return None;
        }
        (Kind::Struct(_), _) => "does not say which fields it reads",
        (Kind::Enum(Tagging::External, variants), _)
            if has_content(shape)
                && !matches!(asked, Asked::Variants(_))
                && variants.iter().all(|it| !it.untagged) =>
        {
            "does not say which variants it reads"
        }
        // The rules would be checked on what the reader returns, which may not be what it was given.
        (Kind::Newtype([field]), _)
            if field.rules.is_some()
                && !matches!(asked, Asked::Newtype)
                && !shape.is_transparent
                && !field.link.shape().is_conversion() =>
        {
            "is written by hand, and so may change the value that its rules are about"
        }
        _ => return None,
    };
    Some(how.to_owned())
}

/// Compares what a field's reader asks for with the field's shape, down through options and lists.
///
/// `read` returns true if the reader made a value although it was given none, as a forgiving reader
/// does. A reader that asks for any value reveals nothing, and passes.
pub fn misreading(link: Link, read: fn(Asking<'_>) -> bool) -> Option<String> {
    let (mut node, mut place) = (Node::root(link), "");
    for depth in 0..DEEPEST {
        let asked = Cell::new(Asked::Anything);
        // A reader that unwraps its result panics on this probe, yet works on every valid reply. So
        // the panic is caught.
        let ask = AssertUnwindSafe(|| read(Asking { asked: &asked, depth }));
        let forgives = catch_unwind(ask).unwrap_or(false);
        let kind = match asked.get() {
            Asked::Anything => return None,
            Asked::Newtype => continue,
            Asked::Optional => {
                node.nullable = false;
                continue;
            }
            Asked::Kind(kind) => kind,
            Asked::Fields(_) => OBJECT,
            Asked::Variants(_) => "",
        };
        let is_untagged = node.shape.variants().iter().any(|variant| variant.untagged);
        if let Some(how) = other_kind(kind, node.shape).filter(|_| !is_untagged) {
            return Some(format!("{how}{place}"));
        }
        if node.nullable && !forgives {
            return Some(format!("does not read null, but its schema offers it{place}"));
        }
        (node, place) = (node.item().filter(|_| kind == LIST)?, " in the list");
    }
    None
}

fn other_kind(kind: &str, shape: &Shape) -> Option<String> {
    let offered = kinds(shape);
    (!kind.is_empty() && !offered.is_empty() && !offered.contains(&kind))
        .then(|| format!("reads {kind}, but its schema asks for {}", offered[0]))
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
    Optional,
    Newtype,
    Kind(&'static str),
    Fields(&'static [&'static str]),
    Variants(&'static [&'static str]),
}

/// A deserializer that notes what it is asked for, and gives no value.
pub struct Asking<'a> {
    asked: &'a Cell<Asked>,
    /// How many options, newtypes and lists to let the reader into first.
    depth: usize,
}

impl Asking<'_> {
    fn refuse(&self, asked: Asked) -> Error {
        self.asked.set(asked);
        Error::custom("no value")
    }

    fn inside(&self) -> Option<Self> {
        Some(Self { asked: self.asked, depth: self.depth.checked_sub(1)? })
    }
}

impl IntoDeserializer<'_, Error> for Asking<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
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

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(self.refuse(Asked::Anything))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self.inside().ok_or_else(|| self.refuse(Asked::Optional))?)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self.inside().ok_or_else(|| self.refuse(Asked::Newtype))?)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let item = self.inside().ok_or_else(|| self.refuse(Asked::Kind(LIST)))?;
        visitor.visit_seq(SeqDeserializer::new(std::iter::once(item)))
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
        TEXT: deserialize_str() deserialize_string();
        BOOLEAN: deserialize_bool();
        NUMBER: deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
            deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
            deserialize_f32() deserialize_f64();
        LIST: deserialize_tuple(usize) deserialize_tuple_struct(&'static str, usize);
        OBJECT: deserialize_map();
    }

    serde::forward_to_deserialize_any! {
        char bytes byte_buf unit unit_struct identifier ignored_any
    }
}
