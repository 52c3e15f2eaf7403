//! What the examples share: a support ticket, and the choice of a model.

pub mod model;

use serde::{Deserialize, Serialize};
use structout::{Streamable, StructuredOutput};

/// The system text that asks for a ticket.
pub const INSTRUCTIONS: &str = "Sort the customer's report into a support ticket.";

/// A customer's report, sorted for the support queue.
#[derive(Debug, Deserialize, Serialize, StructuredOutput, Streamable)]
#[structout(show_partial)]
pub struct SupportTicket {
    #[structout(length(min = 1, max = 200))]
    pub summary: String,
    pub category: Category,
    /// 5 is a full outage.
    #[structout(range(min = 1, max = 5))]
    pub severity: u8,
    #[structout(pattern = "^acct_[0-9]+$")]
    pub account_id: Option<String>,
}

#[derive(Debug, Deserialize, Serialize, StructuredOutput, Streamable)]
#[structout(show_partial)]
#[serde(rename_all = "snake_case")]
pub enum Category {
    Billing,
    Bug,
    Account,
    Other,
}
