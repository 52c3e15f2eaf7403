//! The part of the builder that has a person decide on calls before they run.

use std::fmt::Display;
use std::sync::Arc;

use super::Callable;
use super::offer::tool_named;
use crate::Request;
use crate::request::conversation::Outcome;

impl<T, K: Callable, M> Request<T, K, M> {
    /// Makes each call for which `rule` is true wait for a decision. It can look at the tool alone, or at
    /// its arguments too.
    ///
    /// No call of a turn runs while any of them waits so. The loop ends as
    /// [`Paused`](crate::ErrorKind::Paused), and its history marks those that
    /// [need approval](super::CallRecord::needs_approval). [`resume`](Self::resume) it, and
    /// [`approve`](Self::approve) or [`reject`](Self::reject) each. In a loop by hand, such a call is left
    /// out of [`Turn::Calls`](super::Turn::Calls) until it is approved.
    ///
    /// A history does not hold the rule, so give it to the resumed request too, for the calls that the
    /// model makes later.
    ///
    /// ```
    /// # #[cfg(feature = "blocking")] {
    /// use structout::{Request, api, blocking::Client, testing::Script};
    /// # #[derive(serde::Deserialize, structout::Tools)]
    /// # enum Desk { /** Send money back. */ Refund { cents: u32 } }
    ///
    /// let script = Script::new().calls([("refund", r#"{"cents":9900}"#)]).answer("It is refunded.");
    /// let client = Client::new(api::Anthropic::new("key")).transport(script);
    /// let request = Request::text("claude-opus-5")
    ///     .tools::<Desk>()
    ///     .needs_approval(|Desk::Refund { cents }| *cents > 5000)
    ///     .user("I was charged twice.");
    ///
    /// let paused = client.run(&request, |_| Ok("Sent.")).unwrap_err();
    /// let history = paused.history().unwrap();
    /// let call = history.calls().find(|call| call.needs_approval()).unwrap();
    ///
    /// let approved = request.resume(history).approve(call.id());
    /// assert_eq!(client.run(&approved, |_| Ok("Sent."))?.value, "It is refunded.");
    /// # }
    /// # Ok::<(), structout::Error>(())
    /// ```
    pub fn needs_approval(mut self, rule: impl Fn(&K) -> bool + Send + Sync + 'static) -> Self
    where
        K: 'static,
    {
        // The rule reads the call by itself, as more tools can join the request later.
        self.conversation.hooks.approval_rules.push(Arc::new(
            move |call, conversation, context| {
                let index = tool_named(&K::names(conversation), &call.name);
                let tool = index.map(|index| K::read(index, call, conversation, &context.anew()));
                tool.is_some_and(|tool| tool.as_ref().map_or(true, &rule))
            },
        ));
        self
    }

    /// Lets the waiting call with this `id` run. It must come after [`resume`](Self::resume), and holds for
    /// no other call, even one with the same arguments.
    ///
    /// A saved history keeps its decisions, so naming a call that no longer waits, or that has been rejected,
    /// is a [`BadRequest`](crate::ErrorKind::BadRequest).
    pub fn approve(self, id: &str) -> Self {
        self.decide(id, Outcome::Approved)
    }

    /// Keeps the waiting call with this `id` from running, and tells the model the `reason`. It must come
    /// after [`resume`](Self::resume), and overrides an approval.
    pub fn reject(self, id: &str, reason: impl Display) -> Self {
        self.decide(id, Outcome::NotRun(reason.to_string()))
    }

    fn decide(mut self, id: &str, decision: Outcome) -> Self {
        let turn = self.conversation.history.turns_mut().next_back();
        match turn
            .and_then(|it| it.calls.iter_mut().find(|call| call.id == id && call.is_waiting()))
        {
            Some(call) => call.outcome = decision,
            None => self.conversation.note_mistake(
                "approve() or reject() names no call that waits in the resumed history".to_owned(),
            ),
        }
        self
    }
}
