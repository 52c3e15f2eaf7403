//! Other hosts and models to ask, in order, when one gives no answer.

use std::borrow::Cow;

use http::StatusCode;

use super::Machine;
use crate::call::Query;
use crate::providers::endpoint::Endpoint;
use crate::request::conversation::{Conversation, Fields};
use crate::{Error, ErrorKind};

#[derive(Clone, Debug)]
pub(crate) struct Fallback {
    pub(crate) endpoint: Endpoint,
    pub(crate) model: String,
}

impl Machine {
    /// The position of the next fallback to ask, if another host could help with `error`. A
    /// fallback that the request cannot be encoded for is skipped.
    pub(super) fn next_fallback(&self, error: &Error) -> Option<usize> {
        use ErrorKind::*;
        let can_help = match error.kind() {
            RateLimited | Server | Timeout | Transport | Protocol | Auth => true,
            SchemaRejected | TooLarge | Invalid => true,
            Refused => self.options.falls_back_on_refusal,
            // A 404 can mean that the model is retired. And one fallback may reject a request that
            // the next can take.
            BadRequest => error.status() == Some(StatusCode::NOT_FOUND) || self.query.position > 0,
            Truncated | Tool | Paused | StepLimit | Check => false,
            Canceled | TokenLimit | Journal | Eval => false,
        };
        let later = self.query.position + 1..=self.fallbacks.len();
        let can_take = |at: &usize| self.query_at(*at, self.moved_to(*at)).body(false).is_ok();
        later.filter(|_| can_help && !self.turn.has_shown).find(can_take)
    }

    pub(super) fn fall_back(&mut self, position: usize) {
        (self.turn.retries, self.turn.free_retries, self.turn.reasks) = (0, 0, 0);
        (self.slot, self.turn.answers_at_limit) = (None, None);
        self.asked = self.moved_to(position);
        self.query = self.query_at(position, self.asked.clone());
    }

    /// The conversation for the fallback at `position`, without what held only for the current
    /// host: its paused turn and its refusals.
    fn moved_to(&self, position: usize) -> Conversation {
        let (from, to) = (&self.query.endpoint, &self.fallbacks[position - 1].endpoint);
        let mut asked = self.asked.clone();
        (asked.paused, asked.refused) = Default::default();
        // Two servers on one machine share an issuer name, so `carry.rs` cannot tell that the
        // thinking is another server's. Here their addresses show it.
        if from.issuer() == to.issuer()
            && !from.is_same_server(to)
            && !to.service.protocol.has_portable_thinking()
        {
            asked.history.forget_thinking();
        }
        asked
    }

    /// The query that asks `conversation` of the host at `position`, where 0 is the client's own.
    pub(super) fn query_at(
        &self,
        position: usize,
        mut conversation: Conversation,
    ) -> Query<'static> {
        let (first, mut endpoint) = (&self.first, &self.first);
        if let Some(fallback) = position.checked_sub(1).map(|index| &self.fallbacks[index]) {
            endpoint = &fallback.endpoint;
            conversation.model.clone_from(&fallback.model);
        }
        if endpoint.service.protocol.name() != first.service.protocol.name() {
            // The user's body fields mean nothing to another protocol. Only a token limit among
            // them is kept.
            conversation.max_tokens = conversation.token_limit();
            conversation.fields = Fields::default();
        }
        if endpoint.service.name != first.service.name || !endpoint.is_same_server(first) {
            // A header can hold a key, which must not reach another server.
            conversation.headers.clear();
        }
        Query {
            given_turns: conversation.history.messages.len(),
            endpoint: Cow::Owned(endpoint.clone()),
            conversation: Cow::Owned(conversation),
            output: self.query.output,
            position,
            checking: self.query.checking.clone(),
            is_batched: false,
        }
    }
}
