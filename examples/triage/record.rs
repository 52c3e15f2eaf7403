//! The lines that `triage` reads and writes.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use structout::{Error, Reply, Usage};

use crate::support::SupportTicket;

pub const TICKET: &str = "ticket";

/// The lines that are not blank. They stay bytes, so that one in another encoding spoils no other.
pub fn numbered_lines(file: &[u8]) -> Vec<(u64, &[u8])> {
    let file = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file);
    let lines = (1..).zip(file.split(|&byte| byte == b'\n'));
    lines.filter(|(_, line)| !line.trim_ascii().is_empty()).collect()
}

pub struct Input<'a> {
    /// Kept as written, so that a long number loses no digits.
    pub id: Option<&'a RawValue>,
    pub report: Result<String, String>,
}

impl<'a> Input<'a> {
    pub fn read(line: &'a [u8]) -> Self {
        #[derive(Deserialize)]
        struct Fields<'a> {
            #[serde(borrow)]
            id: Option<&'a RawValue>,
            report: Option<Value>,
        }

        // Serde would take an array's items for the fields.
        if !line.trim_ascii_start().starts_with(b"{") {
            return Self { id: None, report: Err("the line is not a JSON object".into()) };
        }
        match serde_json::from_slice(line) {
            Ok(Fields { id, report: Some(Value::String(text)) }) if !text.trim().is_empty() => {
                Self { id, report: Ok(text) }
            }
            Ok(Fields { id, .. }) => Self { id, report: Err("`report` holds no text".into()) },
            Err(error) => {
                let fault = error.to_string().replace(" at line 1 column ", " at column ");
                Self { id: None, report: Err(format!("the line cannot be read: {fault}")) }
            }
        }
    }
}

#[derive(Default, Serialize)]
pub struct Record<'a> {
    line: u64,
    id: Option<&'a RawValue>,
    pub outcome: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    ticket: Option<SupportTicket>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    usage: Option<Usage>,
}

impl<'a> Record<'a> {
    pub fn bad_input(line: u64, id: Option<&'a RawValue>, fault: String) -> Self {
        Self { line, id, outcome: "bad_input", error: Some(fault), ..Self::default() }
    }

    pub fn called(
        line: u64,
        id: Option<&'a RawValue>,
        result: Result<Reply<SupportTicket>, Error>,
    ) -> Self {
        let (outcome, usage, ticket, error) = match result {
            Ok(reply) => (TICKET, Some(reply.usage), Some(reply.value), None),
            Err(error) => (error.kind().as_str(), error.usage(), None, Some(error.to_string())),
        };
        Self { line, id, outcome, ticket, error, usage }
    }
}
