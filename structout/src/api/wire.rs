//! The steps that every API shares, from a plan to bytes and from bytes to a value.

use serde::de::DeserializeOwned;

use super::completion::{self, Completion, Stop};
use super::host::Endpoint;
use super::plan::{Format, Plan, schema_instructions};
use super::{body, failure};
use crate::provider::{Providers, Variety};
use crate::request::{Conversation, Echo, Message};
use crate::{Error, ErrorKind, Reply, Request, Schema, StructuredOutput, Violations, parse};

type Response = http::Response<Vec<u8>>;

pub(crate) fn plan<'a, T: StructuredOutput, P: Providers>(
    endpoint: &Endpoint,
    request: &'a Request<T>,
) -> Plan<'a> {
    strict_plan(endpoint, &request.conversation, P::schema::<T>(endpoint.service.variety))
}

fn strict_plan<'a>(
    endpoint: &Endpoint,
    conversation: &'a Conversation,
    schema: Schema,
) -> Plan<'a> {
    let format = Format::from(schema);
    let instructions = (endpoint.service.variety == Variety::Compatible)
        .then(|| schema_instructions(&format.schema));
    Plan { conversation, format, instructions }
}

pub(crate) fn encode(
    endpoint: &Endpoint,
    plan: &Plan<'_>,
) -> Result<http::Request<Vec<u8>>, Error> {
    let mut request = http::Request::new(encode_body(endpoint, plan)?);
    *request.method_mut() = http::Method::POST;
    *request.uri_mut() = endpoint.uri(&plan.conversation.model)?;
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

pub(crate) fn decode<T: StructuredOutput + DeserializeOwned>(
    endpoint: &Endpoint,
    conversation: &Conversation,
    response: &Response,
) -> Result<Reply<T>, Error> {
    let completion = finished_completion(endpoint, response)?;
    match crate::read::read(&completion.text) {
        Ok(value) => Ok(completion.into_reply(value, response)),
        Err(violations) => {
            Err(unreadable(endpoint, completion, violations, conversation, response))
        }
    }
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
        return Err(with_response(failure::read(response, endpoint), response));
    };
    let error = match completion.stop {
        Stop::Finished => return Ok(completion),
        Stop::Failed => failure::read(response, endpoint),
        Stop::Early(stop) => stop.into(),
    };
    Err(with_response(completion.annotate(error), response))
}

/// The error for a finished answer that is not a valid value.
fn unreadable(
    endpoint: &Endpoint,
    completion: Completion<'_>,
    violations: Violations,
    conversation: &Conversation,
    response: &Response,
) -> Error {
    let is_not_json = parse::is_not_json(&violations);
    // llama.cpp calls a cut-off Responses reply `completed`; only the token count tells.
    let spent_the_limit = (conversation.max_tokens.zip(completion.usage))
        .is_some_and(|(limit, usage)| usage.output_tokens >= limit.into());
    let text = completion.text.trim_start();
    // Where the schema is enforced, an answer cannot start with anything but a brace.
    let mut error = if is_not_json && !text.is_empty() && !text.starts_with('{') {
        let mut error = Error::new(
            ErrorKind::Invalid,
            "the server ignored the schema, and the model wrote other text",
            "use an API or a model that enforces it",
        );
        error.0.violations = Some(violations);
        // Asking again can help only a model that has been shown the schema.
        error.0.worth_asking_again = endpoint.service.variety == Variety::Compatible;
        error
    } else if is_not_json && spent_the_limit {
        completion::TOKEN_LIMIT.into()
    } else {
        parse::invalid(violations)
    };
    if error.0.worth_asking_again && !text.is_empty() {
        error.0.echo = echo(endpoint, response);
    }
    with_response(completion.annotate(error), response)
}

fn echo(endpoint: &Endpoint, response: &Response) -> Option<Echo> {
    let protocol = endpoint.service.protocol;
    let json = protocol.echo(str::from_utf8(response.body()).ok()?)?;
    Some(Echo { protocol: protocol.name(), json: json.into() })
}

fn with_response(mut error: Error, response: &Response) -> Error {
    let details = &mut error.0;
    details.status = Some(response.status());
    details.request_id = completion::request_id(response.headers()).or(details.request_id.take());
    details.response_body = Some(response.body().clone());
    error
}
