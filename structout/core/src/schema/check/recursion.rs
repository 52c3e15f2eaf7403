//! Types that hold themselves.

use super::{Audience, Member, fail, split};
use crate::schema::dialect::Recursion;
use crate::shape::graph::{Goal, Route, find, reaches};
use crate::shape::{Field, Kind, Link, Variant};
use crate::text::{Text, each, same, say};

pub(super) const fn check(member: &Member, audience: Audience, out: &mut Text) {
    if !out.is_empty() || member.owner.shape().family == 0 {
        return;
    }
    if member.owner.shape().max_depth > 0 {
        return last_level(member, out);
    }
    let Some(cycle) = Cycle::refused(member, audience) else { return };
    if cycle.is_first(audience) {
        cycle.report(audience, out);
    }
}

/// Checks that serde can read a type without the fields or variants that the last level of
/// `max_depth` leaves out.
const fn last_level(member: &Member, out: &mut Text) {
    let owner = member.owner;
    let field = member.field;
    if member.variant.is_none() {
        if !field.is_omittable() && reaches(field.link, Goal::Type(owner)) {
            fail!(
                out,
                "the last level of `max_depth` leaves out ",
                member,
                ", but serde requires it\nhelp: ",
                if has_default(field) {
                    "add #[serde(default)] to the field"
                } else {
                    "make the field an `Option`, or move `max_depth` to a type that can end the recursion"
                },
            );
        }
        return;
    }
    let variants = owner.shape().variants();
    each!(variant in variants => {
        if !reaches(variant.link(), Goal::Type(owner)) {
            return;
        }
    });
    if member.index == 0
        && matches!(member.variant, Some(variant) if same(variant.ident, variants[0].ident))
    {
        fail!(
            out,
            "every variant of `",
            owner.shape().name,
            "` is recursive, so the last level of `max_depth` would have none\nhelp: add a variant that ends the recursion"
        );
    }
}

const fn has_default(field: &Field) -> bool {
    !field.flatten
        && matches!(
            field.link.shape().kind,
            Kind::List(_) | Kind::Set(_) | Kind::Map(_) | Kind::Optional(_)
        )
}

/// A way from a field back to its own type that some provider refuses.
pub(super) struct Cycle {
    member: Member,
    route: Route,
    refusing: Audience,
    accepting: Audience,
}

impl Cycle {
    pub(super) const fn refused(member: &Member, audience: Audience) -> Option<Self> {
        let Some(mut route) = find(member.field.link, Goal::Cycle(member.owner)) else {
            return None;
        };
        let omittable =
            member.field.is_omittable() && matches!(member.parent.kind, Kind::Struct(_));
        let mut required = false;
        if !omittable
            && let Some(stricter) = find(member.field.link, Goal::RequiredCycle(member.owner))
        {
            route = stricter;
            required = true;
        }
        let (refusing, accepting) = split!(audience, |dialect| match dialect.recursion {
            Recursion::Refused => false,
            Recursion::ThroughOptional => !required,
            Recursion::Allowed => true,
        });
        let cycle = Self { member: *member, route, refusing, accepting };
        if refusing.is_empty() && cycle.has_definition() { None } else { Some(cycle) }
    }

    /// Whether the cycle passes through a struct or an enum. A `$ref` cannot stand for a newtype or
    /// a tuple.
    const fn has_definition(&self) -> bool {
        let mut found = self.member.owner.shape().is_definition();
        let mut index = 0;
        while index < self.route.len {
            found |= self.route.step(index).0.shape().is_definition();
            index += 1;
        }
        found
    }

    /// Whether this field is the best place for the fix. Every field on a cycle finds the cycle,
    /// but only that one reports it.
    const fn is_best_place(&self) -> bool {
        let mine = rank(self.member.owner, Some(self.member.field));
        let mut index = 0;
        while index < self.route.len {
            let (link, edge) = self.route.step(index);
            if link.shape().checked_at.is_some() && rank(link, edge.field) < mine {
                return false;
            }
            index += 1;
        }
        true
    }

    /// One attribute mends all the recursive fields of a type, so only the first is reported.
    const fn is_first(&self, audience: Audience) -> bool {
        let Member { owner, variant: own_variant, index: own_index, .. } = self.member;
        let variants = owner.shape().variants();
        let mut at = 0;
        loop {
            let variant = if variants.is_empty() { None } else { Some(at) };
            let parent =
                if variants.is_empty() { owner.shape() } else { variants[at].link().shape() };
            let is_own = match own_variant {
                Some(own) => same(own.ident, variants[at].ident),
                None => true,
            };
            let mut index = 0;
            while index < if is_own { own_index } else { parent.fields().len() } {
                if matches!(Self::refused(&Member::at(owner, variant, index), audience), Some(earlier) if earlier.is_best_place())
                {
                    return false;
                }
                index += 1;
            }
            if is_own {
                return self.is_best_place();
            }
            at += 1;
        }
    }

    const fn report(&self, audience: Audience, out: &mut Text) {
        let Member { owner, variant, field, .. } = self.member;
        let name = owner.shape().name;
        say!(out, "`", name, "` is recursive (");
        hop(owner, variant, Some(field), out);
        let mut index = 0;
        while index < self.route.len {
            let (link, edge) = self.route.step(index);
            if link.shape().family != 0 {
                hop(link, edge.variant, edge.field, out);
            }
            index += 1;
        }
        say!(out, name, ")");
        if !self.has_definition() {
            return out.push(" through newtypes and tuples alone\nhelp: give it a named field");
        }
        out.push(", and ");
        self.refusing.name("reject", out);
        let (always, _) =
            split!(audience, |dialect| !matches!(dialect.recursion, Recursion::Refused));
        let needs_default = variant.is_none() && !field.is_omittable();
        out.push(if always.is_empty() {
            " recursion through required fields"
        } else {
            " recursive schemas"
        });
        out.push("\nhelp: ");
        if always.is_empty()
            && has_default(field)
            && matches!(self.member.parent.kind, Kind::Struct(_))
        {
            out.push("add #[serde(default)] to this field");
        } else {
            out.push("unroll it with #[structout(max_depth = 3)]");
            if needs_default {
                say!(out, " on `", name, "` and #[serde(default)] on this field");
            }
        }
        self.accepting.offer(out);
        if !self.accepting.is_empty() && self.passes_other_types() {
            out.push(" on each of these types");
        }
        self.accepting.offer_prompting(out);
    }

    const fn passes_other_types(&self) -> bool {
        let mut index = 0;
        while index < self.route.len {
            if self.route.step(index).0.shape().checked_at.is_some() {
                return true;
            }
            index += 1;
        }
        false
    }
}

/// Ranks the places for `max_depth`, the best lowest: first the types that can leave the cycle out,
/// and among those the earliest in the source.
const fn rank(link: Link, field: Option<&Field>) -> u128 {
    let shape = link.shape();
    let fitness = match (shape.kind, field) {
        _ if shape.checked_at.is_none() => 3,
        (Kind::Enum(..), _) => 0,
        (Kind::Struct(_), Some(field)) if field.has_default || has_default(field) => 0,
        (Kind::Struct(_), _) => 1,
        _ => 2,
    };
    let line = match shape.checked_at {
        Some(line) => line,
        None => 0,
    };
    fitness << 96 | (line as u128) << 64 | link.id as u128
}

const fn hop(from: Link, variant: Option<&Variant>, field: Option<&Field>, out: &mut Text) {
    out.push(from.shape().name);
    match (variant, field) {
        (Some(variant), _) => say!(out, "::", variant.ident),
        (None, Some(field)) => say!(out, ".", field.ident),
        (None, None) => {}
    }
    out.push(" -> ");
}
