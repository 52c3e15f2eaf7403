//! The steps that every API shares, from a plan to bytes and from bytes to a value.

use std::borrow::Cow;

use super::completion::{self, Completion, Stop};
use super::host::Endpoint;
use super::limit::token_limit;
use super::loose::{marking_damage, mended};
use super::nesting::is_object;
use super::plan::Plan;
use super::written_call::Finder;
use super::{body, calls, failure};
use crate::read::Context;
use crate::request::mode::{Answer, Asking, Kind, Mode};
use crate::request::tools::{RawCall, Results, Toolset};
use crate::request::{Conversation, Echo, Message, Paused, Resend};
use crate::schema::agreement;
use crate::schema::provider::{Providers, Variety};
use crate::{Error, ErrorKind, Reply, Request, Rule, Violations};

type Response = http::Response<Vec<u8>>;

/// [`decode`] for one type of request.
pub(crate) type Decode<V> = fn(&Endpoint, &Conversation, &Response) -> Result<Reply<V>, Error>;

pub(crate) fn plan<'a, T, K: Toolset, M: Mode<T, P>, P: Providers>(
    endpoint: &'a Endpoint,
    request: &'a Request<T, K, M>,
    is_streamed: bool,
) -> Result<Plan<'a>, Error> {
    let (conversation, variety) = (&request.conversation, endpoint.service.variety);
    [M::READS, K::READS]
        .into_iter()
        .flatten()
        .try_for_each(agreement::check)
        .map_err(Error::disagreement)?;
    let tools = K::definitions::<P>(variety);
    let mut asking = asking::<T, M, P>(variety, conversation);
    if let (Ok(asking), false) = (&mut asking, can_enforce(variety, !tools.is_empty())) {
        asking.format = None;
    }
    Plan::new(endpoint, conversation, asking, tools, is_streamed)
}

fn asking<T, M: Mode<T, P>, P>(
    variety: Variety,
    conversation: &Conversation,
) -> Result<Asking, Error> {
    match conversation.fallback {
        Some(fallback) if conversation.has_fallen_back => fallback(&conversation.choices),
        _ => M::ask(variety, &conversation.choices),
    }
}

/// A compatible server that holds a model to a schema leaves it no way to call a tool. The schema
/// is in its system text anyway.
fn can_enforce(variety: Variety, has_tools: bool) -> bool {
    variety != Variety::Compatible || !has_tools
}

pub(crate) fn encode(
    endpoint: &Endpoint,
    plan: &Plan<'_>,
) -> Result<http::Request<Vec<u8>>, Error> {
    let mut request = http::Request::new(encode_body(endpoint, plan)?);
    *request.method_mut() = http::Method::POST;
    *request.uri_mut() = endpoint.uri(&plan.conversation.model, plan.is_streamed)?;
    *request.headers_mut() = endpoint.headers()?;
    for (name, value) in &plan.conversation.headers {
        request.headers_mut().insert(name, value.clone());
    }
    Ok(request)
}

pub(crate) fn encode_body(endpoint: &Endpoint, plan: &Plan<'_>) -> Result<Vec<u8>, Error> {
    let (protocol, conversation) = (endpoint.service.protocol, plan.conversation);
    conversation.check()?;
    protocol.check(plan)?;
    let echoes = conversation.messages.iter().filter_map(|message| match message {
        Message::Echo(echo) => Some(echo.protocol),
        _ => None,
    });
    let paused = conversation.paused.as_ref().map(|paused| paused.protocol);
    if echoes.chain(paused).any(|name| name != protocol.name()) {
        return Err(Error::new(
            ErrorKind::BadRequest,
            "the request holds a turn in another API's format",
            "send it to the API that began the conversation",
        ));
    }
    body::write(plan.size_hint(), &conversation.fields, |body| protocol.write_body(body, plan))
}

pub(crate) fn decode<T, K: Toolset, M: Mode<T, P>, P>(
    endpoint: &Endpoint,
    conversation: &Conversation,
    response: &Response,
) -> Result<Reply<K::Outcome<T>>, Error> {
    let received = Received::new(endpoint, conversation, response);
    let mut completion = received.finished()?;
    let variety = endpoint.service.variety;
    let has_tools = !K::TOOL_NAMES.is_empty();
    let is_prompted = conversation.has_fallen_back
        || (M::KIND == Kind::Strict && !can_enforce(variety, has_tools));
    let kind = if is_prompted { Kind::Prompted } else { M::KIND };
    let mut context = Context::strict(&conversation.choices);
    if kind == Kind::Prompted || variety == Variety::Compatible {
        context = context.lenient();
    }
    if !completion.calls.is_empty() {
        calls::settle(&mut completion.calls, conversation);
        let outcome = received.awaited_results(&completion).and_then(|results| {
            K::calls(&completion.calls, &context, results).ok_or(completion::TOOL_CALL)
        });
        return match outcome {
            Ok(outcome) => Ok(completion.into_reply(outcome.into(), kind, context, response)),
            Err(cause) => Err(received.annotate(completion.annotate(cause.into()))),
        };
    }
    if kind.is_json() {
        completion.keep_last_json();
    }
    let says_calls = matches!(completion.stop, Stop::Calls);
    // A gateway may get the JSON through a tool of its own, and pass on the reason.
    let lacks_call = says_calls && !(variety == Variety::Compatible && is_object(&completion.text));
    let is_written_call = has_tools && {
        let asked = asking::<T, M, P>(variety, conversation).unwrap_or_default();
        let instructions =
            asked.format.map(|format| format.schema).or(asked.instructions.map(Cow::from));
        let finder = Finder {
            tools: K::TOOL_NAMES,
            instructions: &instructions.unwrap_or_default().to_ascii_lowercase(),
            is_json: kind.is_json(),
            says_calls,
        };
        finder.finds_call_in(&completion.text)
    };
    let error = if is_written_call {
        written_call(received.echo(&[]))
    } else if lacks_call {
        if has_tools { completion::DISCARDED } else { completion::TOOL_CALL }.into()
    } else if let Some(thinking) = &completion.lone_thinking {
        only_thinking(thinking)
    } else {
        match M::read(&completion.text, &context) {
            Ok(Answer { value, prose }) => {
                let answer = Answer { value: K::answer(value), prose };
                return Ok(completion.into_reply(answer, kind, context, response));
            }
            Err(violations) => received.unreadable(&completion, violations, kind),
        }
    };
    Err(received.annotate(completion.annotate(error)))
}

/// llama.cpp calls a cut-off Responses reply `completed`; only the token count tells.
fn spent_the_limit(completion: &Completion<'_>, conversation: &Conversation) -> bool {
    token_limit(conversation)
        .zip(completion.usage)
        .is_some_and(|(limit, usage)| usage.output_tokens >= limit.into())
}

/// Read apart from the reply, so that only a call that is traced pays for it.
#[cfg(all(feature = "tracing", any(feature = "client", feature = "blocking")))]
pub(crate) fn stop_reason(endpoint: &Endpoint, response: &Response) -> Option<String> {
    let body = marking_damage(response.body());
    Some(endpoint.service.protocol.read_body(&body).ok()?.stop_reason?.0.into_owned())
}

/// A response, with what it answers.
struct Received<'a> {
    endpoint: &'a Endpoint,
    conversation: &'a Conversation,
    response: &'a Response,
    /// The body of a success, with what came before any pause. It is empty for a failure.
    body: Cow<'a, str>,
}

impl<'a> Received<'a> {
    fn new(endpoint: &'a Endpoint, conversation: &'a Conversation, response: &'a Response) -> Self {
        let body = if response.status().is_success() { &**response.body() } else { &[] };
        let body = marking_damage(body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body));
        let protocol = endpoint.service.protocol;
        let joined =
            conversation.paused.as_ref().and_then(|paused| protocol.join(&paused.body, &body));
        Self { endpoint, conversation, response, body: joined.map_or(body, Cow::from) }
    }

    /// The completion, only if the model finished its answer.
    fn finished(&self) -> Result<Completion<'_>, Error> {
        let Self { endpoint, conversation, response, .. } = *self;
        let Ok(completion) = endpoint.service.protocol.read_body(&self.body) else {
            let mut error = failure::read(response, endpoint);
            error.0.resend = endpoint.refused_extra(conversation, response).map(Resend::Without);
            return Err(self.annotate(error));
        };
        let mut error = match completion.stop {
            Stop::Finished | Stop::Calls => return Ok(completion),
            Stop::Failed => failure::read(response, endpoint),
            Stop::Early(stop) => stop.into(),
        };
        error.0.resend = self.paused().map(Resend::GoOn);
        Err(self.annotate(completion.annotate(error)))
    }

    fn paused(&self) -> Option<Paused> {
        let protocol = self.endpoint.service.protocol;
        Some(Paused {
            sequel: mended(&protocol.sequel(&self.body)?).into(),
            protocol: protocol.name(),
            body: (*self.body).into(),
            pauses: self.conversation.paused.as_ref().map_or(0, |earlier| earlier.pauses) + 1,
        })
    }

    fn awaited_results(&self, completion: &Completion<'_>) -> Result<Results, completion::Cause> {
        if spent_the_limit(completion, self.conversation)
            && completion.calls.iter().any(|call| crate::json::parse(&call.arguments).is_err())
        {
            return Err(completion::TOKEN_LIMIT);
        }
        let turn = self.echo(&completion.calls).ok_or(completion::UNKNOWN)?;
        Ok(Results::after(Message::Echo(turn), self.conversation))
    }

    /// The error for a finished answer that is not a valid value.
    fn unreadable(&self, completion: &Completion<'_>, violations: Violations, kind: Kind) -> Error {
        let is_not_json = violations.has(Rule::Syntax);
        let text = completion.text.trim_start();
        // Where the schema is enforced, an answer cannot start with anything but a brace.
        let mut error =
            if kind == Kind::Strict && is_not_json && !text.is_empty() && !text.starts_with('{') {
                let mut error = Error::new(
                    ErrorKind::Invalid,
                    "the server ignored the schema, and the model wrote other text",
                    "use an API or a model that enforces it, or Request::prompted",
                );
                error.0.violations = Some(violations);
                // Asking again can help only a model that has been shown the schema.
                error.0.worth_asking_again = self.endpoint.service.variety == Variety::Compatible;
                error
            } else if is_not_json && spent_the_limit(completion, self.conversation) {
                completion::TOKEN_LIMIT.into()
            } else {
                Error::invalid(violations)
            };
        if error.0.worth_asking_again && !text.is_empty() {
            error.0.echo = self.echo(&[]);
        }
        error
    }

    fn echo(&self, calls: &[RawCall<'_>]) -> Option<Echo> {
        let protocol = self.endpoint.service.protocol;
        Some(Echo {
            protocol: protocol.name(),
            json: mended(&protocol.echo(&self.body, calls)?).into(),
        })
    }

    fn annotate(&self, mut error: Error) -> Error {
        let (details, response) = (&mut error.0, self.response);
        details.status = Some(response.status());
        details.request_id =
            completion::request_id(response.headers()).or(details.request_id.take());
        details.response_body = Some(self.endpoint.redact_body(response.body()));
        error.hiding(self.conversation)
    }
}

/// Thinking holds drafts, so it is never read as the answer.
fn only_thinking(thinking: &str) -> Error {
    let mut error = Error::new(
        ErrorKind::Invalid,
        "the content is empty, and the server gave all of the output as thinking (reasoning_content)",
        "turn off the model's thinking or the server's reasoning parser, or use Request::prompted",
    );
    // A server that put the answer there will do so again.
    error.0.worth_asking_again = !thinking.contains('{') && !thinking.contains("</");
    error
}

fn written_call(echo: Option<Echo>) -> Error {
    let mut error = Error::new(
        ErrorKind::Invalid,
        "the server did not recognize a tool call",
        "ask again, or check the server's tool parser and chat template",
    );
    let message = "must be the answer or a real tool call, but is a tool call written as text";
    error.0.violations = Some(Violations::one(String::new(), Rule::Syntax, message.to_owned()));
    error.0.echo = echo;
    error
}
