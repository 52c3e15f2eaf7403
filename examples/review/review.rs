//! What a code review holds. The doc comments here are what the model reads.

use serde::{Deserialize, Serialize};
use structout::StructuredOutput;

/// A review of one change to a program.
#[derive(Debug, Deserialize, Serialize, StructuredOutput)]
pub struct Review {
    pub verdict: Verdict,
    /// 5 is ready to merge as it is.
    #[structout(range(min = 1, max = 5))]
    pub score: u8,
    /// The most serious first.
    #[structout(length(max = 10))]
    pub findings: Vec<Finding>,
}

#[derive(Debug, Deserialize, Serialize, StructuredOutput)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Approve,
    /// Something must be fixed before it is merged.
    RequestChanges,
}

#[derive(Debug, Deserialize, Serialize, StructuredOutput)]
pub struct Finding {
    #[structout(range(min = 1))]
    pub line: u32,
    pub problem: String,
    /// Code to put in place of the line.
    pub fix: Option<String>,
}
