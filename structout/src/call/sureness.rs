//! Where the confidence of a query's answer comes from, and how its tokens are weighed.

use std::sync::Arc;

use structout_core::json::Json;
use structout_core::schema::is_wrapped;
use structout_core::shape::Link;

use super::Query;
use super::mend::{Mended, Origin};
use crate::confidence::{Confidence, Weighed};
use crate::providers::protocol::completion::Completion;
use crate::read::{self, Context, Findings};
use crate::request::conversation::{Ability, Message};
use crate::request::mode::Asking;
use crate::{Error, StructuredOutput};

const USUAL_READINGS: u32 = 3;

impl Query<'_> {
    /// How many readings are compared, if that is how confidence is had.
    pub(super) fn readings(&self) -> Option<u32> {
        let sureness = Some(self.conversation.sureness).filter(|sureness| sureness.is_asked)?;
        let abilities = self.endpoint.abilities(&self.conversation);
        let has_probabilities = abilities.has(Ability::Probabilities) && self.output.kind.is_json();
        sureness.readings.or((!has_probabilities).then_some(USUAL_READINGS))
    }

    /// Fails if the request asks for a confidence that cannot be had.
    pub(super) fn check_sureness(&self) -> Result<(), Error> {
        let (obstacle, next_step) = match self.readings() {
            None => return Ok(()),
            Some(_) if self.protocol().is_decision() => {
                ("from a decision API, which always picks the same", "use its probabilities")
            }
            Some(_) if !self.tool_names().is_empty() => (
                "with tools",
                "use an API that has log probabilities, or ask about the result with no tools",
            ),
            Some(_) if self.is_batched => {
                ("in a batch", "make live calls, or use an API that has log probabilities")
            }
            Some(_) if self.is_repeatable => return Ok(()),
            Some(_) => ("by one request", "send it with a client, which compares several readings"),
        };
        let cause = match self.conversation.sureness.readings {
            Some(_) => "agreement",
            None => "there are no log probabilities for this API and mode, and agreement",
        };
        Err(Error::bad_request(format!("{cause} cannot be had {obstacle}"), next_step))
    }

    /// The probabilities of the completion's answer, or of the `mended` one if its text is a patch.
    pub(super) fn weigh(
        &self,
        completion: &Completion<'_>,
        mended: Option<&Mended>,
        context: &Context<'_>,
    ) -> Option<Arc<Weighed>> {
        let tokens = self.is_weighed().then(|| completion.tokens())??;
        let Asking::Schema(template) = self.asking().ok()? else { return None };
        let text = &*completion.text;
        let weigh = |link: Link, is_wrapped: bool| {
            let weigh = |json: Json<'_>, _| Ok(Weighed::new(&tokens, text, json));
            read::with_document(text, link, is_wrapped, &context.anew(), weigh).ok()?
        };
        let earlier = self.invalid_answers();
        let Some(Mended { document, origins }) = mended else {
            let own = weigh(template.link, is_wrapped(template.link))?;
            return earlier.iter().try_fold(own, |own, it| own.after(it, |_| true)).map(Arc::new);
        };
        // A draft has its wrapper, which is two nodes: an object and a key.
        let skipped = if is_wrapped(template.link) { 2 } else { 0 };
        let (draft, patch) = (earlier.last()?, weigh(serde_json::Value::SHAPE, false)?);
        let probability = |origin: &Origin| match *origin {
            Origin::Draft(index) => draft.probability(index - skipped),
            Origin::Patch(index) => patch.probability(index),
            Origin::Added => Some(1.0),
        };
        let probabilities = origins[skipped..].iter().map(probability).collect::<Option<_>>()?;
        let own = Weighed::with_probabilities(document.at(skipped), probabilities);
        let is_new = |index: usize| matches!(origins[index + skipped], Origin::Patch(_));
        earlier.iter().try_fold(own, |own, it| own.after(it, is_new)).map(Arc::new)
    }

    /// The answers of this call that the model is shown, and is asked to correct.
    fn invalid_answers(&self) -> Vec<&Weighed> {
        let turns = self.conversation.history.messages.get(self.given_turns..).unwrap_or_default();
        let answers = turns.iter().filter_map(|message| match message {
            Message::Model(turn) => turn.weighed.as_deref(),
            Message::User(_) => None,
        });
        answers.collect()
    }
}

/// The confidence of the answer that `findings` are of.
pub(super) fn confidence(weighed: Option<&Weighed>, findings: &Findings) -> Confidence {
    let (Some(weighed), Some(plain)) = (weighed, &findings.plain) else {
        return Confidence::default();
    };
    let mut origins = findings.origins.clone();
    origins.sort_by_key(|(_, index)| *index);
    let places = plain.root().locate(&Vec::from_iter(origins.iter().map(|(_, index)| *index)));
    weighed.confidence(
        &origins.iter().zip(places).map(|((written, _), it)| (*written, it.0)).collect(),
    )
}
