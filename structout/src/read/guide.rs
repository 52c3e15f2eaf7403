//! Rewrites a document, by its type's shape, into the JSON that serde reads.

use std::collections::HashMap;
use std::fmt::Display;
use std::mem;

use super::json::{Json, close};
use super::layout::Layout;
use super::lenient::{self, Repair, RepairKind};
use super::members::Members;
use super::{Context, Subject};
use crate::shape::rule::{Layers, Rules};
use crate::shape::{Field, Kind, Link, Probe, Shape};
use crate::validate::{Rule, Step, Validator, repeats};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pass {
    /// Leaves to serde and `validate` all that they can check.
    Quick,
    /// Checks everything on the JSON, because no value could be made to check.
    Thorough,
    /// Finds out whether an untagged variant fits. Rules play no part in serde's choice.
    Trial,
}

/// How far a document is from its schema, short of being wrong.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Distance {
    pub(super) unknown_keys: usize,
    /// Values in another form than the schema's, such as `5.0` for an integer.
    pub(super) other_forms: usize,
}

/// What a field passes down to its value.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) rules: Layers,
    pub(super) reshape: bool,
}

impl Place {
    pub(super) const PLAIN: Self = Self { rules: Layers::NONE, reshape: false };
}

pub(super) struct Guide<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) out: String,
    pub(super) validator: Validator,
    pub(super) pass: Pass,
    pub(super) distance: Distance,
    /// The untagged variant that was chosen for a value and an enum. Without this, trials inside
    /// trials would take exponential time.
    pub(super) chosen: HashMap<(usize, u64), Option<usize>>,
    pub(super) repairs: Vec<Repair>,
    depth: usize,
    /// Inside a value that is converted, whose rules cannot be checked afterwards.
    in_wire: bool,
    conversions: usize,
}

impl<'a> Guide<'a> {
    pub(super) fn new(context: &'a Context<'a>, pass: Pass) -> Self {
        Self {
            context,
            out: String::new(),
            validator: Validator::new(),
            pass,
            distance: Distance::default(),
            chosen: HashMap::new(),
            repairs: Vec::new(),
            depth: 0,
            in_wire: false,
            conversions: 0,
        }
    }

    pub(super) fn rewrite(
        json: &Json<'_>,
        subject: &Subject,
        context: &'a Context<'a>,
        pass: Pass,
    ) -> Result<String, Validator> {
        let mut guide = Self::new(context, pass);
        guide.value(json, subject.link, &Place { rules: subject.rules, reshape: true });
        if guide.validator.mark() == 0 && pass == Pass::Quick {
            context.note(guide.repairs);
        }
        if guide.validator.mark() == 0 { Ok(guide.out) } else { Err(guide.validator) }
    }

    pub(super) fn value(&mut self, json: &Json<'_>, link: Link, outer: &Place) {
        if let Json::Text(text) = json
            && self.context.is_lenient()
            && self.stringified(text, link, outer)
        {
            return;
        }
        let shape = link.shape();
        // A type with a parser of its own is the judge of what it reads.
        let own_rules =
            shape.rules.filter(|_| shape.probe.is_none() || matches!(shape.kind, Kind::Wire(..)));
        let place =
            &Place { rules: outer.rules.and(own_rules), reshape: outer.reshape || shape.reshape };
        let (start, mark) = (self.out.len(), self.validator.mark());
        match (shape.kind, json) {
            (Kind::Optional(_), Json::Null) | (Kind::Any, _) => json.write(&mut self.out),
            (Kind::Optional(inner), _) => self.value(json, inner, place),
            (Kind::Enclosing { link, .. }, _) => self.value(json, link(), place),
            (Kind::Newtype([field]), _) => self.field(json, field, place),
            (Kind::Wire(wire, _), _) => self.converted(|guide| guide.value(json, wire, place)),
            (Kind::List(item) | Kind::Set(item), Json::List(items)) => {
                self.list(items, item, shape, place)
            }
            (Kind::Map(entry), Json::List(_) | Json::Object(_)) => {
                self.map(json, entry.shape().fields(), place)
            }
            (Kind::Tuple(fields), Json::List(_) | Json::Object(_)) => {
                self.tuple(json, fields, place)
            }
            (Kind::Struct(_), Json::Object(entries)) => {
                self.object(entries, |guide, members| guide.fields(members, shape))
            }
            (Kind::Enum(..), _) => self.any_variant(json, link),
            _ => self.scalar(json, shape, place),
        }
        if self.validator.mark() == mark {
            self.try_alone(shape, json, |out| out[start..].into());
        }
    }

    /// Reads the JSON inside a string, if there is any and the type takes no string.
    #[cold]
    fn stringified(&mut self, text: &str, link: Link, place: &Place) -> bool {
        let text = text.trim();
        if matches!(link.bare().kind, Kind::Text) || text.starts_with('"') {
            return false;
        }
        let Ok((json, end, repairs)) = Json::parse_loosely(text, 0, self.depth) else {
            return false;
        };
        if end < text.len() || Layout::of([link]).takes_text {
            return false;
        }
        self.repairs.push(Repair::new(RepairKind::Stringified));
        self.repairs.extend(repairs);
        self.distance.other_forms += 1;
        // Choices are kept by address, and this value's addresses will be used again.
        let chosen = mem::take(&mut self.chosen);
        self.value(&json, link, place);
        self.chosen = chosen;
        true
    }

    pub(super) fn field(&mut self, json: &Json<'_>, field: &Field, outer: &Place) {
        let (start, mark) = (self.out.len(), self.validator.mark());
        self.value(
            json,
            field.link,
            &Place { rules: outer.rules.and(field.rules), reshape: outer.reshape || field.reshape },
        );
        if let Some(probe) = field.probe
            && self.pass != Pass::Quick
            && self.validator.mark() == mark
        {
            let plain = self.out[start..].to_owned();
            self.probe(probe, &plain, json);
        }
    }

    pub(super) fn converted(&mut self, read: impl FnOnce(&mut Self)) {
        let outer = mem::replace(&mut self.in_wire, true);
        self.conversions += 1;
        read(self);
        self.in_wire = outer;
    }

    /// Puts a value that has just been rewritten through its type's own checks.
    pub(super) fn try_alone(
        &mut self,
        shape: &Shape,
        json: &Json<'_>,
        plain: impl FnOnce(&str) -> String,
    ) {
        let probe =
            shape.probe.filter(|_| self.pass != Pass::Quick || matches!(shape.kind, Kind::Decimal));
        let check = match shape.kind {
            Kind::Wire(_, check) if self.pass != Pass::Trial => Some(check),
            _ => None,
        };
        if probe.is_none() && check.is_none() {
            return;
        }
        let plain = plain(&self.out);
        if let Some(check) = check {
            check(&plain, &mut self.validator);
        }
        if let Some(probe) = probe {
            self.probe(probe, &plain, json);
        }
    }

    fn probe(&mut self, probe: Probe, plain: &str, json: &Json<'_>) {
        if let Err(error) = probe(plain) {
            self.validator
                .report(Rule::Type, format_args!("is not valid: {}", reason(&error, json)));
        }
    }

    pub(super) fn under(&mut self, step: Step<'_>, read: impl FnOnce(&mut Self)) {
        let (mark, repaired) = (self.validator.mark(), self.repairs.len());
        self.depth += 1;
        read(self);
        self.depth -= 1;
        self.validator.nest(mark, step);
        lenient::nest(&mut self.repairs[repaired..], step);
    }

    /// The rules that are to be checked here and now.
    pub(super) fn rules(&self, place: &Place) -> impl Iterator<Item = &'static Rules> + use<> {
        let checked = self.pass == Pass::Thorough || (self.pass == Pass::Quick && self.in_wire);
        place.rules.iter().filter(move |_| checked)
    }

    pub(super) fn mismatch(&mut self, json: &Json<'_>, expected: impl Display) {
        self.validator
            .report(Rule::Type, format_args!("must be {expected}, but is {}", json.kind()));
    }

    fn list(&mut self, items: &[Json<'_>], link: Link, shape: &Shape, outer: &Place) {
        for rules in self.rules(outer) {
            self.validator.count(items.len(), rules);
        }
        let place = Place { rules: outer.rules.for_items(), ..*outer };
        let conversions = self.conversions;
        let is_unique = self.pass != Pass::Trial && outer.rules.iter().any(|rules| rules.unique);
        let mut spans = Vec::new();
        self.out.push('[');
        for (index, item) in items.iter().enumerate() {
            let (start, mark) = (self.out.len(), self.validator.mark());
            self.under(Step::Index(index), |guide| guide.value(item, link, &place));
            if is_unique {
                spans.push((self.validator.mark() == mark).then_some(start..self.out.len()));
            }
            self.out.push(',');
        }
        // `validate` cannot see what a set has dropped, nor compare what has been converted.
        if matches!(shape.kind, Kind::Set(_))
            || self.conversions > conversions
            || self.rules(outer).next().is_some()
        {
            for (index, first) in repeats(spans.into_iter().map(|span| Some(&self.out[span?]))) {
                self.validator.repeated(index, first);
            }
        }
        close(']', &mut self.out);
    }

    fn tuple(&mut self, json: &Json<'_>, fields: &'static [Field], outer: &Place) {
        let place = Place { rules: Layers::NONE, ..*outer };
        self.distance.other_forms += usize::from(matches!(json, Json::List(_)) == place.reshape);
        self.out.push('[');
        match json {
            Json::List(items) if items.len() == fields.len() => {
                for (index, (item, field)) in items.iter().zip(fields).enumerate() {
                    self.under(Step::Index(index), |guide| guide.field(item, field, &place));
                    self.out.push(',');
                }
            }
            Json::Object(entries) => {
                let mut members = Members::closed(entries);
                for field in fields {
                    self.required(&mut members, field.name, |guide, item| {
                        guide.field(item, field, &place)
                    });
                    self.out.push(',');
                }
                self.leftovers(&members);
            }
            _ => self
                .validator
                .report(Rule::Length, format_args!("must have exactly {} items", fields.len())),
        }
        close(']', &mut self.out);
    }

    fn map(&mut self, json: &Json<'_>, entry: &'static [Field], outer: &Place) {
        let [key, value] = entry else { unreachable!("an entry is a key and a value") };
        let place = Place { rules: outer.rules.for_items(), ..*outer };
        self.distance.other_forms += usize::from(matches!(json, Json::List(_)) != place.reshape);
        let mut keys = Vec::new();
        self.out.push('{');
        match json {
            Json::Object(entries) => {
                for (name, item) in entries {
                    self.under(Step::Key(name), |guide| {
                        keys.push(guide.key(&key_as_json(name, key.link), key));
                        guide.field(item, value, &place);
                    });
                    self.out.push(',');
                }
            }
            Json::List(items) => {
                for (index, item) in items.iter().enumerate() {
                    let mut span = None;
                    self.under(Step::Index(index), |guide| {
                        let Json::Object(entries) = item else {
                            return guide.mismatch(item, "an object with \"key\" and \"value\"");
                        };
                        let mut members = Members::closed(entries);
                        guide.required(&mut members, key.name, |guide, name| {
                            span = guide.key(name, key)
                        });
                        guide.required(&mut members, value.name, |guide, item| {
                            guide.field(item, value, &place)
                        });
                        guide.leftovers(&members);
                    });
                    keys.push(span);
                    self.out.push(',');
                }
            }
            _ => unreachable!("a map is read from a list or an object"),
        }
        for rules in self.rules(outer) {
            self.validator.count(keys.len(), rules);
        }
        if self.pass != Pass::Trial {
            for (index, first) in repeats(keys.into_iter().map(|span| Some(&self.out[span?]))) {
                self.validator.report(
                    Rule::Unique,
                    format_args!(
                        "must have unique keys, but entry {index} repeats the key of entry {first}"
                    ),
                );
            }
        }
        close('}', &mut self.out);
    }

    /// Writes a map's key as a string, and returns where it is if it is valid.
    fn key(&mut self, json: &Json<'_>, field: &Field) -> Option<std::ops::Range<usize>> {
        let (start, mark) = (self.out.len(), self.validator.mark());
        self.field(json, field, &Place::PLAIN);
        if !self.out[start..].starts_with('"') {
            self.out.insert(start, '"');
            self.out.push('"');
        }
        self.out.push(':');
        (self.validator.mark() == mark).then_some(start..self.out.len())
    }
}

/// A key of a JSON object is a string, whatever its type.
fn key_as_json(name: &str, link: Link) -> Json<'_> {
    match (link.bare().kind, Json::parse(name)) {
        (Kind::Integer { .. } | Kind::Bool, Ok(json @ (Json::Number(_) | Json::Bool(_)))) => json,
        _ => Json::Text(name.into()),
    }
}

/// serde's message, without a position in text that nobody sees, and without the model's words.
pub(super) fn reason(error: &serde_json::Error, json: &Json<'_>) -> String {
    let message = error.to_string();
    let position = format!(" at line {} column {}", error.line(), error.column());
    let message = message.strip_suffix(&position).unwrap_or(&message);
    match json {
        Json::Text(text) if text.len() > 3 => message.replace(&**text, "…"),
        _ => message.to_owned(),
    }
}
