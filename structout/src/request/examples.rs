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
    /// The mode can be chosen before or after. An example is an ordinary turn, so
    /// [`cache`](Self::cache) can follow it and a saved history keeps it. Sets and maps are sorted,
    /// except those of `indexmap`. A field with `skip` or `skip_deserializing`, serde's or schemars',
    /// is left out. Quotes are not checked.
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
    ///
    /// # What an example cannot hold
    ///
    /// Each example is read back as a reply would be. `encode` fails with
    /// [`BadRequest`](crate::ErrorKind::BadRequest), the example's number and the pointer, for:
    ///
    /// - A broken rule, a hidden variant, a value that is not among its `choices`, or more levels than
    ///   `max_depth`.
    /// - A field with `skip_serializing`, or one that `serialize_with` or a conversion changes.
    /// - NaN or an infinity.
    /// - A value that would be read as another: `Some(None)` in a list, or CRLF in tags.
    /// - A `serialize_with` that has no reader, or a `skip_serializing_if` of your own, in a type that
    ///   also holds a `wire` field or a `try_from` type. Two values of such a type cannot be compared
    ///   in full.
    ///
    /// A `wire` field or a `try_from` type is checked only by what it serializes. If a `wire` field's
    /// serializer rounds or masks its value, the example shows the rounded or masked value.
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
