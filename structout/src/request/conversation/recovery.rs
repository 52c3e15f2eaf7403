//! How the request that follows a failed one differs from it.

use std::sync::Arc;

use super::{Ability, Conversation, Draft, Message, ModelTurn, Part, Paused};
use crate::request::tools::listing;
use crate::{Error, ErrorKind};

/// A turn that the provider pauses more often than this is taken to be endless.
const MOST_PAUSES: u32 = 10;

/// What a failed response calls for.
#[derive(Clone)]
pub(crate) enum Recovery {
    /// No change can help. The same request may still succeed, if the error is transient.
    Unchanged,
    /// Tell the model what was wrong with its output. This holds its turn, if that can be repeated.
    Reask(Option<Box<ModelTurn>>),
    /// As `Reask`, but ask for only the faulty places of the draft.
    Mend(Box<ModelTurn>, Arc<Draft>),
    /// Ask for the whole answer, as the server does not take the schema of the draft's patch.
    ForgetDraft,
    /// Let the turn that the provider paused go on.
    Continue(Box<Paused>),
    /// Leave out what needs an ability that the server lacks.
    DoWithout(Ability),
    /// Put the schema in the prompt, as it is too complex for the server or the server takes none.
    Prompt,
    /// Leave out the thinking of earlier turns, which the server cannot read.
    ForgetThinking,
}

impl Recovery {
    /// What an error calls for if nothing is known beyond its kind.
    pub(crate) fn by_kind(error: &Error) -> Self {
        if error.kind() == ErrorKind::Invalid { Self::Reask(None) } else { Self::Unchanged }
    }

    /// Whether the model is at fault, and is to answer again.
    #[cfg(any(feature = "blocking", feature = "client"))]
    pub(crate) fn is_reask(&self) -> bool {
        matches!(self, Self::Reask(_) | Self::Mend(..))
    }

    /// The recovery that asks for a whole answer, for a reader that will not have the draft.
    pub(crate) fn without_draft(self) -> Self {
        if let Self::Mend(turn, ..) = self { Self::Reask(Some(turn)) } else { self }
    }

    /// The conversation to send after `asked` has ended in `error`, or `None` if no other can help.
    /// `may_prompt` says whether the request allows a schema to move into the prompt.
    pub(crate) fn apply(
        &self,
        asked: &Conversation,
        error: &Error,
        may_prompt: bool,
    ) -> Option<Conversation> {
        let mut next = asked.clone();
        match self {
            Self::Reask(turn) if error.kind() == ErrorKind::Invalid => {
                next.paused = None;
                add_correction(&mut next, turn.as_deref(), error);
            }
            Self::Mend(turn, draft) => {
                add_correction(&mut next, Some(turn), error);
                next.draft = Some(Arc::clone(draft));
            }
            Self::ForgetDraft => next.draft = None,
            Self::Continue(turn) if turn.pauses <= MOST_PAUSES => {
                next.paused = Some(Paused::clone(turn))
            }
            Self::DoWithout(ability) => {
                next.refused.abilities = next.refused.abilities.with(*ability);
            }
            Self::Prompt if may_prompt && !asked.refused.schema => {
                next.refused.schema = true;
                next.paused = None;
            }
            Self::ForgetThinking => {
                next.refused.thinking = true;
                next.paused = None;
                next.history.forget_thinking();
            }
            Self::Unchanged | Self::Reask(_) | Self::Continue(_) | Self::Prompt => return None,
        }
        Some(next)
    }
}

/// Shows the model its invalid turn and the violations. If there is nothing to show, as after an
/// empty answer, the same question is asked again.
fn add_correction(next: &mut Conversation, turn: Option<&ModelTurn>, error: &Error) {
    if let (Some(turn), Some(violations)) = (turn, error.violations()) {
        // A turn that no API has sent as it is has been mended.
        if turn.original.is_none() {
            next.history = next.history_before_draft();
        }
        next.push(Message::Model(turn.clone()));
        next.push_user(Part::text(format!(
            "Your answer is not valid:\n{}Give the whole answer again, corrected.",
            listing(violations)
        )));
    } else if let Some(reason) = error.provider_message().or(error.code()) {
        // The provider discarded the output, so there is no turn to repeat, only its text.
        if let Some(output) = error.raw_output().filter(|text| !text.trim().is_empty()) {
            next.push(Message::Model(ModelTurn::saying(output.to_owned())));
        }
        next.push_user(Part::text(format!(
            "Your last output was discarded as invalid: {reason}\n\
             Give the whole answer or tool call again, corrected."
        )));
    }
}
