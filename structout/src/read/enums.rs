//! The guided path's enums: finding the variant that a document means.

use std::{mem, ptr};

use super::Context;
use super::guide::{Distance, Guide, Pass, Place};
use super::json::{Json, close, write_key, write_string};
use super::members::{Lookup, Members};
use crate::shape::text::same_letters;
use crate::shape::{Kind, Link, Tagging, Variant};
use crate::validate::Rule;

/// The variant that `name` names: as spelled, or else in another letter case.
pub(crate) fn named<'v>(variants: &'v [Variant], name: &str) -> Option<&'v Variant> {
    let tagged = || variants.iter().filter(|variant| !variant.untagged);
    let answers = |variant: &Variant, same: fn(&str, &str) -> bool| {
        same(variant.name, name) || variant.aliases.iter().any(|alias| same(alias, name))
    };
    tagged().find(|variant| answers(variant, str::eq)).or_else(|| {
        let mut alike = tagged().filter(|variant| answers(variant, same_letters));
        alike.next().filter(|_| alike.next().is_none())
    })
}

/// `other` stands for names that are unknown, not for one that could be either of two variants.
pub(crate) fn named_or_other<'v>(variants: &'v [Variant], name: &str) -> Option<&'v Variant> {
    named(variants, name).or_else(|| {
        let is_ambiguous =
            variants.iter().any(|variant| !variant.untagged && same_letters(variant.name, name));
        variants.iter().find(|variant| variant.other && !is_ambiguous)
    })
}

fn one_of(variants: &[Variant], wanted: impl Fn(&Variant) -> bool) -> String {
    listed(
        variants
            .iter()
            .filter(|variant| !variant.untagged && wanted(variant))
            .map(|variant| variant.name),
    )
}

pub(super) fn listed<'a>(mut names: impl Iterator<Item = &'a str>) -> String {
    const MOST: usize = 30;
    let shown: Vec<_> = names.by_ref().take(MOST).map(|name| format!("{name:?}")).collect();
    format!(
        "one of {}{}",
        shown.join(", "),
        if names.next().is_some() { " and the others in the schema" } else { "" }
    )
}

/// The JSON of a variant, given that of the object that is its content.
pub(super) fn tag(tagging: Tagging, variant: &Variant, object: &str) -> String {
    let mut out = String::from("{");
    let content = if variant.content.is_some() { object } else { "null" };
    if let Tagging::Internal(tag) | Tagging::Adjacent(tag, _) = tagging {
        write_key(tag, &mut out);
        write_string(variant.name, &mut out);
        out.push(',');
    }
    match tagging {
        Tagging::Internal(_) => out.push_str(&object[1..object.len() - 1]),
        Tagging::External | Tagging::Adjacent(..) => {
            write_key(
                if let Tagging::Adjacent(_, key) = tagging { key } else { variant.name },
                &mut out,
            );
            out.push_str(content);
        }
    }
    close('}', &mut out);
    out
}

fn parts(link: Link) -> (Tagging, &'static [Variant]) {
    let Kind::Enum(tagging, variants) = link.shape().kind else { unreachable!("called for enums") };
    (tagging, variants)
}

/// The untagged variant that `json` is read as, or a tagged one if it is read as one of those.
/// With `is_merged`, it is the object that the enum is flattened into.
pub(crate) fn variant_of(
    json: &Json<'_>,
    link: Link,
    is_merged: bool,
    context: &Context<'_>,
) -> Option<&'static Variant> {
    let mut guide = Guide::new(context, Pass::Quick);
    match json {
        Json::Object(entries) if is_merged => guide.choose_merged(&Members::open(entries), link),
        _ => guide.choose_whole(json, link),
    }
}

impl Guide<'_> {
    pub(super) fn any_variant(&mut self, json: &Json<'_>, link: Link) {
        if let Some(variant) = self.choose_whole(json, link) {
            self.read_whole(json, link, variant);
        }
    }

    fn choose_whole(&mut self, json: &Json<'_>, link: Link) -> Option<&'static Variant> {
        self.choose(ptr::from_ref(json).addr(), link, |guide, variant| {
            guide.read_whole(json, link, variant)
        })
    }

    fn read_whole(&mut self, json: &Json<'_>, link: Link, variant: &Variant) {
        if variant.untagged {
            self.value(json, variant.link(), &Place::PLAIN)
        } else {
            self.tagged(json, link)
        }
    }

    pub(super) fn merge_any_variant(&mut self, members: &mut Members<'_>, link: Link) {
        match self.choose_merged(members, link) {
            Some(variant) => self.read_merged(members, link, variant),
            None => members.abandoned = true,
        }
    }

    fn choose_merged(&mut self, members: &Members<'_>, link: Link) -> Option<&'static Variant> {
        // Odd, so that it is not the address of a value.
        let address = members.entries.as_ptr().addr() + 1;
        self.choose(address, link, |guide, variant| {
            guide.read_merged(&mut members.clone(), link, variant)
        })
    }

    fn read_merged(&mut self, members: &mut Members<'_>, link: Link, variant: &Variant) {
        if variant.untagged {
            self.merge(members, variant.link())
        } else {
            self.merge_tagged(members, link)
        }
    }

    /// Picks an untagged variant, or the first tagged one to stand for all of those.
    fn choose(
        &mut self,
        address: usize,
        link: Link,
        read: impl Fn(&mut Self, &Variant),
    ) -> Option<&'static Variant> {
        let (_, variants) = parts(link);
        // serde puts untagged variants last.
        if !variants.last()?.untagged {
            return variants.first();
        }
        let choice = match self.chosen.get(&(address, link.id)) {
            Some(choice) => *choice,
            None => self.closest(variants, read),
        };
        self.chosen.insert((address, link.id), choice);
        if choice.is_none() {
            self.validator.report(Rule::Type, "must have one of the forms in the schema");
        }
        Some(&variants[choice?])
    }

    /// The variant that fits best. If none fits, the one with the fewest faults, all inside it.
    fn closest(
        &mut self,
        variants: &[Variant],
        read: impl Fn(&mut Self, &Variant),
    ) -> Option<usize> {
        let (pass, distance) = (mem::replace(&mut self.pass, Pass::Trial), self.distance);
        let (start, mark) = (self.out.len(), self.validator.mark());
        let (mut best, repaired) = (None, self.repairs.len());
        for (index, variant) in
            variants.iter().enumerate().filter(|(index, variant)| *index == 0 || variant.untagged)
        {
            self.distance = Distance::default();
            read(self, variant);
            self.out.truncate(start);
            self.repairs.truncate(repaired);
            let faults = self.validator.forget_since(mark);
            if faults.iter().any(|fault| fault.pointer.is_empty() && fault.rule == Rule::Type) {
                continue;
            }
            let missing = faults.iter().filter(|fault| fault.rule == Rule::Required).count();
            let score = (missing, faults.len(), self.distance, index);
            best = Some(best.map_or(score, |best| score.min(best)));
            if faults.is_empty() && self.distance == Distance::default() {
                break;
            }
        }
        (self.pass, self.distance) = (pass, distance);
        best.map(|(.., index)| index)
    }

    fn tagged(&mut self, json: &Json<'_>, link: Link) {
        let (tagging, variants) = parts(link);
        let labels = || one_of(variants, |variant| variant.is_label(tagging));
        let has_labels = variants.iter().any(|variant| variant.is_label(tagging));
        match json {
            Json::Text(name) if has_labels => match named_or_other(variants, name) {
                Some(variant) if variant.is_label(tagging) => {
                    write_string(variant.name, &mut self.out)
                }
                _ => self.validator.report(Rule::Type, format_args!("must be {}", labels())),
            },
            Json::Object(entries) => self.object(entries, |guide, members| {
                members.closed = matches!(tagging, Tagging::External);
                guide.merge_tagged(members, link);
            }),
            _ if has_labels => self.mismatch(json, labels()),
            _ => self.mismatch(json, "an object"),
        }
    }

    fn merge_tagged(&mut self, members: &mut Members<'_>, link: Link) {
        let (tagging, variants) = parts(link);
        let (tag, content) = match tagging {
            Tagging::External => return self.keyed(members, variants),
            Tagging::Internal(tag) => (tag, None),
            Tagging::Adjacent(tag, content) => (tag, Some(content)),
        };
        let mut found = None;
        self.required(members, tag, |guide, json| {
            found = if let Json::Text(name) = json { named_or_other(variants, name) } else { None };
            if found.is_none() {
                guide
                    .validator
                    .report(Rule::Type, format_args!("must be {}", one_of(variants, |_| true)));
            }
        });
        members.abandoned |= found.is_none_or(|variant| variant.other);
        let Some(variant) = found else { return };
        write_key(tag, &mut self.out);
        write_string(variant.name, &mut self.out);
        self.out.push(',');
        match content {
            None => self.merge(members, variant.link()),
            Some(_) if variant.other => {}
            Some(key) => {
                let may_lack = variant.content.is_none_or(|link| matches!(link.shape().kind, Kind::Newtype([field]) if field.is_optional()));
                let lookup = match members.take_named(key) {
                    Lookup::Missing if may_lack && members.free_keys().next().is_none() => {
                        Lookup::Found(&Json::Null)
                    }
                    Lookup::Missing if variant.content.is_none() => return,
                    lookup => lookup,
                };
                self.content(key, lookup, variant);
            }
        }
    }

    /// Reads `"Variant": content`.
    fn keyed(&mut self, members: &mut Members<'_>, variants: &[Variant]) {
        let mut found = members.free_keys().filter_map(|key| Some((key, named(variants, key)?)));
        let (Some((key, variant)), None) = (found.next(), found.next()) else {
            drop(found);
            members.abandoned = true;
            let expected =
                if variants.iter().any(|variant| variant.content.is_some()) || !members.closed {
                    "have as its key exactly"
                } else {
                    "be"
                };
            return self.validator.report(
                Rule::Type,
                format_args!("must {expected} {}", one_of(variants, |_| true)),
            );
        };
        drop(found);
        let lookup = members.take(|other| other == key);
        self.content(variant.name, lookup, variant);
    }

    fn content(&mut self, key: &str, lookup: Lookup<'_>, variant: &Variant) {
        write_key(key, &mut self.out);
        self.member(key, lookup, |guide, json| guide.value(json, variant.link(), &Place::PLAIN));
        self.out.push(',');
    }
}
