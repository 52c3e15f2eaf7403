//! Writes a value's rules: as keywords where the dialect enforces them, and in words where not.

use super::dialect::{Dialect, Placement};
use super::node::{Docs, Node};
use super::template::{DESCRIPTIONS, HOLE, VALUES};
use super::totals::{Measure, Totals};
use crate::rule::{Constraint, Constraints, Keyword, Number, Rules};
use crate::text::{Text, byte_count, each, say};

#[derive(Clone, Copy)]
pub struct RuleWriter<'a> {
    dialect: &'a Dialect,
    /// The schema's `maxItems` add up to more than the dialect allows, so they are described and
    /// not sent.
    withholds_max_items: bool,
}

impl<'a> RuleWriter<'a> {
    pub const fn new(dialect: &'a Dialect, totals: &Totals) -> Self {
        let withholds_max_items =
            totals.get(Measure::MaxItems) > dialect.limits.get(Measure::MaxItems);
        Self { dialect, withholds_max_items }
    }

    /// Decides where each of the value's rules goes.
    pub const fn place<'n>(&self, node: &'n Node) -> Placed<'n> {
        let all = node.constraints();
        let mut placements = [Placement::Description; Constraints::CAPACITY];
        let mut index = 0;
        while index < all.len {
            let constraint = &all.items[index];
            let keyword = all.keywords[index];
            // A newtype and a field can each have a pattern, but a keyword occurs once.
            if (index == 0 || all.keywords[index - 1] as u8 != keyword as u8)
                && node.takes(keyword)
                && !(self.withholds_max_items && matches!(keyword, Keyword::MaxItems))
                && (self.dialect.two_bounds_on_a_side
                    || !self.hides_a_tighter_bound(constraint, &all))
            {
                placements[index] = self.dialect.place(constraint);
            }
            // The model would take "at most 255" for a part of the task.
            if node.rules.is_of_width(constraint) {
                placements[index] = match placements[index] {
                    _ if self.dialect.is_for_prompt => Placement::Nowhere,
                    Placement::Description => Placement::Nowhere,
                    _ => Placement::Keyword,
                };
            }
            index += 1;
        }
        Placed { node, choice: node.rules.choice(), all, placements }
    }

    /// Whether `constraint` is an inclusive bound, while an exclusive bound on the same side is
    /// sent and is at least as tight.
    const fn hides_a_tighter_bound(&self, constraint: &Constraint, all: &Constraints) -> bool {
        use Constraint::Limit;
        let Limit(keyword @ (Keyword::Minimum | Keyword::Maximum), own) = constraint else {
            return false;
        };
        each!(other in all.items, first all.len => {
            let is_tighter = match (keyword, other) {
                (Keyword::Minimum, Limit(Keyword::ExclusiveMinimum, bound)) => bound.compare(*own).is_ge(),
                (Keyword::Maximum, Limit(Keyword::ExclusiveMaximum, bound)) => bound.compare(*own).is_le(),
                _ => false,
            };
            if is_tighter && !matches!(self.dialect.place(other), Placement::Description) {
                return true;
            }
        });
        false
    }
}

/// A value's rules, each with its place in one dialect.
pub struct Placed<'a> {
    node: &'a Node,
    choice: Option<&'static str>,
    pub all: Constraints,
    pub placements: [Placement; Constraints::CAPACITY],
}

impl Placed<'_> {
    /// Writes `,"keyword":value` for each rule that is sent.
    pub const fn keywords(&self, out: &mut Text) {
        if let Some(name) = self.choice {
            say!(out, ",\"enum\":", HOLE, VALUES, name, HOLE);
        }
        if let Some(Rules { numbers: [first, rest @ ..], .. }) = self.node.shape.rules {
            say!(out, ",\"enum\":[", *first);
            each!(number in rest => { say!(out, ",", *number) });
            out.push("]");
        }
        let mut index = 0;
        while index < self.all.len {
            if let Placement::Keyword | Placement::Both = self.placements[index] {
                out.push(self.all.keywords[index].as_next_key());
                match self.all.items[index] {
                    Constraint::Limit(_, value) | Constraint::MultipleOf(value) => say!(out, value),
                    Constraint::Pattern(pattern) => quote(pattern.wire, out),
                    Constraint::Format(format) => quote(format.name, out),
                    Constraint::Unique => out.push("true"),
                }
            }
            index += 1;
        }
    }

    /// The two bounds on a length that start at `index`, with their unit, if one sentence can tell both.
    const fn told_span(&self, index: usize) -> Option<(Number, Number, &'static str)> {
        use Constraint::Limit;
        if index + 1 == self.all.len || matches!(self.placements[index + 1], Placement::Keyword) {
            return None;
        }
        match (&self.all.items[index], &self.all.items[index + 1]) {
            (Limit(Keyword::MinLength, least), Limit(keyword @ Keyword::MaxLength, most))
            | (Limit(Keyword::MinItems, least), Limit(keyword @ Keyword::MaxItems, most)) => {
                Some((*least, *most, keyword.unit(*most)))
            }
            _ => None,
        }
    }

    /// Adds a sentence for each rule that the provider may not enforce.
    pub(crate) const fn sentences(&self, description: &mut Description<'_>) {
        if let Some(name) = self.choice {
            let out = description.part("\\n");
            say!(out, "One of the listed values.", HOLE, DESCRIPTIONS, name, HOLE);
        }
        let mut index = 0;
        let mut starts_a_line = true;
        while index < self.all.len {
            if let Placement::Description | Placement::Both = self.placements[index] {
                let constraint = &self.all.items[index];
                let out = description.must(starts_a_line);
                let ending = match self.told_span(index) {
                    Some((least, most, unit)) => {
                        match least.compare(most).is_eq() {
                            true => say!(out, "have exactly ", most),
                            false => say!(out, "have ", least, " to ", most),
                        }
                        index += 1;
                        unit
                    }
                    None => constraint.requirement(out),
                };
                if byte_count(ending) > 0 {
                    out.push_escaped(ending);
                }
                starts_a_line = constraint.ends_in_a_pattern();
                if !starts_a_line {
                    out.push_ascii(b'.');
                }
            }
            index += 1;
        }
        let node = self.node;
        each!(rules in &node.rules.rules => {
            let Some(rules) = rules else { break };
            each!(demand in rules.demands => {
                if !demand.is_implied(node.is_list()) {
                    let out = description.must(starts_a_line);
                    demand.requirement(out);
                    if let Some(part) = demand.part() {
                        out.push("\\\"");
                        out.push_escaped(part);
                        out.push("\\\"");
                    }
                    out.push(".");
                    starts_a_line = false;
                }
            });
        });
    }
}

pub const fn quote(text: &str, out: &mut Text) {
    out.push_ascii(b'"');
    out.push_escaped(text);
    out.push_ascii(b'"');
}

/// A `description` keyword, which is written only once it has something to say.
pub(crate) struct Description<'a> {
    out: &'a mut Text,
    begun: bool,
}

impl<'a> Description<'a> {
    pub const fn new(out: &'a mut Text) -> Self {
        Self { out, begun: false }
    }

    pub const fn part(&mut self, separator: &str) -> &mut Text {
        self.out.push(if self.begun { separator } else { "\"description\":\"" });
        self.begun = true;
        self.out
    }

    /// Starts the sentence of a rule.
    const fn must(&mut self, starts_a_line: bool) -> &mut Text {
        self.out.push(match self.begun {
            false => "\"description\":\"Must ",
            true if starts_a_line => "\\nMust ",
            true => " Must ",
        });
        self.begun = true;
        self.out
    }

    pub const fn line(&mut self, text: &str) {
        if byte_count(text) > 0 {
            self.part("\\n").push_escaped(text);
        }
    }

    pub const fn lines(&mut self, docs: &Docs) {
        each!(text in docs.texts, first docs.len => {
            self.part("\\n").push_escaped(text);
        });
    }

    /// Closes the description with a comma, and returns whether there was one.
    pub const fn finish(self) -> bool {
        if self.begun {
            self.out.push("\",");
        }
        self.begun
    }
}
