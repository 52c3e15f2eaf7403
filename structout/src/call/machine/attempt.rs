//! One request, from when it is sent until its response has been decoded and checked.

use std::collections::VecDeque;
use std::time::{Duration, Instant};
use std::{io, mem};

use http::response::Parts;
use http::{HeaderMap, StatusCode};

use super::{Io, Options, Turn, Via, proxy, timed_out};
use crate::call::decode::{Decoded, Unchecked, decode};
use crate::call::{Failure, Query, Reader, Receiver};
use crate::error::secrets;
use crate::providers::protocol::stream::Event;
use crate::{CheckError, Error, ErrorKind, Reply};

pub(super) struct OpenAttempt {
    pub(super) began: Instant,
    pub(super) is_streamed: bool,
    state: State,
    /// The request's headers, to keep their secrets out of errors. An authorizing function can give
    /// each request another secret.
    sent: HeaderMap,
    proxy: Option<Via>,
    #[cfg(feature = "tracing")]
    pub(super) span: super::span::Span,
}

enum State {
    /// The driver has yet to report on the last step.
    Waiting,
    Unanswered(Error),
    Receiving(Box<Receiver>),
    /// The response has ended. The error is the transport's, if that is what ended it.
    Received(Box<Receiver>, Option<Error>),
    /// The answer's async checks are being awaited. The verdict is here once it has come.
    Checking(Box<Unchecked>, Option<Result<(), CheckError>>),
}

pub(super) enum Progress {
    Needs(Io),
    Ended(Box<Ended>),
}

pub(super) struct Ended {
    pub(super) outcome: Result<Reply<()>, Failure>,
    /// The status and the headers, if a response came.
    pub(super) status: Option<StatusCode>,
    pub(super) headers: HeaderMap,
}

impl OpenAttempt {
    /// Encodes the turn's query. Each attempt does that anew, as a token may have expired.
    pub(super) fn begin(
        turn: &Turn,
        is_streamed: bool,
        now: Instant,
    ) -> Result<(Self, http::Request<Vec<u8>>), Error> {
        let mut outgoing = turn.query.encode(is_streamed)?;
        outgoing.extensions_mut().insert(turn.query.responder());
        let attempt = Self {
            began: now,
            is_streamed,
            state: State::Waiting,
            sent: outgoing.headers().clone(),
            proxy: None,
            #[cfg(feature = "tracing")]
            span: super::span::Span::begin(&turn.query, turn.attempts + 1),
        };
        Ok((attempt, outgoing))
    }

    pub(super) fn is_receiving(&self) -> bool {
        matches!(self.state, State::Receiving(_))
    }

    pub(super) fn opened(
        &mut self,
        head: Result<Parts, Error>,
        query: &Query<'_>,
        options: &Options,
    ) {
        self.state = match head {
            Err(error) => State::Unanswered(error),
            Ok(mut head) => {
                self.proxy = head.extensions.remove();
                let mut receiver =
                    Receiver::new(query, head.status, head.headers, self.is_streamed);
                receiver.max_bytes = options.max_response_bytes;
                State::Receiving(Box::new(receiver))
            }
        };
    }

    /// Takes the result of a read, and adds what it completes to `events`.
    pub(super) fn received(
        &mut self,
        chunk: Result<Option<&[u8]>, Error>,
        events: Option<&mut VecDeque<Event>>,
    ) {
        let State::Receiving(mut receiver) = mem::replace(&mut self.state, State::Waiting) else {
            unreachable!("a chunk follows `Io::Read`")
        };
        match chunk {
            Ok(Some(bytes)) => receiver.push(bytes),
            Ok(None) if events.is_some() => receiver.announce_whole(),
            _ => {}
        }
        if let Some(events) = events {
            events.extend(receiver.events.drain(..));
        }
        self.state = match chunk {
            Ok(Some(_)) if !receiver.is_over() => State::Receiving(receiver),
            chunk => State::Received(receiver, chunk.err()),
        };
    }

    #[cfg(feature = "client")]
    pub(super) fn checked(&mut self, verdict: Result<(), CheckError>) {
        let State::Checking(_, place) = &mut self.state else {
            unreachable!("a verdict follows `Io::Check`")
        };
        *place = Some(verdict);
    }

    pub(super) fn poll(
        &mut self,
        query: &Query<'_>,
        reader: &mut dyn Reader,
        is_out_of_time: bool,
    ) -> Progress {
        // The time is checked here, as a transport's own timeout never fires while the server keeps
        // sending.
        if self.is_receiving() && !is_out_of_time {
            return Progress::Needs(Io::Read);
        }
        match mem::replace(&mut self.state, State::Waiting) {
            State::Waiting | State::Checking(_, None) => {
                unreachable!("the driver reports each step")
            }
            State::Unanswered(error) => ended(Err(error.into()), None, HeaderMap::new()),
            State::Receiving(receiver) => {
                let timeout = timed_out(io::ErrorKind::TimedOut.into());
                self.decode(*receiver, Some(timeout), query, reader)
            }
            State::Received(receiver, broken) => self.decode(*receiver, broken, query, reader),
            State::Checking(unchecked, Some(verdict)) => {
                let status = unchecked.response.status();
                let headers = unchecked.response.headers().clone();
                ended(unchecked.conclude(verdict, query, reader), Some(status), headers)
            }
        }
    }

    fn decode(
        &mut self,
        receiver: Receiver,
        broken: Option<Error>,
        query: &Query<'_>,
        reader: &mut dyn Reader,
    ) -> Progress {
        let status = receiver.status;
        let headers = receiver.headers.clone();
        let outcome = receiver.finish(query, broken, |response| {
            #[cfg(feature = "tracing")]
            self.span.answered(query, response);
            match decode(query, response, reader) {
                Decoded::Failure(failure) => Err(failure),
                decoded => Ok(decoded),
            }
        });
        match outcome {
            Ok(Decoded::Unchecked(unchecked, checks)) => {
                self.state = State::Checking(unchecked, None);
                Progress::Needs(Io::Check(checks))
            }
            Ok(Decoded::Reply(reply)) => ended(Ok(reply), Some(status), headers),
            Ok(Decoded::Failure(failure)) | Err(failure) => {
                ended(Err(failure), Some(status), headers)
            }
        }
    }

    /// Rewords `error` to name the proxy or the `deadline` that has passed, where that is to blame,
    /// and hides its secrets.
    pub(super) fn explain(
        &self,
        mut error: Error,
        query: &Query<'_>,
        deadline: Option<Duration>,
    ) -> Error {
        if let Some(deadline) = deadline
            && error.kind() == ErrorKind::Timeout
            && error.0.source.is_some()
        {
            let problem = format!("the call took over {deadline:?}");
            error = error.reworded(problem, "ask for less, or raise the client's deadline");
        }
        let redact = |text: &str| secrets::without_headers(text.into(), &self.sent).into_owned();
        let error = query.hide(error.redacted(redact));
        match &self.proxy {
            Some(via) => proxy::through(via, error),
            None => error,
        }
    }
}

fn ended(
    outcome: Result<Reply<()>, Failure>,
    status: Option<StatusCode>,
    headers: HeaderMap,
) -> Progress {
    Progress::Ended(Box::new(Ended { outcome, status, headers }))
}
