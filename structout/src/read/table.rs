//! What a shape can look like in JSON, resolved once. This is the only place where the readers
//! learn how serde's tags and `flatten` put keys into an object.

use std::any::Any;
use std::sync::OnceLock;
use std::{iter, ptr};

use structout_core::json::Value;
use structout_core::schema::agreement;
use structout_core::schema::check::decoy;
use structout_core::shape::graph::{Goal, reaches};
use structout_core::shape::{Field, Kind, Link, Reader, Shape, Tagging, Variant};
use structout_core::text::names::{self, Likeness};

use crate::StructuredOutput;

pub(super) struct Table {
    pub(super) group: Group,
    pub(super) forms: Forms,
    /// Every name and alias of a key, in any variant.
    spellings: Vec<&'static str>,
    /// The keys of the fields that are hidden from the model.
    pub(super) hidden: Vec<&'static str>,
    /// The shape's guard. It is found on first use, as only a stream needs it.
    pub(super) guard: OnceLock<Guard>,
    /// The names of the sources that the shape quotes at any depth. They are found on first use.
    pub(super) sources: OnceLock<Vec<&'static str>>,
    /// The schema that a prompt shows, for each dialect that has been asked for.
    #[cfg(feature = "request")]
    pub(super) shown: std::sync::Mutex<Vec<std::sync::Arc<super::shown::Shown>>>,
    has_own_reader: OnceLock<bool>,
    reader: OnceLock<Reader>,
    /// The shape is an enum with untagged variants, or has one merged into it.
    pub(super) has_untagged: bool,
}

/// How the user's own code takes part in showing a shape.
#[derive(Default)]
pub(super) struct Guard {
    /// The newtypes and conversions that the shape is, and whose own code shows them.
    pub(super) wrappers: Vec<&'static Shape>,
    /// The value must be whole for another reason: such a type is merged into it, or it has `into`.
    pub(super) is_whole: bool,
    /// Its own serializer, or that of a part with no key, may hide what is in it.
    pub(super) is_opaque: bool,
    /// That, or something of the kind at any depth.
    pub(super) conceals: bool,
}

/// The kinds of value that a shape can be, over all its variants.
#[derive(Clone, Default)]
pub(super) struct Forms {
    /// What the items of a list can be.
    pub(super) items: Vec<Link>,
    /// The variants that are written as their bare names.
    pub(super) labels: Vec<&'static Variant>,
    pub(super) is_object: bool,
    /// The shape can be a map or a free-form value, and so takes any key.
    pub(super) has_free_keys: bool,
    pub(super) takes_text: bool,
    pub(super) takes_number: bool,
    pub(super) takes_bool: bool,
    pub(super) takes_null: bool,
}

/// The keys that one type, or one variant, gives to an object.
pub(super) struct Group {
    pub(super) link: Link,
    /// The keys and merged types, in the order of the schema. An enum's only part is its tag.
    pub(super) parts: Vec<Part>,
    pub(super) variants: Vec<Group>,
    /// For an untagged variant, the [`decoy`] of each recursive one before it.
    pub(super) decoys: Vec<&'static str>,
    /// A variant that is written as its bare name, although serde also reads it as a key.
    pub(super) is_label: bool,
}

pub(super) enum Part {
    Key(Key),
    /// A type whose keys lie among the others, with the field that holds it.
    Merged(Option<&'static Field>, Step, Group),
}

/// The index of a field in a partial value. A newtype and a conversion have no level there.
pub(super) type Step = Option<usize>;

pub(super) struct Key {
    pub(super) name: &'static str,
    pub(super) aliases: &'static [&'static str],
    pub(super) link: Link,
    pub(super) holds: Holds,
}

#[derive(Clone, Copy)]
pub(super) enum Holds {
    Field(usize, &'static Field),
    Tag,
    Content(&'static Variant),
}

impl Table {
    /// The table of a shape, which is built on first use. A run-time shape holds its own. Those of
    /// constant shapes are in a static hash table, which is read with no lock.
    #[inline]
    pub(super) fn of(link: Link) -> &'static Self {
        struct Chain(OnceLock<Box<(Table, Chain)>>);
        static CHAINS: [Chain; 256] = [const { Chain(OnceLock::new()) }; 256];
        if let Some(memo) = link.shape().memo {
            let kept: &dyn Any = &**memo.get_or_init(|| Box::new(Self::new(link)));
            return kept.downcast_ref().expect("a memo holds a table");
        }
        let mut chain = &CHAINS[link.id as usize % CHAINS.len()];
        loop {
            let (table, next) =
                &**chain.0.get_or_init(|| Box::new((Self::new(link), Chain(OnceLock::new()))));
            if ptr::eq(table.group.link.shape(), link.shape()) {
                return table;
            }
            chain = next;
        }
    }

    /// Whether a reader that may be written by hand takes part at any depth.
    #[inline]
    pub(super) fn has_own_reader(link: Link) -> bool {
        *Self::of(link).has_own_reader.get_or_init(|| agreement::has_own_reader(link))
    }

    /// What is known of the shape's own reader.
    pub(super) fn reader(link: Link) -> Reader {
        *Self::of(link).reader.get_or_init(|| agreement::reader_of(link))
    }

    fn new(link: Link) -> Self {
        let mut table = Self {
            group: Group::new(link, None),
            forms: Forms::default(),
            spellings: Vec::new(),
            hidden: Vec::new(),
            guard: OnceLock::new(),
            sources: OnceLock::new(),
            #[cfg(feature = "request")]
            shown: Default::default(),
            has_own_reader: OnceLock::new(),
            reader: OnceLock::new(),
            has_untagged: false,
        };
        table.group = table.resolve(link, false, &mut Vec::new());
        table
    }

    /// The name or alias that a written key stands for. The one at `position` is tried first, as
    /// keys usually come in order.
    #[inline]
    pub(super) fn spelling(&self, written: &str, position: usize) -> Option<&'static str> {
        self.spellings.get(position).copied().filter(|known| *known == written).or_else(|| {
            let known = self.spellings.iter().map(|known| (*known, *known));
            names::find(known, written, Likeness::Case).one()
        })
    }

    /// Whether a key that the shape does not have differs from one that it has only by separators.
    pub(super) fn is_near_miss(&self, written: &str) -> bool {
        self.spellings.iter().any(|known| names::is_like(known, written, Likeness::Spacing))
    }

    pub(super) fn knows(&self, written: &str) -> bool {
        self.forms.has_free_keys || self.spelling(written, 0).is_some()
    }

    fn resolve(&mut self, link: Link, is_merged: bool, outer: &mut Vec<*const Shape>) -> Group {
        let shape = link.shape();
        let mut group = Group::new(link, None);
        // A type that is merged into itself adds no key that it does not have.
        if outer.contains(&ptr::from_ref(shape)) {
            return group;
        }
        outer.push(shape);
        self.has_untagged |= group.has_untagged();
        self.forms.add(link);
        if let Kind::Struct(_) = shape.kind {
            self.hidden.extend(shape.hidden);
        }
        let mut merge = |table: &mut Self, link, is_flat: bool| {
            // A flattened type gives only its keys to the object, so its other forms are not added.
            let forms = is_flat.then(|| Forms { is_object: true, ..table.forms.clone() });
            let group = table.resolve(link, is_merged || is_flat, outer);
            if let Some(forms) = forms {
                table.forms = forms;
            }
            group
        };
        if let Kind::Optional(inner) | Kind::Wire(inner, _) = shape.kind {
            group.parts.push(Part::Merged(None, None, merge(self, inner, false)));
        } else if let Kind::Enclosing { link, .. } = shape.kind {
            group.parts.push(Part::Merged(None, None, merge(self, link(), false)));
        }
        for (index, field) in shape.fields().iter().enumerate() {
            let &Field { name, aliases, link, flatten, .. } = field;
            group.parts.push(if flatten || matches!(shape.kind, Kind::Newtype(_)) {
                // Only a flattened field and a variant's content are a step in a partial's path.
                // The content is the only newtype with no `family`.
                let step = (flatten || shape.family == 0).then_some(index);
                Part::Merged(Some(field), step, merge(self, link, flatten))
            } else {
                self.key(name, aliases, link, Holds::Field(index, field))
            });
        }
        if let Kind::Enum(tagging, variants) = shape.kind {
            if let Tagging::Internal(tag) | Tagging::Adjacent(tag, _) = tagging {
                group.parts.push(self.key(tag, &[], String::SHAPE, Holds::Tag));
            }
            for (index, variant) in variants.iter().enumerate() {
                let content = variant.link();
                let holds = Holds::Content(variant);
                let keyed = |key| Group::new(<()>::SHAPE, Some(key));
                group.variants.push(match tagging {
                    _ if variant.untagged => Group {
                        decoys: decoys(link, &variants[..index], variant),
                        ..merge(self, content, false)
                    },
                    Tagging::Internal(_) => merge(self, content, true),
                    Tagging::Adjacent(_, key) => keyed(self.key(key, &[], content, holds)),
                    Tagging::External => Group {
                        is_label: variant.content.is_none() && !is_merged,
                        ..keyed(self.key(variant.name, variant.aliases, content, holds))
                    },
                });
            }
        }
        outer.pop();
        group
    }

    fn key(
        &mut self,
        name: &'static str,
        aliases: &'static [&'static str],
        link: Link,
        holds: Holds,
    ) -> Part {
        let key = Key { name, aliases, link, holds };
        self.spellings.extend(key.names());
        Part::Key(key)
    }
}

fn decoys(owner: Link, earlier: &[Variant], meant: &Variant) -> Vec<&'static str> {
    let is_rival = |rival: &&Variant| rival.untagged && reaches(rival.link(), Goal::Type(owner));
    // A run-time shape needs no decoys, as serde does not pick its variants.
    let earlier = if owner.shape().memo.is_some() { &[] } else { earlier };
    earlier.iter().filter(is_rival).filter_map(|rival| decoy(rival, meant)).collect()
}

impl Forms {
    /// Adds the forms of a shape itself, without those of a type that it wraps.
    fn add(&mut self, link: Link) {
        match link.shape().kind {
            Kind::Null | Kind::Unknown | Kind::Optional(_) => self.takes_null = true,
            Kind::Bool => self.takes_bool = true,
            Kind::Integer { .. } | Kind::Float { .. } => self.takes_number = true,
            Kind::Text | Kind::Parsed | Kind::Decimal => self.takes_text = true,
            Kind::Any => {
                self.takes_text = true;
                self.takes_number = true;
                self.takes_bool = true;
                self.takes_null |= !link.shape().is_any_object();
                self.has_free_keys = true;
                self.items.push(link);
            }
            Kind::List(item) | Kind::Set(item) => self.items.push(item),
            Kind::Map(entry) => {
                self.has_free_keys = true;
                self.items.push(entry);
            }
            Kind::Struct(_) | Kind::Tuple(_) => self.is_object = true,
            Kind::Enum(tagging, variants) => {
                let tagged = || variants.iter().filter(|variant| !variant.untagged);
                self.labels.extend(tagged().filter(|variant| variant.is_label(tagging)));
                self.takes_text |= !self.labels.is_empty();
                self.is_object |= tagged().any(|variant| !variant.is_label(tagging));
            }
            Kind::Newtype(_) | Kind::Wire(..) | Kind::Enclosing { .. } => {}
        }
    }

    /// Adds the forms of another shape, without its labels.
    pub(super) fn join(&mut self, other: &Self) {
        self.items.extend(&other.items);
        self.is_object |= other.is_object;
        self.has_free_keys |= other.has_free_keys;
        self.takes_text |= other.takes_text;
        self.takes_number |= other.takes_number;
        self.takes_bool |= other.takes_bool;
        self.takes_null |= other.takes_null;
    }

    /// Whether a value is of a kind that the shape can be, whatever is in it.
    pub(super) fn admit(&self, value: Value<'_>) -> bool {
        match value {
            Value::Null => self.takes_null,
            Value::Bool(_) => self.takes_bool,
            Value::Number(_) => self.takes_number,
            Value::Text(_) | Value::Word(_) => self.takes_text,
            Value::List => !self.items.is_empty(),
            Value::Object => self.is_object || self.has_free_keys,
        }
    }
}

impl Group {
    fn new(link: Link, key: Option<Part>) -> Self {
        let (variants, decoys) = Default::default();
        Self { link, parts: Vec::from_iter(key), variants, decoys, is_label: false }
    }

    /// The tag of an enum, or the key that holds the content of a variant.
    pub(super) fn key(&self) -> Option<&Key> {
        match self.parts.first()? {
            Part::Key(key @ Key { holds: Holds::Tag | Holds::Content(_), .. }) => Some(key),
            _ => None,
        }
    }

    pub(super) fn variant(&self, index: usize) -> &'static Variant {
        &self.link.shape().variants()[index]
    }

    /// Whether the enum has an untagged variant. serde makes those come last, so only the last is
    /// checked.
    pub(super) fn has_untagged(&self) -> bool {
        self.link.shape().variants().last().is_some_and(|last| last.untagged)
    }

    /// The variant of an externally tagged enum whose key is `spelling`.
    pub(super) fn variant_keyed(&self, spelling: &str) -> Option<usize> {
        let is_keyed = |key: &Key| matches!(key.holds, Holds::Content(_)) && key.is(spelling);
        let is_external = self.parts.is_empty();
        self.variants.iter().position(|group| is_external && group.key().is_some_and(is_keyed))
    }
}

impl Key {
    pub(super) fn names(&self) -> impl Iterator<Item = &'static str> + Clone + use<> {
        iter::once(self.name).chain(self.aliases.iter().copied())
    }

    #[inline]
    pub(super) fn is(&self, spelling: &str) -> bool {
        self.name == spelling || self.aliases.contains(&spelling)
    }
}

/// Whether null can stand for a field's default, because it is not one of the field's own values.
pub(super) fn null_is_free(field: &Field, is_tags: bool) -> bool {
    !Table::of(field.link).forms.takes_null || (!is_tags && is_json_text(field.link, field.reshape))
}

/// Whether the shape is a free-form value inside a string, whose own null is written `"null"`.
fn is_json_text(link: Link, reshape: bool) -> bool {
    let shape = link.shape();
    let reshape = reshape || shape.reshape;
    match shape.kind {
        Kind::Any => reshape,
        Kind::Wire(inner, _) => is_json_text(inner, reshape),
        Kind::Newtype([field]) => is_json_text(field.link, reshape || field.reshape),
        _ => false,
    }
}
