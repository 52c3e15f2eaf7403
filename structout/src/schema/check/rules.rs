//! Rules that do not apply to their field, cannot hold, or cannot be enforced.

use super::{Audience, Member, fail, split};
use crate::schema::dialect::Placement;
use crate::schema::node::{Docs, Node, Scope};
use crate::shape::rule::{
    Constant, Constraint, Constraints, Format, Keyword, Layers, Number, Rules,
};
use crate::shape::text::{Text, each, lists, same, say};
use crate::shape::{Kind, Link};

pub(super) const fn check(member: &Member, audience: Audience, out: &mut Text) {
    if let Some(rules) = member.field.rules {
        let node = Node::of_field(member.field, &Scope::ROOT, Layers::NONE, member.parent.reshape);
        let enforcers = if rules.enforced { Some(audience) } else { None };
        let key = level(rules, member.field.link, &node, enforcers, out);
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
            None,
            out,
        );
        if !out.is_empty() {
            say!(out, "\nnote: the rule is in the shape of `", name, "`");
        }
    }
}

/// Checks the rules for one value, and then those for its items. If one is at fault, it returns its key.
/// `link` is the value's shape with the wrappers that `node` has lost.
const fn level(
    rules: &'static Rules,
    link: Link,
    node: &Node,
    enforcers: Option<Audience>,
    out: &mut Text,
) -> &'static str {
    if !out.is_empty() || matches!(node.shape.kind, Kind::Unknown) {
        return "";
    }
    if let Some((key, spelled)) = rules.spelled_options
        && options(link) > spelled
    {
        say!(
            out,
            "this `",
            key,
            "` is about an `Option` that the derive cannot see in the type's name\nhelp: write the type out as `Option<…>`, in place of its alias"
        );
        return key;
    }
    let key = applies(rules, node, out);
    if !out.is_empty() {
        return key;
    }
    // A value has limits of only one kind.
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
    let own = Constraints::new(&Layers::NONE.and(Some(rules)), node.is_list());
    satisfiable(&own, node, out);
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
    if let (Some(inner), Some(mut item), true) = (rules.inner, node.item(), out.is_empty())
        && let Kind::List(mut link) | Kind::Set(mut link) | Kind::Map(mut link) = node.shape.kind
    {
        if let Kind::Map(_) = node.shape.kind {
            link = item.shape.fields()[1].link;
            item = Node::of_field(&item.shape.fields()[1], &item.scope, item.rules, item.reshape);
        }
        let key = level(inner, link, &item, enforcers, out);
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

const fn applies(rules: &Rules, node: &Node, out: &mut Text) -> &'static str {
    let kind = node.shape.kind;
    let is_number = matches!(kind, Kind::Integer { .. } | Kind::Float { .. } | Kind::Decimal);
    let is_text = matches!(kind, Kind::Text);
    let is_list = node.is_list();
    let has_range = rules.min.is_some()
        || rules.max.is_some()
        || rules.exclusive_min.is_some()
        || rules.exclusive_max.is_some();
    let (mut has_length, mut on_text) =
        (rules.min_length.is_some() || rules.max_length.is_some(), None);
    each!(demand in rules.demands => {
        match demand.length() {
            Some(_) => has_length = true,
            None => on_text = Some(demand.key()),
        }
    });
    // `url` on a `Url` says only what the type does.
    let is_format_of_type = matches!(
        (rules.format, node.shape.rules),
        (Some(format), Some(Rules { format: Some(known), .. })) if same(format.name, known.name)
    );
    let (rule, subjects) = if has_range && !is_number {
        ("range", "numbers")
    } else if rules.multiple_of.is_some() && !is_number {
        ("multiple_of", "numbers")
    } else if has_length && !is_text && !is_list {
        ("length", "strings and lists")
    } else if rules.pattern.is_some() && !is_text {
        ("pattern", "strings")
    } else if rules.format.is_some() && !is_text && !is_format_of_type {
        ("format", "strings")
    } else if let (Some(key), false) = (on_text, is_text) {
        (key, "strings")
    } else if rules.choice.is_some() && !is_text {
        ("choice", "strings")
    } else if rules.unique && !matches!(kind, Kind::List(_) | Kind::Set(_)) {
        ("unique", "lists")
    } else if rules.inner.is_some() && !is_list {
        ("inner", "lists and maps")
    } else {
        return "";
    };
    say!(
        out,
        "`",
        rule,
        "` is for ",
        subjects,
        ", and does not apply to `",
        node.shape.name,
        "`\nhelp: "
    );
    if has_range && (is_text || is_list) {
        out.push("use length(min = …, max = …) to limit its length, or ");
    } else if has_length && is_number {
        out.push("use range(min = …, max = …) to limit its value, or ");
    }
    if matches!(kind, Kind::Map(_)) && lists(Some(&["contains", "does_not_contain"]), rule) {
        out.push("validator looks among a map's keys; do that with #[structout(custom = …)], in place of this rule");
        return rule;
    }
    if is_list && !rules.unique {
        say!(out, "put it in inner(…) to apply it to each item, or ");
    }
    out.push("remove it");
    rule
}

const fn values(rules: &Rules, node: &Node, out: &mut Text) {
    each!(value in &[rules.min, rules.exclusive_min, rules.max, rules.exclusive_max, rules.multiple_of] => {
        if let Some(value) = value {
            number(value, node, out);
        }
    });
    if let Some(step) = rules.multiple_of
        && step.exact.compare(Number::ZERO).is_le()
    {
        fail!(out, "`multiple_of` must be greater than 0, but it is ", step.exact);
    }
    each!(length in &[rules.min_length, rules.max_length] => {
        if let Some(Constant { exact, .. }) = *length
            && (exact.negative || exact.whole().is_none())
        {
            fail!(out, "a length must be a whole number that is not negative, but this one is ", exact);
        }
    });
}

/// Finds a pattern or a format that nothing can check, and returns its key.
const fn checkers(rules: &Rules, out: &mut Text) -> &'static str {
    if rules.pattern.is_some() && !cfg!(feature = "pattern") {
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
    if !value.float.is_finite() {
        fail!(out, "a bound must be a finite number\nhelp: leave out a side that has no bound");
    }
    let (exact, name) = (value.exact, node.shape.name);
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
        Kind::Integer { min, max } if exact.compare(min).is_lt() || exact.compare(max).is_gt() => {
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
        Kind::Float { max } if value.float.abs() > max => {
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

/// Compares this field's limits with all that the value has, its type's included.
const fn satisfiable(own: &Constraints, node: &Node, out: &mut Text) {
    let all = node.constraints();
    let (mut step, mut range) = (None, None);
    each!(constraint in all.as_slice() => {
        if let Constraint::MultipleOf(value) = constraint {
            step = Some(*value);
        }
    });
    if let Kind::Integer { min, max } = node.shape.kind {
        step = if step.is_some() { step } else { Some(Number::unsigned(1)) };
        range = Some([
            Constraint::Limit(Keyword::Minimum, min),
            Constraint::Limit(Keyword::Maximum, max),
        ]);
    }
    each!(mine in own.as_slice() => {
        each!(other in all.as_slice() => {
            conflict(mine, other, step, out);
        });
        if let Some([min, max]) = &range {
            conflict(mine, min, step, out);
            conflict(mine, max, step, out);
        }
    });
}

const fn conflict(a: &Constraint, b: &Constraint, step: Option<Number>, out: &mut Text) {
    let (low, high) = if a.keyword().is_lower_limit() { (a, b) } else { (b, a) };
    let (Constraint::Limit(from, min), Constraint::Limit(to, max)) = (*low, *high) else { return };
    if !from.is_lower_limit() || to.is_lower_limit() || !out.is_empty() {
        return;
    }
    let order = min.compare(max);
    let is_empty = order.is_gt() || (order.is_eq() && (from.is_exclusive() || to.is_exclusive()));
    let step = match step {
        _ if is_empty => None,
        Some(step)
            if !step.has_multiple_between((min, from.is_exclusive()), (max, to.is_exclusive())) =>
        {
            Some(step)
        }
        _ => return,
    };
    out.push("no value can ");
    low.requirement(out);
    out.push(" and ");
    high.requirement(out);
    match step {
        Some(step) if step.compare(Number::unsigned(1)).is_eq() => out.push(" and be whole"),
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
            // Narrowing helps only if those that are left enforce every rule.
            let mut left = accepting;
            each!(other in own.as_slice() => {
                left = split!(left, |dialect| matches!(dialect.place(other), Placement::Keyword)).1;
            });
            left.offer(out);
        }
    });
}
