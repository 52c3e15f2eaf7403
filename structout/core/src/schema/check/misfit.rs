//! A rule on a type that it is not for, and what to write in its place.

use crate::rule::Rules;
use crate::schema::node::Node;
use crate::shape::Kind;
use crate::text::{Text, each, lists, same, say};

/// Reports a rule that does not apply to the value, and returns its key.
pub(super) const fn check(
    rules: &Rules,
    node: &Node,
    spelled: &str,
    out: &mut Text,
) -> &'static str {
    let Some((rule, subjects)) = find(rules, node) else { return "" };
    let kind = node.shape.kind;
    say!(out, "`", rule, "` is for ", subjects, ", and does not apply to `", node.shape.name, "`");
    if matches!(kind, Kind::Map(_)) && lists(Some(&["contains", "does_not_contain"]), rule) {
        out.push("\nhelp: validator looks among a map's keys; do that with #[structout(custom = …)], in place of this rule");
        return rule;
    }
    if suits_the_items(rules, node) {
        out.push("\nhelp: put it in inner(…) to apply it to each item");
    }
    // A string with a format, such as a date, has no length that is worth limiting.
    let is_free_text = matches!(kind, Kind::Text) && rules.format.is_none();
    if same(rule, "range") && (is_free_text || node.is_list()) {
        out.push("\nhelp: use length(min = …, max = …) to limit its length");
    } else if same(rule, "length") && is_number(kind) {
        out.push("\nhelp: use range(min = …, max = …) to limit its value");
    }
    say!(
        out,
        "\nhelp: to check the value yourself, replace the rule with #[structout(custom = check)], add `fn check(value: &",
        spelled,
        ") -> Result<(), String>`, and tell the model the rule in the doc comment"
    );
    rule
}

const fn suits_the_items(rules: &Rules, node: &Node) -> bool {
    let Some(mut item) = node.item() else { return false };
    if let Kind::Map(_) = node.shape.kind {
        item = Node::of_field(&item.shape.fields()[1], &item.scope, item.rules, item.reshape);
    }
    // These rules are about the list itself, and stay where they are.
    let moved = Rules { min_length: None, max_length: None, unique: false, inner: None, ..*rules };
    !moved.is_empty() && find(&moved, &item).is_none()
}

const fn is_number(kind: Kind) -> bool {
    matches!(kind, Kind::Integer { .. } | Kind::Float { .. } | Kind::Decimal)
}

/// The key of the first rule that does not apply to the value, and the types that it is for.
const fn find(rules: &Rules, node: &Node) -> Option<(&'static str, &'static str)> {
    let kind = node.shape.kind;
    let is_number = is_number(kind);
    let is_text = matches!(kind, Kind::Text);
    let is_list = node.is_list();
    let has_range = !matches!(
        rules,
        Rules { min: None, max: None, exclusive_min: None, exclusive_max: None, .. }
    );
    let mut has_length = !matches!(rules, Rules { min_length: None, max_length: None, .. });
    let mut on_text = None;
    each!(demand in rules.demands => {
        match demand.length() {
            Some(_) => has_length = true,
            None => on_text = Some(demand.key()),
        }
    });
    // A format that the type has anyway is allowed, as with `url` on a `Url`.
    let is_format_of_type = matches!(
        (&rules.format, node.shape.rules),
        (Some(format), Some(Rules { format: Some(known), .. })) if same(format.name, known.name)
    );
    Some(if has_range && !is_number {
        ("range", "numbers")
    } else if !is_number && let Some(_) = rules.multiple_of {
        ("multiple_of", "numbers")
    } else if has_length && !is_text && !is_list {
        ("length", "strings and lists")
    } else if !is_text && let Some(_) = rules.pattern {
        ("pattern", "strings")
    } else if !is_text
        && !is_format_of_type
        && let Some(_) = rules.format
    {
        ("format", "strings")
    } else if let (Some(key), false) = (on_text, is_text) {
        (key, "strings")
    } else if !is_text && let Some(_) = rules.choice {
        ("choice", "strings")
    } else if rules.unique && !matches!(kind, Kind::List(_) | Kind::Set(_)) {
        ("unique", "lists")
    } else if !is_list && let Some(_) = rules.inner {
        ("inner", "lists and maps")
    } else {
        return None;
    })
}
