//! What the examples share: a support ticket, and the choice of an API.

use serde::{Deserialize, Serialize};
use structout::{Error, Streamable, StructuredOutput, api};

/// The system text that asks for a ticket.
pub const INSTRUCTIONS: &str = "Sort the customer's report into a support ticket.";

/// A customer's report, sorted for the support queue.
#[derive(Debug, Deserialize, Serialize, StructuredOutput, Streamable)]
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
#[serde(rename_all = "snake_case")]
pub enum Category {
    Billing,
    Bug,
    Account,
    Other,
}

/// The named API, with the key and the address from its variables unless an address is given.
pub fn connect(name: api::Name, base_url: Option<&str>) -> Result<api::Any, Error> {
    api::Any::new(&api::Config { api: name, base_url: base_url.map(str::to_owned), key: None })
}

pub fn default_model(name: api::Name) -> &'static str {
    match &*name.to_string() {
        "anthropic" => "claude-opus-5",
        "gemini" => "gemini-3-flash-preview",
        "compatible" => "local",
        _ => "gpt-5-mini",
    }
}
