//! The desk's tools, over a table that stands in for a database.

use serde::{Deserialize, Serialize};
use structout::tools::{ToolError, ToolOutput};
use structout::{StructuredOutput, Tools};

#[derive(Deserialize, Tools)]
pub enum Desk {
    /// Find the customer's account. Call this when a report gives an address but no account id.
    FindAccount(Owner),
    /// Send money back for a wrong charge. A person must approve it.
    Refund {
        #[structout(pattern = "^acct_[0-9]+$")]
        account_id: String,
        #[structout(range(min = 1, max = 100_000))]
        cents: u32,
    },
}

/// The one tool of a forced first step, since a refund must never be forced.
#[derive(Deserialize, Tools)]
pub enum FirstStep {
    /// Find the customer's account.
    FindAccount(Owner),
}

#[derive(Deserialize, StructuredOutput)]
pub struct Owner {
    /// The owner's email address.
    #[structout(length(min = 1, max = 60))]
    email: String,
}

#[derive(Serialize)]
pub struct Account {
    id: &'static str,
    email: &'static str,
    plan: &'static str,
}

static ACCOUNTS: [Account; 2] = [
    Account { id: "acct_8842", email: "shop@example.com", plan: "Pro" },
    Account { id: "acct_1207", email: "ops@example.org", plan: "Free" },
];

impl Owner {
    pub fn account(&self) -> Option<&'static Account> {
        println!("find_account: {:?}", self.email);
        ACCOUNTS.iter().find(|account| account.email.eq_ignore_ascii_case(&self.email))
    }
}

impl Desk {
    pub fn call(self) -> Result<ToolOutput, ToolError> {
        match self {
            Self::FindAccount(owner) => owner
                .account()
                .map(ToolOutput::new)
                .ok_or(ToolError::tell("No account has this address.")),
            Self::Refund { account_id, cents } => {
                println!("refund: {cents} cents to {account_id}");
                Ok(ToolOutput::new("Refunded."))
            }
        }
    }
}
