//! From a response to a value.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use super::enforcement::Enforcement;
use super::transcript::{Origin, Transcript, body_text};
use super::written_call::Finder;
use super::{Query, Reply, Responder, Response};
use crate::error::Finding;
use crate::providers::endpoint::Endpoint;
use crate::providers::protocol::calls::{self, RawCall};
use crate::providers::protocol::completion::{self, Completion, Stop, Text};
use crate::providers::protocol::failure;
use crate::providers::protocol::nesting::is_object;
use crate::read::{Context, Filling, Slot};
use crate::request::conversation::{ModelTurn, Paused, Refused};
use crate::request::mode::{Kind, Mode};
use crate::request::tools::{Offer, Results};
use crate::{Error, ErrorKind, Rule, Violations};

/// [`decode`] for one type of request.
pub(crate) type Decode<V> = fn(&Query<'_>, &Response) -> Result<Reply<V>, Error>;

pub(crate) fn decode<P, T, K: Offer, M: Mode<T, P>>(
    query: &Query<'_>,
    response: &Response,
) -> Result<Reply<K::Outcome<T>>, Error> {
    let mut value = None;
    let mut calls = None;
    let reply = Received::new(query, response).read(&mut |said, context| match said {
        Said::Answer(text) => M::read(text, &query.conversation, context).map(|answer| {
            value = Some(answer.value);
            answer.prose
        }),
        Said::Lend(borrower) => {
            borrower(Slot::new(&mut value));
            Ok(None)
        }
        Said::Calls(results) => {
            calls = K::calls(results, &query.conversation, context);
            Ok(None)
        }
    })?;
    let outcome = value.map(K::answer).or(calls);
    Ok(reply.replace(outcome.expect("a reply is an answer or calls of the tools")).1)
}

pub(super) enum Said<'a> {
    Answer(&'a str),
    /// Nothing new: the checks want the value that has been read.
    Lend(&'a mut dyn FnMut(Slot<'_>)),
    Calls(&'a mut Results),
}

/// Reads the model's output into a typed value, which it keeps. It returns any prose around an
/// answer.
pub(super) type Reader<'a> =
    &'a mut dyn FnMut(Said<'_>, &Context<'_>) -> Result<Option<String>, Violations>;

/// A response, with the query that it answers.
struct Received<'a> {
    query: &'a Query<'a>,
    response: &'a Response,
    enforcement: Enforcement<'a>,
    /// The body of a successful response, joined to what came before any pause. It is empty for a
    /// failure.
    body: Cow<'a, str>,
}

impl<'a> Received<'a> {
    fn new(query: &'a Query<'a>, response: &'a Response) -> Self {
        let body = if response.status().is_success() { &**response.body() } else { &[] };
        let body = body_text(body);
        let paused = query.conversation.paused.as_ref();
        let joined = paused.and_then(|paused| query.protocol().join(&paused.body, &body));
        Self {
            query,
            response,
            enforcement: query.enforcement(),
            body: joined.map_or(body, Cow::from),
        }
    }

    fn read(&self, reader: Reader<'_>) -> Result<Reply<()>, Error> {
        let Self { query, response, .. } = *self;
        let Ok(mut completion) = query.protocol().read_body(&self.body) else {
            let mut error = failure::read(response);
            let lacked = Endpoint::lacked(&query.conversation, query.used_abilities(), response);
            let given_up = query.next_to_give_up(&error).map(Finding::Lacks);
            error.0.finding = lacked.or(given_up).or(error.0.finding.take());
            return Err(self.annotate(error));
        };
        let mode = self.enforcement.mode;
        let mut context = query.conversation.context().answering(query.endpoint.service.variety);
        if mode == Kind::Prompted || query.may_ignore_schema() {
            context = context.lenient();
        }
        let mut turn = None;
        let prose = match completion.stop {
            Stop::Failed => Err(failure::read(response)),
            Stop::Early(cause) => Err(self.unfinished(cause.into())),
            _ if completion.calls.is_empty() => self.answer(&mut completion, reader, &context),
            _ => self.calls(&mut completion).and_then(|mut results| {
                let read = reader(Said::Calls(&mut results), &context);
                turn = Some(*results.turn);
                read.map_err(Error::invalid)
            }),
        };
        let findings = context.findings.take();
        #[cfg(feature = "eval")]
        if let Some(watch) = &query.conversation.watch {
            watch.keep(findings.plain, &completion.text);
        }
        match prose {
            Err(error) => Err(self.annotate(completion.annotate(error))),
            Ok(prose) => Ok(Reply {
                value: (),
                attempts: 1,
                mode,
                unenforced_tools: (self.enforcement.tools.iter())
                    .filter(|(_, is_strict)| !is_strict)
                    .map(|(tool, _)| tool.given_name.to_owned())
                    .collect(),
                repairs: context.take_repairs().0,
                quotes: if turn.is_none() { findings.quotes } else { Vec::new() },
                prose,
                usage: completion.usage.unwrap_or_default(),
                is_usage_complete: completion.usage.is_some(),
                model: completion.model.map(Text::into_string),
                request_id: completion::request_id(response.headers())
                    .or_else(|| completion.response_id.map(Text::into_string)),
                answered_by: Responder {
                    host: query.endpoint.service.name,
                    model: query.conversation.model.clone(),
                    position: query.position,
                },
                transcript: Arc::new(Transcript {
                    origin: self.origin(),
                    asked: query.conversation.history.clone(),
                    response: self.whole_response(),
                    text: completion.text.into_owned(),
                    turn,
                    history: OnceLock::new(),
                }),
            }),
        }
    }

    fn unfinished(&self, mut error: Error) -> Error {
        let earlier = self.query.conversation.paused.as_ref();
        error.0.finding = self.query.protocol().sequel(&self.body).map(|sequel| {
            Finding::PausedTurn(Paused {
                sequel: self.origin().original(&sequel),
                body: (*self.body).into(),
                pauses: earlier.map_or(0, |earlier| earlier.pauses) + 1,
            })
        });
        error
    }

    fn calls(&self, completion: &mut Completion<'_>) -> Result<Results, Error> {
        let Query { conversation, given_turns, position, .. } = self.query;
        calls::settle(&mut completion.calls, &conversation.history);
        let is_broken = |call: &RawCall<'_>| structout_core::json::parse(&call.arguments).is_err();
        if self.spent_the_limit(completion) && completion.calls.iter().any(is_broken) {
            return Err(completion::TOKEN_LIMIT.into());
        } else if self.enforcement.tools.is_empty() {
            return Err(completion::TOOL_CALL.into());
        }
        let turn = self.turn(completion).ok_or(completion::UNKNOWN)?;
        // The next request goes to the first host again, so what a fallback refused is forgotten.
        // Only the loss of the thinking stays.
        let refused = match conversation.refused {
            refused if *position == 0 => refused,
            Refused { thinking, .. } => Refused { thinking, ..Refused::default() },
        };
        Ok(Results::new(&conversation.history.messages[*given_turns..], turn, refused))
    }

    /// Reads the completion as the final answer, runs the checks, and returns any prose around it.
    fn answer(
        &self,
        completion: &mut Completion<'_>,
        reader: Reader<'_>,
        context: &Context<'_>,
    ) -> Result<Option<String>, Error> {
        let (tools, is_json) = (&*self.query.tool_names(), self.enforcement.mode.is_json());
        if is_json {
            completion.keep_last_json();
        }
        let says_calls = matches!(completion.stop, Stop::Calls);
        if !tools.is_empty() {
            let asked = self
                .query
                .asking(self.enforcement.mode, &mut Filling::new(Some(context.choices), 0))
                .unwrap_or_default();
            let schema = asked.format.map(|format| format.schema);
            let instructions = schema.or(asked.instructions.map(Cow::from)).unwrap_or_default();
            let instructions = &instructions.to_ascii_lowercase();
            if (Finder { tools, instructions, is_json, says_calls }).finds_call_in(&completion.text)
            {
                return Err(written_call(self.turn(completion)));
            }
        }
        // A gateway may get the JSON by a tool call of its own, and pass on the stop reason
        // `tool_calls` with it. That is still an answer.
        if says_calls && !(self.query.is_compatible() && is_object(&completion.text)) {
            Err(if tools.is_empty() { completion::TOOL_CALL } else { completion::DISCARDED }.into())
        } else if let Some(thinking) = &completion.lone_thinking {
            Err(only_thinking(thinking))
        } else {
            self.query.can_check()?;
            let checked = self.query.read_checked(&completion.text, reader, context)?;
            checked.map_err(|violations| self.unreadable(completion, violations))
        }
    }

    /// The error for a finished answer that is not a valid value.
    fn unreadable(&self, completion: &Completion<'_>, violations: Violations) -> Error {
        let is_not_json = violations.has(Rule::Syntax);
        let text = completion.text.trim_start();
        // Where the schema is enforced, an answer cannot start with anything but a brace.
        let is_ignored = self.enforcement.mode == Kind::Strict
            && is_not_json
            && !text.is_empty()
            && !text.starts_with('{');
        if !is_ignored && is_not_json && self.spent_the_limit(completion) {
            return completion::TOKEN_LIMIT.into();
        }
        let mut error = Error::invalid(violations);
        if is_ignored {
            error = error.reworded(
                "the server ignored the schema, and the model wrote other text".into(),
                "use an API or a model that enforces it, or Request::prompted",
            );
        }
        // A model that has the schema in its prompt can be asked again. Any other never saw the
        // schema, and the server is at fault.
        error.0.finding = if is_ignored && !self.query.may_ignore_schema() {
            Some(Finding::ServerAtFault)
        } else {
            self.turn(completion).filter(|_| !text.is_empty()).map(Finding::InvalidTurn)
        };
        error
    }

    /// llama.cpp calls a cut-off Responses reply `completed`; only the token count tells.
    fn spent_the_limit(&self, completion: &Completion<'_>) -> bool {
        let limit = self.query.conversation.token_limit();
        limit
            .zip(completion.usage)
            .is_some_and(|(limit, usage)| usage.output_tokens >= limit.into())
    }

    /// The model's turn, or `None` if the protocol cannot repeat it in a request.
    fn turn(&self, completion: &Completion<'_>) -> Option<ModelTurn> {
        Some(self.origin().turn(&self.body, completion)).filter(|turn| turn.original.is_some())
    }

    fn origin(&self) -> Origin {
        Origin { protocol: self.query.protocol(), host: self.query.endpoint.issuer() }
    }

    fn whole_response(&self) -> Response {
        let mut response = self.response.clone();
        if self.query.conversation.paused.is_some() {
            *response.body_mut() = self.body.as_bytes().to_vec();
        }
        response
    }

    fn annotate(&self, mut error: Error) -> Error {
        let (details, response) = (&mut error.0, self.response);
        details.status = Some(response.status());
        details.request_id =
            completion::request_id(response.headers()).or(details.request_id.take());
        details.response_body = Some(response.body().clone());
        self.query.hide(error)
    }
}

/// The error for a reply that has only thinking. Thinking holds drafts, so it is never read as the
/// answer.
fn only_thinking(thinking: &str) -> Error {
    let mut error = Error::new(
        ErrorKind::Invalid,
        "the content is empty, and the server gave all of the output as thinking (reasoning_content)",
        "turn off the model's thinking or the server's reasoning parser, or use Request::prompted",
    );
    // A server that put the answer in the thinking will do so again, so asking again cannot help.
    let holds_answer = thinking.contains('{') || thinking.contains("</");
    error.0.finding = holds_answer.then_some(Finding::ServerAtFault);
    error
}

fn written_call(turn: Option<ModelTurn>) -> Error {
    let mut error = Error::new(
        ErrorKind::Invalid,
        "the server did not recognize a tool call",
        "ask again, or check the server's tool parser and chat template",
    );
    let message = "must be the answer or a real tool call, but is a tool call written as text";
    error.0.violations = Some(Violations::one(String::new(), Rule::Syntax, message.to_owned()));
    error.0.finding = turn.map(Finding::InvalidTurn);
    error
}
