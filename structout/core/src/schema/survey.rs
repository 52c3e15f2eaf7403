//! Measures a schema without writing it, for the providers' limits and to choose what goes in
//! `$defs`. Every `$ref` but the recursive ones is followed, which is the most a provider could count.

use super::branch::{Branch, Branches, Form};
use super::dialect::{LARGE_ENUM, counts_toward_max_items};
use super::is_wrapped;
use super::node::Node;
use super::object::Value;
use super::totals::{Measure, Totals};
use crate::rule::{Constraint, Keyword, Rules};
use crate::shape::{Absence, Link, Part, Slots, Summary, Tagging, Variant};
use crate::text::{characters, each};

/// How deep a schema can nest for any provider. The const evaluator's stack allows no more.
pub const DEEPEST: u64 = 50;
pub(crate) const MOST_DEFINITIONS: usize = 256;
const MOST_PLACES: usize = 24;

/// A shared type with more properties and enum values than this is written once, in `$defs`.
pub(super) const LARGEST_INLINED: u64 = 40;

/// A property of the output's own type, and how many unions it is or holds.
#[derive(Clone, Copy)]
pub struct Place {
    pub name: &'static str,
    pub unions: u64,
}

#[derive(Clone, Copy)]
pub struct Survey {
    pub totals: Totals,
    /// The highest totals among the output's parts that report their own faults.
    pub(crate) worst_part: Totals,
    pub is_recursive: bool,
    /// How many types are written once, in `$defs`.
    definitions: usize,
    slots: Slots,
    /// A bit for each slot, set if the slot's type is written in `$defs`.
    in_defs: [u64; Slots::CAPACITY / 64],
    places: [Place; MOST_PLACES],
    listed: usize,
}

/// The fields of a [`Summary`] that a survey gives.
pub(super) struct Sizes {
    pub(super) as_output: Totals,
    pub(super) as_part: Option<Part>,
    pub(super) has_large_part: bool,
}

impl Survey {
    pub const fn of(output: Link) -> Self {
        let mut surveyor = Surveyor::START;
        surveyor.run(output);
        surveyor.survey
    }

    /// As [`of`](Self::of), but every type that is used twice goes in `$defs`, however small.
    pub fn sharing_all(output: Link) -> Self {
        let mut surveyor = Surveyor::START;
        surveyor.shares_all = true;
        surveyor.run(output);
        surveyor.survey
    }

    /// The sizes of a type that does not hold itself.
    pub(super) const fn sizes(output: Link) -> Sizes {
        let mut surveyor = Surveyor::START;
        let root = surveyor.run(output);
        let survey = &surveyor.survey;
        let as_part = if survey.is_recursive || !output.shape().is_definition() {
            None
        } else {
            surveyor.visited[survey.slots.slot(root.key())]
        };
        Sizes { as_output: survey.totals, as_part, has_large_part: surveyor.has_large_part }
    }

    pub const fn places(&self) -> &[Place] {
        self.places.split_at(self.listed).0
    }

    pub(crate) const fn is_in_defs(&self, node: &Node) -> bool {
        self.definitions > 0
            && node.shape.is_definition()
            && self.is_marked(self.slots.slot(node.key()))
    }

    /// Has the type written in `$defs`, if there is room.
    pub(super) const fn define(&mut self, node: &Node) {
        if self.definitions < MOST_DEFINITIONS
            && let Some((slot, _)) = self.slots.insert(node.key())
            && !self.is_marked(slot)
        {
            self.mark(slot);
        }
    }

    const fn mark(&mut self, slot: usize) {
        self.in_defs[slot / 64] |= 1 << (slot % 64);
        self.definitions += 1;
    }

    const fn is_marked(&self, slot: usize) -> bool {
        self.in_defs[slot / 64] >> (slot % 64) & 1 == 1
    }
}

/// The state of the walk. It is apart from [`Survey`] because it is too large to keep in a
/// constant.
struct Surveyor {
    survey: Survey,
    root: u64,
    /// What each slot's type adds, once the walk has left it.
    visited: [Option<Part>; Slots::CAPACITY],
    /// A type inside the output would go in `$defs` if it were used twice.
    has_large_part: bool,
    shares_all: bool,
    nesting: u64,
    objects: usize,
}

impl Surveyor {
    const START: Self = Self {
        survey: Survey {
            totals: Totals::ZERO,
            worst_part: Totals::ZERO,
            is_recursive: false,
            definitions: 0,
            slots: Slots::EMPTY,
            in_defs: [0; Slots::CAPACITY / 64],
            places: [Place { name: "", unions: 0 }; MOST_PLACES],
            listed: 0,
        },
        root: 0,
        visited: [None; Slots::CAPACITY],
        has_large_part: false,
        shares_all: false,
        nesting: 0,
        objects: 0,
    };

    /// Surveys an output, and returns its root node.
    const fn run(&mut self, output: Link) -> Node {
        let root = Node::root(output);
        self.root = root.link.id;
        let mut totals = Totals::ZERO;
        if is_wrapped(output) {
            totals.count(Measure::Properties, 1);
            totals.count(Measure::Characters, super::WRAPPER.len() as u64);
            self.value(&root, 1, &mut totals);
            totals.count(Measure::NestedObjects, 1);
        } else {
            self.value(&root, 0, &mut totals);
            if self.survey.is_in_defs(&root) {
                // A root cannot be a `$ref`, so a root that is in `$defs` is written twice.
                let again = totals;
                totals.include(&again, 1);
            }
        }
        self.survey.totals = totals;
        root
    }

    /// Returns whether the value is a union.
    const fn value(&mut self, node: &Node, level: u64, totals: &mut Totals) -> bool {
        let mut several = false;
        let below = level + node.nullable as u64;
        self.nesting += 1;
        if node.tangled {
            totals.count(Measure::Tangles, 1);
        } else if self.nesting > DEEPEST + 1 {
            totals.raise(Measure::Depth, level);
        } else if !node.shape.has_edges() {
            totals.raise(Measure::Depth, below);
            if let Some(_) = node.rules.choice() {
                totals.count(Measure::Choices, 1);
            }
            if let Some(Rules { numbers: numbers @ [_, ..], .. }) = node.shape.rules {
                totals.count(Measure::EnumValues, numbers.len() as u64);
            }
        } else {
            let part = match self.recall(node) {
                Ok(known) => known,
                Err(slot) => {
                    let mut part = Part { totals: Totals::ZERO, is_union: false };
                    if let Some(summarized) = self.summarized(node) {
                        part = *summarized;
                    } else {
                        let mut branches = Branches::of(node);
                        while let Some(branch) = &branches.next() {
                            part.is_union = part.is_union || branches.has_more();
                            self.branch(branch, part.is_union as u64, &mut part.totals);
                        }
                        if branches.tangled {
                            part.totals.count(Measure::Tangles, 1);
                        }
                    }
                    if let Some(slot) = slot {
                        self.remember(node, slot, &part);
                    }
                    part
                }
            };
            several = part.is_union;
            // A nullable union adds no level, as `null` joins its `anyOf`.
            totals.include(&part.totals, if several { level } else { below });
            if node.link.id == self.root {
                totals.count(Measure::RootUses, 1);
            }
        }
        self.nesting -= 1;
        if several || node.nullable {
            totals.count(Measure::Unions, 1);
        }
        several || node.nullable
    }

    /// What a type adds to the totals, if its summary says so. The outermost objects are always
    /// walked, as their properties are listed for errors, and one of them may be the very type that
    /// is being summarized.
    const fn summarized(&self, node: &Node) -> Option<&'static Part> {
        if self.objects > 0
            && node.scope.is_neutral()
            && let Some(Summary { as_part: Some(part), has_large_part: false, .. }) =
                node.link.summary()
        {
            return Some(part);
        }
        None
    }

    /// What a type adds to the totals, if the walk has met it before. Otherwise the error holds the
    /// slot, if any, to remember the type in.
    const fn recall(&mut self, node: &Node) -> Result<Part, Option<usize>> {
        if !node.shape.is_definition() {
            return Err(None);
        }
        let mut part = Part { totals: Totals::ZERO, is_union: false };
        let slot = match self.survey.slots.insert(node.key()) {
            Some((slot, true)) => return Err(Some(slot)),
            Some((slot, false)) => slot,
            None => {
                part.totals.count(Measure::Tangles, 1);
                return Ok(part);
            }
        };
        let wants_ref = if let Some(finished) = self.visited[slot] {
            part = finished;
            // A type with a `choice` is written at each use, so that the uses can be counted once
            // the values are known.
            (self.shares_all || is_large(&part.totals)) && part.totals.get(Measure::Choices) == 0
        } else {
            self.survey.is_recursive = true;
            part.totals.set(Measure::Characters, node.shape.schema_name.len() as u64 + 4);
            true
        };
        if wants_ref && !self.survey.is_marked(slot) {
            self.survey.mark(slot);
            part.totals
                .count(Measure::Tangles, (self.survey.definitions > MOST_DEFINITIONS) as u64);
        }
        Ok(part)
    }

    const fn remember(&mut self, node: &Node, slot: usize, part: &Part) {
        self.visited[slot] = Some(*part);
        if node.link.id == self.root {
            return;
        }
        self.has_large_part |= is_large(&part.totals);
        // A part that holds the root is left out, or two types on one cycle would each leave a
        // fault for the other to report.
        if matches!(node.shape.checked_at, Some(_)) && part.totals.get(Measure::RootUses) == 0 {
            self.survey.worst_part.raise_all(&part.totals);
        }
    }

    const fn branch(&mut self, branch: &Branch, level: u64, totals: &mut Totals) {
        totals.raise(Measure::Depth, level);
        match &branch.form {
            Form::Null => {}
            Form::Labels(variants) => count_labels(variants, totals),
            Form::Plain => {
                if let Some(item) = &branch.node.item() {
                    count_max_items(&branch.node, totals);
                    self.value(item, level + 1, totals);
                }
            }
            Form::Object(object) => {
                let mut count = 0;
                let mut length = 0;
                let mut unions = 0;
                let mut properties = object.properties();
                let in_other_branches = totals.get(Measure::NestedObjects);
                totals.set(Measure::NestedObjects, 0);
                self.objects += 1;
                while let Some(property) = &properties.next() {
                    count += 1;
                    length += characters(property.name);
                    match &property.value {
                        Value::Tag(variant) => {
                            totals.raise(Measure::Depth, level + 1);
                            totals.count(Measure::EnumValues, 1);
                            totals.count(Measure::Characters, characters(variant.name));
                        }
                        Value::Node(node) => {
                            if let Absence::Computed(_) | Absence::Marked(_) = node.absence() {
                                totals.count(Measure::Absences, 1);
                            }
                            let before = totals.get(Measure::Unions);
                            unions += self.value(node, level + 1, totals) as u64;
                            self.list(property.name, totals.get(Measure::Unions) - before);
                        }
                    }
                }
                self.objects -= 1;
                totals.count(Measure::NestedObjects, 1);
                totals.raise(Measure::NestedObjects, in_other_branches);
                totals.count(Measure::Properties, count);
                totals.count(Measure::Characters, length);
                totals.raise(Measure::UnionsInOneObject, unions);
            }
        }
    }

    const fn list(&mut self, name: &'static str, unions: u64) {
        if unions > 0 && self.objects == 1 && self.survey.listed < self.survey.places.len() {
            self.survey.places[self.survey.listed] = Place { name, unions };
            self.survey.listed += 1;
        }
    }
}

pub(super) const fn is_large(totals: &Totals) -> bool {
    totals.get(Measure::Properties) + totals.get(Measure::EnumValues) > LARGEST_INLINED
}

const fn count_labels(variants: &[Variant], totals: &mut Totals) {
    let mut values = 0;
    let mut length = 0;
    each!(variant in variants => {
        if variant.is_label(Tagging::External) {
            values += 1;
            length += characters(variant.name);
        }
    });
    totals.count(Measure::EnumValues, values);
    totals.count(Measure::Characters, length);
    if values > LARGE_ENUM {
        totals.raise(Measure::LargeEnum, length);
    }
}

const fn count_max_items(list: &Node, totals: &mut Totals) {
    if list.rules.is_empty() || !list.takes(Keyword::MaxItems) {
        return;
    }
    let constraints = list.constraints();
    each!(constraint in constraints.items, first constraints.len => {
        if let Constraint::Limit(Keyword::MaxItems, limit) = constraint
            && let Some(limit) = limit.whole()
            && counts_toward_max_items(constraint)
        {
            totals.count(Measure::MaxItems, limit as u64);
            totals.count(Measure::EnforcedMaxItems, list.rules.is_enforced() as u64);
        }
    });
}
