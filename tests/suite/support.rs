//! What several test modules share.

use std::fmt::Debug;

use serde::de::DeserializeOwned;
use structout::{ErrorKind, StructuredOutput, Violations};

pub fn lines(violations: &Violations) -> Vec<String> {
    violations
        .iter()
        .map(|violation| format!("{} {}: {violation}", violation.pointer(), violation.rule()))
        .collect()
}

/// What `validate` finds, as `pointer rule: message`.
pub fn broken(value: &impl StructuredOutput) -> Vec<String> {
    value.validate().err().map(|violations| lines(&violations)).unwrap_or_default()
}

/// Why `parse` refuses the text, as `pointer rule: message`.
#[track_caller]
pub fn faults<T: StructuredOutput + DeserializeOwned + Debug>(text: &str) -> Vec<String> {
    let error = structout::parse::<T>(text).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
    lines(error.violations().unwrap())
}

/// Xorshift, so that a failure repeats.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 11) as usize % bound
    }

    pub fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.below(all.len())]
    }
}
