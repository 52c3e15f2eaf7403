//! The support ticket that the examples share.

use serde::Deserialize;
use structout::StructuredOutput;

/// The system text that asks for a ticket.
pub const INSTRUCTIONS: &str = "Sort the customer's report into a support ticket.";

/// A customer's report, sorted for the support queue.
#[derive(Debug, Deserialize, StructuredOutput)]
#[allow(dead_code, reason = "the examples only print it")]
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

#[derive(Debug, Deserialize, StructuredOutput)]
#[serde(rename_all = "snake_case")]
pub enum Category {
    Billing,
    Bug,
    Account,
    Other,
}
