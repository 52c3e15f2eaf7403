//! The part of the builder that is about few-shot examples.

use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::request::conversation::{Content, Conversation, History, Message, ModelTurn, Part};
use crate::write::{Example, Examples, Notation};
use crate::{Request, StructuredOutput};

impl<T: StructuredOutput + Serialize + DeserializeOwned, K, M> Request<T, K, M> {
    /// Adds a few-shot example: `input` from the user, and `answer` as the model is to write it in
    /// this request's [mode](crate::mode). A user turn must follow it.
    ///
    /// `encode` fails with [`BadRequest`](crate::ErrorKind::BadRequest) if `answer` breaks a rule,
    /// or would be read back as another value.
    ///
    /// ```
    /// use structout::api::{self, Api};
    ///
    /// let request = structout::Request::<Vec<String>>::new("claude-opus-5")
    ///     .example("Ada wrote to Grace.", &vec!["Ada".into(), "Grace".into()])
    ///     .user("Alan met Joan.");
    /// let body = api::Anthropic::new("key").encode(&request)?.into_body();
    /// assert!(String::from_utf8_lossy(&body).contains(r#"{\"result\":[\"Ada\",\"Grace\"]}"#));
    /// # Ok::<(), structout::Error>(())
    /// ```
    pub fn example(mut self, input: impl Into<String>, answer: &T) -> Self {
        #[cfg(feature = "dynamic")]
        if let Some(output) = self.conversation.dynamic_output.clone() {
            add(&mut self.conversation, input.into(), output.schema.example(answer));
            return self;
        }
        add(&mut self.conversation, input.into(), Example::of(answer));
        self
    }
}

fn add(conversation: &mut Conversation, input: String, example: Example) {
    conversation.push_user(Part::text(input));
    // An example that cannot be written gets an empty turn. That is never sent, as `encode` fails
    // on the example first.
    let text = example.text(conversation.examples.notation).unwrap_or_default().to_owned();
    conversation.examples.turns.push((conversation.history.messages.len(), Arc::new(example)));
    conversation.push(Message::Model(ModelTurn::saying(text)));
}

/// Rewrites the examples' answers in `history` in `notation`, such as from JSON to tags.
pub(crate) fn restate(examples: &Examples, notation: Notation, history: &mut History) {
    for (index, example) in &examples.turns {
        let Some(Message::Model(turn)) = history.messages.get(*index) else { continue };
        let old = turn.text.as_str();
        let is_own = turn.calls.is_empty() && (old.is_empty() || example.is_written_as(old));
        if let Some(new) = example.text(notation).filter(|new| is_own && *new != old)
            && let Message::Model(turn) = &mut history.messages_mut()[*index]
        {
            turn.text.content = Content::Text(new.to_owned());
        }
    }
}
