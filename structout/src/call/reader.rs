//! The one step of decoding that knows the Rust types of the answer and of the tools. All the rest
//! is compiled once, and reaches this step through [`Reader`].

use std::marker::PhantomData;

use super::decode::{Decoded, decode};
use super::{Failure, Query, Reply, Response};
use crate::read::{Context, Slot};
use crate::request::conversation::Conversation;
use crate::request::mode::Mode;
use crate::request::tools::{Offer, Results};
use crate::{Error, Violations};

/// Reads what a model wrote into typed values, and keeps them.
pub(crate) trait Reader {
    /// Reads the final answer, and returns any prose around it.
    fn read_answer(
        &mut self,
        text: &str,
        conversation: &Conversation,
        context: &Context<'_>,
    ) -> Result<Option<String>, Violations>;

    /// The place of the answer that was read.
    fn answer(&mut self) -> Slot<'_>;

    fn read_calls(
        &mut self,
        results: &mut Results,
        conversation: &Conversation,
        context: &Context<'_>,
    );
}

/// The reader for answers in mode `M` from provider `P`. `V` is what the caller gets.
struct Typed<P, T, M, V> {
    answer: Option<T>,
    calls: Option<V>,
    read_calls: fn(&mut Results, &Conversation, &Context<'_>) -> Option<V>,
    mode: PhantomData<fn() -> (P, M)>,
}

impl<P, T, M: Mode<T, P>, V> Reader for Typed<P, T, M, V> {
    fn read_answer(
        &mut self,
        text: &str,
        conversation: &Conversation,
        context: &Context<'_>,
    ) -> Result<Option<String>, Violations> {
        let answer = M::read(text, conversation, context)?;
        self.answer = Some(answer.value);
        Ok(answer.prose)
    }

    fn answer(&mut self) -> Slot<'_> {
        Slot::new(&mut self.answer)
    }

    fn read_calls(
        &mut self,
        results: &mut Results,
        conversation: &Conversation,
        context: &Context<'_>,
    ) {
        self.calls = (self.read_calls)(results, conversation, context);
    }
}

type UseReader<'a> = &'a mut dyn FnMut(&mut dyn Reader);

/// Makes the readers for one type of request, whose replies hold a `V`.
pub(crate) struct Decode<V>(fn(UseReader<'_>) -> Option<V>);

impl<V> Decode<V> {
    pub(crate) fn new<P, T, K: Offer<Outcome<T> = V>, M: Mode<T, P>>() -> Self {
        Self(|user| with_reader::<P, T, M, V>(user, K::answer::<T>, K::calls::<T>))
    }

    /// Gives `step` a new reader, and returns its result with what the reader then holds.
    pub(crate) fn with<R>(self, step: impl FnOnce(&mut dyn Reader) -> R) -> (R, Option<V>) {
        let mut step = Some(step);
        let mut result = None;
        let value = (self.0)(&mut |reader| result = step.take().map(|step| step(reader)));
        (result.expect("the step is run"), value)
    }

    /// Decodes a response for a caller that cannot await, and whose query says so.
    pub(crate) fn at_once(
        self,
        query: &Query<'_>,
        response: &Response,
    ) -> Result<Reply<V>, Failure> {
        match self.with(|reader| decode(query, response, reader)) {
            (Decoded::Reply(reply), value) => Ok(reply.holding(value)),
            (Decoded::Failure(failure), _) => Err(failure),
            (Decoded::Unchecked(..), _) => Err(Error::cannot_await().into()),
        }
    }
}

#[cfg(any(feature = "blocking", feature = "client"))]
impl<T, K: crate::tools::Callable> Decode<crate::tools::Turn<T, K>> {
    /// As [`new`](Self::new), for a request that is known to have tools.
    pub(crate) fn with_tools<P, M: Mode<T, P>>() -> Self {
        use crate::tools::Turn;
        Self(|user| {
            with_reader::<P, T, M, _>(user, Turn::Answer, |results, conversation, context| {
                Some(Turn::of_calls(results, conversation, context))
            })
        })
    }
}

fn with_reader<P, T, M: Mode<T, P>, V>(
    user: UseReader<'_>,
    from_answer: fn(T) -> V,
    read_calls: fn(&mut Results, &Conversation, &Context<'_>) -> Option<V>,
) -> Option<V> {
    let mut reader =
        Typed::<P, T, M, V> { answer: None, calls: None, read_calls, mode: PhantomData };
    user(&mut reader);
    reader.answer.map(from_answer).or(reader.calls)
}

impl<V> Clone for Decode<V> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<V> Copy for Decode<V> {}
