//! Server-sent events, as the HTML standard defines them.

use super::{Each, Framing, Message};
use crate::error::Cause;
use crate::providers::protocol::loose::marking_damage;
use crate::providers::protocol::nesting::is_object;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Default)]
pub(crate) struct Sse {
    /// The start of a line whose end has not come.
    line: Vec<u8>,
    /// The data lines of the event so far, each with a line feed after it.
    data: Vec<u8>,
    name: Vec<u8>,
    /// The lines since the last event that have no meaning in the standard.
    stray: Vec<u8>,
    /// The last line ended in `\r`, so a `\n` that comes next is part of that line ending.
    after_carriage_return: bool,
    has_read_a_line: bool,
    has_had_event: bool,
}

impl Framing for Sse {
    fn media_type(&self) -> &'static str {
        "text/event-stream"
    }

    fn push(&mut self, mut bytes: &[u8], each: Each<'_>) -> Result<(), Cause> {
        while let [first, rest @ ..] = bytes {
            if std::mem::take(&mut self.after_carriage_return) && *first == b'\n' {
                bytes = rest;
                continue;
            }
            let Some(end) = bytes.iter().position(|byte| matches!(byte, b'\r' | b'\n')) else {
                self.line.extend_from_slice(bytes);
                break;
            };
            self.line.extend_from_slice(&bytes[..end]);
            self.after_carriage_return = bytes[end] == b'\r';
            bytes = &bytes[end + 1..];
            if !self.end_line(each) {
                break;
            }
        }
        Ok(())
    }

    fn flush(&mut self, each: Each<'_>) {
        // The first call ends any open line, and the second the event.
        if self.line.is_empty() || self.end_line(each) {
            self.end_line(each);
        }
    }

    fn whole_body(&self) -> Option<Vec<u8>> {
        let body = [&*self.stray, &*self.line].concat();
        (!self.has_had_event && is_object(&marking_damage(&body))).then_some(body)
    }

    /// Gemini ends a stream that fails with a bare JSON error, outside any event.
    fn bare_error(&self) -> Option<String> {
        let text = String::from_utf8([&*self.stray, &*self.line].concat()).ok()?;
        let body: serde_json::Value = serde_json::from_str(&text).ok()?;
        (!body.get(0).unwrap_or(&body).get("error")?.is_null()).then_some(text)
    }
}

impl Sse {
    /// Whether a body begins as a stream of events does.
    pub(crate) fn begins(body: &[u8]) -> bool {
        [&b"data:"[..], b"event:", b":"]
            .iter()
            .any(|field| body.trim_ascii_start().starts_with(field))
    }

    fn end_line(&mut self, each: Each<'_>) -> bool {
        let is_first = !std::mem::replace(&mut self.has_read_a_line, true);
        let line =
            self.line.strip_prefix(BYTE_ORDER_MARK).filter(|_| is_first).unwrap_or(&self.line);
        let mut halves = line.splitn(2, |byte| *byte == b':');
        let field = halves.next().unwrap_or_default();
        let value = halves.next().unwrap_or_default();
        let value = value.strip_prefix(b" ").unwrap_or(value);
        let mut goes_on = true;
        if line.is_empty() {
            if let [data @ .., _] = self.data.as_slice() {
                goes_on = each(Message { name: &self.name, data });
                self.stray.clear();
                self.has_had_event = true;
            }
            self.data.clear();
            self.name.clear();
        } else if field == b"data" && self.data.is_empty() && value.starts_with(b":") {
            // A proxy has wrapped a comment as data.
        } else if field == b"data" {
            self.data.extend_from_slice(value);
            self.data.push(b'\n');
        } else if field == b"event" {
            value.clone_into(&mut self.name);
        } else if !matches!(field, b"" | b"id" | b"retry") {
            self.stray.extend_from_slice(line);
        }
        self.line.clear();
        goes_on
    }
}
