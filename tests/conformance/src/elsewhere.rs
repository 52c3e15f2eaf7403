//! Types for the tests to use from another crate.

use serde::{Deserialize, Serialize};
use structout::StructuredOutput;

/// Where the post goes.
#[derive(Debug, Deserialize, Serialize, StructuredOutput)]
pub struct Address {
    #[structout(length(min = 1))]
    pub city: String,
}

#[derive(Debug, Deserialize, Serialize, StructuredOutput)]
pub struct Page<T> {
    pub items: Vec<T>,
    pub next: Option<u32>,
}
