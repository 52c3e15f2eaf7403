//! The turn that tells a model what was wrong with its answer.

use std::fmt::Write;

use super::{Conversation, Message, Part};
use crate::{Error, Violations};

impl Conversation {
    pub(crate) fn can_fall_back(&self, error: &Error) -> bool {
        error.0.worth_prompting && self.fallback.is_some() && !self.has_fallen_back
    }

    /// The conversation that asks again after `error`, if that can help.
    pub(crate) fn asking_again(&self, error: &Error) -> Option<Self> {
        if self.can_fall_back(error) {
            return Some(Self { has_fallen_back: true, paused: None, ..self.clone() });
        }
        if !error.0.worth_asking_again {
            return None;
        }
        let mut conversation = Self { paused: None, ..self.clone() };
        // With nothing to correct, as after an empty answer, the same question is asked again.
        if let (Some(echo), Some(violations)) = (&error.0.echo, error.violations()) {
            conversation.push(Message::Echo(echo.clone()));
            let text = format!(
                "Your answer is not valid:\n{}Give the whole answer again, corrected.",
                listing(violations)
            );
            conversation.push_user(Part::text(text));
        } else if let Some(reason) = error.provider_message().or(error.code()) {
            // The provider discarded the output, so there is no turn to repeat, only its text.
            if let Some(output) = error.raw_output().filter(|text| !text.trim().is_empty()) {
                conversation.push(Message::Assistant(Part::text(output.to_owned())));
            }
            conversation.push_user(Part::text(format!(
                "Your last output was discarded as invalid: {reason}\n\
                 Give the whole answer or tool call again, corrected."
            )));
        }
        Some(conversation)
    }
}

/// A line for each violation.
pub(crate) fn listing(violations: &Violations) -> String {
    let mut text = String::new();
    for violation in violations {
        let place = Some(violation.pointer()).filter(|pointer| !pointer.is_empty());
        writeln!(text, "- {}: {violation}", place.unwrap_or("the whole value"))
            .expect("a string takes any text");
    }
    if violations.has_more() {
        text.push_str("- and more\n");
    }
    text
}
