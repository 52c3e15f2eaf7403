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
