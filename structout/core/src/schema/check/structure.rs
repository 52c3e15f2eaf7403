//! Types that a provider cannot be asked for: maps, tuples, any value, and types for other providers.

use super::{Audience, Member, fail, merge, rules, split, untagged};
use crate::schema::dialect::refused_in_a_literal;
use crate::shape::{Kind, Link, Shape, Tagging, Variant};
use crate::text::{Text, each, say, skip};

/// Generic instances and newtypes are followed this far. Only a cycle goes further.
const DEEPEST: usize = 24;

/// A walk through one field's type, down to the structs and enums that are checked on their own.
#[derive(Clone, Copy)]
struct Walk<'a> {
    /// `None` for the output itself.
    member: Option<&'a Member>,
    audience: Audience,
    reshape: bool,
    /// `reshape` is written on the way here and not just implied, so a `Value` travels as JSON
    /// text.
    embeds: bool,
    /// The walk is inside a derived newtype or tuple struct, whose own derive has reported its
    /// faults. Only `reshape` is left to check, as that is up to the field that holds it.
    vouched: bool,
    depth: usize,
}

pub(super) const fn output(link: Link, audience: Audience, out: &mut Text) {
    Walk { member: None, audience, reshape: true, embeds: false, vouched: false, depth: 0 }
        .value(link, out);
}

pub(super) const fn field(member: &Member, audience: Audience, depth: usize, out: &mut Text) {
    let Member { field, parent, .. } = *member;
    let is_object = matches!(parent.kind, Kind::Struct(_));
    if is_object && !field.flatten {
        literal(field.name, "key", audience, out);
    }
    if field.flatten && matches!(field.link.bare().kind, Kind::Map(_)) {
        // `merge::flattened` reports a flattened map, with a better message.
        return;
    }
    if !Walk::of_field(member, audience, depth).value(field.link, out)
        && field.reshape
        && !parent.reshape
        && !field.generic
        && is_object
        && !matches!(field.link.shape().kind, Kind::Unknown)
    {
        fail!(
            out,
            "`reshape` does nothing on ",
            member,
            ", which holds no map, tuple or `Value` of its own\nhelp: remove it"
        );
    }
}

/// Whether the field's type is at fault, and would not be with `reshape`.
pub(super) const fn field_needs_reshape(member: &Member, audience: Audience) -> bool {
    let walk = Walk::of_field(member, audience, 0);
    let reshaped = Walk { reshape: true, embeds: true, ..walk };
    !member.field.flatten && !walk.passes(member.field.link) && reshaped.passes(member.field.link)
}

pub(super) const fn variant_needs_reshape(variant: &Variant, audience: Audience) -> bool {
    matches!(variant.link().shape(), Shape { kind: Kind::Tuple(_), reshape: false, .. })
        && !split!(audience, |dialect| dialect.maps_and_tuples).0.is_empty()
}

pub(super) const fn variant(owner: Link, index: usize, audience: Audience, out: &mut Text) {
    let variant = &owner.shape().variants()[index];
    if variant_needs_reshape(variant, audience) {
        let (refusing, _) = split!(audience, |dialect| dialect.maps_and_tuples);
        say!(out, "`", owner.shape().name, "::", variant.ident, "` is a tuple, which ");
        refusing.name("reject", out);
        return out.push("\nhelp: add #[structout(reshape)] to the enum to send each tuple as {\"0\":…,\"1\":…}, or name the variant's fields");
    }
    if !variant.untagged {
        literal(variant.name, "variant name", audience, out);
    }
    variant_content(owner, index, out);
}

/// The checks of a variant that depend on its fields' types.
const fn variant_content(owner: Link, index: usize, out: &mut Text) {
    let Kind::Enum(tagging, variants) = owner.shape().kind else { return };
    if variants[index].untagged {
        untagged::check(owner, index, out);
    } else if let Tagging::Internal(tag) = tagging {
        merge::tagged(owner, &variants[index], tag, out);
    }
}

pub(super) const fn twins(first: &str, second: &str, audience: Audience, out: &mut Text) {
    let (refusing, accepting) = split!(audience, |dialect| dialect.keeps_case);
    if !refusing.is_empty() {
        say!(out, "\"", second, "\" and \"", first, "\" differ only by case, and ");
        refusing.list(out);
        out.push(
            " may answer in either\nhelp: give one another name with #[serde(rename = \"…\")]",
        );
        accepting.offer(out);
    }
}

const fn literal(text: &str, what: &str, audience: Audience, out: &mut Text) {
    let mut suspects = text.as_bytes();
    skip!(suspects, b'_'..=b'z');
    each!(byte in suspects => {
        if let refused_in_a_literal!() = *byte {
            let (refusing, accepting) = split!(audience, |dialect| dialect.any_literal);
            if !refusing.is_empty() && out.is_empty() {
                say!(out, "this ", what, " holds a quote or a line break, which ");
                refusing.name("reject", out);
                out.push("\nhelp: choose another with #[serde(rename = \"…\")]");
                accepting.offer(out);
            }
            return;
        }
    });
}

impl<'a> Walk<'a> {
    const fn of_field(member: &'a Member, audience: Audience, depth: usize) -> Self {
        let Member { field, parent, variant, .. } = *member;
        let embeds = field.reshape || parent.reshape;
        let reshape = embeds || (variant.is_none() && !matches!(parent.kind, Kind::Struct(_)));
        Self { member: Some(member), audience, reshape, embeds, vouched: false, depth }
    }

    const fn passes(self, link: Link) -> bool {
        let out: &mut Text = &mut Text::<[u8; 0]>::new();
        self.value(link, out);
        out.is_empty()
    }

    /// Returns whether the value holds a map, a tuple or any value.
    const fn value(mut self, link: Link, out: &mut Text) -> bool {
        let shape = link.shape();
        // An empty list stands for a faulty attribute, which the derive has reported.
        if matches!(shape.providers, Some([_, ..])) && !self.vouched {
            self.providers(shape, out);
        }
        if !shape.has_edges() || self.depth == DEEPEST {
            return false;
        }
        self.depth += 1;
        self.reshape |= shape.reshape;
        self.embeds |= shape.reshape;
        if shape.family != 0 && shape.checked_at.is_none() && !self.vouched {
            self.instance(link, out);
        }
        self.vouched |= shape.checked_at.is_some();
        match shape.kind {
            Kind::Any => {
                if !self.vouched && !self.embeds {
                    self.any(out);
                }
                return true;
            }
            Kind::Map(entry) => {
                let key = entry.shape().fields()[0].link;
                self.map(key.bare(), out);
                self.value(key, out);
                self.value(entry.shape().fields()[1].link, out);
                return true;
            }
            Kind::Optional(inner) | Kind::List(inner) | Kind::Set(inner) | Kind::Wire(inner, _) => {
                if let (Kind::Wire(..), Some(rules)) = (shape.kind, shape.rules) {
                    rules::check_by_hand(shape.name, rules, inner, out);
                }
                return self.value(inner, out);
            }
            Kind::Newtype(_) | Kind::Tuple(_) => {
                let mut found = matches!(shape.kind, Kind::Tuple(_));
                if found {
                    self.unreshaped("tuple", "{\"0\":…,\"1\":…}", out);
                }
                each!(field in shape.fields() => {
                    found |= Walk { reshape: self.reshape || field.reshape, embeds: self.embeds || field.reshape, ..self }.value(field.link, out);
                });
                return found;
            }
            _ => {}
        }
        false
    }

    const fn subject(&self, out: &mut Text) {
        match self.member {
            Some(member) => say!(out, member),
            None => out.push("the output"),
        }
    }

    const fn providers(&self, shape: &Shape, out: &mut Text) {
        let (missing, shared) = split!(self.audience, |dialect| dialect.is_target_of(shape));
        if missing.is_empty() || !out.is_empty() {
            return;
        }
        self.subject(out);
        say!(out, " holds `", shape.name, "`, which does not target ");
        missing.list(out);
        say!(out, "\nhelp: add ");
        missing.keys(out);
        say!(out, " to the providers(…) of `", shape.name, "`");
        if let Some(member) = self.member {
            let holder = if member.field.generic { "the type that holds this `" } else { "`" };
            say!(out, ", or narrow ", holder, member.owner.shape().name, "` with ");
            shared.attribute(out);
        }
    }

    /// Checks the fields of a generic type that depend on its parameters, which its derive could
    /// not see.
    const fn instance(&self, owner: Link, out: &mut Text) {
        self.generic_fields(owner, None, owner.shape(), out);
        let mut index = 0;
        each!(each_variant in owner.shape().variants() => {
            self.generic_fields(owner, Some(index), each_variant.link().shape(), out);
            if out.is_empty() {
                variant_content(owner, index, out);
            }
            index += 1;
        });
    }

    const fn generic_fields(
        &self,
        owner: Link,
        variant: Option<usize>,
        parent: &Shape,
        out: &mut Text,
    ) {
        let mut index = 0;
        each!(field in parent.fields() => {
            if field.generic && out.is_empty() {
                let member = Member::at(owner, variant, index);
                rules::check(&member, rules::ANY_TYPE, self.audience, out);
                // The depth is limited here, as each nested instance takes several of the const
                // evaluator's frames.
                if self.depth + 1 < DEEPEST {
                    // A generic type that names itself has had its recursion checked by its own
                    // derive.
                    member.check(self.audience, self.depth + 1, !owner.shape().names_itself, out);
                }
            }
            index += 1;
        });
    }

    const fn any(&self, out: &mut Text) {
        let (refusing, accepting) = split!(self.audience, |dialect| dialect.any_value);
        if out.is_empty() && !refusing.is_empty() {
            self.subject(out);
            out.push(" can be any JSON value, which ");
            refusing.name("reject", out);
            self.offer_reshape("JSON text in a string", out);
            accepting.offer_prompting(out);
        }
    }

    const fn map(&self, key: &Shape, out: &mut Text) {
        let mut is_scalar = matches!(
            key.kind,
            Kind::Text
                | Kind::Parsed
                | Kind::Decimal
                | Kind::Integer { .. }
                | Kind::Bool
                | Kind::Enum(..)
                | Kind::Unknown
        );
        if let Kind::Enum(tagging, variants) = key.kind {
            each!(variant in variants => {
                is_scalar &= variant.is_label(tagging);
            });
        }
        if !is_scalar && !self.vouched && out.is_empty() {
            self.subject(out);
            say!(out, " holds a map with `", key.name, "` keys, which serde cannot read from JSON");
            return out.push(
                "\nhelp: use a string, an integer or a unit enum as the key, or a `Vec` of structs",
            );
        }
        const ENTRIES: &str = "[{\"key\":…,\"value\":…}]";
        self.unreshaped("map", ENTRIES, out);
        let is_free_text = matches!(key.kind, Kind::Text) && key.rules.is_none();
        if !self.reshape && !is_free_text && out.is_empty() {
            self.subject(out);
            say!(
                out,
                " holds a map with `",
                key.name,
                "` keys, and a schema can only ask for plain strings as keys"
            );
            self.offer_reshape(ENTRIES, out);
        }
    }

    const fn unreshaped(&self, what: &str, form: &str, out: &mut Text) {
        let (refusing, _) = split!(self.audience, |dialect| dialect.maps_and_tuples);
        if !self.reshape && !refusing.is_empty() && out.is_empty() {
            self.subject(out);
            say!(out, " holds a ", what, ", which ");
            refusing.name("reject", out);
            self.offer_reshape(form, out);
        }
    }

    const fn offer_reshape(&self, form: &str, out: &mut Text) {
        match self.member {
            Some(member) => {
                let owner = member.owner.shape().name;
                say!(out, "\nhelp: add #[structout(reshape)] to the type `", owner);
                out.push("`, or to this field alone");
            }
            None => out.push("\nhelp: put it in a field with #[structout(reshape)]"),
        }
        say!(out, ", to send it as ", form);
    }
}
