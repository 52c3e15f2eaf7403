//! The desk's tools, over a table that stands in for a database.

use serde::{Deserialize, Serialize};
use structout::Tools;

#[derive(Debug, Deserialize, Tools)]
pub enum Desk {
    /// Find the customer's account. Call this when a report gives an address but no account id.
    FindAccount {
        /// The owner's email address.
        #[structout(length(min = 1, max = 60))]
        email: String,
    },
}

#[derive(Debug, Serialize)]
pub struct Account {
    id: &'static str,
    email: &'static str,
    plan: &'static str,
}

static ACCOUNTS: [Account; 2] = [
    Account { id: "acct_8842", email: "shop@example.com", plan: "Pro" },
    Account { id: "acct_1207", email: "ops@example.org", plan: "Free" },
];

impl Desk {
    pub fn call(self) -> Result<&'static Account, &'static str> {
        match self {
            Self::FindAccount { email } => ACCOUNTS
                .iter()
                .find(|account| account.email.eq_ignore_ascii_case(&email))
                .ok_or("No account has this address."),
        }
    }
}
