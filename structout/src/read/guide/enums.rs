//! Finding the variant that a value means.

use std::{mem, ptr};

use structout_core::json::{Json, RepairKind, Value};
use structout_core::shape::{Kind, Link, Variant};
use structout_core::text::names::Likeness;
use structout_core::validate::{Rule, Validator};

use super::objects::Members;
use super::scalars::one_of;
use super::values::{Guide, Misfit, Pass, Place};
use crate::read::context::Context;
use crate::read::table::{Group, Table};
use crate::read::variants;

/// The index of the variant that `json` is read as. The index of a tagged variant stands for any of
/// the tagged ones. With `merged_into`, `json` is an object of that shape, into which the enum is
/// flattened.
pub(in crate::read) fn variant_of(
    json: Json<'_>,
    group: &'static Group,
    merged_into: Option<Link>,
    context: &Context<'_>,
) -> Option<usize> {
    let members = merged_into.map(|object| Members::of(json, object));
    let (index, misfit) =
        Guide::new(json, context, Pass::Quick).choose(json, members.as_ref(), group);
    (!misfit.is_other_kind).then_some(index)
}

impl Guide<'_> {
    pub(super) fn whole_enum(&mut self, json: Json<'_>, link: Link) {
        let group = &Table::of(link).group;
        if !group.has_untagged() {
            return self.tagged(json, group);
        }
        let (index, misfit) = self.choose(json, None, group);
        if self.recall(misfit) {
            return;
        }
        match &*group.variants {
            _ if !misfit.is_other_kind => self.variant(json, None, group, index),
            [_, last] if last.link.bare().stands_for_null() => self.variant(json, None, group, 0),
            _ => self.report(Rule::Type, "must have one of the forms in the schema"),
        }
    }

    pub(super) fn merged_enum(&mut self, members: &mut Members<'_>, group: &'static Group) {
        // An expectation can leave out the whole enum, as it can any field.
        let is_its_key = |key| Table::of(group.link).knows(key);
        if self.context.is_expectation() && !members.free_keys().any(is_its_key) {
            return;
        }
        let chosen = group.has_untagged().then(|| self.choose(members.json, Some(members), group));
        if chosen.is_some_and(|(_, misfit)| self.recall(misfit)) {
            members.abandoned = true;
        } else {
            self.variant(members.json, Some(members), group, chosen.map_or(0, |(index, _)| index));
        }
    }

    /// Deep inside a trial, adds a value's known `misfit` to the counts instead of reading the
    /// value again, which keeps trials linear. Returns whether it did.
    fn recall(&mut self, misfit: Misfit) -> bool {
        let is_enough = self.pass == Pass::Trial && !self.is_near_trial() && !self.in_probe;
        if is_enough {
            self.validator.count_unlisted(misfit.faults);
            self.misfit.unknown_keys += misfit.unknown_keys;
            self.misfit.other_forms += misfit.other_forms;
        }
        is_enough
    }

    /// Reads the untagged variant at `index`. If that variant is tagged, the tag decides which is
    /// read.
    fn variant(
        &mut self,
        json: Json<'_>,
        members: Option<&mut Members<'_>>,
        group: &'static Group,
        index: usize,
    ) {
        let own = &group.variants[index];
        if group.has_untagged() && self.pass != Pass::Trial {
            self.copies_left = self.copies_left.saturating_sub(json.size());
            if self.copies_left == 0 {
                return self
                    .report(Rule::Nesting, "must not nest so much so deeply in untagged values");
            }
        }
        if group.variant(index).untagged {
            let place = if members.is_some() { self.open_object } else { self.out.mark().index };
            self.note_variant(place, group.variant(index));
        }
        self.decoys = &own.decoys;
        match (members, group.variant(index).untagged) {
            (None, false) => return self.tagged(json, group),
            (Some(members), false) => return self.merge_tagged(members, group),
            (None, true) => self.value(json, own.link, &Place::PLAIN),
            (Some(members), true) => self.parts(members, own),
        }
        self.decoys = &[];
        // A key that belongs to another variant is a fault. serde would skip it, and lose what the
        // model meant by it.
        let all = Table::of(group.link);
        let own = Table::of(own.link);
        let is_of_a_rival =
            |key: &&str| !own.knows(key) && group.key().is_none_or(|tag| !tag.is(key));
        let given = json.entries().filter(|(_, value)| value.value() != Value::Null);
        for key in given.filter_map(|(key, _)| all.spelling(key, 0)).filter(is_of_a_rival) {
            self.misfit.keys_of_rivals += usize::from(self.depth == self.trial_depth);
            let message = format!("must have one form, but the key {key:?} is of another");
            self.validator.report(Rule::Type, message);
        }
    }

    /// Tries the variants, and returns the one that fits best with its misfit. If none fits, the
    /// nearest one's faults are those that the model is told.
    fn choose(
        &mut self,
        json: Json<'_>,
        members: Option<&Members<'_>>,
        group: &'static Group,
    ) -> (usize, Misfit) {
        let key = (self.document, json.index(), ptr::from_ref(group), members.is_some());
        if let Some(chosen) = self.chosen.get(&key) {
            return *chosen;
        }
        let outer = (self.pass, self.misfit, self.trial_depth, self.in_probe, self.entries);
        let validator = mem::replace(&mut self.validator, Validator::counting());
        let repairs = mem::take(&mut self.repairs);
        self.pass = Pass::Trial;
        self.trial_depth = self.depth;
        self.in_probe = false;
        let start = self.out.mark();
        let mut best = None;
        for index in (0..group.variants.len()).filter(|&at| at == 0 || group.variant(at).untagged) {
            self.misfit = Misfit::default();
            self.validator = Validator::counting();
            self.variant(json, members.cloned().as_mut(), group, index);
            self.out.truncate(start);
            let misfit = Misfit { faults: self.validator.mark(), ..self.misfit };
            best = best.filter(|(_, best)| *best <= misfit).or(Some((index, misfit)));
            if misfit == Misfit::default() {
                break;
            }
        }
        (self.pass, self.misfit, self.trial_depth, self.in_probe, self.entries) = outer;
        self.validator = validator;
        self.repairs = repairs;
        *self.chosen.entry(key).or_insert(best.expect("an enum has a variant"))
    }

    fn tagged(&mut self, json: Json<'_>, group: &'static Group) {
        let Kind::Enum(tagging, variants) = group.link.shape().kind else { unreachable!() };
        let labels = || variants.iter().filter(|variant| variant.is_label(tagging));
        let expected = || one_of(labels().map(|variant| variant.name));
        // serde reads `{"a":null}` as the label `a`, but to a JSON Schema it is an object.
        let takes_object = group.link.shape().memo.is_none()
            || variants.iter().any(|variant| !variant.untagged && variant.content.is_some());
        match json.value() {
            Value::Object if takes_object => self.object(json, group.link, |guide, members, _| {
                members.closed = group.key().is_none();
                guide.merge_tagged(members, group);
            }),
            other if labels().next().is_none() => self.mismatch(other, "an object"),
            Value::Text(name) => match variants::named(variants, name).map(|at| &variants[at]) {
                Some(variant) if variant.is_label(tagging) => {
                    self.note_variant(self.out.mark().index, variant);
                    self.name(name, variant);
                }
                _ => {
                    // An enum with one label serves as the tag of an untagged variant, so this
                    // counts as a wrong tag.
                    self.misfit.wrong_tags +=
                        usize::from(variants.len() == 1 && self.is_near_trial());
                    self.report(Rule::Type, format_args!("must be {}", expected()));
                }
            },
            other => self.mismatch(other, expected()),
        }
    }

    fn name(&mut self, written: &str, variant: &Variant) {
        let is_exact = variants::is_spelled(variant, written);
        self.misfit.other_forms += usize::from(!is_exact);
        // In an expectation, an unknown name is a slip, and does not mean the `other` variant.
        if variant.other && self.context.is_expectation() && !is_exact {
            self.report(Rule::Type, "must be the name of a variant");
        }
        self.out.push(Value::Text(variant.name));
    }

    fn merge_tagged(&mut self, members: &mut Members<'_>, group: &'static Group) {
        let variants = group.link.shape().variants();
        let tagged = variants.iter().filter(|variant| !variant.untagged);
        let expected = || one_of(tagged.clone().map(|variant| variant.name));
        let mut found = None;
        if let Some(tag) = group.key() {
            self.out.push_key(tag.name);
            self.member(tag.name, members.take(|key| tag.is(key)), |guide, json| {
                let (index, name) = match json.value() {
                    Value::Text(name) => (variants::named(variants, name), name),
                    Value::Word(name) => {
                        guide.repairs.add(RepairKind::BareWord);
                        (variants::find(variants, name, Likeness::Case).one(), name)
                    }
                    _ => (None, ""),
                };
                found = index;
                if let Some(index) = index {
                    guide.note_variant(guide.open_object, &variants[index]);
                    guide.name(name, &variants[index]);
                } else {
                    guide.misfit.wrong_tags += usize::from(guide.is_near_trial());
                    guide.report(Rule::Type, format_args!("must be {}", expected()));
                }
            });
        } else {
            let mut keyed = members.free_keys().filter_map(|key| group.variant_keyed(key));
            found = keyed.next().filter(|_| keyed.next().is_none());
            if let Some(index) = found {
                self.note_variant(self.open_object, &variants[index]);
            } else {
                let is_keyed = !members.closed || variants.iter().any(|one| one.content.is_some());
                let verb = if is_keyed { "have as its key exactly" } else { "be" };
                self.report(Rule::Type, format_args!("must {verb} {}", expected()));
            }
        }
        match found.filter(|index| !variants[*index].other || group.key().is_none()) {
            Some(index) => self.parts(members, &group.variants[index]),
            None => members.abandoned = true,
        }
    }
}
