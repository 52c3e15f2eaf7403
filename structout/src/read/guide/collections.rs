//! Lists, sets, tuples and maps.

use structout_core::json::{self, Document, Json, Step, Value};
use structout_core::rule::Layers;
use structout_core::shape::{Field, Kind, Link, Shape, Size};
use structout_core::text::names::same_but_for_case;
use structout_core::validate::{Rule, repeats};

use super::objects::Members;
use super::values::{Guide, Pass, Place};

impl Guide<'_> {
    pub(super) fn list(&mut self, json: Json<'_>, item: Link, shape: &Shape, outer: &Place) {
        let count = json.children().count();
        let is_set = matches!(shape.kind, Kind::Set(_));
        let place = Place { rules: outer.rules.for_items(), ..*outer };
        let conversions = self.conversions;
        // Uniqueness is not checked in an expectation, whose items may differ only in fields left
        // out.
        let is_unique = self.pass != Pass::Trial
            && !self.context.is_expectation()
            && outer.rules.iter().any(|rules| rules.unique);
        let mut written = Vec::new();
        self.counted(Value::List, count, is_set, outer, |guide| {
            for (index, json) in json.children().enumerate() {
                let read = |guide: &mut Self| guide.value(json, item, &place);
                let start = guide.if_valid(|guide| guide.under(Step::Index(index), read));
                written.extend(is_unique.then_some(start));
            }
        });
        // Repeats are found here where `validate` could not find them later: a set has dropped them
        // by then, and converted items cannot be compared.
        if is_set || self.conversions > conversions || self.rules(outer).next().is_some() {
            for (index, first) in repeats(written.iter().map(|at| Some(self.out.at((*at)?)))) {
                self.validator.repeated(index, first);
            }
        }
    }

    /// Writes a list or a map, and notes how many entries it holds at any depth, for the census.
    fn counted(
        &mut self,
        kind: Value<'_>,
        count: usize,
        drops_repeats: bool,
        place: &Place,
        read: impl FnOnce(&mut Self),
    ) {
        for rules in self.rules(place) {
            self.validator.count(count, rules);
        }
        self.needs_census |= drops_repeats && count > 1;
        let index = self.out.push(kind);
        let before = self.entries;
        self.entries += count;
        read(self);
        self.out.close(index, self.entries - before);
    }

    /// Runs `read`, and returns the index of what it wrote in `out`, or `None` if it found a fault.
    pub(super) fn if_valid(&mut self, read: impl FnOnce(&mut Self)) -> Option<usize> {
        let start = self.out.mark().index;
        let faults = self.validator.mark();
        read(self);
        (self.validator.mark() == faults).then_some(start)
    }

    /// Reports entries that are lost when a set or a map is converted to a type in which two of
    /// them are equal. An entry that the conversion drops even on its own was dropped on purpose.
    pub(super) fn all_kept(&mut self, wire: Link, start: usize, size: Size) {
        let mut shape = wire.bare();
        let json = self.out.at(start);
        if let Kind::Optional(inner) = shape.kind {
            shape = inner.bare();
        }
        let keys = usize::from(json.value() == Value::Object);
        let entries = || json.children().skip(keys).step_by(1 + keys);
        let is_kept_alone = |entry: &Json<'_>| {
            let mut alone = Document::default();
            alone.push(json.value());
            if keys == 1 {
                alone.copy(entry.key());
            }
            alone.copy(*entry);
            alone.close(0, 0);
            size(alone.root()) == Some(1)
        };
        let is_checked =
            matches!(shape.kind, Kind::Set(_) | Kind::Map(_)) && self.pass != Pass::Trial;
        if let Some(kept) = is_checked.then(|| size(json)).flatten()
            && kept < entries().count()
            && kept < entries().filter(is_kept_alone).count()
        {
            self.report(
                Rule::Unique,
                "must have no repeat, but two of its items or keys mean the same",
            );
        }
    }

    pub(super) fn tuple(&mut self, json: Json<'_>, link: Link, outer: &Place) {
        let fields = link.shape().fields();
        let place = Place { rules: Layers::NONE, ..*outer };
        self.misfit.other_forms += usize::from((json.value() == Value::List) == place.reshape);
        let list = self.out.push(Value::List);
        if json.value() == Value::Object {
            self.positional(json, link, |guide, item, index| {
                guide.field(item, &fields[index], &place)
            });
        } else if json.children().count() == fields.len() {
            for (index, (item, field)) in json.children().zip(fields).enumerate() {
                self.under(Step::Index(index), |guide| guide.field(item, field, &place));
            }
        } else {
            self.report(Rule::Length, format_args!("must have exactly {} items", fields.len()));
        }
        self.out.close(list, 0);
    }

    /// Reads an object whose one field only carries a list or an object. Where that field is JSON
    /// text, a model that is not held to the schema may write the value directly, which is taken
    /// too.
    pub(super) fn unboxed(&mut self, json: Json<'_>, link: Link, only: &Field) {
        let is_text = |(key, value): (_, Json<'_>)| {
            key == only.name && matches!(value.value(), Value::Text(_))
        };
        let has_a_shape = !matches!(only.link.shape().kind, Kind::Any);
        let has_its_key = || json.entries().any(|(key, _)| same_but_for_case(key, only.name));
        if link.shape().stands_for_null() && !has_its_key() {
            // The error asks for null and not for the missing key, which would lead the model to
            // set the property to null in place of the value that it meant.
            self.mismatch(json.value(), "null");
        } else if has_a_shape || json.size() == 3 && json.entries().any(is_text) {
            self.positional(json, link, |guide, text, _| guide.field(text, only, &Place::PLAIN));
        } else {
            self.misfit.other_forms += 1;
            self.any(json, only.link.shape());
        }
    }

    /// Reads a tuple that is written as an object, one field at a time.
    fn positional(
        &mut self,
        json: Json<'_>,
        tuple: Link,
        mut read: impl FnMut(&mut Self, Json<'_>, usize),
    ) {
        let mut members = Members::of(json, tuple);
        members.closed = true;
        for (index, &Field { name, .. }) in tuple.shape().fields().iter().enumerate() {
            let lookup = members.take(|spelling| spelling == name);
            self.member(name, lookup, |guide, item| read(guide, item, index));
        }
        self.leftovers(&members);
    }

    pub(super) fn map(&mut self, json: Json<'_>, entry: Link, outer: &Place) {
        let [key, value] = entry.shape().fields() else { unreachable!("an entry is a pair") };
        let place = Place { rules: outer.rules.for_items(), ..*outer };
        let is_list = json.value() == Value::List;
        self.misfit.other_forms += usize::from(is_list != place.reshape);
        self.refuse_comment(json);
        let mut keys = vec![None; json.children().count() - json.entries().count()];
        self.counted(Value::Object, keys.len(), true, outer, |guide| {
            for ((name, item), written) in json.entries().zip(&mut keys) {
                guide.under(Step::Key(name), |guide| {
                    *written = guide.key_in_quotes(item.key(), name, key);
                    guide.field(item, value, &place);
                });
            }
            for (index, item) in json.children().enumerate().take_while(|_| is_list) {
                guide.under(Step::Index(index), |guide| match item.value() {
                    Value::Object => {
                        guide.positional(item, entry, |guide, json, half| match half {
                            0 => keys[index] = guide.key(json, key),
                            _ => guide.field(json, value, &place),
                        })
                    }
                    other => guide.mismatch(other, "an object with \"key\" and \"value\""),
                });
            }
        });
        self.unique_keys(&keys);
    }

    /// Reads a map's key. JSON makes every key a string, so an integer or a boolean is parsed out
    /// of it.
    fn key_in_quotes(&mut self, json: Json<'_>, name: &str, field: &Field) -> Option<usize> {
        let is_bare = matches!(field.link.bare().kind, Kind::Integer { .. } | Kind::Bool);
        let bare = is_bare.then(|| json::parse(name).ok()).flatten();
        let noted = self.origins.len();
        let start = self.key(bare.as_ref().map_or(json, |bare| bare.root()), field)?;
        // A parsed key is in a document of its own.
        self.origins.truncate(noted);
        self.note_origin(json, start + 1);
        Some(start)
    }

    fn key(&mut self, json: Json<'_>, field: &Field) -> Option<usize> {
        let claimed = self.claims.len();
        let noted = self.origins.len();
        let start = self.if_valid(|guide| guide.field(json, field, &Place::PLAIN))?;
        // A key has no JSON Pointer of its own, so a quote in a key gets the pointer of its value.
        for claim in &mut self.claims[claimed..] {
            claim.index += 1;
        }
        for (_, index) in &mut self.origins[noted..] {
            *index += 1;
        }
        self.out.make_key();
        Some(start)
    }

    fn unique_keys(&mut self, keys: &[Option<usize>]) {
        let keys = keys.iter().filter(|_| self.pass != Pass::Trial);
        for (index, first) in repeats(keys.map(|at| Some(self.out.at((*at)?)))) {
            let how = format!("entry {index} repeats the key of entry {first}");
            self.validator.report(Rule::Unique, format_args!("must have unique keys, but {how}"));
        }
    }

    pub(super) fn any(&mut self, json: Json<'_>, shape: &Shape) {
        let link = <serde_json::Value as crate::StructuredOutput>::SHAPE;
        match json.value() {
            Value::Object => {}
            other if shape.is_any_object() => return self.mismatch(other, "an object"),
            Value::List => {}
            scalar => return self.scalar(scalar, shape, &Place::PLAIN),
        }
        self.refuse_comment(json);
        let start = self.out.push(json.value());
        let mut keys = Vec::new();
        for (name, item) in json.entries() {
            keys.push(self.if_valid(|guide| guide.out.push_key(name)));
            self.under(Step::Key(name), |guide| guide.value(item, link, &Place::PLAIN));
        }
        for (index, item) in json.children().enumerate().take_while(|_| keys.is_empty()) {
            self.under(Step::Index(index), |guide| guide.value(item, link, &Place::PLAIN));
        }
        self.unique_keys(&keys);
        self.out.close(start, 0);
    }
}
