//! One request on its way through batches, which is retried and asked again as a live call is.

use std::fmt;
use std::marker::PhantomData;

use serde::{Deserialize, Serialize};

use crate::api::{Api, decoder, query};
use crate::call::decode::{Decoded, decode};
use crate::call::machine::{Attempt, Options, Turn};
use crate::call::{Checking, Decode, Failure, Query, Response};
use crate::client::asynchronous::verdict_within;
use crate::mode::Mode;
use crate::tools::NoTools;
use crate::{Client, Error, ErrorKind, Reply, Request, Rule, Usage, Violations};

/// One request on its way through batches. It is retried and asked again by the client's options, with
/// a batch for each attempt. [`Service`](super::Service) has an example.
pub struct Call<T, M> {
    turn: Turn,
    rounds: Rounds,
    options: Options,
    decode: Decode<T>,
    mode: PhantomData<fn() -> M>,
}

/// What follows from a batch's result.
#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "It is matched as soon as it is made.")]
pub enum Step<T> {
    /// This is the call's outcome. Its usage is that of this result alone.
    ///
    /// After an error of the kind [`Check`](ErrorKind::Check) the result has not been used up, and can
    /// be received again.
    Done(Result<Reply<T>, Error>),
    /// Put [`Call::request`] in another batch. This holds what the result has cost.
    Again(Usage),
}

/// What batches have given for a [`Call`] so far, none of it final. Serialize it to go on in another
/// process: every later release reads it. It holds the model's output.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Rounds {
    /// The status and the body of each response after which the model is asked again. Decoding them
    /// again rebuilds the next request.
    responses: Vec<(u16, String)>,
    retries: u32,
    /// Each fault that the request's checks found: its response's index, its pointer and its
    /// message.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    faults: Vec<(usize, String, String)>,
}

impl<T, M> Call<T, M> {
    /// The call for `request`, which goes on after the `rounds` that it has had.
    pub fn new<A: Api>(client: &Client<A>, request: &Request<T, NoTools, M>, rounds: Rounds) -> Self
    where
        M: Mode<T, A::Provider>,
    {
        let decode = decoder::<A, T, NoTools, M>();
        let query = Query { is_batched: true, ..query(client.api(), request).into_owned() };
        let mut turn = Turn::new(query);
        for (round, (status, body)) in rounds.responses.iter().enumerate() {
            // The recorded faults are used. A check may judge otherwise by now, but those are what
            // the model was told.
            turn.query.checking = Checking::Recorded(rounds.faults_in(round));
            let response = http::Response::builder().status(*status).body(body.clone().into());
            if let Ok(response) = response
                && let Err(failure) = decode.at_once(&turn.query, &response)
            {
                turn.amend(&failure, u32::MAX);
            }
        }
        turn.query.checking = Checking::Awaited;
        turn.retries = rounds.retries;
        turn.attempts = rounds.retries.saturating_add(rounds.responses.len() as u32);
        Self { turn, rounds, options: client.shared.options.clone(), decode, mode: PhantomData }
    }

    /// The request to send next: the first one, with the turns that asking again has added.
    pub fn request(&self) -> Request<T, NoTools, M> {
        let query = &self.turn.query;
        Request::holding(query.conversation.clone().into_owned(), query.output.prompted)
    }

    /// What to keep in order to go on later.
    pub fn rounds(&self) -> &Rounds {
        &self.rounds
    }

    /// Decodes and checks the request's result, and tells the client's [observer](Options::on_attempt).
    pub async fn receive(&mut self, result: Result<Response, Error>) -> Step<T> {
        let (response, outcome) = match result {
            Ok(response) => {
                let outcome = self.decode_and_check(&response).await;
                (Some(response), outcome)
            }
            Err(error) => (None, Err(self.turn.query.hide(error).into())),
        };
        if outcome.as_ref().is_err_and(|failure| failure.error.kind() == ErrorKind::Check) {
            return Step::Done(outcome.map_err(Failure::into_error));
        }
        self.turn.attempts += 1;
        let is_retried = outcome.as_ref().is_err_and(|it| self.recover(it, response.as_ref()));
        let mut attempt = Attempt {
            status: response.as_ref().map(Response::status),
            is_retried,
            ..self.turn.record(outcome.as_ref().map_err(|failure| &failure.error))
        };
        if response.is_none() {
            // A line that is bad or missing says nothing of whether the request ran.
            attempt.is_perhaps_billed =
                attempt.error.is_some_and(|error| error.kind() == ErrorKind::Protocol);
        }
        self.options.observe(&attempt);
        match is_retried {
            true => Step::Again(attempt.usage),
            false => Step::Done(outcome.map_err(Failure::into_error)),
        }
    }

    async fn decode_and_check(&mut self, response: &Response) -> Result<Reply<T>, Failure> {
        let query = &self.turn.query;
        let (unchecked, checks) = match self.decode.with(|reader| decode(query, response, reader)) {
            (Decoded::Reply(reply), value) => return Ok(reply.holding(value)),
            (Decoded::Failure(failure), _) => return Err(failure),
            (Decoded::Unchecked(unchecked, checks), _) => (unchecked, checks),
        };
        let verdict = verdict_within(self.options.call_limit(), checks).await;
        let (reply, value) = self.decode.with(|reader| unchecked.conclude(verdict, query, reader));
        Ok(reply?.holding(value))
    }

    /// Prepares another attempt if one can help, and returns whether it did.
    fn recover(&mut self, failure: &Failure, response: Option<&Response>) -> bool {
        if let Some(response) = response
            && self.turn.amend(failure, self.options.reasks)
        {
            self.rounds.add(response, &failure.error);
            return true;
        }
        let is_retried = failure.error.is_transient()
            && self.turn.retry(&failure.error, self.options.retries, false).is_some();
        self.rounds.retries = self.turn.retries;
        is_retried
    }
}

impl Rounds {
    /// Adds a response that failed with `error`, after which the model is to be asked again.
    fn add(&mut self, response: &Response, error: &Error) {
        let faults = error.violations().into_iter().flatten().filter(|it| it.rule() == Rule::Check);
        let round = self.responses.len();
        self.faults.extend(faults.map(|it| (round, it.pointer().into(), it.message().into())));
        let body = String::from_utf8_lossy(response.body()).into_owned();
        self.responses.push((response.status().as_u16(), body));
    }

    fn faults_in(&self, round: usize) -> Option<Violations> {
        let own = self.faults.iter().filter(|(place, ..)| *place == round);
        own.fold(None, |earlier, (_, pointer, message)| {
            Some(Violations::one(pointer.clone(), Rule::Check, message).after(earlier))
        })
    }
}

impl<T, M> fmt::Debug for Call<T, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call").field("rounds", &self.rounds).finish_non_exhaustive()
    }
}

impl fmt::Debug for Rounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rounds")
            .field("responses", &self.responses.len())
            .field("retries", &self.retries)
            .finish()
    }
}
