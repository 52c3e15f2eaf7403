//! Summarizes the commonest kind of type in one pass over its fields, at a sixth of a survey's cost.
//!
//! That is a struct of scalars, derived definitions, and options and lists of those. Any other type
//! is left to the survey, whose result this must equal.

use super::dialect::counts_toward_max_items;
use super::survey::{DEEPEST, LARGEST_INLINED, MOST_DEFINITIONS, is_large};
use super::totals::{Measure, Totals};
use crate::rule::{Constraint, Keyword, Rules};
use crate::shape::graph::Care;
use crate::shape::{Absence, Field, Kind, Link, Need, Part, Shape, Slots, Summary};
use crate::text::{characters, each};

/// The summary of a struct that does not hold itself, or `None` if that takes a survey.
pub(super) const fn of_plain_struct(shape: &Shape) -> Option<Summary> {
    let Shape {
        kind: Kind::Struct(fields),
        rules: None,
        max_depth: 0,
        names_itself: false,
        converted: false,
        collects: false,
        hidden: [],
        ..
    } = shape
    else {
        return None;
    };
    let mut tally = Tally::START;
    let mut length = 0;
    let mut unions = 0;
    each!(field in fields => {
        let Field { flatten: false, converted: false, twice_optional: false, .. } = field else {
            return None;
        };
        let Some(is_union) = tally.value(&field.link, field.rules, 1) else { return None };
        if is_union {
            unions += 1;
        }
        if let Some(_) = field.default
            && let Absence::Computed(_) | Absence::Marked(_) = field.absence()
        {
            tally.totals.count(Measure::Absences, 1);
        }
        length += characters(field.name);
    });
    let Tally { mut totals, has_large_part, need, care } = tally;
    totals.count(Measure::NestedObjects, 1);
    totals.count(Measure::Properties, fields.len() as u64);
    totals.count(Measure::Characters, length);
    totals.raise(Measure::UnionsInOneObject, unions);
    if may_overflow_a_survey(&totals) {
        return None;
    }
    let as_part = Some(Part { totals, is_union: false });
    totals.count(Measure::RootUses, 1);
    Some(Summary { may_recur: false, as_output: Some(totals), as_part, has_large_part, need, care })
}

/// Whether a survey could run out of room for levels, types or definitions, which it must report.
const fn may_overflow_a_survey(totals: &Totals) -> bool {
    let depth = totals.get(Measure::Depth);
    let size = totals.get(Measure::Properties) + totals.get(Measure::EnumValues);
    // A definition is large and is used twice, and a property lies in at most `depth` of them.
    depth >= DEEPEST
        || size >= Slots::CAPACITY as u64 / 2
        || size * depth >= 2 * LARGEST_INLINED * MOST_DEFINITIONS as u64
}

/// What the fields so far come to.
struct Tally {
    totals: Totals,
    has_large_part: bool,
    need: Need,
    care: Option<Care>,
}

impl Tally {
    const START: Self = Self {
        totals: Totals::ZERO,
        has_large_part: false,
        need: Need::Nothing,
        care: Some(Care::Serde),
    };

    /// Adds a value that lies `level` levels down. Returns whether it is a union, or `None` if it
    /// takes a survey.
    const fn value(&mut self, mut link: &Link, rules: Option<&Rules>, level: u64) -> Option<bool> {
        if let Some(Rules { choice: Some(_), .. } | Rules { demands: [_, ..], .. }) = rules {
            return None;
        }
        let mut shape = link.shape();
        let mut below = level;
        let mut is_union = false;
        if let Shape { kind: Kind::Optional(inner), rules: None, .. } = shape {
            link = inner;
            shape = inner.shape();
            below += 1;
            is_union = true;
        }
        match shape {
            Shape { kind: Kind::Bool | Kind::Integer { .. } | Kind::Float { .. }, .. }
            | Shape { kind: Kind::Text, rules: None, .. } => {
                if let Some(Rules { inner: Some(_), .. }) = rules {
                    return None;
                }
                self.totals.raise(Measure::Depth, below);
            }
            Shape { kind: Kind::List(item), rules: None, .. } if level < DEEPEST => {
                let inner = match rules {
                    Some(rules) => self.list_rules(rules),
                    None => None,
                };
                let Some(_) = self.value(item, inner, below + 1) else { return None };
            }
            Shape { max_depth: 0, names_itself: false, rules: None, .. } => {
                let (None | Some(Rules { inner: None, .. })) = rules else { return None };
                let Some(summary @ Summary { as_part: Some(part), .. }) = link.summary() else {
                    return None;
                };
                // A nullable union adds no level, as `null` joins its `anyOf`.
                self.totals.include(&part.totals, if part.is_union { level } else { below });
                is_union |= part.is_union;
                self.has_large_part |= summary.has_large_part || is_large(&part.totals);
                if let Need::Nothing = self.need {
                    self.need = summary.need;
                }
                if let Some(care) = self.care {
                    self.care = care.most(summary.care);
                }
            }
            _ => return None,
        }
        if is_union {
            self.totals.count(Measure::Unions, 1);
        }
        Some(is_union)
    }

    /// Counts a list's `maxItems`, and returns the rules of its items.
    const fn list_rules(&mut self, rules: &Rules) -> Option<&'static Rules> {
        if let Some(bound) = &rules.max_length
            && let Some(limit) = bound.exact.whole()
            && counts_toward_max_items(&Constraint::Limit(Keyword::MaxItems, bound.exact))
        {
            self.totals.count(Measure::MaxItems, limit as u64);
            self.totals.count(Measure::EnforcedMaxItems, rules.enforced as u64);
        }
        rules.inner
    }
}

#[cfg(test)]
mod tests {
    use super::super::summary::by_survey;
    use super::*;
    use crate::StructuredOutput;

    #[derive(serde::Deserialize, StructuredOutput)]
    #[structout(crate = "crate")]
    enum Level {
        Low,
        High,
    }

    #[derive(serde::Deserialize, StructuredOutput)]
    #[structout(crate = "crate")]
    struct Line {
        #[structout(length(min = 1, max = 80))]
        title: String,
        #[serde(default)]
        count: u8,
        #[structout(length(max = 30))]
        prices: Vec<Option<f64>>,
        level: Option<Level>,
    }

    #[derive(serde::Deserialize, StructuredOutput)]
    #[structout(crate = "crate")]
    struct Order {
        is_paid: Option<bool>,
        #[structout(length(max = 5))]
        lines: Option<Vec<Line>>,
        level: Level,
    }

    #[test]
    fn a_tally_equals_the_survey() {
        let figures = |it: Summary| {
            let as_part = it.as_part.map(|part| (part.totals, part.is_union));
            (
                it.as_output,
                as_part,
                it.has_large_part,
                it.need as u8,
                it.care.map(|care| care as u8),
            )
        };
        for link in [Line::SHAPE, Order::SHAPE] {
            let tallied = of_plain_struct(link.shape()).expect("it is plain");
            assert_eq!(figures(tallied), figures(by_survey(link)));
        }
    }
}
