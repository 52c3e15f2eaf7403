//! Tools whose handler gets each call's id.

use structout_core::schema::variety::{Dialects, Variety};
use structout_core::shape::Link;

use super::offer::SealedOffer;
use super::{Call, CallRecord, Callable, Definition, Offer, OfferedTo, Results, Turn};
use crate::read::Context;
use crate::request::conversation::Conversation;
use crate::{Request, Violations};

impl<T, K: Callable, M> Request<T, K, M> {
    /// Has the handler get a [`Call`], which is the tool with its call's id.
    ///
    /// A call keeps its id when a saved history is resumed. So with the id of your
    /// conversation, it makes an idempotency key for an effect that must not happen twice.
    ///
    /// ```no_run
    /// # #[derive(serde::Deserialize, structout::Tools)]
    /// # enum Desk { /** Send money back. */ Refund { cents: u32 } }
    /// # #[cfg(feature = "blocking")]
    /// # fn run(client: structout::blocking::Client<structout::api::Anthropic>) -> Result<(), structout::Error> {
    /// let request = structout::Request::text("claude-opus-5").tools::<Desk>().with_call_ids();
    /// client.run(&request.user("I was charged twice."), |call| match call.tool {
    ///     Desk::Refund { cents } => Ok(format!("Sent {cents} under the key {}.", call.id)),
    /// })?;
    /// # Ok(()) }
    /// ```
    pub fn with_call_ids(self) -> Request<T, Call<K>, M> {
        Request::holding(self.conversation, self.prompted)
    }
}

impl<P, K: Callable + OfferedTo<P>> OfferedTo<P> for Call<K> {}

impl<K: Callable> SealedOffer for Call<K> {}

impl<K: Callable> Offer for Call<K> {
    type Outcome<T> = Turn<T, Self>;

    const READS: Option<Link> = K::READS;

    fn names(conversation: &Conversation) -> Vec<&str> {
        K::names(conversation)
    }

    fn definitions<P: Dialects>(
        variety: Variety,
        conversation: &Conversation,
    ) -> Vec<Definition<'_>> {
        K::definitions::<P>(variety, conversation)
    }

    fn answer<T>(value: T) -> Turn<T, Self> {
        Turn::Answer(value)
    }

    fn calls<T>(
        results: &mut Results,
        conversation: &Conversation,
        context: &Context<'_>,
    ) -> Option<Turn<T, Self>> {
        Some(Turn::of_calls(results, conversation, context))
    }
}

impl<K: Callable> Callable for Call<K> {
    fn read(
        index: usize,
        call: &CallRecord,
        conversation: &Conversation,
        context: &Context<'_>,
    ) -> Result<Self, Violations> {
        Ok(Self { id: call.id.clone(), tool: K::read(index, call, conversation, context)? })
    }
}
