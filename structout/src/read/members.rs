//! The guided path's objects: which key belongs to which field, and what is left over.

use super::guide::{Guide, Place};
use super::json::{Entry, Json, close, write_key};
use crate::shape::text::same_letters;
use crate::shape::{Kind, Link, Shape};
use crate::validate::{Rule, Step};

/// The entries of an object, as fields and tags take them.
#[derive(Clone)]
pub(super) struct Members<'a> {
    pub(super) entries: &'a [Entry<'a>],
    taken: Vec<bool>,
    /// The first field that was missing and could be.
    omitted: Option<&'static str>,
    /// A key that nothing takes is an error.
    pub(super) closed: bool,
    /// Nothing can be said about the other keys, as when the tag is wrong.
    pub(super) abandoned: bool,
}

pub(super) enum Lookup<'a> {
    Found(&'a Json<'a>),
    Missing,
    Repeated,
}

impl<'a> Members<'a> {
    pub(super) fn open(entries: &'a [Entry<'a>]) -> Self {
        Self {
            entries,
            taken: vec![false; entries.len()],
            omitted: None,
            closed: false,
            abandoned: false,
        }
    }

    pub(super) fn closed(entries: &'a [Entry<'a>]) -> Self {
        Self { closed: true, ..Self::open(entries) }
    }

    pub(super) fn free_keys(&self) -> impl Iterator<Item = &'a str> {
        self.entries
            .iter()
            .zip(&self.taken)
            .filter(|(_, taken)| !**taken)
            .map(|((key, _), _)| &**key)
    }

    pub(super) fn take(&mut self, matches: impl Fn(&str) -> bool) -> Lookup<'a> {
        let mut lookup = Lookup::Missing;
        for ((key, value), taken) in self.entries.iter().zip(&mut self.taken) {
            if !*taken && matches(key) {
                *taken = true;
                lookup = if let Lookup::Missing = lookup {
                    Lookup::Found(value)
                } else {
                    Lookup::Repeated
                };
            }
        }
        lookup
    }

    /// Takes the key as it is spelled, or failing that in another letter case.
    pub(super) fn take_named(&mut self, name: &str) -> Lookup<'a> {
        match self.take(|key| key == name) {
            Lookup::Missing => self.take(|key| same_letters(key, name)),
            lookup => lookup,
        }
    }
}

impl Guide<'_> {
    pub(super) fn object<'a>(
        &mut self,
        entries: &'a [Entry<'a>],
        read: impl FnOnce(&mut Self, &mut Members<'a>),
    ) {
        let mut members = Members::open(entries);
        self.out.push('{');
        read(self, &mut members);
        self.leftovers(&members);
        close('}', &mut self.out);
    }

    /// An unknown key is skipped, as serde does, unless it may be a missing field misspelt.
    pub(super) fn leftovers(&mut self, members: &Members<'_>) {
        let Some(key) = members.free_keys().next().filter(|_| !members.abandoned) else { return };
        self.distance.unknown_keys += 1;
        let key: String = key.chars().take(60).collect();
        if members.closed {
            self.validator.report(Rule::Type, format_args!("must not have the key {key:?}"));
        } else if let Some(name) = members.omitted {
            self.under(Step::Key(name), |guide| {
                guide.validator.report(
                    Rule::Required,
                    format_args!(
                        "is missing, while the key {key:?} beside it is not in the schema"
                    ),
                );
            });
        }
    }

    pub(super) fn required<'a>(
        &mut self,
        members: &mut Members<'a>,
        name: &str,
        read: impl FnOnce(&mut Self, &'a Json<'a>),
    ) {
        let lookup = members.take_named(name);
        self.member(name, lookup, read);
    }

    pub(super) fn member<'a>(
        &mut self,
        name: &str,
        lookup: Lookup<'a>,
        read: impl FnOnce(&mut Self, &'a Json<'a>),
    ) {
        self.under(Step::Key(name), |guide| match lookup {
            Lookup::Found(json) => read(guide, json),
            Lookup::Missing => guide.validator.report(Rule::Required, "is required"),
            Lookup::Repeated => guide.validator.report(Rule::Unique, "must be given only once"),
        });
    }

    pub(super) fn fields(&mut self, members: &mut Members<'_>, shape: &Shape) {
        members.closed |= shape.denies_unknown_fields;
        let fields = shape.fields();
        for field in fields.iter().filter(|field| !field.flatten) {
            let mut lookup = members.take(|key| key == field.name || field.aliases.contains(&key));
            if let Lookup::Missing = lookup {
                lookup = members.take(|key| {
                    same_letters(key, field.name) && fields.iter().all(|other| other.name != key)
                });
            }
            if matches!(lookup, Lookup::Missing) && field.is_omittable() {
                members.omitted.get_or_insert(field.name);
                continue;
            }
            write_key(field.name, &mut self.out);
            self.member(field.name, lookup, |guide, json| guide.field(json, field, &Place::PLAIN));
            self.out.push(',');
        }
        for field in fields.iter().filter(|field| field.flatten) {
            self.merge(members, field.link);
        }
    }

    /// Reads a type whose keys lie among those of another.
    pub(super) fn merge(&mut self, members: &mut Members<'_>, link: Link) {
        let shape = link.shape();
        let (start, mark) = (self.out.len(), self.validator.mark());
        match shape.kind {
            Kind::Struct(_) => self.fields(members, shape),
            Kind::Enum(..) => self.merge_any_variant(members, link),
            Kind::Newtype([field]) => self.merge(members, field.link),
            Kind::Enclosing { link, .. } => self.merge(members, link()),
            Kind::Wire(wire, _) => self.converted(|guide| guide.merge(members, wire)),
            _ => {}
        }
        if self.validator.mark() == mark && !matches!(shape.kind, Kind::Null) {
            self.try_alone(shape, &Json::Null, |out| {
                format!("{{{}}}", out[start..].trim_end_matches(','))
            });
        }
    }
}
