//! OpenAI's batches, for Chat and Responses alike: JSON Lines in and out.

use http::{HeaderValue, Response};
use serde::Deserialize;
use serde::de::{Error as _, IgnoredAny};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::Error;
use crate::providers::protocol::batch::{CANCELED, EXPIRED, Entry, Format, Shared};
use crate::providers::protocol::failure;
use crate::request::conversation::Conversation;

pub(crate) const CHAT: Format = Format {
    max_requests: 50_000,
    max_bytes: 200_000_000,
    frame: ["", "\n", "\n"],
    id_key: "custom_id",
    before_body: r#""method":"POST","url":"/v1/chat/completions","body":"#,
    share,
    read_line,
};

pub(crate) const RESPONSES: Format =
    Format { before_body: r#""method":"POST","url":"/v1/responses","body":"#, ..CHAT };

fn share(earlier: Option<&Shared>, conversation: &Conversation) -> Result<Shared, Error> {
    let model = &conversation.model;
    if let Some(name) = conversation.headers.keys().next() {
        return Err(Error::bad_request(
            format!("OpenAI's batch file has no place for the header `{name}`"),
            "set it on the calls that upload the file and create the batch",
        ));
    }
    if let Some(earlier) = earlier.filter(|earlier| earlier.model != *model) {
        return Err(Error::bad_request(
            format!("the batch is for the model `{}`, not `{model}`", earlier.model),
            "start another batch, as OpenAI takes one model in each",
        ));
    }
    Ok(Shared { model: model.clone(), ..Shared::default() })
}

#[derive(Deserialize)]
struct Line<'a> {
    custom_id: String,
    #[serde(borrow)]
    response: Option<LineResponse<'a>>,
    error: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct LineResponse<'a> {
    status_code: u16,
    #[serde(default)]
    request_id: Value,
    #[serde(borrow)]
    body: Option<&'a RawValue>,
}

fn read_line(line: &str) -> serde_json::Result<Entry> {
    let Line { custom_id, response, error } = serde_json::from_str(line)?;
    let response = match (response, error) {
        (_, Some(_)) => Err(unanswered(line)),
        (Some(response), None) => Ok(live(response).map_err(serde_json::Error::custom)?),
        (None, None) => return Err(serde_json::Error::missing_field("response")),
    };
    Ok(Entry { custom_id, response })
}

fn live(response: LineResponse<'_>) -> http::Result<Response<Vec<u8>>> {
    let mut head = Response::builder().status(response.status_code);
    let id = response.request_id.as_str().filter(|id| !id.is_empty());
    if let Some(id) = id.and_then(|id| HeaderValue::try_from(id).ok()) {
        head = head.header("x-request-id", id);
    }
    head.body(response.body.map_or("", RawValue::get).into())
}

/// Reads the error of a line that has no response. It is under `error`, as in a response's body.
fn unanswered(line: &str) -> Error {
    let reported = failure::read(&Response::new(Vec::from(line)));
    match reported.code() {
        Some("batch_expired") => reported.caused_by(EXPIRED),
        Some("batch_cancelled") => reported.caused_by(CANCELED),
        _ => reported,
    }
}
