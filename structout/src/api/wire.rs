//! The steps that every API shares, from a plan to bytes and from bytes to a value.

use super::completion::{self, Completion, Stop};
use super::host::Endpoint;
use super::limit::token_limit;
use super::plan::Plan;
use super::written_call::Finder;
use super::{body, calls, failure};
use crate::read::Context;
use crate::read::json::Json;
use crate::request::mode::{Answer, Asking, Kind, Mode};
use crate::request::tools::{RawCall, Results, Toolset};
use crate::request::{Conversation, Echo, Message};
use crate::schema::provider::{Providers, Variety};
use crate::{Error, ErrorKind, Reply, Request, Rule, Violations};

type Response = http::Response<Vec<u8>>;

/// [`decode`] for one type of request.
pub(crate) type Decode<V> = fn(&Endpoint, &Conversation, &Response) -> Result<Reply<V>, Error>;

pub(crate) fn plan<'a, T, K: Toolset, M: Mode<T, P>, P: Providers>(
    endpoint: &Endpoint,
    request: &'a Request<T, K, M>,
    is_streamed: bool,
) -> Result<Plan<'a>, Error> {
    let (conversation, variety) = (&request.conversation, endpoint.service.variety);
    let tools = K::definitions::<P>(variety);
    let mut asking = asking::<T, M, P>(variety, conversation);
    if let (Ok(asking), false) = (&mut asking, can_enforce(variety, !tools.is_empty())) {
        asking.format = None;
    }
    Plan::new(conversation, asking, tools, is_streamed)
}

fn asking<T, M: Mode<T, P>, P>(
    variety: Variety,
    conversation: &Conversation,
) -> Result<Asking, String> {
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
    if conversation
        .messages
        .iter()
        .any(|message| matches!(message, Message::Echo(echo) if echo.protocol != protocol.name()))
    {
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
    let mut completion =
        finished_completion(endpoint, response).map_err(|error| error.hiding(conversation))?;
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
        let outcome =
            awaited_results(endpoint, &completion, conversation, response).and_then(|results| {
                K::calls(&completion.calls, &context, results).ok_or(completion::TOOL_CALL)
            });
        return match outcome {
            Ok(outcome) => Ok(completion.into_reply(outcome.into(), kind, context, response)),
            Err(cause) => Err(with_response(endpoint, completion.annotate(cause.into()), response)),
        };
    }
    if kind.is_json() {
        completion.keep_last_json();
    }
    if let Some(error) = completion.lone_thinking.as_deref().map(only_thinking) {
        return Err(with_response(endpoint, completion.annotate(error), response));
    }
    // An enforced schema leaves no room for a call.
    if has_tools && kind != Kind::Strict {
        let instructions =
            asking::<T, M, P>(variety, conversation).unwrap_or_default().instructions;
        let finder = Finder { tools: K::TOOL_NAMES, instructions: instructions.as_deref() };
        if finder.finds_call_in(&completion.text) {
            let error = written_call(echo(endpoint, response, &[]));
            return Err(with_response(endpoint, completion.annotate(error), response));
        }
    }
    match M::read(&completion.text, &context) {
        Ok(Answer { value, prose }) => Ok(completion.into_reply(
            Answer { value: K::answer(value), prose },
            kind,
            context,
            response,
        )),
        Err(violations) => {
            Err(unreadable(endpoint, completion, violations, kind, conversation, response))
        }
    }
}

fn awaited_results(
    endpoint: &Endpoint,
    completion: &Completion<'_>,
    conversation: &Conversation,
    response: &Response,
) -> Result<Results, completion::Cause> {
    if spent_the_limit(completion, conversation)
        && completion.calls.iter().any(|call| Json::parse(&call.arguments).is_err())
    {
        return Err(completion::TOKEN_LIMIT);
    }
    let turn = echo(endpoint, response, &completion.calls).ok_or(completion::UNKNOWN)?;
    Ok(Results::after(Message::Echo(turn), conversation.has_fallen_back))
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
    let body = str::from_utf8(response.body()).ok()?;
    Some(endpoint.service.protocol.read_body(body).ok()?.stop_reason?.0.into_owned())
}

/// The completion in a response, only if the model finished its answer.
fn finished_completion<'a>(
    endpoint: &Endpoint,
    response: &'a Response,
) -> Result<Completion<'a>, Error> {
    let completion =
        Some(response).filter(|response| response.status().is_success()).and_then(|response| {
            endpoint.service.protocol.read_body(str::from_utf8(response.body()).ok()?).ok()
        });
    let Some(completion) = completion else {
        return Err(with_response(endpoint, failure::read(response, endpoint), response));
    };
    let error = match completion.stop {
        Stop::Finished => return Ok(completion),
        Stop::Calls if !completion.calls.is_empty() => return Ok(completion),
        Stop::Calls => completion::TOOL_CALL.into(),
        Stop::Failed => failure::read(response, endpoint),
        Stop::Early(stop) => stop.into(),
    };
    Err(with_response(endpoint, completion.annotate(error), response))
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

/// The error for a finished answer that is not a valid value.
fn unreadable(
    endpoint: &Endpoint,
    completion: Completion<'_>,
    violations: Violations,
    kind: Kind,
    conversation: &Conversation,
    response: &Response,
) -> Error {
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
            error.0.worth_asking_again = endpoint.service.variety == Variety::Compatible;
            error
        } else if is_not_json && spent_the_limit(&completion, conversation) {
            completion::TOKEN_LIMIT.into()
        } else {
            Error::invalid(violations)
        };
    if error.0.worth_asking_again && !text.is_empty() {
        error.0.echo = echo(endpoint, response, &[]);
    }
    with_response(endpoint, completion.annotate(error), response)
}

fn echo(endpoint: &Endpoint, response: &Response, calls: &[RawCall<'_>]) -> Option<Echo> {
    let protocol = endpoint.service.protocol;
    let json = protocol.echo(str::from_utf8(response.body()).ok()?, calls)?;
    Some(Echo { protocol: protocol.name(), json: json.into() })
}

fn with_response(endpoint: &Endpoint, mut error: Error, response: &Response) -> Error {
    let details = &mut error.0;
    details.status = Some(response.status());
    details.request_id = completion::request_id(response.headers()).or(details.request_id.take());
    details.response_body = Some(endpoint.redact_body(response.body()));
    error
}
