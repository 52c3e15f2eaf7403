//! Puts more types in `$defs` than their size calls for, so that their descriptions are written once.
//!
//! This follows only the links between shapes. A survey of each property would take the const evaluator
//! as long as writing the schema does.

use super::dialect::Dialect;
use super::node::Node;
use super::survey::Survey;
use super::totals::Measure;
use crate::shape::graph::{Goal, reaches};
use crate::shape::{Link, Shape, Slots};
use crate::text::{byte_count, each};

/// A shared type whose own descriptions have this many bytes is shorter as a `$ref`.
const LEAST_DESCRIBED: usize = 61;

/// The const evaluator's stack allows no more. What lies deeper is written at each use.
const DEEPEST: usize = 80;

impl Survey {
    /// The survey that an output's schema is written by.
    pub const fn for_writing(output: Link, dialect: &Dialect) -> Self {
        let survey = Self::of(output);
        match dialect {
            Dialect { is_for_prompt: true, .. } => survey.sharing(output, 0),
            Dialect { shares_descriptions: true, .. } => survey.sharing_descriptions(output),
            _ => survey,
        }
    }

    pub(super) const fn sharing_descriptions(self, output: Link) -> Self {
        self.sharing(output, LEAST_DESCRIBED)
    }

    const fn sharing(mut self, output: Link, least_described: usize) -> Self {
        let mut walk = Walk {
            survey: &mut self,
            least_described,
            met: Slots::EMPTY,
            is_met_twice: [false; Slots::CAPACITY],
        };
        walk.visit_parts(output.shape(), 0);
        self
    }
}

struct Walk<'a> {
    survey: &'a mut Survey,
    least_described: usize,
    met: Slots,
    is_met_twice: [bool; Slots::CAPACITY],
}

impl Walk<'_> {
    const fn visit_parts(&mut self, shape: &Shape, depth: usize) {
        let mut index = 0;
        while let Some(edge) = shape.edge(index) {
            index += 1;
            let part = edge.link.shape();
            if depth < DEEPEST && part.has_edges() && self.meet(edge.link) {
                self.visit_parts(part, depth + 1);
            }
        }
    }

    /// Counts a use of a type, and returns whether its parts are written there too.
    const fn meet(&mut self, link: Link) -> bool {
        let Some((slot, is_new)) = self.met.insert(link.id) else { return false };
        if is_new || self.is_met_twice[slot] {
            return is_new;
        }
        self.is_met_twice[slot] = true;
        let shape = link.shape();
        // A type with a `choice` is written at each use, so that the uses can be counted.
        let is_shared = shape.is_definition()
            && described_bytes(shape) >= self.least_described
            && (self.survey.totals.get(Measure::Choices) == 0 || !reaches(link, Goal::Choice));
        if is_shared {
            self.survey.define(&Node::root(link));
        }
        !is_shared
    }
}

/// The length of the descriptions of a type, its fields and its variants.
const fn described_bytes(shape: &Shape) -> usize {
    let mut bytes = byte_count(shape.description);
    each!(field in shape.fields() => { bytes += byte_count(field.description) });
    each!(variant in shape.variants() => {
        bytes += byte_count(variant.description);
        if let Some(content) = variant.content {
            bytes += described_bytes(content.shape());
        }
    });
    bytes
}
