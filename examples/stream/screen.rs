//! Shows a partial ticket: in place on a terminal, and elsewhere as a line for each change.

use std::io::{self, IsTerminal, Write};

use serde_json::Value;
use structout::{Partial, Usage};

use crate::support::SupportTicket;

const FIELDS: [&str; 4] = ["summary", "category", "severity", "account_id"];
const WRAP_OFF: &str = "\x1b[?7l";
const WRAP_ON: &str = "\x1b[?7h";

pub struct Screen {
    pub is_terminal: bool,
    shown: Option<[String; FIELDS.len()]>,
}

impl Screen {
    pub fn new() -> Self {
        Self { is_terminal: io::stdout().is_terminal(), shown: None }
    }

    pub fn draw(&mut self, ticket: &Partial<SupportTicket>) -> io::Result<()> {
        let ticket = serde_json::to_value(ticket)?;
        let values = FIELDS.map(|field| match ticket.get(field) {
            Some(Value::String(text)) => printable(text),
            other => other.map(Value::to_string).unwrap_or_default(),
        });
        let text = if self.is_terminal {
            // A line that wrapped would leave the cursor lower than the next frame expects.
            format!("{WRAP_OFF}{}{WRAP_ON}", self.frame(&values))
        } else {
            let old = self.shown.take().unwrap_or_default();
            let changed = (0..FIELDS.len()).filter(|&row| old[row] != values[row]);
            changed.map(|row| line(row, &values)).collect()
        };
        self.shown = Some(values);
        io::stdout().write_all(text.as_bytes())?;
        io::stdout().flush()
    }

    /// Nothing is drawn over the last frame, so its lines can wrap.
    pub fn finish(&self, usage: Usage) -> io::Result<()> {
        let values = self.shown.as_ref().filter(|_| self.is_terminal);
        let frame = values.map(|values| self.frame(values)).unwrap_or_default();
        let Usage { input_tokens, output_tokens, .. } = usage;
        writeln!(
            io::stdout(),
            "{frame}\nvalid ticket: {input_tokens} tokens in, {output_tokens} out"
        )
    }

    fn frame(&self, values: &[String]) -> String {
        let up = if self.shown.is_some() {
            format!("\x1b[{}F\x1b[J", FIELDS.len())
        } else {
            String::new()
        };
        (0..FIELDS.len()).fold(up, |frame, row| frame + &line(row, values))
    }
}

fn line(row: usize, values: &[String]) -> String {
    format!("{:>10}: {}\n", FIELDS[row], values[row])
}

/// A model's text is not trusted with the terminal: control and direction codes are spelled out.
pub fn printable(text: &str) -> String {
    let mut safe = String::new();
    for character in text.chars() {
        if character.is_control()
            || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe
}

#[test]
fn control_codes_are_spelled_out() {
    assert_eq!(printable("é\x1b[2J\r\n\u{9b}\u{202e}"), r"é\u{1b}[2J\r\n\u{9b}\u{202e}");
}
