//! What an error prints, which is one line with no key, prompt or output in it.

use std::fmt::{self, Write as _};

use super::{Error, ErrorKind};
use crate::{Rule, Violations};

/// How many violations `Display` lists before it counts the rest.
const SHOWN_VIOLATIONS: usize = 5;
/// How many characters `Display` takes from the provider's message, which often ends with a remedy.
#[cfg(feature = "request")]
pub(super) const SHOWN_MESSAGE_CHARS: usize = 600;
/// How many characters `Display` takes from any other text that is not ours.
const SHOWN_CHARS: usize = 200;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", Excerpt { text: self.problem(), most_chars: 2 * SHOWN_CHARS })?;
        #[cfg(feature = "request")]
        if let Some(status) = self.status().filter(|status| !status.is_success()) {
            write!(f, " (HTTP {})", status.as_u16())?;
        }
        if let Some(violations) = self.violations() {
            write_violations(f, violations, self)?;
        }
        #[cfg(feature = "request")]
        write_response(f, self)?;
        write!(f, "; {}", self.next_step())
    }
}

#[cfg(feature = "request")]
fn write_response(f: &mut fmt::Formatter<'_>, error: &Error) -> fmt::Result {
    use super::call::Printable;

    if let Some(reason) = error.stop_reason().filter(|_| error.violations().is_none()) {
        write!(f, " ({})", Excerpt::of(reason))?;
    }
    if let Some(path) = error.0.response.logged_open_path.as_deref().filter(|path| !path.is_empty())
    {
        write!(f, " at {}", Excerpt::of(&without_numeric_keys(path, error.raw_output())))?;
    }
    let Some(message) = error.provider_message() else { return Ok(()) };
    let excerpt = |text| Excerpt { text, most_chars: SHOWN_MESSAGE_CHARS };
    match error.0.response.printable {
        Printable::Unknown => f.write_str(": the reason is in provider_message()"),
        Printable::Before(start) => write!(f, ": {}[input]", excerpt(&message[..start])),
        Printable::All => write!(f, ": {}", excerpt(message.trim_end_matches('.'))),
    }
}

fn write_violations(
    f: &mut fmt::Formatter<'_>,
    violations: &Violations,
    error: &Error,
) -> fmt::Result {
    let mut separator = ": ";
    for violation in violations.iter().take(SHOWN_VIOLATIONS) {
        f.write_str(separator)?;
        if !violation.pointer().is_empty() {
            let is_broken = matches!(violation.rule(), Rule::Syntax | Rule::Nesting);
            let text = error.raw_output().filter(|_| is_broken);
            write!(
                f,
                "{}: ",
                Excerpt::of(&without_numeric_keys(violation.logged_pointer(), text))
            )?;
        }
        // The values of a choice are not listed, as they are part of the prompt.
        let is_choice = violation.rule() == Rule::Choice;
        let message = if is_choice { "must be one of its choices" } else { violation.message() };
        // In an error of another kind, the JSON is the user's own.
        match violation.stray_key().filter(|_| error.kind() == ErrorKind::Invalid) {
            Some(key) => write!(f, "{}", Excerpt::of(&message.replace(key, "*")))?,
            None => write!(f, "{}", Excerpt::of(message))?,
        }
        separator = "; ";
    }
    match violations.len().saturating_sub(SHOWN_VIOLATIONS) {
        hidden if violations.has_more() => write!(f, "; and over {hidden} more"),
        0 => Ok(()),
        hidden => write!(f, "; and {hidden} more"),
    }
}

/// A broken `text` can have an object where the type has a list, so a step that looks like an index may be a key.
fn without_numeric_keys(pointer: &str, text: Option<&str>) -> String {
    let is_key = |step: &str, text: &str| {
        let quoted = format!("\"{step}\"");
        let mut after = text.split(&quoted).skip(1);
        step.parse::<usize>().is_ok()
            && after.any(|rest| rest.trim_start().chars().next().is_none_or(|it| it == ':'))
    };
    let shown = pointer
        .split('/')
        .map(|step| if text.is_some_and(|text| is_key(step, text)) { "*" } else { step });
    Vec::from_iter(shown).join("/")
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
