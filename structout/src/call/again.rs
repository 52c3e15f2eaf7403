//! Builds the request that follows a failed one, where a changed request can succeed.

use crate::error::Finding;
use crate::request::conversation::{Conversation, Message, ModelTurn, Part};
use crate::request::tools::listing;
use crate::{Error, ErrorKind, Request};

/// A turn that the provider pauses more often than this is taken to be endless.
const MOST_PAUSES: u32 = 10;

impl<T, K, M> Request<T, K, M> {
    /// The request that asks again after an invalid answer to this one, as the clients do.
    ///
    /// It repeats the model's turn as it came, thinking and signatures included, and adds the
    /// violations, or the reason of a provider that discarded the output. After a turn that the
    /// provider paused, it lets the turn go on, and after the server refused a field that structout
    /// added unasked, or earlier thinking, it leaves that out. It is `None` where nothing can help: after any other kind
    /// of error, and where the server ignored the schema. After a schema was refused as too
    /// complex, it is the
    /// [fallback](Self::fall_back_to_prompted), if there is one.
    ///
    /// ```
    /// use structout::{Request, api::{self, Api}};
    /// # #[derive(Debug, serde::Deserialize, structout::StructuredOutput)]
    /// # struct Review { #[structout(range(max = 5))] stars: u8 }
    /// # let body = r#"{"content":[{"type":"text","text":"{\"stars\":9}"}],"stop_reason":"end_turn"}"#;
    /// # let response = http::Response::new(body.as_bytes().to_vec());
    ///
    /// let api = api::Anthropic::new("key");
    /// let request = Request::<Review>::new("claude-opus-5").user("Rate this: superb.");
    /// let error = api.decode(&request, &response).unwrap_err();
    /// let again = api.encode(&request.ask_again(&error).unwrap())?;
    /// assert!(str::from_utf8(again.body()).unwrap().contains("/stars: must be at most 5"));
    /// # Ok::<(), structout::Error>(())
    /// ```
    #[must_use]
    pub fn ask_again(&self, error: &Error) -> Option<Self> {
        let Self { conversation, prompted, .. } = self;
        Some(Self::holding(again(conversation, prompted.is_some(), error)?, *prompted))
    }
}

#[cfg(feature = "job")]
impl super::Query<'_> {
    pub(crate) fn again(&self, error: &Error) -> Option<Conversation> {
        again(&self.conversation, self.output.prompted.is_some(), error)
    }
}

fn again(asked: &Conversation, may_prompt: bool, error: &Error) -> Option<Conversation> {
    adjusted(asked, may_prompt, error).or_else(|| corrected(asked, error))
}

/// The conversation to send when the model was not at fault: its turn was paused, or the server
/// refused something that the request can do without.
pub(super) fn adjusted(
    asked: &Conversation,
    may_prompt: bool,
    error: &Error,
) -> Option<Conversation> {
    let (mut refused, mut paused) = (asked.refused, asked.paused.clone());
    match error.0.finding.as_ref()? {
        Finding::PausedTurn(turn) if turn.pauses <= MOST_PAUSES => paused = Some(turn.clone()),
        Finding::Lacks(ability) => refused.abilities = refused.abilities.with(*ability),
        Finding::SchemaUnusable if may_prompt && !refused.schema => {
            (refused.schema, paused) = (true, None)
        }
        Finding::ThinkingUnreadable => (refused.thinking, paused) = (true, None),
        _ => return None,
    }
    let mut next = asked.clone();
    (next.refused, next.paused) = (refused, paused);
    if matches!(error.0.finding, Some(Finding::ThinkingUnreadable)) {
        next.history.forget_thinking();
    }
    Some(next)
}

/// The conversation that tells the model what was wrong with its output.
pub(super) fn corrected(asked: &Conversation, error: &Error) -> Option<Conversation> {
    let finding = &error.0.finding;
    if error.kind() != ErrorKind::Invalid || matches!(finding, Some(Finding::ServerAtFault)) {
        return None;
    }
    let mut next = asked.clone();
    next.paused = None;
    // The model is shown its invalid turn and the violations. If neither branch applies, as after
    // an empty answer, the same question is asked again.
    if let (Some(Finding::InvalidTurn(turn)), Some(violations)) = (finding, error.violations()) {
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
    Some(next)
}
