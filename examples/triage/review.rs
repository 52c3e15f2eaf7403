//! The tickets that a person should look at, as JSON Lines.

use std::path::Path;
use std::{fs, io};

use serde::Serialize;
use serde_json::{Value, json};
use structout::job::Outcome;

use crate::support::SupportTicket;

const FIELDS: [&str; 4] = ["/summary", "/category", "/severity", "/account_id"];

pub struct Review {
    min_confidence: f64,
    lines: Vec<String>,
}

impl Review {
    pub fn new(min_confidence: f64) -> Result<Self, &'static str> {
        if !(0.0..=1.0).contains(&min_confidence) {
            return Err("--min-confidence is from 0 to 1");
        }
        Ok(Self { min_confidence, lines: Vec::new() })
    }

    /// Notes a ticket if any of its fields is unsure. So is one whose confidence is not known.
    pub fn add(&mut self, outcome: &Outcome<impl Serialize, SupportTicket>) {
        let Ok(ticket) = &outcome.result else { return };
        let all = FIELDS.map(|field| (field, outcome.confidence.get(field)));
        let unsure = Vec::from_iter(all.into_iter().filter(|it| it.1 < Some(self.min_confidence)));
        if !unsure.is_empty() {
            let line =
                json!({"id": outcome.id, "unsure": Value::from_iter(unsure), "ticket": ticket});
            self.lines.push(format!("{line}\n"));
        }
    }

    pub fn write(&self, path: &Path) -> io::Result<()> {
        fs::write(path, self.lines.concat())?;
        println!("to review: {}", self.lines.len());
        Ok(())
    }
}
