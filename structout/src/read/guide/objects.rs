//! Which key belongs to which field, and what is left over.

use std::mem;

use structout_core::json::{Document, Json, Step, Value};
use structout_core::shape::{Absence, Field, Kind, Link, Marker, Presence, Variant};
use structout_core::validate::Rule;

use super::values::{Guide, Pass, Place};
use crate::read::context::{Context, Markers};
use crate::read::table::{Group, Holds, Key, Part, Table, null_is_free};

/// The entries of an object, as fields and tags take them.
#[derive(Clone)]
pub(super) struct Members<'a> {
    pub(super) json: Json<'a>,
    table: &'static Table,
    /// The entries that are not taken yet, each with the name or alias that its key stands for.
    known: Vec<Option<(&'static str, Json<'a>)>>,
    /// The first key that the type does not have.
    unknown: Option<&'a str>,
    /// The first unknown key that looks like a field's, as `userName` does for `user_name`.
    near_miss: Option<&'a str>,
    in_other_case: usize,
    /// The first optional field that was missing.
    omitted: Option<&'static str>,
    /// A required key was missing. That fault is enough, so a near miss is not reported too.
    lacks_a_key: bool,
    /// A key that nothing takes is an error.
    pub(super) closed: bool,
    /// Nothing can be said about the other keys, as when the tag is wrong.
    pub(super) abandoned: bool,
}

pub(super) enum Lookup<'a> {
    Found(Json<'a>),
    Missing,
    Repeated,
}

impl<'a> Members<'a> {
    pub(super) fn of(json: Json<'a>, link: Link) -> Self {
        let table = Table::of(link);
        let mut unknown = None;
        let mut in_other_case = 0;
        let mut near_miss = None;
        let mut known = Vec::with_capacity(link.shape().fields().len());
        for (position, (key, value)) in json.entries().enumerate() {
            let spelling = table.spelling(key, position);
            if table.hidden.contains(&key) && spelling != Some(key) {
                continue;
            }
            known.extend(spelling.map(|spelling| Some((spelling, value))));
            unknown = unknown.or(spelling.is_none().then_some(key));
            near_miss =
                near_miss.or((spelling.is_none() && table.is_near_miss(key)).then_some(key));
            in_other_case += usize::from(spelling.is_some_and(|spelling| spelling != key));
        }
        Self {
            json,
            table,
            known,
            unknown,
            near_miss,
            in_other_case,
            omitted: None,
            lacks_a_key: false,
            closed: false,
            abandoned: false,
        }
    }

    pub(super) fn free_keys(&self) -> impl Iterator<Item = &'a str> {
        self.known.iter().flatten().map(|(spelling, _)| *spelling).chain(self.unknown)
    }

    #[inline]
    pub(super) fn take(&mut self, is_wanted: impl Fn(&str) -> bool) -> Lookup<'a> {
        let mut found =
            self.known.iter_mut().filter_map(|free| free.take_if(|(key, _)| is_wanted(key)));
        match (found.next(), found.count()) {
            (None, _) => Lookup::Missing,
            (Some((_, json)), 0) => Lookup::Found(json),
            _ => Lookup::Repeated,
        }
    }
}

impl Guide<'_> {
    pub(super) fn object(
        &mut self,
        json: Json<'_>,
        link: Link,
        read: impl FnOnce(&mut Self, &mut Members<'_>, &'static Group),
    ) {
        let mut members = Members::of(json, link);
        let start = self.out.push(Value::Object);
        let outer = mem::replace(&mut self.open_object, start);
        read(self, &mut members, &Table::of(link).group);
        self.open_object = outer;
        self.leftovers(&members);
        self.out.close(start, 0);
    }

    /// Reports the keys that nothing has taken. An unknown key is skipped, as serde does, unless
    /// the object is closed or the key may be a misspelled field.
    pub(super) fn leftovers(&mut self, members: &Members<'_>) {
        self.misfit.other_forms += members.in_other_case;
        if members.omitted.is_some() {
            self.refuse_comment(members.json);
        }
        let Some(key) =
            members.near_miss.or(members.free_keys().next()).filter(|_| !members.abandoned)
        else {
            return;
        };
        self.misfit.unknown_keys += 1;
        let key = format!("{:?}", String::from_iter(key.chars().take(60)));
        if members.closed
            || (members.near_miss.is_some() && members.omitted.is_none() && !members.lacks_a_key)
        {
            self.report(Rule::Type, format_args!("must not have the key {key}"));
        } else if let Some(name) = members.omitted {
            let message = format!("is missing, while the key {key} beside it is not in the schema");
            self.under(Step::Key(name), |guide| guide.report(Rule::Required, message));
        }
        self.validator.name_stray_key(&key);
    }

    /// For an object that could have more keys than it has.
    pub(super) fn refuse_comment(&mut self, json: Json<'_>) {
        if self.context.is_lenient() && json.has_comment() {
            self.report(
                Rule::Syntax,
                "must have every key, with no comment that may stand for more",
            );
        }
    }

    #[inline]
    pub(super) fn member<'a>(
        &mut self,
        name: &str,
        lookup: Lookup<'a>,
        read: impl FnOnce(&mut Self, Json<'a>),
    ) {
        self.under(Step::Key(name), |guide| match lookup {
            Lookup::Found(json) => read(guide, json),
            Lookup::Missing => guide.report(Rule::Required, "is required"),
            Lookup::Repeated => guide.report(Rule::Unique, "must be given only once"),
        });
    }

    /// Reads the keys of a struct or of a variant.
    pub(super) fn parts(&mut self, members: &mut Members<'_>, group: &'static Group) {
        let shape = group.link.shape();
        members.closed |= shape.denies_unknown_fields || self.context.is_expectation();
        if !shape.hidden.is_empty() {
            // A key that this variant hides is among the known ones if another variant shows it.
            members.take(|key| shape.hidden.contains(&key));
        }
        let decoys = mem::take(&mut self.decoys);
        for decoy in
            decoys.iter().filter(|_| !self.context.is_expectation()).flat_map(|decoy| [decoy; 2])
        {
            self.out.push_key(decoy);
            self.out.push(Value::Null);
        }
        for part in &group.parts {
            match part {
                Part::Key(key) => self.keyed(members, key),
                Part::Merged(None, _, inner) => self.merge(members, inner),
                Part::Merged(Some(field), _, inner) => {
                    self.checked(self.checks_of_field(field), None, |guide| {
                        guide.merge(members, inner)
                    })
                }
            }
        }
    }

    fn keyed(&mut self, members: &mut Members<'_>, key: &Key) {
        let lookup = members.take(|spelling| key.is(spelling));
        // In a run-time schema's union, a missing property counts against a case, so that one with
        // exactly the written keys wins.
        if let (Lookup::Missing, Holds::Field(_, field)) = (&lookup, key.holds) {
            self.misfit.other_forms += usize::from(field.presence != Presence::AsSerde);
        }
        let start = self.out.mark();
        match (&lookup, key.holds) {
            (Lookup::Missing, _) if self.context.is_expectation() => return,
            (Lookup::Found(json), Holds::Field(_, field))
                if self.has_no_value(*json, key.name, field) =>
            {
                // A field that an expectation names is scored, so it stays as it was written.
                if self.context.is_expectation() {
                    self.out.truncate(start);
                    self.out.push_key(key.name);
                    self.out.copy(*json);
                }
                return;
            }
            (_, Holds::Field(_, field)) if field.presence == Presence::Others => {
                return self.others(members.table, field, lookup);
            }
            (Lookup::Missing, Holds::Field(_, field)) if field.is_omittable() => {
                members.omitted.get_or_insert(key.name);
                return;
            }
            (Lookup::Missing, Holds::Content(Variant { content: None, .. })) => return,
            // A run-time tool's key can be sent respelled, and the value has the original.
            (_, Holds::Field(_, field)) if field.presence != Presence::AsSerde => {
                self.out.push_key(field.serialized.unwrap_or(key.name));
            }
            _ => self.out.push_key(key.name),
        }
        if let (Lookup::Found(json), Holds::Content(variant)) = (&lookup, key.holds)
            && variant.name == key.name
        {
            self.note_origin(json.key(), self.open_object);
        }
        members.lacks_a_key |= matches!(lookup, Lookup::Missing);
        let is_optional =
            matches!(key.link.shape().kind, Kind::Newtype([only]) if only.is_optional());
        match (&lookup, key.holds) {
            (_, Holds::Field(_, field)) => {
                self.member(key.name, lookup, |guide, json| guide.field(json, field, &Place::PLAIN))
            }
            (Lookup::Missing, _) if is_optional && members.free_keys().next().is_none() => {
                self.out.push(Value::Null);
            }
            _ => self
                .member(key.name, lookup, |guide, json| guide.value(json, key.link, &Place::PLAIN)),
        }
    }

    /// Puts the entries of a map among the keys of the object that is open.
    fn others(&mut self, table: &Table, field: &Field, lookup: Lookup<'_>) {
        if let Lookup::Missing = lookup {
            return;
        }
        self.member(field.name, lookup, |guide, json| {
            let start = guide.out.mark();
            let noted = guide.origins.len();
            let mut map = Document::default();
            let read = guide.if_valid(|guide| guide.field(json, field, &Place::PLAIN));
            // A trial does not write all that it reads, so there is no map to copy.
            if read.is_none() || guide.pass == Pass::Trial {
                return;
            }
            map.copy(guide.out.at(start.index));
            guide.out.truncate(start);
            // The entries move up by the node of the map itself.
            for (_, index) in &mut guide.origins[noted..] {
                *index = if *index == start.index { guide.open_object } else { *index - 1 };
            }
            for part in map.root().children() {
                guide.out.copy(part);
            }
            for (key, _) in map.root().entries() {
                if key != field.name && table.spelling(key, 0) == Some(key) {
                    guide.report(
                        Rule::Unique,
                        format_args!("must not have the key {key:?}, which has a place of its own"),
                    );
                }
            }
        });
    }

    /// Handles a value that leaves a field at its default or clears it, and returns whether `json`
    /// was one.
    #[inline]
    fn has_no_value(&mut self, json: Json<'_>, key: &str, field: &Field) -> bool {
        if field.presence == Presence::Optional && json.value() == Value::Null {
            return true;
        }
        if field.default.is_none() && !field.twice_optional {
            return false;
        }
        match field.absence() {
            Absence::Computed(_) => {
                json.value() == Value::Null && null_is_free(field, self.context.is_tags)
            }
            Absence::Marked(beside_null) => {
                let marker = self.marker(json, key, field, beside_null);
                if marker == Some(Marker::Clear) {
                    self.out.push_key(key);
                    match beside_null {
                        Marker::Clear => self.out.push_some_null(),
                        Marker::Unchanged => _ = self.out.push(Value::Null),
                    }
                }
                marker.is_some()
            }
            _ => false,
        }
    }

    /// The empty state of an `Option<Option<T>>` that `json` stands for.
    fn marker(
        &mut self,
        json: Json<'_>,
        key: &str,
        field: &Field,
        beside_null: Marker,
    ) -> Option<Marker> {
        let &Context { markers, is_tags, .. } = self.context;
        if json.is_some_null() {
            return Some(Marker::Clear);
        }
        if markers == Markers::Version1 {
            // In tags, a marker in a list's tag has been read as the list's one item.
            let item = json.children().next().filter(|_| is_tags && json.size() == 2);
            let Value::Text(text) = item.unwrap_or(json).value() else { return None };
            return beside_null.is_in_version_1(text).then_some(beside_null);
        }
        if json.value() == Value::Null {
            return (is_tags || markers == Markers::Requested).then_some(Marker::Unchanged);
        }
        let marker = Marker::of(json)?;
        let is_a_value_too = || {
            let mut trial = Guide::new(json, self.context, Pass::Quick);
            trial.field(json, field, &Place::PLAIN);
            trial.validator.mark() == 0
        };
        if !is_tags
            && !field.reshape
            && Table::of(field.link).knows(marker.key())
            && is_a_value_too()
        {
            let message = "must not be this object, which can also be a value of the field";
            self.under(Step::Key(key), |guide| guide.report(Rule::Type, message));
        }
        Some(marker)
    }

    /// Reads a flattened type, whose keys lie among those of the enclosing object.
    pub(super) fn merge(&mut self, members: &mut Members<'_>, group: &'static Group) {
        let shape = group.link.shape();
        self.checked(self.checks_of(group.link), None, |guide| match shape.kind {
            Kind::Enum(..) => guide.merged_enum(members, group),
            _ => guide.parts(members, group),
        });
    }
}
