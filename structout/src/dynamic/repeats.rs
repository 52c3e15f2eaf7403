//! Finds the references that would write a subschema out again.
//!
//! Models that refer to each other are reached by more routes than a schema can spell out. A form
//! that follows only the references which lead further from the root has no cycle, and has each
//! model only where it is nearest.

use std::collections::{HashMap, HashSet};

/// The subschemas that refer to one that is no further from the root than they are, counting
/// references. All are indices in the document: `parts` has the subschemas in each subschema, and
/// `targets` what each refers to.
pub(super) fn find(
    parts: &HashMap<usize, Vec<usize>>,
    targets: &HashMap<usize, usize>,
) -> HashSet<usize> {
    let mut reached = HashSet::new();
    let mut repeats = HashSet::new();
    let mut left = vec![0];
    while !left.is_empty() {
        let mut references = Vec::new();
        while let Some(schema) = left.pop() {
            if reached.insert(schema) {
                left.extend(parts.get(&schema).into_iter().flatten());
                references.extend(targets.get(&schema).map(|target| (schema, *target)));
            }
        }
        for (schema, target) in references {
            if reached.contains(&target) {
                repeats.insert(schema);
            } else {
                left.push(target);
            }
        }
    }
    repeats
}
