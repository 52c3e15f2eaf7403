//! Rules that do not apply to their field, cannot hold, or cannot be enforced.

use super::{Audience, Member, fail, misfit, split};
use crate::rule::{Constant, Constraint, Constraints, Format, Keyword, Layers, Number, Rules};
use crate::schema::dialect::Placement;
use crate::schema::node::{Docs, Node, Scope};
use crate::shape::{Kind, Link};
use crate::text::{Text, each, lists, say};

/// Stands for a field's type in a message, where its spelling is not known.
pub(super) const ANY_TYPE: &str = "T";

/// `spelled` is the field's type, for the signature of a `custom` function that a help may offer.
pub(super) const fn check(member: &Member, spelled: &str, audience: Audience, out: &mut Text) {
    if let Some(rules) = member.field.rules {
        let node = Node::of_field(member.field, &Scope::ROOT, Layers::NONE, member.parent.reshape);
        let enforcers = if rules.enforced { Some(audience) } else { None };
        let key = level(rules, member.field.link, &node, spelled, enforcers, out);
        if !out.is_empty() && lists(Some(rules.foreign), key) {
            say!(
                out,
                "\nhelp: to leave this rule to the crate whose attribute gives it, add #[structout(ignore(",
                key,
                "))]"
            );
        }
        if !out.is_empty() && member.field.generic {
            say!(out, "\nnote: the rule is on ", member);
        }
    }
}

/// Checks the rules of a shape that was written by hand.
pub(super) const fn check_by_hand(name: &str, rules: &'static Rules, like: Link, out: &mut Text) {
    if out.is_empty() {
        level(
            rules,
            like,
            &Node::new(like, &Scope::ROOT, Layers::NONE.and(Some(rules)), Docs::NONE, true),
            ANY_TYPE,
            None,
            out,
        );
        if !out.is_empty() {
            say!(out, "\nnote: the rule is in the shape of `", name, "`");
        }
    }
}

/// Checks the rules for one value, and then those for its items. Returns the key of a rule that is
/// at fault. `link` is the value's shape with the wrappers that `node` has taken off.
const fn level(
    rules: &'static Rules,
    link: Link,
    node: &Node,
    spelled: &str,
    enforcers: Option<Audience>,
    out: &mut Text,
) -> &'static str {
    if !out.is_empty() || matches!(node.shape.kind, Kind::Unknown) {
        return "";
    }
    if let Some((key, seen)) = rules.spelled_options
        && options(link) > seen
    {
        say!(
            out,
            "this `",
            key,
            "` is about an `Option` that the derive cannot see in the type's name\nhelp: write the type out as `Option<…>`, in place of its alias"
        );
        return key;
    }
    let key = misfit::check(rules, node, spelled, out);
    if !out.is_empty() {
        return key;
    }
    // A value has either a length or a range, so its type tells which key a faulty limit has.
    let limits =
        if node.is_list() || matches!(node.shape.kind, Kind::Text) { "length" } else { "range" };
    values(rules, node, out);
    if !out.is_empty() {
        return limits;
    }
    let key = checkers(rules, out);
    if !out.is_empty() {
        return key;
    }
    let all = node.constraints();
    let own = match node.rules.rules {
        // These rules are the value's only layer, so `all` can be reused.
        [Some(_), None, ..] => all,
        _ => Constraints::new(&Layers::NONE.and(Some(rules)), node.is_list()),
    };
    satisfiable(&own, &all, node, out);
    if !out.is_empty() {
        return limits;
    }
    if let Some(audience) = enforcers {
        each!(demand in rules.demands => {
            if !demand.is_implied(node.is_list()) {
                say!(out, "this field is `enforced`, but no provider can enforce its `", demand.key(), "`\nhelp: remove `enforced` to have the rule described and then checked by validate()");
                return demand.key();
            }
        });
        enforceable(&own, node, audience, out);
    }
    if let Some(inner) = rules.inner
        && let (Some(mut item), true) = (node.item(), out.is_empty())
        && let Kind::List(mut link) | Kind::Set(mut link) | Kind::Map(mut link) = node.shape.kind
    {
        if let Kind::Map(_) = node.shape.kind {
            link = item.shape.fields()[1].link;
            item = Node::of_field(&item.shape.fields()[1], &item.scope, item.rules, item.reshape);
        }
        let key = level(inner, link, &item, spelled, enforcers, out);
        if lists(Some(inner.foreign), key) {
            return "inner";
        }
    }
    ""
}

const fn options(link: Link) -> usize {
    match link.shape().kind {
        Kind::Optional(inner) => options(inner) + 1,
        Kind::Wire(inner, _) => options(inner),
        _ => 0,
    }
}

const fn values(rules: &Rules, node: &Node, out: &mut Text) {
    macro_rules! numbers {
        ($($bound:ident)*) => {$(
            if let Some(value) = &rules.$bound {
                number(value, node, out);
            }
        )*};
    }
    numbers!(min exclusive_min max exclusive_max multiple_of);
    if let Some(step) = rules.multiple_of
        && step.exact.compare(Number::ZERO).is_le()
    {
        fail!(out, "`multiple_of` must be greater than 0, but it is ", step.exact);
    }
    each!(length in &[&rules.min_length, &rules.max_length] => {
        if let Some(Constant { exact, .. }) = **length
            && (exact.negative || matches!(exact.whole(), None))
        {
            fail!(out, "a length must be a whole number that is not negative, but this one is ", exact);
        }
    });
}

/// Finds a pattern or a format that nothing can check, and returns its key.
const fn checkers(rules: &Rules, out: &mut Text) -> &'static str {
    if !cfg!(feature = "pattern") && rules.pattern.is_some() {
        needs_feature("pattern", out);
        return "pattern";
    }
    if !cfg!(feature = "quote") && rules.has_quote() {
        needs_feature("quote", out);
        return "quote";
    }
    match rules.format {
        Some(Format { name, in_words, .. }) if in_words.is_empty() && out.is_empty() => {
            say!(
                out,
                "\"",
                name,
                "\" is not a format that structout can check\nhelp: use a `pattern`, or one of "
            );
            let mut separator = "";
            each!(format in Format::ALL => {
                say!(out, separator, "\"", format.name, "\"");
                separator = ", ";
            });
        }
        Some(Format { name, check: None, .. }) => needs_feature(name, out),
        _ => {}
    }
    "format"
}

const fn needs_feature(feature: &str, out: &mut Text) {
    fail!(
        out,
        "this rule cannot be checked without structout's `",
        feature,
        "` feature\nhelp: add features = [\"",
        feature,
        "\"] to the dependency"
    );
}

const fn number(value: &Constant, node: &Node, out: &mut Text) {
    if !matches!(value.float, f64::MIN..=f64::MAX) {
        fail!(out, "a bound must be a finite number\nhelp: leave out a side that has no bound");
    }
    let exact = value.exact;
    let name = node.shape.name;
    match node.shape.kind {
        Kind::Integer { .. } if !exact.is_integer() => {
            fail!(
                out,
                exact,
                " is not a whole number, as every `",
                name,
                "` is\nhelp: round it, or make the field an `f64`"
            );
        }
        Kind::Integer { min, max }
            if (exact.compare(min) as i8) < 0 || exact.compare(max) as i8 > 0 =>
        {
            fail!(
                out,
                exact,
                " is outside `",
                name,
                "`, which holds ",
                min,
                " to ",
                max,
                "\nhelp: use a bound in that range, or a wider type"
            );
        }
        Kind::Float { max } if value.float > max || value.float < -max => {
            fail!(
                out,
                exact,
                " is outside `",
                name,
                "`\nhelp: use a smaller bound, or a wider type"
            );
        }
        _ => {}
    }
}

/// Checks that some value meets this field's limits together with all others on the value,
/// including its type's.
const fn satisfiable(own: &Constraints, all: &Constraints, node: &Node, out: &mut Text) {
    let mut step = None;
    if let Kind::Integer { .. } = node.shape.kind {
        step = Some(Number::ONE);
    }
    each!(constraint in all.items, first all.len => {
        if let Constraint::MultipleOf(value) = constraint {
            step = Some(*value);
        }
    });
    each!(mine in own.items, first own.len => {
        let Constraint::Limit(keyword, _) = mine else { continue };
        let is_lower = keyword.is_lower_limit();
        each!(other in all.items, first all.len => {
            match other {
                Constraint::Limit(side, _) if side.is_lower_limit() == is_lower => {}
                _ if is_lower => conflict(mine, other, step, out),
                _ => conflict(other, mine, step, out),
            }
        });
        match node.shape.kind {
            Kind::Integer { max, .. } if is_lower => {
                conflict(mine, &Constraint::Limit(Keyword::Maximum, max), step, out);
            }
            Kind::Integer { min, .. } => {
                conflict(&Constraint::Limit(Keyword::Minimum, min), mine, step, out);
            }
            _ => {}
        }
    });
}

const fn conflict(low: &Constraint, high: &Constraint, step: Option<Number>, out: &mut Text) {
    let Constraint::Limit(from, min) = *low else { return };
    let Constraint::Limit(to, max) = *high else { return };
    let from_exclusive = from.is_exclusive();
    let to_exclusive = to.is_exclusive();
    let order = min.compare(max) as i8;
    let is_empty = order > 0 || (order == 0 && (from_exclusive || to_exclusive));
    let step = match step {
        _ if is_empty => None,
        Some(step) if !step.has_multiple_between((min, from_exclusive), (max, to_exclusive)) => {
            Some(step)
        }
        _ => return,
    };
    if !out.is_empty() {
        return;
    }
    out.push("no value can ");
    low.requirement(out);
    out.push(" and ");
    high.requirement(out);
    match step {
        Some(step) if step.compare(Number::ONE).is_eq() => out.push(" and be whole"),
        Some(step) => say!(out, " and be a multiple of ", step),
        None => {}
    }
    out.push("\nhelp: swap or widen the bounds");
}

const fn enforceable(own: &Constraints, node: &Node, audience: Audience, out: &mut Text) {
    each!(constraint in own.as_slice() => {
        let (refusing, accepting) = split!(audience, |dialect| {
            node.takes(constraint.keyword()) && matches!(dialect.place(constraint), Placement::Keyword)
        });
        if !refusing.is_empty() && out.is_empty() {
            out.push("this field is `enforced`, but ");
            refusing.list(out);
            out.push(" cannot enforce that a value must ");
            let ending = constraint.requirement(out);
            say!(out, ending, "\nhelp: remove `enforced` to have the rule described and then checked by validate()");
            // Narrowing to fewer providers helps only if the remaining ones enforce every rule.
            let mut left = accepting;
            each!(other in own.as_slice() => {
                left = split!(left, |dialect| matches!(dialect.place(other), Placement::Keyword)).1;
            });
            left.offer(out);
        }
    });
}
