use crate::Reply;
use crate::providers::protocol::stream::Event;

/// An item of a client's stream. The last is [`Done`](Self::Done) or an error.
///
/// ```
/// # #[cfg(feature = "blocking")] {
/// use structout::{Request, api, blocking::Client, stream::Update, testing::Script};
///
/// #[derive(serde::Deserialize, structout::StructuredOutput, structout::Streamable)]
/// struct Book { title: String }
///
/// let script = Script::new().answer_in_pieces([r#"{"title":"Du"#, r#"ne"}"#]);
/// let client = Client::new(api::Anthropic::new("key")).transport(script);
///
/// let mut stream = client.stream(&Request::<Book>::new("claude-opus-5").user("Name a book."));
/// let mut drafts = Vec::new();
/// while let Some(update) = stream.next() {
///     match update? {
///         Update::Event(_) => drafts.extend(stream.partial().title.clone()),
///         Update::Done(reply) => assert_eq!(reply.value.title, "Dune"),
///     }
/// }
/// assert_eq!(drafts[..2], ["Du", "Dune"]);
/// # }
/// # Ok::<(), structout::Error>(())
/// ```
#[derive(Debug)]
pub enum Update<V> {
    /// Something has arrived, and the stream's partial value is up to date with it.
    Event(Event),
    /// The whole, validated reply.
    Done(Reply<V>),
}

impl<V> Update<V> {
    pub(crate) fn into_reply(self) -> Option<Reply<V>> {
        if let Self::Done(reply) = self { Some(reply) } else { None }
    }

    pub(crate) fn into_last(self) -> Reply<V> {
        self.into_reply().expect("no events were asked for")
    }
}
