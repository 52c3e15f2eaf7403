//! Finds a `Deserialize` that reads something else than the derive described.
//!
//! A macro cannot see whether `Deserialize` is derived, so this runs before the first request. serde
//! tells a deserializer which kind of value and which names it expects.

use std::any::type_name;
use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::de::DeserializeOwned;
use serde_json::json;

use super::asking::{Asked, Asking, BOOLEAN, LIST, NUMBER, OBJECT, TEXT};
use super::node::{Docs, Node, Scope};
use crate::StructuredOutput;
use crate::json::{self, Json};
use crate::rule::Layers;
use crate::shape::{Field, Kind, Link, Numbering, ReadVariant, Reader, Shape, Tagging, Variant};
use crate::validate::Fingerprint;

/// A walk down lists needs a limit, as a list type can hold itself.
const DEEPEST: usize = 8;
/// The most copies of a label that a reader is tried with.
const MOST_LABELS: usize = 4096;

/// Says which type's `Deserialize` stands for a shape's, and runs it on `Asking` if one is given.
pub type Agreement = fn(Option<Asking<'_>>) -> Subject;

/// The type whose `Deserialize` is compared with its shape.
pub struct Subject {
    link: Link,
    path: &'static str,
    /// Only an enum has this.
    read_variant: Option<ReadVariant>,
}

/// Checks a type and all that it holds.
pub fn check(output: Link) -> Result<(), String> {
    thread_local!(static AGREED: RefCell<BTreeSet<u64>> = const { RefCell::new(BTreeSet::new()) });
    if AGREED.with_borrow(|agreed| agreed.contains(&output.id)) {
        return Ok(());
    }
    for link in output.reachable_links() {
        let shape = link.shape();
        link.agreement.map(compare).transpose()?;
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

/// Whether a reader that is written by hand takes part, or one that may be gets a variant. The type's
/// values are then compared with their JSON, as such a reader can put a default in place of any error.
pub fn has_own_reader(output: Link) -> bool {
    let is_doubted = |link: Link| {
        let shape = link.shape();
        let holds_enum = |field: &Field| field.link.reachable().any(is_enum);
        match reader_of(link) {
            Reader::ByHand => true,
            Reader::Unknown => is_enum(shape) || shape.fields().iter().any(holds_enum),
            Reader::Proven => false,
        }
    };
    output.reachable_links().any(is_doubted)
        || output.reachable().flat_map(Shape::fields).any(may_change_a_variant)
}

/// Whether a field has a reader of its own that is given an enum, and is not proven.
pub fn may_change_a_variant(field: &Field) -> bool {
    reader_of_field(field) != Reader::Proven && field.link.reachable().any(is_enum)
}

fn is_enum(shape: &Shape) -> bool {
    matches!(shape.kind, Kind::Enum(..))
}

/// What is known of a type's own reader.
pub fn reader_of(link: Link) -> Reader {
    let shape = link.shape();
    let is_derived = shape.family != 0 && shape.memo.is_none();
    match link.agreement {
        Some(agreement) => compare(agreement).unwrap_or(Reader::ByHand),
        None if is_derived && !shape.is_conversion() => Reader::Unknown,
        None => Reader::Proven,
    }
}

/// What is known of the function that reads a field, if it has one. One that reads labels is proven
/// once [`check`] has tried them all.
pub fn reader_of_field(field: &Field) -> Reader {
    let reads_labels = |(shape, _): (&Shape, _)| match shape.kind {
        Kind::Enum(tagging, variants) => variants.iter().all(|it| it.is_label(tagging)),
        _ => false,
    };
    let is_proven = !field.converted || label_trial(field).is_some_and(reads_labels);
    if is_proven { Reader::Proven } else { Reader::ByHand }
}

/// The name of the variant that `value` is, or of the first one in it.
pub fn variant_name<T: StructuredOutput>(value: &T) -> Option<String> {
    Fingerprint::variant_name(value)
}

/// The [`Agreement`] of `T`. This is compiled for every derived type in use, so it is a single function, and
/// leaves the work to `compare`.
pub fn of<T: StructuredOutput + DeserializeOwned>(asking: Option<Asking<'_>>) -> Subject {
    fn read_variant<T: StructuredOutput + DeserializeOwned>(
        json: Json<'_>,
    ) -> Option<Option<String>> {
        match &T::deserialize(json) {
            Ok(value) => Some(Fingerprint::variant_name(value)),
            Err(_) => None,
        }
    }
    if let Some(asking) = asking {
        // Dropping the whole `Result` would be one more function to compile.
        match T::deserialize(asking) {
            Ok(_value) => {}
            Err(_error) => {}
        }
    }
    let read_variant = const {
        match T::SHAPE.shape().kind {
            Kind::Enum(..) => Some(read_variant::<T> as ReadVariant),
            _ => None,
        }
    };
    Subject { link: T::SHAPE, path: type_name::<T>(), read_variant }
}

/// Checks a type without its parts.
fn compare(agreement: Agreement) -> Result<Reader, String> {
    let Subject { link, path, read_variant } = agreement(None);
    let shape = link.shape();
    let misread = read_variant.and_then(|read| misread_variant(shape, read, &[]));
    if read_variant.is_some() && misread.is_none() && !has_content(shape) {
        return Ok(Reader::Proven);
    }
    let asked = Cell::new(Asked::Anything);
    let visitor = Cell::new("");
    // A reader that unwraps its result panics here, yet works on every valid reply.
    _ = catch_unwind(AssertUnwindSafe(|| {
        agreement(Some(Asking { asked: &asked, visitor: &visitor, depth: 0 }))
    }));
    if let Some(how) = difference(link, asked.get()).or(misread) {
        return Err(format!("the `Deserialize` of `{}` {how}", shape.name));
    }
    let has_untagged = shape.variants().iter().any(|variant| variant.untagged);
    // serde's derive reads an untagged enum into a buffer first, and a transparent type as its field.
    // It has no visitor of its own for either.
    let may_be_derived =
        shape.is_transparent || (has_untagged && visitor.get().contains("Content"));
    // Once a reshaped value is in serde's form, serde may rightly take it for an earlier variant.
    let is_reshaped = |shape: &Shape| shape.reshape || shape.fields().iter().any(|it| it.reshape);
    Ok(match may_be_derived {
        _ if shape.is_conversion() || is_derived(visitor.get(), path) => Reader::Proven,
        true if has_untagged && link.reachable().any(is_reshaped) => Reader::Proven,
        true => Reader::Unknown,
        false => Reader::ByHand,
    })
}

/// Whether a visitor has the name that serde's derive gives to that of the type at `path`. If serde
/// names it otherwise one day, values are only compared more often than they need be.
fn is_derived(visitor: &str, path: &str) -> bool {
    let own = match path.split_once('<') {
        Some((generic, _)) => format!("for {generic}<"),
        None => format!("for {path}>::deserialize::__"),
    };
    visitor.contains(&own)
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
    let (shape, lengths) = label_trial(field)?;
    misread_variant(shape, field.read_variant?, &lengths)
}

/// The shape inside a field's lists, and the least length of each list from the outermost on. It is
/// `None` if no value of the field has one name throughout.
fn label_trial(field: &Field) -> Option<(&'static Shape, Vec<usize>)> {
    field.read_variant?;
    let rules = Layers::NONE.and(field.rules);
    let mut node = Node::new(field.link, &Scope::ROOT, rules, Docs::NONE, false);
    let mut lengths = Vec::new();
    while lengths.len() < DEEPEST && node.is_list() {
        let bounds = node.rules.iter().filter_map(|rules| rules.min_length.as_ref());
        let length = bounds.map(|bound| bound.float as usize).max().unwrap_or(1).max(1);
        if length > 1 && node.rules.iter().any(|rules| rules.unique) {
            return None;
        }
        lengths.push(length);
        node = node.item()?;
    }
    let labels = lengths.iter().try_fold(1usize, |all, length| all.checked_mul(*length))?;
    (labels <= MOST_LABELS).then_some((node.shape, lengths))
}

/// Has `read` read the name of each variant inside lists of these `lengths`, and describes the first
/// one that it gets wrong.
fn misread_variant(shape: &Shape, read: ReadVariant, lengths: &[usize]) -> Option<String> {
    let Kind::Enum(tagging, variants) = shape.kind else { return None };
    let has_fallback = variants.iter().any(|variant| variant.untagged);
    let is_misread = |variant: &&Variant| {
        let item = match tagging {
            _ if variant.is_label(tagging) => json!(variant.name),
            Tagging::Internal(tag) | Tagging::Adjacent(tag, _) if !has_fallback => {
                json!({tag: variant.name})
            }
            _ => return false,
        };
        let value = lengths.iter().rfold(item, |item, length| vec![item; *length].into());
        match try_reading(read, &value.to_string()) {
            Some(made) => made.as_deref() != Some(variant.name),
            // Failing to read the name alone is a fault only for a variant without content.
            None => variant.content.is_none(),
        }
    };
    let name = variants.iter().find(is_misread)?.name;
    Some(format!("does not read {name:?} as the variant that its schema offers by that name"))
}

/// How the kind of value and the names that a reader has `asked` for differ from the shape.
fn difference(link: Link, asked: Asked) -> Option<String> {
    let shape = link.shape();
    let (kind, known): (_, &[_]) = match asked {
        Asked::Anything | Asked::Optional | Asked::Newtype => return unproven(shape, asked),
        Asked::Kind(kind) => (kind, &[]),
        Asked::Fields(names) => (OBJECT, names),
        Asked::Variants(names) => ("", names),
    };
    if let Some(how) = other_kind(kind, Node::root(link).shape).or(unproven(shape, asked)) {
        return Some(how);
    }
    let fields = shape.fields().iter().filter(|field| !field.flatten).map(|field| field.name);
    let names: Vec<_> = match (shape.kind, asked) {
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
    let mut node = Node::root(link);
    let mut place = "";
    for depth in 0..DEEPEST {
        let asked = Cell::new(Asked::Anything);
        let visitor = Cell::new("");
        // A reader that unwraps its result panics on this probe, yet works on every valid reply. So
        // the panic is caught.
        let ask = AssertUnwindSafe(|| read(Asking { asked: &asked, visitor: &visitor, depth }));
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
        node = node.item().filter(|_| kind == LIST)?;
        place = " in the list";
    }
    None
}

fn other_kind(kind: &str, shape: &Shape) -> Option<String> {
    let offered = kinds(shape);
    (!kind.is_empty() && !offered.is_empty() && !offered.contains(&kind))
        .then(|| format!("reads {kind}, but its schema asks for {}", offered[0]))
}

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn serdes_own_readers_are_known_by_their_visitors() {
        #[derive(serde::Deserialize)]
        struct Page<T> {
            _items: Vec<T>,
        }
        #[derive(serde::Deserialize)]
        #[serde(tag = "kind")]
        enum Step {
            Wait { _seconds: u8 },
        }
        #[derive(serde::Deserialize)]
        struct Id(#[expect(dead_code)] u8);
        struct Lent;
        impl<'de> serde::Deserialize<'de> for Lent {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                Id::deserialize(from).map(|_| Self)
            }
        }
        fn is_known<T: DeserializeOwned>() -> bool {
            let asked = Cell::new(Asked::Anything);
            let visitor = Cell::new("");
            _ = T::deserialize(Asking { asked: &asked, visitor: &visitor, depth: 0 });
            is_derived(visitor.get(), type_name::<T>())
        }
        assert!(is_known::<Page<String>>() && is_known::<Step>() && is_known::<Id>());
        assert!(!is_known::<Lent>());
    }
}
