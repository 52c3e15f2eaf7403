//! What a provider demands of tools: their names, their parameters, and budgets over a whole request.

use super::{Audience, fail, limits, parameter, split};
use crate::schema::dialect::Dialect;
use crate::schema::is_wrapped;
use crate::schema::survey::Survey;
use crate::schema::totals::Measure;
use crate::shape::graph::{Goal, reaches};
use crate::shape::{Kind, Link};
use crate::text::{Text, each, say};

pub(super) const fn name(name: &str, audience: Audience, out: &mut Text) {
    let (refusing, _) = split!(audience, |dialect| takes_name(dialect, name));
    if !refusing.is_empty() {
        refusing.name("reject", out);
        say!(
            out,
            " the tool name \"",
            name,
            "\"\nhelp: use up to 64 letters, digits, `_` and `-`, starting with a letter, as in #[structout(name = \"find_account\")]"
        );
    }
}

pub(super) const fn parameters(tools: Link, index: usize, audience: Audience, out: &mut Text) {
    let variant = &tools.shape().variants()[index];
    let parameters = variant.parameters();
    if matches!(parameters.bare().kind, Kind::Unknown) {
        return;
    }
    if is_wrapped(parameters) {
        fail!(
            out,
            "the parameters of `",
            variant.ident,
            "` are not one fixed set of fields, as a tool's must be\nhelp: give the variant named fields, as in `",
            variant.ident,
            " { value: … }`"
        );
    }
    parameter::indirect(variant, audience, out);
    if out.is_empty() {
        limits::check_part(parameters, tools, audience, out);
    }
}

pub(super) const fn takes_name(dialect: &Dialect, name: &str) -> bool {
    let rule = &dialect.tool_names;
    each!(byte in name.as_bytes() => {
        let is_extra = rule.dots_and_colons && matches!(byte, b'.' | b':');
        if !byte.is_ascii_alphanumeric() && !matches!(byte, b'_' | b'-') && !is_extra {
            return false;
        }
    });
    match name.as_bytes() {
        [first, ..] => {
            name.len() <= rule.longest
                && (rule.any_first || first.is_ascii_alphabetic() || *first == b'_')
        }
        [] => false,
    }
}

/// Checks the budgets that tools share with each other, and with the output if there is one.
pub(super) const fn budgets(tools: Link, output: Option<Link>, audience: Audience, out: &mut Text) {
    let name = tools.shape().name;
    let variants = tools.shape().variants();
    if reaches(tools, Goal::Oversized)
        || matches!(output, Some(output) if reaches(output, Goal::Oversized))
    {
        return;
    }
    let (refusing, accepting) =
        split!(audience, |dialect| variants.len() as u64 <= dialect.most_tools);
    if let (Some(dialect), None) = (refusing.first(), output) {
        say!(
            out,
            "`",
            name,
            "` has ",
            variants.len(),
            " tools, and ",
            dialect.name,
            " allows ",
            dialect.most_tools,
            " strict ones in a request"
        );
        say!(out, limits::OVERSIZED_TOOLS, "\nhelp: or offer fewer at a time");
        return accepting.offer(out);
    }
    let mut sum = 0;
    let mut most = 0;
    each!(variant in variants => {
        let own = unions(variant.parameters());
        sum += own;
        most = if own > most { own } else { most };
    });
    // If one tool, or with an output the whole set, is over the budget by itself, its own check has
    // reported that.
    let (reported, total) = match output {
        Some(output) => (sum, sum + unions(output)),
        None => (most, sum),
    };
    let (refusing, accepting) = split!(audience, |dialect| {
        total <= dialect.limits.get(Measure::Unions)
            || reported > dialect.limits.get(Measure::Unions)
    });
    let Some(dialect) = refusing.first() else { return };
    say!(out, "the tools of `", name, "` ");
    if let Some(output) = output {
        say!(out, "and the output `", output.shape().name, "` ");
    }
    say!(
        out,
        "have ",
        total,
        " unions (each `Option` and each enum with data), and ",
        dialect.name,
        " allows ",
        dialect.limits.get(Measure::Unions),
        " in a request"
    );
    let mut separator = "\nnote: they are in `";
    each!(variant in variants => {
        if let own @ 1.. = unions(variant.parameters()) {
            say!(out, separator, variant.ident, "` (", own, ")");
            separator = ", `";
        }
    });
    if let Some(output) = output {
        say!(out, separator, output.shape().name, "` (", total - sum, ")");
    }
    say!(out, limits::OVERSIZED_TOOLS, "\nhelp: or make some fields required");
    accepting.offer(out);
}

const fn unions(link: Link) -> u64 {
    Survey::of(link).totals.get(Measure::Unions)
}
