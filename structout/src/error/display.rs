//! What an error prints, which is one line with no key, prompt or output in it.

use std::fmt::{self, Write as _};

use super::{Error, Printable};
use crate::{Rule, Violations};

/// How many violations `Display` lists before it counts the rest.
const SHOWN_VIOLATIONS: usize = 5;
/// How many characters `Display` takes from the provider's message, which often ends with a remedy.
pub(super) const SHOWN_MESSAGE_CHARS: usize = 600;
/// How many characters `Display` takes from any other text that is not ours.
const SHOWN_CHARS: usize = 200;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let details = &*self.0;
        write!(f, "{}", Excerpt::of(&details.problem))?;
        #[cfg(feature = "request")]
        if let Some(status) = details.status.filter(|status| !status.is_success()) {
            write!(f, " (HTTP {})", status.as_u16())?;
        }
        if let Some(violations) = &details.violations {
            write_violations(f, violations)?;
        } else if let Some(reason) = &details.stop_reason {
            write!(f, " ({})", Excerpt::of(reason))?;
        }
        if let Some(path) = details.open_path.as_ref().filter(|path| !path.is_empty()) {
            write!(f, " at {}", Excerpt::of(path))?;
        }
        if let Some(message) = &details.provider_message {
            let excerpt = |text| Excerpt { text, most_chars: SHOWN_MESSAGE_CHARS };
            match details.printable {
                Printable::Unknown => f.write_str(": the reason is in provider_message()")?,
                Printable::Before(start) => write!(f, ": {}[input]", excerpt(&message[..start]))?,
                Printable::All => write!(f, ": {}", excerpt(message.trim_end_matches('.')))?,
            }
        }
        write!(f, "; {}", details.next_step)
    }
}

fn write_violations(f: &mut fmt::Formatter<'_>, violations: &Violations) -> fmt::Result {
    let mut separator = ": ";
    for violation in violations.iter().take(SHOWN_VIOLATIONS) {
        f.write_str(separator)?;
        if !violation.pointer().is_empty() {
            write!(f, "{}: ", Excerpt::of(violation.pointer()))?;
        }
        // The values of a choice are not listed, as they are part of the prompt.
        let is_choice = violation.rule() == Rule::Choice;
        let message = if is_choice { "must be one of its choices" } else { violation.message() };
        write!(f, "{}", Excerpt::of(message))?;
        separator = "; ";
    }
    match violations.len().saturating_sub(SHOWN_VIOLATIONS) {
        hidden if violations.has_more() => write!(f, "; and over {hidden} more"),
        0 => Ok(()),
        hidden => write!(f, "; and {hidden} more"),
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = f.debug_struct("Error");
        shown.field("kind", &self.kind()).field("message", &self.to_string());
        #[cfg(feature = "request")]
        shown.field("request_id", &self.request_id()).field("usage", &self.usage());
        shown.finish_non_exhaustive()
    }
}

/// The start of a text, on one line.
struct Excerpt<'a> {
    text: &'a str,
    most_chars: usize,
}

impl<'a> Excerpt<'a> {
    fn of(text: &'a str) -> Self {
        Self { text, most_chars: SHOWN_CHARS }
    }
}

impl fmt::Display for Excerpt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut chars = self.text.chars();
        for c in chars.by_ref().take(self.most_chars) {
            f.write_char(if c.is_control() { ' ' } else { c })?;
        }
        chars.next().map_or(Ok(()), |_| f.write_char('…'))
    }
}
