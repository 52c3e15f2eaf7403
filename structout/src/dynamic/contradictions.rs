//! Finds each `format` that the `pattern` beside it contradicts.
//!
//! Zod 4.0 writes `"format":"time"`, which needs an offset, beside a pattern that allows none. No
//! string could pass both. The pattern is what Zod checks, so such a format is ignored.

use std::collections::{HashMap, HashSet};

use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::{Anchored, Input};
use structout_core::json::{Json, Value};

/// The bounds on the work. Past them, a format stays in force.
const MOST_PATTERNS: usize = 32;
const LARGEST_TABLE: usize = 1 << 20;

const DATE: &str = "[0-9]{4}-[0-9]{2}-[0-9]{2}";
const TIME: &str = r"[0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?(?:[Zz]|[+-][0-9]{2}:[0-9]{2})";

/// The indices of the contradicted keywords among `subschemas`.
pub(super) fn find(subschemas: &[Json<'_>]) -> HashSet<usize> {
    let mut verdicts = HashMap::new();
    let mut found = HashSet::new();
    for schema in subschemas {
        let Some((format, pattern)) = schema.get("format").zip(schema.get("pattern")) else {
            continue;
        };
        let (Value::Text(name @ ("time" | "date-time")), Value::Text(pattern)) =
            (format.value(), pattern.value())
        else {
            continue;
        };
        if verdicts.len() < MOST_PATTERNS {
            verdicts.entry((name, pattern)).or_insert_with(|| overlap(name, pattern));
        }
        if verdicts.get(&(name, pattern)) == Some(&Some(false)) {
            found.insert(format.index());
        }
    }
    found
}

/// Whether some string has the format's syntax and matches the pattern, if that can be decided. It
/// runs both automata side by side over all ASCII strings.
fn overlap(format: &str, pattern: &str) -> Option<bool> {
    let pattern = structout_pattern::translate(pattern).ok()?.local;
    let format = if format == "time" { TIME.to_owned() } else { format!("{DATE}[Tt]{TIME}") };
    let pattern = automaton(&format!(r"[\x00-\x7f]*(?:{pattern})[\x00-\x7f]*$"))?;
    let format = automaton(&format!("{format}$"))?;
    let input = Input::new("").anchored(Anchored::Yes);
    let start =
        (format.start_state_forward(&input).ok()?, pattern.start_state_forward(&input).ok()?);
    let mut seen = HashSet::from([start]);
    let mut left = vec![start];
    while let Some((in_format, in_pattern)) = left.pop() {
        if format.is_match_state(format.next_eoi_state(in_format))
            && pattern.is_match_state(pattern.next_eoi_state(in_pattern))
        {
            return Some(true);
        }
        for byte in 0..=0x7f {
            let next = (format.next_state(in_format, byte), pattern.next_state(in_pattern, byte));
            if !format.is_dead_state(next.0) && seen.insert(next) {
                left.push(next);
            }
        }
    }
    Some(false)
}

fn automaton(expression: &str) -> Option<dense::DFA<Vec<u32>>> {
    let config = dense::Config::new()
        .start_kind(StartKind::Anchored)
        .accelerate(false)
        .dfa_size_limit(Some(LARGEST_TABLE))
        .determinize_size_limit(Some(LARGEST_TABLE));
    dense::Builder::new().configure(config).build(expression).ok()
}
