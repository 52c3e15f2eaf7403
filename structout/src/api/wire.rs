//! What each API supplies, and the steps that all of them share.

use http::Uri;

use super::body::{self, Object};
use super::completion::{Completion, Stop};
use super::endpoint::Endpoint;
use super::failure;
use crate::request::Conversation;
use crate::{Error, Schema, Violations, parse};

type Response = http::Response<Vec<u8>>;

/// Room for the keys and punctuation around a conversation and its schema.
const ENVELOPE_BYTES: usize = 256;

/// An API's format. Nothing here knows the output type, so it is compiled once.
pub trait Wire {
    fn endpoint(&self) -> &Endpoint;

    fn uri(&self, _model: &str) -> Result<Uri, Error> {
        self.endpoint().uri().cloned()
    }

    fn write_body(&self, body: &mut Object<'_>, conversation: &Conversation, schema: Schema);

    fn write_format(format: &mut Object<'_>, schema: Schema)
    where
        Self: Sized;

    fn read_body<'a>(&self, body: &'a str) -> serde_json::Result<Completion<'a>>;
}

pub(super) fn encode(
    api: &dyn Wire,
    conversation: &Conversation,
    schema: Schema,
) -> Result<http::Request<Vec<u8>>, Error> {
    conversation.check()?;
    let uri = api.uri(&conversation.model)?;
    let mut headers = api.endpoint().headers()?.clone();
    for (name, value) in &conversation.headers {
        headers.insert(name, value.clone());
    }

    let capacity = ENVELOPE_BYTES + conversation.size_hint() + schema.as_str().len();
    let body = body::write(capacity, &conversation.fields, |body| {
        api.write_body(body, conversation, schema);
    })?;

    let mut request = http::Request::new(body);
    *request.method_mut() = http::Method::POST;
    *request.uri_mut() = uri;
    *request.headers_mut() = headers;
    Ok(request)
}

/// The completion in a response, only if the model finished its answer.
pub(super) fn finished_completion<'a>(
    api: &dyn Wire,
    response: &'a Response,
) -> Result<Completion<'a>, Error> {
    let completion = Some(response)
        .filter(|response| response.status().is_success())
        .and_then(|response| api.read_body(str::from_utf8(response.body()).ok()?).ok());
    let Some(completion) = completion else {
        return Err(with_response(failure::read(response, api.endpoint()), response));
    };
    let error = match completion.stop {
        Stop::Finished => return Ok(completion),
        Stop::Failed => failure::read(response, api.endpoint()),
        Stop::Early(stop) => stop.into(),
    };
    Err(with_response(completion.annotate(error), response))
}

/// The error for a finished answer that is not a valid value.
pub(super) fn unreadable(
    completion: Completion<'_>,
    violations: Violations,
    conversation: &Conversation,
    response: &Response,
) -> Error {
    // llama.cpp calls a cut-off Responses reply `completed`; only the token count tells.
    let spent_the_limit = (conversation.max_tokens.zip(completion.usage))
        .is_some_and(|(limit, usage)| usage.output_tokens >= limit.into());
    let error = if spent_the_limit && parse::is_not_json(&violations) {
        super::completion::TOKEN_LIMIT.into()
    } else {
        parse::invalid(violations)
    };
    with_response(completion.annotate(error), response)
}

fn with_response(mut error: Error, response: &Response) -> Error {
    let details = &mut error.0;
    details.status = Some(response.status());
    details.request_id = super::completion::request_id(response).or(details.request_id.take());
    details.response_body = Some(response.body().clone());
    error
}
