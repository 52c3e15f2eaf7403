//! From a response to what follows from it: a reply, checks to await, or a failure with its recovery.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use super::checking::Accepted;
use super::enforcement::Enforcement;
use super::transcript::{Origin, Transcript, body_text};
use super::written_call::Finder;
use super::{Failure, Query, Reader, Reply, Response, mend};
use crate::providers::endpoint::Endpoint;
use crate::providers::protocol::calls::{self, RawCall};
use crate::providers::protocol::completion::{self, Completion, Stop, Text};
use crate::providers::protocol::failure;
use crate::providers::protocol::nesting::is_object;
use crate::read::{Awaited, Context, Held};
use crate::request::conversation::{History, ModelTurn, Paused, Recovery, Refused};
use crate::request::mode::{Asking, Kind};
use crate::request::tools::Results;
use crate::{Error, ErrorKind, Rule, Violations};

#[allow(clippy::large_enum_variant, reason = "It is matched as soon as it is made.")]
#[cfg_attr(not(any(feature = "blocking", feature = "client")), expect(dead_code))]
pub(crate) enum Decoded {
    /// The reader holds the reply's value.
    Reply(Reply<()>),
    /// Await the async checks, and give their verdict to [`Unchecked::conclude`].
    Unchecked(Box<Unchecked>, Awaited),
    Failure(Failure),
}

pub(crate) fn decode(query: &Query<'_>, response: &Response, reader: &mut dyn Reader) -> Decoded {
    Received::new(query, response).read(reader)
}

/// An answer that has been read, and waits for its async checks.
#[cfg_attr(not(any(feature = "blocking", feature = "client")), expect(dead_code))]
pub(crate) struct Unchecked {
    reply: Reply<()>,
    value: Held,
    /// The rules that the value breaks, which the model is told together with the checks' faults.
    faults: Option<Violations>,
    pub(crate) response: Response,
}

#[cfg(any(feature = "blocking", feature = "client"))]
impl Unchecked {
    /// Gives the value back to `reader` if it has passed.
    pub(crate) fn conclude(
        self,
        verdict: Result<(), crate::CheckError>,
        query: &Query<'_>,
        reader: &mut dyn Reader,
    ) -> Result<Reply<()>, Failure> {
        let violations = match Error::faults_of(verdict).map(|it| Violations::join(self.faults, it))
        {
            Ok(Ok(())) => {
                query.conversation.checks.restore(&mut reader.answer(), self.value);
                return Ok(self.reply);
            }
            Ok(Err(violations)) => Ok(violations),
            Err(not_checked) => Err(not_checked),
        };
        let received = Received::new(query, &self.response);
        let mut completion = received.completion().unwrap_or_default();
        _ = received.select_answer(&mut completion, &query.context(received.enforcement.mode));
        let failure = match violations {
            Ok(violations) => received.invalid(&completion, violations),
            Err(not_checked) => not_checked.into(),
        };
        Err(failure.map(|error| received.annotate(completion.annotate(error))))
    }
}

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

    fn completion(&self) -> serde_json::Result<Completion<'_>> {
        let (protocol, choices) = (self.query.protocol(), &self.query.conversation.choices);
        match self.query.output_shape() {
            Some(output) => protocol.read_answer(&self.body, output, choices),
            None => protocol.read_body(&self.body),
        }
    }

    fn read(&self, reader: &mut dyn Reader) -> Decoded {
        let Self { query, response, .. } = *self;
        let Ok(mut completion) = self.completion() else {
            return Decoded::Failure(self.rejected().map(|error| self.annotate(error)));
        };
        let context = query.context(self.enforcement.mode);
        let mut turn = None;
        let accepted = match completion.stop {
            Stop::Failed => Err(failure::rejection(response).into()),
            Stop::Early(cause) => Err(self.unfinished(cause.into())),
            _ if completion.calls.is_empty() => self.answer(&mut completion, reader, &context),
            _ => self.calls(&mut completion).map(|mut results| {
                reader.read_calls(&mut results, &query.conversation, &context);
                turn = Some(*results.turn);
                Accepted::default()
            }),
        };
        let Accepted { prose, pending } = match accepted {
            Ok(accepted) => accepted,
            Err(failure) => {
                return Decoded::Failure(failure.map(|it| self.annotate(completion.annotate(it))));
            }
        };
        let faults = context.findings.borrow_mut().faults.take();
        let reply = Reply { prose, ..self.reply(completion, turn, &context) };
        match pending {
            None => Decoded::Reply(reply),
            Some((value, checks)) => {
                let unchecked = Unchecked { reply, value, faults, response: response.clone() };
                Decoded::Unchecked(Box::new(unchecked), checks)
            }
        }
    }

    /// The reply for a completion that has been read. `turn` is there if the model called tools.
    fn reply(
        &self,
        completion: Completion<'_>,
        turn: Option<ModelTurn>,
        context: &Context<'_>,
    ) -> Reply<()> {
        let query = self.query;
        let findings = context.findings.take();
        let is_answer = turn.is_none();
        #[cfg(feature = "confidence")]
        let confidence = super::sureness::confidence(completion.weighed.as_deref(), &findings);
        #[cfg(feature = "tree")]
        let tree = (query.conversation)
            .tree(query.output.shapes[0], findings.plain, &completion.text)
            .filter(|_| is_answer);
        let mended = completion.is_mended.then(|| ModelTurn::saying(completion.text.to_string()));
        let unenforced_tools = self.enforcement.tools.iter().filter(|(_, is_strict)| !is_strict);
        Reply {
            value: (),
            attempts: 1,
            mode: self.enforcement.mode,
            unenforced_tools: unenforced_tools
                .map(|(tool, _)| tool.given_name.to_owned())
                .collect(),
            repairs: context.take_repairs().0,
            #[cfg(feature = "confidence")]
            confidence: confidence.of_values_in(tree.as_ref()),
            quotes: if is_answer { findings.quotes } else { Vec::new() },
            prose: None,
            usage: completion.usage.unwrap_or_default(),
            is_usage_complete: completion.usage.is_some(),
            model: completion.model.map(Text::into_string),
            request_id: completion::request_id(self.response.headers())
                .or_else(|| completion.response_id.map(Text::into_string)),
            answered_by: query.responder(),
            transcript: Arc::new(Transcript {
                origin: self.origin(),
                asked: self.history_before_answer(completion.is_mended),
                response: self.whole_response(),
                #[cfg(feature = "tree")]
                tree,
                text: completion.text.into_owned(),
                turn: turn.or(mended),
                history: OnceLock::new(),
            }),
        }
    }

    fn history_before_answer(&self, is_mended: bool) -> History {
        let conversation = &self.query.conversation;
        if is_mended { conversation.history_before_draft() } else { conversation.history.clone() }
    }

    /// The failure of a response that holds no completion.
    fn rejected(&self) -> Failure {
        let Self { query, response, .. } = *self;
        let rejection = failure::rejection(response);
        let lacked = Endpoint::lacked(&query.conversation, query.used_abilities(), response);
        let may_be_the_schema =
            matches!(rejection.error.kind(), ErrorKind::SchemaRejected | ErrorKind::BadRequest);
        let has_patch_schema = query.draft().is_some_and(|draft| draft.schema.is_some());
        let lacked =
            lacked.or((has_patch_schema && may_be_the_schema).then_some(Recovery::ForgetDraft));
        match lacked.or_else(|| query.next_to_give_up(&rejection).map(Recovery::DoWithout)) {
            Some(recovery) => Failure { error: rejection.error, recovery },
            None => rejection.into(),
        }
    }

    /// The failure of a turn that stopped early, which can go on if the provider only paused it.
    fn unfinished(&self, error: Error) -> Failure {
        let Some(sequel) = self.query.protocol().sequel(&self.body) else { return error.into() };
        let earlier = self.query.conversation.paused.as_ref();
        let paused = Paused {
            sequel: self.origin().original(&sequel),
            body: (*self.body).into(),
            pauses: earlier.map_or(0, |earlier| earlier.pauses) + 1,
        };
        Failure { error, recovery: Recovery::Continue(Box::new(paused)) }
    }

    fn calls(&self, completion: &mut Completion<'_>) -> Result<Results, Failure> {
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
        let earlier = conversation.history.messages.get(*given_turns..).unwrap_or_default();
        let mut results = Results::new(earlier, turn, refused);
        results.draft = self.query.draft().cloned();
        Ok(results)
    }

    /// Leaves only the answer in the completion's text, where a model can write drafts before it. A
    /// patch becomes the whole answer. It fails if a patch was asked for, and the text is no answer.
    fn select_answer(
        &self,
        completion: &mut Completion<'_>,
        context: &Context<'_>,
    ) -> Result<(), Violations> {
        if self.enforcement.mode.is_json() {
            completion.keep_last_json();
        }
        let mended = self.query.draft().map(|it| mend::whole_answer(it, &completion.text, context));
        let mended = mended.transpose()?.flatten();
        #[cfg(feature = "confidence")]
        {
            completion.weighed = self.query.weigh(completion, mended.as_ref(), context);
        }
        if let Some(mended) = mended {
            completion.text = mended.document.root().to_string().into();
            completion.is_mended = true;
        }
        Ok(())
    }

    /// Reads the completion as the final answer, and runs the checks.
    fn answer(
        &self,
        completion: &mut Completion<'_>,
        reader: &mut dyn Reader,
        context: &Context<'_>,
    ) -> Result<Accepted, Failure> {
        let selected = self.select_answer(completion, context);
        let tools = &*self.query.tool_names();
        let is_json = self.enforcement.mode.is_json();
        let says_calls = matches!(completion.stop, Stop::Calls);
        if !tools.is_empty() {
            let instructions = &match self.query.asking() {
                Ok(Asking::Schema(template)) => template.json.to_ascii_lowercase(),
                Ok(Asking::Instructions(text)) => text.to_ascii_lowercase(),
                Ok(Asking::Nothing) | Err(_) => String::new(),
            };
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
            selected.map_err(|violations| self.invalid(completion, violations))?;
            let checked = self.query.read_checked(&completion.text, reader, context)?;
            checked.map_err(|violations| self.invalid(completion, violations))
        }
    }

    /// The failure of a finished answer that is not a valid value.
    fn invalid(&self, completion: &Completion<'_>, violations: Violations) -> Failure {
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
        let mut error = Error::invalid(violations).of_type(self.query.answer_shape());
        if is_ignored {
            error = error.reworded(
                "the server ignored the schema, and the model wrote other text",
                "use an API or a model that enforces it, or Request::prompted",
            );
        }
        // A model that has the schema in its prompt can be asked again. Any other never saw the
        // schema, and the server is at fault.
        let recovery = match is_ignored && !self.query.may_ignore_schema() {
            true => Recovery::Unchanged,
            // It cannot be told what was wrong, and would pick the same again.
            false if self.query.protocol().is_decision() => Recovery::Unchanged,
            false if text.is_empty() => Recovery::Reask(None),
            false => self.reask(completion, error.violations().expect("it was made with them")),
        };
        Failure { error, recovery }
    }

    /// Asks for the faulty places of an answer if that is worth it, and otherwise for all of it.
    fn reask(&self, completion: &Completion<'_>, violations: &Violations) -> Recovery {
        let Completion { text, is_mended, usage, .. } = completion;
        let turn = match is_mended {
            true => Some(ModelTurn::saying(text.to_string())),
            false => self.turn(completion),
        };
        #[cfg(feature = "confidence")]
        let turn = turn.map(|turn| {
            let unknown = || Arc::new(crate::confidence::Weighed::unknown());
            let weighed =
                completion.weighed.clone().or_else(|| self.query.is_weighed().then(unknown));
            ModelTurn { weighed, ..turn }
        });
        let Some(turn) = turn.map(Box::new) else { return Recovery::Reask(None) };
        let earlier_turns = self.history_before_answer(*is_mended).messages.len();
        match self.query.plan_mending(text, violations, usage.unwrap_or_default(), earlier_turns) {
            Some(draft) => Recovery::Mend(turn, Arc::new(draft)),
            None => Recovery::Reask(Some(turn)),
        }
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
        let response = self.response;
        let details = &mut error.0;
        details.response.status = Some(response.status());
        details.response.request_id =
            completion::request_id(response.headers()).or(details.response.request_id.take());
        details.response.body = Some(response.body().clone());
        self.query.hide(error)
    }
}

/// The failure of a reply that has only thinking. Thinking holds drafts, so it is never read as the
/// answer.
fn only_thinking(thinking: &str) -> Failure {
    let error = Error::new(
        ErrorKind::Invalid,
        "the content is empty, and the server gave all of the output as thinking (reasoning_content)",
        "turn off the model's thinking or the server's reasoning parser, or use Request::prompted",
    );
    // A server that put the answer in the thinking will do so again, so asking again cannot help.
    let holds_answer = thinking.contains('{') || thinking.contains("</");
    Failure {
        error,
        recovery: if holds_answer { Recovery::Unchanged } else { Recovery::Reask(None) },
    }
}

fn written_call(turn: Option<ModelTurn>) -> Failure {
    let mut error = Error::new(
        ErrorKind::Invalid,
        "the server did not recognize a tool call",
        "ask again, or check the server's tool parser and chat template",
    );
    let message = "must be the answer or a real tool call, but is a tool call written as text";
    error.0.violations = Some(Violations::one(String::new(), Rule::Syntax, message.to_owned()));
    Failure { error, recovery: Recovery::Reask(turn.map(Box::new)) }
}
