//! Other hosts and models to ask, in order, when one gives no answer.

use std::borrow::Cow;
use std::sync::Arc;

use http::StatusCode;

use super::Options;
use crate::call::Query;
use crate::providers::endpoint::Endpoint;
use crate::request::conversation::{Conversation, Fields, Refused};
use crate::{Error, ErrorKind};

#[derive(Clone, Debug)]
pub(super) struct Fallback {
    pub(super) endpoint: Endpoint,
    pub(super) model: String,
}

/// The hosts that a call can ask, and what it asks them.
pub(super) struct Route {
    /// The query for the client's own host. Its conversation is as the caller and its tools left it.
    first: Query<'static>,
    fallbacks: Arc<[Fallback]>,
}

impl Route {
    pub(super) fn new(first: Query<'static>, fallbacks: &Arc<[Fallback]>) -> Self {
        Self { first, fallbacks: Arc::clone(fallbacks) }
    }

    /// The conversation without any turn that was added to ask the model again.
    pub(super) fn asked(&self) -> &Conversation {
        &self.first.conversation
    }

    /// The position of the fallback to ask once `current` has ended in `error`, if another host could
    /// help.
    pub(super) fn next_fallback(
        &self,
        current: &Query<'_>,
        error: &Error,
        options: &Options,
    ) -> Option<usize> {
        use ErrorKind::*;
        let can_help = match error.kind() {
            RateLimited | Server | Timeout | Transport | Protocol | Auth => true,
            SchemaRejected | TooLarge | Invalid => true,
            Refused => options.falls_back_on_refusal,
            // A 404 can mean that the model is retired. And one fallback may reject a request that
            // the next can take.
            BadRequest => error.status() == Some(StatusCode::NOT_FOUND) || current.position > 0,
            _ => false,
        };
        can_help.then(|| self.next_able(current))?
    }

    /// The position of the next fallback that the request can be encoded for.
    pub(super) fn next_able(&self, current: &Query<'_>) -> Option<usize> {
        let can_take =
            |at: &usize| self.query_at(*at, self.moved(current, *at)).body(false).is_ok();
        (current.position + 1..=self.fallbacks.len()).find(can_take)
    }

    /// Leaves the host of `current`, and returns the query for the fallback at `position`.
    pub(super) fn fall_back(&mut self, current: &Query<'_>, position: usize) -> Query<'static> {
        self.first.conversation = Cow::Owned(self.moved(current, position));
        self.query_at(position, self.asked().clone())
    }

    /// The query that follows `current` at the same host, once `add_results` has added to the
    /// conversation.
    pub(super) fn next_turn(
        &mut self,
        current: &Query<'_>,
        add_results: impl FnOnce(&mut Conversation),
    ) -> Query<'static> {
        let asked = self.first.conversation.to_mut();
        add_results(asked);
        asked.refused = Refused { thinking: false, ..current.conversation.refused };
        asked.resumed = None;
        self.query_at(current.position, self.asked().clone())
    }

    /// The conversation for the fallback at `position`, without what held only for the host of
    /// `current`: its paused turn and its refusals.
    fn moved(&self, current: &Query<'_>, position: usize) -> Conversation {
        let from = &current.endpoint;
        let to = &self.fallbacks[position - 1].endpoint;
        let mut asked = self.asked().clone();
        asked.paused = None;
        asked.refused = Refused::default();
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
        let first = &*self.first.endpoint;
        let mut endpoint = first;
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
            position,
            checking: self.first.checking.clone(),
            ..self.first
        }
    }
}
