//! The part of the builder that chooses how the answer is asked for.

use crate::request::conversation::Conversation;
use crate::request::examples::restate;
use crate::request::mode::{Prompted, Strict, Tags, Text};
use crate::request::tools::NoTools;
use crate::write::Notation;
use crate::{Request, StructuredOutput};

impl Request<String, NoTools, Text> {
    /// Starts a request whose answer is plain text, as for an agent that only needs
    /// [tools](Self::tools).
    ///
    /// ```
    /// # #[cfg(feature = "blocking")] {
    /// use structout::{Request, api, blocking::Client, testing::Script};
    ///
    /// let script = Script::new().answer("Paris.");
    /// let client = Client::new(api::Anthropic::new("key")).transport(script);
    /// let reply = client.send(&Request::text("claude-opus-5").user("The capital of France?"))?;
    /// assert_eq!(reply.value, "Paris.");
    /// # }
    /// # Ok::<(), structout::Error>(())
    /// ```
    pub fn text(model: impl Into<String>) -> Self {
        let mut conversation = Conversation::new(model.into());
        conversation.examples.notation = Notation::Text;
        Self::holding(conversation, None)
    }
}

impl<T: StructuredOutput, K> Request<T, K, Strict> {
    /// Puts the type in the system text, in TypeScript's notation and with all its rules, sends no format,
    /// and reads the answer [leniently](crate::lenient). It works with any API, whatever the type's `providers(…)`.
    ///
    /// A type that no provider takes, such as one with a `serde_json::Value` and no `reshape`, declares
    /// `providers(none)`.
    ///
    /// ```
    /// use structout::api::{self, Api};
    ///
    /// #[derive(serde::Deserialize, structout::StructuredOutput)]
    /// #[structout(providers(openai))]
    /// struct Comment { text: String, replies: Vec<Comment> }
    ///
    /// let request = structout::Request::<Comment>::new("claude-opus-5").prompted().user("Read this thread.");
    /// let outgoing = api::Anthropic::new("key").encode(&request)?;
    /// # Ok::<(), structout::Error>(())
    /// ```
    ///
    /// # The type in a prompt
    ///
    /// Wherever a schema goes in a prompt, it is written as a TypeScript type, which takes fewer
    /// tokens. Descriptions and rules are comments, and a shared or recursive type has a name. An
    /// optional property of a run-time schema has a `?`. Only a schema that nests over 127 levels of
    /// JSON is shown as JSON Schema.
    ///
    /// ```text
    /// // An order.
    /// {
    /// number: string // As printed. 3 to 9 characters, /^A-[0-9]+$/
    /// weight: number|null // > 0, <= 5
    /// to: Address
    /// from: Address[] // <= 3 items
    /// }
    /// type Address = {street: string, zip: string}
    /// ```
    pub fn prompted(self) -> Request<T, K, Prompted> {
        Request::holding(self.conversation, None)
    }

    /// Asks for the fields as [tags](crate::tags) among prose, with instructions written from the
    /// type. The prose is in [`Reply::prose`](crate::Reply::prose). It works with any API, whatever
    /// the type's `providers(…)`.
    ///
    /// ```
    /// # #[cfg(feature = "blocking")] {
    /// use structout::{Request, api, blocking::Client, testing::Script};
    /// # #[derive(Debug, serde::Deserialize, structout::StructuredOutput)]
    /// # struct Review { stars: u8 }
    ///
    /// let script = Script::new().answer("A happy customer.\n<stars>5</stars>");
    /// let client = Client::new(api::Anthropic::new("key")).transport(script);
    ///
    /// let reply = client.send(&Request::<Review>::new("claude-opus-5").tags().user("Superb."))?;
    /// assert_eq!(reply.value.stars, 5);
    /// assert_eq!(reply.prose.as_deref(), Some("A happy customer."));
    /// # }
    /// # Ok::<(), structout::Error>(())
    /// ```
    pub fn tags(mut self) -> Request<T, K, Tags> {
        self.conversation.examples.notation = Notation::Tags;
        restate(&self.conversation.examples, Notation::Tags, &mut self.conversation.history);
        Request::holding(self.conversation, None)
    }

    /// If the provider refuses the schema as too complex, or takes no schema at all, asks again as
    /// [`prompted`](Self::prompted) does. [`Reply::mode`](crate::Reply::mode) says which gave the answer.
    ///
    /// Anthropic can refuse a schema that is within all its published limits, and some servers, such as
    /// DeepSeek's, take none. A refusal can take minutes, and every call waits for its own, so use
    /// `prompted` for a schema that is always refused.
    ///
    /// ```
    /// # #[cfg(feature = "blocking")] {
    /// use structout::{Request, api, blocking::Client, mode, testing::Script};
    /// # #[derive(Debug, serde::Deserialize, structout::StructuredOutput)]
    /// # struct Review { stars: u8 }
    ///
    /// let script = Script::new().status(400, "Schema is too complex.").answer(r#"{"stars":5}"#);
    /// let client = Client::new(api::Anthropic::new("key")).transport(script);
    ///
    /// let request = Request::<Review>::new("claude-opus-5")
    ///     .fall_back_to_prompted()
    ///     .user("Superb.");
    /// let reply = client.send(&request)?;
    /// assert_eq!((reply.value.stars, reply.mode), (5, mode::Kind::Prompted));
    /// # }
    /// # Ok::<(), structout::Error>(())
    /// ```
    pub fn fall_back_to_prompted(mut self) -> Self {
        self.prompted = Some(Prompted::asking::<T>);
        self
    }
}
