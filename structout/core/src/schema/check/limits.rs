//! The sizes past which a provider rejects a schema.

use super::{Audience, Member, fail, split};
use crate::schema::dialect::{ANY, Dialect, LARGE_ENUM, TARGETS};
use crate::schema::survey::{DEEPEST, Survey};
use crate::schema::totals::{Measure, Totals};
use crate::shape::graph::{Goal, reaches};
use crate::shape::{Link, Summary};
use crate::text::{Text, each, say};

pub(super) const OVERSIZED_TOOLS: &str = "\nhelp: add #[structout(oversized)] to the enum of tools, to send those that do not fit without `strict`";
const OVERSIZED_TYPE: &str = "\nhelp: add #[structout(oversized)] to the type, to have it prompted where it cannot be enforced";

/// Checks a type's sizes. With `once`, a fault that one of its parts or fields already reports is
/// not reported again.
pub(super) const fn check(output: Link, audience: Audience, once: bool, out: &mut Text) {
    if !matches!(output.summary(), Some(Summary { as_output: Some(totals), .. }) if fit(totals, audience))
    {
        check_sizes(output, None, audience, once, out);
    }
}

/// The lowest of all providers' limits, and structout's own.
static STRICTEST: Totals = {
    let mut strictest = Totals::all(ANY);
    strictest.set(Measure::Tangles, 0);
    strictest.set(Measure::Depth, DEEPEST);
    each!(dialect in &TARGETS => {
        each!(measure in Measure::ALL => {
            if dialect.limits.get(*measure) < strictest.get(*measure) {
                strictest.set(*measure, dialect.limits.get(*measure));
            }
        });
    });
    strictest
};

/// Whether a type's summary shows that [`check`] has nothing to report, as it does for most types.
pub(super) const fn fits_every_provider(output: Link) -> bool {
    matches!(output.summary(), Some(Summary { as_output: Some(totals), .. }) if totals.is_within(&STRICTEST))
}

/// Whether the totals are within every limit, so that no survey is needed to explain an excess.
const fn fit(totals: &Totals, audience: Audience) -> bool {
    each!(dialect in &audience.0 => {
        if matches!(dialect, Some(dialect) if !totals.is_within(&dialect.limits)) {
            return false;
        }
    });
    totals.get(Measure::Tangles) == 0 && totals.get(Measure::Depth) <= DEEPEST
}

/// Checks a tool's parameters, which count as `oversized` if the set of tools has that attribute.
pub(super) const fn check_part(part: Link, tools: Link, audience: Audience, out: &mut Text) {
    check_sizes(part, Some(tools), audience, true, out);
}

const fn check_sizes(
    output: Link,
    tools: Option<Link>,
    audience: Audience,
    once: bool,
    out: &mut Text,
) {
    let survey = Survey::of(output);
    let mut reported = if once { survey.worst_part } else { Totals::ZERO };
    let name = output.shape().name;
    if survey.totals.get(Measure::Tangles) > 0 {
        if reported.get(Measure::Tangles) > 0 || (once && has_faulty_member(output, audience)) {
            return;
        }
        fail!(
            out,
            "`",
            name,
            "` is merged into itself, or holds more flattened, wrapped or unrolled types than structout can describe\nhelp: put a flattened, untagged or newtype part under a named field"
        );
    }
    // A cycle that no `$ref` can stand for looks endlessly deep. The field's own check reports the
    // real cause.
    if once && survey.totals.get(Measure::Depth) > DEEPEST && has_faulty_member(output, audience) {
        return;
    }
    let mut waived = Totals::ZERO;
    if matches!(tools, Some(tools) if tools.shape().oversized)
        || survey.totals.get(Measure::Unions) > 0 && is_oversized(output, &survey.totals, audience)
    {
        each!(measure in &[Measure::Unions, Measure::UnionsInOneObject] => {
            waived.set(*measure, u64::MAX);
            reported.set(*measure, u64::MAX);
        });
    }
    let (_, fitting) =
        split!(audience, |dialect| excess(&survey.totals, &waived, dialect).is_none());
    each!(dialect in &audience.0 => {
        let Some(dialect) = dialect else { continue };
        let mut seen = reported;
        while let Some(measure) = excess(&survey.totals, &seen, dialect) {
            say!(out, if out.is_empty() { "`" } else { "\n`" }, name, "` ");
            explain(measure, &survey, dialect, tools.is_some(), out);
            fitting.offer(out);
            if !matches!(measure, Measure::MaxItems | Measure::Unions | Measure::UnionsInOneObject) && output.shape().family != 0 {
                fitting.offer_prompting(out);
            }
            seen.set(measure, u64::MAX);
            // The unions in one object are part of the total and get the same advice, so they are
            // not reported again.
            if let Measure::Unions = measure {
                seen.set(Measure::UnionsInOneObject, u64::MAX);
            }
        }
    });
    if survey.totals.get(Measure::Depth) > DEEPEST
        && reported.get(Measure::Depth) <= DEEPEST
        && fitting.len() == audience.len()
    {
        fail!(
            out,
            "`",
            name,
            "` nests more than ",
            DEEPEST,
            " levels deep, the most that structout describes\nhelp: flatten some levels, or lower `max_depth`"
        );
    }
}

/// Whether the type is past a limit and holds an `oversized` type. The limits come first, as the
/// search is slow.
const fn is_oversized(output: Link, totals: &Totals, audience: Audience) -> bool {
    let (refusing, _) =
        split!(audience, |dialect| excess(totals, &Totals::ZERO, dialect).is_none());
    !refusing.is_empty() && reaches(output, Goal::Oversized)
}

/// The first limit that `totals` exceed and `reported` do not.
const fn excess(totals: &Totals, reported: &Totals, dialect: &Dialect) -> Option<Measure> {
    each!(measure in Measure::ALL => {
        let limit = dialect.limits.get(*measure);
        if totals.get(*measure) > limit
            && reported.get(*measure) <= limit
            && (!matches!(measure, Measure::MaxItems) || totals.get(Measure::EnforcedMaxItems) > 0)
        {
            return Some(*measure);
        }
    });
    None
}

const fn explain(
    measure: Measure,
    survey: &Survey,
    dialect: &Dialect,
    is_tool: bool,
    out: &mut Text,
) {
    let count = survey.totals.get(measure);
    // The survey stops below `DEEPEST` levels, so there may be more objects than it counted.
    let is_cut_short =
        matches!(measure, Measure::NestedObjects) && survey.totals.get(Measure::Depth) > DEEPEST;
    let qualifier = if count >= Totals::COUNTLESS || is_cut_short { "at least " } else { "" };
    say!(out, "has ", qualifier, count);
    let help = match measure {
        Measure::NestedObjects => {
            out.push(" levels of nested objects");
            "flatten a level with #[serde(flatten)], or lower `max_depth`"
        }
        Measure::Properties => {
            out.push(" properties, counting a type at each use");
            "split it into several requests"
        }
        Measure::EnumValues => {
            out.push(" enum values, counting a type at each use");
            "use fewer variants, or take a `String` and check it with `custom`"
        }
        Measure::Characters => {
            out.push(" characters in its keys and enum values");
            "shorten them with #[serde(rename = \"…\")]"
        }
        Measure::LargeEnum => {
            say!(out, " characters in one enum of more than ", LARGE_ENUM, " values");
            "shorten them with #[serde(rename = \"…\")]"
        }
        Measure::MaxItems => {
            out.push(" items in its lists at their longest, one of them `enforced`");
            "lower the lengths, or remove `enforced`"
        }
        _ => {
            out.push(" unions (each `Option` and each enum with data)");
            out.push(if let Measure::Unions = measure { "" } else { " in one object" });
            "or make some fields required"
        }
    };
    say!(out, ", and ", dialect.name, " allows ", dialect.limits.get(measure));
    if let Measure::Unions | Measure::UnionsInOneObject = measure {
        let mut separator = "\nnote: they are in ";
        each!(place in survey.places() => {
            say!(out, separator, "`", place.name, "`");
            if place.unions > 1 {
                say!(out, " (", place.unions, ")");
            }
            separator = ", ";
        });
        out.push(if is_tool { OVERSIZED_TOOLS } else { OVERSIZED_TYPE });
    }
    say!(out, "\nhelp: ", help);
}

const fn has_faulty_member(owner: Link, audience: Audience) -> bool {
    let out: &mut Text = &mut Text::<[u8; 0]>::new();
    let mut index = 0;
    while index < owner.shape().fields().len() {
        Member::at(owner, None, index).check(audience, 0, true, out);
        index += 1;
    }
    index = 0;
    while index < owner.shape().variants().len() {
        super::structure::variant(owner, index, audience, out);
        index += 1;
    }
    !out.is_empty()
}
