//! What a type looks like in JSON, as constant data. The derive builds it; all else reads it.

#![allow(clippy::redundant_pattern_matching, reason = "the const evaluator is slow at calls")]

mod absence;
pub mod arena;
pub mod graph;
mod link;
mod member;
mod numbering;
pub mod one_way;
mod showing;
mod slots;
mod summary;
pub mod totals;

use std::any::Any;
use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::OnceLock;

use serde::de::DeserializeOwned;

pub(crate) use self::absence::EMPTY;
pub use self::absence::{Absence, Marker};
pub use self::link::Link;
use self::link::Unfollowed;
pub use self::member::{Field, Presence, Tagging, Variant};
pub use self::numbering::Numbering;
pub use self::showing::{Own, Redebug, Showing};
pub(crate) use self::slots::Slots;
pub(crate) use self::summary::Need;
pub use self::summary::{Part, Summary};
use crate::StructuredOutput;
use crate::json::Json;
use crate::rule::{Number, Rules, setters};
use crate::validate::Validator;
use crate::validate::comparison::compare_variants;

/// What a type looks like in JSON.
///
/// The derive makes one for each type. Make one with [`Shape::like`] to implement
/// [`StructuredOutput`] by hand.
#[derive(Clone, Copy)]
pub struct Shape {
    /// The Rust name, for messages.
    #[doc(hidden)]
    pub name: &'static str,
    #[doc(hidden)]
    pub schema_name: &'static str,
    #[doc(hidden)]
    pub description: &'static str,
    /// The description as the user wrote it, if another is sent. Stored hashes are made from this.
    #[doc(hidden)]
    pub written_description: Option<&'static str>,
    /// The description was written for the model, and is not just the type's doc comment.
    #[doc(hidden)]
    pub has_own_description: bool,
    #[doc(hidden)]
    pub kind: Kind,
    /// What holds for every value of the type, such as the bounds of a `u8`.
    #[doc(hidden)]
    pub rules: Option<&'static Rules>,
    /// The keys of the providers that must accept it. `None` is all of them.
    #[doc(hidden)]
    pub providers: Option<&'static [&'static str]>,
    /// How often the type may occur on one path, or zero if its recursion is not unrolled.
    #[doc(hidden)]
    pub max_depth: u8,
    /// The type may exceed a provider's budgets, and is then asked for without enforcement.
    #[doc(hidden)]
    pub oversized: bool,
    /// A hash that all instances of one derived type share. It is zero for types that are not
    /// derived.
    #[doc(hidden)]
    pub family: u64,
    /// The source line of a derived type that is not generic, whose derive has checked it whole.
    #[doc(hidden)]
    pub checked_at: Option<u32>,
    #[doc(hidden)]
    pub summary: Option<Unfollowed<Summary>>,
    #[doc(hidden)]
    pub names_itself: bool,
    #[doc(hidden)]
    pub reshape: bool,
    #[doc(hidden)]
    pub denies_unknown_fields: bool,
    /// The user's code fills in a field that is not in the shape.
    #[doc(hidden)]
    pub fills_skipped: bool,
    /// The names and aliases of the fields or variants that serde reads and a model must not give.
    #[doc(hidden)]
    pub hidden: &'static [&'static str],
    /// A hidden part with no name takes what the others leave: a flattened map, or an untagged variant.
    #[doc(hidden)]
    pub collects: bool,
    /// A newtype that is converted from the very type that it holds.
    #[doc(hidden)]
    pub converted: bool,
    /// serde reads the type as its only field.
    #[doc(hidden)]
    pub is_transparent: bool,
    /// A float that keeps `5` apart from `5.0`, as `serde_json::Number` does.
    #[doc(hidden)]
    pub keeps_integers: bool,
    /// A collection that gives its items in the order in which they were read.
    #[doc(hidden)]
    pub keeps_order: bool,
    /// An attribute such as `into` changes how the whole type is serialized.
    #[doc(hidden)]
    pub hides: bool,
    /// This is `None` for a type that is not the user's.
    #[doc(hidden)]
    pub showing: Option<&'static Showing>,
    #[doc(hidden)]
    pub numbering: Option<&'static Numbering>,
    /// Gives a parsed string in its normal form.
    #[doc(hidden)]
    pub reserialize: Option<Reserialize>,
    #[doc(hidden)]
    pub probe: Option<Probe>,
    #[doc(hidden)]
    pub customs: Option<Check>,
    /// The readers' cache, which only a shape that is made at run time has.
    #[doc(hidden)]
    pub memo: Option<&'static Memo>,
}

/// Holds what the readers work out about a shape, so that it is dropped with the shape.
pub(crate) type Memo = OnceLock<Box<dyn Any + Send + Sync + RefUnwindSafe + UnwindSafe>>;

/// Deserializes one value alone, to find which part of a document serde refused.
pub type Probe = fn(Json<'_>) -> Result<(), serde_json::Error>;

/// Deserializes one part alone and checks it. This is for when the whole value cannot be made, or a
/// conversion has replaced the part.
pub type Check = fn(Json<'_>, &mut Validator);

/// Makes the real value from its JSON, and gives the JSON that this serializes as, if any.
pub type Reserialize = fn(Json<'_>) -> Option<String>;

/// Deserializes a set or a map alone, and counts what it has kept.
pub type Size = fn(Json<'_>) -> Option<usize>;

/// What is known of a `Deserialize` that shows no difference from its shape, from the most trusted
/// to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reader {
    /// It is serde's own, or has been tried on every value that it can be given.
    Proven,
    /// It may be serde's own, but nothing shows that, as for a type that is generic with bounds.
    Unknown,
    /// It is not serde's own.
    ByHand,
}

/// Says how the code that reads a field differs from the shape that it is given, if it does.
pub type Misreading = fn(Link) -> Option<String>;

/// Reads an enum. It gives `None` if that fails, and otherwise the variant's name, if it has one.
pub type ReadVariant = fn(Json<'_>) -> Option<Option<String>>;

/// The [`Probe`] of a type.
pub fn probe<T: DeserializeOwned>(json: Json<'_>) -> Result<(), serde_json::Error> {
    T::deserialize(json).map(drop)
}

#[derive(Clone, Copy)]
pub enum Kind {
    Null,
    Bool,
    Integer {
        min: Number,
        max: Number,
    },
    Float {
        max: f64,
    },
    Text,
    /// A string that the type parses, so that no text is left to check rules on.
    Parsed,
    /// A number in a string, to keep all its digits.
    Decimal,
    Any,
    /// A field of a generic type while the parameters are not known.
    Unknown,
    Optional(Link),
    List(Link),
    /// A list whose type would drop a repeated item.
    Set(Link),
    /// Links to the tuple of `key` and `value`.
    Map(Link),
    Newtype(&'static [Field; 1]),
    Tuple(&'static [Field]),
    Struct(&'static [Field]),
    Enum(Tagging, &'static [Variant]),
    /// Converted from another type, whose rules can only be checked before the conversion.
    Wire(Link, Check),
    /// A generic type inside itself. It has no static to link to, so a walk at compile time takes
    /// the nearest type of that family that it is in.
    Enclosing {
        family: u64,
        link: fn() -> Link,
    },
}

/// The kinds that [`Shape::has_edges`] is false for, as a pattern. It spares the const evaluator a
/// call.
macro_rules! scalar {
    () => {
        Kind::Null | Kind::Bool | Kind::Integer { .. } | Kind::Float { .. } | Kind::Text
    };
}
pub(crate) use scalar;

impl Shape {
    /// The shape of a type called `name` that is written in JSON as `W` is.
    ///
    /// `parse` checks `W`'s own rules on the JSON, before your `Deserialize` sees it.
    ///
    /// ```
    /// use structout::manual::{Link, Rules, Shape};
    ///
    /// const SKU: Link = Link::new(
    ///     &Shape::like::<String>("Sku")
    ///         .description("A stock keeping unit.")
    ///         .rules(&Rules::NONE.max_length(12)),
    /// );
    /// ```
    pub const fn like<W: StructuredOutput + DeserializeOwned>(name: &'static str) -> Self {
        Self::wire::<W>(name).showing(&Showing::UNKNOWN)
    }

    #[doc(hidden)]
    pub const fn wire<W: StructuredOutput + DeserializeOwned>(name: &'static str) -> Self {
        Self::new(name, Kind::Wire(W::SHAPE, check_wire::<W>))
    }

    /// Sets the text that the model is given about the type.
    pub const fn description(mut self, description: &'static str) -> Self {
        self.description = description;
        self
    }

    /// Sets rules that hold for every value of the type.
    pub const fn rules(mut self, rules: &'static Rules) -> Self {
        self.rules = Some(rules);
        self
    }

    /// Names the type itself, so that an error from its `Deserialize` keeps its exact path inside
    /// tagged enums too.
    pub const fn read_by<T: DeserializeOwned>(mut self) -> Self {
        self.probe = Some(probe::<T>);
        self
    }

    #[doc(hidden)]
    pub const fn new(name: &'static str, kind: Kind) -> Self {
        Self {
            name,
            schema_name: "output",
            description: "",
            written_description: None,
            has_own_description: false,
            kind,
            rules: None,
            providers: None,
            max_depth: 0,
            oversized: false,
            family: 0,
            checked_at: None,
            summary: None,
            names_itself: false,
            reshape: false,
            denies_unknown_fields: false,
            fills_skipped: false,
            hidden: &[],
            collects: false,
            converted: false,
            is_transparent: false,
            keeps_integers: false,
            keeps_order: true,
            hides: false,
            showing: None,
            numbering: None,
            reserialize: None,
            probe: None,
            customs: None,
            memo: None,
        }
    }

    /// The `key` and the `value` of a map.
    #[doc(hidden)]
    pub const fn entry(pair: &'static [Field; 2]) -> Self {
        Self::tuple("entry", pair).description("No two entries may have the same key.")
    }

    #[doc(hidden)]
    pub const fn fields(&self) -> &'static [Field] {
        match self.kind {
            Kind::Newtype(field) => field,
            Kind::Tuple(fields) | Kind::Struct(fields) => fields,
            _ => &[],
        }
    }

    #[doc(hidden)]
    pub const fn variants(&self) -> &'static [Variant] {
        match self.kind {
            Kind::Enum(_, variants) => variants,
            _ => &[],
        }
    }

    /// Whether the value that serde makes can differ from the JSON.
    #[doc(hidden)]
    pub const fn is_conversion(&self) -> bool {
        self.converted || matches!(self.kind, Kind::Wire(..))
    }

    /// Whether the user's code makes a part of the value that `inspect` does not show.
    #[doc(hidden)]
    pub fn has_unseen_part(&self) -> bool {
        self.fills_skipped || matches!(self.kind, Kind::Wire(..))
    }

    /// Whether this is `serde_json::Map`, which has the kind `Any` but takes only an object.
    #[doc(hidden)]
    pub const fn is_any_object(&self) -> bool {
        matches!(self.kind, Kind::Any) && self.probe.is_some()
    }

    /// Whether it is the object that sets an optional property of a run-time schema to null.
    #[doc(hidden)]
    pub fn stands_for_null(&self) -> bool {
        matches!(self.kind, Kind::Struct([only])
            if only.presence == Presence::Whole && matches!(only.link.shape().kind, Kind::Null))
    }

    /// A derived struct with named fields, or a derived enum: what a `$ref` can stand for.
    #[doc(hidden)]
    pub const fn is_definition(&self) -> bool {
        self.family != 0 && matches!(self.kind, Kind::Struct(_) | Kind::Enum(..))
    }
}

/// What the derive builds shapes with.
#[doc(hidden)]
impl Shape {
    pub const fn unit(name: &'static str) -> Self {
        Self::new(name, Kind::Null)
    }

    pub const fn newtype(name: &'static str, field: &'static [Field; 1]) -> Self {
        Self::new(name, Kind::Newtype(field))
    }

    pub const fn tuple(name: &'static str, fields: &'static [Field]) -> Self {
        Self::new(name, Kind::Tuple(fields))
    }

    pub const fn object(name: &'static str, fields: &'static [Field]) -> Self {
        Self::new(name, Kind::Struct(fields))
    }

    pub const fn one_of(name: &'static str, tagging: Tagging, of: &'static [Variant]) -> Self {
        Self::new(name, Kind::Enum(tagging, of))
    }

    pub const fn derived(mut self, schema_name: &'static str, family: u64) -> Self {
        self.schema_name = schema_name;
        self.family = family;
        self
    }

    /// As `derived`, for an output that is not generic, and whose derive is at `line`.
    pub const fn summarized(
        mut self,
        schema_name: &'static str,
        family: u64,
        line: u32,
        summary: &'static Summary,
    ) -> Self {
        self.schema_name = schema_name;
        self.family = family;
        self.checked_at = Some(line);
        self.summary = Some(Unfollowed(summary));
        self
    }

    /// `streamed` is what the type's `Streamable` says, if it has one.
    pub const fn shown(mut self, streamed: Option<&'static Showing>, serializes: bool) -> Self {
        self.showing = match streamed {
            None => Some(Showing::unstreamed(serializes)),
            streamed => streamed,
        };
        self
    }

    setters! {
        written_description(text: &'static str) => written_description = Some(text);
        own_description() => has_own_description = true;
        checked_at(line: u32) => checked_at = Some(line);
        providers(keys: &'static [&'static str]) => providers = Some(keys);
        max_depth(max_depth: u8) => max_depth = max_depth;
        oversized() => oversized = true;
        names_itself() => names_itself = true;
        reshape() => reshape = true;
        deny_unknown_fields() => denies_unknown_fields = true;
        hidden(names: &'static [&'static str]) => hidden = names;
        collects() => collects = true;
        fills_skipped() => fills_skipped = true;
        converted() => converted = true;
        transparent() => is_transparent = true;
        showing(showing: &'static Showing) => showing = Some(showing);
        numbering(numbering: &'static Numbering) => numbering = Some(numbering);
        hides(hides: bool) => hides = hides;
        reserialize(function: Option<Reserialize>) => reserialize = function;
        customs(check: Check) => customs = Some(check);
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shape").field("name", &self.name).finish_non_exhaustive()
    }
}

fn check_wire<W: StructuredOutput + DeserializeOwned>(json: Json<'_>, validator: &mut Validator) {
    // JSON that is not a `W` is skipped here, as reading the whole document reports it.
    if let Ok(value) = W::deserialize(json) {
        value.inspect(&Rules::NONE, validator);
        compare_variants(json, &|outline| value.inspect(&Rules::NONE, outline), validator);
        validator.census(json, |census| value.inspect(&Rules::NONE, census));
    }
}
