//! The part of the builder that is about an output whose schema came at run time.

use std::sync::Arc;

use serde_json::Value;
use structout_core::schema::Template;
use structout_core::schema::dialect::STANDARD;
use structout_core::schema::variety::Variety;

use super::examples::restate;
use super::mode::{Answer, Asking, Budget, Kind, Mode};
use super::tools::NoTools;
use crate::dynamic::Wanted;
use crate::read::{Context, Untyped};
use crate::request::conversation::Conversation;
use crate::write::Notation;
use crate::{DynamicSchema, Error, Request, Violations};

/// The answer follows a [`DynamicSchema`]. See [`Request::dynamic`].
#[derive(Clone, Copy, Debug)]
pub enum Dynamic {}

impl crate::sealed::Sealed for Dynamic {}

impl Request<Value, NoTools, Dynamic> {
    /// Starts a request whose answer is valid under `schema`. Needs the feature `dynamic`.
    ///
    /// The provider enforces the schema where the model takes it. Elsewhere it is prompted, as an
    /// `oversized` type is. [`DynamicSchema`] has an example. To read a batch's results, give
    /// `Reader::like` any request with the same schema.
    pub fn dynamic(model: impl Into<String>, schema: &DynamicSchema) -> Self {
        let mut conversation = Conversation::new(model.into());
        conversation.dynamic_output =
            Some(Arc::new(Wanted { schema: schema.clone(), is_prompted: false }));
        conversation.examples.notation = Notation::Fitted(Variety::OpenAi);
        Self::holding(conversation, None)
    }
}

impl<K> Request<Value, K, Dynamic> {
    /// Puts the schema in the system text as a TypeScript type, sends no format, and reads the answer
    /// [leniently](crate::lenient).
    pub fn prompted(mut self) -> Self {
        let conversation = &mut self.conversation;
        let schema = wanted(conversation).schema.clone();
        conversation.dynamic_output = Some(Arc::new(Wanted { schema, is_prompted: true }));
        conversation.examples.notation = Notation::Json;
        restate(&conversation.examples, Notation::Json, &mut conversation.history);
        self
    }
}

fn wanted(conversation: &Conversation) -> &Wanted {
    conversation.dynamic_output.as_ref().expect("a dynamic request is made with its schema")
}

impl Budget<Value> for Dynamic {}

impl<P> Mode<Value, P> for Dynamic {
    const KIND: Kind = Kind::Strict;

    fn kind(conversation: &Conversation) -> Kind {
        if wanted(conversation).is_prompted { Kind::Prompted } else { Kind::Strict }
    }

    fn template(variety: Variety, conversation: &Conversation) -> Option<Template> {
        let Wanted { schema, is_prompted } = wanted(conversation);
        (!is_prompted).then(|| schema.template(variety.dialect()))
    }

    fn ask(variety: Variety, conversation: &Conversation) -> Result<Asking, Error> {
        let enforced = <Self as Mode<Value, P>>::template(variety, conversation);
        Ok(Asking::Schema(
            enforced.unwrap_or_else(|| wanted(conversation).schema.template(&STANDARD)),
        ))
    }

    fn read(
        text: &str,
        conversation: &Conversation,
        context: &Context<'_>,
    ) -> Result<Answer<Value>, Violations> {
        wanted(conversation).read(text, context).map(Answer::from)
    }
}
